"""The area under the start of the ROC curve."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from math import nan

from .._inputs.arguments import read_share
from .._numerics.influence import Pulls, extreme_scores
from .._numerics.ranks import Ranks
from .._numerics.sorted_scores import Scores
from .._numerics.tallies import dot
from .._numerics.vectors import Vector, as_list, linear
from .._render import figures
from .rank_statistics import PSEUDO_ROW, RankStatistic, class_sizes


class PartialAUC(RankStatistic):
    """The area under the ROC curve up to a false positive rate, as scikit-learn's `max_fpr`.

    It is standardised as McClish (1989) does, so guessing gets 0.5 and a perfect model 1.

    Args:
        max_fpr: The largest share of negatives flagged that matters, above 0 and at most 1.

    >>> import honesteval as he
    >>> report = he.evaluate([0, 0, 0, 0, 1, 1], scores=[0.1, 0.2, 0.3, 0.8, 0.7, 0.9])
    >>> round(report[PartialAUC(0.5)].value, 3)
    0.833
    """

    is_biased = True

    def __init__(self, max_fpr: float) -> None:
        self.max_fpr = share = read_share(max_fpr, "max_fpr", 0.1, ends=(1,))
        self.name, self.title = f"partial_auc_{share!r}", f"partial AUC to {figures.percent(share)}"
        # The standardised value rises by this much for each unit of area.
        self._scale = 1 / (share * (2 - share))
        self.bounds = 1 - share * self._scale, 1.0

    def __repr__(self) -> str:
        return f"PartialAUC({self.max_fpr!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PartialAUC) and self.max_fpr == other.max_fpr

    def __hash__(self) -> int:
        return hash(self.max_fpr)

    def _edge(self, negatives: Scores) -> int:
        """The index of the negatives' score at which the budget of false alarms runs out."""
        beyond = (1 - self.max_fpr) * negatives.total
        return bisect_right(negatives.below, beyond, hi=len(negatives.values)) - 1

    def _areas(self, ranks: Ranks, scores: Iterable[float]) -> list[float]:
        """The area that a positive with each score adds, before dividing by the positives.

        It is `max_fpr` less the share of negatives that score higher, and at least 0.
        """
        negatives = ranks.negatives
        edge, total = negatives.values[self._edge(negatives)], negatives.total

        def area(score: float) -> float:
            lowest = bisect_left(negatives.values, score)
            under = negatives.below[lowest] / total
            up_to = negatives.below[bisect_right(negatives.values, score, lowest)] / total
            # A positive that ties with negatives takes the mean over every place among them.
            most, least = max(self.max_fpr - 1 + up_to, 0), max(self.max_fpr - 1 + under, 0)
            within = (most - least) / (up_to - under) if up_to > under else 1
            return (most + least) / 2 * within

        return [area(score) if score >= edge else 0.0 for score in scores]

    def _area(self, ranks: Ranks) -> float:
        values, sizes = ranks.positives.values, ranks.positives.sizes
        summed = ranks.once(self, lambda: dot(self._areas(ranks, values), sizes()))
        return summed / ranks.positives.total

    def of_ranks(self, ranks: Ranks) -> float:
        if not (ranks.positives.total and ranks.negatives.total):
            return nan
        return min(self.bounds[0] + self._area(ranks) * self._scale, 1.0)

    def bias(self, ranks: Ranks, design_effect: float) -> float:
        """The budget's edge is itself a random score, which rounds off a curve that bends there."""
        negatives, positives = ranks.negatives, ranks.positives
        missed = positives.below[
            bisect_right(positives.values, negatives.values[self._edge(negatives)])
        ]
        rise = max(1 - missed / positives.total - self._area(ranks) / self.max_fpr, 0)
        size = class_sizes([ranks])[1].effective_size / design_effect
        return rise * (1 - self.max_fpr) * self._scale / size

    def pulls(self, value: float, folds: Sequence[Ranks], design_effect: float) -> Pulls:
        """The few negatives inside the budget are a sample size too."""
        inside = self.max_fpr * class_sizes(folds)[1].effective_size / design_effect
        negative = extreme_scores(value, self.bounds, inside, PSEUDO_ROW)
        down, up = map(max, super().pulls(value, folds, design_effect), negative)
        return down, up

    def derivatives(self, ranks: Ranks, scores: Vector, is_positive: bool) -> Vector:
        positives, negatives = ranks.positives, ranks.negatives
        if is_positive:
            scale = self._scale / positives.total
            return linear(self._areas(ranks, as_list(scores)), scale, -self._area(ranks) * scale)
        # A negative costs the positives within the budget that it outscores.
        tied = self._edge(negatives)
        edge = negatives.values[tied]
        under, up_to = (negatives.below[n] / negatives.total for n in (tied, tied + 1))
        # The budget ends among the negatives that score `edge`, and covers this share of them.
        covered = (self.max_fpr - 1 + up_to) / (up_to - under)
        below, at_most = (
            positives.below[f(positives.values, edge)] for f in (bisect_left, bisect_right)
        )
        floor, at_edge = at_most - (at_most - below) * covered, (at_most - below) * covered**2 / 2

        def costs(scores: Sequence[float]) -> list[float]:
            over = iter(ranks.outscored([score for score in scores if score > edge], False))
            return [next(over) - floor if s > edge else at_edge if s == edge else 0 for s in scores]

        scale = self._scale / (positives.total * negatives.total)
        summed = ranks.once((self, "cost"), lambda: dot(costs(negatives.values), negatives.sizes()))
        return linear(costs(as_list(scores)), -scale, summed / negatives.total * scale)
