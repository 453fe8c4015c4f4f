"""Brier's loss and log loss: of each row, and summed for a mean and its variance."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf

from .._assessment.evidence import Evidence
from .._stats.influence import Influence
from .._stats.vectors import Vector, as_list, joined
from ..counts import ConfusionCounts, weighted_tables
from .class_scores import ClassLoss, ClassScores
from .loss_sums import Losses, brier_losses, log_losses, pool_losses
from .mean_influence import deviations, pulls_to_bounds, stratum_centres
from .rank_metrics import ScoreMetric, class_sizes_beside
from .scored_rows import check_probabilities, class_scores_of, pooled_ranks, surprise

# The log loss of the smallest positive float, and so the largest that is finite.
_LARGEST_LOG_LOSS = 745.0
# The cap on a relabelled row's loss. It is the log loss of a probability of one in a million.
_RELABELLED_LOG_LOSS = 13.8


class MeanLoss(ScoreMetric):
    """The mean loss per row. Folds are pooled, as a probability means the same in each."""

    lower_is_better = True
    when_infinite = "some row's true class has probability 0. Compare by metric='brier'"
    paired_sources = (
        "a paired t interval on the rows' losses",
        "a paired t interval on the rows' losses, with a cluster-robust variance (Liang and Zeger, "
        "1986)",
    )

    def __init__(self, name: str, title: str, highest: float) -> None:
        self.name, self.title, self.bounds = name, title, (0.0, highest)

    def row_losses(self, evidence: Evidence, *, is_relabelled: bool = False) -> list[list[float]]:
        """Each row's loss, by stratum. A relabelled row takes another class, and its stratum."""
        raise NotImplementedError

    def check(self, evidence: Evidence, subject: str = "") -> None:
        check_probabilities(evidence, f"{subject}{self.title}")

    def _summed(self, evidence: Evidence) -> Losses:
        raise NotImplementedError

    def value(self, evidence: Evidence) -> float:
        return self._summed(evidence).mean

    def _worst(self, evidence: Evidence) -> float:
        """The loss of a harmful pseudo-observation: the most possible, or else the most likely."""
        if self.bounds[1] < inf:
            return self.bounds[1]
        return max(self._summed(evidence).worst, surprise(evidence))

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        design, losses = evidence.design, self._summed(evidence)
        worst, largest = min(self._worst(evidence), _LARGEST_LOG_LOSS), inf
        if self.bounds[1] == inf and evidence.is_grouped and worst:
            # A group may be wrong throughout, but not at the worst loss of all in every row.
            typical = min(surprise(evidence), _LARGEST_LOG_LOSS)
            largest = max(design.cluster_size * typical / worst, 1)
        rows = [table.moments(["tp", "fn"]).typical for table in weighted_tables(evidence.counts)]
        strata = rows[::-1] if evidence.ranks else [losses.squares / losses.weight]
        return Influence(
            losses.mean,
            lambda: deviations(design, self.row_losses(evidence)),
            [worst * row / losses.weight for row in strata],
            pulls_to_bounds(
                losses.mean, (0, worst), max(rows) / (losses.weight + max(rows)), design_effect
            ),
            cells=losses.cells,
            largest_cluster=largest,
        )

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        strata, found = evidence.design.strata, []
        total = sum(own.weight for own in strata)
        centres = stratum_centres(evidence.design, self.row_losses(evidence))
        heaviest = max(own.typical for own in strata)
        for losses, own, centre in zip(
            self.row_losses(evidence, is_relabelled=True), strata, centres
        ):
            share = (own.typical or heaviest) / total
            found.append([(min(loss, _RELABELLED_LOG_LOSS) - centre) * share for loss in losses])
        return found


class TwoClassLoss(MeanLoss):
    """`loss` takes one class's scores and whether it is the positive, and gives their losses.

    A row's loss must not fall as its score moves away from its class.
    """

    def __init__(
        self, name: str, title: str, highest: float, loss: Callable[[Vector, bool], list[float]]
    ) -> None:
        super().__init__(name, title, highest)
        self._loss = loss

    def _summed(self, evidence: Evidence) -> Losses:
        return pooled_ranks(evidence).losses(self._loss)

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return class_sizes_beside(counts)

    def row_losses(self, evidence: Evidence, *, is_relabelled: bool = False) -> list[list[float]]:
        scores = evidence.design.by_stratum([part.scores for part in evidence.parts])
        positives, negatives = map(as_list, scores[::-1] if is_relabelled else scores)
        return [self._loss(positives, True), self._loss(negatives, False)]


class ManyClassLoss(MeanLoss):
    """`loss` takes the table of scores and each row's class, and gives each row's loss."""

    def __init__(self, name: str, title: str, highest: float, loss: ClassLoss) -> None:
        super().__init__(name, title, highest)
        self._loss = loss

    def _summed(self, evidence: Evidence) -> Losses:
        return pool_losses(class_scores_of(part).losses(self._loss) for part in evidence.parts)

    def row_losses(self, evidence: Evidence, *, is_relabelled: bool = False) -> list[list[float]]:
        folds = [class_scores_of(part) for part in evidence.parts]
        labels = (fold.relabelled() if is_relabelled else fold.truth for fold in folds)
        return [joined(list(map(self._loss, folds, labels)))]


BRIER = TwoClassLoss("brier", "Brier", 1.0, brier_losses)
LOG_LOSS = TwoClassLoss("log_loss", "log loss", inf, log_losses)
CLASS_BRIER = ManyClassLoss("brier", "Brier", 2.0, ClassScores.brier_under)
CLASS_LOG_LOSS = ManyClassLoss("log_loss", "log loss", inf, ClassScores.log_loss_under)
