"""What cross-validation and a study share: checked data, and fitting on part of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from .._assessment.evidence import Settings
from .._assessment.rows import Classes, Predictions, make_classes, true_rows
from .._inputs.aligned import read_aligned
from .._inputs.arguments import quote, read_choice, read_level
from .._inputs.classes import read_declared, read_scales, settle_classes
from .._inputs.columns import check_aligned, check_lengths, read_prevalence
from .._inputs.containers import has_method, index_keys, is_reordered, row_count, shape_of
from .._inputs.frames import is_sequence, own_rows, snapshot, take_columns, take_rows
from .._inputs.labels import Coded, Label, read_labels
from .._inputs.tables import as_table
from ..costs import Pricing, read_costs
from ..errors import InputError
from ..scores.cheapest import with_cheapest_answers
from ..scores.goals import Goal, as_objective, read_goal
from ..scores.ranking import Ranking
from ..scores.thresholds import tune
from ..split import Folds, Split
from .model_parts import tag
from .models import Attempt, Fitted, blamed_on
from .prefitted import TrialFits, fit_and_find_kept
from .samples import rows_by_class

# A trial fit takes about this many rows of each class.
_TRIAL_ROWS = 50


_FIT_THEN_JUDGE = (
    "Fit on the labelled rows alone. Then judge the predictions for other rows, of which a sample "
    "is labelled, with evaluate(y, y_pred, strata=...) or evaluate(y, y_pred, judge=...)"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Setup:
    """The rows and the settings of one cross-validation or study."""

    X: Any
    y: Any
    truth: Coded
    groups: Coded | None
    rows: Predictions
    settings: Settings
    # Whether an answer that is no class counts as wrong, and is not refused.
    is_lenient: bool

    @property
    def classes(self) -> Classes:
        return self.rows.classes

    @cached_property
    def members(self) -> dict[int, Sequence[int]]:
        """Each class's rows, by its number."""
        return rows_by_class(self.rows.truth, range(len(self.truth)))

    def by_class(self, rows: Sequence[int]) -> dict[int, Sequence[int]]:
        is_all = rows == range(len(self.truth))
        return self.members if is_all else rows_by_class(self.rows.truth, rows)

    def label(self, true: int) -> str:
        """A class's label as messages quote it, from its number."""
        return quote(self.classes.numbered[true])

    def detached(self) -> Setup:
        """The same, with an X and y that the caller's later edits do not reach."""
        return replace(self, X=snapshot(self.X), y=snapshot(self.y))

    def features(self, rows: Sequence[int], columns: Sequence[int] | None = None) -> Any:
        """A copy, so that a model which edits its input spoils nothing."""
        taken = take_rows(self.X, rows)
        if columns is None:
            return own_rows(taken)
        return take_columns(taken, columns)

    def judged(self, rows: Sequence[int]) -> Sequence[int]:
        """The rows whose weight is above 0."""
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

    def fit(self, attempt: Attempt, name: str, who: str, rows: Sequence[int]) -> Fitted:
        self.check_trainable(rows, who)
        model, params, history = attempt
        is_pairwise = self._columns(model, who, rows) is not None

        def fit(model: Any, rows: Sequence[int]) -> None:
            cut = {k: take_rows(v, rows) if self.is_by_row(v) else v for k, v in params.items()}
            X = self.features(rows, rows if is_pairwise else None)
            with blamed_on(who):
                model.fit(X, take_rows(self.y, rows), **cut)

        def try_out(copy: Any, rows: Sequence[int]) -> None:
            fit(copy, rows)
            copy.predict(self.features(rows[:_TRIAL_ROWS], rows if is_pairwise else None))

        trial = TrialFits(
            on_few_rows=lambda copy: try_out(copy, self._few(rows)),
            on_all_rows=lambda copy: try_out(copy, rows),
        )
        kept = fit_and_find_kept(model, params, history, lambda: fit(model, rows), trial)
        return replace(self.adopt(model, name, who, rows), kept=kept)

    def _few(self, rows: Sequence[int]) -> list[int]:
        """Some rows of every class, from all over the table."""
        by_class = self.by_class(rows).values()
        spread = (members[:: len(members) // _TRIAL_ROWS + 1] for members in by_class)
        return sorted(chain.from_iterable(spread))

    def adopt(self, model: Any, name: str, who: str, rows: Sequence[int]) -> Fitted:
        """Wrap a model that has been fitted on these rows."""
        if not hasattr(model, "predict") or isinstance(model, type):
            raise InputError(f"There is no predict(X) in {who}. Pass a fitted classifier.")
        columns = self._columns(model, who, rows)
        fitted = Fitted(
            name=name,
            model=model,
            threshold=None,
            who=who,
            classes=self.classes,
            columns=columns,
            is_lenient=self.is_lenient,
        )
        return fitted.oriented(lambda: self.features(rows[:: len(rows) // 2000 + 1], columns))

    def _columns(self, model: Any, who: str, rows: Sequence[int]) -> Sequence[int] | None:
        if not tag(model, "input_tags", "pairwise"):
            return None
        width = (shape_of(self.X) or [len(self.X[0])])[-1]
        if width != len(self.truth):
            raise InputError(
                f"X has {len(self.truth):,} rows and {width:,} columns, but {who} takes a "
                "precomputed kernel or distances. Pass the square matrix of all rows."
            )
        return rows

    def is_by_row(self, value: Any) -> bool:
        """Whether one of `fit_params` has a value for each row, and so is cut with X."""
        is_column = is_sequence(value) and not is_pool(value)
        return is_column and row_count(value) == len(self.truth)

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
        X, taken = self.features(rows, fitted.columns), self.rows.take(rows)
        if fitted.decides_by is None:
            return taken.with_predictions(*fitted.answer(X, with_scores=with_scores))
        scored = taken.with_predictions(None, fitted.probabilities(X))
        return with_cheapest_answers(scored, fitted.decides_by)


def read_setup(
    X: Any,
    y: Any,
    *,
    groups: Any,
    parts: object,
    goal: Goal | None,
    costs: Pricing | None,
    positive: Label,
    labels: Iterable[Label] | None,
    level: float,
    weights: Any,
    prevalence: float | None,
    invalid: str,
    strata: object,
    judge: object,
) -> Setup:
    """`parts` is a split or folds, which may remember groups."""
    for name, column in (("strata", strata), ("judge", judge)):
        if column is not None:
            raise InputError(f"{name}= does not work where models are fitted. {_FIT_THEN_JUDGE}.")
    level, declared = read_level(level), read_declared(labels)
    is_lenient = read_choice(invalid, "invalid", ("refuse", "wrong")) == "wrong"
    y = as_table(y, "y")  # a model is fitted on the user's own container
    columns = read_aligned({"X": X, "y": y}, {"y": _read_truth}, groups=groups, weights=weights)
    others = groups, weights
    X, truth, ids, weights = (columns[name] for name in ("X", "y", "groups", "weights"))
    if isinstance(parts, (Split, Folds)):
        _check_same_rows(parts, truth, index_keys(X, y), ids is None)
        ids = parts.origin.groups if ids is None else ids
    known_labels = settle_classes(declared, y=truth.values)
    if len(known_labels) > max(len(truth) / 2, 20) and declared is None:
        raise InputError(
            f"y has {len(known_labels):,} distinct labels in {len(truth):,} rows. These look like "
            "continuous values or ids. Pass each row's class."
        )
    classes = replace(
        make_classes(known_labels, positive),
        is_declared=declared is not None,
        scales=read_scales(y),
    )
    share = read_prevalence(prevalence, classes.is_binary)
    rows = true_rows(classes, truth, ids, (X, y), others, weights=weights, prevalence=share)
    if costs is None and isinstance(goal, Pricing):
        costs, goal = goal, None
    elif isinstance(goal, Pricing):
        # The rows carry one set of prices, so other costs to tune for must be two numbers.
        goal = None if goal == costs else read_costs(goal, classes.numbered)
    rows, costs = rows.priced(costs)
    goal = costs if goal is None else read_goal(goal, costs, len(known_labels))
    return Setup(
        X=X,
        y=y,
        truth=truth,
        groups=ids,
        rows=rows,
        settings=Settings(level=level, costs=costs, goal=as_objective(goal) if goal else None),
        is_lenient=is_lenient,
    )


def _read_truth(values: Any, name: str, start: int) -> Coded:
    truth = read_labels(values, name, start, keep_missing=True)
    if None in truth.values:
        unlabelled = truth.values.index(None)
        raise InputError(
            f"y has a missing value at row {truth.codes.index(unlabelled)}, and no label in "
            f"{truth.sizes()[unlabelled]:,} of its {len(truth):,} rows. {_FIT_THEN_JUDGE}."
        )
    return truth


def _check_same_rows(parts: Split | Folds, truth: Coded, index: Any, uses_groups: bool) -> None:
    """A split holds positions, which mean other rows once the data is reordered."""
    check_lengths(**{"y": len(truth), "the data that was split": parts.origin.rows or len(truth)})
    if is_reordered(index, parts.origin.index):
        raise InputError(
            "The split was made from these index keys in another order, so its positions "
            "would pick other rows. Split again, from the rows in the order of X and y."
        )
    if (
        uses_groups
        and parts.origin.groups
        and parts.origin.classes
        and parts.origin.classes.codes != truth.codes
    ):
        raise InputError(
            "The split was made from other labels than y, or from y in another order, so its "
            "groups may not be these rows'. Split again, or pass groups= to have it checked."
        )


def is_pool(value: Any) -> bool:
    """Whether it is CatBoost's `Pool`."""
    return has_method(value, "get_features")
