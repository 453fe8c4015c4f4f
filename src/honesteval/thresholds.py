"""Choose a threshold on validation rows, and keep it away from them afterwards."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain
from math import inf, isnan, isqrt
from typing import Any

from ._core.digest import digest
from ._core.metric import Costs
from ._core.trivial import Baselines, describe_rows, flat_record, scoreboard
from ._core.value import Value
from ._inputs.arguments import quote, read_threshold
from ._inputs.columns import Column, check_has_rows, plain
from ._inputs.labels import Coded, Label
from ._inputs.scores import read_scores
from ._render import Shown, figures
from ._render.blocks import Block, Chart, Heading, Paragraph
from ._stats.distributions import beta_quantile
from ._stats.scores import as_threshold
from .counts import Counts
from .errors import InputError, LeakError
from .findings import Finding, of_direction
from .goals import Goal, MaxFlagged, MinPrecision, MinRecall, describe_goal, merits, read_goal
from .ranking import Ranking, charts, rank

__all__ = ["MaxFlagged", "MinPrecision", "MinRecall", "Threshold", "choose_threshold"]

# Merits this close differ by rounding alone.
_TIE = 1e-14


class UnmetGoal(InputError):
    """A study lists such a model last; anywhere else it is bad input."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Threshold(Shown, Value):
    """A chosen cut, with its counts on the rows that it was tuned on."""

    value: float
    counts: Counts
    goal: Goal
    findings: tuple[Finding, ...]
    positive: Label
    _negative: Label
    _fingerprint: str
    _untuned: charts.Step | None
    _outline: tuple[charts.Step, ...]

    def __float__(self) -> float:
        return self.value

    def apply(self, scores: Any) -> list[Label]:
        """The label for each score."""
        return cut_scores(read_scores(scores), self.value, self.positive, self._negative).rows()

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row."""
        return [{"threshold": self.value, **flat_record(self.counts, self._costs())}]

    def _costs(self) -> Costs | None:
        return self.goal if isinstance(self.goal, Costs) else None

    def _blocks(self) -> list[Block]:
        rules = [*Baselines([(self.counts, self.counts)]).standings(), ("chosen", self.counts)]
        advice = (
            "These figures are tuned on these rows, so they flatter. Pass the "
            "threshold to evaluate with other rows."
        )
        if self._untuned:
            rules.append(("untuned", self._untuned[1]))
            advice += (
                f" The untuned threshold, {self._untuned[0]:.4g}, follows from the costs alone. "
                "For a calibrated model and few validation rows it is often the better one."
            )
        elif isinstance(self.goal, MinRecall) and not self.goal.confidence:
            advice += (
                " On new rows recall can well fall short; confidence=0.95 guards against that."
            )
        nobody = " (flag nobody)" if self.value == inf else ""
        also = self.goal if isinstance(self.goal, str) else None
        return [
            Heading(f"Threshold {self.value!r}{nobody}"),
            Paragraph(f"Chosen for {describe_goal(self.goal)}, on {describe_rows(self.counts)}."),
            *(Paragraph(str(finding), True) for finding in self.findings),
            scoreboard(rules, self._costs(), also),
            Paragraph(advice),
        ]

    def _charts(self) -> list[Chart]:
        return charts.threshold_charts(self._outline, self._costs(), (self.value, self.counts))


def choose_threshold(
    y_validation: Any, scores: Any, goal: Goal, *, positive: Label = None
) -> Threshold:
    """The best threshold for a goal: `Costs`, a metric's name, or a constraint.

    Ties go to the highest. The value is an observed score, or `inf` for "flag nobody".

    >>> choose_threshold([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.8], Costs(fn=10, fp=1)).value
    0.4
    """
    goal = read_goal(goal)
    ranking = rank(y_validation, scores, positive=positive)
    check_has_rows(ranking.at(inf).total, "y_validation", "scores")
    return tune(ranking, goal, "y_validation")


def tune(ranking: Ranking, goal: Goal, rows: str) -> Threshold:
    """The best threshold for a ranking, whose `rows` are named in errors."""
    nobody = ranking.at(inf)
    if not (nobody.positives and nobody.negatives):
        raise InputError(
            f"There is one class only in {rows} ({describe_rows(nobody)}), so no "
            "threshold can be tuned there. Use a stratified split, or more rows."
        )
    # Any other score adds false alarms to the next higher of these, and no catch.
    indexes, top = _contenders(ranking, goal), as_threshold(max(ranking._ends()))
    values = [*(as_threshold(ranking._positives.values[i]) for i in indexes), top, inf]
    tp, fp = ranking._flagged_at(indexes)
    found = merits(goal, [*tp, ranking.at(top).tp, 0], [*fp, ranking.at(top).fp, 0], nobody)
    enough = _as_good_as_best(found)
    value = max((t for t, merit in zip(values, found) if merit >= enough), default=None)
    if value is None:
        remedy = _remedy(goal, ranking)
        raise UnmetGoal(f"goal is {goal!r}, which no threshold meets on {rows}. {remedy}")
    untuned = None
    if isinstance(goal, Costs) and ranking._is_probability():
        by_costs = goal.fp / (goal.fp + goal.fn)
        untuned = by_costs, ranking.at(by_costs)
    return Threshold(
        value=value,
        counts=ranking.at(value),
        goal=goal,
        findings=tuple(of_direction(ranking)),
        positive=ranking.positive,
        _negative=ranking._negative,
        _fingerprint=_fingerprint(ranking),
        _untuned=untuned,
        _outline=tuple(ranking._outline()),
    )


def _contenders(ranking: Ranking, goal: Goal) -> list[int]:
    """Indexes of the positives' scores, less the blocks that cannot hold the best.

    No threshold in a block does better than its most catches with its fewest alarms.
    """
    last, nobody = len(ranking._positives.values) - 1, ranking.at(inf)
    edges = [*range(0, last, isqrt(last) // 4 + 1), last]
    tp, fp = ranking._flagged_at(edges)
    at_edges, hopes = merits(goal, tp, fp, nobody), merits(goal, tp[:-1], fp[1:], nobody)
    enough = _as_good_as_best(at_edges)
    blocks = zip(edges, edges[1:], hopes, at_edges[1:])
    # The second test is for MaxFlagged, where the hope can be over the limit.
    kept = [range(a, b) for a, b, hope, at_end in blocks if hope >= enough or at_end >= enough]
    return [*chain.from_iterable(kept), last]


def _as_good_as_best(found: list[float]) -> float:
    best = max((merit for merit in found if not isnan(merit)), default=-inf)
    return best - abs(best) * _TIE


def _remedy(goal: Goal, ranking: Ranking) -> str:
    if isinstance(goal, MinRecall) and goal.confidence:
        positives = ranking._positives.rows
        sure = beta_quantile(1 - goal.confidence, positives, 1)
        return (
            f"It needs at least {goal._least_positives():,} positives, and there are "
            f"{positives:,}. With these, the most that can be promised is {_floor(sure)}."
        )
    if isinstance(goal, MinPrecision):
        best = tune(ranking, "precision", "").counts
        return (
            f"The highest precision on these rows is {_floor(best.tp / (best.tp + best.fp))} "
            f"({figures.fraction(best.tp, best.tp + best.fp)}); ask for that or less."
        )
    return "It is undefined at every threshold, as all scores tie. Check the scores."


def _floor(value: float) -> str:
    """Rounded down, so that asking for the printed figure succeeds."""
    return f"{int(value * 1000) / 1000:.3f}" if value >= 0.001 else repr(value)


def _fingerprint(ranking: Ranking) -> str:
    return digest(*ranking._positives._key(), *ranking._negatives._key())


def positive_for(threshold: object, positive: Label) -> Label:
    """The positive label, which a `Threshold` brings along."""
    if not isinstance(threshold, Threshold):
        return positive
    if positive is not None and positive != threshold.positive:
        raise InputError(
            f"positive is {quote(positive)}, but the threshold was tuned with "
            f"{quote(threshold.positive)} as positive. Use one positive class for both."
        )
    return threshold.positive


def guarded_value(threshold: object, ranking: Ranking, name: str = "threshold") -> float:
    """A threshold's number, unless it was tuned on these very rows."""
    positive_for(threshold, ranking.positive)
    value = read_threshold(threshold, name)
    if (
        isinstance(threshold, Threshold)
        and threshold.counts == ranking.at(value)
        and threshold._fingerprint == _fingerprint(ranking)
    ):
        raise LeakError(
            f"{name} was tuned on these same {threshold.counts.total:,} rows, so its "
            "figures here would flatter it. Evaluate it on rows that played no part in "
            "choosing it. (If other rows match by chance, pass its .value.)"
        )
    return value


def cut_scores(scores: Column, threshold: float, positive: Label, negative: Label) -> Coded:
    """The predictions that a threshold makes."""
    flags = bytes(len(scores)) if threshold == inf else bytes(map(threshold.__le__, plain(scores)))
    return Coded([negative, positive], flags)
