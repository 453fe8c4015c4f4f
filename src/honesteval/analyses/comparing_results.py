"""Comparing finished results: reports, cross-validations, and means over seeds or data sets."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from math import exp, inf, isfinite, log, prod
from operator import attrgetter
from typing import Any

from .._assessment.assess import Assessment
from .._assessment.metric import Metric, Side
from .._assessment.tables import describe_rows
from .._figures import listed, ratio
from .._inputs.arguments import quote, quote_all
from .._stats.formulas import Pair
from .._text import Block, Paragraph, Table
from ..errors import InputError, UnknownName
from ..intervals import Method
from ..scores.differences import (
    Difference,
    Rival,
    basis_of,
    difference,
    difference_sentences,
    judging_sentences,
)
from .comparing import breaks_limit, check_paired, contest, read_metric, read_named
from .comparison import Comparison
from .means import (
    Mean,
    Means,
    SeedLuck,
    by_stratum,
    mean_influence,
    mean_of,
    means_of,
    seed_luck,
    summed_limits,
)
from .model_findings import ByModel
from .sampled_labels import on_shared_cells
from .standings import decide

_Limits = Callable[[float, float], Pair]

_SEED_DIFFERENCES = (
    "For a difference, the test rows' margin comes from the two methods' mean influence values, "
    "and the seeds' margin from Welch's t (1947). The two are added in squares, and the p-value is "
    "the least 1 - level at which that interval leaves out 0."
)


def compare_results(
    results: Mapping[str, Any], *, metric: str | Metric | None = None, against: str | None = None
) -> Comparison:
    """Compare reports, cross-validations, or means over seeds or data sets.

    Reports are of fitted models. Cross-validations and the results of `over_seeds` also allow
    for the luck of fitting, so they speak for the methods.

    Args:
        results: 2 to 50 results by name, on the same rows, folds and data sets. A report may
            stand beside means over seeds, as for a method that has no seed.
        metric: A metric's name or object. By default "cost" with costs; else "f1" for two classes,
            and "accuracy" for more, or for data sets of both kinds. Data sets that do not
            all have it go by "macro_f1".
        against: The result that the others are measured from.

    Returns:
        A `Comparison`, with the winner if one is shown, and each difference with its interval.

    >>> from honesteval import evaluate
    >>> y = [1, 0] * 20
    >>> compare_results({"sharp": evaluate(y, y), "eager": evaluate(y, [1] * 40)}).winner
    'sharp'
    """
    named = read_named(results, "results")
    if any(isinstance(result, Mean) for result in named.values()):
        means = read_means(named)
        findings = {name: result.findings for name, result in named.items()}
        return _contest_of_means(means, findings, metric, against)
    named = on_shared_cells(named)
    check_paired({f"results[{quote(name)}]": result for name, result in named.items()})
    cuts = {name: getattr(result, "threshold", None) for name, result in named.items()}
    return contest(named, read_metric(metric, named), against, cuts)


def read_means(results: Mapping[str, Any]) -> dict[str, Means]:
    """Each result as a mean, on the same rows and data sets as the first, and in its order."""
    means: dict[str, Means] = {}
    for name, result in results.items():
        if not isinstance(result, Assessment | Mean):
            raise InputError(
                f"results[{quote(name)}] is of type {type(result).__name__}; give a Report, a "
                "CrossValidation, or the result of over_seeds or over_datasets."
            )
        method = means_of(result)
        first, wanted = next(iter(means.items()), (name, method))
        if set(method.datasets) != set(wanted.datasets):
            ours, theirs = (quote_all(m.datasets) or "one, unnamed" for m in (wanted, method))
            raise InputError(
                f"The results are on different data sets: {quote(first)} on {ours}, and "
                f"{quote(name)} on {theirs}. Give each the same ones, in over_datasets."
            )
        means[name] = method.in_order(wanted.datasets)
    for position, dataset in enumerate(wanted.datasets or [None]) if len(means) > 1 else ():
        part = "" if dataset is None else f".parts[{quote(dataset)}]"
        runs = {
            f"results[{quote(name)}]{part}{f' (run {number + 1})' if number else ''}": run
            for name, method in means.items()
            for number, run in enumerate(method.runs[position])
        }
        check_paired(runs)
    return means


def _contest_of_means(
    means: Mapping[str, Means], findings: ByModel, metric: str | Metric | None, against: str | None
) -> Comparison:
    first, *_ = means.values()
    chosen = first.default_metric if metric is None else metric
    rivals = {name: _MeanRival(name, method, chosen) for name, method in means.items()}

    @cache
    def on_rows(name: str, other: str) -> list[Difference]:
        return _row_differences(rivals[name], rivals[other])

    standings = decide(
        {name: method[chosen] for name, method in means.items()},
        lambda name, level: means[name].at_level(level)[chosen],
        lambda name, other: _mean_difference(rivals[name], rivals[other], on_rows(name, other)),
        first.metric(chosen),
        against,
        tuple(name for name, rival in rivals.items() if rival.breaks_limit),
    )
    by_dataset = list(zip(*(on_rows(name, standings.reference) for name in standings.paired)))
    described = _difference_sentences(first, by_dataset)
    described += [_SEED_DIFFERENCES] * any(method.has_seeds for method in means.values())
    intervals = (text for method in means.values() for text in method.interval_sentences([chosen]))
    return MeanComparison(
        # More test rows do not shrink the luck of the seeds, so no lead is planned for.
        **vars(replace(standings, open_leads=())),
        costs=None if first.datasets else first.runs[0][0].costs,
        sizes=first.runs[0][0].counts,
        interval_methods=tuple(dict.fromkeys(intervals)),
        _difference_methods=tuple(described),
        _findings=findings,
        _rows=first.rows,
        _tested_on=first.describe_rows(),
        _seeds={name: method.describe_seeds() for name, method in means.items()},
        _behind_means=_by_dataset(rivals) if first.datasets else _extreme_runs(rivals),
        _meaning=_describe_meaning(means),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MeanComparison(Comparison):
    """A `Comparison` of means. Its `counts` are empty, as each run has its own."""

    _noun = "methods"

    _tested_on: str
    # By method, how many seeds it has.
    _seeds: Mapping[str, str]
    # Each data set's values, or the extreme runs'.
    _behind_means: Table
    _meaning: str

    def _scope(self) -> str:
        return self._tested_on

    def _recorded_counts(self, name: str) -> dict[str, Any]:
        return {"rows": self._rows}

    def _beside(self, name: str) -> dict[str, str]:
        return {"seeds": self._seeds[name]}

    def _details(self) -> list[Block]:
        return [self._behind_means, Paragraph(self._meaning)]


class _SeedRival(Rival):
    """The mean of several fitted models on one data set, as one side of a difference."""

    def __init__(self, seeds: Sequence[Assessment], metric: Metric) -> None:
        fits = [Rival(run.estimates, metric) for run in seeds]
        self.values = [fit.value for fit in fits]
        self._fits = sorted(fits, key=attrgetter("value"))
        super().__init__(seeds[0].estimates, metric)
        self.value = mean_of(self.values)

    @property
    def limits_at(self) -> _Limits:
        return partial(_mean_limits, [fit.limits_at for fit in self._fits])

    @cached_property
    def side(self) -> Side:
        sides = [fit.metric.side(fit.evidence) for fit in self._fits]
        return Side(
            centre=mean_of([side.centre for side in sides]),
            influence=mean_influence([side.influence for side in sides]),
            pseudo=by_stratum(side.pseudo for side in sides),
            right=sides[len(sides) // 2].right,  # the median run tells how many rows are disputed
            rare_move=mean_of([side.rare_move for side in sides]),
        )


def _mean_limits(by_seed: Sequence[_Limits], level: float, design_effect: float) -> Pair:
    lows, highs = zip(*(limits(level, design_effect) for limits in by_seed))
    return mean_of(lows), mean_of(highs)


class _MeanRival:
    """One method's side of its comparisons, worked out once for all of them."""

    def __init__(self, name: str, means: Means, metric: object) -> None:
        try:
            self.means, self.metric, self.metrics = (
                means,
                means.metric(metric),
                means.metrics(metric),
            )
        except UnknownName as error:
            raise UnknownName(f"In results[{quote(name)}]: {error}") from None
        self.by_dataset = list(map(_SeedRival, means.runs, self.metrics))
        self.value = mean_of([rival.value for rival in self.by_dataset])

    @cached_property
    def luck(self) -> SeedLuck:
        return seed_luck([rival.values for rival in self.by_dataset])

    @property
    def breaks_limit(self) -> bool:
        """Whether at least half of its runs on some data set break their goal's limit."""
        return any(
            2 * sum(breaks_limit(run, metric) for run in seeds) >= len(seeds)
            for seeds, metric in zip(self.means.runs, self.metrics)
        )


@dataclass(frozen=True)
class _SummedMargins:
    """A difference of two means: each data set's difference on its rows, and the seeds' luck."""

    by_dataset: Sequence[Difference]
    luck: SeedLuck

    def limits(self, level: float) -> Pair:
        values, limits = zip(*((pair.value, pair.limits(level)) for pair in self.by_dataset))
        return summed_limits(values, limits, self.luck.margin(level))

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


def _row_differences(first: _MeanRival, second: _MeanRival) -> list[Difference]:
    """The difference on each data set, allowing for the luck of its test rows alone."""
    pairs = map(difference, first.by_dataset, second.by_dataset)
    # McNemar's test is of two fitted models on one data set.
    return [
        pair._replace(metric=metric, exact_p=None) for pair, metric in zip(pairs, first.metrics)
    ]


def _mean_difference(
    first: _MeanRival, second: _MeanRival, rows: Sequence[Difference]
) -> Difference:
    """`rows` are their `_row_differences`."""
    value = first.value - second.value
    named = first.means if first.means.has_seeds else second.means
    method, groups = Method(named.method_name, ""), min(pair.groups for pair in rows)
    parts = []
    if isfinite(value) and all(pair.parts for pair in rows):
        # Too few groups bar a claim once, on the whole.
        unbarred = [pair._replace(groups=inf) for pair in rows]
        parts.append(_SummedMargins(unbarred, first.luck.plus(second.luck)))
    return _MeanDifference(value, first.metric, method, parts, groups=groups)  # type: ignore[arg-type]


def _difference_sentences(means: Means, by_dataset: Sequence[Sequence[Difference]]) -> list[str]:
    tested = [(pairs, seeds[0].estimates.evidence) for pairs, seeds in zip(by_dataset, means.runs)]
    if not means.datasets:
        return difference_sentences(*tested[0])
    sentences = means.merged([judging_sentences(pairs, evidence) for pairs, evidence in tested])
    bases = zip(means.datasets, (basis_of(pairs[0], evidence) for pairs, evidence in tested))
    if limits := [f"{basis.unseen} in {name} ({basis.size})" for name, basis in bases if basis]:
        sentences.append(
            "A rare kind of case may be missing from a test set altogether, and no interval allows "
            f"for a gross failure there. For {by_dataset[0][0].metric.title}, that is a kind whose "
            f"share is under {listed(limits)}."
        )
    return sentences


def _by_dataset(rivals: Mapping[str, _MeanRival]) -> Table:
    first, *_ = rivals.values()
    datasets = zip(
        first.means.datasets, first.means.runs, *(rival.by_dataset for rival in rivals.values())
    )
    rows = [
        [dataset, *(ratio(side.value) for side in sides), describe_rows(seeds[0].counts)]
        for dataset, seeds, *sides in datasets
    ]
    return Table(["data set", *rivals, "tested on"], rows)


def _extreme_runs(rivals: Mapping[str, _MeanRival]) -> Table:
    rows = []
    for name, rival in rivals.items():
        (side,), (seeds,), (metric,) = rival.by_dataset, rival.means.runs, rival.metrics
        cells = [name]
        for extreme in (min, max):
            run = extreme(range(len(seeds)), key=side.values.__getitem__)
            cells += [ratio(side.values[run]), metric.counts_beside(seeds[run].counts)]
        rows.append(cells)
    return Table(["", "lowest run", "counts", "highest run", "counts"], rows)


def _describe_meaning(means: Mapping[str, Means]) -> str:
    luck = "the test rows" + " and of the seeds" * any(
        method.has_seeds for method in means.values()
    )
    remarks = [f"The intervals allow for the luck of {luck}."]
    if single := [name for name, method in means.items() if method.has_single_fits]:
        remarks.append(
            f"For {listed(single)}, the claim is about models that were fitted once. To speak of "
            "a method that has a seed, use over_seeds."
        )
    if next(iter(means.values())).datasets:
        remarks.append("Each data set counts equally, and nothing is claimed for other data sets.")
    return " ".join(remarks)
