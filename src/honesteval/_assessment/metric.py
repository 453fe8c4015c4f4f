"""What every metric supplies, and the metrics that are a ratio of counts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from math import inf
from operator import add, mul
from typing import Any, NamedTuple

from .. import _figures as figures
from .._figures import counted
from .._stats.design import PseudoTerms, RowInfluence
from .._stats.formulas import Pair, Ratio, Summed, TwoByTwo, at_share, divide, gradient
from .._stats.influence import Influence, TableInfluence
from .._stats.vectors import Vector, tally_pairs
from .._stats.weights import WeightedTable
from ..counts import ConfusionCounts, Counts, cells_of, per_class, weighted_table
from ..errors import InputError
from ..intervals import Method
from .evidence import Evidence, Settings

# Two classes, a matrix, or each of many classes against the rest.
RuleCounts = ConfusionCounts | Sequence[Counts]

SIGNED, POSITIVE = (-1.0, 1.0), (0.0, inf)

MATCHED_LIMITS = (
    "the limits are quantiles of a ratio of two Gammas with that variance, which extends Clopper "
    "and Pearson's method (1934), and each is taken after a pseudo-observation that favours it"
)
_MATCHED = Method(
    "matched Gamma ratio",
    "the variance of the rows' influence values (the infinitesimal jackknife of Jaeckel, 1972)",
    MATCHED_LIMITS,
)


class Side(NamedTuple):
    """What a paired difference needs from one of its two models, worked out once for all rivals."""

    # The value after any pseudo-observations, on which the interval is centred.
    centre: float
    influence: RowInfluence
    # By stratum, the influence values of the rows that might have been drawn.
    pseudo: Sequence[Vector]
    # By stratum, flags for the rows that it got right, if the metric goes by predictions.
    right: Sequence[bytes] = ()
    # The pseudo-observations in the centre, as a share of the rows that it rests on.
    added: float = 0
    # How far a dispute over one row of a rare class would move a mean over classes.
    rare_move: float = 0
    # The rows, for a metric whose pseudo-observations depend on where two sides disagree.
    evidence: Evidence | None = None


class Metric:
    """A figure of a model on some rows.

    Attributes:
        name: Its key in a result.
        title: Its name in print.
        aliases: Other keys that work.
        bounds: Its lowest and highest possible value.
        lower_is_better: Its direction.
    """

    name: str
    title: str
    aliases: tuple[str, ...] = ()
    bounds: Pair = (0.0, 1.0)
    lower_is_better = False
    uses_scores = False
    # Money is never shown in percent, even where its highest value is 1.
    is_money = False
    # Whether it counts the rows of one kind that are right, so that McNemar's test applies.
    has_mcnemar = False
    # The rows that it rests on, as a sentence names them.
    row_noun = "row"
    # Why it can be undefined or infinite, and what to do then.
    when_undefined = (
        "it has no denominator on these rows. Read the counts, or compare by another metric"
    )
    when_infinite = "its denominator is 0. Compare by another metric"
    # Whether `method="delong"` applies to it.
    has_delong = False
    # Whether a difference in it is too skewed for a variance, and is tested on its logarithm.
    is_skewed = False
    is_biased = False
    # Whether it makes its limits from the weights alone, where the design would know more.
    goes_by_weights = False

    def __repr__(self) -> str:
        return f"<metric {self.name}>"

    def titled(self, title: str) -> Metric:
        renamed = copy(self)
        renamed.title = title
        return renamed

    def resolved(self, evidence: Evidence, known: Mapping[str, Metric]) -> Metric:
        """The metric that computes it on this evidence, whose task has the `known` metrics."""
        return self

    def check(self, evidence: Evidence, subject: str = "") -> None:
        """Refuse evidence that it cannot be worked out from. `subject` opens the message."""

    def value(self, evidence: Evidence) -> float:
        raise NotImplementedError

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        """Its numerator and denominator, if it is one total over another."""
        return None

    def counts_beside(self, counts: ConfusionCounts) -> str:
        """The raw rows that it rests on, as they are printed."""
        return counted(counts.rows.total, "row")

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        """How far the rows move it. The metric must be defined on them.

        With a design effect, its pseudo-observations and bias are those of rows that much heavier.
        """
        raise NotImplementedError

    def design_effect(self, evidence: Evidence, level: float | None, growth: float = 1) -> float:
        """By how much groups and folds divide the evidence, with `growth` times the groups."""
        design = evidence.design
        influence = self.influence(evidence) if design.is_grouped else None
        return design.effect(influence, level, of_scores=self.uses_scores, growth=growth)

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _MATCHED

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """Its limits. A plan gives the `design_effect` that other rows would have."""
        return evidence.design.interval(self, evidence, settings.level, design_effect)

    def side(self, evidence: Evidence) -> Side:
        raise NotImplementedError

    def pseudo_terms(self, first: Side, second: Side) -> PseudoTerms:
        """What pseudo-observations add to the variance of the first side minus the second."""
        raise NotImplementedError

    def paired_method(self, evidence: Evidence) -> Method:
        raise NotImplementedError


class CountMetric(Metric):
    """A metric of confusion counts, so that totals and trivial rules have it too."""

    def of_counts(self, counts: RuleCounts) -> float:
        return divide(*self.fraction(counts))

    def fraction(self, counts: RuleCounts) -> Pair:
        raise NotImplementedError

    def value(self, evidence: Evidence) -> float:
        return self.of_counts(evidence.counts)

    def check(self, evidence: Evidence, subject: str = "") -> None:
        if not evidence.has_predictions:
            raise InputError(
                f"metric={self.name!r} cannot be used on scores alone. Pass thresholds= too."
            )

    def pseudo_terms(self, first: Side, second: Side) -> PseudoTerms:
        """The variance of adding to each stratum, for each model, a row that only it gets right."""
        variance = sum(
            (hit - other_miss) ** 2 + (miss - other_hit) ** 2
            for (hit, miss), (other_hit, other_miss) in zip(first.pseudo, second.pseudo)
        )
        floor = max(first.rare_move, second.rare_move) ** 2
        return PseudoTerms(variance, disputed=sum(disputed_rows(first, second)), floor=floor)

    def paired_method(self, evidence: Evidence) -> Method:
        return Method(
            "paired delta method",
            "a paired t interval on the rows' influence values (the delta method)",
            "it adds rows that only one model gets right, one each way in each class that the "
            "metric uses, which extends Bonett and Price's interval for paired proportions (2012)",
        )


def disputed_rows(first: Side, second: Side) -> tuple[int, int]:
    """How many of the metric's rows only the first model got right, and only the second."""
    only_first = only_second = 0
    for marks, other, reach in zip(first.right, second.right, first.influence.reach):
        if reach:
            rows = tally_pairs(marks, other)[0]
            only_first += int(rows.get((1, 0), 0))
            only_second += int(rows.get((0, 1), 0))
    return only_first, only_second


def classes_of(counts: RuleCounts) -> Sequence[Counts]:
    return counts if isinstance(counts, Sequence) else per_class(counts)


CLOPPER_PEARSON = Method("Clopper-Pearson", "Clopper and Pearson's exact method (1934)")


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

    def __init__(self, name: str, title: str, ratio: Ratio, **traits: Any) -> None:
        """`traits` set any other attribute of `Metric`, such as `bounds`."""
        assert all(hasattr(self, trait) for trait in traits)
        self.name, self.title, self.ratio = name, title, ratio
        vars(self).update(traits)

    def fraction(self, counts: RuleCounts) -> Pair:
        return self.ratio(*cells_of(as_counts(counts)))

    def counts_beside(self, counts: ConfusionCounts) -> str:
        if plain := self.plain_fraction(counts.rows):
            return figures.fraction(*plain)
        classes = reversed(per_class(counts.rows))
        return ", ".join(figures.fraction(table.tp, table.positives) for table in classes)

    @cached_property
    def _slopes(self) -> TwoByTwo:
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
        added = TwoByTwo(1, 1, 1, 1).scaled((max(tp, fn), max(fp, tn)))
        fuller = TwoByTwo(*map(add, seen.table.weights, added))
        derivatives, centre = gradient(seen.ratio, fuller), divide(*seen.ratio(*fuller))
        tp, fp, fn, tn = (move / repeats for move in map(mul, derivatives, added))
        without = TwoByTwo(*map(mul, gradient(seen.ratio, seen.table.weights), added))
        swing = (abs(without.tp - without.fn) + abs(without.tn - without.fp)) / repeats
        excess = divide(swing, abs(tp - fn) + abs(tn - fp)) - 1
        influence = Influence(centre, partial(seen.spread_over_rows, derivatives), seen.reach)
        rows, share = evidence.design.by_row(influence), excess if 0 < excess < inf else 0
        return Side(centre, rows, [(tp, fn), (tn, fp)], evidence.right_rows, share)

    def paired_method(self, evidence: Evidence) -> Method:
        name, published, allowance = super().paired_method(evidence)
        if self.is_skewed:
            published += ", widened to Zou and Donner's sum (2008) of the two ratios' own margins"
        return Method(name, published, allowance)


class Share(CountRatio):
    """The share of some cells among those and some others, which is binomial."""

    exact_method = CLOPPER_PEARSON

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)

    @cached_property
    def misses_and_hits(self) -> Gaining:
        cells = list(enumerate(self._slopes))
        return [c for c, slope in cells if slope < 0], [c for c, slope in cells if slope > 0]

    def _gaining(self, table: WeightedTable, prevalence: float | None) -> Gaining:
        """One row for each limit, which makes them Clopper and Pearson's."""
        if prevalence:  # a share of both classes is then no longer binomial
            return super()._gaining(table, prevalence)
        miss, hit = (max(cells, key=table.pseudo.__getitem__) for cells in self.misses_and_hits)
        return [miss], [hit]

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        if evidence.prevalence and len(self._classes_used) > 1:
            return super().method(evidence, settings)
        return share_method(evidence, self.exact_method)


def as_counts(counts: RuleCounts) -> Counts:
    assert isinstance(counts, Counts)
    return counts


class TwoClassMean(CountRatio):
    def __init__(self, name: str, title: str, summed: Summed) -> None:
        super().__init__(name, title, partial(_sum_of_both, summed))
        assert summed.ratio
        self._of_class: Ratio = summed.ratio

    def counts_beside(self, counts: ConfusionCounts) -> str:
        classes = map(cells_of, reversed(per_class(counts.rows)))
        return ", ".join(figures.fraction(*self._of_class(*table)) for table in classes)


def _sum_of_both(summed: Summed, tp: float, fp: float, fn: float, tn: float) -> Pair:
    positive, negative = summed.terms(tp, fp, fn), summed.terms(tn, fn, fp)
    return positive[0] + negative[0], positive[1] + negative[1]
