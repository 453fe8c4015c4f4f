"""Where is the model weak? The segments of every column of a table, under one correction."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, isnan
from typing import Any, TypeVar

from .._assessment.assess import Assessment
from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence
from .._assessment.methods import interval_sentences
from .._assessment.metric import Metric
from .._assessment.tables import counts_cells, counts_header, describe_rows, describe_weights
from .._figures import counted, listed, percent, ratio, span
from .._inputs.arguments import quote
from .._inputs.columns import as_column
from .._inputs.containers import (
    by_position,
    column_cells,
    declared_order,
    plain,
    row_count,
    shape_of,
)
from .._inputs.frames import by_columns, has_array_columns
from .._inputs.labels import Label
from .._inputs.tables import as_table, cell_of, column_names
from .._progress import Progress
from .._text import Block, Chart, Heading, Paragraph, Table
from ..errors import InputError
from ..findings import inherited, paragraphs
from ..intervals import Estimate
from ..scores.scored_rows import Subsets
from .dividing import (
    Division,
    by_quartiles,
    by_values,
    check_holds_rows,
    check_same_rows,
    judged_cells,
    name_of_column,
)
from .segment_tests import Contrast, Tests, contrast_of, corrected, describe_tests, segment_ps
from .segments import Segments, describe_gap, name_of

_Report = TypeVar("_Report")

MAX_COLUMNS = 1000
# Numbers and dates of more distinct values than this are cut at their quartiles.
_MOST_UNCUT = 12
# Beyond that, other values are categories only up to so many, and with so many rows on average.
_MOST_CATEGORIES, _ROWS_PER_CATEGORY = 100, 10
_MOST_PRINTED = 8
# Two segments are printed as one if they differ by at most this share of the rows of the first,
# or of the rows outside it where those are fewer.
_MOST_UNSHARED = 0.05


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WeakSpots(Segments[_Report]):
    """What `weak_spots` returns: `Segments` whose labels are (column, value), the worst first.

    `spots["region", "north"]` is a `Report`. Numbers and dates of over 12 distinct values are cut
    at their quartiles, into values like "under 33". A missing cell is the value `None`. The worst
    segment is the one whose whole interval lies furthest below the rest of the rows. Segments that
    hold nearly the same rows are printed once, with their other names; `differs` has them all.

    Attributes:
        differs: The ((column, value), metric) pairs shown to be worse than the rest, worst first.
        p_values: For each pair that was tested, two-sided, with one correction over all columns.
        skipped: The reason for each column that was not searched.
        findings: The warnings of the result that it came from.
    """

    _kind = "weak_spots"

    skipped: dict[Hashable, str]
    _divisions: Mapping[Hashable, Division]

    def gap(self, name: str | Metric) -> Estimate:
        """Refused, as the segments of different columns share rows.

        Args:
            name: The metric that `by(column).gap(name)` would take.

        Returns:
            Nothing.
        """
        raise InputError("A gap is between the segments of one column. Use by(column).gap(name).")

    def _evidence_of(self, label: Label) -> Evidence:
        """Taken afresh: to keep every column's segments would copy the rows once for each."""
        (column, value), whole = label, self._contrast.whole.evidence
        return Subsets(whole).take(self._divisions[column].members(whole)[value])

    def _name_of(self, label: Label) -> str:
        column, value = label
        return f"{_title(column)}: {name_of(value)}"

    def _mark(self, label: Label, metric: Metric) -> str:
        """Only weak segments are drawn, so none needs a mark."""
        return ""

    def _identity(self, label: Label) -> dict[str, Any]:
        column, value = label
        name = column if isinstance(column, int) else str(column)
        return {"column": name, **super()._identity(value)}

    def _stored(self) -> dict[str, Any]:
        skipped = {str(column): reason for column, reason in self.skipped.items()}
        return {**super()._stored(), "skipped": skipped}

    def _bad_news(self) -> Iterator[str]:
        if self.differs:
            yield self._answer()

    def _methods(self) -> list[str]:
        whole = self._contrast.whole
        return [
            f"The {describe_rows(whole.evidence.counts)} were divided by each of "
            f"{counted(len(self._divisions), 'column')} in turn with honesteval, which cuts "
            f"numbers and dates of over {_MOST_UNCUT} distinct values at their quartiles.",
            *interval_sentences(whole, self._shown),
            *describe_tests(self._contrast, self._tested, "the rest"),
            "Only the segments that did worse are listed, and their intervals do not allow for "
            "that choice.",
        ]

    def _answer(self) -> str:
        if not self.differs:
            return (
                f"No weak spot is shown in {counted(len(self), 'segment')}: wherever it does "
                "worse than in the rest of the rows, that could be luck."
            )
        (worst, name), count = self.differs[0], len(dict(self.differs))
        (metric,) = (metric for metric in self._tested if metric.name == name)
        where = f'{"the worst, " * (count > 1)}"{self._name_of(worst)}"'
        has_twins = any(any(printed.values()) for printed in self._twins.values())
        repeats = " Some of them hold nearly the same rows." * has_twins
        return (
            f"In {count:,} of {len(self):,} segments the model does worse than in the rest of the "
            f"rows, by too much to be luck.{repeats} "
            + describe_gap(self._contrast, worst, metric, where)
        )

    @cached_property
    def _twins(self) -> dict[str, dict[Label, list[Label]]]:
        """By metric, each segment to print, with the weak ones that hold nearly the same rows."""
        return {
            metric.name: _with_twins(
                [label for label, name in self.differs if name == metric.name], self._divisions
            )
            for metric in self._tested
        }

    def _weakest(self, metric: Metric) -> dict[Label, Estimates]:
        return {label: self._contrast.segments[label] for label in self._twins[metric.name]}

    def _describe_twins(self, printed: Mapping[Label, list[Label]]) -> Iterator[str]:
        for label, twins in printed.items():
            if twins:
                names = _first_few([f'"{self._name_of(twin)}"' for twin in twins])
                yield (
                    f'"{self._name_of(label)}" also stands for {names}, with the same rows or '
                    "nearly so."
                )

    def _blocks(self) -> list[Block]:
        counts = self._contrast.whole.evidence.counts
        searched = counted(len(self._divisions), "column")
        tables: list[Block] = []
        unprinted = len(self.differs)
        for metric in self._tested:
            if printed := self._twins[metric.name]:
                tables.append(self._table(metric, self._weakest(metric)))
                tables += map(Paragraph, self._describe_twins(printed))
                unprinted -= len(printed) + sum(map(len, printed.values()))
        remarks = describe_weights(counts)
        if unprinted:
            remarks.append(f"See .differs or to_records() for {unprinted:,} more.")
        if self.differs:
            remarks.append(
                "Segments of different columns share rows, so several may show one weakness. "
                "The worst of many tends to look less bad on new rows."
            )
        if any(name in ("recall", "specificity") for _, name in self.differs):
            remarks.append(
                "Even a good model misses more where positives are rare, and raises more false "
                "alarms where they are common."
            )
        return [
            Heading(f"Weak spots of {self._name} in {searched}: {describe_rows(counts)}"),
            Paragraph(self._answer()),
            *paragraphs(self.findings),
            *tables,
            *([Paragraph(" ".join(remarks))] if remarks else []),
            *([Paragraph(_describe_skipped(self.skipped))] if self.skipped else []),
        ]

    def _table(self, metric: Metric, printed: Mapping[Label, Estimates]) -> Table:
        whole, rows = self._contrast.whole, []
        counts, costs = whole.evidence.counts, self._shown[len(self._tested) :]
        for label, segment in printed.items():
            figure = segment.measure(metric)
            rows.append(
                [
                    self._name_of(label),
                    ratio(figure.value),
                    *counts_cells(metric, segment.evidence.counts, counts),
                    span(figure.low, figure.high),
                    ratio(self._contrast.rival_value(label, metric)),
                    *(ratio(segment.measure(cost).value) for cost in costs),
                ]
            )
        interval = f"{percent(whole.settings.level)} interval"
        header = ["", metric.title, *counts_header(counts), interval, "the rest"]
        return Table([*header, *(cost.title for cost in costs)], rows)

    def _charts(self) -> list[Chart]:
        printed = ((metric, self._weakest(metric)) for metric in self._tested)
        return [self._chart(metric, weakest) for metric, weakest in printed if weakest]


def _with_twins(
    labels: Sequence[Label], divisions: Mapping[Hashable, Division]
) -> dict[Label, list[Label]]:
    """The first few segments that repeat no earlier one, each with those that repeat it."""
    twins: dict[Label, list[Label]] = {}
    printed: list[tuple[Label, int, float]] = []
    for label in labels:
        column, value = label
        flags = divisions[column].rows.flags(value)
        rows = int.from_bytes(flags, "little")
        for earlier, earlier_rows, most_unshared in printed:
            if (rows ^ earlier_rows).bit_count() <= most_unshared:
                twins[earlier].append(label)
                break
        else:
            if len(printed) < _MOST_PRINTED:
                twins[label] = []
                printed.append((label, rows, _MOST_UNSHARED * min(flags.count(0), flags.count(1))))
    return twins


def weak_spots_of(
    result: Assessment, X: Any, make_report: Callable[..., _Report]
) -> WeakSpots[_Report]:
    whole = result.estimates
    check_holds_rows(whole.evidence, "weak_spots")
    divisions, skipped = _divide_by_each_column(whole.evidence, X)
    tested = list(map(whole.metric, whole.task.tested_by_segment))
    shown = [*tested, *([whole.metric("cost")] if whole.settings.costs else [])]
    contrast, tests = _search(whole, divisions, tested, shown)
    p_values, metrics = corrected(tests, whole), {metric.name: metric for metric in tested}

    def lead(test: tuple[Label, str], end: str = "high") -> float:
        """How far a segment's value, or its upper limit, lies above the rest's value."""
        label, metric = test[0], metrics[test[1]]
        figure: float = getattr(contrast.segments[label].measure(metric), end)
        return inf if isnan(figure) else figure - contrast.rival_value(label, metric)

    worst_first = sorted(p_values, key=lead)
    differs = [t for t in worst_first if p_values[t] <= 1 - result.level and lead(t, "value") < 0]
    order = [*(label for label, _ in (*differs, *worst_first)), *contrast.segments]
    return WeakSpots(
        differs=tuple(differs),
        p_values=p_values,
        skipped=skipped,
        findings=inherited(result.findings),
        _name=result.name,
        _column="",
        _contrast=contrast._replace(segments={label: contrast.segments[label] for label in order}),
        _shown=shown,
        _tested=tested,
        _make_report=make_report,
        _divisions=divisions,
    )


def _search(
    whole: Estimates,
    divisions: Mapping[Hashable, Division],
    tested: Sequence[Metric],
    shown: Sequence[Metric],
) -> tuple[Contrast, Tests]:
    """Test one column at a time, and keep only its segments' figures."""
    searched = whole
    if not whole.settings.costs:  # only a cost reads the scores, which each segment would sort
        parts = [replace(part, scores=None) for part in whole.evidence.parts]
        searched = Estimates(replace(whole.evidence, parts=parts, ranks=()), whole.settings)
    family = sum(len(division.rows.values) for division in divisions.values())
    segments, rests, tests = {}, {}, Tests()
    progress = Progress(None, len(divisions), "weak_spots: column")
    for done, (column, division) in enumerate(divisions.items(), 1):
        contrast = contrast_of(searched, division.members(whole.evidence), tested)
        for (values, name), p in segment_ps(contrast, tested, family).items():
            tests[tuple((column, value) for value in values), name] = p
        for value, segment in contrast.segments.items():
            segments[column, value] = _without_rows(segment, shown)
        for value, rest in contrast.rests.items():
            rests[column, value] = _without_rows(rest, ())
        progress.update(done)
    progress.close()
    return Contrast(whole, segments, None, rests), tests


def _without_rows(segment: Estimates, metrics: Sequence[Metric]) -> Estimates:
    figures = {metric.name: segment.measure(metric) for metric in metrics}
    return Estimates(Evidence(counts=segment.evidence.counts), segment.settings).knowing(figures)


def _divide_by_each_column(
    evidence: Evidence, X: Any
) -> tuple[dict[Hashable, Division], dict[Hashable, str]]:
    """The columns that divide the rows, and why each other one does not."""
    divisions, skipped = {}, {}
    for name, column in _columns_of(evidence, X):
        if name in divisions or name in skipped:
            raise InputError(f"X has two columns named {quote(name)}. Rename or drop one.")
        try:
            division = _divide(evidence, column)
        except InputError:
            skipped[name] = "lists or other collections"
            continue
        if not division:
            skipped[name] = "too many distinct values, as in ids or free text"
        elif len(division.rows.values) < 2:
            skipped[name] = "one value"
        else:
            divisions[name] = division
    if not divisions:
        raise InputError(
            f"No column of X divides the rows. {_describe_skipped(skipped)} Add columns of "
            "numbers, dates or categories, such as each text's length."
        )
    return divisions, skipped


def _divide(evidence: Evidence, column: Any) -> Division | None:
    cells, order = judged_cells(evidence, as_column(column, "column")), declared_order(column)
    # Numbers that are declared to be categories, such as postcodes, have no quartiles.
    is_categories = "categor" in str(getattr(column, "dtype", "")).lower() and not order
    most = min(sum(map(len, evidence.parts)) // _ROWS_PER_CATEGORY, _MOST_CATEGORIES)
    return (
        by_values(cells, _MOST_UNCUT, order)
        or (None if is_categories else by_quartiles(cells, _MOST_UNCUT))
        or by_values(cells, most, order)
    )


def _columns_of(evidence: Evidence, X: Any) -> Iterator[tuple[Hashable, Any]]:
    """Each column with its name, as the table holds it. A dict may hold columns by name."""

    def checked(rows: Any, name: str) -> Any:
        rows, first = as_table(rows, name), evidence.parts[0]
        check_same_rows(rows, name, row_count(rows), length=first.length, index=first.any_index)
        return rows

    if len(shape_of(X) or ()) == 1 and (name := name_of_column(X)):
        X = {name: X}
    table = X if isinstance(X, Mapping) else by_columns(checked(X, "X"))
    names = list(table) if isinstance(table, Mapping) else column_names(table)
    if not names:
        raise InputError(
            "X has no columns, as texts and images have none. Pass a table, or a dict of columns, "
            "such as {'length': [len(text) for text in texts]}."
        )
    if len(names) > MAX_COLUMNS:
        raise InputError(
            f"X has {len(names):,} columns, and weak_spots searches at most {MAX_COLUMNS:,}. Pass "
            "those that a person could act on."
        )
    for position, key in enumerate(names):
        if isinstance(table, Mapping):
            yield key, checked(table[key], f"X[{quote(key)}]")
        elif has_array_columns(table):
            yield key, by_position(table)[:, position]
        elif (cells := column_cells(table, position, key)) is not None:
            yield key, cells
        else:
            yield key, [cell_of(row, position, key) for row in plain(table)]


def _title(column: Hashable) -> str:
    return f"column {column}" if isinstance(column, int) else str(column)


def _first_few(names: list[str]) -> str:
    more = len(names) - _MOST_PRINTED
    return listed([*names[:_MOST_PRINTED], f"{more:,} more"] if more > 0 else names)


def _describe_skipped(skipped: Mapping[Hashable, str]) -> str:
    clauses = []
    for reason in dict.fromkeys(skipped.values()):
        names = [_title(column) for column in skipped if skipped[column] == reason]
        clauses.append(f"{_first_few(names)} ({reason})")
    return f"Not searched: {'; '.join(clauses)}."
