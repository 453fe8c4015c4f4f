"""What the split functions return: one `Split`, or a sequence of `Folds`."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, compress, pairwise
from typing import Any, NamedTuple, overload

from .._inputs.arguments import quote, to_number
from .._inputs.classes import in_order
from .._inputs.labels import Coded, recode
from .._inputs.tables import read_positions
from .._inputs.times import Times
from .._numerics.draws import stream
from .._numerics.equality import Value, settle
from .._render import figures
from .._render.blocks import Block, Heading, Paragraph, Table
from .._render.shown import Shown
from ..errors import InputError, LeakError
from .assignment import assign_rows, plan_folds

PART_NAMES = ("train", "validation", "test")
_MOST_CLASSES = 8

TrainTest = tuple[list[int], list[int]]


class Gap(NamedTuple):
    """How long before a later part the earlier rows must end."""

    times: Times
    length: float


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


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Split(Shown, Value):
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


def make_split(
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Folds(Shown, Value, Sequence[TrainTest]):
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


def _select(
    rows: Sequence[int], assigned: Sequence[int], wanted: Container[int], parts: int
) -> list[int]:
    return list(compress(rows, recode(assigned, [p in wanted for p in range(parts)])))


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


def _describe(parts: Sequence[tuple[str, list[int]]], origin: Origin) -> list[Block]:
    classes, groups = origin.classes, origin.groups
    columns = {"rows": [len(rows) for _, rows in parts]}
    if groups is not None:
        columns["groups"] = [len({groups.codes[row] for row in rows}) for _, rows in parts]
    by_class = []
    if classes is not None:
        held = [Counter(classes.take(rows).rows()) for _, rows in parts]
        by_class = [(f"class {c}", [rows[c] for rows in held]) for c in in_order(classes.values)]
    lines = [[name, *map(figures.tally, sizes)] for name, sizes in (*columns.items(), *by_class)]
    names = ["", *(name for name, _ in parts)]
    if len(by_class) > _MOST_CLASSES:
        return [Table(names, lines)]
    header, *turned = zip(names, *lines)
    return [Table(header, turned)]
