"""Answers that print as a sentence: a verdict, a release check, and the plan for a test."""

from __future__ import annotations

from dataclasses import dataclass

from .intervals import Estimate

__all__ = ["Plan", "ReleaseCheck", "Verdict"]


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


@dataclass(frozen=True, kw_only=True)
class ReleaseCheck:
    """The answer of `no_worse`. As a bool it is `is_no_worse`, and it prints as its sentence.

    Attributes:
        is_no_worse: Whether the model is shown to be within the margin.
        is_worse: Whether it is shown to be worse by more than the margin.
        difference: The model minus the reference.
        sentence: The answer and its reason.
    """

    is_no_worse: bool
    is_worse: bool
    difference: Estimate
    sentence: str

    def __bool__(self) -> bool:
        return self.is_no_worse

    def __repr__(self) -> str:
        return self.sentence


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A size of test set. It prints as its sentence.

    Attributes:
        rows: The rows that it takes.
        positives: Of two classes, the positives expected among them.
        rows_range: From a report or a comparison, about the fewest and the most rows that it
            could take, over the 60% interval of the figure. The most is None if no number may do.
        sentence: The plan and what it assumes.
    """

    rows: int
    positives: int | None
    rows_range: tuple[int, int | None] | None = None
    sentence: str

    def __repr__(self) -> str:
        return self.sentence
