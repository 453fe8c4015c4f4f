"""The names that cross-validation imports from here."""

from .assignment import assign_times
from .parts import leave_gap

__all__ = ["assign_times", "leave_gap"]
