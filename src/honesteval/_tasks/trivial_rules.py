"""What the trivial rules would count on the same rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from .._inputs.labels import Label
from .._metrics.metric import RuleCounts
from ..counts.confusion import ConfusionCounts

# Each class's rows, or their weight.
Sizes = dict[Label, float]


class Baselines(Mapping[str, ConfusionCounts]):
    """Each trivial rule's expected counts, by its name."""

    names: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __repr__(self) -> str:
        return repr(dict(self))

    def standings(self) -> list[tuple[str, RuleCounts]]:
        """Each rule's name and counts, in a form that is quick to work out."""
        return list(self.items())


class ListedRules(Baselines):
    """Rules whose counts are already worked out."""

    def __init__(self, counts: Mapping[str, ConfusionCounts]) -> None:
        self._counts, self.names = counts, tuple(counts)

    def __getitem__(self, name: str) -> ConfusionCounts:
        return self._counts[name]


class VotingRules(Baselines):
    """Rules that learn only the classes' shares, summed over the (train, test) pairs of folds."""

    def __init__(self, sizes: Sequence[tuple[Sizes, Sizes]], repeats: float) -> None:
        self.sizes, self.repeats = sizes, repeats

    def votes(self, name: str, train: Sizes) -> Sizes:
        """In what proportions a rule gives each label."""
        return train if name == "random" else {max(train, key=train.__getitem__): 1}

    def cells(self, name: str) -> dict[tuple[Label, Label], float]:
        if name not in self:
            raise KeyError(name)
        cells: dict[tuple[Label, Label], float] = {}
        for train, test in self.sizes:
            votes = self.votes(name, train)
            divisor = sum(votes.values()) * self.repeats
            for predicted, weight in votes.items():
                for true, rows in test.items():
                    cells[true, predicted] = (
                        cells.get((true, predicted), 0) + rows * weight / divisor
                    )
        return cells


class MoreRules(Baselines):
    """Some rules, and then those that know the prices."""

    def __init__(self, rules: Baselines, priced: Mapping[str, ConfusionCounts]) -> None:
        self._rules, self.priced, self.names = rules, priced, (*rules, *priced)

    def __getitem__(self, name: str) -> ConfusionCounts:
        return self.priced[name] if name in self.priced else self._rules[name]

    def standings(self) -> list[tuple[str, RuleCounts]]:
        return [*self._rules.standings(), *self.priced.items()]
