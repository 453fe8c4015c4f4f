"""Equality for frozen values, whose figures may be undefined, and sums that are put off."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar


class Value:
    """For a dataclass with `eq=False`. Undefined equals undefined, so a copy is equal."""

    def _key(self) -> tuple[object, ...]:
        declared = getattr(self, "__dataclass_fields__", {}).values()
        fields = (getattr(self, field.name) for field in declared if field.compare)
        return tuple(None if isinstance(v, float) and v != v else v for v in fields)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


def settle(frozen: object, **fields: object) -> None:
    """Set a frozen dataclass's fields to their checked values, while it is being made."""
    vars(frozen).update(fields)


_Item = TypeVar("_Item")
_Holder = TypeVar("_Holder")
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


def kept(work_out: Callable[[_Holder], _Item]) -> Callable[[_Holder], _Item]:
    """Keep a function's result on its one argument, as `cached_property` does for a method."""

    @wraps(work_out)
    def once(holder: _Holder) -> _Item:
        if work_out.__name__ not in vars(holder):
            vars(holder)[work_out.__name__] = work_out(holder)
        found: _Item = vars(holder)[work_out.__name__]
        return found

    return once
