"""What a report says beside its figures: its verdict, and what to know before trusting it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from ._text import Paragraph
from ._values import settle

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
    *("judge-alone", "sampled-labels", "unrepresentative-labels"),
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
    "unrepresentative-labels",
)


# Warnings whose message also accounts for these findings.
_CAUSES = {
    "never-fires": ("accuracy-paradox", "undefined"),
    "always-fires": ("accuracy-paradox", "undefined"),
    "one-class": ("few-positives", "undefined"),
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
    """Warnings stand out, and findings with one cause are said once. `only` keeps one severity."""
    codes: dict[Finding, list[str]] = {finding: [finding.code] for finding in findings}
    for cause in list(codes):
        for finding in list(codes):
            if finding.code in _CAUSES.get(cause.code, ()) and finding._opening == cause._opening:
                codes[cause] += codes.pop(finding)
    return [
        Paragraph(
            str(replace(finding, code=", ".join(said))), finding.severity == "warning", finding
        )
        for finding, said in codes.items()
        if only in (None, finding.severity)
    ]


def in_other_words(finding: Finding, message: str) -> str:
    """The finding with another message, which still names whom it concerns."""
    return str(replace(finding, message=finding._opening + message))


def only_warnings(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(finding for finding in findings if finding.severity == "warning")


def warnings_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity != "warning"))


def inherited(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The warnings that also spoil what is worked out from a result, such as its segments."""
    return tuple(f for f in only_warnings(findings) if f.code in _INHERITED_WARNINGS)


@dataclass(frozen=True)
class Verdict:
    """Two claims with their one-sided p-values. It is true if the model beats the baselines.

    It knows nothing of leaks or other warnings, so gate a release on `report.passes()`.

    Attributes:
        has_skill: Whether the predictions are shown to be related to the truth.
        skill_p: The p-value of that.
        beats_baselines: Whether the model is shown to beat every trivial rule on the criterion.
        baseline_p: The largest p-value against any of those rules.
        criterion: What they are judged by, such as "accuracy" or "cost".
        break_even: The range of a miss's cost, in false alarms, over which the model is cheaper on
            these rows than flagging nobody and than flagging everybody; or None.
        sentence: The verdict in words.
    """

    has_skill: bool
    skill_p: float
    beats_baselines: bool
    baseline_p: float
    criterion: str
    break_even: tuple[float, float] | None
    sentence: str

    def __bool__(self) -> bool:
        return self.beats_baselines

    def __str__(self) -> str:
        return self.sentence
