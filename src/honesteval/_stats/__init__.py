"""Distributions, influence and the sampling design. Nothing here knows of a particular metric."""
