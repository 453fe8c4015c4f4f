"""What is judged (rows, folds or totals), and the settings that it is judged by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, compress
from math import fsum, inf
from operator import mul
from statistics import median_low
from typing import Any, NamedTuple

from .._inputs.labels import Label
from .._numerics.class_scores import ClassScores
from .._numerics.clusters import Clusters, pool_clusters
from .._numerics.formulas import class_factors
from .._numerics.influence import Design
from .._numerics.losses import Losses, pool_losses
from .._numerics.ranks import Ranks, merge_ranks
from ..costs import Costs
from ..counts import Counts
from ..counts.confusion import ConfusionCounts, is_even, pool
from ..counts.two_classes import counts_at
from ..errors import InputError
from ..goals import Goal
from .predictions import Predictions

_NO_SCORES = (
    "this result holds none. Pass scores= to evaluate, or use a model with predict_proba. "
    "A report that was opened from JSON has no scores."
)


class Settings(NamedTuple):
    level: float = 0.95
    costs: Costs | None = None
    goal: Goal | None = None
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
    # How often a row was tested. The outcome is already divided by it.
    repeats: float = 1
    # The folds' test rows over their training rows. A segment keeps that of the whole.
    test_over_train: float = 0
    # Whether this library fitted the model.
    is_fitted_here: bool = False
    # For one of many grouped classes against the rest, which has no rows of its own.
    own_clusters: Clusters | None = None

    def __getstate__(self) -> dict[str, object]:
        return {
            name: item
            for name, item in vars(self).items()
            if name not in ("design", "pooled_ranks")
        }

    @property
    def prevalence(self) -> float | None:
        return self.counts.prevalence if isinstance(self.counts, Counts) else None

    @property
    def invalid(self) -> int:
        if not isinstance(self.counts, Counts):
            return round(self.counts.rows.one_vs_rest(None).fp)
        return sum(sum(part.invalid or ()) for part in self.parts)

    @property
    def fold_effect(self) -> float:
        """Folds share training rows, so their scores hold about half as much evidence."""
        return self.repeats * (2 if len(self.parts) > 1 else 1)

    @property
    def fold_counts(self) -> list[ConfusionCounts]:
        return [part.counts for part in self.parts] or [self.counts]

    @property
    def has_predictions(self) -> bool:
        return all(part.predicted is not None for part in self.parts)

    @property
    def is_grouped(self) -> bool:
        return self.own_clusters is not None or any(part.is_grouped for part in self.parts)

    @property
    def scored(self) -> Sequence[Ranks | ClassScores]:
        return self.ranks or [part.class_scores for part in self.parts if part.scores is not None]

    @cached_property
    def pooled_ranks(self) -> Ranks:
        """Probabilities mean the same in every fold, so they can be judged together."""
        if len(self.ranks) == 1:
            return self.ranks[0]
        return merge_ranks([own.sample or own for own in self.ranks]).at_prevalence(self.prevalence)

    def losses(self, of_scores: Callable[..., Losses]) -> Losses:
        return pool_losses(map(of_scores, [self.pooled_ranks] if self.ranks else self.scored))

    def weights(self) -> list[Sequence[float] | None]:
        """Each fold's weights, with the classes reweighted to the prevalence over all folds."""
        if self.prevalence is None:
            return [part.weights for part in self.parts]
        given = [part.weights or [1] * len(part) for part in self.parts]
        # Not from the counts, whose rounding would differ from one model to the next.
        positives, negatives = (fsum(self.stratum(index, given)) for index in range(2))
        by_class = class_factors(positives, negatives, self.prevalence)[::-1]
        factors = (map(by_class.__getitem__, part.truth) for part in self.parts)
        return [list(map(mul, *pair)) for pair in zip(factors, given)]

    @property
    def surprise(self) -> float:
        """The log loss that a typical row would have, if its likelier answer were wrong."""
        return median_low(loss for fold in self.scored for loss in fold.surprises())

    def check_probabilities(self, purpose: str) -> None:
        if not (self.scored and self.counts.total):
            raise InputError(f"{purpose} needs scores, and {_NO_SCORES}")
        if not all(fold.is_probability() for fold in self.scored):
            fault = "do not all lie from 0 to 1."
            if not self.ranks:
                fault = (
                    "have rows that do not sum to 1. If they were rounded, divide each by its sum."
                )
            raise InputError(
                f"{purpose} needs probabilities, but these scores {fault} If they are logits, "
                "apply the sigmoid or softmax first."
            )

    def sole_ranks(self, purpose: str) -> Ranks:
        if len(self.ranks) > 1:
            raise InputError(
                f"{purpose} needs the scores of one model, and those of {len(self.ranks):,} folds "
                "do not pool. Use a Study, or evaluate one fold's scores."
            )
        if not (self.ranks and self.counts.total):
            raise InputError(f"{purpose} needs the scores of two classes, and {_NO_SCORES}")
        return self.ranks[0]

    def of_top_answers(self) -> Evidence:
        """As two outcomes. Above two classes, those are a right and a wrong top answer."""
        if self.ranks:
            return self
        return of_rows(*(part.by_top_answer() for part in self.parts), is_folds=self.is_folds)

    def band(self, lowest: float, above: float) -> Evidence:
        """For the rule that flags the scores from `lowest` up to `above`."""
        parts = [part.cut(lowest, above) for part in self.parts] if self.is_grouped else []
        confusion = pool([counts_at(ranks, lowest, above) for ranks in self.ranks], self.repeats)
        return Evidence(counts=confusion, parts=parts, is_folds=self.is_folds, repeats=self.repeats)

    def ungrouped(self) -> Evidence:
        return replace(self, parts=[replace(part, groups=None) for part in self.parts])

    @cached_property
    def clusters(self) -> list[Clusters]:
        """Over all folds: of each of many classes against the rest, or of the positive one."""
        if self.own_clusters is not None:
            return [self.own_clusters]
        by_class = zip(*(part.clusters for part in self.parts))
        return [pool_clusters(folds, self.repeats) for folds in by_class]

    def stratum(self, index: int, columns: Iterable[Any]) -> list[Any]:
        """From a column for each fold, the rows of one stratum."""
        flags = (part.strata[index] for part in self.parts)
        return list(chain.from_iterable(map(compress, columns, flags)))

    @cached_property
    def design(self) -> Design:
        strata = range(len(self.parts[0].strata))
        sizes = [sum(part.strata[index].count(1) for part in self.parts) for index in strata]
        weights = groups = None
        if self.counts.is_weighted:
            columns = self.weights()
            weights = [self.stratum(index, columns) for index in strata]
        if self.is_grouped:
            numbers = [part.group_numbers for part in self.parts]
            firsts = accumulate((max(own) + 1 for own in numbers), initial=0)
            apart = [
                [group + first for group in own] if first else own
                for own, first in zip(numbers, firsts)
            ]
            groups = [self.stratum(index, apart) for index in strata]
        return Design(sizes, weights, groups, self.repeats)


def of_rows(
    *parts: Predictions, trained: Sequence[ConfusionCounts] = (), is_folds: bool = False
) -> Evidence:
    """One test set, or the folds of a cross-validation."""
    repeats = 1.0
    if len(parts) > 1:
        tested = Counter(chain.from_iterable(part.positions for part in parts))
        # With uneven repeats, this leaves as many rows as would be equally informative.
        repeats = sum(map(mul, tested.values(), tested.values())) / tested.total()
    return Evidence(
        counts=pool([part.counts for part in parts], repeats),
        positive=parts[0].classes.positive,
        parts=parts,
        ranks=[part.ranks for part in parts if part.scores is not None and part.classes.is_binary],
        trained=trained,
        is_folds=is_folds,
        is_fitted_here=bool(trained),
        test_over_train=sum(map(len, parts)) / (sum(own.rows.total for own in trained) or inf),
        repeats=int(repeats) if repeats % 1 == 0 else repeats,
    )


def check_method(settings: Settings, evidence: Evidence) -> None:
    if settings.method == "delong" and (evidence.is_grouped or not is_even(evidence.counts)):
        raise InputError(
            "method 'delong' is the published interval for independent, unweighted rows, and "
            "these have groups, or weights that vary within a class. Leave method out."
        )
