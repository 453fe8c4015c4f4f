"""Which rows one model fixes and breaks beside another, and which classes get worse."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress, count
from math import fsum
from typing import Any, NamedTuple

from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.rows import Predictions, TwoClasses
from .._assessment.tables import describe_rows, describe_weights
from .._assessment.task import loss_of, weight_word
from .._figures import amount, counted, listed, percent, ratio, tally
from .._inputs.arguments import quote
from .._inputs.labels import Label
from .._stats.vectors import equal_flags, flipped
from .._text import Block, Heading, Paragraph, Table
from ..costs import Pricing
from ..counts import ConfusionCounts, Counts, per_class
from ..findings import Finding, only_warnings, paragraphs
from ..metrics import RECALL, SPECIFICITY
from ..result import Key, Result
from ..scores.differences import Rival, difference
from ..scores.paired_variance import holm
from ..scores.scored_rows import Subsets

_MOST_NAMED, _MOST_SHOWN = 4, 12
_ONE_CLASS = TwoClasses(labels=(0, 1), positive=1, negative=0, is_declared=True)


class ClassChange(NamedTuple):
    """One class against the rest, as the reference and the challenger count it."""

    label: Label
    before: Counts
    after: Counts
    is_worse: bool = False

    @property
    def recall_gain(self) -> float:
        return RECALL.of_counts(self.after) - RECALL.of_counts(self.before)


def class_changes(challenger: Estimates, reference: Estimates, error: float) -> list[ClassChange]:
    """Each class that has rows, from the largest fall in recall to the largest rise.

    With a chance of at most half of `error`, any class is called worse by luck.
    """
    classes = challenger.evidence.parts[0].classes
    if not classes.has_truth:
        return []
    tables = (per_class(model.evidence.counts) for model in (reference, challenger))
    changes = {
        index: ClassChange(label, before, after)
        for index, (label, before, after) in enumerate(zip(classes.numbered, *tables))
        if before.positives
    }
    p_values = dict.fromkeys(changes, 1.0)
    suspects = [index for index, change in changes.items() if _least_p(change) <= error]
    # Holm's correction finds nothing unless its first step does.
    if any(_least_p(changes[index]) * len(changes) <= error for index in suspects):
        new, old = _recall_rivals(challenger, reference)
        p_values |= {index: difference(new(index), old(index)).p_value for index in suspects}
    tested = zip(changes.values(), holm(list(p_values.values())))
    marked = (change._replace(is_worse=p <= error) for change, p in tested)
    return sorted(marked, key=lambda change: change.recall_gain)


def _least_p(change: ClassChange) -> float:
    """The sign test's p-value if every disputed row went one way. It spares most classes a test."""
    if change.recall_gain >= 0:
        return 1.0
    # With weights, a few heavy rows can be lost while many light ones are gained.
    missed_anyway = 0 if change.after.is_weighted else change.before.rows.fn
    return float(2 * 0.5 ** (change.after.rows.fn - missed_anyway))


def _recall_rivals(*models: Estimates) -> list[Callable[[int], Rival]]:
    """For each model, from a class's index to its recall as one side of a difference."""
    parts = models[0].evidence.parts
    if (classes := parts[0].classes).is_binary:
        return [partial(_recall_of_two, model) for model in models]
    # By fold, the rows of each true class, or of each set of labels.
    by_truth: list[dict[int, list[int]]] = [defaultdict(list) for _ in parts]
    for rows, part in zip(by_truth, parts):
        for row, true in enumerate(part.truth):
            rows[true].append(row)

    def recall(model: Estimates, subsets: Subsets, index: int) -> Rival:
        members = (compress(rows.values(), classes.flags([*rows], index)) for rows in by_truth)
        of_class = subsets.take(sorted(chain.from_iterable(rows)) for rows in members)
        evidence = of_rows(*(_as_positives(part, index) for part in of_class.parts))
        evidence = replace(evidence, test_over_train=of_class.test_over_train)
        return Rival(Estimates(evidence, Settings(level=model.settings.level)), RECALL)

    return [partial(recall, model, Subsets(model.evidence)) for model in models]


def _recall_of_two(model: Estimates, index: int) -> Rival:
    return Rival(model, (SPECIFICITY, RECALL)[index])


def _as_positives(rows: Predictions, index: int) -> Predictions:
    hits = rows.classes.flags(rows.predicted or (), index)
    return replace(rows, classes=_ONE_CLASS, truth=b"\1" * len(rows), predicted=hits, scores=None)


def describe_worse(
    name: str, reference: str, changes: Sequence[ClassChange], whole: ConfusionCounts
) -> str:
    """Empty unless some class is shown to be worse."""
    if not (worse := [change for change in changes if change.is_worse]):
        return ""
    named = [
        f"{quote(change.label)} ({_recall_counts(change, whole)})" for change in worse[:_MOST_NAMED]
    ]
    named += [f"{len(worse) - _MOST_NAMED:,} more"] * (len(worse) > _MOST_NAMED)
    classes = "class" if len(worse) == 1 else "classes"
    return (
        f"Beyond luck, {name} gets fewer right than {reference} in the {classes} {listed(named)}."
    )


def _recall_counts(change: ClassChange, whole: ConfusionCounts) -> str:
    after, before = change.after, change.before
    rows = f"{tally(after.rows.tp)} of {counted(after.rows.positives, _row_noun(whole))}"
    rows += f", against {tally(before.rows.tp)}"
    shares = " against ".join(ratio(RECALL.of_counts(counts)) for counts in (after, before))
    return f"{shares} {weight_word(whole)}; {rows}" if after.is_weighted else rows


def _row_noun(counts: ConfusionCounts) -> str:
    return "labelled row" if counts.is_estimated else "row"


class _Rows(NamedTuple):
    positions: array[int]
    weight: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowChanges(Result):
    """What `Comparison.changes` returns. It prints and saves counts, and never the positions.

    Attributes:
        challenger: The model whose changes these are.
        reference: The model that it is set against.
        fixed: The positions of the rows that only the challenger gets right, in the y that was
            given. A row that was tested several times goes by who is right on it more often.
            Where only a sample is labelled, these are the labelled rows.
        broken: The positions of the rows that only the reference gets right.
        worse: The classes whose recall is shown to have fallen, from the largest fall.
        findings: The warnings of the two models.

    `to_records()` has a row for each class. `to_flat()` gives how many rows are `fixed` and
    `broken`, how many classes are `worse`, and the `rows`.
    """

    _kind = "changes"

    challenger: str
    reference: str
    findings: tuple[Finding, ...]
    _fixed: _Rows
    _broken: _Rows
    _classes: Sequence[ClassChange]
    # The challenger's, and the reference's.
    _counts: tuple[ConfusionCounts, ConfusionCounts]
    _costs: Pricing | None
    _level: float

    @property
    def fixed(self) -> list[int]:
        return self._fixed.positions.tolist()

    @property
    def broken(self) -> list[int]:
        return self._broken.positions.tolist()

    @property
    def worse(self) -> tuple[Label, ...]:
        return tuple(change.label for change in self._classes if change.is_worse)

    def _totals(self) -> dict[str, float]:
        fixed, broken = len(self._fixed.positions), len(self._broken.positions)
        return {"fixed": fixed, "broken": broken, "rows": self._counts[0].rows.total}

    def _keyed_figures(self) -> list[tuple[Key, float]]:
        figures = self._totals() | {"worse": len(self.worse)}
        return [((name,), figure) for name, figure in figures.items()]

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each class. "Before" is the reference, and "after" the challenger."""
        if not self._classes:
            return [self._totals()]
        return [
            {
                "class": label if isinstance(label, int | float) else str(label),
                "rows": before.rows.positives,
                "right_before": before.rows.tp,
                "right_after": after.rows.tp,
                "recall_before": RECALL.of_counts(before),
                "recall_after": RECALL.of_counts(after),
                "is_worse": is_worse,
            }
            for label, before, after, is_worse in self._classes
        ]

    def _stored(self) -> dict[str, Any]:
        models = {"challenger": self.challenger, "reference": self.reference}
        return models | self._totals() | {"classes": self.to_records() if self._classes else []}

    def _key(self) -> tuple[object, ...]:
        return repr(self.to_dict()), *(r.positions.tobytes() for r in (self._fixed, self._broken))

    def _methods(self) -> list[str]:
        opening = f"{self.challenger} was set against {self.reference} with honesteval, row by row."
        return [opening, class_test_sentence(self._level)] if self._classes else [opening]

    def _bad_news(self) -> Iterator[str]:
        if self.worse:
            yield describe_worse(self.challenger, self.reference, self._classes, self._counts[0])

    def _blocks(self) -> list[Block]:
        counts = self._counts[0]
        worse_first = sorted(self._classes, key=lambda change: not change.is_worse)
        rows = [
            [
                str(label),
                *map(tally, (before.rows.positives, before.rows.tp, after.rows.tp)),
                " to ".join(ratio(RECALL.of_counts(table)) for table in (before, after)),
                "yes" if is_worse else "",
            ]
            for label, before, after, is_worse in worse_first[: max(_MOST_SHOWN, len(self.worse))]
        ]
        right = [f"{name} right" for name in (self.reference, self.challenger)]
        remarks = describe_weights(counts)
        if len(rows) < len(self._classes):
            remarks.append(
                f"Of {len(self._classes):,} classes, these {len(rows)} fared worst; to_records() "
                "has all."
            )
        return [
            Heading(f"From {self.reference} to {self.challenger}: {describe_rows(counts)}"),
            Paragraph(" ".join(self._answer())),
            *paragraphs(self.findings),
            *(
                [Table(["class", f"{_row_noun(counts)}s", *right, "recall", "shown worse"], rows)]
                if rows
                else []
            ),
            Paragraph(" ".join([*remarks, "In Python, .fixed and .broken give the rows."])),
        ]

    def _answer(self) -> Iterator[str]:
        fixed, broken, counts = self._fixed, self._broken, self._counts[0]
        yield (
            f"{self.challenger} fixes {counted(len(fixed.positions), _row_noun(counts))} that "
            f"{self.reference} gets wrong, and breaks {len(broken.positions):,} that "
            f"{self.reference} gets right."
        )
        if counts.is_weighted:
            how = "Estimated for all the rows" if counts.is_estimated else "By weight"
            yield f"{how}, it fixes {amount(fixed.weight)} and breaks {amount(broken.weight)}."
        if self._costs:
            after, before = (amount(loss_of(table, self._costs)) for table in self._counts)
            yield f"It costs {after} on these rows, against {before}."
        if self.worse:
            yield from self._bad_news()
        elif any(change.recall_gain < 0 for change in self._classes):
            yield (
                f"No class is shown to have got worse: among {len(self._classes):,} classes, even "
                "the largest fall could be luck."
            )
        elif self._classes:
            yield "No class's recall fell on these rows."


def class_test_sentence(level: float) -> str:
    return (
        "Each class's recall was compared on its own rows by the same paired test, which is "
        "McNemar's (1947) where they are independent and unweighted. A class is called worse at a "
        f"one-sided {percent((1 - level) / 2)}, with Holm's correction (1979) over the classes and "
        "Bonferroni's over the challengers."
    )


def row_changes(
    models: Mapping[str, Estimates], classes: Sequence[ClassChange], findings: Iterable[Finding]
) -> RowChanges:
    """`models` are the challenger and then the reference."""
    (name, challenger), (reference_name, reference) = models.items()
    fixed, broken = _disputed(challenger.evidence, reference.evidence)
    return RowChanges(
        challenger=name,
        reference=reference_name,
        findings=only_warnings(findings),
        _fixed=fixed,
        _broken=broken,
        _classes=classes,
        _counts=(challenger.evidence.counts, reference.evidence.counts),
        _costs=challenger.settings.costs,
        _level=challenger.settings.level,
    )


def _disputed(challenger: Evidence, reference: Evidence) -> list[_Rows]:
    """The rows that the challenger gets right more often, and those that the reference does."""
    leads: Counter[int] = Counter()
    weight_at: dict[int, float] = {}
    for new, old, weights in zip(
        challenger.parts, reference.parts, challenger.design.fold_weights()
    ):
        is_new_right, is_old_right = (equal_flags(p.truth, p.predicted or ()) for p in (new, old))
        for row in compress(count(), flipped(equal_flags(is_new_right, is_old_right))):
            leads[new.positions[row]] += 1 if is_new_right[row] else -1
            if weights:
                weight_at[new.positions[row]] = weights[row]
    sides = (sorted(at for at, lead in leads.items() if lead * sign > 0) for sign in (1, -1))
    return [_Rows(array("q", side), fsum(weight_at.get(at, 1) for at in side)) for side in sides]
