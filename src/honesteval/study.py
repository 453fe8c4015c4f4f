"""Split once, choose on validation, and look at the test rows once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from math import inf, isnan
from typing import Any

from ._core.assess import assess
from ._core.costs import Costs
from ._core.evidence import of_rows
from ._core.layout import describe_rows, scoreboard
from ._core.predictions import Predictions
from ._core.records import flat_record
from ._core.trivial import Baselines
from ._inputs.arguments import quote, read_choice
from ._inputs.labels import Label
from ._inputs.tables import read_positions, take_rows
from ._protocol import leaks
from ._protocol.copies import Copies
from ._protocol.ledger import Ledger, hash_look
from ._protocol.models import Fitted, fresh_copy, has_scores
from ._protocol.parts import looks_fitted
from ._protocol.setup import read_setup
from ._render import Shown
from ._render.blocks import Block, Heading, Paragraph
from .audit import Audit, audit_rows
from .counts import Outcome
from .errors import InputError
from .goals import Goal, MinPrecision, MinRecall, describe_goal, merit
from .report import Report
from .split import Split, holdout
from .split.parts import PART_NAMES, check_parts
from .thresholds import UnmetGoal

__all__ = ["Study"]


@dataclass(frozen=True)
class _Entry:
    fitted: Fitted
    train: Outcome
    validation: Predictions
    merit: float
    is_adopted: bool
    is_refitted: bool


class Study(Shown):
    """Models compete on validation rows; the test rows stay sealed until `test`.

    It prints as its leaderboard. `ledger` is a file that remembers looks at the test
    rows across restarts.

    >>> from honesteval.baselines import Majority
    >>> study = Study(range(100), [0] * 90 + [1] * 10)
    >>> study.add("lazy", Majority())
    >>> study.test().counts
    Counts(tp=0, fp=0, fn=2, tn=18)
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        parts: Split | None = None,
        groups: Any = None,
        goal: Goal | None = None,
        costs: Costs | None = None,
        positive: Label = None,
        labels: Iterable[Label] | None = None,
        level: float = 0.95,
        ledger: str | os.PathLike[str] | None = None,
    ) -> None:
        self._ledger = Ledger(ledger)
        self._setup = setup = read_setup(
            X,
            y,
            groups=groups,
            parts=parts,
            goal=goal,
            costs=costs,
            positive=positive,
            labels=labels,
            level=level,
        ).detached()
        self._goal = setup.settings.goal or setup.task.kind.headline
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
        check_parts(rows, setup.groups)
        self._train, self._validation, self._test = rows.values()
        setup.check_trainable(self._train, "the study")
        self._entries: dict[str, _Entry] = {}
        self._tried = 0

    @property
    def train(self) -> tuple[Any, Any]:
        """(X, y) of the training rows."""
        return self._setup.features(self._train), take_rows(self._setup.y, self._train)

    @property
    def validation(self) -> tuple[Any, Any]:
        """(X, y) of the validation rows."""
        return self._setup.features(self._validation), take_rows(self._setup.y, self._validation)

    @property
    def best(self) -> Fitted:
        """The leader: its `name`, fitted `model`, `threshold` and `predict(X)`."""
        return self._entry(None).fitted

    def add(
        self,
        name: str,
        model: Any,
        *,
        fitted: bool = False,
        fit_params: Mapping[str, Any] | None = None,
    ) -> None:
        """Fit a copy on train and choose its threshold on validation.

        With `fitted`, the model was fitted on `train` already, and is kept as it is. A value
        of `fit_params` as long as y is cut to the rows. Adding a name again replaces that model.
        """
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"name is {quote(name)}; give the model's name first, as text.")
        setup, who = self._setup, f"the model {quote(name)}"
        params = setup.read_fit_params(fit_params)
        if fitted and params:
            raise InputError("With fitted=True nothing is fitted, so leave out fit_params.")
        if fitted:
            with suppress(Exception):  # a copy is safe from a later fit, but not all can be made
                model = deepcopy(model)
            ready = setup.adopt(model, name, who, self._train)
        else:
            in_use = (entry.fitted.model for entry in self._entries.values())
            ready = setup.fit(fresh_copy(model, who, in_use), name, who, self._train, params)
        ready = self._tuned(ready)
        validation = setup.predictions(ready, self._validation)
        if isinstance(self._goal, MinRecall) and not any(validation.truth):
            raise InputError(
                f"goal is {self._goal!r}, but the validation rows hold no positive, so recall "
                "cannot be measured there. Use a stratified split, or more rows."
            )
        self._entries[name] = _Entry(
            fitted=ready,
            train=setup.predictions(ready, self._train, with_scores=False).outcome,
            validation=validation,
            merit=merit(self._goal, validation.outcome),
            is_adopted=fitted,
            is_refitted=not (fitted or ready.kept) and looks_fitted(model),
        )
        self._tried += 1

    def _tuned(self, fitted: Fitted) -> Fitted:
        if not has_scores(fitted.model, fitted.task):
            return fitted
        try:
            return self._setup.tuned(fitted, self._validation, self._goal)
        except UnmetGoal:
            if isinstance(self._goal, MinRecall):
                raise  # too few positives, which no other model can mend
            nearest = "precision" if isinstance(self._goal, MinPrecision) else "f1"
            return self._setup.tuned(fitted, self._validation, nearest)

    def audit(self) -> Audit:
        """What each column achieves alone, on the train and validation rows."""
        models = {entry.fitted.name: entry.validation for entry in self._ranked()}
        return audit_rows(self._setup, sorted(self._train + self._validation), models)

    def test(self, name: str | None = None, *, again: bool = False) -> Report:
        """The final report on the leader, or on the named model.

        The same look again is free. A different one is a `LeakError`, unless `again`.
        """
        setup, entry, rows = self._setup, self._entry(name), self._test
        fitted, look = entry.fitted, setup.predictions(entry.fitted, rows)
        evidence, copies = of_rows(look, trained=[entry.train]), Copies(setup.X)
        noted = [
            *leaks.prefitted(fitted.kept, is_declared=entry.is_adopted),
            *leaks.too_good(evidence, None if fitted.columns else self.audit),
            *leaks.duplicates(evidence, [copies.flags(self._train, rows)], copies.ids),
        ]
        formerly = None
        if fitted.is_turned:  # release 0.1.0 took a detector's scores as they came
            unturned = self._tuned(replace(fitted, is_turned=False))
            formerly = hash_look(setup.predictions(unturned, rows))
        looks = self._ledger.record(hash_look(look), fitted.name, again, formerly)
        assessed = assess(evidence, setup.settings, fitted.name, noted + leaks.reused_rows(looks))
        threshold = fitted.threshold.value if fitted.threshold else None
        return Report(**vars(assessed), threshold=threshold, looks=looks, tried=self._tried)

    def to_records(self) -> list[dict[str, Any]]:
        """The leaderboard: one flat row for each model, on the validation rows."""
        return [
            {
                "model": entry.fitted.name,
                "threshold": entry.fitted.threshold and entry.fitted.threshold.value,
                "meets_goal": not isnan(entry.merit),
                **flat_record(entry.validation.outcome, self._setup.settings.costs),
            }
            for entry in self._ranked()
        ]

    def _ranked(self) -> list[_Entry]:
        return sorted(self._entries.values(), key=lambda e: inf if isnan(e.merit) else -e.merit)

    def _entry(self, name: str | None) -> _Entry:
        if not self._entries:
            raise InputError("The study has no model yet. Call add(name, model) first.")
        if name is None:
            return self._ranked()[0]
        return self._entries[read_choice(name, "name", self._entries)]

    def _blocks(self) -> list[Block]:
        setup, ranked = self._setup, self._ranked()
        train, validation = (
            setup.rows.take(rows).outcome for rows in (self._train, self._validation)
        )
        rules = Baselines([(train, validation)]).standings()
        rules += [(entry.fitted.name, entry.validation.outcome) for entry in ranked]
        remarks = [f"Ranked for {describe_goal(self._goal)}."]
        remarks.append(
            f"The leader is {ranked[0].fitted.name}." if ranked else "No model is added yet."
        )
        if tied := [e.fitted.name for e in ranked[1:] if e.merit == ranked[0].merit]:
            remarks.append(f"It ties with {', '.join(tied)}, and leads only as it was added first.")
        if unmet := [entry.fitted.name for entry in ranked if isnan(entry.merit)]:
            remarks.append(f"The goal is not met by {', '.join(unmet)}.")
        cuts = [
            f"{e.fitted.name} {e.fitted.threshold.value:.4g}" for e in ranked if e.fitted.threshold
        ]
        if cuts:
            remarks.append(f"Thresholds: {', '.join(cuts)}.")
        if refitted := [entry.fitted.name for entry in ranked if entry.is_refitted]:
            remarks.append(
                f"Given fitted, and refitted from the start: {', '.join(refitted)}. To keep a "
                "model that was fitted on study.train, add it with fitted=True."
            )
        advice = (
            f"These figures are tuned on these rows, so they flatter. Models are fitted on "
            f"{len(self._train):,} other rows, and test() judges one on {len(self._test):,} more."
        )
        return [
            Heading(f"Leaderboard on validation: {describe_rows(validation)}"),
            scoreboard(rules, setup.settings.costs, self._goal),
            Paragraph(" ".join(remarks)),
            *(
                Paragraph(f"{entry.fitted.name}: {finding}", True)
                for entry in ranked
                for finding in leaks.prefitted(entry.fitted.kept)
            ),
            Paragraph(advice),
        ]
