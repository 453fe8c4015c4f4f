"""HTML, SVG, LaTeX, Markdown, matplotlib, files, stored reports and documents."""
