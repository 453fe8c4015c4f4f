"""Split once, choose on validation, and look at the test rows once."""

from .study import Study

__all__ = ["Study"]
