"""Split once, choose on validation, and look at the test rows once."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf, isnan
from typing import Any

from . import findings
from ._core.assess import assess
from ._core.costs import Costs
from ._core.evidence import of_rows
from ._core.layout import describe_rows, scoreboard
from ._core.records import flat_record
from ._core.trivial import Baselines
from ._inputs.arguments import quote, read_choice
from ._inputs.labels import Label
from ._inputs.tables import read_positions, take_rows
from ._protocol.copies import Copies
from ._protocol.ledger import Ledger, hash_look
from ._protocol.models import Fitted, fresh_copy, has_scores
from ._protocol.setup import read_setup
from ._render import Shown
from ._render.blocks import Block, Heading, Paragraph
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
    validation: Outcome
    merit: float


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
        )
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

    def add(self, name: str, model: Any) -> None:
        """Fit a copy on train and choose its threshold on validation.

        Adding a name again replaces that model.
        """
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"name is {quote(name)}; give the model's name first, as text.")
        setup, who = self._setup, f"the model {quote(name)}"
        in_use = (entry.fitted.model for entry in self._entries.values())
        fitted = setup.fit(fresh_copy(model, who, in_use), name, who, self._train)
        if has_scores(fitted.model, setup.task):
            try:
                fitted = setup.tuned(fitted, self._validation, self._goal)
            except UnmetGoal:
                if isinstance(self._goal, MinRecall):
                    raise  # too few positives, which no other model can mend
                nearest = "precision" if isinstance(self._goal, MinPrecision) else "f1"
                fitted = setup.tuned(fitted, self._validation, nearest)
        validation, train = (
            setup.predictions(fitted, rows, with_scores=False).outcome
            for rows in (self._validation, self._train)
        )
        self._entries[name] = _Entry(
            fitted=fitted, train=train, validation=validation, merit=merit(self._goal, validation)
        )
        self._tried += 1

    def test(self, name: str | None = None, *, again: bool = False) -> Report:
        """The final report on the leader, or on the named model.

        The same look again is free. A different one is a `LeakError`, unless `again`.
        """
        setup, entry, rows = self._setup, self._entry(name), self._test
        fitted, look = entry.fitted, setup.predictions(entry.fitted, rows)
        noted = findings.duplicates(Copies(setup.X).count(self._train, rows), len(rows))
        looks = self._ledger.record(hash_look(look), fitted.name, again)
        noted += findings.reused_rows(looks)
        assessed = assess(of_rows(look, trained=[entry.train]), setup.settings, fitted.name, noted)
        threshold = fitted.threshold.value if fitted.threshold else None
        return Report(**vars(assessed), threshold=threshold, looks=looks, tried=self._tried)

    def to_records(self) -> list[dict[str, Any]]:
        """The leaderboard: one flat row for each model, on the validation rows."""
        return [
            {
                "model": entry.fitted.name,
                "threshold": entry.fitted.threshold and entry.fitted.threshold.value,
                "meets_goal": not isnan(entry.merit),
                **flat_record(entry.validation, self._setup.settings.costs),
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
        rules += [(entry.fitted.name, entry.validation) for entry in ranked]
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
        advice = (
            f"These figures are tuned on these rows, so they flatter. Models are fitted on "
            f"{len(self._train):,} other rows, and test() judges one on {len(self._test):,} more."
        )
        return [
            Heading(f"Leaderboard on validation: {describe_rows(validation)}"),
            scoreboard(rules, setup.settings.costs, self._goal),
            Paragraph(" ".join(remarks)),
            Paragraph(advice),
        ]
