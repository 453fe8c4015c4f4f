"""Prices beyond two fixed ones: a column of them, or a matrix."""
