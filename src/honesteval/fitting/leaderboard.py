"""A study's models on the validation rows: their order, and what those rows can tell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import inf, isnan
from typing import Any, NamedTuple

from .._assessment.assess import baselines_of, stated_on
from .._assessment.estimates import Estimates
from .._assessment.evidence import of_rows
from .._assessment.rows import Predictions
from .._assessment.tables import describe_rows, describe_weights, flat_record, scoreboard
from .._assessment.task import task_of_rows
from .._figures import ratio
from .._inputs.arguments import quote, read_choice
from .._text import Block, Heading, Paragraph, Table
from ..costs import Pricing
from ..counts import ConfusionCounts
from ..errors import InputError
from ..findings import Finding, paragraphs
from ..result import defined
from ..scores.differences import Rival, difference
from ..scores.goals import Goal, as_objective
from ..scores.score_metrics import ROC_AUC
from .models import Fitted
from .setup import Setup


class Candidate(NamedTuple):
    """One model of a study, with its answers on the validation rows."""

    fitted: Fitted
    train: ConfusionCounts
    validation: Predictions
    # How well it meets the goal: higher is better, and nan fails.
    merit: float
    # The leaks that were found in fitting it.
    leaks: Sequence[Finding]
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

    def _close_to_leader(self) -> list[str]:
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
        return [name for name, pair in pairs if not pair.first_leads(level)]

    def blocks(self, train: list[int], validation: list[int], test: list[int]) -> list[Block]:
        setup, ranked = self._setup, self.ranked()
        rows = setup.rows.take(validation)
        evidence = of_rows(rows, trained=[setup.rows.take(train).counts])
        rules = baselines_of(evidence, setup.settings.costs).standings()
        models = [(model.name, model.validation.counts) for model in ranked]
        remarks = " ".join(self._remarks(stated_on(evidence, setup.settings).costs))
        advice = ""
        if refitted := _names(model for model in ranked if model.was_given_fitted):
            advice = (
                f" Given fitted, and refitted from the start: {refitted}. To keep a model that "
                "was fitted on study.train, add it with fitted=True."
            )
        caution = (
            f"These figures are tuned on these rows, so they flatter. Models are fitted on "
            f"{len(train):,} other rows, and"
        )
        tested = f"on {len(test):,} more."
        return [
            Heading(f"Leaderboard on validation: {describe_rows(rows.counts)}"),
            scoreboard([*rules, *models], setup.settings.costs, self.metric.name),
            *self._table_of_scores(),
            Paragraph(remarks + advice, plain=remarks),
            *(
                warning._replace(text=f"{model.name}: {warning.text}", subject=f"{model.name}: ")
                for model in ranked
                for warning in paragraphs(model.leaks, only="warning")
            ),
            Paragraph(
                f"{caution} test() judges one {tested}", plain=f"{caution} one is judged {tested}"
            ),
        ]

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
        yield from self._on_models() if self.candidates else ["No model is added yet."]
        if self.goal_costs:
            yield f"In the table's cost column, {costs}."

    def _on_models(self) -> Iterator[str]:
        leader, *others = ranked = self.ranked()
        yield f"The leader is {leader.name}."
        if tied := [model.name for model in others if model.merit == leader.merit]:
            yield f"It ties with {', '.join(tied)}, and leads only as it was added first."
        if close := [name for name in self._close_to_leader() if name not in tied]:
            yield f"These rows cannot tell it from {', '.join(close)}."
        if unmet := _names(model for model in ranked if not model.meets_goal):
            yield f"The goal is not met by {unmet}."
        if priced := _names(model for model in ranked if model.fitted.decides_by):
            yield f"Each row gets the answer of least expected cost from {priced}."
        yield from describe_weights(leader.validation.counts)
        if given := _names(model for model in ranked if model.has_given_threshold):
            yield f"The threshold was given, and not tuned, for {given}."


def _names(models: Iterable[Candidate]) -> str:
    return ", ".join(model.name for model in models)
