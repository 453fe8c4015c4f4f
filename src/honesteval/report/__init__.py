"""The report on one model and one set of rows."""

from .report import Report

__all__ = ["Report"]
