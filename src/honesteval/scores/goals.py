"""What a threshold or a model is chosen for. Each kind of goal holds all of its behaviour."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from itertools import chain, takewhile
from math import ceil, floor, inf, isnan, isqrt, log, log10, nan
from typing import Any, ClassVar
from warnings import warn

from .._assessment.binary import BINARY
from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.groups import too_few_groups
from .._assessment.metric import CountRatio, Metric, as_counts
from .._assessment.multiclass import MULTICLASS
from .._assessment.rows import Predictions
from .._assessment.task import Task, value_of
from .._figures import amount, fraction, percent, ratio, span, threshold
from .._inputs.arguments import quote, quote_all, read_share
from .._values import settle
from ..costs import Costs, Pricing, prices_of
from ..counts import ConfusionCounts, Counts
from ..errors import InputError
from ..findings import Finding, note, warning
from ..intervals import Estimate
from ..metrics import FLAGGED_SHARE, PRECISION, RECALL, SPECIFICITY
from .columns import at_width
from .prices import load_costs
from .ranks import Ranks, as_threshold, counts_at
from .scored_rows import cut_at
from .vectors import apply

# Merits this close differ by rounding alone.
_TIE = 1e-13


# Each threshold of the grid flags this many times the rows of the one before.
_STEP = 1.02
# A limit this share under its target is on it but for rounding.
_LIMIT_ROUNDING = 1e-10


# Sums of weights that differ by this share are equal but for rounding.
_ROUNDING = 1e-12


class Objective:
    """Any goal. These defaults are for one without a limit, which a `Constraint` has."""

    # The prices that it goes by, if any.
    prices: Pricing | None = None
    # What a study tunes a model for, if no threshold meets the goal.
    fallback: ClassVar[str] = "f1"
    # Whether only a lack of positives keeps a threshold from it, which no other model could mend.
    needs_positives: ClassVar[bool] = False

    @property
    def given(self) -> Goal:
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError

    def to_json(self) -> object:
        raise NotImplementedError

    def metric(self, task: Task) -> Metric:
        raise NotImplementedError

    # In choosing a threshold or a model

    def merits(self, tp: Sequence[float], fp: Sequence[float], rows: Counts) -> list[float]:
        """How good each (tp, fp) is among these rows: higher is better, and nan fails the goal."""
        fn, tn = map(float(rows.positives).__sub__, tp), map(float(rows.negatives).__sub__, fp)
        metric = self.metric(BINARY)
        assert isinstance(metric, CountRatio)
        values = apply(metric.ratio, tp, fp, fn, tn)
        return [-value for value in values] if metric.lower_is_better else values

    def merit(self, counts: ConfusionCounts) -> float:
        """How good one outcome is, on the same scale."""
        table = as_counts(counts)
        return self.merits([table.tp], [table.fp], table)[0]

    def cut(self, ranks: Ranks, rows: Predictions | None = None, where: str = "") -> float | None:
        """The best threshold, if any will do. `rows` has the groups, and `where` names them."""
        return _best_threshold(ranks, self)

    def remedy(self, ranks: Ranks) -> str:
        """What to do when none will."""
        return "It is undefined at every threshold, as all scores tie. Check the scores."

    def untuned(self, ranks: Ranks) -> float | None:
        """The threshold that follows from the goal alone, if one does."""
        return None

    def advice(self, untuned: float | None) -> str:
        """What to know before using a threshold that was tuned for it."""
        return ""

    def unmade_promise(self, counts: ConfusionCounts) -> list[Finding]:
        """For the test rows of a model that did not meet the goal on validation."""
        return []

    # In a report

    def charted(self, task: Task) -> list[Metric]:
        return [self.metric(task)]

    def is_met(self, counts: ConfusionCounts) -> bool | None:
        return None

    def findings(self, counts: ConfusionCounts) -> list[Finding]:
        return []

    def outcome(self, estimates: Estimates) -> str:
        return ""

    def breach(self, estimates: Estimates) -> str:
        return ""

    def for_segment(self) -> Objective | None:
        return self

    def restated(self, costs: Pricing, stated: Pricing) -> Objective:
        return self


@dataclass(frozen=True)
class BestMetric(Objective):
    """The goal that a metric's name stands for."""

    name: str

    @property
    def given(self) -> str:
        return self.name

    def describe(self) -> str:
        metrics = (m for task in (MULTICLASS, BINARY) for m in task.metrics(scores=True))
        metric = next(m for m in metrics if m.name == self.name)
        return f"the {'lowest' if metric.lower_is_better else 'highest'} {metric.title}"

    def to_json(self) -> str:
        return self.name

    def metric(self, task: Task) -> Metric:
        return task.find(self.name)

    def merit(self, counts: ConfusionCounts) -> float:
        return super().merit(counts) if isinstance(counts, Counts) else value_of(self.name, counts)


@dataclass(frozen=True)
class LowestCost(Objective):
    """The goal that prices stand for."""

    prices: Pricing = field()

    @property
    def given(self) -> Pricing:
        return self.prices

    def describe(self) -> str:
        return f"the lowest cost ({self.prices})"

    def to_json(self) -> dict[str, Any]:
        return {"kind": type(self.prices).__name__, **self.prices.stored()}

    def metric(self, task: Task) -> Metric:
        return prices_of(self.prices).cost

    def merit(self, counts: ConfusionCounts) -> float:
        return -prices_of(self.prices).cost.of_counts(counts)

    def charted(self, task: Task) -> list[Metric]:
        """A report charts its own costs."""
        return []

    def restated(self, costs: Pricing, stated: Pricing) -> Objective:
        return as_objective(stated) if self.prices == costs else self


class _LowestFixedCost(LowestCost):
    prices: Costs

    def untuned(self, ranks: Ranks) -> float | None:
        costs = self.prices
        return float(costs.fp / (costs.fp + costs.fn)) if ranks.is_probability() else None

    def advice(self, untuned: float | None) -> str:
        if untuned is None:
            return ""
        return (
            f"The untuned threshold, {threshold(untuned)}, follows from the costs alone. With "
            "few validation rows it is often better, if the scores are calibrated probabilities."
        )


class _LowestCostByRow(LowestCost):
    def cut(self, ranks: Ranks, rows: Predictions | None = None, where: str = "") -> float | None:
        # With each row weighted by its price, both kinds of error cost the same.
        return (
            LowestCost(Costs(fn=1, fp=1)).cut(ranks.priced) if ranks.priced else super().cut(ranks)
        )

    def advice(self, untuned: float | None) -> str:
        return (
            "One threshold ignores each row's own price. With calibrated probabilities, "
            "costs.cheapest(p) is usually cheaper."
        )


@dataclass(frozen=True)
class Constraint(Objective):
    """The most of one share, within a limit on another."""

    _limited: ClassVar[CountRatio]
    _gained: ClassVar[CountRatio] = RECALL

    @property
    def given(self) -> Constraint:
        return self

    def to_json(self) -> dict[str, Any]:
        return {"kind": type(self).__name__, **asdict(self)}

    def metric(self, task: Task) -> Metric:
        return task[self._gained.name]

    def is_met(self, counts: ConfusionCounts) -> bool:
        return not isnan(super().merit(counts))

    def findings(self, counts: ConfusionCounts) -> list[Finding]:
        if self.is_met(counts):
            return []
        message = (
            f"The goal was {self.describe()}, but on these rows {self._measured(counts)}. Do not "
            "promise that figure; next time, tune for a stricter one."
        )
        return [note("goal-missed", message)]

    def outcome(self, estimates: Estimates) -> str:
        counts, share = as_counts(estimates.evidence.counts), estimates.measure(self._limited)
        interval = (
            "" if isnan(share.low) else f"; {percent(share.level)} interval {self._span(share)}"
        )
        return (
            f"The goal was {self.describe()}. On these rows the limit is "
            f"{'met' if self.is_met(counts) else 'not met'}: {self._measured(counts, interval)}, "
            f"and {self._gain(counts)}. "
        )

    def breach(self, estimates: Estimates) -> str:
        if too_few_groups(estimates):
            return ""
        if not self._rules_out(share := estimates.measure(self._limited)):
            return ""
        return (
            f"{self._measured(estimates.evidence.counts)}, with a {percent(share.level)} interval "
            f"of {span(share.low, share.high)}"
        )

    def _rules_out(self, share: Estimate) -> bool:
        """Whether the whole interval is on the wrong side of the limit."""
        raise NotImplementedError

    def _measured(self, counts: ConfusionCounts, interval: str = "") -> str:
        """What it limits, as these rows have it. `interval` follows the value."""
        raise NotImplementedError

    def _span(self, share: Estimate) -> str:
        return span(share.low, share.high)

    def _gain(self, counts: Counts) -> str:
        return f"{self._gained.title} is {ratio(self._gained.of_counts(counts))}"


@dataclass(frozen=True, repr=False)
class _Floor(Constraint):
    """A share must reach a target. With a confidence, its lower limit must."""

    _aim: ClassVar[str] = "the most recall"
    _example: ClassVar[float]
    # How many tests share the risk of a false promise.
    _tests: ClassVar[int] = 1
    target: float
    confidence: float | None = None

    def __post_init__(self) -> None:
        if self.confidence is not None:
            settle(self, confidence=read_share(self.confidence, "confidence", 0.95))
        name, ends = f"The target {self._limited.title}", () if self.confidence else (1,)
        settle(self, target=read_share(self.target, name, self._example, ends))

    def __repr__(self) -> str:
        sure = f", confidence={self.confidence!r}" if self.confidence else ""
        return f"{type(self).__name__}(target={self.target!r}{sure})"

    def describe(self) -> str:
        sure = f", with {percent(self.confidence)} confidence" if self.confidence else ""
        return f"{self._aim} at a {self._limited.title} of at least {self.target:g}{sure}"

    def is_sure(self, counts: Counts, design_effect: float = 1) -> bool:
        """Whether the share, or its lower limit at the confidence, reaches the target.

        Args:
            counts: A rule's confusion counts.
            design_effect: The factor by which groups divide the evidence.

        Returns:
            True if the goal is met.

        >>> MinRecall(0.9, confidence=0.95).is_sure(Counts(tp=19, fp=5, fn=1, tn=75))
        False
        """
        if self.confidence is None:
            return self.is_met(counts)
        return self._reaches(Evidence(counts=counts), design_effect)

    def _reaches(self, evidence: Evidence, design_effect: float | None = None) -> bool:
        """Whether the lower limit that a report would give, at this risk, is on target."""
        least = self.target * (1 - _LIMIT_ROUNDING)
        if not self._limited.value(evidence) >= least:
            return False
        settings = Settings(level=max(1 - 2 * self._risk, _LIMIT_ROUNDING))
        return self._limited.interval(evidence, settings, design_effect)[0] >= least

    def merit(self, counts: ConfusionCounts) -> float:
        return super().merit(counts) if self.is_sure(as_counts(counts)) else nan

    def advice(self, untuned: float | None) -> str:
        risk = f"On new rows {self._limited.title} may fall below {self.target:g}"
        return "" if self.confidence else f"{risk}; add confidence=0.95 to guard against that."

    def unmade_promise(self, counts: ConfusionCounts) -> list[Finding]:
        if not self.confidence or self.is_sure(as_counts(counts)):
            return []
        message = (
            f"The goal was {self.describe()}. Neither the validation rows nor these show that the "
            "model keeps it, so it is not promised. Use more validation rows, or ask for less."
        )
        return [warning("goal-missed", message)]

    def charted(self, task: Task) -> list[Metric]:
        return [self._limited, self._gained]

    @property
    def _risk(self) -> float:
        """The chance of a false promise that one test may have."""
        return (1 - (self.confidence or 0)) / self._tests

    @property
    def _fewest_rows(self) -> int:
        """The fewest in the share's denominator that pass that test, if all of them are right."""
        return max(ceil(log(self._risk) / log(self.target) - _ROUNDING), 1)

    def _is_sure_at(self, ranks: Ranks, rows: Predictions | None, cut: float) -> bool:
        """Groups can only weaken the evidence, so the rows are read only if the counts pass."""
        if not self.is_sure(counts_at(ranks, cut)):
            return False
        if not (self.confidence and rows is not None and rows.is_grouped):
            return True
        evidence = of_rows(cut_at(rows, cut))
        has_enough_groups = evidence.design.least_p <= 1 - self.confidence
        return has_enough_groups and self._reaches(evidence)

    def _rules_out(self, share: Estimate) -> bool:
        return share.high < self.target

    def _measured(self, counts: ConfusionCounts, interval: str = "") -> str:
        metric, unit = self._limited, " by weight" * counts.is_weighted
        value = ratio(metric.of_counts(counts))
        return f"{metric.title} is {fraction(*metric.fraction(counts))}{unit} ({value}{interval})"


@dataclass(frozen=True)
class MinRecall(_Floor):
    """Catch at least a share of the positives, with the fewest false alarms.

    Args:
        target: The lowest recall that will do.
        confidence: With it, recall's one-sided lower limit at this level must reach the target.
            Without it, the target holds on the tuning rows only.

    Attributes:
        target, confidence: As above.

    >>> MinRecall(0.9, confidence=0.95).least_positives()
    29
    """

    _limited, _gained, _aim, _example = RECALL, SPECIFICITY, "the fewest false alarms", 0.9
    needs_positives = True

    def least_positives(self) -> int:
        """How many positives the tuning rows need.

        Returns:
            The fewest that can meet the goal, if every one of them is caught.

        >>> MinRecall(0.99, confidence=0.95).least_positives()
        299
        """
        return self._fewest_rows if self.confidence else 1

    def merits(self, tp: Sequence[float], fp: Sequence[float], rows: Counts) -> list[float]:
        least = self.target * rows.positives * (1 - _ROUNDING)
        return [-alarms if caught >= least else nan for caught, alarms in zip(tp, fp)]

    def cut(self, ranks: Ranks, rows: Predictions | None = None, where: str = "") -> float | None:
        """The highest of the positives' scores that is sure."""
        scores = ranks.positives.values
        is_sure = partial(self._is_sure_at, ranks, rows)
        if sure := bisect_left(scores, True, key=lambda score: not is_sure(as_threshold(score))):
            return as_threshold(scores[sure - 1])
        if not self.is_sure(counts_at(ranks, lowest := as_threshold(scores[0]))):
            return None
        warn(
            f"The positives in {where} come in too few groups to promise {self!r}, so the "
            "threshold catches them all. Use more groups, or ask for less.",
            UserWarning,
            stacklevel=2,
        )
        return lowest

    def remedy(self, ranks: Ranks) -> str:
        positives = round(ranks.positives.moments.effective_size)
        by_weight = " by their effective sample size" if ranks.is_weighted else ""
        return (
            f"It needs at least {self.least_positives():,} positives, and there are "
            f"{positives:,}{by_weight}. The most that these can promise is "
            f"{_rounded_down(self._risk ** (1 / positives))}."
        )


@dataclass(frozen=True, repr=False)
class MinPrecision(_Floor):
    """Catch the most positives while precision is at least a target.

    Args:
        target: The lowest precision that will do.
        confidence: Without it, the target holds on the tuning rows, and is missed on new ones
            about half the time. With it, the chance of picking a threshold whose true precision
            is under the target is at most 1 - confidence. That costs some recall.

    Attributes:
        target, confidence: As above.

    >>> MinPrecision(0.8, confidence=0.95)
    MinPrecision(target=0.8, confidence=0.95)
    """

    _limited, _example, _tests = PRECISION, 0.5, 5
    fallback = "precision"

    def merits(self, tp: Sequence[float], fp: Sequence[float], rows: Counts) -> list[float]:
        least = self.target * (1 - _ROUNDING)
        return [t if t and t / (t + f) >= least else nan for t, f in zip(tp, fp)]

    def cut(self, ranks: Ranks, rows: Predictions | None = None, where: str = "") -> float | None:
        """A promise takes fixed-sequence tests from several starts (Angelopoulos et al., 2021).

        Precision need not rise with the threshold, so the best-looking one flatters. The grid goes
        by the rows flagged, and never by their labels. Each sequence stops at its first failure.
        """
        if not self.confidence:
            return super().cut(ranks)
        total, fewest = ranks.rows_flagged(-inf), self._fewest_rows
        for start in reversed(range(self._tests)):
            grid = _grid(ranks, fewest * (total / fewest) ** (start / self._tests), total)
            if sure := list(takewhile(partial(self._is_sure_at, ranks, rows), grid)):
                return max(sure, key=lambda cut: (counts_at(ranks, cut).tp, cut))
        return None

    def remedy(self, ranks: Ranks) -> str:
        if self.confidence:
            return (
                f"To promise that precision takes at least {self._fewest_rows:,} flagged rows with "
                "no false alarm, and more with any. Use more rows, or ask for less."
            )
        cut = BestMetric("precision").cut(ranks)
        caught, flagged = PRECISION.fraction(counts_at(ranks, -inf if cut is None else cut))
        return (
            f"The highest precision on these rows is {_rounded_down(caught / flagged)} "
            f"({fraction(caught, flagged)}); ask for that or less."
        )


@dataclass(frozen=True, repr=False)
class MinSpecificity(_Floor):
    """Catch the most positives while specificity is at least a target.

    Args:
        target: The lowest specificity that will do.
        confidence: With it, the chance of picking a threshold whose true specificity is under the
            target is at most 1 - confidence. Without it, the target holds on the tuning rows only.

    Attributes:
        target, confidence: As above.

    >>> MinSpecificity(0.95)
    MinSpecificity(target=0.95)
    """

    _limited, _example = SPECIFICITY, 0.95

    def merits(self, tp: Sequence[float], fp: Sequence[float], rows: Counts) -> list[float]:
        most = (1 - self.target + _ROUNDING) * rows.negatives
        return [caught if alarms <= most else nan for caught, alarms in zip(tp, fp)]

    def cut(self, ranks: Ranks, rows: Predictions | None = None, where: str = "") -> float | None:
        """A promise cuts just above the lowest sure negative (Tong, Feng and Li, 2018)."""
        if not self.confidence:
            return super().cut(ranks)
        scores, is_sure = ranks.negatives.values, partial(self._is_sure_at, ranks, rows)
        first = bisect_left(scores, True, key=lambda score: is_sure(_just_above(ranks, score)))
        if first < len(scores):
            cut = _just_above(ranks, scores[first])
            return cut if counts_at(ranks, cut).tp else inf
        # No model can mend this, so a study must stop here too.
        negatives, needed = counts_at(ranks, inf).rows.negatives, self._fewest_rows
        fewer = ", but weights or groups make them count as fewer" if negatives >= needed else ""
        raise InputError(
            f"goal is {self!r}, which no threshold meets on {where}. It needs at least {needed:,} "
            f"independent negatives, and there are {negatives:,}{fewer}. Use more, or ask for less."
        )


@dataclass(frozen=True)
class MaxFlagged(Constraint):
    """Catch the most positives while flagging at most a share of the rows.

    Args:
        share: The share of the rows that can be reviewed, from 0 to 1.

    Attributes:
        share: As above.

    >>> MaxFlagged(0.05)
    MaxFlagged(share=0.05)
    """

    _limited = FLAGGED_SHARE
    share: float

    def __post_init__(self) -> None:
        settle(self, share=read_share(self.share, "The share flagged", 0.05, (0, 1)))

    def describe(self) -> str:
        return f"the most recall with at most {percent(self.share)} of rows flagged"

    def merits(self, tp: Sequence[float], fp: Sequence[float], rows: Counts) -> list[float]:
        most = self.share * rows.total * (1 + _ROUNDING)
        return [t if t + f <= most else nan for t, f in zip(tp, fp)]

    def for_segment(self) -> None:
        """A budget holds for all the rows together."""

    def _rules_out(self, share: Estimate) -> bool:
        return share.low > self.share

    def _measured(self, counts: ConfusionCounts, interval: str = "") -> str:
        (flagged, total), unit = FLAGGED_SHARE.fraction(counts), " by weight" * counts.is_weighted
        return f"{fraction(flagged, total)} are flagged{unit} ({flagged / total:.1%}{interval})"

    def _span(self, share: Estimate) -> str:
        return f"{share.low:.1%} to {share.high:.1%}"

    def _gain(self, counts: Counts) -> str:
        if not counts.tp:
            return super()._gain(counts)
        lift = PRECISION.of_counts(counts) * counts.total / counts.positives
        return f"{super()._gain(counts)}, a lift of {amount(lift)} over flagging at random"


# A goal as a user writes it.
Goal = Pricing | str | Constraint

_STORED = {kind.__name__: kind for kind in (MinRecall, MinPrecision, MinSpecificity, MaxFlagged)}


def as_objective(goal: Goal) -> Objective:
    """The kind of goal that a checked argument stands for."""
    if isinstance(goal, Constraint):
        return goal
    if isinstance(goal, str):
        return BestMetric(goal)
    if goal.is_by_row:
        return _LowestCostByRow(goal)
    return _LowestFixedCost(goal) if goal.is_fixed else LowestCost(goal)


def read_goal(goal: object, costs: Pricing | None = None, classes: int = 2) -> Goal:
    """The `goal=` argument. The name "cost" stands for the costs, where given."""
    if isinstance(goal, Pricing):
        return goal
    if classes <= 2 and isinstance(goal, Constraint):
        return goal
    task = BINARY if classes <= 2 else MULTICLASS
    names = [name for metric in task.count_metrics for name in (metric.name, *metric.aliases)]
    if isinstance(goal, str) and goal in names:
        return task[goal].name
    if goal == "cost" and costs:
        return costs
    kinds = (
        "Costs, MinRecall, MinPrecision, MinSpecificity, MaxFlagged or "
        if classes <= 2
        else "a CostMatrix or "
    )
    raise InputError(
        f"goal is {quote(goal)}. For {max(classes, 2)} classes, give {kinds}one of the "
        f"names {quote_all(names, 20)}."
    )


def load_goal(data: Any) -> Objective:
    """From what `to_json` gave."""
    if isinstance(data, str):
        return BestMetric(data)
    if data["kind"] in ("Costs", "CostMatrix"):
        return as_objective(load_costs(data))
    kind = _STORED[data["kind"]]
    return kind(**{setting.name: data[setting.name] for setting in fields(kind)})


def _rounded_down(value: float) -> str:
    """So that asking for the printed figure succeeds."""
    return f"{int(value * 1000) / 1000:.3f}" if value >= 0.001 else repr(value)


def _best_threshold(ranks: Ranks, goal: Objective) -> float | None:
    """The threshold of most merit, without trying every score. Of equals, it is the highest."""
    # Any other score adds false alarms to the next higher of these, and no catch.
    indexes, top = _contenders(ranks, goal), as_threshold(max(ranks.ends()))
    values = [*(as_threshold(ranks.positives.values[i]) for i in indexes), top, inf]
    (tp, fp), at_top = ranks.flagged_at(indexes), counts_at(ranks, top)
    merits = goal.merits([*tp, at_top.tp, 0], [*fp, at_top.fp, 0], counts_at(ranks, inf))
    enough = _as_good_as_best(merits)
    return max((t for t, merit in zip(values, merits) if merit >= enough), default=None)


def _contenders(ranks: Ranks, goal: Objective) -> list[int]:
    """Indexes of the positives' scores, less the blocks that cannot hold the best.

    No threshold in a block does better than its most catches with its fewest alarms.
    """
    last, sizes = len(ranks.positives.values) - 1, counts_at(ranks, inf)
    edges = [*range(0, last, isqrt(last) // 4 + 1), last]
    tp, fp = ranks.flagged_at(edges)
    at_edges, hopes = goal.merits(tp, fp, sizes), goal.merits(tp[:-1], fp[1:], sizes)
    enough = _as_good_as_best(at_edges)
    blocks = zip(edges, edges[1:], hopes, at_edges[1:])
    # Under a limit on the rows flagged, a block's hope can fail where its end does not.
    kept = [range(a, b) for a, b, hope, at_end in blocks if hope >= enough or at_end >= enough]
    return [*chain.from_iterable(kept), last]


def _as_good_as_best(merits: list[float]) -> float:
    best = max((merit for merit in merits if not isnan(merit)), default=-inf)
    return best if best == inf else best - abs(best) * _TIE


def _just_above(ranks: Ranks, score: float) -> float:
    """A short number about a hundredth of the way to the next score, if one fits between."""
    higher = (
        scores[index]
        for scores in (ranks.positives.values, ranks.negatives.values)
        if (index := bisect_right(scores, score)) < len(scores)
    )
    following = min(map(as_threshold, higher), default=inf)
    if not 0 < following - score < inf:
        return following
    digits = 2 - floor(log10(following - score))
    threshold = round(score + 10.0**-digits, digits)
    return threshold if score < at_width(threshold, ranks.float_width) < following else following


def _grid(ranks: Ranks, flagged: float, total: float) -> Iterator[float]:
    """Falling thresholds, of which the first flags at least so many rows."""
    while flagged <= total:
        _, threshold = ranks.thresholds_around(ranks.rows_flagged, ceil(flagged) - 0.5)
        yield threshold
        if (reached := ranks.rows_flagged(threshold)) >= total:
            return
        flagged = min(reached * _STEP, total)
