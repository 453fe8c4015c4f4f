"""Two models on the same rows: is the difference more than luck?"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any, SupportsFloat

from ._core.assess import assess
from ._core.catalogue import ROC_AUC, TWO_CLASSES, find
from ._core.costs import Costs, read_costs
from ._core.evidence import Settings, of_rows
from ._core.intake import read_columns
from ._core.layout import counts_behind, describe_rows, scoreboard
from ._core.metric import Metric
from ._core.paired import Paired, Rival
from ._core.records import defined, flat_counts
from ._core.trivial import Baselines
from ._core.value import Value
from ._inputs.arguments import quote, quote_all, read_choice, read_level
from ._inputs.classes import find_positive
from ._inputs.labels import Label
from ._render import Shown, figures
from ._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ._stats.auc import AUC_METHODS
from .counts import Outcome, per_class
from .errors import InputError
from .findings import Finding
from .intervals import Estimate
from .thresholds import guarded_value, positive_for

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
    counts: Mapping[str, Outcome]
    findings: tuple[Finding, ...]
    costs: Costs | None
    _sizes: Outcome
    # Rows that only the first model got right, and only the second.
    _disputed: tuple[float, float] | None

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each model, and one for the difference."""
        negatives, positives = per_class(self._sizes)
        blank = dict.fromkeys(flat_counts(self._sizes))
        return [
            {
                "model": name,
                "metric": self.metric,
                **{end: defined(getattr(estimate, end)) for end in ("value", "low", "high")},
                "positives": positives.positives,
                "negatives": negatives.positives,
                **(flat_counts(self.counts[name]) if name in self.counts else blank),
            }
            for name, estimate in self._lines()
        ]

    def _lines(self) -> list[tuple[str, Estimate]]:
        return [*self.estimates.items(), (" minus ".join(self.estimates), self.difference)]

    def _metric(self) -> Metric:
        return find(self.metric, TWO_CLASSES.metrics(self.costs, scores=True))

    def _sentence(self) -> str:
        first, second = self.estimates
        gap, title = self.difference, self._metric().title
        if isnan(gap.low):
            return f"No winner is shown: on these counts the difference in {title} has no interval."
        measured = f"{first} minus {second} is {gap}"
        if self.p_value is not None:
            test = "DeLong" if self._metric().of_scores else "McNemar"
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
        for row, name in zip(rows, self.estimates):
            row[2] = counts_behind(self._metric(), self.counts.get(name, self._sizes))
        interval = f"{figures.percent(self.difference.level)} interval"
        blocks: list[Block] = [
            Heading(f"{first} against {second}: {describe_rows(self._sizes)}"),
            *(Paragraph(str(f), f.severity == "warning") for f in self.findings),
            Paragraph(self._sentence()),
            Table(["", self._metric().title, "counts", interval], rows),
        ]
        if self._disputed:
            rules = Baselines([(self._sizes, self._sizes)]).standings()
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
        axis = f"difference in {self._metric().title}"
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
    weights: Any = None,
    prevalence: float | None = None,
    groups: Any = None,
    labels: Any = None,
    invalid: str = "refuse",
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
    chosen = _read_metric(metric, costs, method, scores is not None, has_counts)
    cuts = {} if thresholds is None else _read_pair(thresholds, "thresholds", list(models))
    for threshold in cuts.values():
        positive = positive_for(threshold, positive)
    titles = {name: f"{kind}[{quote(name)}]" for name in models}
    columns = {titles[name]: column for name, column in models.items()}
    given = (columns, {}) if scores is None else ({}, columns)
    blank, said, scored = read_columns(
        y_true,
        *given,
        positive=positive,
        labels=labels,
        groups=groups,
        weights=weights,
        prevalence=prevalence,
        invalid=invalid,
    )
    rows = {name: blank.answered(said.get(key), scored.get(key)) for name, key in titles.items()}
    for name, threshold in cuts.items():
        cut = guarded_value(threshold, rows[name].ranks, f"thresholds[{quote(name)}]")
        rows[name] = rows[name].cut(cut)
    settings = Settings(level=level, costs=costs, method=method)
    assessed = {name: assess(of_rows(own), settings, name) for name, own in rows.items()}
    first, second = (Rival(own.estimates, chosen) for own in assessed.values())
    if not blank.task.is_binary:
        find_positive(blank.task.labels, None)
    pair, (one, other) = Paired(first, second, may_draw=True), models
    return Comparison(
        metric=chosen.name,
        difference=pair.estimate(level),
        winner=one
        if pair.first_leads(level)
        else other
        if Paired(second, first, may_draw=True).first_leads(level)
        else None,
        p_value=pair.p_value(level),
        estimates={name: own.estimates[chosen.name] for name, own in assessed.items()},
        counts={name: own.counts for name, own in assessed.items() if has_counts},
        findings=tuple(
            replace(finding, message=f"For {name}: {finding.message}")
            for name, own in assessed.items()
            for finding in own.findings
        ),
        costs=costs,
        _sizes=blank.outcome,
        _disputed=pair.disputed() if has_counts else None,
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
    name: str | None, costs: Costs | None, method: str, has_scores: bool, has_counts: bool
) -> Metric:
    if name is None:
        name = ROC_AUC.name if not has_counts else "cost" if costs else TWO_CLASSES.headline
    metric = find(name, [*TWO_CLASSES.metrics(costs), *([ROC_AUC] if has_scores else [])], "metric")
    if not has_counts and (costs or metric.ratio):
        raise InputError(
            f"{'costs' if costs else f'metric={name!r}'} cannot be used on scores alone. "
            "Pass thresholds= too."
        )
    if method == "delong" and metric is not ROC_AUC:
        raise InputError(
            f"method 'delong' tests ROC AUC, but metric is {name!r}. Leave method out."
        )
    return metric
