"""From checked rows to estimates, a verdict and findings."""
