"""Checked rows, the folds that they form, and the design by which they were sampled."""
