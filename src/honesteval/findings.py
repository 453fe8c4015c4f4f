"""Findings: what a careful reader should know before trusting a report's numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ._render.blocks import Paragraph

__all__ = ["Finding"]

_SPOILING = (
    "stray-labels",
    "odd-labels",
    "reused-rows",
    "prefitted",
    "leaky-column",
    "duplicates",
    "synthetic-rows",
    "scores-disagree",
    "verification-bias",
)


@dataclass(frozen=True)
class Finding:
    """Something to know before trusting a result's numbers.

    Attributes:
        code: A short, stable name for the kind of finding, such as "duplicates".
        severity: "warning" if a number misleads, or "note" for context.
        message: What was found, with its counts and what to do. The wording may change
            between releases, so programs should test `code`.

    >>> print(Finding("duplicates", "note", "2/100 test rows stand in train."))
    Note (duplicates): 2/100 test rows stand in train.
    """

    code: str
    severity: Literal["warning", "note"]
    message: str

    def __str__(self) -> str:
        return f"{self.severity.capitalize()} ({self.code}): {self.message}"


def note(code: str, message: str, *, is_warning: bool = False) -> Finding:
    return Finding(code=code, severity="warning" if is_warning else "note", message=message)


def warning(code: str, message: str) -> Finding:
    return note(code, message, is_warning=True)


def paragraphs(findings: Iterable[Finding], only: str | None = None) -> list[Paragraph]:
    """Warnings stand out. `only` keeps one severity."""
    kept = (finding for finding in findings if only in (None, finding.severity))
    return [Paragraph(str(finding), finding.severity == "warning") for finding in kept]


def inherited(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The warnings that also spoil what is worked out from a result, such as its segments."""
    return tuple(f for f in findings if f.severity == "warning" and f.code in _SPOILING)
