"""What the trivial rules would count, and the table that sets models under them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import fsum
from typing import Any

from .._inputs.labels import Label
from .._render import figures
from .._render.blocks import Table
from ..counts import (
    CELL_NAMES,
    ConfusionMatrix,
    Counts,
    Outcome,
    against_rest,
    four,
    per_class,
    rows_right,
)
from ..intervals import Estimate
from .metric import Costs, ratio_of, title_of, value_of

# Two classes, or each of many against the rest.
Standing = Counts | Sequence[Counts]

_COLUMNS = ("accuracy", "precision", "recall", "f1")
_MATRIX_COLUMNS = ("accuracy", "balanced_accuracy", "macro_f1")


class Baselines(Mapping[str, Outcome]):
    """Each trivial rule's expected counts, summed over (train, test) pairs.

    The random rule fills every cell of a matrix, so matrices are built on demand.
    """

    def __init__(self, pairs: Iterable[tuple[Outcome, Outcome]], repeats: float = 1) -> None:
        pairs = list(pairs)
        self._is_binary = isinstance(pairs[0][1], Counts)
        self._sizes = [(_class_sizes(train), _class_sizes(test)) for train, test in pairs]
        self._labels = list({**self._sizes[0][1], **self._sizes[0][0]})
        self._repeats = repeats

    def __iter__(self) -> Iterator[str]:
        return iter(["majority", *["always-1"] * self._is_binary, "random"])

    def __len__(self) -> int:
        return 2 + self._is_binary

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __getitem__(self, name: str) -> Outcome:
        if name not in self:
            raise KeyError(name)
        cells: dict[tuple[Label, Label], float] = {}
        for train, test in self._sizes:
            votes = _votes(name, train)
            divisor = sum(votes.values()) * self._repeats
            for said, weight in votes.items():
                for true, rows in test.items():
                    cells[true, said] = cells.get((true, said), 0) + rows * weight / divisor
        matrix = ConfusionMatrix(cells, labels=self._labels)
        if not self._is_binary:
            return matrix
        return Counts(tp=matrix[1, 1], fp=matrix[0, 1], fn=matrix[1, 0], tn=matrix[0, 0])

    def standings(self) -> list[tuple[str, Standing]]:
        """Each rule's name and counts, in time linear in the classes."""
        return [(name, self._standing(name)) for name in self]

    def _standing(self, name: str) -> Standing:
        if self._is_binary:
            return standing_of(self[name])
        cells: dict[Label, list[float]] = {label: [0, 0, 0] for label in self._labels}
        for train, test in self._sizes:
            votes = _votes(name, train)
            all_votes, rows = sum(votes.values()), sum(test.values())
            for label, sums in cells.items():
                true, share = test.get(label, 0), votes.get(label, 0) / all_votes
                expected = true * share, (rows - true) * share, true * (1 - share)
                for cell, part in enumerate(expected):
                    sums[cell] += part / self._repeats
        total = fsum(tp + fn for tp, _, fn in cells.values())
        return [against_rest(tp, fp, fn, total) for tp, fp, fn in cells.values()]


def _class_sizes(outcome: Outcome) -> dict[Label, float]:
    labels = (0, 1) if isinstance(outcome, Counts) else outcome.labels
    return {label: c.positives for label, c in zip(labels, per_class(outcome))}


def _votes(name: str, train: dict[Label, float]) -> dict[Label, float]:
    """In what proportions a rule says each label."""
    if name == "random":
        return train
    return {1 if name == "always-1" else max(train, key=train.__getitem__): 1}


def standing_of(outcome: Outcome) -> Standing:
    return outcome if isinstance(outcome, Counts) else per_class(outcome)


def loss_of(standing: Standing, costs: Costs | None = None) -> float:
    """The total cost, or without costs the number of errors."""
    if not isinstance(standing, Counts):
        return fsum(counts.fn for counts in standing)
    return ratio_of("cost", costs or Costs(fn=1, fp=1))(*four(standing))[0]


def raw_counts(standing: Standing) -> Sequence[float]:
    """The four counts, or above two classes the rows right and wrong."""
    if isinstance(standing, Counts):
        return four(standing)
    return fsum(counts.tp for counts in standing), loss_of(standing)


def scoreboard(
    rules: Sequence[tuple[str, Standing]], costs: Costs | None = None, also: str | None = None
) -> Table:
    """One row for each rule: its counts, then its ratios, with the metric `also`."""
    is_binary = isinstance(rules[0][1], Counts)
    names = list(_COLUMNS if is_binary else _MATRIX_COLUMNS)
    if also and also not in (*names, "cost"):
        names.append(also)
    rows = []
    for name, standing in rules:
        ratios = [figures.ratio(value_of(metric, standing)) for metric in names]
        cost = [figures.amount(loss_of(standing, costs))] if costs else []
        rows.append([name, *map(figures.tally, raw_counts(standing)), *ratios, *cost])
    header = ["", *(CELL_NAMES if is_binary else ("right", "wrong")), *map(title_of, names)]
    return Table(header + ["cost"] * bool(costs), rows)


def flat_counts(outcome: Outcome) -> dict[str, Any]:
    if isinstance(outcome, Counts):
        return outcome.to_dict()
    return {"right": rows_right(outcome), "wrong": outcome.total - rows_right(outcome)}


def flat_record(outcome: Outcome, costs: Costs | None = None) -> dict[str, Any]:
    """Counts and the scoreboard's metrics, with None for undefined."""
    names = _COLUMNS if isinstance(outcome, Counts) else _MATRIX_COLUMNS
    record = flat_counts(outcome) | {n: defined(value_of(n, outcome)) for n in names}
    if costs:
        record["total_cost"] = float(loss_of(standing_of(outcome), costs))
    return record


def defined(value: float) -> float | None:
    return value if value == value else None


def describe_rows(outcome: Outcome) -> str:
    rows = figures.counted(outcome.total, "row")
    if not isinstance(outcome, Counts):
        return f"{rows}, {len(outcome.labels):,} classes"
    share = figures.percent(float(figures.ratio(outcome.positives / (outcome.total or 1))))
    return f"{rows}, {figures.tally(outcome.positives)} positive ({share})"


def estimate_table(estimates: Mapping[str, Estimate], outcome: Outcome) -> Table:
    """Each metric's value, the counts behind it, and its interval."""
    rows = [
        [
            "cost per row" if name == "cost" else title_of(name),
            figures.ratio(estimate.value),
            counts_behind(name, estimate, outcome),
            figures.span(estimate.low, estimate.high),
        ]
        for name, estimate in estimates.items()
    ]
    level = figures.percent(next(iter(estimates.values())).level)
    return Table(["", "value", "counts", f"{level} interval"], rows)


def counts_behind(name: str, estimate: Estimate, outcome: Outcome) -> str:
    if estimate.numerator is not None and estimate.denominator is not None:
        return figures.fraction(estimate.numerator, estimate.denominator)
    if not isinstance(outcome, Counts):
        return "{} right, {} wrong".format(*map(figures.tally, raw_counts(per_class(outcome))))
    if name in ("roc_auc", "average_precision"):
        return f"{figures.tally(outcome.positives)} pos, {figures.tally(outcome.negatives)} neg"
    return ", ".join(figures.fraction(c.tp, c.positives) for c in reversed(per_class(outcome)))
