"""Test rows that copy training rows, and whether the model does better on them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import compress, starmap
from math import ceil, sqrt
from operator import eq, gt, or_
from statistics import median_low
from typing import Any, NamedTuple

from .._assessment.evidence import Evidence
from .._figures import ratio
from .._inputs.arguments import quote_all
from .._inputs.containers import is_array, is_sparse, row_count, shape_of
from .._inputs.frames import array_column, has_array_columns, take_rows
from .._inputs.tables import column_names, is_whole_or_text, read_column, row_keys
from .._stats.assignment import stream
from .._stats.distributions import hypergeometric_tail, normal_tail
from ..findings import Finding, note, warning
from ..split import TrainTest
from .samples import SampleColumn, out_of, sample
from .setup import Setup
from .texts import MOST_COMPARED, NearCopies, read_texts, text_columns

_LEAST_GAP = 0.05
_MOST_P = 0.001
_FEW_COPIES = 0.2
_LEAST_COPIES = 10
# The flag of a row that was not searched for, and so counts on neither side.
_UNSEARCHED = 2

# Near-copies occur in most collections of text, so they warn only if accuracy gains this much.
_LEAST_GAIN = 0.01
# The test texts to search, over all the splits. The most are for a model that errs on half of the
# rows. Another model's accuracy varies less, so fewer texts measure its gain as closely.
_LEAST_SEARCHED, _MOST_SEARCHED = 2000, 10_000


class Duplicates:
    """The equal rows and the near-copies of texts. `evidence` has a part for each split."""

    def __init__(self, setup: Setup, evidence: Evidence, splits: Sequence[TrainTest]) -> None:
        self._setup, self._evidence, self._splits = setup, evidence, splits
        self._text_columns = text_columns(setup.X)
        self._copies = _Copies(setup.X, self._text_columns)
        # For each split, a flag for each test row.
        self._copied = [bytes(len(part)) for part in evidence.parts]
        if self._copies:
            self._copied = list(starmap(self._copies.flags, self._judged_splits()))

    def _judged_splits(self) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
        return ((train, self._setup.judged(test)) for train, test in self._splits)

    def findings(self) -> list[Finding]:
        """One at most, as both kinds of copy have one cause."""
        exact = self._equal_rows()
        if not self._text_columns or any(finding.severity == "warning" for finding in exact):
            return exact
        return self._near_copies() or exact

    def _equal_rows(self) -> list[Finding]:
        if not any(map(any, self._copied)):
            return []
        flattery, ids = _Flattery(self._evidence, self._copied), self._copies.ids
        total, flattered = flattery.total, flattery.flattered_classes()
        opening = (
            f"{out_of(total.copies, total.rows)} test rows have the same features as a "
            f"training row{f', but for the column {ids}' if ids else ''}."
        )
        if not flattered or self._copies.come_by_chance(self._setup.rows.truth):
            advice = (
                "With few, coarse features that could be luck. If they are the same cases, drop "
                "the copies or pass groups=."
            )
            # Rows that differ in an id are no copies, unless they show it by flattering.
            return [] if ids else [note("duplicates", f"{opening} {advice}")]
        label, tally = self._setup.label(flattered[0]), flattery.by_class[flattered[0]]
        rest = "the class has no other test rows"
        if tally.others:
            rest = f"on {out_of(tally.other_right, tally.others)} other rows"
        message = (
            f"The figures are too good: {opening} In the class {label}, the model is right on "
            f"{out_of(tally.right, tally.copies)} copies, and {rest}. Without the copies, it is "
            f"right on {out_of(total.other_right, total.others)} rows in all. Oversample only "
            "inside fit; if they are the same cases, drop the copies or pass groups=."
        )
        return [warning("duplicates", message)]

    def _nearly_copied(self) -> Iterator[bytes]:
        """For each split, a flag for each test row."""
        texts = NearCopies(read_texts(self._setup.X, self._text_columns), most=MOST_COMPARED)
        parts = self._evidence.parts
        right = sum(sum(map(eq, part.truth, part.predicted or ())) for part in parts)
        accuracy = right / sum(map(len, parts))
        searched = max(_MOST_SEARCHED * 4 * accuracy * (1 - accuracy), _LEAST_SEARCHED)
        for train, test in self._judged_splits():
            places = sample(range(len(test)), ceil(searched / len(parts)), stream("near-copies"))
            flags = bytearray([_UNSEARCHED]) * len(test)
            for place, flag in zip(places, texts.flags(train, [test[p] for p in places])):
                flags[place] = flag
            yield bytes(flags)

    def _near_copies(self) -> list[Finding]:
        splits = list(zip(self._nearly_copied(), self._copied))
        if not any(1 in flags for flags, _ in splits):
            return []
        # Equal rows count among the near-copies, unless they repeat by chance.
        combine = gt if self._copies.come_by_chance(self._setup.rows.truth) else or_
        copied = [
            bytes(
                near if near == _UNSEARCHED else combine(near, equal) for near, equal in zip(*split)
            )
            for split in splits
        ]
        flattery = _Flattery(self._evidence, copied)
        total = flattery.total
        flatters = bool(flattery.flattered_classes()) or flattery.flatters_overall()
        is_warning = flatters and total.gain > _LEAST_GAIN
        if not is_warning and not any((1, 0) in zip(*split) for split in splits):
            return []
        rows = "sampled test rows" if any(_UNSEARCHED in flags for flags in copied) else "test rows"
        message = (
            f"{out_of(total.copies, total.rows)} {rows} copy or nearly copy the text of a "
            f"training row. The model is right on {out_of(total.right, total.copies)} copies"
        )
        if total.others:
            message += (
                f", and on {out_of(total.other_right, total.others)} other rows (accuracy "
                f"{ratio(total.accuracy)} with copies, {ratio(total.other_accuracy)} without)"
            )
        if is_warning:
            message = (
                f"The figures are too good: {message}. Augment texts only inside fit; if they are "
                "the same cases, drop the copies or pass groups="
            )
        message += ". checks.overlap(X_train, X_test, similarity=0.8) lists them."
        return [note("duplicates", message, is_warning=is_warning)]


class _Copies:
    """The equal rows of one table, found once for all its splits.

    A column of `ids` would hide every copy, so it is left out. Columns of `texts` are no ids.
    """

    def __init__(self, X: Any, texts: Sequence[SampleColumn]) -> None:
        sparse = is_sparse(X)
        suspects: Sequence[int] = range(row_count(X))
        self.ids, others = ("", []) if sparse else _beside_ids(X, texts)
        keys: Iterable[Hashable]
        # Cheap passes clear most rows, so that few are ever held as Python values.
        if others:
            suspects = _repeated(suspects, read_column(X, *others[0]))
            taken = take_rows(X, suspects)
            keys = zip(*(read_column(taken, *column) for column in others))
        else:
            column = read_texts(X, texts) if texts else _most_varied_column(X)
            if column is not None:
                suspects = _repeated(suspects, column)
            suspects = _repeated(suspects, map(hash, row_keys(X, sparse, suspects)))
            keys = row_keys(X, sparse, suspects)
        firsts: dict[Hashable, int] = {}
        self._first_of = dict(zip(suspects, map(firsts.setdefault, keys, suspects)))

    def __bool__(self) -> bool:
        return bool(self._first_of)

    def flags(self, train: Iterable[int], test: Sequence[int]) -> bytes:
        """One byte for each test row: 1 where it also stands in train."""
        known = set(map(self._first_of.get, train)) - {None}
        return bytes(map(known.__contains__, map(self._first_of.get, test)))

    def come_by_chance(self, truth: Sequence[int]) -> bool:
        """Whether rows repeat because the features are coarse, and not because they were copied.

        A copy keeps its label, so equal rows with different labels point to chance. Equal rows
        that are all of the commonest class say nothing, as most would share that label anyway.
        """
        by_first = defaultdict(list)
        for row, first in self._first_of.items():
            by_first[first].append(truth[row])
        repeated, distinct = (
            [labels for labels in by_first.values() if len(labels) > 1],
            Counter(truth),
        )
        for labels in repeated:
            distinct.subtract(labels)
            distinct.update(set(labels))
        commonest = {distinct.most_common(1)[0][0]}
        telling = [labels for labels in map(set, repeated) if labels != commonest]
        mixed = sum(len(labels) > 1 for labels in telling)
        if not repeated or mixed < len(telling) / 5:
            return False
        sizes = sorted(map(len, repeated))
        is_one_ahead = 2 * sizes[-1] > sum(sizes) or sizes[-1] >= 5 * median_low(sizes)
        return is_one_ahead or mixed >= len(repeated) / 100


def _beside_ids(X: Any, texts: Collection[SampleColumn]) -> tuple[str, list[SampleColumn]]:
    """The id columns' names and, if there are any, the others with the most varied first."""
    if not (shape_of(X) or isinstance(X, (list, tuple))):
        return "", []
    sample = take_rows(X, list(range(min(row_count(X), 100))))
    cells = {column: read_column(sample, *column) for column in enumerate(column_names(sample))}
    variety = {column: len(set(values)) for column, values in cells.items()}
    unique = [c for c in cells if variety[c] == len(cells[c]) and c not in texts]
    ids = [column for column in unique if is_whole_or_text(cells[column])]
    # Later rows of a list may have other columns than the first.
    if not 0 < len(ids) < len(cells) or list(column_names(X)) != [name for _, name in cells]:
        return "", []
    ids = [column for column in ids if len(set(read_column(X, *column))) == row_count(X)]
    others = sorted((c for c in cells if ids and c not in ids), key=lambda c: -variety[c])
    return quote_all([name for _, name in ids]), others


def _repeated(rows: Sequence[int], keys: Iterable[Hashable]) -> list[int]:
    keys = list(keys)
    if len(set(keys)) == len(keys):
        return []
    seen = Counter(keys)
    return list(compress(rows, [seen[key] > 1 for key in keys]))


def _most_varied_column(X: Any) -> Iterable[Hashable] | None:
    if not has_array_columns(X):
        return None
    sample = row_keys(take_rows(X, list(range(min(len(X), 100)))), False)
    variety = [len(set(column)) for column in zip(*sample)]
    index = variety.index(max(variety))
    column = array_column(X, index)
    if is_array(column) and column.ndim == 1 and (column == column).all():
        return list(column.tolist())
    return row_keys(column, False)


class _Tally(NamedTuple):
    """Right and wrong predictions on the copies, then on the other rows."""

    right: float
    wrong: float
    other_right: float
    other_wrong: float

    @property
    def copies(self) -> float:
        return self.right + self.wrong

    @property
    def others(self) -> float:
        return self.other_right + self.other_wrong

    @property
    def rows(self) -> float:
        return self.copies + self.others

    @property
    def accuracy(self) -> float:
        return (self.right + self.other_right) / self.rows

    @property
    def other_accuracy(self) -> float:
        return self.other_right / self.others

    @property
    def gap(self) -> float:
        """Accuracy on the copies less that on the others, or 0 if either kind is absent."""
        return self.right / self.copies - self.other_accuracy if self.copies and self.others else 0

    @property
    def gain(self) -> float:
        """What accuracy loses when the copies are left out."""
        return self.gap * self.copies / self.rows


class _Flattery:
    """`copied` flags the copies among the rows of each part of the evidence."""

    def __init__(self, evidence: Evidence, copied: Sequence[bytes]) -> None:
        seen: Counter[tuple[int, int, bool]] = Counter()
        for part, flags in zip(evidence.parts, copied):
            seen.update(zip(part.truth, flags, map(eq, part.truth, part.predicted or ())))
        cells = [(is_copy, is_right) for is_copy in (1, 0) for is_right in (True, False)]
        self.by_class = {
            true: _Tally(*(seen[true, copy, right] / evidence.repeats for copy, right in cells))
            for true in sorted({true for true, _, _ in seen})
        }
        self.total = _Tally(*map(sum, zip(*self.by_class.values())))

    def flattered_classes(self) -> list[int]:
        """Those whose copies are easier than their other rows, then those that look oversampled."""
        tests = (self._has_easier_copies, self._is_mostly_copies)
        return [true for test in tests for true, tally in self.by_class.items() if test(tally)]

    def _has_easier_copies(self, tally: _Tally) -> bool:
        most_p = _MOST_P / len(self.by_class)
        return tally.gap > _LEAST_GAP and hypergeometric_tail(*map(round, tally)) < most_p

    def _is_mostly_copies(self, tally: _Tally) -> bool:
        is_most = tally.copies > tally.rows / 2 and tally.copies >= _LEAST_COPIES
        elsewhere = self.total.copies - tally.copies
        return is_most and elsewhere < _FEW_COPIES * (self.total.rows - tally.rows)

    def flatters_overall(self) -> bool:
        """The Mantel-Haenszel test over the classes, each of which may be too small to show it."""
        excess = weight = variance = 0.0
        for tally in self.by_class.values():
            if tally.rows > 1:
                class_weight = tally.copies * tally.others / tally.rows
                weight += class_weight
                excess += class_weight * tally.gap
                spread = tally.accuracy * (1 - tally.accuracy) * tally.rows / (tally.rows - 1)
                variance += class_weight * spread
        if not variance or excess <= _LEAST_GAP * weight:
            return False
        return normal_tail((excess - 0.5) / sqrt(variance)) < _MOST_P
