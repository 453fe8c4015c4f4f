"""Input validation: whatever users hold is checked here, and leaves as plain values.

Entry points read their columns through `aligned`. Only `containers` knows other libraries' types.
"""
