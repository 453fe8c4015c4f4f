"""Rows to counts: the two values that every metric and report is computed from."""

from .counting import confusion_matrix, count
from .matrix import ConfusionMatrix
from .two_classes import Counts

__all__ = ["ConfusionMatrix", "Counts", "confusion_matrix", "count"]
