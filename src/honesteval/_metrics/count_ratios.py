"""Metrics of two classes that are a ratio of the four confusion counts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain
from math import inf, isfinite, sqrt
from operator import add, mul

from .._numerics.formulas import Pair, Ratio, Table, at_share, divide, gradient
from .._numerics.proportions import cell_limits, ellipse_limits, tilted_draws, tilted_limits
from .._numerics.weights import WeightedTable, WeightMoments
from .._render import figures
from .._sampling.design import CellInfluence, Influence
from .._sampling.evidence import Evidence, Settings
from ..counts.confusion import ConfusionCounts, per_class, weighted_table
from ..counts.two_classes import CELL_NAMES, Counts, cells_of
from ..intervals import Method
from .metric import POSITIVE, SIGNED, CountMetric, RuleCounts, Side

CLOPPER_PEARSON = Method("Clopper-Pearson", "Clopper and Pearson's exact method (1934)")
_MAPPED = Method(
    "Clopper-Pearson",
    "Clopper and Pearson's exact method (1934) for the share J = tp / (tp + fp + fn), with its "
    "limits mapped to F1 = 2J / (1 + J)",
)
_DIRICHLET = Method(
    "tilted Dirichlet",
    "quantiles of a Dirichlet distribution of the four counts (the Bayesian bootstrap of Rubin, "
    "1981)",
    "each limit adds one pseudo-observation to each true class, on the side that favours it",
)


class CountRatio(CountMetric):
    """A metric whose `ratio` gives a numerator and a denominator from tp, fp, fn and tn.

    Its Dirichlet limits assume that every error makes the metric worse.
    """

    def __init__(
        self,
        name: str,
        title: str,
        ratio: Ratio,
        *,
        aliases: tuple[str, ...] = (),
        bounds: Pair = (0.0, 1.0),
        lower_is_better: bool = False,
        has_mcnemar: bool = False,
    ) -> None:
        self.name, self.title, self.ratio, self.aliases = name, title, ratio, aliases
        self.bounds, self.lower_is_better, self.has_mcnemar = bounds, lower_is_better, has_mcnemar

    def fraction(self, counts: RuleCounts) -> Pair:
        return self.ratio(*cells_of(as_counts(counts)))

    def counts_beside(self, counts: ConfusionCounts) -> str:
        if plain := self.plain_fraction(counts.rows):
            return figures.fraction(*plain)
        classes = reversed(per_class(counts.rows))
        return ", ".join(figures.fraction(own.tp, own.positives) for own in classes)

    def _sample_ratio(self, evidence: Evidence) -> Ratio:
        """The ratio as a function of the counts before any reweighting to a prevalence."""
        return at_share(self.ratio, evidence.prevalence)

    def quickest_influence(self, evidence: Evidence) -> CellInfluence:
        table = weighted_table(as_counts(evidence.counts).sample)
        return cell_influence(self._sample_ratio(evidence), table)

    def influence(self, evidence: Evidence) -> Influence:
        ratio, table = self._sample_ratio(evidence), weighted_table(as_counts(evidence.counts))
        return _by_row(cell_influence(ratio, table), evidence, evidence.right_rows)

    def has_dirichlet_limits(self, evidence: Evidence) -> bool:
        return True

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _DIRICHLET

    def limits(
        self, evidence: Evidence, value: float, settings: Settings, design_effect: float
    ) -> Pair:
        draws = tilted_draws(_table(evidence, design_effect), settings.level)
        ratio = self._sample_ratio(evidence)
        return tilted_limits(ratio, draws, settings.level, self.lower_is_better)

    def side(self, evidence: Evidence) -> Side:
        """One model's part in a paired difference, which a `Side` holds.

        It is taken from the counts with one more hit and one more miss in each true class.
        """
        ratio, table = self._sample_ratio(evidence), weighted_table(as_counts(evidence.counts))
        tp, fp, fn, tn = table.pseudo
        added = Table(1, 1, 1, 1).scaled((max(tp, fn), max(fp, tn)))
        fuller, right = Table(*map(add, table.weights, added)), evidence.right_rows
        derivatives = gradient(ratio, fuller, added)
        tp, fp, fn, tn = (own / evidence.repeats for own in map(mul, derivatives, added))
        cells = CellInfluence(derivatives, cell_influence(ratio, table).reach)
        influence = _by_row(cells, evidence, right)
        without = Table(*map(mul, gradient(ratio, table.weights, added), added))
        swing = (abs(without.tp - without.fn) + abs(without.tn - without.fp)) / evidence.repeats
        excess = divide(swing, abs(tp - fn) + abs(tn - fp)) - 1
        share = excess if 0 < excess < inf else 0
        return Side(divide(*ratio(*fuller)), influence, [(tp, fn), (tn, fp)], right, share)


class Share(CountRatio):
    """The share of some cells among those and some others, which is binomial."""

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)

    @cached_property
    def _cells(self) -> tuple[list[str], list[str]]:
        """The cells that it counts, and the others in its denominator."""
        alone = {name: self.ratio(*(name == cell for cell in CELL_NAMES)) for name in CELL_NAMES}
        hits = [name for name, (top, _) in alone.items() if top]
        return hits, [name for name, (top, bottom) in alone.items() if bottom and not top]

    def has_dirichlet_limits(self, evidence: Evidence) -> bool:
        """At a fixed prevalence, a share of both classes is no longer binomial."""
        return evidence.prevalence is not None

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _DIRICHLET if self.has_dirichlet_limits(evidence) else self._exact_method

    def limits(
        self, evidence: Evidence, value: float, settings: Settings, design_effect: float
    ) -> Pair:
        if self.has_dirichlet_limits(evidence):
            return super().limits(evidence, value, settings, design_effect)
        low, high = cell_limits(_table(evidence, design_effect), *self._cells, settings.level)
        return self._from_share(low), self._from_share(high)

    def trials(self, evidence: Evidence) -> tuple[WeightMoments, Callable[[float], float]] | None:
        if self.has_dirichlet_limits(evidence):
            return None
        return weighted_table(as_counts(evidence.counts)).moments(
            chain(*self._cells)
        ), self._to_share

    def planning_rows(self, counts: ConfusionCounts) -> float:
        return sum(getattr(counts.rows, cell) for cell in chain(*self._cells))

    _exact_method = CLOPPER_PEARSON

    def _from_share(self, share: float) -> float:
        return share

    def _to_share(self, value: float) -> float:
        return value


class ClassShare(Share):
    """A share within one true class, such as recall, which no prevalence changes."""

    def __init__(
        self,
        name: str,
        title: str,
        ratio: Ratio,
        *,
        row_noun: str,
        aliases: tuple[str, ...] = (),
        lower_is_better: bool = False,
    ) -> None:
        super().__init__(
            name, title, ratio, aliases=aliases, lower_is_better=lower_is_better, has_mcnemar=True
        )
        self.row_noun = row_noun

    def _sample_ratio(self, evidence: Evidence) -> Ratio:
        return self.ratio

    def has_dirichlet_limits(self, evidence: Evidence) -> bool:
        return False


class F1(Share):
    """F1 is 2J / (1 + J) for the binomial share J = tp / (tp + fp + fn), so J gives its limits."""

    _exact_method = _MAPPED

    def planning_rows(self, counts: ConfusionCounts) -> float:
        return counts.rows.total

    def _from_share(self, share: float) -> float:
        return 2 * share / (1 + share)

    def _to_share(self, value: float) -> float:
        return value / (2 - value)


class LikelihoodRatio(CountRatio):
    """A ratio of two rates, which is very skewed when its denominator rests on few rows."""

    def skewed_limits(self, evidence: Evidence) -> Callable[[float, float], Pair] | None:
        return partial(_fieller_limits, self.ratio, _table(evidence, 1))

    def paired_method(self, evidence: Evidence) -> Method:
        name, published, allowance = super().paired_method(evidence)
        skew = "widened to Zou and Donner's sum (2008) of each ratio's Fieller limits (1954)"
        return Method(name, f"{published}, {skew}", allowance)


def cell_influence(ratio: Ratio, table: WeightedTable) -> CellInfluence:
    # With a row more in every cell, no derivative is 0 or undefined by mere luck.
    fuller = gradient(ratio, Table(*map(add, table.weights, table.pseudo)), table.pseudo)
    derivatives = gradient(ratio, table.weights, table.pseudo)
    tp, fp, fn, tn = map(abs, map(mul, fuller, table.pseudo))
    return CellInfluence(
        derivatives if isfinite(sum(derivatives)) else fuller, [max(tp, fn), max(fp, tn)]
    )


def _by_row(cells: CellInfluence, evidence: Evidence, right: Sequence[bytes]) -> Influence:
    tp, fp, fn, tn = (own / evidence.repeats for own in cells.derivatives)
    rows = [list(map(own.__getitem__, flags)) for own, flags in zip(((fn, tp), (fp, tn)), right)]
    return evidence.design.influence(rows, [own / evidence.repeats for own in cells.reach])


def as_counts(counts: RuleCounts) -> Counts:
    assert isinstance(counts, Counts)
    return counts


def _table(evidence: Evidence, design_effect: float) -> WeightedTable:
    return weighted_table(as_counts(evidence.counts).sample).with_design_effect(design_effect)


@lru_cache(256)  # each model meets every rival
def _fieller_limits(ratio: Ratio, table: WeightedTable, level: float, effect: float) -> Pair:
    return ellipse_limits(ratio, table.with_design_effect(effect), level)


def _accuracy(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp + tn, tp + fp + fn + tn


def precision_ratio(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp, tp + fp


def recall_ratio(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp, tp + fn


def f1_ratio(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return 2 * tp, 2 * tp + fp + fn


def _mcc(tp: float, fp: float, fn: float, tn: float) -> Pair:
    agreement = tp * tn - fp * fn
    if fp == fn == 0 or tp == tn == 0:
        return agreement, abs(agreement)  # exactly 1 or -1, whatever sqrt rounds to
    return agreement, sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


def _kappa(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return 2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)


def _specificity(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tn, tn + fp


def _npv(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tn, tn + fn


def _flagged(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp + fp, tp + fp + fn + tn


def _balanced_accuracy(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * (fp + tn) + tn * (tp + fn), 2 * (tp + fn) * (fp + tn)


def _youden(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * tn - fp * fn, (tp + fn) * (fp + tn)


def _lr_positive(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * (fp + tn), fp * (tp + fn)


def _lr_negative(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fn * (fp + tn), tn * (tp + fn)


ACCURACY = Share("accuracy", "accuracy", _accuracy, has_mcnemar=True)
PRECISION = Share("precision", "precision", precision_ratio, aliases=("ppv",))
RECALL = ClassShare("recall", "recall", recall_ratio, row_noun="positive", aliases=("sensitivity",))
F1_SCORE = F1("f1", "F1", f1_ratio)
SPECIFICITY = ClassShare("specificity", "specificity", _specificity, row_noun="negative")
NPV = Share("npv", "NPV", _npv)
BALANCED_ACCURACY = CountRatio("balanced_accuracy", "balanced accuracy", _balanced_accuracy)
MCC = CountRatio("mcc", "MCC", _mcc, bounds=SIGNED)
KAPPA = CountRatio("kappa", "kappa", _kappa, bounds=SIGNED)
YOUDEN = CountRatio("youden", "Youden's J", _youden, bounds=SIGNED)
LR_POSITIVE = LikelihoodRatio("lr_positive", "LR+", _lr_positive, bounds=POSITIVE)
LR_NEGATIVE = LikelihoodRatio(
    "lr_negative", "LR-", _lr_negative, bounds=POSITIVE, lower_is_better=True
)
# It is the work of reviewing, so a bar on it is a budget.
FLAGGED_SHARE = Share("flagged_share", "share flagged", _flagged, lower_is_better=True)
