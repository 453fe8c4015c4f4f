"""From evidence to estimates, differences, tests and findings."""
