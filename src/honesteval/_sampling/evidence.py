"""What is judged (rows, folds or totals), and the settings that it is judged by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from math import inf
from operator import mul
from statistics import median_low
from typing import NamedTuple

from .._inputs.labels import Label
from .._numerics.class_scores import ClassScores
from .._numerics.label_scores import LabelScores
from .._numerics.ranks import Ranks, merge_ranks
from .._numerics.tallies import equal_flags, flags_among
from .._numerics.vectors import Vector, joined, linear, select
from ..costs import Pricing, gives_class_away, worth_flagging
from ..counts.confusion import ConfusionCounts, is_even, per_class, pool
from ..counts.two_classes import counts_at
from ..errors import InputError
from .design import Design
from .goal import ReportedGoal
from .predictions import Predictions

_NO_SCORES = (
    "this result holds none. Pass scores= to evaluate, or use a model with predict_proba. "
    "A report that was opened from JSON has no scores."
)


AUC_METHODS = ("beta", "delong")


class Settings(NamedTuple):
    level: float = 0.95
    costs: Pricing | None = None
    goal: ReportedGoal | None = None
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
        return {
            name: item
            for name, item in vars(self).items()
            if name
            not in ("design", "pooled_ranks", "by_price", "prices", "unpaid_prices", "right_rows")
        }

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

    @cached_property
    def pooled_ranks(self) -> Ranks:
        """Probabilities mean the same in every fold, so they can be judged together."""
        if len(self.ranks) == 1:
            return self.ranks[0]
        return merge_ranks([own.sample or own for own in self.ranks]).at_prevalence(self.prevalence)

    @property
    def surprise(self) -> float:
        """The log loss that a typical row would have, if its likelier answer were wrong."""
        folds: Sequence[Ranks | ClassScores] = self.ranks
        folds = folds or [part.class_scores for part in self.parts]
        return median_low(loss for fold in folds for loss in fold.surprises())

    def check_scores(self, purpose: str) -> None:
        for part in self.parts:
            part.classes.check_one_label(purpose)
        if not (self.scored and self.counts.total):
            raise InputError(f"{purpose} needs scores, and {_NO_SCORES}")

    def check_probabilities(self, purpose: str) -> None:
        self.check_scores(purpose)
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
        for part in self.parts:
            part.classes.check_one_label(purpose)
        if len(self.ranks) > 1:
            raise InputError(
                f"{purpose} needs the scores of one model, and those of {len(self.ranks):,} folds "
                "do not pool. Use a Study, or evaluate one fold's scores."
            )
        if not (self.ranks and self.counts.total):
            raise InputError(f"{purpose} needs the scores of two classes, and {_NO_SCORES}")
        return self.ranks[0]

    def of_top_answers(self) -> Evidence:
        """This evidence as two classes. Many classes become a right or a wrong top answer."""
        if self.ranks:
            return self
        return of_rows(*(part.by_top_answer() for part in self.parts), is_folds=self.is_folds)

    def band(self, lowest: float, above: float) -> Evidence:
        """The evidence of the rule that flags the scores from `lowest` up to `above`."""
        parts = [part.cut(lowest, above) for part in self.parts] if self.is_grouped else []
        confusion = pool([counts_at(ranks, lowest, above) for ranks in self.ranks], self.repeats)
        return Evidence(counts=confusion, parts=parts, is_folds=self.is_folds, repeats=self.repeats)

    def ungrouped(self) -> Evidence:
        return replace(self, parts=[replace(part, groups=None) for part in self.parts])

    @cached_property
    def design(self) -> Design:
        return self.given_design or Design(self.parts, self.counts, self.repeats)

    @cached_property
    def right_rows(self) -> list[bytes]:
        """By stratum, flags for the rows that are right."""
        folds = []
        for part in self.parts:
            right = equal_flags(part.truth, part.predicted or ())
            folds.append([flags_among(right, stratum) for stratum in part.strata])
        return list(map(b"".join, zip(*folds)))

    @cached_property
    def prices(self) -> list[Vector]:
        """The price of missing each positive and of flagging each negative, if those vary."""
        return [
            joined([select(part.miss_prices, part.strata[0]) for part in self.parts]),
            joined([select(part.alarm_prices, part.strata[1]) for part in self.parts]),
        ]

    @cached_property
    def unpaid_prices(self) -> list[Vector]:
        """The same two prices on the other class, which cannot make that error."""
        return [
            joined([select(part.miss_prices, part.strata[1]) for part in self.parts]),
            joined([select(part.alarm_prices, part.strata[0]) for part in self.parts]),
        ]

    @cached_property
    def prices_reveal_class(self) -> bool:
        """If they do, whatever goes by the prices has seen the labels."""
        if not self.parts or self.parts[0].miss_prices is None:
            return False
        return any(map(gives_class_away, self.unpaid_prices, self.prices))

    @cached_property
    def by_price(self) -> Evidence:
        """The evidence of the rule that knows only each row's prices and the class shares."""
        parts = []
        for part, known in zip(self.parts, self.trained or repeat(self.counts)):
            share = self.prevalence or per_class(known)[1].positives / known.total
            chances = linear(part.miss_prices, 0, share)
            flags = worth_flagging(chances, part.miss_prices, part.alarm_prices)
            parts.append(replace(part, predicted=flags, invalid=None, scores=None))
        return of_rows(*parts)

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
