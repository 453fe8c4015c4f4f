"""Findings: what a careful reader should know before trusting a report's numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from ._numerics.equality import settle
from ._render.blocks import Paragraph

__all__ = ["Finding"]

# Every code that a finding can have.
CODES = (
    *("accuracy-paradox", "always-fires", "class-shift", "default-threshold", "duplicates"),
    *("few-positives", "goal-missed", "grouped-rows", "hard-labels", "invalid-answers"),
    *("leaky-column", "miscalibrated", "never-fires", "odd-labels", "one-class", "overfit"),
    *("prefitted", "reused-rows", "reversed-scores", "scores-disagree", "segment-gap"),
    *("skill-from-segments", "stray-labels", "synthetic-rows", "too-good", "undefined"),
    *("underfit", "unread-scores", "verification-bias"),
    *("absent-labels", "few-groups", "few-negatives", "label-thresholds", "one-class-folds"),
    *("costly-answers", "no-chance", "neighbouring-rows", "revealing-prices"),
)

# Warnings that pass on to whatever is worked out from a result.
_INHERITED_WARNINGS = (
    "stray-labels",
    "odd-labels",
    "reused-rows",
    "prefitted",
    "leaky-column",
    "duplicates",
    "synthetic-rows",
    "neighbouring-rows",
    "scores-disagree",
    "verification-bias",
)

# What each warning means for someone who will decide on the model, and has not seen the code.
_MEANINGS = {
    "accuracy-paradox": "Accuracy looks high, but always giving the commonest answer does as well.",
    "always-fires": "The model flags every case.",
    "duplicates": "Some test cases copy ones that the model learnt from, which flatters it.",
    "goal-missed": "Too few cases were checked to promise the limit that was set for the model.",
    "hard-labels": "The scores are only yes or no, so the figures on ranking mean little.",
    "leaky-column": "One input all but gives the answer away, and may not be known in real use.",
    "neighbouring-rows": "The model learnt from close neighbours of test cases, which flatters it.",
    "never-fires": "The model flags no case at all.",
    "odd-labels": "Some true labels do not look like classes, so the figures may be wrong.",
    "one-class": "Every test case is of one class, so only accuracy means anything here.",
    "one-class-folds": "Some folds hold one class only, which flatters average precision.",
    "overfit": "The model does much better on the cases that it learnt from than on new ones.",
    "prefitted": "Part of the model may have seen the test cases, which would flatter it.",
    "reused-rows": "The test cases were used before, so the figures may be too good.",
    "revealing-prices": "The answers go by prices that give the true class away.",
    "reversed-scores": "The scores run backwards: positive cases get the lower ones.",
    "scores-disagree": "The scores do not match the answers, so figures on ranking may be wrong.",
    "stray-labels": "Some of the model's answers are no real class, which pulls averages down.",
    "synthetic-rows": "Some cases look made up from other cases, which flatters the model.",
    "underfit": "The model shows no skill even on the cases that it learnt from.",
    "verification-bias": "It seems that only flagged cases were checked, so misses go uncounted.",
}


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
    # How `concerning` opened the message. It is no field, so it is neither stored nor compared.
    _opening = ""

    def __str__(self) -> str:
        return f"{self.severity.capitalize()} ({self.code}): {self.message}"


def note(code: str, message: str, *, is_warning: bool = False) -> Finding:
    return Finding(code=code, severity="warning" if is_warning else "note", message=message)


def warning(code: str, message: str) -> Finding:
    return note(code, message, is_warning=True)


def concerning(subject: str, finding: Finding) -> Finding:
    """With words such as "For old" before its message, and before its plain words too."""
    named = replace(finding, message=f"{subject}: {finding.message}")
    settle(named, _opening=f"{subject}: {finding._opening}")
    return named


def paragraphs(findings: Iterable[Finding], only: str | None = None) -> list[Paragraph]:
    """Warnings stand out. `only` keeps one severity."""
    kept = (finding for finding in findings if only in (None, finding.severity))
    return [Paragraph(str(own), own.severity == "warning", _in_plain_words(own)) for own in kept]


def _in_plain_words(finding: Finding) -> str:
    meaning = finding.severity == "warning" and _MEANINGS.get(finding.code)
    return str(replace(finding, message=finding._opening + meaning)) if meaning else ""


def inherited(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The warnings that also spoil what is worked out from a result, such as its segments."""
    return tuple(f for f in findings if f.severity == "warning" and f.code in _INHERITED_WARNINGS)
