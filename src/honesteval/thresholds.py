"""Choose a threshold on validation rows, and keep it away from them afterwards."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from math import inf, isnan, isqrt
from typing import Any
from warnings import warn

from ._inference.findings import of_direction
from ._inference.sure_thresholds import for_precision, for_specificity
from ._inference.tuning_rows import ScoredRows, are_mostly_among
from ._inputs.arguments import quote, read_threshold
from ._inputs.columns import check_has_rows
from ._inputs.labels import Label
from ._inputs.scores import read_scores
from ._inputs.weights import read_prevalence
from ._metrics.count_ratios import RECALL
from ._numerics.distributions import beta_quantile
from ._numerics.equality import Value
from ._numerics.ranks import Ranks, merge_ranks
from ._numerics.sorted_scores import as_threshold
from ._render import figures
from ._render.blocks import Block, Chart, Heading, Paragraph
from ._render.shown import Shown, jsonable
from ._sampling.evidence import of_rows
from ._sampling.predictions import Predictions, flags_at
from ._sampling.reader import read_columns
from ._tasks.goals import describe_goal, is_promise, least_rows, merits, read_goal
from ._tasks.registry import rules_on
from ._tasks.tables import describe_rows, flat_record, scoreboard
from .costs import CostMatrix, Costs, Pricing, read_costs
from .counts import Counts
from .counts.two_classes import counts_at
from .errors import InputError, LeakError
from .findings import Finding, paragraphs
from .goals import Goal, MaxFlagged, MinPrecision, MinRecall, MinSpecificity
from .ranking import Ranking, charts
from .ranking.ranking import estimates_of, read_ranking

__all__ = [
    "MaxFlagged",
    "MinPrecision",
    "MinRecall",
    "MinSpecificity",
    "Threshold",
    "choose_threshold",
]

# Merits this close differ by rounding alone.
_TIE = 1e-13


class UnmetGoal(InputError):
    """A study lists such a model last; anywhere else it is bad input."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Threshold(Shown, Value):
    """A chosen cut. Pass it to `evaluate`, which refuses the rows that it was tuned on.

    Attributes:
        value: Rows whose score is at least this are flagged. With inf, none is.
        short: The value as text, in the fewest digits that flag the same rows on any data.
        counts: The confusion counts on those rows, which flatter it.
        goal: What it was chosen for.
        positive: The positive label.
        findings: Warnings, such as of reversed scores.
    """

    value: float
    counts: Counts
    goal: Goal
    findings: tuple[Finding, ...]
    positive: Label
    _negative: Label
    _tuned_on: ScoredRows
    _untuned: charts.Step | None
    _outline: tuple[charts.Step, ...]
    # Where some rows had no weight: all the rows.
    _with_weightless: ScoredRows | None = field(default=None, compare=False)

    @property
    def short(self) -> str:
        """The value as it is printed."""
        return figures.threshold(self.value)

    def __float__(self) -> float:
        return self.value

    def apply(self, scores: Any) -> list[Label]:
        """The label for each score.

        Args:
            scores: Scores of the same model, on any rows.

        Returns:
            The positive label where the score reaches the threshold, and else the other.

        >>> import honesteval as he
        >>> threshold = he.choose_threshold([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.8], "f1")
        >>> threshold.apply([0.2, 0.5])
        [0, 1]
        """
        labels = self._negative, self.positive
        return list(map(labels.__getitem__, flags_at(read_scores(scores), self.value)))

    def to_records(self) -> list[dict[str, Any]]:
        """The threshold, for a data frame or a CSV file.

        Returns:
            One flat dict, with the value and its counts and metrics on the tuning rows.

        >>> import honesteval as he
        >>> threshold = he.choose_threshold([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.8], "f1")
        >>> threshold.to_records()[0]["threshold"]
        0.4
        """
        return [{"threshold": self.value, **flat_record(self.counts, self._costs())}]

    def to_dict(self) -> dict[str, Any]:
        """The exact value, its goal and its counts, as strict JSON.

        Returns:
            Those, with the positive label and the warnings.

        >>> import honesteval as he
        >>> threshold = he.choose_threshold([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.8], "f1")
        >>> threshold.to_dict()["goal"]
        'the highest F1'
        """
        data = {"kind": "threshold", "goal": describe_goal(self.goal), "positive": self.positive}
        findings = list(map(asdict, self.findings))
        return dict(jsonable({**data, **self.to_records()[0], "findings": findings}))

    def _costs(self) -> Pricing | None:
        return self.goal if isinstance(self.goal, Costs) else None

    def _blocks(self) -> list[Block]:
        rules = [*rules_on(self.counts).standings(), ("chosen", self.counts)]
        advice = (
            "These figures are tuned on these rows, so they flatter. Pass the "
            "threshold to evaluate with other rows."
        )
        if self._untuned:
            rules.append(("untuned", self._untuned[1]))
            advice += (
                f" The untuned threshold, {figures.threshold(self._untuned[0])}, follows from the "
                "costs alone. For a calibrated model and few validation rows it is often the "
                "better one."
            )
        elif isinstance(self.goal, Costs) and self.goal.is_by_row:
            advice += (
                " One threshold ignores each row's own price. With calibrated probabilities, "
                "costs.cheapest(p) is usually cheaper."
            )
        elif isinstance(self.goal, MinRecall | MinPrecision | MinSpecificity):
            risk = f" On new rows {self.goal.bound} can well fall short; confidence=0.95 guards"
            advice += "" if self.goal.confidence else f"{risk} against that."
        remark = " (flag nobody)" if self.value == inf else ""
        return [
            Heading(f"Threshold {self.short}{remark}"),
            Paragraph(f"Chosen for {describe_goal(self.goal)}, on {describe_rows(self.counts)}."),
            *paragraphs(self.findings),
            scoreboard(rules, self._costs(), self.goal),
            Paragraph(advice),
        ]

    def _charts(self) -> list[Chart]:
        chosen = self.value, self.counts, self.short
        return charts.threshold_charts(self._outline, self._costs(), chosen)


def choose_threshold(
    y_validation: Any,
    scores: Any,
    goal: Goal,
    *,
    positive: Label = None,
    weights: Any = None,
    prevalence: float | None = None,
) -> Threshold:
    """Choose the best threshold for a goal, on rows that the model was not fitted on.

    Args:
        y_validation: Each row's true label.
        scores: Each row's score. Higher means more likely positive.
        goal: `Costs`, a `CostMatrix`, a metric's name, or a constraint such as `MinRecall(0.9)`.
            A `confidence` assumes independent rows; for groups, use a `Study`.
        positive: The positive label. It is inferred for 0/1, -1/1 and False/True.
        weights: How much each row counts, from 0 up.
        prevalence: The share of positives where the model will be used, if not these rows' own.

    Returns:
        A `Threshold`. Its value is an observed score, or inf for "flag nobody". Of equally good
        ones, it is the highest.

    >>> choose_threshold([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.8], Costs(fn=10, fp=1)).value
    0.4
    """
    goal = read_goal(goal)
    if isinstance(goal, Costs) and goal.is_by_row:
        return _for_prices(
            y_validation, scores, goal, positive=positive, weights=weights, prevalence=prevalence
        )
    weightless: list[Ranks] = []
    ranking = read_ranking(y_validation, scores, positive, weights, weightless)
    check_has_rows(ranking.at(inf).total, "y_validation", "scores")
    if isinstance(goal, CostMatrix):
        goal = read_costs(goal, (ranking.negative, ranking.positive)) or goal
    ranks = ranking.ranks.at_prevalence(read_prevalence(prevalence))
    reweighted = Ranking(positive=ranking.positive, negative=ranking.negative, ranks=ranks)
    found = tune(reweighted, goal, "y_validation")
    return _also_guarding(found, merge_ranks([ranking.ranks, *weightless])) if weightless else found


def _also_guarding(threshold: Threshold, every_row: Ranks) -> Threshold:
    """The same columns without their weights still hold the rows that it was tuned on."""
    return replace(threshold, _with_weightless=ScoredRows.of(every_row))


def _for_prices(y: Any, scores: Any, costs: Costs, **design: Any) -> Threshold:
    """A price for each row, which a `Ranking` does not hold."""
    blank, _, scored = read_columns(
        y, {}, {"scores": scores}, labels=None, groups=None, invalid="refuse", **design
    )
    blank, goal = blank.priced(costs)
    column, classes = scored["scores"], blank.classes
    rows = blank.with_predictions(None, column)
    if not classes.is_binary:
        raise InputError("A threshold cuts the scores of two classes, and there are more.")
    ranking = Ranking(positive=classes.positive, negative=classes.negative, ranks=rows.ranks)
    found = tune(ranking, goal or costs, "y_validation")
    if len(rows) == len(blank):
        return found
    return _also_guarding(found, replace(blank, weights=None).with_predictions(None, column).ranks)


def tune(ranking: Ranking, goal: Goal, rows: str, scored: Predictions | None = None) -> Threshold:
    """The best threshold for a ranking. Errors name its `rows`; `scored` has their groups."""
    sizes = ranking.at(inf)
    if not (sizes.positives and sizes.negatives):
        raise InputError(
            f"There is one class only in {rows} ({describe_rows(sizes)}), so no "
            "threshold can be tuned there. Use a stratified split, or more rows."
        )
    if is_promise(goal):
        value = _promised(ranking, goal, rows, scored)
    else:
        value = _surest(ranking, goal) if isinstance(goal, MinRecall) else _best(ranking, goal)
    if value is None:
        remedy = _remedy(goal, ranking)
        raise UnmetGoal(f"goal is {goal!r}, which no threshold meets on {rows}. {remedy}")
    if isinstance(goal, MinRecall) and goal.confidence and scored and scored.is_grouped:
        value = _surest_in_groups(scored, goal, value, rows)
    untuned = None
    if isinstance(goal, Costs) and not goal.is_by_row and ranking.ranks.is_probability():
        by_costs = goal.fp / (goal.fp + goal.fn)
        untuned = by_costs, ranking.at(by_costs)
    counts = ranking.at(value)
    # ROC AUC is at least recall times specificity, which mostly saves working it out.
    may_be_reversed = 2 * counts.tp * counts.tn < counts.positives * counts.negatives
    return Threshold(
        value=value,
        counts=counts,
        goal=goal,
        findings=tuple(of_direction(estimates_of(ranking))) if may_be_reversed else (),
        positive=ranking.positive,
        _negative=ranking.negative,
        _tuned_on=ScoredRows.of(ranking.ranks),
        _untuned=untuned,
        _outline=tuple(charts.outline(ranking.ranks)),
    )


def _promised(
    ranking: Ranking, goal: MinPrecision | MinSpecificity, rows: str, scored: Predictions | None
) -> float | None:
    if isinstance(goal, MinPrecision):
        return for_precision(ranking.ranks, goal, scored)
    if (value := for_specificity(ranking.ranks, goal, scored)) is not None:
        return value
    # No model can mend this, so it is no UnmetGoal.
    negatives, needed = ranking.at(inf).rows.negatives, least_rows(goal)
    fewer = ", but weights or groups make them count as fewer" if negatives >= needed else ""
    raise InputError(
        f"goal is {goal!r}, which no threshold meets on {rows}. It needs at least {needed:,} "
        f"independent negatives, and there are {negatives:,}{fewer}. Use more, or ask for less."
    )


def _surest(ranking: Ranking, goal: MinRecall) -> float | None:
    """The highest threshold that catches enough."""
    scores = ranking.ranks.positives.values
    enough = bisect_left(scores, True, key=lambda s: not goal.is_sure(ranking.at(as_threshold(s))))
    return as_threshold(scores[enough - 1]) if enough else None


def _surest_in_groups(scored: Predictions, goal: MinRecall, highest: float, rows: str) -> float:
    """Misses that come a group at a time can only lower the threshold."""

    def falls_short(threshold: float) -> bool:
        evidence = of_rows(scored.cut(threshold))
        effect = RECALL.design_effect(evidence, 0.95)
        return not goal.is_sure(counts_at(scored.ranks, threshold), effect)

    cuts = [cut for cut in map(as_threshold, scored.ranks.positives.values) if cut <= highest]
    if falls_short(cuts[0]):
        warn(
            f"The positives in {rows} come in too few groups to promise {goal!r}, so the "
            "threshold catches them all. Use more groups, or ask for less.",
            UserWarning,
            stacklevel=2,
        )
    return cuts[bisect_left(cuts, True, lo=1, key=falls_short) - 1]


def _best(ranking: Ranking, goal: Goal) -> float | None:
    if isinstance(goal, Costs) and goal.is_by_row and (priced := ranking.ranks.priced):
        # With each row weighted by its price, both kinds of error cost the same.
        return _best(Ranking(positive=1, negative=0, ranks=priced), Costs(fn=1, fp=1))
    # Any other score adds false alarms to the next higher of these, and no catch.
    ranks, indexes = ranking.ranks, _contenders(ranking, goal)
    top = as_threshold(max(ranks.ends()))
    values = [*(as_threshold(ranks.positives.values[i]) for i in indexes), top, inf]
    tp, fp = ranks.flagged_at(indexes)
    found = merits(
        goal, [*tp, ranking.at(top).tp, 0], [*fp, ranking.at(top).fp, 0], ranking.at(inf)
    )
    enough = _as_good_as_best(found)
    return max((t for t, merit in zip(values, found) if merit >= enough), default=None)


def _contenders(ranking: Ranking, goal: Goal) -> list[int]:
    """Indexes of the positives' scores, less the blocks that cannot hold the best.

    No threshold in a block does better than its most catches with its fewest alarms.
    """
    last, sizes = len(ranking.ranks.positives.values) - 1, ranking.at(inf)
    edges = [*range(0, last, isqrt(last) // 4 + 1), last]
    tp, fp = ranking.ranks.flagged_at(edges)
    at_edges, hopes = merits(goal, tp, fp, sizes), merits(goal, tp[:-1], fp[1:], sizes)
    enough = _as_good_as_best(at_edges)
    blocks = zip(edges, edges[1:], hopes, at_edges[1:])
    # The second test is for MaxFlagged, where the hope can be over the limit.
    kept = [range(a, b) for a, b, hope, at_end in blocks if hope >= enough or at_end >= enough]
    return [*chain.from_iterable(kept), last]


def _as_good_as_best(found: list[float]) -> float:
    best = max((merit for merit in found if not isnan(merit)), default=-inf)
    return best if best == inf else best - abs(best) * _TIE


def _remedy(goal: Goal, ranking: Ranking) -> str:
    if isinstance(goal, MinRecall) and goal.confidence:
        positives = round(ranking.ranks.positives.total**2 / ranking.ranks.positives.squares[-1])
        by_weight = " by their effective sample size" if ranking.ranks.is_weighted else ""
        sure = beta_quantile(1 - goal.confidence, positives, 1)
        return (
            f"It needs at least {goal.least_positives():,} positives, and there are "
            f"{positives:,}{by_weight}. The most that these can promise is {_floor(sure)}."
        )
    if is_promise(goal):
        return (
            f"To promise that precision takes at least {least_rows(goal):,} flagged rows with no "
            "false alarm, and more with any. Use more rows, or ask for less."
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


def guarded_value(threshold: object, ranks: Ranks, name: str = "threshold") -> float:
    """A threshold's number, unless it was tuned on most of these rows."""
    value = read_threshold(threshold, name)
    if isinstance(threshold, Threshold) and (rows := _shared_rows(threshold, ScoredRows.of(ranks))):
        raise LeakError(
            f"{name} was tuned on {rows}, so its figures here would flatter it. Evaluate it on "
            "rows that played no part in choosing it. (If other rows match by chance, pass its "
            ".value.)"
        )
    return value


def _shared_rows(threshold: Threshold, judged: ScoredRows) -> str:
    """In words, the judged rows that it was tuned on, if they are most."""
    if judged in (threshold._tuned_on, threshold._with_weightless):
        return f"these same {threshold.counts.rows.total:,} rows"
    if are_mostly_among(judged, threshold._tuned_on):
        return f"over half of these {judged.size:,} rows, as their scores show"
    return ""
