"""Several methods' results as the one table of a paper."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, isfinite, isnan
from typing import Any, NamedTuple

from .. import _figures as figures
from .._assessment.metric import Metric
from .._folders import needs
from .._inputs.arguments import quote, quote_all
from .._text import Block, Bold, Heading, Paragraph, Table
from ..counts import ConfusionCounts, effective_size
from ..errors import InputError
from ..findings import Finding, paragraphs
from ..intervals import Estimate
from ..result import Key, Result, flat_estimate
from .comparing import MAX_MODELS
from .comparing_results import compare_results, read_means
from .means import DatasetMean, Means, means_of
from .model_findings import gather, said_once

_MOST_DIGITS = 8
_MCNEMAR = "Within a data set, two single fits are compared by McNemar's exact test (1947)."


class _Cell(NamedTuple):
    value: str
    interval: str

    def on_one_line(self) -> str:
        text = f"{self.value} {self.interval}".rstrip()
        return Bold(text) if isinstance(self.value, Bold) else text


class _Column(NamedTuple):
    heading: str
    metric: Metric
    # None for the mean over data sets, or where there is only one.
    dataset: str | None
    estimates: dict[str, Estimate]
    best: tuple[str, ...]
    # The test rows, and what else tells how much they hold.
    sizes: dict[str, float]

    @property
    def path(self) -> tuple[str, ...]:
        return (self.metric.name,) if self.dataset is None else (self.dataset, self.metric.name)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ResultsTable(Result):
    """What `table` returns. It holds no rows.

    Attributes:
        estimates: For each column's heading, each method's `Estimate`.
        best: For each column's heading, the methods in bold: those not ruled out as the best.
        findings: The results' warnings and notes, each naming its method unless all share it.

    `to_flat()` gives `<model>_<metric>` and `<model>_<data set>_<metric>`, each with `_low` and
    `_high`; and the number of `warnings`, if there are any.
    """

    _kind = "table"

    findings: tuple[Finding, ...]
    _printed_findings: Sequence[Finding]
    _columns: tuple[_Column, ...]
    # By method, how many seeds it has.
    _seeds: Mapping[str, str]
    _is_percent: bool
    _scope: str
    _caption: str
    _sentences: tuple[str, ...]

    @property
    def estimates(self) -> dict[str, dict[str, Estimate]]:
        return {column.heading: dict(column.estimates) for column in self._columns}

    @property
    def best(self) -> dict[str, tuple[str, ...]]:
        return {column.heading: column.best for column in self._columns}

    def to_latex(self) -> str:
        """The table without its caption. Any warning stands in its last rows.

        Returns:
            One `tabular`, which needs the booktabs package. With several columns of figures, each
            interval stands under its value, so that the table fits a page.

        >>> from honesteval import evaluate
        >>> "toprule" in table({"ours": evaluate([1, 0], [1, 0])}).to_latex()
        True
        """
        needs("formats")
        from ..formats.markup import to_booktabs
        from ..formats.plain_words import plain_warning

        whole, count = self._table(), len(self._seeds)
        methods, sizes = whole.rows[:count], whole.rows[count:]
        notes = [
            plain_warning(said) or said.text
            for said in paragraphs(self._printed_findings, only="warning")
        ]
        if len(self._columns) == 1:
            return to_booktabs(Table(whole.header, methods), footer=sizes, notes=notes)
        cells = list(zip(*(_cells(column, self._is_percent) for column in self._columns)))
        lead = len(whole.header) - len(self._columns)
        values = [
            [*row[:lead], *(cell.value for cell in line)] for row, line in zip(methods, cells)
        ]
        intervals = [[*[""] * lead, *(cell.interval for cell in line)] for line in cells]
        return to_booktabs(
            Table(whole.header, values), beneath=intervals, footer=sizes, notes=notes
        )

    def _methods(self) -> list[str]:
        return list(self._sentences)

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each cell, with shares as they are and not as percentages."""
        return [
            {"model": name, "dataset": column.dataset, "metric": column.metric.name}
            | flat_estimate(column.estimates[name])
            | {"is_best": name in column.best, "rows": column.sizes["test rows"]}
            for name in self._seeds
            for column in self._columns
        ]

    def _keyed_estimates(self) -> Iterator[tuple[Key, Estimate]]:
        for column in self._columns:
            yield from (((name, *column.path), cell) for name, cell in column.estimates.items())

    def _stored(self) -> dict[str, Any]:
        return {"cells": self.to_records(), "methods": self._methods()}

    def _key(self) -> tuple[object, ...]:
        return repr(self.to_dict()), self._is_percent

    def _table(self) -> Table:
        columns, seeds = self._columns, self._seeds
        has_seeds = set(seeds.values()) != {"1"}
        cells = zip(*(_cells(column, self._is_percent) for column in columns))
        rows = [
            [name, *[seeds[name]] * has_seeds, *(cell.on_one_line() for cell in line)]
            for name, line in zip(seeds, cells)
        ]
        for noun in dict.fromkeys(noun for column in columns for noun in column.sizes):
            sizes = (figures.tally(c.sizes[noun]) if noun in c.sizes else "" for c in columns)
            rows.append([noun, *[""] * has_seeds, *sizes])
        return Table(["", *["seeds"] * has_seeds, *(column.heading for column in columns)], rows)

    def _blocks(self) -> list[Block]:
        return [
            Heading(f"{figures.counted(len(self._seeds), 'method')}: {self._scope}"),
            self._table(),
            *paragraphs(self._printed_findings, only="warning"),
            Paragraph(self._caption),
        ]


def table(
    results: Mapping[str, Any],
    *,
    metrics: Iterable[str | Metric] | str | Metric | None = None,
    percent: bool = False,
) -> ResultsTable:
    """Set results side by side, with a row for each method and a column for each metric.

    Means over data sets get a column for each data set, and one for the mean. In each column, all
    that `compare_results` does not rule out as the best are bold.

    Args:
        results: 1 to 50 results by the method's name, as `compare_results` takes them.
        metrics: Names or objects. By default, the task's main metrics; or for data sets, the one
            that `compare_results` goes by.
        percent: Whether to write 91.2 for 0.912. What is no share, such as a cost, a log loss
            or a likelihood ratio, stays as it is.

    Returns:
        A `ResultsTable`. Its `to_latex()` is one booktabs `tabular`.

    >>> from honesteval import evaluate
    >>> y = [1, 0] * 20
    >>> runs = {"sharp": evaluate(y, y), "eager": evaluate(y, [1] * 40)}
    >>> table(runs, metrics=["accuracy", "recall"], percent=True).best
    {'accuracy': ('sharp',), 'recall': ('sharp', 'eager')}
    """
    named = _read_results(results)
    if not isinstance(percent, bool):
        raise InputError(f"percent is {quote(percent)}; give True or False.")
    means = read_means(named)
    first, *_ = means.values()
    asked = _read_metrics(metrics, first)
    columns, sentences = [], []
    for metric in asked:
        for dataset in (*first.datasets, None):
            parts = {name: _part(result, dataset) for name, result in named.items()}
            heading = _heading(first.metric(metric).title, dataset, first, len(asked))
            column, said = _column(heading, parts, metric, dataset)
            columns.append(column)
            sentences += said
    if len(set(headings := [column.heading for column in columns])) < len(columns):
        raise InputError(
            f"The columns would be {quote_all(headings, 20)}, with one heading twice. Rename the "
            "data set, or make a table for each metric."
        )
    caption = _caption(means, [first.metric(metric) for metric in asked], percent)
    opening = ["Results were evaluated with honesteval.", first.describe_datasets()]
    findings = {name: result.findings for name, result in named.items()}
    return ResultsTable(
        findings=tuple(gather(findings)),
        _printed_findings=said_once(findings),
        _columns=tuple(columns),
        _seeds={name: method.describe_seeds() for name, method in means.items()},
        _is_percent=percent,
        _scope=first.describe_rows(),
        _caption=caption,
        _sentences=tuple(dict.fromkeys([*opening, *_on_seeds(means), caption, *sentences])),
    )


def _read_results(results: Mapping[str, Any]) -> dict[str, Any]:
    is_dict = isinstance(results, Mapping) and not isinstance(results, Result)
    named = {str(name): result for name, result in results.items()} if is_dict else {}
    if not (named and len(results) == len(named) <= MAX_MODELS):
        fault = f"has the keys [{quote_all(results)}]" if is_dict else "is no dict"
        raise InputError(
            f"results {fault}; give a dict with 1 to {MAX_MODELS} methods' names as its keys."
        )
    return named


def _read_metrics(metrics: Any, means: Means) -> list[Any]:
    if metrics is None:
        task = means.runs[0][0].estimates.task
        main = [*task.columns, *["cost"] * bool(means.runs[0][0].costs)]
        return [means.default_metric] if means.datasets else main
    is_one = isinstance(metrics, str) or not isinstance(metrics, Iterable)
    asked = {means.metric(name).name: name for name in ([metrics] if is_one else metrics)}
    if not asked:
        raise InputError("metrics is empty; name one or more, such as ['macro_f1'].")
    return list(asked.values())


def _part(result: Any, dataset: str | None) -> Any:
    return (
        result.parts[dataset] if isinstance(result, DatasetMean) and dataset is not None else result
    )


def _heading(title: str, dataset: str | None, means: Means, metrics: int) -> str:
    if not means.datasets:
        return title
    return ("mean" if dataset is None else dataset) + (f" {title}" if metrics > 1 else "")


def _column(
    heading: str, results: Mapping[str, Any], metric: Any, dataset: str | None
) -> tuple[_Column, list[str]]:
    """With the sentences on how it was made."""
    means = means_of(next(iter(results.values())))
    best: tuple[str, ...] = ()
    is_exact = False
    if len(results) == 1:
        estimates, sentences = (
            dict.fromkeys(results, means[metric]),
            means.interval_sentences([metric]),
        )
    else:
        comparison = compare_results(results, metric=metric)
        estimates = {name: comparison.estimates[name] for name in results}
        sentences = [*comparison.interval_methods, *comparison.difference_methods]
        is_exact = any(pair.exact_p is not None for pair in comparison.paired.values())
        sign = -1 if comparison.measure.lower_is_better else 1
        # An undefined value or an infinite loss has no interval to be ruled out by.
        best = tuple(
            n for n in results if n in comparison.contenders and sign * estimates[n].value > -inf
        )
    if dataset is not None:  # the mean's column speaks for every data set, and names each
        sentences = [_MCNEMAR] * is_exact
    sizes = {"test rows": means.rows}
    if not means.datasets:
        run = means.runs[0][0].estimates
        classes = run.task.sizes(run.evidence.counts)
        sizes |= {"test positives": classes["positives"]} if "positives" in classes else {}
        sizes |= {"test groups": run.evidence.design.groups} if run.evidence.is_grouped else {}
        if run.evidence.counts.is_weighted:
            sizes["effective rows"] = round(effective_size(run.evidence.counts))
    return _Column(heading, means.metric(metric), dataset, estimates, best, sizes), sentences


def _is_share(metric: Metric) -> bool:
    return metric.bounds[1] == 1 and not metric.is_money


def _cells(column: _Column, is_percent: bool) -> list[_Cell]:
    """All with one number of decimals: enough to tell the ends of each interval apart."""
    scale, fewest = (100, 1) if is_percent and _is_share(column.metric) else (1, 3)
    figures_of = {
        n: (e.value * scale, e.low * scale, e.high * scale) for n, e in column.estimates.items()
    }
    digits = max(_digits(*scaled, fewest, scale) for scaled in figures_of.values())
    cells = []
    for name, scaled in figures_of.items():
        value, low, high = (f"{round(x, digits) + 0.0:,.{digits}f}" for x in scaled)
        value = figures.UNDEFINED if isnan(scaled[0]) else value
        interval = "" if isnan(scaled[1]) else f"[{low}, {high}]"
        cells.append(_Cell(Bold(value) if name in column.best else value, interval))
    return cells


def _digits(value: float, low: float, high: float, fewest: int, scale: float) -> int:
    """Rounding may neither close an interval, nor make a value look like none or all."""

    def is_faithful(digits: int) -> bool:
        is_closed = isfinite(low) and round(low, digits) == round(high, digits)
        rounded = round(value, digits)
        return not (is_closed or (abs(rounded) in (0, scale) and abs(rounded - value) > 1e-10))

    return next(filter(is_faithful, range(fewest, _MOST_DIGITS)), _MOST_DIGITS)


def _on_seeds(means: Mapping[str, Means]) -> list[str]:
    if not any(method.has_seeds for method in means.values()):
        return []
    names: dict[str, list[str]] = {}
    for name, method in means.items():
        if method.has_seeds:
            names.setdefault(method.describe_seeds(), []).append(name)
    seeded = (f"{count} seeds for {figures.listed(holders)}" for count, holders in names.items())
    return [f"Figures are means over {', and over '.join(seeded)}."]


def _on_weights(counts: ConfusionCounts) -> list[str]:
    if not counts.is_weighted:
        return []
    share = getattr(counts, "prevalence", None)
    how = f" to a prevalence of {figures.percent(share)}" if share else ""
    return [f"Rows are weighted{how}, so figures go by weight, and not by the count of rows."]


def _caption(means: Mapping[str, Means], metrics: Sequence[Metric], is_percent: bool) -> str:
    first, *_ = means.values()
    shown = figures.listed([metric.title for metric in metrics])
    shares = [metric.title for metric in metrics if is_percent and _is_share(metric)]
    unit = " in percent" if len(shares) == len(metrics) else ""
    luck = "the test rows" + " and of the seeds" * any(
        method.has_seeds for method in means.values()
    )
    sentences = [
        f"Cells give {shown}{unit}, with {figures.percent(first.level)} intervals for the luck "
        f"of {luck}."
    ]
    if shares and not unit:
        sentences.append(f"Figures are in percent for {figures.listed(shares)}.")
    if lower := [metric.title for metric in metrics if metric.lower_is_better]:
        sentences.append(f"Lower is better for {figures.listed(lower)}.")
    sentences += first.merged([_on_weights(seeds[0].counts) for seeds in first.runs])
    if len(means) > 1:
        sentences.append("In each column, those that are not ruled out as the best are marked.")
    if single := [name for name, method in means.items() if method.has_single_fits]:
        who = "Each model" if len(single) == len(means) else figures.listed(single)
        verb = "were" if 1 < len(single) < len(means) else "was"
        sentences.append(f"{who} {verb} fitted once, which leaves out the luck of the seed.")
    return " ".join(sentences)
