"""What every metric supplies. Each family of metrics has a base class of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from math import inf
from operator import mul, sub
from typing import NamedTuple

from .._inputs.arguments import quote, to_number
from .._numerics.formulas import Pair, divide
from .._numerics.influence import Influence
from .._numerics.tallies import tally_pairs
from .._numerics.vectors import Vector, combined, sum_of_squares
from .._render.figures import counted
from .._sampling.design import PseudoTerms, RowInfluence
from .._sampling.evidence import Evidence, Settings, of_rows
from .._sampling.predictions import Predictions
from ..counts.confusion import ConfusionCounts, per_class
from ..counts.two_classes import Counts
from ..errors import InputError
from ..intervals import Method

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

    def of_rows(self, rows: Predictions) -> float:
        return self.value(of_rows(rows))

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

    def planning_rows(self, counts: ConfusionCounts) -> float:
        """The rows that a plan is sized by, such as the positives for recall."""
        return counts.rows.total

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _MATCHED

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """Its limits. A plan gives the `design_effect` that other rows would have."""
        effect = design_effect or self.design_effect(evidence, settings.level)
        influence = self.influence(evidence, effect)
        return evidence.design.limits(influence, self.bounds, settings.level, effect)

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


class ScoreMetric(Metric):
    """A metric of scores, which totals and stored reports do not hold."""

    uses_scores = True
    # Whether it sets one class against another, so that the rarer one limits what is known.
    needs_each_class = False
    # The published form of its paired interval, on independent rows and on groups.
    paired_sources = ("a paired t interval on the rows' influence values (the delta method)",) * 2

    def check(self, evidence: Evidence, subject: str = "") -> None:
        evidence.check_scores(f"{subject}{self.title}")

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        """By stratum, the influence value that each row would have under another label."""
        raise NotImplementedError

    def side(self, evidence: Evidence) -> Side:
        influence = self.influence(evidence)
        return Side(influence.value, evidence.design.by_row(influence), self.relabelled(evidence))

    def pseudo_terms(self, first: Side, second: Side) -> PseudoTerms:
        """An added variance that grows as the models disagree, and is 0 for identical scores."""
        variance = 0.0
        for own, other in zip(first.pseudo, second.pseudo):
            gaps = combined(sub, own, other)
            if squares := sum_of_squares(gaps):
                # The second term is for models that differ on few rows, as when a rule is added.
                typical = sum_of_squares(combined(mul, gaps, gaps)) / squares
                variance = max(variance, _RELABELLED_ROWS * squares / len(gaps), typical)
        return PseudoTerms(variance, self.needs_each_class)

    def paired_method(self, evidence: Evidence) -> Method:
        return Method(
            "paired delta method",
            self.paired_sources[evidence.is_grouped],
            "the variance also takes in a few pseudo-observations, which are these rows under "
            "another label",
        )


_RELABELLED_ROWS = 3


def disputed_rows(first: Side, second: Side) -> tuple[int, int]:
    """How many of the metric's rows only the first model got right, and only the second."""
    only_first = only_second = 0
    for own, other, reach in zip(first.right, second.right, first.influence.reach):
        if reach:
            rows = tally_pairs(own, other)[0]
            only_first += int(rows.get((1, 0), 0))
            only_second += int(rows.get((0, 1), 0))
    return only_first, only_second


def classes_of(counts: RuleCounts) -> Sequence[Counts]:
    return counts if isinstance(counts, Sequence) else per_class(counts)


def read_margin(by: object, metric: Metric) -> float:
    """The `by=` argument of a comparison."""
    margin, (lowest, highest) = to_number(by), metric.bounds
    if not 0 <= margin < inf:
        raise InputError(f"by is {quote(by)}; give the loss that you can bear, such as 0.01.")
    if margin >= highest - lowest:
        raise InputError(
            f"by is {quote(by)}, but {metric.title} runs from {lowest:g} to {highest:g}, so every "
            "model would pass. Give the margin on that scale, such as 0.01."
        )
    return margin
