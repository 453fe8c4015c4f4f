"""Choose a threshold on validation rows, and keep it away from them afterwards."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field, replace
from math import exp, inf
from typing import Any, NamedTuple

from .. import _figures as figures
from .._assessment.rows import Predictions, read_columns
from .._assessment.tables import describe_rows, flat_record, scoreboard
from .._assessment.task import rules_on, task_of
from .._inputs.arguments import quote, read_threshold
from .._inputs.columns import check_has_rows, read_prevalence
from .._inputs.labels import Label
from .._stats.distributions import beta_quantile
from .._text import Block, Chart, Heading, Paragraph
from ..costs import Pricing, read_costs
from ..counts import Counts
from ..errors import InputError, LeakError
from ..findings import Finding, note, paragraphs
from ..result import Result
from .cheapest import answered_cheapest, is_cheapest
from .columns import read_scores
from .curves import Step, outline, threshold_charts
from .findings import of_direction
from .goals import Goal, Objective, as_objective, read_goal
from .ranking import Ranking, estimates_of, read_ranking
from .ranks import Ranks, Scores, merge_ranks
from .scored_rows import cut_at, flags_at


class UnmetGoal(InputError):
    """A study lists such a model last; anywhere else it is bad input."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Threshold(Result):
    """A chosen cut. Pass it to `evaluate`, which refuses the rows that it was tuned on.

    `to_dict` gives its exact value, its goal, its counts, the positive label and the warnings.

    Attributes:
        value: Rows whose score is at least this are flagged. With inf, none is.
        short: The value as text, in the fewest digits that flag the same rows on any data.
        counts: The confusion counts on those rows, which flatter it.
        goal: What it was chosen for.
        positive: The positive label.
        findings: Warnings, such as of reversed scores.

    >>> choose_threshold([0, 0, 1, 1], [0.1, 0.3, 0.4, 0.8], "f1").to_dict()["goal"]
    'the highest F1'
    """

    _kind = "threshold"

    value: float
    counts: Counts
    goal: Goal
    findings: tuple[Finding, ...]
    positive: Label
    _negative: Label
    _tuned_on: ScoredRows
    _untuned: Step | None
    _outline: tuple[Step, ...]
    # The tuning rows together with those of weight 0, if there were any.
    _with_weightless: ScoredRows | None = field(default=None, compare=False)

    @property
    def short(self) -> str:
        """The value as it is printed."""
        return figures.threshold(self.value)

    @property
    def objective(self) -> Objective:
        """The goal as the library works with it."""
        return as_objective(self.goal)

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
        return [{"threshold": self.value, **flat_record(self.counts, self.objective.prices)}]

    def _stored(self) -> dict[str, Any]:
        goal = self.objective.describe()
        return {"goal": goal, "positive": self.positive, **self.to_records()[0]}

    def _blocks(self) -> list[Block]:
        rules = [*rules_on(self.counts).standings(), ("chosen", self.counts)]
        advice = (
            "Expect worse on new rows, as the threshold was tuned on these. To judge it, call "
            "evaluate on other rows with scores= and threshold=."
        )
        if self._untuned:
            rules.append(("untuned", self._untuned[1]))
        further = self.objective.advice(self._untuned[0] if self._untuned else None)
        remark = " (flag nobody)" if self.value == inf else ""
        achieves = figures.opened(task_of(self.counts).achieves(self.counts))
        chosen = f"It was chosen for {self.objective.describe()}, on {describe_rows(self.counts)}."
        return [
            Heading(f"Threshold {self.short}{remark}"),
            Paragraph(f"{achieves}. {chosen}"),
            *paragraphs(self.findings),
            scoreboard(rules, self.objective.prices, self.goal),
            Paragraph(f"{advice} {further}".rstrip()),
        ]

    def _charts(self) -> list[Chart]:
        return threshold_charts(self._outline, self.objective.prices, (self.value, self.counts))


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
            It is only for rows that were sampled by their true class.

    Returns:
        A `Threshold`. Its value is an observed score, or inf for "flag nobody". Of equally good
        ones, it is the highest. A promise of specificity cuts just above a negative's score.

    >>> from honesteval import Costs
    >>> choose_threshold([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.8], Costs(fn=10, fp=1)).value
    0.4
    """
    goal = read_goal(goal)
    if (prices := as_objective(goal).prices) and prices.is_by_row:
        return _for_prices(
            y_validation, scores, prices, positive=positive, weights=weights, prevalence=prevalence
        )
    weightless: list[Ranks] = []
    ranking = read_ranking(y_validation, scores, positive, weights, weightless)
    check_has_rows(ranking.at(inf).total, "y_validation", "scores")
    goal = read_costs(prices, (ranking.negative, ranking.positive)) or goal
    ranks = ranking.ranks.at_prevalence(read_prevalence(prevalence))
    reweighted = Ranking(positive=ranking.positive, negative=ranking.negative, ranks=ranks)
    tuned = tune(reweighted, goal, "y_validation")
    return _also_guarding(tuned, merge_ranks([ranking.ranks, *weightless])) if weightless else tuned


def _also_guarding(threshold: Threshold, every_row: Ranks) -> Threshold:
    """The same columns without their weights still hold the rows that it was tuned on."""
    return replace(threshold, _with_weightless=ScoredRows.of(every_row))


def _for_prices(y: Any, scores: Any, costs: Pricing, **design: Any) -> Threshold:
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
    tuned = tune(ranking, goal or costs, "y_validation")
    if len(rows) == len(blank):
        return tuned
    return _also_guarding(tuned, replace(blank, weights=None).with_predictions(None, column).ranks)


def tune(ranking: Ranking, goal: Goal, rows: str, scored: Predictions | None = None) -> Threshold:
    """The best threshold for a ranking. Errors name its `rows`; `scored` has their groups."""
    sizes = ranking.at(inf)
    if not (sizes.positives and sizes.negatives):
        raise InputError(
            f"There is one class only in {rows} ({describe_rows(sizes)}), so no "
            "threshold can be tuned there. Use a stratified split, or more rows."
        )
    objective, ranks = as_objective(goal), ranking.ranks
    if (value := objective.cut(ranks, scored, rows)) is None:
        remedy = objective.remedy(ranks)
        raise UnmetGoal(f"goal is {goal!r}, which no threshold meets on {rows}. {remedy}")
    untuned = objective.untuned(ranks)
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
        _untuned=None if untuned is None else (untuned, ranking.at(untuned)),
        _outline=tuple(outline(ranking.ranks)),
    )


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


# About so many scores are looked up, where both sets of rows are larger.
_SAMPLE = 2000
_FALSE_ALARM_RATE = 1e-6
# However common a score is, new rows hold it exactly once with at most this chance.
_MOST_BY_CHANCE = exp(-1)


class ScoredRows(NamedTuple):
    """Each class's scores, without weights."""

    positives: Scores
    negatives: Scores

    @classmethod
    def of(cls, ranks: Ranks) -> ScoredRows:
        return cls(*(Scores(s.values, s.rows, s.rows, s.rows) for s in ranks.classes))

    @property
    def size(self) -> int:
        return int(self.positives.total + self.negatives.total)


def are_mostly_among(judged: ScoredRows, tuning: ScoredRows) -> bool:
    """Whether over half of the judged rows are shown to be tuning rows.

    Only the scores that one tuning row of a class holds are evidence. Good (1953) gives how often
    new rows would repeat them, from the number of scores that two tuning rows hold.
    """
    step = min(judged.size, tuning.size) // _SAMPLE or 1
    held_by, repeated = Counter[float](), 0
    for earlier, later in zip(tuning, judged):
        for index in range(0, len(earlier.values), step):
            rows = earlier.rows[index + 1] - earlier.rows[index]
            held_by[rows] += 1
            repeated += rows == 1 and _rows_at(later, earlier.values[index]) == 1
    if not repeated:
        return False
    single, scale = held_by[1], judged.size / tuning.size

    def chance(doubles: float) -> float:
        return min(2 * doubles / single * scale, _MOST_BY_CHANCE)

    expected = chance(held_by[2])
    reused = (repeated / single - expected) / (1 - expected)
    if reused <= scale / 2:
        return False
    # The number of doubles is itself uncertain, so the test allows for more.
    lowest = beta_quantile(_FALSE_ALARM_RATE, repeated, single - repeated + 1)
    return lowest > chance(held_by[2] + 1 + 2 * held_by[2] ** 0.5)


def _rows_at(scores: Scores, score: float) -> float:
    index = bisect_left(scores.values, score)
    is_held = index < len(scores.values) and scores.values[index] == score
    return scores.rows[index + 1] - scores.rows[index] if is_held else 0


def answered_by_scores(
    rows: Predictions, threshold: object, costs: Pricing | None
) -> tuple[Predictions, float | None]:
    """The rows with the answers of their scores, if they need any, and where those were cut."""
    if is_cheapest(threshold):
        return answered_cheapest(rows, costs, "scores"), None
    if threshold is None and rows.predicted is not None:
        return rows, None
    if threshold is not None and not rows.classes.is_binary:
        raise InputError(
            "threshold cuts the scores of two classes, and there are more. Leave it out, "
            'or give "cheapest".'
        )
    cut = cut_for(threshold, rows.ranks)
    return cut_at(rows, cut), cut


def cut_for(threshold: object, ranks: Ranks) -> float:
    if threshold is not None:
        return guarded_value(threshold, ranks)
    if not ranks.is_probability():
        ends = ranks.ends()
        raise InputError(
            f"scores run from {min(ends):g} to {max(ends):g}, so 0.5 is no natural cut. Pass "
            "threshold=, such as one from choose_threshold on validation rows."
        )
    return 0.5


def default_threshold() -> Finding:
    return note(
        "default-threshold",
        "No threshold was given, so scores are cut at 0.5. To fit it to your costs, "
        "use choose_threshold on validation rows.",
    )
