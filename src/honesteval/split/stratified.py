"""The names that cross-validation imports from here."""

from .assignment import assign_rows, part_sizes, plan_parts

__all__ = ["assign_rows", "part_sizes", "plan_parts"]
