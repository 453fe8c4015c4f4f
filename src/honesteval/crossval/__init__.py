"""Cross-validation in which no fold's test rows can shape its model or threshold."""

from .result import CrossValidation, Fold
from .running import cross_validate

__all__ = ["CrossValidation", "Fold", "cross_validate"]
