"""Split once, choose on validation, and look at the test rows once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from math import inf, isnan
from typing import Any

from .._fitting import leaks
from .._fitting.auditing import audit_rows
from .._fitting.ledger import Fingerprint, Ledger, hash_look, hash_probabilities
from .._fitting.models import Fitted, fresh_copy, has_scores
from .._fitting.parts import looks_fitted
from .._fitting.row_leaks import RowLeaks
from .._fitting.setup_reader import read_setup
from .._inference.assess import assess
from .._inputs.arguments import quote, read_choice
from .._inputs.labels import Label
from .._inputs.tables import read_positions, take_rows
from .._metrics.catalogue import TWO_CLASSES
from .._metrics.metric import Metric
from .._render.blocks import Block, Heading, Paragraph
from .._render.shown import Shown
from .._sampling.evidence import Evidence, of_rows
from .._sampling.reader import check_reweighted
from .._tasks.goals import merit, metric_for
from .._tasks.records import defined, flat_record
from .._tasks.tables import describe_rows
from .._tasks.trivial_rules import Baselines
from ..audit import Audit
from ..costs import Costs
from ..errors import InputError
from ..findings import Finding
from ..goals import Goal, MinPrecision, MinRecall
from ..report import Report
from ..split import Split, holdout
from ..split.parts import PART_NAMES, check_parts
from ..thresholds import UnmetGoal
from . import leaderboard
from .champion import challenge
from .leaderboard import Entry


class Study(Shown):
    """Models compete on validation rows; the test rows stay sealed until `test`.

    It prints as its leaderboard. `ledger` is a file that remembers looks at the test
    rows across restarts. `weights` and `prevalence` are for judging, and never reach `fit`.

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
        weights: Any = None,
        prevalence: float | None = None,
    ) -> None:
        is_ranking = isinstance(goal, str) and goal in [m.name for m in TWO_CLASSES.of_scores]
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
        ).detached()
        self._tuned_for = setup.settings.goal or setup.classes.kind.headline
        self._goal = goal if goal and is_ranking else self._tuned_for
        metric_for(self._goal, setup.classes.kind)  # refuses one that these classes lack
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
        self._entries: dict[str, Entry] = {}
        self._tried = 0

    @property
    def _metric(self) -> Metric:
        return metric_for(self._goal, self._setup.classes.kind)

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
        """The leader: its `name`, fitted `model`, `threshold`, `predict(X)` and `scores(X)`."""
        return self._entry(None).fitted

    @property
    def models(self) -> dict[str, Fitted]:
        """Every model by name, as `best` is, with the leader first."""
        return {entry.name: entry.fitted for entry in self._ranked()}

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
        if self._metric.of_scores and validation.scores is None:
            raise InputError(
                f"goal is {self._goal!r}, which ranks by scores, and {who} gives none. Give it "
                "predict_proba and classes_, or choose a goal of counts."
            )
        self._entries[name] = Entry(
            fitted=ready,
            train=setup.predictions(ready, self._train, with_scores=False).counts,
            validation=validation,
            merit=validation.value(self._metric)
            if self._metric.of_scores
            else merit(self._goal, validation.counts),
            is_adopted=fitted,
            is_refitted=not (fitted or ready.kept) and looks_fitted(model),
        )
        self._tried += 1

    def _tuned(self, fitted: Fitted) -> Fitted:
        if not has_scores(fitted.model, fitted.classes):
            return fitted
        try:
            return self._setup.tuned(fitted, self._validation, self._tuned_for)
        except UnmetGoal:
            if isinstance(self._goal, MinRecall):
                raise  # too few positives, which no other model can mend
            nearest = "precision" if isinstance(self._goal, MinPrecision) else "f1"
            return self._setup.tuned(fitted, self._validation, nearest)

    def audit(self) -> Audit:
        """What each column achieves alone, on the train and validation rows."""
        models = {entry.name: entry.validation for entry in self._ranked()}
        return audit_rows(self._setup, sorted(self._train + self._validation), models)

    def test(
        self, name: str | None = None, *, again: bool = False, against: str | None = None
    ) -> Report:
        """The final report on the leader, or on the named model.

        `against` names a champion to compare it with, in the same look; the leader is then the
        best of the others. The same look again is free. Any other is a `LeakError`, unless `again`.
        """
        entries = [self._entry(name)] if against is None else self._pair(name, against)
        looked = [self._look_at(entry) for entry in entries]
        looks = self._ledger.record([sight for sight, _, _ in looked], again)
        assessed = {
            sight.name: assess(
                evidence, self._setup.settings, sight.name, [*noted, *leaks.reused_rows(looks)]
            )
            for sight, evidence, noted in looked
        }
        fitted, unmet = entries[0].fitted, [e.name for e in entries if isnan(e.merit)]
        return Report(
            **vars(assessed[fitted.name]),
            threshold=fitted.threshold.value if fitted.threshold else None,
            looks=looks,
            tried=self._tried,
            comparison=None if against is None else challenge(assessed, against, self._goal, unmet),
            stored={"ranked_by": self._metric.title} if self._metric.of_scores else {},
        )

    def _pair(self, name: str | None, against: str) -> list[Entry]:
        self._entry(name)
        champion = self._entries[read_choice(against, "against", self._entries)]
        others = [e for e in self._ranked() if e is not champion and name in (None, e.name)]
        if not others:
            raise InputError(
                f"against is {quote(against)}, which leaves no challenger. Add or name "
                "another model."
            )
        return [others[0], champion]

    def _look_at(self, entry: Entry) -> tuple[Fingerprint, Evidence, list[Finding]]:
        setup, fitted, rows = self._setup, entry.fitted, self._test
        look, formerly = setup.predictions(fitted, rows), None
        evidence, row_leaks = of_rows(look, trained=[entry.train]), RowLeaks(setup)
        row_leaks.note_split(self._train, rows)
        check_reweighted(look.counts)  # before the look is spent
        noted = [
            *leaks.prefitted(fitted.kept, is_declared=entry.is_adopted),
            *leaks.too_good(evidence, None if fitted.columns else self.audit),
            *row_leaks.findings(evidence),
            *leaks.unread_scores(fitted.has_probabilities and look.scores is None),
        ]
        if fitted.is_turned:  # release 0.1.0 took a detector's scores as they came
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
        """The leaderboard: one flat row for each model, on the validation rows."""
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

    def _ranked(self) -> list[Entry]:
        return sorted(self._entries.values(), key=lambda e: inf if isnan(e.merit) else -e.merit)

    def _entry(self, name: str | None) -> Entry:
        if not self._entries:
            raise InputError("The study has no model yet. Call add(name, model) first.")
        if name is None:
            return self._ranked()[0]
        return self._entries[read_choice(name, "name", self._entries)]

    def _blocks(self) -> list[Block]:
        setup, ranked = self._setup, self._ranked()
        train, validation = (
            setup.rows.take(rows).counts for rows in (self._train, self._validation)
        )
        rules = Baselines([(train, validation)]).standings()
        remarks = leaderboard.remarks(ranked, self._goal, self._metric, setup.settings)
        advice = (
            f"These figures are tuned on these rows, so they flatter. Models are fitted on "
            f"{len(self._train):,} other rows, and test() judges one on {len(self._test):,} more."
        )
        return [
            Heading(f"Leaderboard on validation: {describe_rows(validation)}"),
            *leaderboard.table(rules, ranked, self._metric, setup.settings),
            Paragraph(" ".join(remarks)),
            *(
                Paragraph(f"{entry.name}: {finding}", True)
                for entry in ranked
                for finding in leaks.prefitted(entry.fitted.kept)
            ),
            Paragraph(advice),
        ]
