"""What is judged (rows, folds or totals), and the settings that it is judged by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import chain
from math import inf
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

from .._inputs.labels import Label
from .._stats.design import Design, design_of
from .._stats.vectors import equal_flags, flags_among
from .._values import settle
from ..costs import Pricing
from ..counts import ConfusionCounts, is_even, pool
from ..errors import InputError
from .rows import Predictions

if TYPE_CHECKING:
    from ..multilabel.metrics import LabelScores
    from ..scores.class_scores import ClassScores
    from ..scores.goals import Objective
    from ..scores.ranks import Ranks


AUC_METHODS = ("beta", "delong")


class Settings(NamedTuple):
    level: float = 0.95
    costs: Pricing | None = None
    goal: Objective | None = None
    method: str = "beta"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evidence:
    """`parts`, `ranks` and `trained` hold one item for each fold, or none if unknown."""

    counts: ConfusionCounts
    positive: Label = None
    parts: Sequence[Predictions] = ()
    ranks: Sequence[Ranks] = ()
    trained: Sequence[ConfusionCounts] = ()
    is_folds: bool = False
    # How often a row was tested. The counts are already divided by it.
    repeats: float = 1
    # The folds' test rows over their training rows. A segment keeps that of the whole.
    test_over_train: float = 0
    # Whether this library fitted the model.
    is_fitted_here: bool = False
    # The design of one class against the rest, whose evidence holds no rows to make one from.
    given_design: Design | None = None

    def __getstate__(self) -> dict[str, object]:
        """Without what was worked out from the rows, which can be as large as they are."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def prevalence(self) -> float | None:
        return self.design.prevalence

    @property
    def fold_counts(self) -> list[ConfusionCounts]:
        return [part.counts for part in self.parts] or [self.counts]

    @property
    def has_predictions(self) -> bool:
        return all(part.predicted is not None for part in self.parts)

    @property
    def is_grouped(self) -> bool:
        return self.design.is_grouped

    @property
    def scored(self) -> Sequence[Ranks | ClassScores | LabelScores]:
        return self.ranks or [part.table_scores for part in self.parts if part.scores is not None]

    def ungrouped(self) -> Evidence:
        return replace(self, parts=[replace(part, groups=None) for part in self.parts])

    @cached_property
    def design(self) -> Design:
        return self.given_design or design_of(self.parts, self.counts, self.repeats)

    @cached_property
    def right_rows(self) -> list[bytes]:
        """By stratum, flags for the rows that are right."""
        folds = []
        for part in self.parts:
            right = equal_flags(part.truth, part.predicted or ())
            folds.append([flags_among(right, stratum) for stratum in part.strata])
        return list(map(b"".join, zip(*folds)))

    def folds(self) -> list[Evidence]:
        return list(map(of_rows, self.parts))


def of_rows(
    *parts: Predictions, trained: Sequence[ConfusionCounts] = (), is_folds: bool = False
) -> Evidence:
    """The evidence of one test set, or of the folds of a cross-validation."""
    repeats = 1.0
    if len(parts) > 1:
        tested = Counter(chain.from_iterable(part.positions for part in parts))
        # With uneven repeats, this leaves as many rows as would be equally informative.
        repeats = sum(map(mul, tested.values(), tested.values())) / tested.total()
    counts = pool([part.counts for part in parts], repeats)
    if parts[0].sampling:
        settle(counts, is_estimated=True)
    return Evidence(
        counts=counts,
        positive=parts[0].classes.positive,
        parts=parts,
        ranks=[part.ranks for part in parts if part.scores is not None and part.classes.is_binary],
        trained=trained,
        is_folds=is_folds,
        is_fitted_here=bool(trained),
        test_over_train=sum(map(len, parts)) / (sum(train.rows.total for train in trained) or inf),
        repeats=int(repeats) if repeats % 1 == 0 else repeats,
    )


def check_method(settings: Settings, evidence: Evidence) -> None:
    counts = evidence.counts
    if settings.method == "delong" and (
        evidence.is_grouped or counts.is_estimated or not is_even(counts)
    ):
        raise InputError(
            "method 'delong' is the published interval for independent, unweighted rows, and "
            "these have groups, sampled labels or weights that vary within a class. Leave it out."
        )
