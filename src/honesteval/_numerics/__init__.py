"""Distributions, draws, intervals and tests: numbers in, numbers out."""
