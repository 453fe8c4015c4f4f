"""What cross-validation and a study share: checked data, and fitting on part of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .._inputs.arguments import quote
from .._inputs.columns import check_aligned, has_method
from .._inputs.features import own_rows, snapshot
from .._inputs.labels import Coded
from .._inputs.tables import row_count, take_rows
from .._sampling.classes import Classes
from .._sampling.evidence import Settings
from .._sampling.predictions import Predictions
from ..errors import InputError
from ..goals import Goal
from ..ranking import Ranking
from ..thresholds import tune
from .models import Fitted, blamed_on
from .parts import fit_and_find_kept, tag


@dataclass(frozen=True, eq=False, kw_only=True)
class Setup:
    """The rows and the settings of one cross-validation or study."""

    X: Any
    y: Any
    truth: Coded
    groups: Coded | None
    rows: Predictions
    settings: Settings

    @property
    def classes(self) -> Classes:
        return self.rows.classes

    def detached(self) -> Setup:
        """The same, with an X and y that the caller's later edits do not reach."""
        return replace(self, X=snapshot(self.X), y=snapshot(self.y))

    def features(self, rows: Sequence[int], columns: Sequence[int] | None = None) -> Any:
        """A copy, so that a model which edits its input spoils nothing."""
        taken = take_rows(self.X, rows)
        if columns is None:
            return own_rows(taken)
        if hasattr(taken, "shape"):
            taken = taken.tocsr() if has_method(taken, "tocsr") else taken
            return getattr(taken, "iloc", taken)[:, columns]
        return [take_rows(row, columns) for row in taken]

    def judged(self, rows: Sequence[int]) -> Sequence[int]:
        """Those that have some weight."""
        weights = self.rows.weights
        return rows if weights is None else [row for row in rows if weights[row]]

    def check_trainable(self, rows: Sequence[int], who: str) -> None:
        codes = self.truth.codes
        first = codes[rows[0]]
        if all(codes[row] == first for row in rows):
            raise InputError(
                f"The training rows of {who} hold one class only, {quote(self.truth.values[first])}"
                ". Use a stratified split, or fewer parts, so that a model sees two classes."
            )

    def fit(
        self, model: Any, name: str, who: str, rows: Sequence[int], params: Mapping[str, Any]
    ) -> Fitted:
        self.check_trainable(rows, who)
        columns = self._columns(model, who, rows)

        def fit(model: Any) -> None:
            cut = {k: take_rows(v, rows) if self._is_by_row(v) else v for k, v in params.items()}
            with blamed_on(who):
                model.fit(self.features(rows, columns), take_rows(self.y, rows), **cut)

        kept = fit_and_find_kept(model, fit)
        return replace(self.adopt(model, name, who, rows), kept=kept)

    def adopt(self, model: Any, name: str, who: str, rows: Sequence[int]) -> Fitted:
        """A model that is fitted on these rows."""
        if not hasattr(model, "predict") or isinstance(model, type):
            raise InputError(f"There is no predict(X) in {who}. Pass a fitted classifier.")
        columns = self._columns(model, who, rows)
        fitted = Fitted(
            name=name, model=model, threshold=None, who=who, classes=self.classes, columns=columns
        )
        if fitted.may_score_normality():
            some = self.features(rows[:: len(rows) // 2000 + 1], columns)
            return replace(fitted, is_turned=fitted.scores_the_negatives(some))
        return fitted

    def _columns(self, model: Any, who: str, rows: Sequence[int]) -> Sequence[int] | None:
        if not tag(model, "input_tags", "pairwise"):
            return None
        width = self.X.shape[-1] if hasattr(self.X, "shape") else len(self.X[0])
        if width != len(self.truth):
            raise InputError(
                f"X has {len(self.truth):,} rows and {width:,} columns, but {who} takes a "
                "precomputed kernel or distances. Pass the square matrix of all rows."
            )
        return rows

    def _is_by_row(self, value: Any) -> bool:
        is_column = (
            isinstance(value, Sequence)
            or getattr(value, "shape", None)
            or has_method(value, "to_pylist")
        )
        return (
            bool(is_column)
            and not isinstance(value, (str, bytes))
            and row_count(value) == len(self.truth)
        )

    def read_fit_params(self, params: Mapping[str, Any] | None) -> Mapping[str, Any]:
        if not isinstance(params, (Mapping, type(None))):
            raise InputError(f"fit_params is {quote(params)}; give a dict of fit's arguments.")
        for name, value in (params or {}).items():
            check_aligned(**{"X": self.X, "y": self.y, f"fit_params[{name!r}]": value})
        return params or {}

    def tuned(self, fitted: Fitted, rows: Sequence[int], goal: Goal) -> Fitted:
        """The same model with a threshold chosen on these rows."""
        scores = fitted.score_column(self.features(rows, fitted.columns))
        scored, classes = self.rows.take(rows).with_predictions(None, scores), self.classes
        ranking = Ranking(positive=classes.positive, negative=classes.negative, ranks=scored.ranks)
        threshold = tune(ranking, goal, f"the validation rows of {fitted.who}", scored)
        return replace(fitted, threshold=threshold)

    def predictions(
        self, fitted: Fitted, rows: Sequence[int], *, with_scores: bool = True
    ) -> Predictions:
        answers = fitted.answer(self.features(rows, fitted.columns), with_scores=with_scores)
        return self.rows.take(rows).with_predictions(*answers)
