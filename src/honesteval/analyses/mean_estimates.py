"""Means over seeds and data sets, and their differences.

Each source of luck has a margin of its own: the test rows of each data set, and the seeds. The
margins are added in squares. One pooled t interval would be too narrow where seeds are few.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from math import exp, fsum, hypot, inf, isfinite, log, prod, sqrt
from operator import add, attrgetter
from statistics import variance
from typing import NamedTuple

from .._assessment.assess import Assessment
from .._assessment.estimates import Estimates, LazyEstimates
from .._assessment.methods import interval_sentences
from .._assessment.metric import Metric, Side
from .._assessment.tables import describe_rows
from .._figures import counted, listed
from .._inputs.arguments import quote
from .._stats.design import RowInfluence
from .._stats.distributions import normal_quantile, t_quantile
from .._stats.formulas import Pair, bounded
from .._stats.vectors import Vector, combined
from ..errors import InputError, UnknownName
from ..findings import Finding
from ..intervals import Estimate, Method, estimate
from ..scores.differences import Difference, Rival, difference
from ..scores.paired_variance import hull
from ..scores.vectors import linear

_Limits = Callable[[float, float], Pair]

_SEEDS = (
    "For a mean over seeds, the margin for the test rows is that of the single runs, "
    "narrowed to the variance of their mean influence values. The margin for the seeds is that of "
    "Student's t on the runs' values. The two are added in squares (Zou and Donner, 2008). A kind "
    "of run that none of these seeds showed, such as a rare collapse, is not allowed for."
)
_DATASETS = (
    "In a mean over data sets, each counts equally, and is taken to be an independent sample. "
    "Their margins are added in squares (Zou and Donner, 2008), so the interval is for these data "
    "sets, and not for others like them. Our own small-sample allowance: the shorter margin of a "
    "skewed interval is lengthened, as a mean is less skewed than its parts."
)
_SHARED_SEEDS = (
    "Where every data set has as many seeds, the seeds' variance is at least that of the runs' "
    "means over the data sets, as one fitted model may have been tested on all."
)
_STORED = "A report that was opened from JSON keeps the intervals that it was stored with."
SEED_DIFFERENCES = (
    "For a difference, the test rows' margin comes from the two methods' mean influence values, "
    "and the seeds' margin from Welch's t (1947). The two are added in squares, and the p-value is "
    "the least 1 - level at which that interval leaves out 0."
)


class SeedLuck(NamedTuple):
    """The variance that seeds give a mean, and its degrees of freedom."""

    variance: float = 0
    degrees: float = inf

    def margin(self, level: float) -> float:
        if not self.variance:
            return 0.0
        return -t_quantile((1 - level) / 2, self.degrees) * sqrt(self.variance)

    def plus(self, other: SeedLuck) -> SeedLuck:
        """The seeds' variance in a sum or a difference, on Welch's degrees of freedom."""
        if not (total := self.variance + other.variance):
            return SeedLuck()
        shares = ((own.variance / total) ** 2 / own.degrees for own in (self, other))
        return SeedLuck(total, 1 / sum(shares))


class Means(LazyEstimates):
    """The mean of each metric over the seeds of each data set, and then over the data sets."""

    def __init__(self, runs: Sequence[Sequence[Assessment]], datasets: Sequence[str] = ()) -> None:
        # The runs are listed by data set, then by seed. A lone data set has no name.
        self.runs, self.datasets = runs, tuple(datasets)
        self.level = runs[0][0].level
        self._known: dict[str, Estimate] = {}

    @property
    def has_seeds(self) -> bool:
        return any(len(seeds) > 1 for seeds in self.runs)

    @property
    def has_single_fits(self) -> bool:
        """Whether some data set shows nothing of the luck of fitting."""
        return any(len(own) == 1 and not own[0].estimates.evidence.is_folds for own in self.runs)

    @property
    def rows(self) -> float:
        return sum(seeds[0].counts.rows.total for seeds in self.runs)

    @property
    def default_metric(self) -> str:
        """What these runs are compared by, unless told. Every data set must have it."""
        names = {usual_metric(seeds[0]) for seeds in self.runs}
        if len(names) == 1:
            return names.pop()
        return next(name for name in ("accuracy", "macro_f1", *self) if name in self)

    def in_order(self, datasets: Sequence[str]) -> Means:
        if tuple(datasets) == self.datasets:
            return self
        by_name = dict(zip(self.datasets, self.runs))
        return Means([by_name[name] for name in datasets], datasets)

    def describe_rows(self) -> str:
        if self.datasets:
            return f"{len(self.datasets):,} data sets, {counted(self.rows, 'row')}"
        return describe_rows(self.runs[0][0].counts)

    def describe_seeds(self) -> str:
        """How many runs each data set has."""
        fewest, most = (extreme(map(len, self.runs)) for extreme in (min, max))
        return f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"

    @cached_property
    def _names(self) -> list[str]:
        """The metrics that some run lists, and that every run can give."""
        names = (name for seeds in self.runs for run in seeds for name in run.estimates)
        return [name for name in dict.fromkeys(names) if name in self]

    def metrics(self, name: object) -> list[Metric]:
        """What a name stands for in each data set, whose tasks may differ."""
        found = []
        for position, seeds in enumerate(self.runs):
            try:
                metric, *_ = [run.estimates.metric(name) for run in seeds]
            except UnknownName as error:
                where = f"For {quote(self.datasets[position])}: " if self.datasets else ""
                raise UnknownName(f"{where}{error}") from None
            found.append(metric)
        return found

    def metric(self, name: object) -> Metric:
        """The named metric, with bounds that span its range on every data set."""
        metrics = self.metrics(name)
        widest = copy(metrics[0])
        widest.bounds = reduce(hull, (own.bounds for own in metrics))
        return widest

    def __getitem__(self, name: str | Metric) -> Estimate:
        metric = self.metric(name)
        if metric.name not in self._known:
            self._known[metric.name] = self._measure(self.metrics(name), metric.bounds)
        return self._known[metric.name]

    def _measure(self, metrics: Sequence[Metric], bounds: Pair) -> Estimate:
        if len(self.runs) == 1 and not self.has_seeds:
            return self.runs[0][0].estimates.measure(metrics[0])
        runs = [[run.estimates for run in seeds] for seeds in self.runs]
        each = [[own.measure(m).value for own in seeds] for seeds, m in zip(runs, metrics)]
        values = list(map(_mean, each))
        value, limits = _mean(values), None
        if isfinite(value):
            by_rows = list(map(_row_limits, runs, metrics))
            biases = list(map(_mean_bias, runs, metrics))
            summed = _summed_limits(values, by_rows, _seed_luck(each).margin(self.level), biases)
            limits = bounded(value, summed, bounds)
        return estimate(value, limits, self.level, self.method_name)

    @property
    def method_name(self) -> str:
        over = ["seeds"] * self.has_seeds + ["data sets"] * bool(self.datasets)
        return f"summed margins over {' and '.join(over)}"

    def interval_sentences(self, names: Sequence[object]) -> list[str]:
        """How the intervals of these metrics are made: those of one run, and then the mean's."""
        each = [
            [_STORED] if run.estimates.is_stored else interval_sentences(run.estimates, metrics)
            for (run, *_), metrics in zip(self.runs, zip(*map(self.metrics, names)))
        ]
        has_both = self.has_seeds and self.datasets
        used = {_SEEDS: self.has_seeds, _DATASETS: self.datasets, _SHARED_SEEDS: has_both}
        return [*self.merged(each), *(sentence for sentence, is_used in used.items() if is_used)]

    def merged(self, by_dataset: Sequence[Sequence[str]]) -> list[str]:
        """Each sentence once. One that holds for only some data sets names them."""
        holds_on: dict[str, list[str]] = {}
        for dataset, sentences in zip(self.datasets or [""], by_dataset):
            for sentence in dict.fromkeys(sentences):
                holds_on.setdefault(sentence, []).append(dataset)
        return [
            text
            if len(where) == len(self.runs)
            else f"On {listed(where)}, {text[0].lower()}{text[1:]}"
            for text, where in holds_on.items()
        ]

    def describe_datasets(self) -> str:
        """A sentence on what was tested."""
        if not self.datasets:
            return f"The test set has {self.describe_rows()}."
        each = zip(self.datasets, self.runs)
        sizes = [f"{name} ({describe_rows(seeds[0].counts)})" for name, seeds in each]
        return f"The test sets are {listed(sizes)}."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Averaged:
    """What a comparison reads of a mean, as it reads an `Assessment` of one fit."""

    name: str
    findings: tuple[Finding, ...]
    estimates: Means


def usual_metric(result: Assessment) -> str:
    """What predictions are compared by, unless told."""
    if result.costs:
        return "cost"
    return result.estimates.task.compared_by if result.is_judged else "accuracy"


def means_of(result: Assessment | Averaged) -> Means:
    return result.estimates if isinstance(result, Averaged) else Means([[result]])


def _mean(values: Sequence[float]) -> float:
    """Undefined if any is: a run that failed is never dropped."""
    return (fsum(values) if all(map(isfinite, values)) else sum(values)) / len(values)


def _mean_vector(vectors: Sequence[Vector]) -> Vector:
    return linear(reduce(partial(combined, add), vectors), 1 / len(vectors), 0)


def _by_stratum(each: Iterable[Sequence[Vector]]) -> list[Vector]:
    return list(map(_mean_vector, zip(*each)))


def _mean_influence(each: Sequence[RowInfluence]) -> RowInfluence:
    return RowInfluence(
        rows=_by_stratum(own.rows for own in each),
        groups=_by_stratum(own.groups for own in each),
        reach=_mean_vector([own.reach for own in each]),
        largest_cluster=max(own.largest_cluster for own in each),
    )


def _row_limits(seeds: Sequence[Estimates], metric: Metric) -> Pair:
    """The seeds' mean limits, less the part of their margin that averaging seeds removes.

    What a metric's own interval allows for bias and for small counts is kept whole.
    """
    each = [own.measure(metric) for own in seeds]
    value, low, high = (_mean([getattr(e, end) for e in each]) for end in ("value", "low", "high"))
    if len(seeds) == 1 or not low < high:
        return low, high
    design, level = seeds[0].evidence.design, seeds[0].settings.level
    influences = [design.by_row(metric.influence(run.evidence)) for run in seeds]
    effects = [own.design_effect(metric) for own in seeds]
    shared = _mean_influence(influences)
    # A pseudo-observation would be missing from every run alike.
    pseudo = (max(shared.reach) * _mean(effects)) ** 2
    alone = _mean([own.variance * effect for own, effect in zip(influences, effects)])
    effect = design.effect(shared, level, of_scores=metric.uses_scores)
    together = min(shared.variance * effect, alone)
    if not together < alone:
        return low, high
    saved = 1 - sqrt((together + pseudo) / (alone + pseudo))
    normal = -normal_quantile((1 - level) / 2) * sqrt(alone + pseudo)
    return low + saved * min(value - low, normal), high - saved * min(high - value, normal)


def _seed_luck(values: Sequence[Sequence[float]]) -> SeedLuck:
    """The variance that seeds add to the mean, from each data set's values by seed."""
    if not (seeded := [own for own in values if len(own) > 1]):
        return SeedLuck()
    total = fsum(variance(own) / len(own) for own in seeded)
    if len(set(map(len, seeded))) == 1:  # one fitted model may have been tested on all of them
        total = max(total, variance(map(fsum, zip(*seeded))) / len(seeded[0]))
    return SeedLuck(total / len(values) ** 2, min(map(len, seeded)) - 1)


def _mean_bias(seeds: Sequence[Estimates], metric: Metric) -> Pair:
    high, low = zip(*(run.bias(metric) for run in seeds))
    return _mean(high), _mean(low)


def _summed_limits(
    values: Sequence[float], limits: Sequence[Pair], of_seeds: float, biases: Sequence[Pair] = ()
) -> Pair:
    """Limits for the mean of independent values, each with its own limits for the test rows.

    The part of a margin that is bias does not shrink in a mean, so it is carried apart. A mean
    is also less skewed than its parts. Near a bound, their short margins would add up to too
    little, so each is drawn toward the geometric mean of its two.
    """
    count = len(values)
    parts = list(zip(values, limits, biases or [(0.0, 0.0)] * count))
    below = [max(value - low - bias[0], 0) / count for value, (low, _), bias in parts]
    above = [max(high - value - bias[1], 0) / count for value, (_, high), bias in parts]
    runs_high, runs_low = (_mean([bias[side] for *_, bias in parts]) for side in (0, 1))
    faded = 1 - 1 / sqrt(count)

    def summed(margins: Sequence[float], opposite: Sequence[float]) -> float:
        pairs = zip(margins, opposite)
        lacking = sum(short * (long - short) for short, long in pairs if short < long < inf)
        return hypot(*margins, sqrt(faded * lacking), of_seeds)

    mean = _mean(values)
    return mean - runs_high - summed(below, above), mean + runs_low + summed(above, below)


class _SeedRival(Rival):
    """The mean of several fitted models on one data set, as one side of a difference."""

    def __init__(self, seeds: Sequence[Assessment], metric: Metric) -> None:
        fits = [Rival(run.estimates, metric) for run in seeds]
        self.values = [fit.value for fit in fits]
        self._fits = sorted(fits, key=attrgetter("value"))
        super().__init__(seeds[0].estimates, metric)
        self.value = _mean(self.values)

    @property
    def limits_at(self) -> _Limits:
        return partial(_mean_limits, [fit.limits_at for fit in self._fits])

    @cached_property
    def side(self) -> Side:
        sides = [fit.metric.side(fit.evidence) for fit in self._fits]
        return Side(
            centre=_mean([own.centre for own in sides]),
            influence=_mean_influence([own.influence for own in sides]),
            pseudo=_by_stratum(own.pseudo for own in sides),
            right=sides[len(sides) // 2].right,  # the median run tells how many rows are disputed
            rare_move=_mean([side.rare_move for side in sides]),
        )


def _mean_limits(each: Sequence[_Limits], level: float, design_effect: float) -> Pair:
    lows, highs = zip(*(limits(level, design_effect) for limits in each))
    return _mean(lows), _mean(highs)


class MeanRival:
    """One method's side of its comparisons, worked out once for all of them."""

    def __init__(self, means: Means, name: object) -> None:
        self.means, self.metric, self.metrics = means, means.metric(name), means.metrics(name)
        self.by_dataset = list(map(_SeedRival, means.runs, self.metrics))
        self.value = _mean([own.value for own in self.by_dataset])

    @cached_property
    def luck(self) -> SeedLuck:
        return _seed_luck([own.values for own in self.by_dataset])


@dataclass(frozen=True)
class _SummedMargins:
    """A difference of two means: each data set's difference on its rows, and the seeds' luck."""

    by_dataset: Sequence[Difference]
    luck: SeedLuck

    def limits(self, level: float) -> Pair:
        values, limits = zip(*((own.value, own.limits(level)) for own in self.by_dataset))
        return _summed_limits(values, limits, self.luck.margin(level))

    def p_value(self, sign: float) -> float:
        return self._least_error if sign else 1.0

    @cached_property
    def _least_error(self) -> float:
        """The least 1 - level at which the limits leave out 0."""
        low, high = log(1e-12), 0.0
        for _ in range(25):
            middle = (low + high) / 2
            is_shown = prod(self.limits(1 - exp(middle))) > 0
            low, high = (low, middle) if is_shown else (middle, high)
        return exp(high)


class _MeanDifference(Difference):
    __slots__ = ()

    @property
    def is_plannable(self) -> bool:
        """So that `rows_for` is reached, and gives the true reason."""
        return True

    def rows_for(self, margin: float, level: float, power: float, tested: float) -> int | None:
        raise InputError(
            "A plan is for two fitted models on one test set, and these are means over seeds or "
            "data sets. Compare one report of each method, and plan from that."
        )


def row_differences(first: MeanRival, second: MeanRival) -> list[Difference]:
    """The difference on each data set, allowing for the luck of its test rows alone."""
    found = map(difference, first.by_dataset, second.by_dataset)
    # McNemar's test is of two fitted models on one data set.
    return [own._replace(metric=metric, exact_p=None) for own, metric in zip(found, first.metrics)]


def mean_difference(first: MeanRival, second: MeanRival, rows: Sequence[Difference]) -> Difference:
    """`rows` are their `row_differences`."""
    value = first.value - second.value
    named = first.means if first.means.has_seeds else second.means
    method, groups = Method(named.method_name, ""), min(own.groups for own in rows)
    parts = []
    if isfinite(value) and all(own.parts for own in rows):
        # Too few groups bar a claim once, on the whole.
        unbarred = [own._replace(groups=inf) for own in rows]
        parts.append(_SummedMargins(unbarred, first.luck.plus(second.luck)))
    return _MeanDifference(value, first.metric, method, parts, groups=groups)  # type: ignore[arg-type]
