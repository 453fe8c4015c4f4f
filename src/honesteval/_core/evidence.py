"""What is judged (rows, folds or totals), and the settings that it is judged by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import mul

from .._inputs.labels import Label
from .._stats.ranks import Ranks
from ..counts import Outcome, pool
from ..goals import Goal
from .costs import Costs
from .predictions import Predictions


@dataclass(frozen=True, kw_only=True)
class Settings:
    level: float = 0.95
    costs: Costs | None = None
    goal: Goal | None = None
    method: str = "beta"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evidence:
    """`parts`, `ranks` and `trained` hold one item for each fold, or none if unknown."""

    outcome: Outcome
    positive: Label = None
    parts: Sequence[Predictions] = ()
    ranks: Sequence[Ranks] = ()
    trained: Sequence[Outcome] = ()
    is_folds: bool = False
    # How often a row was tested. The outcome is already divided by it.
    repeats: float = 1

    @property
    def outcomes(self) -> list[Outcome]:
        return [part.outcome for part in self.parts] or [self.outcome]

    @property
    def has_answers(self) -> bool:
        return all(part.answers is not None for part in self.parts)

    @property
    def is_grouped(self) -> bool:
        return any(part.groups is not None for part in self.parts)


def of_rows(
    *parts: Predictions, trained: Sequence[Outcome] = (), is_folds: bool = False
) -> Evidence:
    """One test set, or the folds of a cross-validation."""
    repeats = 1.0
    if len(parts) > 1:
        tested = Counter(chain.from_iterable(part.positions for part in parts))
        # With uneven repeats, this leaves as many rows as would be equally informative.
        repeats = sum(map(mul, tested.values(), tested.values())) / tested.total()
    return Evidence(
        outcome=pool([part.outcome for part in parts], repeats),
        positive=parts[0].task.positive,
        parts=parts,
        ranks=[part.ranks for part in parts if part.scores is not None],
        trained=trained,
        is_folds=is_folds,
        repeats=int(repeats) if repeats % 1 == 0 else repeats,
    )
