"""Rows that each hold any number of labels."""
