"""A study's models on the validation rows: their order, and what those rows can tell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import inf, isnan
from typing import Any, NamedTuple

from .._assessment.assess import baselines_of, stated_on
from .._assessment.estimates import Estimates
from .._assessment.evidence import of_rows
from .._assessment.metric import RuleCounts
from .._assessment.rows import Predictions
from .._assessment.tables import describe_rows, describe_weights, flat_record, scoreboard
from .._assessment.task import loss_of, task_of, task_of_rows
from .._figures import amount, listed, ratio
from .._inputs.arguments import quote, read_choice
from .._text import Block, Heading, Paragraph, Table
from ..baselines import AlwaysOne, Majority, Random
from ..costs import Pricing
from ..counts import ConfusionCounts
from ..errors import InputError
from ..findings import Finding, paragraphs
from ..result import defined
from ..scores.differences import Difference, Rival, difference
from ..scores.goals import Goal, as_objective
from ..scores.score_metrics import ROC_AUC
from .models import Fitted, Recipe
from .setup import Setup

# The share of studies that should settle a lead, with the rows that are advised.
_POWER = 0.8

# A row of the table: a model's or a trivial rule's name, and its counts.
_Standing = tuple[str, RuleCounts]


class Candidate(NamedTuple):
    """One model of a study, with its answers on the validation rows."""

    fitted: Fitted
    train: ConfusionCounts
    validation: Predictions
    # How well it meets the goal: higher is better, and nan fails.
    merit: float
    # The leaks that were found in fitting it.
    leaks: Sequence[Finding]
    # How to fit it again, unless it was added with fitted=True.
    recipe: Recipe | None
    was_given_fitted: bool
    has_given_threshold: bool

    @property
    def name(self) -> str:
        return self.fitted.name

    @property
    def meets_goal(self) -> bool:
        return not isnan(self.merit)


class Leaderboard:
    """The candidates, ranked for one goal."""

    def __init__(self, setup: Setup, goal: Goal) -> None:
        self._setup, self.goal, self.objective = setup, goal, as_objective(goal)
        self.metric = self.objective.metric(task_of_rows(setup.rows))
        self.candidates: dict[str, Candidate] = {}

    @property
    def goal_costs(self) -> Pricing | None:
        """The goal's prices, if they are not the study's costs."""
        prices = self.objective.prices
        return None if prices == self._setup.settings.costs else prices

    def merit(self, validation: Predictions, who: str) -> float:
        if self.objective.needs_positives and not any(validation.truth):
            raise InputError(
                f"goal is {self.goal!r}, but the validation rows hold no positive, so recall "
                "cannot be measured there. Use a stratified split, or more rows."
            )
        if not self.metric.uses_scores:
            return self.objective.merit(validation.counts)
        if validation.scores is None:
            raise InputError(
                f"goal is {self.goal!r}, which ranks by scores, and {who} gives none. Give it "
                "predict_proba and classes_, or choose a goal of counts."
            )
        return self.metric.value(of_rows(validation))

    def ranked(self) -> list[Candidate]:
        return sorted(self.candidates.values(), key=lambda c: -c.merit if c.meets_goal else inf)

    def named(self, name: str | None) -> Candidate:
        """The candidate of this name, or else the leader."""
        if not self.candidates:
            raise InputError("The study has no model yet. Call add(name, model) first.")
        if name is None:
            return self.ranked()[0]
        return self.candidates[read_choice(name, "name", self.candidates)]

    def challenger_and_champion(self, name: str | None, against: str) -> list[Candidate]:
        self.named(name)
        champion = self.candidates[read_choice(against, "against", self.candidates)]
        others = [c for c in self.ranked() if c is not champion and name in (None, c.name)]
        if not others:
            raise InputError(
                f"against is {quote(against)}, which leaves no challenger. Add or name "
                "another model."
            )
        return [others[0], champion]

    def records(self) -> list[dict[str, Any]]:
        ranked, close = self.ranked(), self._close_to_leader()
        return [
            {
                "model": model.name,
                "threshold": model.fitted.threshold and model.fitted.threshold.value,
                "meets_goal": model.meets_goal,
                **flat_record(model.validation.counts, self._setup.settings.costs),
                **{name: defined(value) for name, value in self._of_scores(model).items()},
                "in_the_running": model is ranked[0] or model.name in close,
            }
            for model in ranked
        ]

    def _of_scores(self, model: Candidate) -> dict[str, float]:
        """ROC AUC, and the goal's metric if it too is of scores, where the model has any."""
        rows = model.validation
        metrics = [] if rows.scores is None else [task_of_rows(rows).find("roc_auc"), self.metric]
        return {m.name: m.value(of_rows(rows)) for m in metrics if m.uses_scores}

    def _close_to_leader(self) -> dict[str, Difference]:
        """The other models that meet the goal, and that the leader is not shown to beat."""
        settings = self._setup.settings
        rivals = {
            model.name: Rival(Estimates(of_rows(model.validation), settings), self.metric)
            for model in self.ranked()
            if model.meets_goal
        }
        leader, *others = rivals or [""]
        level = 1 - (1 - settings.level) / (len(others) or 1)
        pairs = ((name, difference(rivals[leader], rivals[name])) for name in others)
        return {name: pair for name, pair in pairs if not pair.first_leads(level)}

    def blocks(self, train: list[int], validation: list[int], test: list[int]) -> list[Block]:
        setup, ranked = self._setup, self.ranked()
        rows = setup.rows.take(validation)
        evidence = of_rows(rows, trained=[setup.rows.take(train).counts])
        rules = baselines_of(evidence, setup.settings.costs).standings()
        remarks = " ".join(self._remarks(stated_on(evidence, setup.settings).costs))
        advice = ""
        if refitted := _names(model for model in ranked if model.was_given_fitted):
            advice = (
                f" Given fitted, and refitted from the start: {refitted}. To keep a model that "
                "was fitted on study.train, add it with fitted=True."
            )
        caution = (
            "Expect worse on new rows, as the models are tuned and chosen on these. They are "
            f"fitted on {len(train):,} other rows, and"
        )
        tested = f"on {len(test):,} more."
        return [
            Heading(f"Leaderboard on validation: {describe_rows(rows.counts)}"),
            Paragraph(" ".join(self._answer(rules)) if ranked else "No model is added yet."),
            *self._warnings(),
            scoreboard(self._standings(rules), setup.settings.costs, self.metric.name),
            *self._table_of_scores(),
            Paragraph(remarks + advice, plain=remarks),
            Paragraph(
                f"{caution} test() judges one {tested}", plain=f"{caution} one is judged {tested}"
            ),
        ]

    def _answer(self, rules: Sequence[_Standing]) -> Iterator[str]:
        """Which model leads, what it achieves, and whether its lead could be luck."""
        leader, *others = self.ranked()
        counts, costs = leader.validation.counts, self._setup.settings.costs
        yield f"The leader is {leader.name}: {task_of(counts).achieves(counts)}."
        if costs:
            least = min(loss_of(rule, costs) for _, rule in rules)
            yield (
                f"It costs {amount(loss_of(counts, costs))} here, against {amount(least)} for the "
                "best trivial rule."
            )
        if tied := [model.name for model in others if model.merit == leader.merit]:
            yield f"It ties with {listed(tied)}, and leads only as it was added first."
        if close := {n: lead for n, lead in self._close_to_leader().items() if n not in tied}:
            yield f"Its lead over {listed([*close])} could be luck."
            yield f"If you must choose now, take {leader.name}."
            yield from self._rows_to_settle(close.values(), len(leader.validation))
        if unmet := _names(model for model in (leader, *others) if not model.meets_goal):
            yield f"The goal is not met by {unmet}."

    def _rows_to_settle(self, leads: Collection[Difference], rows: int) -> Iterator[str]:
        level = self._setup.settings.level
        if all(lead.is_plannable and lead.has_enough_groups(level) for lead in leads):
            needed = max(lead.rows_for(0, level, _POWER, rows) or inf for lead in leads)
            if rows < needed < inf:
                rounded = float(f"{needed:.2g}")
                yield f"About {rounded:,.0f} validation rows would settle the choice."

    def _warnings(self) -> Iterator[Paragraph]:
        """Each once, with the names of all the models that earned it."""
        earned_by = defaultdict(list)
        for model in self.ranked():
            for leak in model.leaks:
                earned_by[leak].append(model.name)
        for leak, names in earned_by.items():
            subject = f"{listed(names)}: "
            for warning in paragraphs([leak], only="warning"):
                yield warning._replace(text=subject + warning.text, subject=subject)

    def _standings(self, rules: Sequence[_Standing]) -> list[_Standing]:
        """The trivial rules, then the models. A rule that was added as a model is listed once."""
        unlisted = dict(rules)
        models: list[_Standing] = []
        for model in self.ranked():
            name, rule = model.name, _rule_name(model.fitted)
            unlisted.pop(rule, None)
            if rule in dict(rules) and name.lower() != rule:
                name += f" ({rule})"
            models.append((name, model.validation.counts))
        return [*unlisted.items(), *models]

    def _table_of_scores(self) -> list[Table]:
        """Each model's threshold, and how well its scores rank."""
        titles = dict.fromkeys(m.title for m in (ROC_AUC, self.metric) if m.uses_scores)
        has_cuts = any(model.fitted.cut for model in self.candidates.values())
        rows = [
            [model.name, *map(ratio, values.values()), *([model.fitted.cut or ""] * has_cuts)]
            for model in self.ranked()
            if (values := self._of_scores(model))
        ]
        return [Table(["", *titles, "threshold"][: len(rows[0])], rows)] if rows else []

    def _remarks(self, costs: Pricing | None) -> Iterator[str]:
        """`costs` are the study's, with the mean prices of the validation rows."""
        goal = costs if costs and self.goal == self._setup.settings.costs else self.goal
        yield f"Ranked for {as_objective(goal).describe()}."
        ranked = self.ranked()
        if priced := _names(model for model in ranked if model.fitted.decides_by):
            yield f"Each row gets the answer of least expected cost from {priced}."
        if ranked:
            yield from describe_weights(ranked[0].validation.counts)
        if given := _names(model for model in ranked if model.has_given_threshold):
            yield f"The threshold was given, and not tuned, for {given}."
        if self.goal_costs:
            yield f"In the table's cost column, {costs}."


def _rule_name(fitted: Fitted) -> str:
    """The name of the trivial rule that a model is, or "" if it is none."""
    model = fitted.model
    if type(model) is AlwaysOne and model.positive in (None, fitted.classes.positive):
        return "always-1"
    if type(model) is Random and not model.uniform:
        return "random"
    return "majority" if type(model) is Majority else ""


def _names(models: Iterable[Candidate]) -> str:
    return listed([model.name for model in models])
