"""Split once, choose on validation, and look at the test rows once."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import chain
from math import isclose
from operator import ne
from typing import Any, Literal, SupportsFloat

from .._assessment.assess import assess
from .._assessment.binary import BINARY
from .._assessment.evidence import Evidence, of_rows
from .._assessment.rows import Predictions, check_reweighted
from .._assessment.task import task_of_rows
from .._inputs.arguments import quote, read_threshold
from .._inputs.containers import plain
from .._inputs.frames import take_rows
from .._inputs.labels import Label
from .._inputs.tables import read_positions
from .._text import Block
from .._values import settle
from ..analyses.comparing import contest
from ..analyses.comparison import Comparison
from ..costs import Costs, Pricing
from ..errors import InputError, LeakError
from ..findings import Finding
from ..report import Report
from ..result import Result
from ..scores.cheapest import is_cheapest, prices_to_decide_by
from ..scores.goals import Goal
from ..scores.prices import CostMatrix
from ..scores.thresholds import Threshold, UnmetGoal, guarded_value, positive_for
from ..split import PART_NAMES, Split, check_parts, holdout
from .audit import Audit, audit_rows
from .leaderboard import Candidate, Leaderboard
from .leaks import fitted_on_test_rows, leaks_in_rows, rows_in_params
from .ledger import Fingerprint, Ledger, hash_look, hash_probabilities, reused_rows
from .model_parts import looks_fitted
from .models import (
    Fitted,
    FittedModel,
    GivenThreshold,
    Recipe,
    has_scores,
    settings_of,
    unread_scores,
)
from .prefitted import added_fitted, prefitted, read_pretrained
from .setup import read_setup

# Sums in single precision differ by this much when threads take them in another order.
_ROUNDING = 1e-6
# A model has changed if its answers moved this many times as far as they do between askings.
_BEYOND_CHANCE = 3
_LEAST_ASKINGS, _ASKINGS_FOR_ONE = 10, 200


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
        prevalence: The positives' real share. It is only for rows that were sampled by their
            true class, and never for rows chosen by a score or a prediction.
        invalid: What to do with an answer of `predict` that is missing or is none of the
            classes: "refuse" it, or count it as "wrong".
        strata: Only there to be refused, as is `judge`. A model is fitted and tested on labelled
            rows; to judge it from a sample of labels, pass its predictions to `evaluate`.
        judge: See `strata`.

    Attributes:
        parts: The `Split`: where the training, validation and test rows stand in X and y.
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
        strata: None = None,
        judge: None = None,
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
            strata=strata,
            judge=judge,
        ).detached()
        stated = setup.settings.goal
        self._tuned_for: Goal = stated.given if stated else task_of_rows(setup.rows).headline
        self._board = Leaderboard(setup, goal if goal and is_ranking else self._tuned_for)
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
        self._origin = parts.origin
        setup.check_trainable(self._train, "the study")
        self._tried = 0
        # The models that have been tested, by name. The last is the latest report's.
        self._tested: dict[str, Candidate] = {}

    @property
    def _unsealed(self) -> list[int]:
        return sorted(self._train + self._validation)

    @property
    def parts(self) -> Split:
        """Where the training, validation and test rows stand in X and y, as a copy."""
        parts = Split(train=self._train, validation=self._validation, test=self._test)
        settle(parts, origin=self._origin)
        return parts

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
        return FittedModel(self._board.named(None).fitted)

    @property
    def models(self) -> dict[str, FittedModel]:
        """Every model by its name, with the leader first."""
        return {model.name: FittedModel(model.fitted) for model in self._board.ranked()}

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
        prices = given = None
        if is_cheapest(threshold):
            prices = prices_to_decide_by(setup.settings.costs, setup.rows)
        elif threshold is not None:
            given = self._read_threshold(threshold)
        if fitted and (params or declared):
            extra = "fit_params" if params else "pretrained"
            raise InputError(f"With fitted=True nothing is fitted, so leave out {extra}.")
        if fitted:
            with suppress(Exception):  # a copy is safe from a later fit, but not all can be made
                model = deepcopy(model)
            ready = replace(setup.adopt(model, name, who, self._train), settings=settings_of(model))
            leaks, spare = added_fitted(), None
        else:
            recipe = Recipe(model, params, declared)
            attempt = recipe.attempt(who, (other.model for other in self.models.values()))
            spare = recipe.as_of(attempt)
            ready = replace(setup.fit(attempt, name, who, self._train), settings=recipe.settings)
            leaks = prefitted([ready.kept]) + fitted_on_test_rows(setup, params, self._test)
        ready = self._with_threshold(ready, given, prices)
        validation = setup.predictions(ready, self._validation)
        self._board.candidates[name] = Candidate(
            fitted=ready,
            merit=self._board.merit(validation, who),
            train=setup.predictions(ready, self._train, with_scores=False).counts,
            validation=validation,
            leaks=leaks,
            recipe=spare,
            was_given_fitted=not (fitted or any(ready.kept)) and looks_fitted(model),
            has_given_threshold=given is not None,
        )
        self._tried += 1

    def _read_threshold(self, threshold: object) -> Threshold | GivenThreshold:
        if not self._setup.classes.is_binary:
            raise InputError(
                "threshold cuts the scores of two classes, and there are more. Leave it out, "
                'or give "cheapest".'
            )
        if isinstance(threshold, Threshold):
            positive_for(threshold, self._setup.classes.positive)  # refuses another class's
            return threshold
        return GivenThreshold(read_threshold(threshold))

    def _with_threshold(
        self, fitted: Fitted, given: Threshold | GivenThreshold | None, prices: Pricing | None
    ) -> Fitted:
        """The model with the threshold or prices to decide by that were given, or else tuned."""
        can_be_cut, objective = has_scores(fitted.model, fitted.classes), self._board.objective
        if given is not None and not can_be_cut:
            raise InputError(
                f"threshold cuts scores, and {fitted.who} gives none. Give it predict_proba or "
                "decision_function, or leave threshold out."
            )
        if prices and not fitted.has_probabilities:
            raise InputError(
                f'threshold="cheapest" needs probabilities, and {fitted.who} gives none. Give it '
                "predict_proba, or leave threshold out."
            )
        if given is not None or prices or not can_be_cut:
            return replace(fitted, threshold=given, decides_by=prices)
        try:
            return self._setup.tuned(fitted, self._validation, self._tuned_for)
        except UnmetGoal:
            if objective.needs_positives:
                raise  # too few positives, which no other model can mend
            return self._setup.tuned(fitted, self._validation, objective.fallback)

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
        models = {model.name: model.validation for model in self._board.ranked()}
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
        board, settings = self._board, self._setup.settings
        models = (
            [board.named(name)] if against is None else board.challenger_and_champion(name, against)
        )
        fingerprints, evidence, noted = zip(*map(self._look_at, models))
        for model in models:
            self._check_unchanged(model)
        looks = self._ledger.record(fingerprints, again)
        for model in reversed(models):
            self._tested.pop(model.name, None)
            self._tested[model.name] = model
        assessed = {
            model.name: assess(rows, settings, model.name, [*findings, *reused_rows(looks)])
            for model, rows, findings in zip(models, evidence, noted)
        }
        fitted, unmet = models[0].fitted, [m.name for m in models if not m.meets_goal]
        cuts = {m.name: m.fitted.threshold.value for m in models if m.fitted.threshold}
        compared: Comparison | None = None
        if against is not None:
            compared = contest(assessed, board.metric, against, cuts, unmet, board.goal_costs)
        stored = {"ranked_by": board.metric.title} if board.metric.uses_scores else {}
        return Report(
            **vars(assessed[fitted.name]),
            threshold=cuts.get(fitted.name),
            models=tuple((model.name, model.fitted.settings) for model in models),
            looks=looks,
            tried=self._tried,
            comparison=compared,
            stored=stored | ({"decided_by": "cheapest"} if fitted.decides_by else {}),
        )

    def refit(self, name: str | None = None) -> FittedModel:
        """Fit a fresh copy of a tested model on every row of X, to deploy it.

        It keeps the threshold. No rows are left to test it on, so the test figures are those of
        the earlier fit, and its scores may sit a little differently around that threshold. The
        study and its models stay as they were.

        Args:
            name: A model that `test` has judged. By default, that of the latest report.

        Returns:
            A `FittedModel`.

        >>> from honesteval.baselines import OneRule
        >>> study = Study(range(100), [0] * 80 + [1] * 20)
        >>> study.add("rule", OneRule())
        >>> report = study.test()
        >>> study.refit().predict([10, 90])
        [0, 1]
        """
        if name is None and self._tested:
            name = next(reversed(self._tested))
        model = self._board.named(name)
        setup, who = self._setup, model.fitted.who
        if self._tested.get(model.name) is not model:
            raise InputError(
                f"refit() learns from the test rows, and {who} has not been judged on them. Call "
                f"test({quote(model.name)}) first."
            )
        if model.recipe is None:
            raise InputError(
                f"With fitted=True, the study does not know how {who} was fitted. Deploy "
                f"study.models[{quote(model.name)}], or fit a new one on all the rows yourself."
            )
        attempt = model.recipe.attempt(who, (other.model for other in self.models.values()))
        if held := rows_in_params(setup, attempt.params, self._validation):
            raise InputError(
                f"fit_params[{next(iter(held))!r}] holds rows that refit() would train on, so they "
                f"could not stop the training in time. Deploy study.models[{quote(model.name)}], "
                "or fit a new one on all the rows yourself, with the number of rounds fixed."
            )
        rows, earlier = list(range(len(setup.truth))), model.fitted
        refitted = replace(
            setup.fit(attempt, model.name, who, rows),
            threshold=earlier.threshold,
            decides_by=earlier.decides_by,
            settings=earlier.settings,
            refitted_rows=len(rows),
        )
        return FittedModel(refitted)

    def _look_at(self, model: Candidate) -> tuple[Fingerprint, Evidence, list[Finding]]:
        """All that can refuse the test comes here, before the ledger records the look."""
        fitted = model.fitted
        look = self._setup.predictions(fitted, self._test)
        evidence = of_rows(look, trained=[model.train])
        check_reweighted(look.counts)
        if model.has_given_threshold:
            guarded_value(fitted.threshold, look.ranks)  # refuses one tuned on the test rows
        noted = [
            *model.leaks,
            *leaks_in_rows(
                self._setup,
                evidence,
                [(self._train, self._test)],
                self._unsealed,
                is_by_time=self._origin.times is not None,
                is_kernel=bool(fitted.columns),
            ),
            *unread_scores(fitted.has_probabilities and look.scores is None),
            *(() if model.meets_goal else self._board.objective.unmade_promise(look.counts)),
        ]
        return Fingerprint(model.name, hash_look(look), hash_probabilities(look)), evidence, noted

    def _check_unchanged(self, model: Candidate) -> None:
        ask = partial(self._setup.predictions, model.fitted, self._validation)
        if _has_changed(model.validation, ask):
            raise LeakError(
                f"The model {quote(model.name)} no longer gives the answers that it gave on the "
                "validation rows, so it was refitted or altered after add() and may have learnt "
                "the test rows. Add it again. To fit it on all the rows, call refit() after test()."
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
        return self._board.records()

    def _models(self) -> Iterable[tuple[str, str]]:
        return [(name, model.settings) for name, model in self.models.items()]

    # A study changes, so it equals only itself.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def _blocks(self) -> list[Block]:
        return self._board.blocks(self._train, self._validation, self._test)


def _has_changed(before: Predictions, ask: Callable[[], Predictions]) -> bool:
    """Whether a model's answers are much further from those `before` than from one another.

    A model that answers at random is as far from its own next answers, and so has not changed.
    """
    now = ask()
    if not (moves := _moves(before, now)):
        return False
    # Where few answers moved, they may be rare flukes, which take many askings to see again.
    askings = _LEAST_ASKINGS + _ASKINGS_FOR_ONE // len(moves) ** 2
    moved = sum(moves)
    return all(moved > _BEYOND_CHANCE * sum(_moves(now, ask())) for _ in range(askings))


def _moves(first: Predictions, second: Predictions) -> list[float]:
    """How far each answer that differs has moved, up to 1.

    It goes by the scores if there are any, as rounding alone can flip a label at the threshold.
    """
    if first.scores is None or second.scores is None:
        return [1.0] * sum(map(ne, first.predicted or (), second.predicted or ()))
    pairs = zip(_scores(first), _scores(second))
    return [min(abs(a - b), 1.0) for a, b in pairs if not isclose(a, b, rel_tol=_ROUNDING)]


def _scores(rows: Predictions) -> list[float]:
    scores = plain(rows.scores)
    return list(scores if rows.classes.is_binary else chain.from_iterable(scores))
