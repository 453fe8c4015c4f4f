"""Findings: what a careful reader should know before trusting a report's numbers."""

from __future__ import annotations

from dataclasses import dataclass

__all__ = ["Finding"]


@dataclass(frozen=True)
class Finding:
    """A "warning" says that a number misleads; a "note" is context."""

    code: str
    severity: str
    message: str

    def __str__(self) -> str:
        return f"{self.severity.capitalize()} ({self.code}): {self.message}"


def note(code: str, message: str, *, is_warning: bool = False) -> Finding:
    return Finding(code=code, severity="warning" if is_warning else "note", message=message)


def warning(code: str, message: str) -> Finding:
    return note(code, message, is_warning=True)
