"""The names that cross-validation imports from here."""

from .assignment import assign_groups

__all__ = ["assign_groups"]
