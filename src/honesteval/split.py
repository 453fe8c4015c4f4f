"""Splits that keep classes even, groups whole and time in order.

                        one test set    several folds
    rows in any order   `holdout`       `kfold`
    rows in time        `by_time`       `time_folds`

Each gives row positions, and `take` picks those rows from your data. `to_label` chooses which
rows to have labelled. The dealing of rows to parts is in `_stats/assignment.py`.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations, compress, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from . import _figures as figures
from ._folders import needs
from ._inputs.aligned import read_aligned
from ._inputs.arguments import quote, read_share, read_whole, to_number
from ._inputs.classes import in_order, read_classes
from ._inputs.columns import check_has_rows
from ._inputs.containers import index_keys, plain, row_count
from ._inputs.frames import take_rows
from ._inputs.labels import Coded, is_fraction, recode
from ._inputs.tables import as_table, holds_label_sets, read_positions
from ._inputs.times import Times, read_times
from ._stats.assignment import (
    Draw,
    SeveralLabels,
    assign_from_cut_offs,
    assign_groups,
    assign_rows,
    assign_times,
    fold_groups,
    noun_of,
    part_sizes,
    plan_folds,
    plan_parts,
    rows_by_label,
    stream,
    warn_if_uneven,
)
from ._text import Block, Heading, Paragraph, Table
from ._values import settle
from .errors import InputError, LeakError
from .result import Result

if TYPE_CHECKING:
    from .analyses.labelling import RowsToLabel

__all__ = ["Folds", "Split", "by_time", "holdout", "kfold", "take", "time_folds", "to_label"]


PART_NAMES = ("train", "validation", "test")
# With more classes than this, a printed split gives each a line and not a column.
_MOST_CLASSES = 8
_WHOLE_GROUPS, _RARE_LABELS = "groups are never divided", "some labels have few rows"

TrainTest = tuple[list[int], list[int]]


def holdout(
    y: Any, *, test: float = 0.2, validation: float = 0.0, groups: Any = None, seed: int = 0
) -> Split:
    """Set rows aside at random, with every class in every part at its share.

    Args:
        y: Each row's true class; or its set or list of labels, or a table of 0 and 1. Every
            label is then spread evenly, and a `UserWarning` says if a part lacks one.
        test: The share of the rows for testing.
        validation: The share for choosing models and thresholds. A `Study` needs some.
        groups: Each row's patient or customer. A group stays in one part, and every group has
            the same chance of each part, unless a part would then lack a class. The shares of
            rows are approximate, and a `UserWarning` says if they are far off.
        seed: The same seed gives the same split in every release; with `groups`, in every
            release after 0.3.0.

    Returns:
        A `Split` of row positions, which unpacks as `train, test` or `train, validation, test`.

    >>> y = [0] * 16 + [1] * 4
    >>> sorted(take(y, holdout(y, test=0.25).test))
    [0, 0, 0, 0, 1]
    """
    shares = _read_shares(test, validation)
    draw = stream("holdout", read_whole(seed, "seed"))
    classes, ids = _read_rows(y, groups, len(shares), "parts")
    fractions = list(shares.values())
    if ids is not None:
        assigned = assign_groups(classes, ids, fractions, draw)
        warn_if_uneven([assigned], shares, _WHOLE_GROUPS, classes)
    elif isinstance(classes, SeveralLabels):
        assigned = _assign_label_sets(classes, plan_parts([len(classes)], fractions)[0], draw)
        warn_if_uneven([assigned], shares, _RARE_LABELS, classes)
    else:
        assigned = assign_rows(classes, plan_parts(classes.sizes(), fractions), draw)
    origin = Origin(rows=len(classes), classes=classes, groups=ids, index=index_keys(y, groups))
    return _make_split(assigned, len(shares), origin)


def kfold(y: Any, k: int = 5, *, repeats: int = 1, groups: Any = None, seed: int = 0) -> Folds:
    """Stratified folds: in each repeat, every row is tested once.

    Args:
        y: Each row's true class; or its set or list of labels, or a table of 0 and 1. Every
            label is then spread evenly, and a `UserWarning` says if a part lacks one.
        k: The number of folds.
        repeats: How often to divide the rows anew.
        groups: Each row's patient or customer. A group stays in one fold.
        seed: The same seed gives the same folds in every release.

    Returns:
        `Folds`, a sequence of `k * repeats` (train, test) pairs.

    >>> [len(test) for train, test in kfold([0, 1] * 6, k=3)]
    [4, 4, 4]
    >>> tags = [{"a", "b"}, {"a", "b"}, {"a"}, {"b"}, {"c"}, {"a", "c"}]
    >>> [sorted(set().union(*take(tags, test))) for train, test in kfold(tags, k=2)]
    [['a', 'b', 'c'], ['a', 'b', 'c']]
    """
    k, repeats = read_whole(k, "k", 2), read_whole(repeats, "repeats", 1)
    seed = read_whole(seed, "seed")
    classes, ids = _read_rows(y, groups, k, "folds")
    draws = (stream("kfold", seed, repeat) for repeat in range(repeats))
    shares = {f"fold {fold + 1}": 1 / k for fold in range(k)}
    assigned = []  # plain classes are dealt when a fold is asked for
    if ids is not None:
        assigned = [fold_groups(classes, ids, k, draw) for draw in draws]
        warn_if_uneven(assigned, shares, _WHOLE_GROUPS, classes)
    elif isinstance(classes, SeveralLabels):
        (sizes,) = plan_folds([len(classes)], k)
        assigned = [_assign_label_sets(classes, sizes, draw) for draw in draws]
        warn_if_uneven(assigned, shares, _RARE_LABELS, classes)
    origin = Origin(rows=len(classes), classes=classes, groups=ids, index=index_keys(y, groups))
    return Folds(k=k, repeats=repeats, origin=origin, seed=seed, assigned=assigned)


def by_time(
    times: Any,
    *,
    test: float | str | date = 0.2,
    validation: float | str | date = 0.0,
    gap: timedelta | float | None = None,
    recurring_groups: bool = False,
) -> Split:
    """Train on the earliest rows and test on the latest.

    Args:
        times: Each row's date, time, ISO text, number or ordered category. Equal times stay
            in one part.
        test: The share of the rows for testing, or the first time of that part.
        validation: Likewise, for the part between train and test.
        gap: For labels that arrive late, how long before a later part the earlier rows must
            end. It is a `timedelta`, or a number if the times are numbers.
        recurring_groups: Whether the model will meet the same customers again. If so, the
            `groups=` of a study or a cross-validation may span the parts, and still counts in
            every interval.

    Returns:
        A `Split` of row positions. The rows in a gap are in no part.

    >>> days = ["2024-03-01", "2024-01-01", "2024-02-01"]
    >>> by_time(days, test=1 / 3).test
    [0]
    >>> by_time(days, test="2024-02-15", gap=timedelta(days=30)).train
    [1]
    """
    timeline, origin = _read_timeline(times, gap, recurring_groups)
    given: dict[str, Any] = {"validation": validation, "test": test}
    timed = (name for name in given if isinstance(plain(given[name]), (str, date, timedelta)))
    starts = {name: timeline.read_cut_off(given[name], name) for name in timed}
    if starts:
        assigned, shares = assign_from_cut_offs(timeline, starts, given)
    else:
        shares = _read_shares(given["test"], given["validation"])
        assigned = assign_times(timeline.ranks, part_sizes(origin.rows, list(shares.values())))
    warn_if_uneven([assigned], shares, "equal times are never divided")
    return _make_split(assigned, len(shares), origin, starts)


def time_folds(
    times: Any, k: int = 5, *, gap: timedelta | float | None = None, recurring_groups: bool = False
) -> Folds:
    """Cut time into k + 1 blocks, and test each but the first on a model of those before it.

    Args:
        times: Each row's date, time, ISO text, number or ordered category. Equal times stay
            in one part.
        k: The number of folds.
        gap: For labels that arrive late, how long before a test block the earlier rows must
            end. It is a `timedelta`, or a number if the times are numbers.
        recurring_groups: Whether the model will meet the same customers again. If so, the
            `groups=` of a study or a cross-validation may span the parts, and still counts in
            every interval.

    Returns:
        `Folds`, a sequence of k (train, test) pairs, earliest first.

    >>> list(time_folds([1, 2, 3], k=2))
    [([0], [1]), ([0, 1], [2])]
    """
    blocks = read_whole(k, "k", 2) + 1
    timeline, origin = _read_timeline(times, gap, recurring_groups)
    ranks = timeline.ranks
    if blocks > len(ranks):
        raise InputError(f"k is {k}, but times has {len(ranks)} rows. Use a smaller k.")
    size, leftover = divmod(len(ranks), blocks)
    assigned = assign_times(ranks, [size + (block < leftover) for block in range(blocks)])
    shares = {f"block {block + 1}": 1 / blocks for block in range(blocks)}
    warn_if_uneven([assigned], shares, "equal times are never divided")
    folds = Folds(k=blocks - 1, repeats=1, origin=origin, assigned=[assigned])
    if origin.gap:
        folds[0]  # refuses now, if the gap leaves the first fold no training rows
    return folds


def to_label(scores_or_strata: Any, n: int, seed: int = 0) -> RowsToLabel:
    """Choose which rows to label, when you cannot label them all.

    Keep the result, as the report needs its strata later: `evaluate(..., strata=sample.strata)`.
    Fix `n` before you see any label.

    Args:
        scores_or_strata: A value for every row. Numbers with fractions are scores, and so is
            a table of class probabilities. They are cut into up to five bands, and bands whose
            truth is less sure get more labels. Text, flags, tuples and up to 11 different whole
            numbers are strata, which get labels by their size, and small ones more. More whole
            numbers could be either: pass floats for scores, or text for strata.
        n: How many rows to label. Each stratum gets at least two, if it has two.
        seed: The same seed gives the same rows in every release.

    Returns:
        `RowsToLabel`, with the positions to label as `.rows`, and every row's stratum as `.strata`.

    >>> sample = to_label(["flagged"] * 10 + ["passed"] * 990, 60)
    >>> len(sample.rows), take(sample.strata, sample.rows).count("flagged")
    (60, 10)
    """
    needs("analyses")
    from .analyses.labelling import choose_rows

    return choose_rows(scores_or_strata, n, seed)


def take(rows: Any, positions: Iterable[int]) -> Any:
    """The rows at these positions, in the same kind of list, array or table.

    Args:
        rows: A list, an array, a frame or a sparse matrix.
        positions: Row positions, counted from 0, such as a split's `.test`. They are never
            index keys.

    Returns:
        A copy of those rows, in the order of `positions`.

    >>> take(["a", "b", "c"], [2, 0])
    ['c', 'a']
    """
    table = as_table(rows, "rows")
    return take_rows(table, read_positions(positions, "positions", row_count(table)))


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Split(Result):
    """Row positions for training, validation and test, as `Study` takes them in `parts=`.

    `holdout` and `by_time` make one. Build your own for parts that are already fixed; parts
    that share a row are a `LeakError`. It unpacks as `train, test`, or as
    `train, validation, test` if it has validation rows.

    Args:
        train: The positions of the rows to fit on.
        test: The positions of the rows to judge on.
        validation: The positions of the rows to choose models and thresholds on.

    Attributes:
        train: Ascending positions, counted from 0.
        validation: Likewise. It is empty if there is no such part.
        test: Likewise.

    >>> Split(train=[2, 0, 1], test=[3]).train
    [0, 1, 2]
    """

    train: list[int]
    validation: list[int]
    test: list[int]
    origin: Origin

    def __init__(
        self, *, train: Iterable[int], test: Iterable[int], validation: Iterable[int] = ()
    ) -> None:
        parts = list(map(read_positions, (train, validation, test), PART_NAMES))
        check_parts(dict(zip(PART_NAMES, parts)))
        settle(self, **dict(zip(PART_NAMES, map(sorted, parts))), origin=Origin())

    def __iter__(self) -> Iterator[list[int]]:
        return (rows for _, rows in self._named())

    def _key(self) -> tuple[object, ...]:
        return tuple(self.train), tuple(self.validation), tuple(self.test)

    def _named(self) -> list[tuple[str, list[int]]]:
        parts = zip(PART_NAMES, (self.train, self.validation, self.test))
        return [(name, rows) for name, rows in parts if rows]

    def to_records(self) -> list[dict[str, Any]]:
        """The split as a table.

        Returns:
            A dict for each position, with its "row" and the name of its "part".

        >>> Split(train=[1], test=[0]).to_records()
        [{'row': 0, 'part': 'test'}, {'row': 1, 'part': 'train'}]
        """
        pairs = ((row, name) for name, rows in self._named() for row in rows)
        return [{"row": row, "part": name} for row, name in sorted(pairs)]

    def _blocks(self) -> list[Block]:
        rows = sum(len(rows) for _, rows in self._named())
        title = f"Split of {figures.counted(rows, 'row')}"
        if self.origin.gap:
            title += f"; the gap leaves out {self.origin.rows - rows:,} more"
        return [Heading(title), *_describe(self._named(), self.origin)]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Folds(Result, Sequence[TrainTest]):
    """A sequence of (train, test) positions, from `kfold` or `time_folds`.

    Pass it to `cross_validate` as `folds=`, or to scikit-learn as `cv=`. Each pair is built
    when it is asked for, so many repeats take little memory.

    Attributes:
        k: The number of folds in one repeat.
        repeats: How often the rows were divided. The length is `k * repeats`.
        seed: The seed that `kfold` was given.

    >>> from honesteval.split import kfold
    >>> folds = kfold([0, 1] * 6, k=3, repeats=2)
    >>> len(folds), [len(rows) for rows in folds[0]]
    (6, [8, 4])
    """

    k: int
    repeats: int
    origin: Origin
    seed: int = 0
    # For each repeat, each row's fold. It is empty if that is quick to redraw from the seed.
    assigned: Sequence[Sequence[int]]

    def __len__(self) -> int:
        return self.k * self.repeats

    @overload
    def __getitem__(self, index: int) -> TrainTest: ...
    @overload
    def __getitem__(self, index: slice) -> list[TrainTest]: ...
    def __getitem__(self, index: int | slice) -> TrainTest | list[TrainTest]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        repeat, fold = divmod(range(len(self))[index], self.k)
        return self._fold(range(self.origin.rows), self._assignment(repeat), fold)

    def __iter__(self) -> Iterator[TrainTest]:
        rows = list(range(self.origin.rows))  # so that the folds share their integers
        for assigned in map(self._assignment, range(self.repeats)):
            for fold in range(self.k):
                yield self._fold(rows, assigned, fold)

    def _assignment(self, repeat: int) -> Sequence[int]:
        if self.assigned or self.origin.classes is None:
            return self.assigned[repeat]
        plan = plan_folds(self.origin.classes.sizes(), self.k)
        return assign_rows(self.origin.classes, plan, stream("kfold", self.seed, repeat))

    def _fold(self, rows: Sequence[int], assigned: Sequence[int], fold: int) -> TrainTest:
        """Folds by time have k + 1 blocks, and the first is never tested."""
        train: Container[int] = {*range(self.k)} - {fold}
        if self.origin.times is not None:
            train, fold = range(fold + 1), fold + 1
        earlier, test = (_select(rows, assigned, part, self.k + 1) for part in (train, [fold]))
        return leave_gap(self.origin.gap, earlier, test, f"training in fold {fold}"), test

    def _key(self) -> tuple[object, ...]:
        assigned = map(self._assignment, range(self.repeats))
        kept = self.origin.gap and tuple(len(train) for train, _ in self)
        return self.origin.times is None, kept, *map(tuple, assigned)

    def to_records(self) -> list[dict[str, Any]]:
        """The folds' sizes as a table.

        Returns:
            A dict for each fold, with its "fold" number, "train_rows" and "test_rows".

        >>> from honesteval.split import kfold
        >>> kfold([0, 1] * 6, k=3).to_records()[0]
        {'fold': 1, 'train_rows': 8, 'test_rows': 4}
        """
        return [
            {"fold": number, "train_rows": len(train), "test_rows": len(test)}
            for number, (train, test) in enumerate(self, 1)
        ]

    def _blocks(self) -> list[Block]:
        tests = [(f"test {i}", test) for i, (_, test) in zip(range(1, min(self.k, 20) + 1), self)]
        repeats = f", repeated {self.repeats} times" if self.repeats > 1 else ""
        trained_on = "all other rows" if self.origin.times is None else "all earlier rows"
        trained_on += " but those in the gap" if self.origin.gap else ""
        shown = f" The first {len(tests)} are shown." if len(tests) < len(self) else ""
        return [
            Heading(f"{self.k} folds of {figures.counted(self.origin.rows, 'row')}{repeats}"),
            Paragraph(f"Each fold trains on {trained_on}.{shown}"),
            *_describe(tests, self.origin),
        ]


@dataclass(frozen=True, kw_only=True)
class Origin:
    """What a split was made from, so that it is not used on other rows."""

    rows: int = 0
    classes: Coded | None = None
    groups: Coded | None = None
    times: Sequence[int] | None = None
    gap: Gap | None = None
    # Whether a group may have rows in several parts.
    recurring_groups: bool = False
    # The pandas index, to notice the same rows in another order.
    index: Any = None


class Gap(NamedTuple):
    """How long before a later part the earlier rows must end."""

    times: Times
    length: float


def check_parts(parts: dict[str, list[int]], groups: Coded | None = None) -> None:
    """Refuse parts that are empty, repeat a row, share one, or divide a group."""
    held = {name: set(rows) for name, rows in parts.items()}
    for name, rows in parts.items():
        if not rows and name != "validation":
            raise InputError(f"{name} has 0 rows. Give it at least one position.")
        if len(held[name]) < len(rows):
            row = Counter(rows).most_common(1)[0][0]
            raise InputError(f"{name} holds row {row} more than once. List it once.")
    for first, second in combinations(parts, 2):
        if shared := held[first] & held[second]:
            raise LeakError(
                f"{first} and {second} share {figures.counted(len(shared), 'row')}, "
                f"the first at position {min(shared)}. Put each row in one part only."
            )
    if groups is None:
        return
    held = {name: set(map(groups.codes.__getitem__, rows)) for name, rows in parts.items()}
    for first, second in combinations(parts, 2):
        if shared := held[first] & held[second]:
            raise LeakError(
                f"The group {quote(groups.values[min(shared)])} has rows in both {first} "
                f"and {second}. Pass groups= to holdout or kfold, so that it stays whole. "
                "To split by time, give each row its group's first time; or pass "
                "recurring_groups=True to by_time or time_folds, if the model will meet the "
                "same groups again."
            )


def leave_gap(
    gap: Gap | None, earlier: list[int], later: Sequence[int], name: str, start: float | None = None
) -> list[int]:
    """The earlier rows, called `name`, that are more than the gap before the later ones start."""
    if gap is None:
        return earlier
    instants, ranks = gap.times.instants, gap.times.ranks
    start = instants[min(map(ranks.__getitem__, later))] if start is None else start
    end = bisect_left(instants, to_number(start) - gap.length)
    if kept := [row for row in earlier if ranks[row] < end]:
        return kept
    raise InputError(f"gap leaves no rows for {name}. Use a shorter gap, or longer parts.")


def _read_shares(test: float, validation: float) -> dict[str, float]:
    test = read_share(test, "test", 0.2)
    validation = read_share(validation, "validation", 0.2, ends=(0,))
    train = round(1 - test - validation, 12)
    if train <= 0:
        raise InputError(
            f"test ({test}) and validation ({validation}) leave no rows for training. "
            "Give shares that sum to less than 1."
        )
    return {n: share for n, share in zip(PART_NAMES, (train, validation, test)) if share}


def _read_rows(y: Any, groups: Any, parts: int, noun: str) -> tuple[Coded, Coded | None]:
    """The classes and the groups. What can be split as classes is never read as label sets."""

    def read_y(y: Any, name: str, start: int) -> Coded:
        y = list(y) if isinstance(y, Iterator) else y
        try:
            return _read_classes(y, parts, noun)
        except InputError:
            if not holds_label_sets(y):
                raise
        needs("multilabel")
        from .multilabel.splits import read_several_labels

        return read_several_labels(y, parts, noun)

    columns = read_aligned({"y": y}, {"y": read_y}, groups=groups)
    return columns["y"], columns["groups"]


def _read_classes(y: Any, parts: int, noun: str) -> Coded:
    """Every class must have a row for each part."""
    classes = read_classes(y)
    sizes = classes.sizes()
    if sizes and min(sizes) < parts:
        label = classes.values[sizes.index(min(sizes))]
        advice = f"Ask for fewer {noun}, add rows, or merge that class with another."
        if is_fraction(label) or sizes.count(1) > max(len(classes) / 2, 2):
            advice = "These look like continuous values or ids. Pass each row's class."
        raise InputError(
            f"y holds the class {quote(label)} in {figures.counted(min(sizes), 'row')}, "
            f"too few to put one in each of {parts} {noun}. {advice}"
        )
    return classes


def _assign_label_sets(sets: SeveralLabels, sizes: Sequence[int], draw: Draw) -> Sequence[int]:
    from .multilabel.splits import plan_label_sets

    return assign_rows(sets, plan_label_sets(sets, sizes, draw), draw)


def _read_timeline(times: Any, gap: object, recurring_groups: object) -> tuple[Times, Origin]:
    if not isinstance(recurring_groups, bool):
        raise InputError(
            f"recurring_groups is {quote(recurring_groups)}; give True or False. The ids "
            "themselves go to Study or cross_validate, as groups=."
        )
    timeline = read_times(times)
    check_has_rows(len(timeline.ranks), "times")
    kept_clear = Gap(timeline, length) if (length := timeline.read_gap(gap)) else None
    return timeline, Origin(
        rows=len(timeline.ranks),
        times=timeline.ranks,
        gap=kept_clear,
        recurring_groups=recurring_groups,
        index=index_keys(times),
    )


def _make_split(
    assigned: Sequence[int], parts: int, origin: Origin, starts: Mapping[str, float] | None = None
) -> Split:
    """A split from each row's part, which needs no checking. `starts` holds any cut-off times."""
    names = PART_NAMES if parts == 3 else ("train", "test")
    rows = {n: _select(range(len(assigned)), assigned, [p], parts) for p, n in enumerate(names)}
    for earlier, later in pairwise(names):
        start = (starts or {}).get(later)
        rows[earlier] = leave_gap(origin.gap, rows[earlier], rows[later], earlier, start)
    split = Split.__new__(Split)
    settle(split, **{"validation": [], **rows}, origin=origin)
    return split


def _select(
    rows: Sequence[int], assigned: Sequence[int], wanted: Container[int], parts: int
) -> list[int]:
    """The rows that are assigned to any of the wanted parts."""
    return list(compress(rows, recode(assigned, [p in wanted for p in range(parts)])))


def _describe(parts: Sequence[tuple[str, list[int]]], origin: Origin) -> list[Block]:
    """A table of each part's rows, groups and classes."""
    classes, groups = origin.classes, origin.groups
    columns = {"rows": [len(rows) for _, rows in parts]}
    if groups is not None:
        columns["groups"] = [len({groups.codes[row] for row in rows}) for _, rows in parts]
    by_class = []
    if classes is not None:
        held, noun = [rows_by_label(classes, rows) for _, rows in parts], noun_of(classes)
        by_class = [(f"{noun} {c}", [rows[c] for rows in held]) for c in in_order(held[0])]
    lines = [[name, *map(figures.tally, sizes)] for name, sizes in (*columns.items(), *by_class)]
    names = ["", *(name for name, _ in parts)]
    if len(by_class) > _MOST_CLASSES:
        return [Table(names, lines)]
    header, *turned = zip(names, *lines)
    return [Table(header, turned)]
