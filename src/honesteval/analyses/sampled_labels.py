"""Rows of which only a sample is labelled: `strata=` and `judge=`, read into cells."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count, repeat
from operator import itemgetter, length_hint, mul
from typing import Any, TypeVar

from .._assessment.assess import Assessment, assess
from .._assessment.evidence import of_rows
from .._assessment.rows import Predictions
from .._figures import counted, fraction, listed, ratio
from .._inputs.aligned import read_aligned
from .._inputs.arguments import quote, quote_all
from .._inputs.classes import check_answers, check_spelling
from .._inputs.columns import as_column, missing_error
from .._inputs.containers import index_keys, is_array, is_reordered
from .._inputs.labels import MAX_LABELS, Coded, Label, TooManyLabels, pack, read_labels, recode
from .._stats.vectors import flagged_rows
from ..errors import InputError
from ..findings import Finding, note, warning
from .sampling_cells import Kind, Kinds, unrepresentative_labels

# Labels look filled in if one has this share of the rows, and a judge gives it so much less.
_MOSTLY, _FAR_FEWER = 0.9, 0.2

_Result = TypeVar("_Result", bound=Any)


@dataclass(frozen=True)
class SampledLabels:
    """The labels, with a stand-in on each unlabelled row, so that they are read as any others."""

    filled: Coded
    # The labelled rows' positions.
    positions: Sequence[int]
    strata: Coded
    judge: Coded | None
    index: Any
    # Those of other models, which only cut the cells.
    other_judges: Sequence[Coded] = ()

    def labelled(
        self, models: Mapping[str, Predictions]
    ) -> dict[str, tuple[Predictions, list[Finding]]]:
        """Each model's labelled rows, with their weights, and its findings on the sample."""
        first = next(iter(models.values()))
        if first.prevalence is not None:
            raise InputError(
                "prevalence is for rows that were sampled by their true class. With strata= or "
                "judge=, the true rate is estimated, as positive_share. Leave prevalence out."
            )
        if is_reordered(self.index, first.any_index):
            raise InputError(
                "The labels have the other columns' index keys in another order. Align them, as "
                "in y.reindex(y_pred.index)."
            )
        if len(self.positions) == len(self.filled):
            gaps = [*self._filled_gaps()]
            return {name: (rows, [*gaps]) for name, rows in models.items()}
        sample = self if len(first) == first.length else self._among(first.positions)
        answers = ((name, _answers(rows)) for name, rows in models.items())
        known = {f"predictions{_of(name, models)}": codes for name, codes in answers if codes}
        for number, other in enumerate(sample.other_judges, 2):
            known[f"labels from judge {number}"] = other.codes
        columns = {**known, **({"judge's labels": sample.judge.codes} if sample.judge else {})}
        coded = self.strata, self.judge or self.strata, *self.other_judges
        values = first.classes.numbered, *(column.values for column in coded)
        codes = max(map(len, values)) + 1  # the last is for an invalid answer
        kinds = Kinds([sample.strata.codes, *columns.values()], codes, sample.positions)
        sample._check_strata(kinds)
        sampling, cells = kinds.cells(sample._order(first, len(known)), first.groups)
        weights = list(map(sampling.weights.__getitem__, cells))
        labelled = {}
        for name, rows in models.items():
            kept = rows.take(sample.positions)
            kept = replace(
                kept,
                weights=list(map(mul, weights, kept.weights or repeat(1))),
                cells=cells,
                index=self.index if self.index is not None else rows.index,
                any_index=self.index if rows.any_index is None else rows.any_index,
            )
            of_model = replace(sampling, population=(rows, kinds), source=self)
            labelled[name] = of_model.with_unseen(kept)
        scores = {f"scores{_of(name, models)}": rows for name, rows in models.items()}
        warnings = [*unrepresentative_labels(kinds, [*columns], scores, sample.strata.codes)]
        return {
            name: (labelled[name], [*warnings, *sample._notes(rows, labelled[name])])
            for name, rows in models.items()
        }

    def _among(self, kept: Sequence[int]) -> SampledLabels:
        """For the rows that are left once those of no weight drop out."""
        labelled = set(self.positions)
        return replace(
            self,
            positions=[row for row, position in enumerate(kept) if position in labelled],
            strata=self.strata.take(kept),
            judge=self.judge and self.judge.take(kept),
            other_judges=[judge.take(kept) for judge in self.other_judges],
        )

    def _filled_gaps(self) -> Iterator[Finding]:
        """With no label missing, one that a judge gives far less often may stand for the gaps."""
        label, rows = max(zip(self.filled.values, self.filled.sizes()), key=itemgetter(1))
        if self.judge is None or rows < _MOSTLY * len(self.filled):
            return
        if (judged := self.judge.flags(label).count(1)) < rows - _FAR_FEWER * len(self.filled):
            yield warning(
                "unrepresentative-labels",
                f"No label is missing, and {rows:,} of {len(self.filled):,} are {quote(label)}, "
                f"where the judge says so on {judged:,}. If gaps were filled in, as astype(bool) "
                "and == do, every figure is wrong: leave None or NaN on the unlabelled rows.",
            )

    def _check_strata(self, kinds: Kinds) -> None:
        held = {kind[0] for kind in kinds.labelled}
        if empty := [name for code, name in enumerate(self.strata.values) if code not in held]:
            raise InputError(
                f"strata holds {quote_all(empty)}, of which no row is labelled, so nothing is "
                "known of those rows. Label some of them at random; split.to_label says which."
            )

    def _order(self, rows: Predictions, models: int) -> Callable[[Kind], Kind]:
        """What to cut a stratum by, most telling first."""
        if not (self.judge and models) or rows.classes.is_binary:
            return lambda kind: kind[1:]
        # Of many classes, a judge tells most by whether it agrees with a model.
        numbers = _judged(rows, Coded(self.judge.values, [*range(len(self.judge.values))]))
        return lambda kind: (*(answer == numbers[kind[-1]] for answer in kind[1:-1]), *kind[1:])

    def _notes(self, rows: Predictions, labelled: Predictions) -> Iterator[Finding]:
        strata, classes = len(self.strata.values), rows.classes
        text = (
            f"Only {len(labelled):,} of the {counted(len(rows), 'row')} are labelled. The figures "
            "are estimates for all the rows, and hold if those were picked at random"
            f"{f' within {strata:,} strata' if strata > 1 else ''}."
        )
        if unseen := _unseen_answers(labelled):
            text += (
                f" The model answers {quote_all(unseen)} on some rows, but on none that is "
                "labelled, so the counts leave those answers out. Label some of those rows, "
                "with the predictions as strata=."
            )
        if self.judge is None:
            yield note("sampled-labels", text)
            return
        judged = _judged(rows, self.judge)
        labels = labelled.truth if classes.has_truth else labelled.predicted or ()
        agreed = sum(judged[row] == label for row, label in zip(self.positions, labels))
        text += f" The judge agrees with {fraction(agreed, len(labelled))} of the labels."
        has_class = None
        if len(classes.numbered) in judged:
            has_class = recode(judged, [*repeat(1, len(classes.numbered)), 0])
            text += f" It gives no class on {counted(has_class.count(0), 'row')}."
        yield note("sampled-labels", text)
        if rows.predicted is not None:
            yield _judge_alone(rows, judged, has_class)


def read_sampled(labels: Any, name: str, strata: Any, judge: Any) -> SampledLabels | None:
    """None where neither `strata` nor `judge` is given."""
    if strata is None and judge is None:
        return None
    readers = {name: _read_partly_labelled, "strata": _read_known, "judge": _read_known}
    columns = read_aligned({name: labels}, readers, strata=strata, judge=judge)
    filled, index = columns[name], index_keys(labels, strata, judge)
    whole = Coded([None], bytes(len(filled)))
    return SampledLabels(
        filled, filled.positions, columns["strata"] or whole, columns["judge"], index
    )


def on_shared_cells(results: Mapping[str, _Result]) -> dict[str, _Result]:
    """Reports on one labelled sample, each judged again on cells that cross all their columns."""
    rows, sources = {}, list[SampledLabels]()
    for name, result in results.items():
        parts = result.estimates.evidence.parts if isinstance(result, Assessment) else ()
        if not (parts and (sampling := parts[0].sampling)):
            return dict(results)
        assert sampling.population and sampling.source
        if len(parts[0]) < sum(sampling.labelled):  # a segment
            return dict(results)
        rows[name], sources = sampling.population[0], [*sources, sampling.source]
    first, *others = sources
    sizes = {len(model) for model in rows.values()}
    if len(sizes) > 1 or any(
        (s.positions, s.strata) != (first.positions, first.strata) for s in others
    ):
        return dict(results)
    judges: list[Coded] = []
    for source in sources:
        if source.judge and source.judge not in (first.judge, *judges):
            judges.append(source.judge)
    shared = {}
    for name, (labelled, _) in replace(first, other_judges=judges).labelled(rows).items():
        result = results[name]
        assessed = assess(of_rows(labelled), result.estimates.settings, result.name)
        shared[name] = replace(result, **vars(assessed) | {"findings": result.findings})
    return shared


@dataclass(frozen=True)
class _Filled(Coded):
    positions: Sequence[int]


def _read_partly_labelled(values: Any, name: str, start: int) -> _Filled:
    column = as_column(values, name)
    # Most rows hold None or NaN, which are passed over before any value is looked at.
    if is_array(column):
        rows = (column == column).nonzero()[0].tolist()
        given = column[rows]
    else:
        # Asking the iterator where it stands is thrice as quick as numbering every row.
        cells, last = iter(column), len(column) - 1
        rows = [
            last - length_hint(cells)
            for cell in cells
            if cell is not None and (type(cell) is not float or cell == cell)
        ]
        given = [column[row] for row in rows]
    coded = read_labels(given, name, keep_missing=True)
    is_labelled = [label is not None for label in coded.rows()]
    rows, coded = [*compress(rows, is_labelled)], coded.take(compress(count(), is_labelled))
    if not rows:
        raise InputError(f"{name} has no labelled row. Label some; split.to_label says which.")
    codes = bytearray(len(column)) if isinstance(coded.codes, bytes) else [0] * len(column)
    for row, code in zip(rows, coded.codes):
        codes[row] = code
    return _Filled(coded.values, pack(codes, len(coded.values)), rows)


_WAYS_OUT = {
    "strata": "Every row needs the stratum that it could have been picked from",
    "judge": 'Where the judge gave no answer, put a value of its own, such as "no answer"',
}


def _read_known(values: Any, name: str, start: int) -> Coded:
    """A column that covers every row."""
    try:
        coded = read_labels(values, name, keep_missing=True)
    except TooManyLabels:
        raise InputError(
            f"{name} has more than {MAX_LABELS:,} distinct values, as scores would. "
            + ("Cut them into labels." if name == "judge" else "Pass the .strata of to_label.")
        ) from None
    if None in coded.values:
        row = coded.codes.index(coded.values.index(None))
        raise missing_error(name, row, None, _WAYS_OUT[name])
    check_spelling(coded.values, name, "If they really differ, rename one.")
    return coded


def _judged(rows: Predictions, judge: Coded) -> Sequence[int]:
    """The judge's labels as class numbers. What is no class comes last."""
    classes: Sequence[Label] = rows.classes.numbered if rows.classes.has_truth else (0, 1)
    grades = [label for label in judge.values if label not in classes]
    is_foreign = len(grades) == len(judge.values) or any(isinstance(g, int | float) for g in grades)
    if is_foreign and None not in classes and len(classes) == 2:
        raise InputError(
            f"judge holds {quote_all(grades)}, but the labels are {quote_all(classes)}. Map each "
            'grade to one of those, as in .map({"PASS": 1, "FAIL": 0}), or to "no answer".'
        )
    if None not in classes:
        check_answers(classes, judge.values, "judge")
    numbers = {label: number for number, label in enumerate(classes)}
    table = [numbers.get(label, len(classes)) for label in judge.values]
    return recode(judge.codes, table) if len(classes) < 256 else [table[c] for c in judge.codes]


def _judge_alone(rows: Predictions, judged: Sequence[int], kept: bytes | None) -> Finding:
    """What the report would say with the judge's labels as the truth. `kept` flags those."""
    classes, weights = rows.classes, rows.weights
    truth, answers = (judged, rows.predicted or ()) if classes.has_truth else (rows.truth, judged)
    if kept:
        truth, answers = (
            pack(compress(c, kept), len(classes.numbered) + 1) for c in (truth, answers)
        )
        weights = weights and flagged_rows(weights, kept)
    counts = classes.tally(truth, answers, weights)
    metrics = (counts.task[name] for name in counts.task.columns if name != "f1")
    claims = [
        f"{metric.title} {ratio(metric.of_counts(counts))} ({metric.counts_beside(counts)})"
        for metric in metrics
        if metric.plain_fraction(counts)
    ]
    return note("judge-alone", f"The judge alone would have claimed {listed(claims)}.")


def _answers(rows: Predictions) -> Sequence[int] | None:
    """A model's answers, as far as they are known without the label."""
    if rows.predicted is None or not rows.classes.has_truth:
        return None
    if rows.invalid and rows.classes.is_binary:
        return bytes(2 if bad else answer for answer, bad in zip(rows.predicted, rows.invalid))
    return rows.predicted


def _unseen_answers(labelled: Predictions) -> list[Label]:
    """The classes that a model answers on unlabelled rows alone."""
    assert labelled.sampling and labelled.sampling.unseen is not None
    unseen, classes = labelled.sampling.unseen, labelled.classes
    numbers = set(_answers(unseen) or ()).difference(_answers(labelled) or ())
    return classes.named(sorted(numbers.intersection(range(len(classes.numbered)))))


def _of(name: str, models: Mapping[str, Predictions]) -> str:
    return f" of {quote(name)}" if len(models) > 1 else ""
