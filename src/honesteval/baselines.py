"""Trivial rules. They go wherever a model goes, and all but `OneRule` read only X's length."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from typing import Any, TypeVar

from ._folders import needs
from ._inputs.aligned import read_aligned
from ._inputs.arguments import quote, read_whole
from ._inputs.classes import find_positive, in_order
from ._inputs.columns import check_has_rows, check_lengths
from ._inputs.containers import frame_names, row_count
from ._inputs.labels import Label, read_labels
from ._inputs.tables import as_table, read_column
from ._stats.assignment import stream
from .errors import InputError

__all__ = ["AlwaysOne", "Majority", "OneRule", "Random"]


_Self = TypeVar("_Self", bound="_Rule")


class _Rule:
    _sizes: dict[Label, int] | None = None

    def fit(self: _Self, X: Any, y: Any) -> _Self:
        """Note how common each label is.

        Args:
            X: The training rows. Only their number is read.
            y: Each row's true label.

        Returns:
            This rule, fitted.

        >>> Majority().fit(range(3), [0, 0, 1])
        Majority()
        """
        labels = read_labels(y, "y")
        check_lengths(X=row_count(as_table(X, "X")), y=len(labels))
        check_has_rows(len(labels), "X", "y")
        sizes = dict(zip(labels.values, labels.sizes()))
        self._labels(sizes, 0)  # so that labels the rule cannot use fail here
        self._sizes = sizes
        return self

    def predict(self, X: Any) -> list[Label]:
        """Apply the rule.

        Args:
            X: The rows to predict. Only their number is read.

        Returns:
            One label for each row.

        >>> Majority().fit(range(3), [0, 0, 1]).predict(range(2))
        [0, 0]
        """
        if self._sizes is None:
            raise InputError(f"{self!r} is not fitted. Call fit(X, y) first.")
        return self._labels(self._sizes, row_count(as_table(X, "X")))

    def _labels(self, sizes: dict[Label, int], rows: int) -> list[Label]:
        raise NotImplementedError

    def __repr__(self) -> str:
        settings = (f"{k}={v!r}" for k, v in vars(self).items() if k != "_sizes")
        return f"{type(self).__name__}({', '.join(settings)})"


class Majority(_Rule):
    """Always the most common training label; on a tie, the one that sorts first.

    >>> Majority().fit(range(3), ["ok", "fraud", "ok"]).predict(range(2))
    ['ok', 'ok']
    """

    def _labels(self, sizes: dict[Label, int], rows: int) -> list[Label]:
        return [max(in_order(sizes), key=sizes.__getitem__)] * rows


class AlwaysOne(_Rule):
    """Always the positive label.

    Args:
        positive: That label. It may be left out where the labels show it, as 0 and 1 do.

    Attributes:
        positive: As given.

    >>> AlwaysOne("fraud").fit(range(3), ["ok", "fraud", "ok"]).predict(range(2))
    ['fraud', 'fraud']
    """

    def __init__(self, positive: Label = None) -> None:
        self.positive = positive

    def predict(self, X: Any) -> list[Label]:
        """Apply the rule. It needs no `fit`, without which the positive label defaults to 1.

        Args:
            X: The rows to predict. Only their number is read.

        Returns:
            One label for each row.

        >>> AlwaysOne().predict(range(2))
        [1, 1]
        """
        return self._labels(self._sizes or {}, row_count(as_table(X, "X")))

    def _labels(self, sizes: dict[Label, int], rows: int) -> list[Label]:
        is_named = self.positive in list(sizes)
        classes = [c for c in sizes if c == self.positive] if is_named else sizes
        try:
            return [find_positive(classes, self.positive)[0]] * rows
        except InputError as error:
            raise InputError(f"{error} This rule takes it as AlwaysOne(positive=...).") from None


class Random(_Rule):
    """Labels drawn at random.

    Args:
        seed: Fixes the draws, so that every call of `predict` repeats them.
        uniform: Whether all labels are equally likely. By default each has its training share.

    Attributes:
        seed: As given.
        uniform: As given.

    >>> rule = Random(seed=1).fit(range(10), [0] * 9 + [1])
    >>> 50 < sum(rule.predict(range(1000))) < 150
    True
    """

    def __init__(self, seed: int = 0, uniform: bool = False) -> None:
        self.seed, self.uniform = read_whole(seed, "seed"), uniform

    def _labels(self, sizes: dict[Label, int], rows: int) -> list[Label]:
        labels = in_order(sizes)
        edges = list(accumulate(1 if self.uniform else sizes[c] for c in labels))
        draw = stream("random baseline", self.seed)
        return [labels[bisect_right(edges, draw() * edges[-1])] for _ in range(rows)]


class OneRule:
    """The best cut or look-up table on one column.

    Attributes:
        column: After `fit`, the chosen column's name, or its position if it has none.
        classes_: After `fit`, the training labels.

    >>> rule = OneRule().fit([{"age": 30, "plan": plan} for plan in "ab" * 9], [0, 1] * 9)
    >>> rule.column, rule.predict([{"age": 50, "plan": "b"}])
    ('plan', [1])
    """

    column: Any = None

    def fit(self, X: Any, y: Any) -> OneRule:
        """Choose the column by its ROC AUC on rows held out, and learn its rule.

        Args:
            X: A table of features: numbers, dates, durations or categories, with any gaps.
            y: Each row's true label.

        Returns:
            This rule, fitted.

        >>> OneRule().fit([[7, n] for n in range(20)], [0] * 10 + [1] * 10).column
        1
        """
        needs("fitting")
        from .fitting.one_column import Sample

        X, labels = read_aligned({"X": X, "y": y}).values()
        sample = Sample(X, labels.codes, range(len(labels)))
        if not sample.names:
            raise InputError("X has no columns for OneRule to try. Pass a table of features.")
        best = sample.best_trials()[0]
        self._learner, values = best.learner, best.learner.read(sample.column(best.position))
        self._rule = best.learner.fit(sample.cells(values, [True] * len(values)))
        self.column, self._position, self.classes_ = best.name, best.position, labels.values
        return self

    def predict(self, X: Any) -> list[Label]:
        """Apply the rule.

        Args:
            X: A table that holds the chosen column.

        Returns:
            One label for each row.

        >>> OneRule().fit([[n] for n in range(20)], [0] * 10 + [1] * 10).predict([[3], [15]])
        [0, 1]
        """
        cells = self._cells(X)
        return [self.classes_[number] for number in self._rule.predict(cells)]

    def decision_function(self, X: Any) -> list[float]:
        """Score the rows, where there are two classes.

        Args:
            X: A table that holds the chosen column.

        Returns:
            One score for each row, higher for the second of `classes_`.

        >>> rule = OneRule().fit([[n] for n in range(20)], [0] * 10 + [1] * 10)
        >>> rule.decision_function([[3], [15]])
        [3, 15]
        """
        cells = self._cells(X)
        return self._rule.scores(cells, len(self.classes_) - 1)

    def _cells(self, X: Any) -> list[Any]:
        if not hasattr(self, "classes_"):
            raise InputError("OneRule() is not fitted. Call fit(X, y) first.")
        X, position = as_table(X, "X"), self._position
        if (names := frame_names(X)) is not None:
            if self.column not in names:
                raise InputError(f"X lacks the column {quote(self.column)}. Pass it, as in fit.")
            if names[position : position + 1] != [self.column]:
                position = names.index(self.column)
        return self._learner.read(read_column(X, position, self.column))

    def __repr__(self) -> str:
        return "OneRule()"
