"""A model's reports, period after period, against the one saved at its release."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import isnan, nan
from typing import Any

from .._assessment.groups import groups_of, too_few_groups
from .._assessment.metric import Metric
from .._assessment.tables import flat_counts, raw_counts
from .._figures import amount, counted, listed, opened, percent, ratio, tally
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label
from .._storage import needs_test_of_false_alarms
from .._text import Block, Bold, Chart, Heading, Paragraph, Plot, Series, Table
from ..errors import InputError
from ..findings import Finding, concerning, only_warnings, paragraphs
from ..intervals import Estimate, estimate
from ..metrics import RECALL, SPECIFICITY
from ..report import Evaluation
from ..result import Key, Result, defined, jsonable
from .alerts import WINDOWS, Alert, alerts, pooled_value
from .change import (
    check_alike,
    check_is_report,
    describe_prices,
    in_words,
    later_warnings,
    share_name,
)
from .change_tests import Line, cost_line, mean_line, share_lines
from .segments import Segments

_NOT_TESTED = "not tested"
_MOST_NAMED = 4
# As in 2026-02, 2026-W05, 2026Q1 and any date or time.
_YEAR_FIRST = re.compile(r"\d{4}[-/_Q][-/_ WQT\d:.+]+")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Monitoring(Result):
    """What `monitor` returns. It prints one row a period, and has a chart for each metric.

    It has one record for each period and metric. Its JSON holds those, the answer and the warnings.

    Attributes:
        worse: From each period that raises an alert to the names of the metrics that are shown
            to be worse than at release. It is empty, and so false, if there is none.
        shares_moved: In the same way, the classes whose share is shown to have changed.
        tested: From every period to the names of the metrics that could be tested in it.
        release: The report that the periods are set against.
        periods: Each period's report, from the earliest.
        findings: The warnings of all the reports, each kind once. Those that only say a period was
            quiet, such as "one-class", are left out.
    """

    _kind = "monitoring"

    release: Evaluation
    _periods: tuple[Hashable, ...]
    _reports: tuple[Evaluation, ...]

    @cached_property
    def _at_release(self) -> dict[str, Line]:
        """The release alone decides which metrics share the risk, so no later period can."""
        return _steady_lines(self.release, self.release)

    @cached_property
    def _lines(self) -> dict[str, dict[int, Line]]:
        """By metric, then by the position of each period that it is tested in."""
        lines: dict[str, dict[int, Line]] = {name: {} for name in self._at_release}
        for position, report in enumerate(self._reports):
            for name, line in _steady_lines(self.release, report).items():
                lines[name][position] = line
        return lines

    @cached_property
    def _shares(self) -> dict[Label, dict[int, Line]]:
        labels = {jsonable(label): label for label in self.release.per_class}
        lines: dict[Label, dict[int, Line]] = defaultdict(dict)
        for position, report in enumerate(self._reports):
            for label, line in share_lines(self.release, report).items():
                if _supports_claims(self.release, report) and _has_limits(line):
                    lines[labels.get(jsonable(label), self.release.positive)][position] = line
        return dict(lines)

    @cached_property
    def _groups(self) -> list[float | None]:
        return [groups_of(report.estimates) for report in self._reports]

    def _alerts(self, lines: Mapping[int, Line], direction: int, tests: int) -> dict[int, Alert]:
        risk = (1 - self.release.level) / tests
        return alerts(lines, direction, risk, self._groups, groups_of(self.release.estimates))

    @cached_property
    def _worse(self) -> dict[str, dict[int, Alert]]:
        return {
            name: self._alerts(self._lines[name], line.worsening, len(self._at_release))
            for name, line in self._at_release.items()
        }

    @cached_property
    def _moved(self) -> dict[Label, dict[int, Alert]]:
        tests = 2 * (len(self.release.per_class) or 1)
        return {
            label: self._alerts(lines, 1, tests) | self._alerts(lines, -1, tests)
            for label, lines in self._shares.items()
        }

    def _by_period(self, by_name: Mapping[Any, Mapping[int, object]]) -> dict[Any, tuple[Any, ...]]:
        return {
            period: tuple(name for name, positions in by_name.items() if position in positions)
            for position, period in enumerate(self._periods)
        }

    @property
    def periods(self) -> dict[Any, Evaluation]:
        return dict(zip(self._periods, self._reports))

    @property
    def tested(self) -> dict[Any, tuple[str, ...]]:
        return self._by_period(self._lines)

    @property
    def worse(self) -> dict[Any, tuple[str, ...]]:
        return {period: names for period, names in self._by_period(self._worse).items() if names}

    @property
    def shares_moved(self) -> dict[Any, tuple[Label, ...]]:
        return {period: moved for period, moved in self._by_period(self._moved).items() if moved}

    @property
    def findings(self) -> tuple[Finding, ...]:
        by_code: dict[str, dict[int, Finding]] = defaultdict(dict)
        for position, report in enumerate(self._reports):
            for finding in later_warnings(report):
                by_code[finding.code].setdefault(position, finding)
        findings = [
            concerning("At release", finding) for finding in only_warnings(self.release.findings)
        ]
        for by_position in by_code.values():
            latest, others = max(by_position), len(by_position) - 1
            also = f", as in {counted(others, 'earlier period')}" if others else ""
            findings.append(concerning(f"In {self._name(latest)}{also}", by_position[latest]))
        return tuple(findings)

    def _name(self, position: int) -> str:
        """As a sentence names a period."""
        period = self._periods[position]
        return f"period {period}" if str(period).isdigit() else str(period)

    def _when(self, window: Sequence[int]) -> str:
        first, last = self._name(window[0]), self._name(window[-1])
        return f"From {first} to {last}" if len(window) > 1 else f"In {last}"

    def _evidence(self, name: str, lines: Mapping[int, Line], alert: Alert) -> str:
        pooled = [lines[position] for position in alert.window]
        return f"{self._when(alert.window)}, {in_words(name, pooled, alert.value, 'at release')}."

    def _since_when(self, positions: Iterable[int]) -> str:
        first, *later = sorted(positions)
        seen = f"first seen in {self._name(first)}"
        if len(later) < 2:
            return seen + "".join(f", and again in {self._name(position)}" for position in later)
        return f"{seen}, and again in {counted(len(later), 'period')} up to {self._name(later[-1])}"

    def _answer(self) -> str:
        if worse := {name: alerted for name, alerted in self._worse.items() if alerted}:
            evidence = (self._evidence(n, self._lines[n], a[min(a)]) for n, a in worse.items())
            seen = self._since_when(set().union(*worse.values()))
            return f"The model got worse: {seen}. {' '.join(evidence)} That is too much to be luck."
        if not (tested := {name: lines for name, lines in self._lines.items() if lines}):
            return f"No period could be tested. {too_few_groups(self.release.estimates)}".strip()
        name, lines = next(iter(tested.items()))
        overall = self._evidence(name, lines, Alert([*lines], pooled_value([*lines.values()])))
        return (
            f"The model is not shown to have got worse. {overall} Any step for the worse could "
            "be luck so far. A small real one can take many periods to show."
        )

    def _on_shares(self) -> list[str]:
        if not (moved := {label: alerted for label, alerted in self._moved.items() if alerted}):
            return []
        evidence = [
            self._evidence(share_name(self.release, label), self._shares[label], a[min(a)])
            for label, a in sorted(moved.items(), key=lambda item: min(item[1]))[:_MOST_NAMED]
        ]
        if (more := len(moved) - _MOST_NAMED) > 0:
            evidence.append(f"{counted(more, 'more class', 'more classes')} moved too.")
        seen = self._since_when(set().union(*moved.values()))
        return [f"The class shares have moved: {seen}. {' '.join(evidence)}"]

    def _bad_news(self) -> Iterable[str]:
        if self.worse or not any(self._lines.values()):
            return [self._answer()]
        if not self.tested[self._periods[-1]]:
            return [f"Nothing could be tested in the latest period, {self._periods[-1]}."]
        return []

    @cached_property
    def _absent(self) -> list[list[Label]]:
        """For each period, the classes that it lacks and the release had."""
        at_release = set(map(jsonable, _classes_with_rows(self.release, RECALL)))
        return [
            [label for label in report.per_class if jsonable(label) in lacking]
            for report in self._reports
            for lacking in [at_release - set(map(jsonable, _classes_with_rows(report, RECALL)))]
        ]

    def _table(self) -> Table:
        def counts(report: Evaluation) -> Iterable[str]:
            return map(tally, raw_counts(report.counts.rows))

        def cell(name: str, position: int) -> str:
            if position not in self._lines[name]:
                return _NOT_TESTED
            value = ratio(self._lines[name][position].now.value)
            return Bold(value) if position in self._worse[name] else value

        titles = [line.metric.title for line in self._at_release.values()]
        header = ["", *self.release.estimates.task.cell_names, *titles]
        values = [ratio(line.then.value) for line in self._at_release.values()]
        rows = [
            [f"release{' (s)' * self.release.counts.is_estimated}", *counts(self.release), *values]
        ]
        for position, (period, report) in enumerate(zip(self._periods, self._reports)):
            name = f"{period}{' (s)' * report.counts.is_estimated}"
            rows.append([name, *counts(report), *(cell(n, position) for n in self._lines)])
        if any(self._absent):
            header.append(_NOT_TESTED)
            for row, absent in zip(rows, [[], *self._absent]):
                named = f"class {quote_all(absent)}" if absent else ""
                row.append(f"{len(absent):,} classes" if len(absent) > 1 else named)
        return Table(header, rows)

    def _remarks(self) -> Iterator[str]:
        if self.worse:
            yield (
                "A figure stands out where that period, alone or with those just before it, is "
                "shown to be worse than the release."
            )
        if self._at_release:
            yield (
                "However long this runs, the chance of ever calling an unchanged model worse is "
                f"about {percent(1 - self.release.level)} at most."
            )
        if "cost" in self._lines:
            yield "Cost is per row, as it would be with the release's class shares and prices."
            if self._lines["cost"].keys() - self._lines.get("recall", self._lines["cost"]).keys():
                yield "Where there are no positives, misses are taken to cost what they did before."
            yield from describe_prices(self.release, self._reports[-1], "in the latest period")
        elif any(report.costs for report in self._reports) and not self.release.costs:
            yield "The release has no costs, so cost is left out."
        if any(len(lines) < len(self._periods) for lines in self._lines.values()):
            yield f"A figure is {_NOT_TESTED} where a period lacks {' or '.join(self._wants())}."
        if any(self._absent):
            labels = dict.fromkeys(label for absent in self._absent for label in absent)
            yield (
                f"Where a period has no rows of a class ({quote_all(labels)}), that class is taken "
                "to do as it did at release."
            )
        tables = [report.counts for report in (self.release, *self._reports)]
        if any(table.is_estimated for table in tables):
            yield "For a sample (s), the counts are the labelled rows, and the rest are estimates."
        elif any(table.is_weighted for table in tables):
            yield "The counts are rows, and the other figures go by weight."

    def _wants(self) -> list[str]:
        """What the periods that are not fully tested would need."""
        needs: dict[str, None] = {}
        for position, report in enumerate(self._reports):
            for name in (name for name, lines in self._lines.items() if position not in lines):
                if too_few_groups(report.estimates):
                    needs["enough groups"] = None
                elif name not in report and name in ("cost", "roc_auc"):
                    needs["prices" if name == "cost" else "scores"] = None
                else:
                    needs["the rows for it"] = None
        return list(needs)

    def _blocks(self) -> list[Block]:
        periods = counted(len(self._periods), "period")
        remarks = " ".join(self._remarks())
        return [
            Heading(f"{self.release.name}: {periods} since its release"),
            *map(Paragraph, [self._answer(), *self._on_shares()]),
            *paragraphs(self.findings),
            self._table(),
            *([Paragraph(remarks)] if remarks else []),
        ]

    def _charts(self) -> list[Chart]:
        return [self._chart(name) for name, lines in self._lines.items() if lines]

    def _chart(self, name: str) -> Plot:
        """An axis always reaches 0, so a figure near 1 is easier to read as a difference."""
        title, release = self._at_release[name].metric.title, self._at_release[name].then.value
        figures = [self._figure(name, position) for position in range(len(self._periods))]
        points = [(number, figure.value - release) for number, figure in enumerate(figures, 1)]
        limits = [(figure.low - release, figure.high - release) for figure in figures]
        legend = f"period, {percent(self.release.level)} interval"
        if self._at_release[name].metric.is_money:
            # A small period's cost has a huge upper limit, which would flatten the whole line.
            top = 2 * max(release, *(line.now.value for line in self._lines[name].values()))
            if top and any(high > top for _, high in limits):
                limits = [(low, min(high, top)) for low, high in limits]
                legend += f", cut off at {amount(top)}"
        series = [
            Series(f"release ({ratio(release)})", [(0, 0), (len(points), 0)], is_reference=True),
            Series(legend, points, band=limits),
        ]
        if alerted := list(self._worse[name]):
            marks = [points[position] for position in alerted]
            series.append(Series("shown to be worse", marks, bars=[(nan, nan)] * len(marks)))
        about = f"It is shown to be worse in {len(alerted):,} of {counted(len(points), 'period')}."
        axis = f"period, from {self._periods[0]} to {self._periods[-1]}"
        heading = f"{opened(title)} against the release"
        return Plot(heading, about, axis, "change since release", series, name=name)

    def _figure(self, name: str, position: int) -> Estimate:
        line = self._lines[name].get(position)
        return line.now if line else estimate(nan, None, self.release.level, _NOT_TESTED)

    def to_records(self) -> list[dict[str, Any]]:
        """For each period and metric: its value as tested, the limits, any alert, and the counts.

        An alert gives how many of the latest periods it rests on, and their pooled value.
        """
        records = []
        for position, (period, report) in enumerate(zip(self._periods, self._reports)):
            for name, at_release in self._at_release.items():
                figure, alert = self._figure(name, position), self._worse[name].get(position)
                records.append(
                    {"period": period, "metric": name, "release": at_release.then.value}
                    | {end: defined(getattr(figure, end)) for end in ("value", "low", "high")}
                    | {"is_tested": position in self._lines[name], "is_worse": bool(alert)}
                    | {"pooled_periods": alert and len(alert.window)}
                    | {"pooled_value": alert and alert.value, **flat_counts(report.counts)}
                )
        return records

    def _stored(self) -> dict[str, Any]:
        def by_period(names: Mapping[Any, Iterable[Any]], key: str) -> list[dict[str, Any]]:
            return [{"period": _stored_period(p), key: list(of)} for p, of in names.items()]

        return {
            "sentence": " ".join([self._answer(), *self._on_shares()]),
            "level": self.release.level,
            "release": flat_counts(self.release.counts),
            "worse": by_period(self.worse, "metrics"),
            "shares_moved": by_period(self.shares_moved, "classes"),
            "records": [
                row | {"period": _stored_period(row["period"])} for row in self.to_records()
            ],
        }

    def _keyed_estimates(self) -> Iterator[tuple[Key, Estimate]]:
        """Of the latest period, as a tracker keeps the earlier ones itself."""
        return (((name,), self._figure(name, len(self._periods) - 1)) for name in self._lines)

    def _keyed_figures(self) -> Iterator[tuple[Key, float]]:
        totals = {"periods": self._periods, "worse": self.worse, "shares_moved": self.shares_moved}
        yield from (((name,), len(periods)) for name, periods in totals.items())
        yield from (((cell,), n) for cell, n in flat_counts(self._reports[-1].counts).items())

    def _methods(self) -> list[str]:
        titles = listed([line.metric.title for line in self._at_release.values()])
        sentences = [
            f"Reports on {counted(len(self._periods), 'period')} were set against the release's "
            "with honesteval, taking all their rows as separate.",
            f"Intervals are two-sided, at {percent(self.release.level)}, for one period alone.",
        ]
        if titles:
            sentences += [
                f"Worsening of {titles} was tested one-sided, with a risk of "
                f"{percent(1 - self.release.level)} shared among the metrics by Bonferroni's "
                "correction and spent over the periods (Lan and DeMets, 1983).",
                "Period t spends 2/sqrt(t + 3) - 2/sqrt(t + 4) of a metric's risk, evenly on the "
                f"latest {listed(list(map(str, WINDOWS)))} periods pooled.",
                "Limits at that risk are Clopper and Pearson's (1934) at the effective sample size "
                "(Korn and Graubard, 1998), which we recover from each report's own limits.",
                "The release's margin is added in squares (Zou and Donner, 2008), at the metric's "
                "risk times half the square root of the period's share. That rule is our own, and "
                "its level rests on simulation.",
            ]
        if self._shares:
            sentences.append("The class shares were tested likewise, two-sided, with a risk apart.")
        if "cost" in self._lines:
            sentences.append("Cost was standardised directly to the release's shares and prices.")
        return sentences


def _stored_period(period: Hashable) -> object:
    return period if type(period) is int else str(period)


def _supports_claims(*reports: Evaluation) -> bool:
    return not any(too_few_groups(report.estimates) for report in reports)


def _has_limits(line: Line) -> bool:
    return not isnan(line.then.low + line.now.low)


def _steady_lines(release: Evaluation, report: Evaluation) -> dict[str, Line]:
    """The figures that no change in the class shares can move, as far as both reports have them."""
    if not _supports_claims(release, report):
        return {}
    lines: dict[str, Line | None] = {}
    if not release.per_class:
        for name in (*release.estimates.task.tested_by_segment, "roc_auc"):
            lines[name] = _listed_line(release, report, name)
    elif needs_test_of_false_alarms(release.estimates):
        lines["macro_recall"] = _class_mean(release, report, "macro_recall", RECALL)
        lines["macro_specificity"] = _class_mean(release, report, "macro_specificity", SPECIFICITY)
    else:
        lines["balanced_accuracy"] = _class_mean(release, report, "balanced_accuracy", RECALL)
    if release.costs and report.costs:
        line = cost_line(release, report)
        lines["cost"] = line._replace(metric=line.metric.titled("cost"))
    return {name: line for name, line in lines.items() if line and _has_limits(line)}


def _listed_line(release: Evaluation, report: Evaluation, name: str) -> Line | None:
    if name not in release or name not in report:
        return None
    counts = release.counts, report.counts
    return Line(release.estimates.metric(name), release[name], report[name], counts)


def _classes_with_rows(report: Evaluation, metric: Metric) -> list[Label]:
    return [label for label, rest in report.per_class.items() if not isnan(rest.value(metric))]


def _class_mean(release: Evaluation, report: Evaluation, name: str, metric: Metric) -> Line | None:
    """A mean over the release's classes, in which one that the period lacks does as it did then."""
    labels = _classes_with_rows(release, metric)
    present = set(map(jsonable, _classes_with_rows(report, metric)))
    if not (shared := [label for label in labels if jsonable(label) in present]):
        return None
    metric = metric.titled(name.replace("_", " "))
    if len(labels) == len(release.per_class) and name in release:
        if len(shared) == len(labels):
            return _listed_line(release, report, name)
        whole = release[name]
    else:
        whole = mean_line(release, release, labels, metric).then
    part, share = mean_line(release, report, shared, metric), len(shared) / len(labels)
    value, low, high = (
        max(whole.value + share * (end - part.then.value), 0)
        for end in (part.now.value, part.now.low, part.now.high)
    )
    now = replace(part.now, value=value, low=low, high=high, numerator=None, denominator=None)
    return part._replace(then=whole, now=now)


def monitor(release: Evaluation, periods: Mapping[Any, Evaluation] | Segments[Any]) -> Monitoring:
    """Watch a model over weeks or months, and say when it has got worse than at its release.

    Calling `since` every week would sooner or later blame a sound model. Here the chance of that
    stays within about 1 - `level` for all the metrics together, however many periods there are.
    Pass all the periods each time: adding later ones never changes an earlier alert.

    It tests what the class shares cannot move: recall, specificity and ROC AUC; balanced accuracy
    of many classes; macro recall and specificity of multilabel rows; the accuracy of right or wrong
    answers; and cost, at the release's class shares and prices.

    Args:
        release: The report, or the cross-validation, that the model was released on.
        periods: From each period's name to its report, from the earliest; or what `report.by`
            gives. Dates, and names such as "2026-02", are put in order. No two periods may share
            rows, or groups. Any report may have been opened from JSON.

    Returns:
        A `Monitoring`. Its `worse` maps each period that raises an alert to the metrics' names.

    >>> import honesteval as he
    >>> def week(caught):
    ...     return he.evaluate_counts(he.Counts(tp=caught, fp=40, fn=100 - caught, tn=860))
    >>> he.monitor(week(80), {"2026-W01": week(77), "2026-W02": week(40)}).worse
    {'2026-W02': ('recall',)}
    """
    check_is_report(release, "release")
    by_period = _in_time_order(periods)
    for period, report in by_period:
        check_is_report(report, f"The period {quote(period)}")
        try:
            check_alike(report, release)
        except InputError as error:
            raise InputError(f"The period {quote(period)} is unlike the release. {error}") from None
    names, reports = zip(*by_period)
    return Monitoring(release=release, _periods=names, _reports=reports)


def _in_time_order(periods: Any) -> list[tuple[Hashable, Evaluation]]:
    if isinstance(periods, Evaluation) or not hasattr(periods, "items"):
        raise InputError(
            f"periods is of type {type(periods).__name__}; give a dict from each period to its "
            "report, such as {'2026-02': february, '2026-03': march}."
        )
    items = list(periods.items())
    names = [name for name, _ in items]
    if not names:
        raise InputError("periods is empty. Give a report on at least one period.")
    if len(set(names)) < len(names):
        raise InputError("periods names a period twice. Give each period one report.")
    if all(_YEAR_FIRST.fullmatch(str(name)) for name in names):
        return sorted(items, key=lambda item: _numbers_in(item[0]))
    if isinstance(periods, Segments):
        _check_order_of_segments(names)
    return items


def _numbers_in(name: object) -> list[int]:
    return list(map(int, re.findall(r"\d+", str(name))))


def _check_order_of_segments(names: Sequence[Any]) -> None:
    """`by` sorts text by the alphabet, which puts April before March."""
    if None in names:
        raise InputError("Some rows have no period. Fill it in, or leave those rows out.")
    is_alphabetical = all(isinstance(name, str) for name in names) and names == sorted(names)
    counts_up = all(len(a) == 1 and a < b for a, b in pairwise(map(_numbers_in, names)))
    if is_alphabetical and not counts_up:
        raise InputError(
            f"The periods are in the order of the alphabet ({quote_all(names)}), which may not be "
            "that of time. Name them like '2026-03', or give a dict from the earliest on, such as "
            "{month: months[month] for month in ['March', 'April']}."
        )
