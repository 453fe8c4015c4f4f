"""A value with its interval. The methods are in `_stats`."""

from .estimate import Estimate

__all__ = ["Estimate"]
