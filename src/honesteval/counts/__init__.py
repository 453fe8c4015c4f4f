"""Rows to counts: the values that every metric and report is computed from."""

from .counting import confusion_matrix, count
from .label_counts import LabelCounts
from .matrix import ConfusionMatrix
from .right_wrong import RightWrong
from .two_classes import Counts

__all__ = ["ConfusionMatrix", "Counts", "LabelCounts", "RightWrong", "confusion_matrix", "count"]
