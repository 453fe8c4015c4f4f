"""A quick search for the columns that may give the class away, as the full audit is slow.

In such a column, rows with equal or adjacent values are mostly of one class.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, compress
from math import inf
from operator import eq
from typing import Any

from .._inputs.tables import read_column
from .._stats.assignment import stream
from .column_rules import as_number
from .one_column import audited_columns
from .samples import for_reading, holds_images, sample

_ROWS, _LEAST_CLASS_ROWS = 300, 20
_LEAST_TIES = 3


def suspect_columns(X: Any, by_class: Mapping[int, Sequence[int]]) -> list[Hashable]:
    """The names of the columns that are worth a trial, going by a few rows of each class."""
    if holds_images(X):
        return []
    draw, each = stream("suspects"), max(_ROWS // len(by_class), _LEAST_CLASS_ROWS)
    drawn = ([(row, true) for row in sample(rows, each, draw)] for true, rows in by_class.items())
    # Shuffled, so that rows with equal values do not stand together by class.
    rows, truth = zip(*sorted(chain.from_iterable(drawn), key=lambda _: draw()))
    some = for_reading(X, list(rows))
    # Chance gives 1 in k. With many classes, a high ROC AUC still allows much confusion.
    bar = min(0.7, 3 / len(by_class))
    return [
        name
        for position, name in audited_columns(some)
        if _agreement(read_column(some, position, name), truth) >= bar
    ]


def _agreement(cells: list[Any], truth: Sequence[int]) -> float:
    """How often a row has the class of the next in order of value, or of the last equal one."""
    numbers = [-inf if number is None else number for number in map(as_number, cells)]
    in_order = [truth[row] for row in sorted(range(len(cells)), key=numbers.__getitem__)]
    adjacent = _share_equal(in_order[:-1], in_order[1:])
    if len(cells) - len(set(cells)) < _LEAST_TIES:
        return adjacent
    last: dict[Hashable, int] = {}
    ties = []
    for cell, true in zip(cells, truth):
        if cell in last:
            ties.append((true, last[cell]))
        last[cell] = true
    return max(adjacent, _share_equal(*zip(*ties)))


def _share_equal(classes: Sequence[int], others: Iterable[int]) -> float:
    """The mean over the classes, so that a large one does not agree by its size alone."""
    sizes, equal = Counter(classes), Counter(compress(classes, map(eq, classes, others)))
    return sum(equal[true] / rows for true, rows in sizes.items()) / len(sizes)
