"""Split once, choose on validation, and look at the test rows once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from math import inf, isnan
from typing import Any, Literal, SupportsFloat

from .._assessment.assess import assess, baselines_of, stated_on
from .._assessment.binary import BINARY
from .._assessment.evidence import Evidence, of_rows
from .._assessment.metric import Metric
from .._assessment.rows import check_reweighted
from .._assessment.tables import describe_rows, flat_record
from .._assessment.task import task_of_rows
from .._inputs.arguments import quote, read_choice, read_threshold
from .._inputs.frames import take_rows
from .._inputs.labels import Label
from .._inputs.tables import read_positions
from .._text import Block, Heading, Paragraph
from ..analyses.comparison import Comparison
from ..analyses.comparing import contest
from ..costs import Costs, Pricing
from ..errors import InputError, LeakError
from ..findings import Finding, paragraphs
from ..report import Report
from ..result import Result, defined
from ..scores.goals import Goal, Objective, as_objective
from ..scores.prices import CostMatrix
from ..scores.thresholds import Threshold, UnmetGoal, guarded_value, positive_for
from ..split import PART_NAMES, Split, check_parts, holdout
from . import leaderboard, leaks
from .audit import Audit
from .auditing import audit_rows
from .fitted_model import FittedModel
from .leaderboard import Candidate
from .ledger import Fingerprint, Ledger, hash_look, hash_probabilities
from .models import Fitted, GivenThreshold, has_scores
from .parts import looks_fitted
from .prefitted import read_pretrained
from .recipe import Recipe, settings_of
from .refits import has_changed
from .row_leaks import RowLeaks
from .setup_reader import read_setup


class Study(Result):
    """Models compete on validation rows; the test rows stay sealed until `test`.

    Add each model with `add`, print the study for its leaderboard, and call `test` once.

    Args:
        X: The rows of features: a list, an array, a frame or a sparse matrix.
        y: Each row's true class.
        parts: A `Split` with validation rows. By default it is stratified, 60/20/20.
        groups: Each row's patient or customer. A group may not span the parts, unless they
            were made with `recurring_groups=True`.
        goal: What thresholds are tuned for and models are ranked by. It defaults to `costs`,
            and then to F1, or macro F1 above two classes. "roc_auc" and "average_precision"
            only rank the models.
        costs: The price of each kind of error.
        positive: The positive class, if the labels do not make it plain.
        labels: All the classes, in the order to show them.
        level: The confidence level of the intervals.
        ledger: The path of a file that remembers looks at the test rows across restarts.
        weights: How much each row matters in tuning and judging. They never reach `fit`.
        prevalence: The positives' real share, if these rows have another.
        invalid: What to do with an answer of `predict` that is missing or is none of the
            classes: "refuse" it, or count it as "wrong".

    Attributes:
        train: (X, y) of the training rows.
        validation: (X, y) of the validation rows.
        best: The leader on validation, as a `FittedModel`.
        models: Every `FittedModel` by its name, with the leader first.

    >>> from honesteval.baselines import Majority
    >>> study = Study(range(100), [0] * 90 + [1] * 10)
    >>> study.add("lazy", Majority())
    >>> study.test().counts
    Counts(tp=0, fp=0, fn=2, tn=18)
    """

    # The leaderboard's advice is for whoever adds the models, and is of no use at sign-off.
    _is_plain_in_documents = True

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        parts: Split | None = None,
        groups: Any = None,
        goal: Goal | None = None,
        costs: Costs | CostMatrix | None = None,
        positive: Label = None,
        labels: Iterable[Label] | None = None,
        level: float = 0.95,
        ledger: str | os.PathLike[str] | None = None,
        weights: Any = None,
        prevalence: float | None = None,
        invalid: Literal["refuse", "wrong"] = "refuse",
    ) -> None:
        is_ranking = isinstance(goal, str) and goal in [m.name for m in BINARY.score_metrics()]
        self._ledger = Ledger(ledger)
        self._setup = setup = read_setup(
            X,
            y,
            groups=groups,
            parts=parts,
            goal=None if is_ranking else goal,
            costs=costs,
            positive=positive,
            labels=labels,
            level=level,
            weights=weights,
            prevalence=prevalence,
            invalid=invalid,
        ).detached()
        stated = setup.settings.goal
        self._tuned_for: Goal = stated.given if stated else task_of_rows(setup.rows).headline
        self._goal = goal if goal and is_ranking else self._tuned_for
        self._objective.metric(task_of_rows(setup.rows))  # refuses one that these classes lack
        if parts is None:
            parts = holdout(setup.truth, validation=0.2, groups=setup.groups)
        if not isinstance(parts, Split) or not parts.validation:
            raise InputError(
                "parts must be a Split with validation rows, on which models are chosen. "
                "Pass validation=0.2 to split.holdout or split.by_time."
            )
        rows = {
            name: read_positions(getattr(parts, name), name, len(setup.truth))
            for name in PART_NAMES
        }
        check_parts(rows, None if parts.origin.recurring_groups else setup.groups)
        self._train, self._validation, self._test = rows.values()
        self._is_by_time = parts.origin.times is not None
        setup.check_trainable(self._train, "the study")
        self._entries: dict[str, Candidate] = {}
        # For each model, the leaks that were found in fitting it.
        self._leaks: dict[str, list[Finding]] = {}
        self._with_given_threshold: set[str] = set()
        self._tried = 0

    @property
    def _objective(self) -> Objective:
        return as_objective(self._goal)

    @property
    def _metric(self) -> Metric:
        return self._objective.metric(task_of_rows(self._setup.rows))

    @property
    def _goal_costs(self) -> Pricing | None:
        """The goal's prices, if they are not the study's costs."""
        prices = self._objective.prices
        return None if prices == self._setup.settings.costs else prices

    @property
    def _unsealed(self) -> list[int]:
        return sorted(self._train + self._validation)

    @property
    def train(self) -> tuple[Any, Any]:
        """(X, y) of the training rows."""
        return self._setup.features(self._train), take_rows(self._setup.y, self._train)

    @property
    def validation(self) -> tuple[Any, Any]:
        """(X, y) of the validation rows."""
        return self._setup.features(self._validation), take_rows(self._setup.y, self._validation)

    @property
    def best(self) -> FittedModel:
        """The leader with its threshold. Deploy this: its `.model` alone has lost the threshold."""
        return FittedModel(self._entry(None).fitted)

    @property
    def models(self) -> dict[str, FittedModel]:
        """Every model by its name, with the leader first."""
        return {entry.name: FittedModel(entry.fitted) for entry in self._ranked()}

    def add(
        self,
        name: str,
        model: Any,
        *,
        fitted: bool = False,
        fit_params: Mapping[str, Any] | None = None,
        threshold: SupportsFloat | Literal["cheapest"] | None = None,
        pretrained: Any = None,
    ) -> None:
        """Fit a copy of the model on train, and choose its threshold on validation.

        Args:
            name: Its name on the leaderboard. A name that was used before is replaced.
            model: An object with `fit(X, y)` and `predict(X)`, or a class or function that
                makes one. Scores come from its `predict_proba` or `decision_function`.
            fitted: Whether it is fitted already, on no validation or test row. It is then
                kept as it is.
            fit_params: Arguments for `fit`. A value as long as y is cut to the training rows.
            threshold: A threshold to use in place of a tuned one, such as that of the model
                in production. Scores of at least this are flagged. With "cheapest", each row
                gets the answer of least expected cost, from `predict_proba` and the study's
                costs. That suits a column or a matrix of prices, which no threshold can follow.
            pretrained: A part of the model, or a list of parts, that learnt from other data,
                such as a text encoder. These earn a note in place of the `prefitted` warning.

        >>> from honesteval.baselines import OneRule
        >>> study = Study(range(100), [0] * 80 + [1] * 20)
        >>> study.add("old", OneRule(), threshold=0.11)
        >>> study.best.threshold.value
        0.11
        """
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"name is {quote(name)}; give the model's name first, as text.")
        setup, who = self._setup, f"the model {quote(name)}"
        params, declared = setup.read_fit_params(fit_params), read_pretrained(pretrained)
        is_cheapest = isinstance(threshold, str) and threshold == "cheapest"
        prices = self._prices_to_decide_by() if is_cheapest else None
        given = None if is_cheapest else self._read_threshold(threshold)
        if fitted and (params or declared):
            extra = "fit_params" if params else "pretrained"
            raise InputError(f"With fitted=True nothing is fitted, so leave out {extra}.")
        if fitted:
            with suppress(Exception):  # a copy is safe from a later fit, but not all can be made
                model = deepcopy(model)
            ready = replace(setup.adopt(model, name, who, self._train), settings=settings_of(model))
            found = leaks.added_fitted()
        else:
            recipe = Recipe(model, params, declared)
            attempt = recipe.attempt(who, (entry.fitted.model for entry in self._entries.values()))
            ready = replace(setup.fit(attempt, name, who, self._train), settings=recipe.settings)
            found = leaks.prefitted([ready.kept])
            found += leaks.fitted_on_test_rows(setup.find_test_rows(params, self._test))
        if given is not None and not has_scores(ready.model, ready.classes):
            raise InputError(
                f"threshold cuts scores, and {who} gives none. Give it predict_proba or "
                "decision_function, or leave threshold out."
            )
        if prices and not ready.has_probabilities:
            raise InputError(
                f'threshold="cheapest" needs probabilities, and {who} gives none. Give it '
                "predict_proba, or leave threshold out."
            )
        is_tuned = given is None and prices is None
        ready = (
            self._tuned(ready) if is_tuned else replace(ready, threshold=given, decides_by=prices)
        )
        validation = setup.predictions(ready, self._validation)
        if self._objective.needs_positives and not any(validation.truth):
            raise InputError(
                f"goal is {self._goal!r}, but the validation rows hold no positive, so recall "
                "cannot be measured there. Use a stratified split, or more rows."
            )
        if self._metric.uses_scores and validation.scores is None:
            raise InputError(
                f"goal is {self._goal!r}, which ranks by scores, and {who} gives none. Give it "
                "predict_proba and classes_, or choose a goal of counts."
            )
        self._entries[name] = Candidate(
            fitted=ready,
            train=setup.predictions(ready, self._train, with_scores=False).counts,
            validation=validation,
            merit=self._metric.value(of_rows(validation))
            if self._metric.uses_scores
            else self._objective.merit(validation.counts),
            is_refitted=not (fitted or any(ready.kept)) and looks_fitted(model),
        )
        self._leaks[name] = found
        self._with_given_threshold.discard(name)
        if given is not None:
            self._with_given_threshold.add(name)
        self._tried += 1

    def _prices_to_decide_by(self) -> Pricing:
        if (costs := self._setup.settings.costs) is None:
            raise InputError('threshold="cheapest" needs prices. Give the study costs=.')
        if self._setup.rows.prevalence is not None:
            raise InputError(
                'threshold="cheapest" takes the probabilities at their word, but with prevalence= '
                "they were learnt at another share of positives. Leave threshold out, to tune one."
            )
        return costs

    def _read_threshold(self, threshold: object) -> Threshold | GivenThreshold | None:
        if threshold is None:
            return None
        if not self._setup.classes.is_binary:
            raise InputError(
                "threshold cuts the scores of two classes, and there are more. Leave it out, "
                'or give "cheapest".'
            )
        if isinstance(threshold, Threshold):
            positive_for(threshold, self._setup.classes.positive)  # refuses another class's
            return threshold
        return GivenThreshold(read_threshold(threshold))

    def _tuned(self, fitted: Fitted) -> Fitted:
        if not has_scores(fitted.model, fitted.classes):
            return fitted
        try:
            return self._setup.tuned(fitted, self._validation, self._tuned_for)
        except UnmetGoal:
            if self._objective.needs_positives:
                raise  # too few positives, which no other model can mend
            return self._setup.tuned(fitted, self._validation, self._objective.fallback)

    def audit(self) -> Audit:
        """Find what each column achieves alone, which shows one that leaks the label.

        It reads the train and validation rows only, and so spends no look. Its warnings stand
        in the report of `test`, whether or not it is called.

        Returns:
            An `Audit`, with the best column first.

        >>> y = [0] * 80 + [1] * 20
        >>> rows = [{"age": row % 7, "refunded": label} for row, label in enumerate(y)]
        >>> Study(rows, y).audit().columns[0].name
        'refunded'
        """
        models = {entry.name: entry.validation for entry in self._ranked()}
        return audit_rows(self._setup, self._unsealed, models)

    def test(
        self, name: str | None = None, *, again: bool = False, against: str | None = None
    ) -> Report:
        """Judge one model on the test rows. This spends a look; the same look again is free.

        A model that was refitted or altered since `add` is a `LeakError`, and spends no look.

        Args:
            name: The model to judge. By default it is the leader.
            again: Whether to allow a second, different look, which is otherwise a
                `LeakError`. The report then carries the warning `reused-rows`.
            against: The name of a champion to compare it with, in the same look. The leader
                is then the best of the other models.

        Returns:
            A `Report`. With `against`, its `.comparison` holds the difference.

        >>> from honesteval.baselines import Majority, OneRule
        >>> study = Study(range(500), [0] * 400 + [1] * 100)
        >>> study.add("old", Majority())
        >>> study.add("new", OneRule())
        >>> study.test(against="old").comparison.winner
        'new'
        """
        entries = [self._entry(name)] if against is None else self._pair(name, against)
        looked = [self._look_at(entry) for entry in entries]
        for entry in entries:
            self._check_unchanged(entry)
        looks = self._ledger.record([fingerprint for fingerprint, _, _ in looked], again)
        assessed = {
            fingerprint.name: assess(
                evidence,
                self._setup.settings,
                fingerprint.name,
                [*noted, *leaks.reused_rows(looks)],
            )
            for fingerprint, evidence, noted in looked
        }
        fitted, unmet = entries[0].fitted, [e.name for e in entries if isnan(e.merit)]
        cuts = {e.name: e.fitted.threshold.value for e in entries if e.fitted.threshold}
        compared: Comparison | None = None
        if against is not None:
            compared = contest(assessed, self._metric, against, cuts, unmet, self._goal_costs)
        stored = {"ranked_by": self._metric.title} if self._metric.uses_scores else {}
        return Report(
            **vars(assessed[fitted.name]),
            threshold=cuts.get(fitted.name),
            models=tuple((e.name, e.fitted.settings) for e in entries),
            looks=looks,
            tried=self._tried,
            comparison=compared,
            stored=stored | ({"decided_by": "cheapest"} if fitted.decides_by else {}),
        )

    def _pair(self, name: str | None, against: str) -> list[Candidate]:
        self._entry(name)
        champion = self._entries[read_choice(against, "against", self._entries)]
        others = [e for e in self._ranked() if e is not champion and name in (None, e.name)]
        if not others:
            raise InputError(
                f"against is {quote(against)}, which leaves no challenger. Add or name "
                "another model."
            )
        return [others[0], champion]

    def _check_unchanged(self, entry: Candidate) -> None:
        ask = partial(self._setup.predictions, entry.fitted, self._validation)
        if has_changed(entry.validation, ask):
            raise LeakError(
                f"The model {quote(entry.name)} no longer gives the answers that it gave on the "
                "validation rows, so it was refitted or altered after add() and may have learnt "
                "the test rows. Add it again, and refit on all the rows only after test()."
            )

    def _look_at(self, entry: Candidate) -> tuple[Fingerprint, Evidence, list[Finding]]:
        setup, fitted, rows = self._setup, entry.fitted, self._test
        look, formerly = setup.predictions(fitted, rows), None
        evidence = of_rows(look, trained=[entry.train])
        row_leaks = RowLeaks(setup, is_by_time=self._is_by_time)
        row_leaks.note_split(self._train, rows)
        check_reweighted(look.counts)  # before the look is spent
        is_given = entry.name in self._with_given_threshold
        if is_given:
            guarded_value(fitted.threshold, look.ranks)  # refuses one tuned on the test rows
        noted = [
            *self._leaks[entry.name],
            *leaks.too_good(evidence, setup, self._unsealed, is_kernel=bool(fitted.columns)),
            *row_leaks.findings(evidence),
            *leaks.unread_scores(fitted.has_probabilities and look.scores is None),
            *(self._objective.unmade_promise(look.counts) if isnan(entry.merit) else ()),
        ]
        # Release 0.1.0 took a detector's scores as they came.
        if fitted.is_turned and not (is_given or fitted.decides_by):
            unturned = self._tuned(replace(fitted, is_turned=False))
            formerly = hash_look(setup.predictions(unturned, rows))
        return (
            Fingerprint(
                name=entry.name,
                formerly=formerly,
                look=hash_look(look),
                probabilities=hash_probabilities(look),
            ),
            evidence,
            noted,
        )

    def to_records(self) -> list[dict[str, Any]]:
        """The leaderboard as a table.

        Returns:
            A dict for each model, leader first, with its threshold and its counts and metrics
            on validation. "in_the_running" says that the leader is not shown to beat it.

        >>> from honesteval.baselines import Majority
        >>> study = Study(range(100), [0] * 90 + [1] * 10)
        >>> study.add("lazy", Majority())
        >>> [(row["model"], row["accuracy"]) for row in study.to_records()]
        [('lazy', 0.9)]
        """
        ranked, settings = self._ranked(), self._setup.settings
        close = leaderboard.close_to_leader(ranked, self._metric, settings)
        return [
            {
                "model": entry.name,
                "threshold": entry.fitted.threshold and entry.fitted.threshold.value,
                "meets_goal": not isnan(entry.merit),
                **flat_record(entry.validation.counts, settings.costs),
                **{name: defined(v) for name, v in entry.of_scores(self._metric).items()},
                "in_the_running": entry is ranked[0] or entry.name in close,
            }
            for entry in ranked
        ]

    def model_settings(self) -> dict[str, str]:
        """What each model is, as a document lists it.

        Returns:
            The `repr` of each model as it was given, by its name, with the leader first.

        >>> from honesteval.baselines import Random
        >>> study = Study(range(100), [0] * 90 + [1] * 10)
        >>> study.add("guess", Random(seed=7))
        >>> study.model_settings()
        {'guess': 'Random(seed=7, uniform=False)'}
        """
        return {entry.name: entry.fitted.settings for entry in self._ranked()}

    def _models(self) -> Iterable[tuple[str, str]]:
        return self.model_settings().items()

    # A study changes, so it equals only itself.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def _ranked(self) -> list[Candidate]:
        return sorted(self._entries.values(), key=lambda e: inf if isnan(e.merit) else -e.merit)

    def _entry(self, name: str | None) -> Candidate:
        if not self._entries:
            raise InputError("The study has no model yet. Call add(name, model) first.")
        if name is None:
            return self._ranked()[0]
        return self._entries[read_choice(name, "name", self._entries)]

    def _blocks(self) -> list[Block]:
        setup, ranked = self._setup, self._ranked()
        train, rows = (setup.rows.take(own) for own in (self._train, self._validation))
        validation, evidence = rows.counts, of_rows(rows, trained=[train.counts])
        rules = baselines_of(evidence, setup.settings.costs).standings()
        costs = stated_on(evidence, setup.settings).costs
        goal = costs if costs and self._goal == setup.settings.costs else self._goal
        remarks = leaderboard.remarks(ranked, goal, self._metric, setup.settings)
        if given := [entry.name for entry in ranked if entry.name in self._with_given_threshold]:
            remarks.append(f"The threshold was given, and not tuned, for {', '.join(given)}.")
        if self._goal_costs:
            remarks.append(f"In the table's cost column, {costs}.")
        caution = (
            f"These figures are tuned on these rows, so they flatter. Models are fitted on "
            f"{len(self._train):,} other rows, and"
        )
        tested = f"on {len(self._test):,} more."
        return [
            Heading(f"Leaderboard on validation: {describe_rows(validation)}"),
            *leaderboard.table(rules, ranked, self._metric, setup.settings),
            Paragraph(" ".join(remarks + leaderboard.advice(ranked)), plain=" ".join(remarks)),
            *(
                warning._replace(text=f"{entry.name}: {warning.text}", subject=f"{entry.name}: ")
                for entry in ranked
                for warning in paragraphs(self._leaks[entry.name], only="warning")
            ),
            Paragraph(
                f"{caution} test() judges one {tested}", plain=f"{caution} one is judged {tested}"
            ),
        ]
