"""Rows, models and results that the tests of several source files share."""
