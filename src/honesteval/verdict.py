"""The answer to two questions: has the model skill, and does it beat every trivial rule?"""

from __future__ import annotations

from dataclasses import dataclass

__all__ = ["Verdict"]


@dataclass(frozen=True)
class Verdict:
    """Two claims with their one-sided p-values. It is true if the model beats the baselines.

    `break_even` is the range of a miss's cost, in false alarms, over which the model
    is cheaper on these rows than flagging nobody and than flagging everybody.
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
