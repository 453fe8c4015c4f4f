"""What the trivial rules would count, and what errors cost."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from math import fsum

from .._inputs.labels import Label
from .._metrics.catalogue import cost_per_row
from .._metrics.metric import RuleCounts, classes_of
from ..costs import Costs
from ..counts import ConfusionMatrix, Counts
from ..counts.confusion import ConfusionCounts, per_class
from ..counts.matrix import against_rest
from ..counts.two_classes import BINARY_PAIRS, make_counts


class Baselines(Mapping[str, ConfusionCounts]):
    """Each trivial rule's expected counts, summed over (train, test) pairs.

    The random rule fills every cell of a matrix, so matrices are built on demand.
    """

    def __init__(
        self, pairs: Iterable[tuple[ConfusionCounts, ConfusionCounts]], repeats: float = 1
    ) -> None:
        pairs = list(pairs)
        self._is_binary = isinstance(pairs[0][1], Counts)
        self._sizes = [(_class_sizes(train), _class_sizes(test)) for train, test in pairs]
        self._labels = list({**self._sizes[0][1], **self._sizes[0][0]})
        self._repeats = repeats
        self._standings: list[tuple[str, RuleCounts]] = []

    def __iter__(self) -> Iterator[str]:
        return iter(
            ("majority", "always-1", "random") if self._is_binary else ("majority", "random")
        )

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __contains__(self, name: object) -> bool:
        return name in list(iter(self))

    def __repr__(self) -> str:
        return repr(dict(self))

    def __getitem__(self, name: str) -> ConfusionCounts:
        if name not in self:
            raise KeyError(name)
        cells: dict[tuple[Label, Label], float] = {}
        for train, test in self._sizes:
            votes = _votes(name, train)
            divisor = sum(votes.values()) * self._repeats
            for predicted, weight in votes.items():
                for true, rows in test.items():
                    cells[true, predicted] = (
                        cells.get((true, predicted), 0) + rows * weight / divisor
                    )
        if not self._is_binary:
            return ConfusionMatrix(cells, labels=self._labels)
        return make_counts(cells.get(pair, 0) for pair in BINARY_PAIRS)

    def standings(self) -> list[tuple[str, RuleCounts]]:
        """Each rule's name and counts, in time linear in the classes."""
        self._standings = self._standings or [(name, self._standing(name)) for name in self]
        return list(self._standings)

    def _standing(self, name: str) -> RuleCounts:
        if self._is_binary:
            return self[name]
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
        return [make_counts(against_rest(tp, fp, fn, total)) for tp, fp, fn in cells.values()]


def _class_sizes(confusion: ConfusionCounts) -> dict[Label, float]:
    labels = (0, 1) if isinstance(confusion, Counts) else confusion.labels
    return {label: c.positives for label, c in zip(labels, per_class(confusion))}


def _votes(name: str, train: dict[Label, float]) -> dict[Label, float]:
    """In what proportions a rule says each label."""
    if name == "random":
        return train
    return {1 if name == "always-1" else max(train, key=train.__getitem__): 1}


def loss_of(standing: RuleCounts, costs: Costs | None = None) -> float:
    """The total cost, or without costs the number of errors."""
    if costs and isinstance(standing, Counts):
        return cost_per_row(costs).fraction(standing)[0]
    return fsum(counts.fn for counts in classes_of(standing))
