"""The answer to two questions: has the model skill, and does it beat every trivial rule?"""

from __future__ import annotations

from dataclasses import dataclass

__all__ = ["Verdict"]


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
