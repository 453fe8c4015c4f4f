"""The door: whatever users hold is checked here and leaves as plain values.

NumPy, pandas and their kin are known by their methods, and never imported.
"""
