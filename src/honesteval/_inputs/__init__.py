"""Checked columns. What could be misread is refused here, with its cause and the way out."""
