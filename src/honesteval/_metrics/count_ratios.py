"""Metrics of two classes that are a ratio of the four confusion counts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain
from math import inf
from operator import add, mul

from .._numerics.formulas import Pair, Ratio, Table, at_share, divide, gradient
from .._numerics.influence import Influence, TableInfluence
from .._numerics.weights import WeightedTable
from .._render import figures
from .._sampling.evidence import Evidence, Settings
from ..counts.confusion import ConfusionCounts, per_class, weighted_table
from ..counts.two_classes import Counts, cells_of
from ..intervals import Method
from .metric import POSITIVE, SIGNED, CountMetric, RuleCounts, Side

CLOPPER_PEARSON = Method("Clopper-Pearson", "Clopper and Pearson's exact method (1934)")
_MAPPED = Method(
    "Clopper-Pearson",
    "Clopper and Pearson's exact method (1934) for the share J = tp / (tp + fp + fn), with its "
    "limits mapped to F1 = 2J / (1 + J)",
)


_APPROXIMATE = Method(
    "Clopper-Pearson, approximate",
    "Clopper and Pearson's method (1934), which is approximate on these rows",
)

# The cells that gain a pseudo-observation for the lower limit, and for the upper.
Gaining = tuple[Sequence[int], Sequence[int]]


def share_method(evidence: Evidence, exact: Method = CLOPPER_PEARSON) -> Method:
    """A share's interval is exact only on independent rows that weigh the same."""
    counts = evidence.counts.sample if isinstance(evidence.counts, Counts) else evidence.counts
    return _APPROXIMATE if counts.is_weighted or evidence.is_grouped else exact


class CountRatio(CountMetric):
    """A metric whose `ratio` gives a numerator and a denominator from tp, fp, fn and tn."""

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

    @cached_property
    def _slopes(self) -> Table:
        """Which way each cell moves it, on a table with nothing unusual."""
        return gradient(self.ratio, (7, 3, 2, 11))

    @cached_property
    def _classes_used(self) -> list[tuple[int, int]]:
        """For each true class that it uses, the cell that lowers it and the one that raises it."""
        slope, classes = self._slopes, ((0, 2), (1, 3))
        used = ((a, b) for a, b in classes if slope[a] or slope[b])
        return [(a, b) if slope[a] < slope[b] else (b, a) for a, b in used]

    def _gaining(self, table: WeightedTable, prevalence: float | None) -> Gaining:
        """The cells that gain a pseudo-observation: one in each true class, for each limit."""
        lowering, raising = zip(*self._classes_used)
        return lowering, raising

    def influence(self, evidence: Evidence, design_effect: float = 1) -> TableInfluence:
        counts = as_counts(evidence.counts)
        # A prevalence fixes the classes' totals, which a metric of one class does not feel.
        prevalence = counts.prevalence if len(self._classes_used) > 1 else None
        ratio, table = at_share(self.ratio, prevalence), weighted_table(counts)
        gaining = self._gaining(table, prevalence)
        return TableInfluence(ratio, table, gaining, lambda: evidence.right_rows, evidence.repeats)

    def side(self, evidence: Evidence) -> Side:
        """It is taken from the counts with one more hit and one more miss in each true class."""
        seen, repeats = self.influence(evidence), evidence.repeats
        tp, fp, fn, tn = seen.table.pseudo
        added = Table(1, 1, 1, 1).scaled((max(tp, fn), max(fp, tn)))
        fuller = Table(*map(add, seen.table.weights, added))
        derivatives, centre = gradient(seen.ratio, fuller), divide(*seen.ratio(*fuller))
        tp, fp, fn, tn = (move / repeats for move in map(mul, derivatives, added))
        without = Table(*map(mul, gradient(seen.ratio, seen.table.weights), added))
        swing = (abs(without.tp - without.fn) + abs(without.tn - without.fp)) / repeats
        excess = divide(swing, abs(tp - fn) + abs(tn - fp)) - 1
        influence = Influence(centre, partial(seen.spread_over_rows, derivatives), seen.reach)
        rows, share = evidence.design.by_row(influence), excess if 0 < excess < inf else 0
        return Side(centre, rows, [(tp, fn), (tn, fp)], evidence.right_rows, share)


class Share(CountRatio):
    """The share of some cells among those and some others, which is binomial."""

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)

    @cached_property
    def _misses_and_hits(self) -> Gaining:
        cells = list(enumerate(self._slopes))
        return [c for c, slope in cells if slope < 0], [c for c, slope in cells if slope > 0]

    def _gaining(self, table: WeightedTable, prevalence: float | None) -> Gaining:
        """One row for each limit, which makes them Clopper and Pearson's."""
        if prevalence:  # a share of both classes is then no longer binomial
            return super()._gaining(table, prevalence)
        miss, hit = (max(cells, key=table.pseudo.__getitem__) for cells in self._misses_and_hits)
        return [miss], [hit]

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        if evidence.prevalence and len(self._classes_used) > 1:
            return super().method(evidence, settings)
        return share_method(evidence, self._exact_method)

    def planning_rows(self, counts: ConfusionCounts) -> float:
        cells = cells_of(as_counts(counts.rows))
        return sum(cells[cell] for cell in chain(*self._misses_and_hits))

    _exact_method = CLOPPER_PEARSON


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


class F1(Share):
    """F1's odds are twice those of the share J = tp / (tp + fp + fn), so J gives its limits."""

    _exact_method = _MAPPED

    def planning_rows(self, counts: ConfusionCounts) -> float:
        return counts.rows.total


class LikelihoodRatio(CountRatio):
    """A ratio of two rates, which is very skewed when its denominator rests on few rows."""

    is_skewed = True

    def paired_method(self, evidence: Evidence) -> Method:
        name, published, allowance = super().paired_method(evidence)
        skew = "widened to Zou and Donner's sum (2008) of the two ratios' own margins"
        return Method(name, f"{published}, {skew}", allowance)


def as_counts(counts: RuleCounts) -> Counts:
    assert isinstance(counts, Counts)
    return counts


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
        return agreement, tp * tn + fp * fn  # exactly 1 or -1, whatever a root rounds to
    return agreement, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5


def _kappa(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return 2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)


def _specificity(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tn, tn + fp


def _npv(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tn, tn + fn


def _false_positive_rate(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fp, fp + tn


def _false_negative_rate(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fn, tp + fn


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
FALSE_POSITIVE_RATE = ClassShare(
    "false_positive_rate",
    "false positive rate",
    _false_positive_rate,
    row_noun="negative",
    aliases=("fpr",),
    lower_is_better=True,
)
FALSE_NEGATIVE_RATE = ClassShare(
    "false_negative_rate",
    "false negative rate",
    _false_negative_rate,
    row_noun="positive",
    aliases=("fnr",),
    lower_is_better=True,
)
