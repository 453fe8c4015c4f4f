"""Sums that are put off, so that adding batch after batch is not quadratic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Item = TypeVar("_Item")
_SLACK = 4096


class DeferredSum(Generic[_Item]):
    """Items that are merged when read, or once they outgrow twice the largest of them.

    So each merge is paid for by as many new entries, and memory stays near the sum's own.
    """

    def __init__(
        self, item: _Item, merge: Callable[[list[_Item]], _Item], measure: Callable[[_Item], int]
    ) -> None:
        self._merge, self._measure = merge, measure
        self._hold(item)

    def _hold(self, item: _Item) -> None:
        # One item, or a tuple of two such trees.
        self._tree: Any = item
        self._size = self._largest = self._measure(item) + 1

    def __add__(self, other: DeferredSum[_Item]) -> DeferredSum[_Item]:
        both: DeferredSum[_Item] = DeferredSum.__new__(DeferredSum)
        vars(both).update(vars(self))
        both._tree, both._size = (self._tree, other._tree), self._size + other._size
        both._largest = max(self._largest, other._largest)
        if both._size > 2 * both._largest + _SLACK:
            both.whole()
        return both

    def whole(self) -> _Item:
        items, waiting = [], [self._tree]
        while waiting:
            tree = waiting.pop()
            if isinstance(tree, tuple):
                waiting += reversed(tree)
            else:
                items.append(tree)
        item: _Item = items[0] if len(items) == 1 else self._merge(items)
        self._hold(item)
        return item

    def __reduce__(self) -> tuple[Any, ...]:
        return DeferredSum, (self.whole(), self._merge, self._measure)
