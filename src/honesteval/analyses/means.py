"""Means over seeds and over data sets.

Each source of luck has a margin of its own: the test rows of each data set, and the seeds. The
margins are added in squares. One pooled t interval would be too narrow where seeds are few.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial, reduce
from math import fsum, inf, isfinite, isnan, nan, sqrt
from operator import add, attrgetter
from statistics import variance
from typing import Any, ClassVar, NamedTuple

from .._assessment.assess import Assessment
from .._assessment.estimates import Estimates, LazyEstimates
from .._assessment.methods import interval_sentences
from .._assessment.metric import Metric
from .._assessment.tables import describe_rows, describe_weights, flat_counts, scoreboard
from .._figures import counted, listed, percent, ratio, span
from .._inputs.arguments import quote, quote_all
from .._stats.design import RowInfluence
from .._stats.distributions import normal_quantile, t_quantile
from .._stats.formulas import Pair, bounded
from .._stats.vectors import Vector, combined
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..errors import InputError, UnknownName
from ..findings import Finding, concerning, paragraphs, warnings_first
from ..intervals import Estimate, estimate
from ..report import Evaluation, Report, printed_metrics
from ..result import Measured, Result
from ..scores.paired_variance import hull, summed_margin
from ..scores.vectors import linear
from .comparing import at_level, check_paired, usual_metric
from .model_findings import first_notes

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
        shares = ((luck.variance / total) ** 2 / luck.degrees for luck in (self, other))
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
        return any(not (others or run.estimates.evidence.is_folds) for run, *others in self.runs)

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

    def at_level(self, level: float) -> Means:
        return Means(
            [[at_level(run, level) for run in seeds] for seeds in self.runs], self.datasets
        )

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
        metrics = []
        for position, seeds in enumerate(self.runs):
            try:
                metric, *_ = [run.estimates.metric(name) for run in seeds]
            except UnknownName as error:
                where = f"For {quote(self.datasets[position])}: " if self.datasets else ""
                raise UnknownName(f"{where}{error}") from None
            metrics.append(metric)
        return metrics

    def metric(self, name: object) -> Metric:
        """The named metric, with bounds that span its range on every data set."""
        metrics = self.metrics(name)
        widest = copy(metrics[0])
        widest.bounds = reduce(hull, (metric.bounds for metric in metrics))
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
        by_seed = [[run.measure(m).value for run in seeds] for seeds, m in zip(runs, metrics)]
        values = list(map(mean_of, by_seed))
        value, limits = mean_of(values), None
        if isfinite(value):
            by_rows = list(map(_row_limits, runs, metrics))
            biases = list(map(_mean_bias, runs, metrics))
            summed = summed_limits(values, by_rows, seed_luck(by_seed).margin(self.level), biases)
            limits = bounded(value, summed, bounds)
        return estimate(value, limits, self.level, self.method_name)

    @property
    def method_name(self) -> str:
        over = ["seeds"] * self.has_seeds + ["data sets"] * bool(self.datasets)
        return f"summed margins over {' and '.join(over)}"

    def interval_sentences(self, names: Sequence[object]) -> list[str]:
        """How the intervals of these metrics are made: those of one run, and then the mean's."""
        by_dataset = [
            [_STORED] if run.estimates.is_stored else interval_sentences(run.estimates, metrics)
            for (run, *_), metrics in zip(self.runs, zip(*map(self.metrics, names)))
        ]
        has_both = self.has_seeds and self.datasets
        used = {_SEEDS: self.has_seeds, _DATASETS: self.datasets, _SHARED_SEEDS: has_both}
        return [
            *self.merged(by_dataset),
            *(sentence for sentence, is_used in used.items() if is_used),
        ]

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
        tested = zip(self.datasets, self.runs)
        sizes = [f"{name} ({describe_rows(seeds[0].counts)})" for name, seeds in tested]
        return f"The test sets are {listed(sizes)}."


def mean_of(values: Sequence[float]) -> float:
    """Undefined if any is: a run that failed is never dropped."""
    return (fsum(values) if all(map(isfinite, values)) else sum(values)) / len(values)


def _mean_vector(vectors: Sequence[Vector]) -> Vector:
    return linear(reduce(partial(combined, add), vectors), 1 / len(vectors), 0)


def by_stratum(runs: Iterable[Sequence[Vector]]) -> list[Vector]:
    return list(map(_mean_vector, zip(*runs)))


def mean_influence(runs: Sequence[RowInfluence]) -> RowInfluence:
    return RowInfluence(
        rows=by_stratum(run.rows for run in runs),
        groups=by_stratum(run.groups for run in runs),
        reach=_mean_vector([run.reach for run in runs]),
        largest_cluster=max(run.largest_cluster for run in runs),
    )


def _row_limits(seeds: Sequence[Estimates], metric: Metric) -> Pair:
    """The seeds' mean limits, less the part of their margin that averaging seeds removes.

    What a metric's own interval allows for bias and for small counts is kept whole.
    """
    estimates = [run.measure(metric) for run in seeds]
    value, low, high = map(mean_of, zip(*map(attrgetter("value", "low", "high"), estimates)))
    if len(seeds) == 1 or not low < high:
        return low, high
    design, level = seeds[0].evidence.design, seeds[0].settings.level
    influences = [design.by_row(metric.influence(run.evidence)) for run in seeds]
    effects = [run.design_effect(metric) for run in seeds]
    shared = mean_influence(influences)
    # A pseudo-observation would be missing from every run alike.
    pseudo = (max(shared.reach) * mean_of(effects)) ** 2
    alone = mean_of([run.variance * effect for run, effect in zip(influences, effects)])
    effect = design.effect(shared, level, of_scores=metric.uses_scores)
    together = min(shared.variance * effect, alone)
    if not together < alone:
        return low, high
    saved = 1 - sqrt((together + pseudo) / (alone + pseudo))
    normal = -normal_quantile((1 - level) / 2) * sqrt(alone + pseudo)
    return low + saved * min(value - low, normal), high - saved * min(high - value, normal)


def seed_luck(values: Sequence[Sequence[float]]) -> SeedLuck:
    """The variance that seeds add to the mean, from each data set's values by seed."""
    if not (seeded := [seeds for seeds in values if len(seeds) > 1]):
        return SeedLuck()
    total = fsum(variance(seeds) / len(seeds) for seeds in seeded)
    if len(set(map(len, seeded))) == 1:  # one fitted model may have been tested on all of them
        total = max(total, variance(map(fsum, zip(*seeded))) / len(seeded[0]))
    return SeedLuck(total / len(values) ** 2, min(map(len, seeded)) - 1)


def _mean_bias(seeds: Sequence[Estimates], metric: Metric) -> Pair:
    high, low = zip(*(run.bias(metric) for run in seeds))
    return mean_of(high), mean_of(low)


def summed_limits(
    values: Sequence[float], limits: Sequence[Pair], of_seeds: float, biases: Sequence[Pair] = ()
) -> Pair:
    """Limits for the mean of independent values, each with its own limits for the test rows.

    The part of a margin that is bias does not shrink in a mean, so it is carried apart. A mean
    is also less skewed than its parts. Near a bound, their short margins would add up to too
    little, so each is drawn toward the geometric mean of its two.
    """
    if any(isnan(low) for low, _ in limits):
        return nan, nan
    count = len(values)
    parts = list(zip(values, limits, biases or [(0.0, 0.0)] * count))
    below = [max(value - low - bias[0], 0) / count for value, (low, _), bias in parts]
    above = [max(high - value - bias[1], 0) / count for value, (_, high), bias in parts]
    runs_high, runs_low = (mean_of([bias[side] for *_, bias in parts]) for side in (0, 1))
    faded = 1 - 1 / sqrt(count)

    def summed(margins: Sequence[float], opposite: Sequence[float]) -> float:
        pairs = zip(margins, opposite)
        lacking = sum(short * (long - short) for short, long in pairs if short < long < inf)
        return reduce(summed_margin, [*margins, sqrt(faded * lacking), of_seeds])

    mean = mean_of(values)
    return mean - runs_high - summed(below, above), mean + runs_low + summed(above, below)


# Metrics as they were asked for, by name or as objects.
_Names = Sequence[Any]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Mean(Measured):
    """What the two kinds of mean have in common."""

    _part_noun: ClassVar[str]

    name: str
    findings: tuple[Finding, ...]
    estimates: Means
    _parts: Mapping[Any, Any]

    @property
    def level(self) -> float:
        return self.estimates.level

    def _selected(self, asked: Mapping[str, Any]) -> tuple[list[Block], list[str]]:
        names = list(asked.values())
        return self._blocks_of(names), self._sentences_on(names)

    def _methods(self) -> list[str]:
        return self._sentences_on(list(self))

    def _stored(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "level": self.level,
            **self._counts(),
            "metrics": {name: asdict(estimate) for name, estimate in self.items()},
            "methods": self._methods(),
            "parts": [{"key": key, **self._dump(part)} for key, part in self._parts.items()],
        }

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)

    def _printed(self) -> list[str]:
        """Those that the runs' own reports print."""
        runs = (seeds[0] for seeds in self.estimates.runs)
        names = (
            m.name for run in runs if isinstance(run, Evaluation) for m in printed_metrics(run)
        )
        return [name for name in dict.fromkeys(names) if name in self] or list(self)

    def _blocks(self) -> list[Block]:
        return [*self._blocks_of(self._printed()), *self._closing(), *first_notes(self.findings)]

    def _blocks_of(self, names: _Names) -> list[Block]:
        titles = [self.estimates.metric(name).title for name in names]
        means = [
            [title, ratio(self[name].value), span(self[name].low, self[name].high)]
            for title, name in zip(titles, names)
        ]
        parts = [
            [str(key), *(ratio(part[name].value) for name in names), *self._beside(part).values()]
            for key, part in self._parts.items()
        ]
        beside = self._beside(next(iter(self._parts.values())))
        return [
            Heading(f"{self.name}: mean of {self._scope()}"),
            Table(["", "mean", f"{percent(self.level)} interval"], means),
            *paragraphs(self.findings, only="warning"),
            Paragraph(self._meaning()),
            Table([self._part_noun, *titles, *beside], parts),
        ]

    def _charts(self) -> list[Chart]:
        rows, noun = [], self._part_noun
        for name in self._printed():
            metric, mean = self.estimates.metric(name), self[name]
            if metric.bounds[1] == 1:  # a metric that is no share would need an axis of its own
                marks = [(f"one {noun}", part[name].value) for part in self._parts.values()]
                rows.append(
                    Range(metric.title, ratio(mean.value), mean.value, mean.low, mean.high, marks)
                )
        axis = f"mean, with its {percent(self.level)} interval"
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        return [Ranges(f"Spread over {noun}s", description, axis, "mean", rows, name="spread")]

    def _sentences_on(self, names: _Names) -> list[str]:
        opening = f"{self.name} was evaluated with honesteval, as the mean of {self._scope()}."
        return [opening, *self.estimates.interval_sentences(names)]

    def _scope(self) -> str:
        raise NotImplementedError

    def _meaning(self) -> str:
        raise NotImplementedError

    def _beside(self, part: Any) -> dict[str, str]:
        """The columns that follow a part's values."""
        return {}

    def _closing(self) -> list[Block]:
        return []

    def _dump(self, part: Any) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SeedMean(Mean):
    """What `over_seeds` returns. `mean["f1"]` is an `Estimate` for the method.

    Attributes:
        name: The method's name.
        level: The level of the intervals.
        parts: Each run's `Report`, by its position in the list or its key in the dict.
        findings: The runs' warnings and notes, each kind once.
    """

    _kind, _part_noun = "over_seeds", "run"

    @property
    def parts(self) -> dict[Any, Report]:
        return dict(self._parts)

    def _counts(self) -> dict[str, float]:
        return {"rows": self.estimates.rows, "seeds": len(self._parts)}

    def _scope(self) -> str:
        return f"{counted(len(self._parts), 'seed')} on {self.estimates.describe_rows()}"

    def _meaning(self) -> str:
        runs = self.parts.values()
        first, *others = runs
        sentences = ["The intervals allow for the luck of the test rows and of the seeds."]
        defined = [name for name in self._printed() if not isnan(self[name].value)]
        if all(run[name].value == first[name].value for run in others for name in defined):
            sentences.append(
                "Every run has the same figures: check that the seed reaches the model."
            )
        elif len(runs) < 4:
            sentences.append("So few seeds leave them wide, and five or more would narrow them.")
        return " ".join([*sentences, *describe_weights(first.counts)])

    def _closing(self) -> list[Block]:
        runs = self.parts
        first, *_ = runs.values()
        rules = first.baselines.standings() if first.is_judged else []
        counts = scoreboard(
            [*rules, *((f"run {k}", r.counts) for k, r in runs.items())], first.costs
        )
        if not rules:
            return [counts]
        skilled = sum(run.verdict.has_skill for run in runs.values())
        ahead = sum(run.verdict.beats_baselines for run in runs.values())
        return [
            counts,
            Paragraph(
                f"It is shown to beat guessing in {skilled:,} of {len(runs):,} runs, and every "
                f"trivial rule on {first.verdict.criterion} in {ahead:,}."
            ),
        ]

    def _dump(self, part: Any) -> dict[str, Any]:
        metrics = {name: asdict(part[name]) for name in self}
        return {"counts": flat_counts(part.counts), "metrics": metrics}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DatasetMean(Mean):
    """What `over_datasets` returns. `mean["accuracy"]` is an `Estimate` for these data sets.

    Attributes:
        name: The method's name.
        level: The level of the intervals.
        parts: Each data set's own result, by its name.
        findings: Their warnings and notes, each naming its data set.
    """

    _kind, _part_noun = "over_datasets", "data set"

    @property
    def parts(self) -> dict[str, Evaluation | SeedMean]:
        return dict(self._parts)

    def _counts(self) -> dict[str, float]:
        return {"rows": self.estimates.rows, "datasets": len(self._parts)}

    def _scope(self) -> str:
        return self.estimates.describe_rows()

    def _meaning(self) -> str:
        means = self.estimates
        luck = "test rows and seeds" if means.has_seeds else "test rows"
        single = " Where a model was fitted once, the luck of its seed is left out."
        return (
            f"Each data set counts equally. The intervals allow for the luck of their {luck}, and "
            f"claim nothing for other data sets.{single if means.has_single_fits else ''}"
        )

    def _beside(self, part: Any) -> dict[str, str]:
        (seeds,) = means_of(part).runs
        runs = {"seeds": f"{len(seeds):,}"} if self.estimates.has_seeds else {}
        return runs | {"tested on": describe_rows(seeds[0].counts)}

    def _dump(self, part: Any) -> dict[str, Any]:
        return {"result": part.to_dict()}


def means_of(result: Assessment | Mean) -> Means:
    return result.estimates if isinstance(result, Mean) else Means([[result]])


def over_seeds(
    reports: Iterable[Report] | Mapping[Any, Report], *, name: str | None = None
) -> SeedMean:
    """Average one method that was trained several times, and tested on the same rows.

    A report speaks for one fitted model. This speaks for the method, as its intervals allow for
    the luck of the seed too. Two seeds tell little of that luck, so five or more are advisable.

    Args:
        reports: One report for each seed, two or more: as a list, or as a dict by seed. Give
            every run, and not only the best ones.
        name: The method's name. By default, that of the reports, if they share one.

    Returns:
        A `SeedMean`, which maps each metric's name to an `Estimate`.

    >>> from honesteval import evaluate
    >>> y = [1, 0] * 50
    >>> runs = [evaluate(y, [0] * lost + y[lost:]) for lost in (10, 20, 30)]
    >>> round(over_seeds(runs)["recall"].value, 3)
    0.8
    """
    if isinstance(reports, Result | str) or not isinstance(reports, Iterable):
        raise InputError(
            f"reports is of type {type(reports).__name__}; give a list of reports, one for each "
            "of two or more seeds."
        )
    runs = dict(reports) if isinstance(reports, Mapping) else dict(enumerate(reports))
    titled = {f"reports[{quote(key)}]": run for key, run in runs.items()}
    for title, run in titled.items():
        if not isinstance(run, Report):
            raise InputError(
                f"{title} is of type {type(run).__name__}; give the Report of one fitted model. "
                "Average the seeds of each data set first, and then the data sets. A "
                "cross-validation already allows for the luck of fitting."
            )
    if len(runs) < 2:
        raise InputError(
            f"reports holds {len(runs)}, and it takes two or more to see the luck of the seed. "
            "Train again with other seeds. A method with no seed needs only its report."
        )
    _check_distinct(titled, "Train once for each seed, and evaluate each model.")
    check_paired(titled)
    return SeedMean(
        name=_read_name(name, runs.values()),
        findings=_findings_of_runs(runs),
        estimates=Means([list(runs.values())]),
        _parts=runs,
    )


def over_datasets(
    results: Mapping[str, Evaluation | SeedMean], *, name: str | None = None
) -> DatasetMean:
    """Average one method over several data sets, each of which counts equally.

    The intervals are for these data sets, and take them to be independent samples. If they share
    items, put their rows in one report, with `groups=` the item.

    Args:
        results: Two or more results, by the data set's name. Each is a report, a cross-validation
            or the result of `over_seeds`. If one fitted model was tested on several data sets,
            list the seeds in the same order for each.
        name: The method's name. By default, that of the results, if they share one.

    Returns:
        A `DatasetMean`, which maps each metric that all the data sets have to an `Estimate`.

    >>> from honesteval import evaluate
    >>> news, tweets = evaluate([1, 0] * 50, [1, 0] * 50), evaluate([1, 0] * 5, [1, 1] * 5)
    >>> over_datasets({"news": news, "tweets": tweets})["accuracy"].value
    0.75
    """
    is_dict = isinstance(results, Mapping) and not isinstance(results, Result)
    parts = {str(key): part for key, part in results.items()} if is_dict else {}
    if len(parts) < 2 or len(parts) < len(results):
        fault = f"has the keys [{quote_all(results)}]" if is_dict else "is no dict"
        raise InputError(
            f"results {fault}; give a dict with the names of two or more data sets as its keys."
        )
    titled = {f"results[{quote(key)}]": part for key, part in parts.items()}
    for title, part in titled.items():
        if not isinstance(part, Evaluation | SeedMean):
            raise InputError(
                f"{title} is of type {type(part).__name__}; give a Report, a CrossValidation or "
                "the result of over_seeds."
            )
    _check_distinct(titled, "Give each data set its own result.")
    if len(levels := {part.level for part in parts.values()}) > 1:
        raise InputError(
            f"The results have the levels {quote_all(sorted(levels))}. Evaluate all at one level."
        )
    findings = [
        concerning(f"On {key}", finding) for key, part in parts.items() for finding in part.findings
    ]
    means = Means([means_of(part).runs[0] for part in parts.values()], list(parts))
    if not means:
        raise InputError(
            "The results have no metric in common, as their tasks differ. Average the data sets "
            "of each task apart."
        )
    return DatasetMean(
        name=_read_name(name, parts.values()),
        findings=warnings_first(findings),
        estimates=means,
        _parts=parts,
    )


def _check_distinct(results: Mapping[str, object], remedy: str) -> None:
    titles: dict[int, str] = {}
    for title, result in results.items():
        if (first := titles.setdefault(id(result), title)) != title:
            raise InputError(f"{first} and {title} are the very same object. {remedy}")


def _read_name(name: str | None, parts: Iterable[Evaluation | SeedMean]) -> str:
    names = {part.name for part in parts}
    return str(name) if name is not None else names.pop() if len(names) == 1 else "model"


def _findings_of_runs(runs: Mapping[Any, Report]) -> tuple[Finding, ...]:
    """Each kind once, in the words of the first run that has it."""
    kinds: dict[tuple[str, str], dict[Any, list[Finding]]] = {}
    for key, run in runs.items():
        for finding in run.findings:
            kinds.setdefault((finding.code, finding.severity), {}).setdefault(key, []).append(
                finding
            )
    merged = []
    for by_run in kinds.values():
        (key, first), *_ = by_run.items()
        is_shared = list(by_run.values()).count(first) == len(runs)
        where = "" if is_shared else f"In {len(by_run):,} of {len(runs):,} runs. In run {key}: "
        merged += [replace(finding, message=where + finding.message) for finding in first]
    return warnings_first(merged)
