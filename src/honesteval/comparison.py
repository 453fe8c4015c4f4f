"""Two models on the same rows: is the difference more than luck?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from math import fsum, inf, isnan, nan
from operator import add, sub
from typing import Any, SupportsFloat

from ._core.metric import RATIOS, Costs, range_of, ratio_of, read_costs, title_of, value_of
from ._core.task import Task, make_task
from ._core.trivial import Baselines, counts_behind, defined, describe_rows, scoreboard
from ._core.value import Value
from ._inputs.arguments import quote, quote_all, read_choice, read_level
from ._inputs.classes import settle_classes
from ._inputs.columns import Column, check_aligned, check_has_rows, check_lengths, plain
from ._inputs.labels import Coded, Label, read_labels
from ._inputs.scores import read_scores
from ._render import Shown, figures
from ._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ._stats.auc import AUC_METHODS, Spread, auc_limits, standard_error
from ._stats.distributions import binomial_tail, normal_tail
from ._stats.scores import place
from ._stats.two_classes import one_model, paired_limits
from .counts import Counts, make_counts
from .errors import InputError
from .findings import Finding, of_scores
from .intervals import Estimate, Estimates
from .intervals.estimate import bounded
from .ranking import Ranking, rank_rows
from .thresholds import cut_scores, guarded_value, positive_for

__all__ = ["Comparison", "compare"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Shown, Value):
    """`difference` is the first model's metric minus the second's.

    `winner` is None unless the difference's interval excludes zero. `counts` is
    empty for scores without thresholds.
    """

    metric: str
    difference: Estimate
    winner: str | None
    p_value: float | None
    estimates: Mapping[str, Estimate]
    counts: Mapping[str, Counts]
    findings: tuple[Finding, ...]
    costs: Costs | None
    _nobody: Counts
    # Rows that only the first model got right, and only the second.
    _disputed: tuple[int, int] | None

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each model, and one for the difference."""
        blank = dict.fromkeys(self._nobody.to_dict())
        return [
            {
                "model": name,
                "metric": self.metric,
                **{end: defined(getattr(estimate, end)) for end in ("value", "low", "high")},
                "positives": self._nobody.positives,
                "negatives": self._nobody.negatives,
                **(self.counts[name].to_dict() if name in self.counts else blank),
            }
            for name, estimate in self._lines()
        ]

    def _lines(self) -> list[tuple[str, Estimate]]:
        return [*self.estimates.items(), (" minus ".join(self.estimates), self.difference)]

    def _title(self) -> str:
        return "cost per row" if self.metric == "cost" else title_of(self.metric)

    def _sentence(self) -> str:
        first, second = self.estimates
        gap, title = self.difference, self._title()
        if isnan(gap.low):
            return f"No winner is shown: on these counts the difference in {title} has no interval."
        measured = f"{first} minus {second} is {gap}"
        if self.p_value is not None:
            test = "McNemar" if self.metric == "accuracy" else "DeLong"
            measured += f"; {test}'s {figures.p_value(self.p_value)}"
        if self.winner is None:
            return f"No winner is shown on {title}: {measured}. Either could be the better one."
        return f"The winner on {title} is {self.winner}: {measured}."

    def _blocks(self) -> list[Block]:
        first, second = self.estimates
        rows = [
            [name, figures.ratio(e.value), "", figures.span(e.low, e.high)]
            for name, e in self._lines()
        ]
        for row, (name, estimate) in zip(rows, self.estimates.items()):
            row[2] = counts_behind(self.metric, estimate, self.counts.get(name, self._nobody))
        interval = f"{figures.percent(self.difference.level)} interval"
        blocks: list[Block] = [
            Heading(f"{first} against {second}: {describe_rows(self._nobody)}"),
            *(Paragraph(str(finding), True) for finding in self.findings),
            Paragraph(self._sentence()),
            Table(["", self._title(), "counts", interval], rows),
        ]
        if self._disputed:
            rules = Baselines([(self._nobody, self._nobody)]).standings()
            only_first, only_second = self._disputed
            remark = (
                f"They disagree on {figures.counted(only_first + only_second, 'row')}: {first} is "
                f"right on {only_first:,} of them and {second} on {only_second:,}."
            )
            priced = f" Here {self.costs}." if self.costs else ""
            blocks += [
                scoreboard([*rules, *self.counts.items()], self.costs),
                Paragraph(remark + priced),
            ]
        return blocks

    def _charts(self) -> list[Chart]:
        name, gap = self._lines()[-1]
        row = Range(name, f"{gap:.3f}", gap.value, gap.low, gap.high, [("no difference", 0.0)])
        axis = f"difference in {self._title()}"
        return [Ranges("The difference", self._sentence(), axis, "difference", [row])]


def compare(
    y_true: Any,
    predictions: Mapping[str, Any] | None = None,
    *,
    scores: Mapping[str, Any] | None = None,
    thresholds: Mapping[str, SupportsFloat] | None = None,
    metric: str | None = None,
    positive: Label = None,
    costs: Costs | None = None,
    level: float = 0.95,
    method: str = "beta",
) -> Comparison:
    """Compare two models' predictions, or scores, row by row.

    `metric` defaults to "roc_auc" for scores without thresholds, else to "cost" with
    costs, else to "f1". `method="delong"` gives the published test for ROC AUC.

    >>> y = [1, 0] * 20
    >>> compare(y, {"sharp": y, "idle": [0] * 40}, metric="accuracy").winner
    'sharp'
    """
    level, costs = read_level(level), read_costs(costs)
    if (predictions is None) == (scores is None) or (scores is None and thresholds is not None):
        raise InputError("Pass either predictions, or scores= with or without thresholds=.")
    kind = "predictions" if scores is None else "scores"
    models = _read_pair(predictions if scores is None else scores, kind)
    method = read_choice(method, "method", AUC_METHODS)
    has_counts = scores is None or thresholds is not None
    metric = _read_metric(metric, costs, method, scores is not None, has_counts)
    cuts = {} if thresholds is None else _read_pair(thresholds, "thresholds", list(models))
    for threshold in cuts.values():
        positive = positive_for(threshold, positive)
    titles = {name: f"{kind}[{quote(name)}]" for name in models}
    check_aligned(y_true=y_true, **{titles[name]: models[name] for name in models})
    truth = read_labels(y_true, "y_true")
    read = read_labels if scores is None else read_scores
    columns: dict[str, Any] = {name: read(models[name], titles[name]) for name in models}
    check_lengths(y_true=len(truth), **{titles[name]: len(columns[name]) for name in models})
    check_has_rows(len(truth), "y_true", kind)
    classes = set(settle_classes(None, y_true=truth.values))
    for name in models if scores is None else ():
        classes.update(
            settle_classes(None, y_true=truth.values, **{titles[name]: columns[name].values})
        )
    task = make_task(classes, positive, two_only=True)
    pair = task.positive, task.negative
    rankings = {name: rank_rows(truth, columns[name], *pair) for name in models if scores}
    predicted: dict[str, Coded] = {} if rankings else columns
    for name, threshold in cuts.items():
        value = guarded_value(threshold, rankings[name], f"thresholds[{quote(name)}]")
        predicted[name] = cut_scores(columns[name], value, *pair)
    is_positive = truth.flags(task.positive)
    nobody = Counts(tp=0, fp=0, fn=is_positive.count(1), tn=is_positive.count(0))
    cells = _paired_cells(is_positive, predicted, task) if predicted else None
    counts = dict(zip(predicted, _own_counts(cells))) if cells else {}
    disputed = (cells[1] + cells[5], cells[2] + cells[6]) if cells else None
    p_value = None
    if metric == "roc_auc" or cells is None:
        estimates = {name: r.roc_auc_interval(level, method) for name, r in rankings.items()}
        difference, p_value = _auc_difference(
            is_positive, list(columns.values()), list(rankings.values()), level, method
        )
    else:
        estimates = {name: Estimates(c, level, costs)[metric] for name, c in counts.items()}
        difference = _count_difference(metric, cells, costs, level)
        if metric == "accuracy" and disputed:
            p_value = min(2 * binomial_tail(max(disputed), min(disputed), 0.5), 1.0)
    order = list(models)[:: -1 if metric == "cost" else 1]
    winner = order[0] if difference.low > 0 else order[1] if difference.high < 0 else None
    noted = tuple(
        Finding(finding.code, finding.severity, f"For {name}: {finding.message}")
        for name, ranking in rankings.items()
        for finding in of_scores(ranking, level)
    )
    return Comparison(
        metric=metric,
        difference=difference,
        winner=winner,
        p_value=p_value,
        estimates=estimates,
        counts=counts,
        findings=noted,
        costs=costs,
        _nobody=nobody,
        _disputed=disputed,
    )


def _read_pair(given: Any, name: str, names: Sequence[str] = ()) -> dict[str, Any]:
    keys = list(map(str, given)) if isinstance(given, Mapping) else []
    if len(set(keys)) != 2 or len(keys) != 2 or (names and set(keys) != set(names)):
        wanted = f"the names {quote_all(names)}" if names else "exactly two models' names"
        found = (
            f"has the keys [{quote_all(keys)}]" if keys else f"is of type {type(given).__name__}"
        )
        raise InputError(f"{name} {found}; give a dict with {wanted} as its keys.")
    by_name = dict(zip(keys, given.values()))
    return {key: by_name[key] for key in names or keys}


def _read_metric(
    metric: str | None, costs: Costs | None, method: str, has_scores: bool, has_counts: bool
) -> str:
    if metric is None:
        metric = "roc_auc" if not has_counts else "cost" if costs else "f1"
    if not has_counts and (costs or metric in RATIOS):
        raise InputError(
            f"{'costs' if costs else f'metric={metric!r}'} cannot be used on scores alone. "
            "Pass thresholds= too."
        )
    read_choice(metric, "metric", [*RATIOS, *["cost"] * bool(costs), *["roc_auc"] * has_scores])
    if method == "delong" and metric != "roc_auc":
        raise InputError(
            f"method 'delong' tests ROC AUC, but metric is {metric!r}. Leave method out."
        )
    return metric


def _paired_cells(is_positive: bytes, predicted: Mapping[str, Coded], task: Task) -> list[int]:
    """Positives that both, only a, only b and neither got right; then negatives."""
    seen = Counter(zip(is_positive, *map(task.indexes, predicted.values())))
    return [
        seen[y, a, b] for y in (1, 0) for a, b in ((y, y), (y, 1 - y), (1 - y, y), (1 - y, 1 - y))
    ]


def _own_counts(cells: Sequence[int]) -> list[Counts]:
    columns = [[rows] for rows in cells]
    return [make_counts(rows for (rows,) in one_model(columns, own)) for own in (1, 2)]


def _count_difference(
    metric: str, cells: Sequence[int], costs: Costs | None, level: float
) -> Estimate:
    first, second = (value_of(metric, counts, costs) for counts in _own_counts(cells))
    limits = nan, nan
    if not isnan(first - second):
        limits = paired_limits(ratio_of(metric, costs), cells, level, metric == "cost")
    lowest, highest = range_of(metric, costs)
    interval = bounded(first - second, limits, (lowest - highest, highest - lowest))
    return Estimate(*interval, None, None, level, "paired tilted Dirichlet")


def _auc_difference(
    is_positive: bytes,
    scores: Sequence[Column],
    rankings: Sequence[Ranking],
    level: float,
    method: str,
) -> tuple[Estimate, float | None]:
    value = rankings[0].roc_auc() - rankings[1].roc_auc()
    title = f"paired {AUC_METHODS[method]}"
    if isnan(value):
        return Estimate(nan, nan, nan, None, None, level, title), None
    spreads = []
    for flag, sign in ((1, 1), (0, -1)):
        chosen = [label == flag for label in is_positive]
        doubled = []
        for column, ranking in zip(scores, rankings):
            own, other = (ranking._positives, ranking._negatives)[::sign]
            # Twice the rows of the other class that each score outscores.
            outscored = dict(zip(own.values, map(add, *place(own, other))))
            doubled.append(map(outscored.__getitem__, compress(plain(column), chosen)))
        scale = sign / (2 * other.rows)
        squares = fsum([(gap * scale - value) ** 2 for gap in map(sub, *doubled)])
        spreads.append(Spread(sum(chosen), squares))
    interval = auc_limits(value, spreads[0], spreads[1], level, method, lowest=-1.0)
    error = standard_error(*spreads)
    p_value = None
    if method == "delong" and not isnan(error):
        p_value = 2 * normal_tail(abs(value) / error if error else inf if value else 0)
    return Estimate(*interval, None, None, level, title), p_value
