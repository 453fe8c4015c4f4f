"""A user's model: copied for each fit, asked for labels or scores, and handed back."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, NamedTuple

from .. import _figures as figures
from .._assessment.rows import Classes
from .._inputs.arguments import quote, quote_all
from .._inputs.classes import check_answers, read_declared
from .._inputs.columns import Column
from .._inputs.containers import (
    as_numbers,
    frame_names,
    index_keys,
    is_array,
    is_reordered,
    plain,
    row_count,
)
from .._inputs.frames import has_default_names
from .._inputs.labels import Coded, Label, read_labels
from .._inputs.tables import as_table
from ..costs import Pricing
from ..errors import InputError
from ..findings import Finding, note
from ..scores.class_scores import is_distribution
from ..scores.columns import (
    MAX_CELLS,
    check_cells,
    column_classes,
    read_scores,
    read_table,
    with_zero_columns,
)
from ..scores.prices import are_probabilities
from ..scores.ranks import rank_scores
from ..scores.scored_rows import flags_at
from ..scores.thresholds import Threshold
from .model_parts import attributes, parts_of, tag
from .prefitted import History, Kept

_FEW_ANSWERS = 20

_LONGEST_SETTINGS = 1000


class Attempt(NamedTuple):
    """What one fit needs. It holds no factory, so it pickles if the model does."""

    model: Any
    params: Mapping[str, Any]
    history: History


class Recipe:
    """Makes a fresh model for each fit.

    `settings` is the model's `repr`. For a factory it is that of its first product.
    """

    def __init__(self, model: Any, params: Mapping[str, Any], pretrained: tuple[str, ...]) -> None:
        self._model, self._params, self._pretrained = model, params, pretrained
        self.settings = ""

    @property
    def name(self) -> str:
        model = self._model
        name = getattr(model, "__name__", "") if _is_factory(model) else type(model).__name__
        return name if name.isidentifier() else "model"

    def attempt(self, who: str, in_use: Iterable[object]) -> Attempt:
        made = fresh_copy(self._model, who, in_use)
        given = made if _is_factory(self._model) else self._model
        self.settings = self.settings or settings_of(given)
        return Attempt(made, self._params, History.of(given, self._pretrained))

    def as_of(self, attempt: Attempt) -> Recipe:
        """The recipe of a model that is not yet fitted, safe from the caller's later edits."""
        model = self._model
        with suppress(Exception):  # not all models can be copied
            model = fresh_copy(attempt.model, "", ())
        return Recipe(model, dict(self._params), self._pretrained)


def settings_of(model: Any) -> str:
    """The model's `repr`, on one line and of bounded length."""
    text = f"{type(model).__name__}(...)"
    with suppress(Exception):
        has_repr = any("__repr__" in vars(kind) for kind in type(model).__mro__[:-1])
        text = repr(model) if has_repr else _plain_settings(model)
    text = " ".join(filter(None, map(str.strip, text.splitlines())))
    return text if len(text) <= _LONGEST_SETTINGS else f"{text[: _LONGEST_SETTINGS - 3]}..."


def _plain_settings(model: Any) -> str:
    """In place of Python's own `repr`, which is an address that differs in every run."""
    settings = (
        f"{name}={value!r}" if isinstance(value, (int, float, str, type(None))) else f"{name}=..."
        for name, value in attributes(model).items()
        if "_" not in (name[0], name[-1])
    )
    return f"{type(model).__name__}({', '.join(settings)})"


def _is_factory(model: Any) -> bool:
    return isinstance(model, type) or (callable(model) and not hasattr(model, "fit"))


def fresh_copy(model: Any, who: str, in_use: Iterable[object]) -> Any:
    """A model of its own for one fit, so that the caller's object is untouched."""
    with blamed_on(who):
        if _is_factory(model):
            made = model()
        else:
            clone = getattr(model, "__sklearn_clone__", None)
            made = clone() if clone else deepcopy(model)
            in_use = ()  # a frozen model is its own clone, which earns a finding
    # A stack or a search has predict in its class, but shows it only once it is fitted.
    if not (hasattr(made, "fit") and (hasattr(made, "predict") or hasattr(type(made), "predict"))):
        raise InputError(
            f"What was given for {who} is of type {type(made).__name__}, which lacks fit(X, y) "
            "or predict(X). Pass an object with both, or a class or function that makes one."
        )
    if any(made is other for other in in_use):
        raise InputError(
            f"The object made for {who} was already fitted, and would carry over what it "
            "learnt. Pass the object itself, or a function that builds a new one each time."
        )
    return made


@contextmanager
def blamed_on(who: str) -> Iterator[None]:
    """Let a model's own exception through, with the fold's or model's name."""
    try:
        yield
    except Exception as error:
        note = f"This happened in {who}."
        if sys.version_info >= (3, 11):
            error.add_note(note)
        elif len(error.args) == 1 and isinstance(error.args[0], str):
            error.args = (f"{error.args[0]} ({note})",)
        else:
            error.args = (*error.args, note)
        raise


def has_scores(model: Any, classes: Classes) -> bool:
    return classes.is_binary and (
        hasattr(model, "predict_proba") or hasattr(model, "decision_function")
    )


def unread_scores(is_unread: bool) -> list[Finding]:
    message = (
        "The model is judged by its predictions alone, with no ROC AUC. Its predict_proba must "
        "give one number for each of the classes, in the order of its classes_, and at most "
        f"{MAX_CELLS:,} in all."
    )
    return [note("unread-scores", message)] if is_unread else []


@dataclass(frozen=True)
class GivenThreshold:
    """A threshold that was given to `Study.add` as a number, and so was tuned on no rows.

    Attributes:
        value: Scores of at least this are flagged. `float(threshold)` gives it too.
        short: The value as it is printed.
    """

    value: float

    @property
    def short(self) -> str:
        return figures.threshold(self.value)

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fitted:
    """A fitted model that predicts with its threshold, if it has one."""

    name: str
    model: Any
    threshold: Threshold | GivenThreshold | None
    # The model's name in error messages.
    who: str
    classes: Classes
    # For a kernel or a distance matrix, the training rows, which are also its columns.
    columns: Sequence[int] | None = None
    # Whether the model gives one score a row, which is high for the negative class.
    is_turned: bool = False
    # The parts of the model that did not start over when it was fitted.
    kept: Kept = field(default_factory=Kept)
    # The `repr` of the model as it was given.
    settings: str = ""
    # The prices of threshold="cheapest". Of a column of prices, only the mean is kept.
    decides_by: Pricing | None = None
    # After `Study.refit`, how many rows the model was fitted on.
    refitted_rows: int = 0
    # Whether an answer that is no class counts as wrong, and is not refused.
    is_lenient: bool = False

    def predict(self, X: Any) -> list[Label]:
        """One of the user's own labels for each row."""
        X, costs, labels = as_table(X, "X"), self.decides_by, self.classes.numbered
        if costs is None:
            return self.answer(X, with_scores=False)[0].rows()
        if costs.is_by_row:
            raise InputError(
                f"The answers of {self.who} depend on each row's prices, which X does not give. "
                "Make Costs with the prices of these rows, and call "
                f"costs.cheapest(model.scores(X), labels={quote(labels)})."
            )
        return costs.cheapest(self.probabilities(X), labels=labels)

    def probabilities(self, X: Any) -> Any:
        """The scores, which must be probabilities: a column for two classes, else a table."""
        if self.classes.is_binary:
            scores = self.score_column(X)
            is_valid = are_probabilities(scores)
        else:
            scores = self._score_table(X)
            is_valid = not len(scores) or is_distribution(scores)
        if not is_valid:
            raise InputError(
                f'threshold="cheapest" needs probabilities, and predict_proba() in {self.who} '
                "returned other scores. Return chances from 0 to 1, which sum to 1 in each row."
            )
        return scores

    @property
    def cut(self) -> str | None:
        """How it decides, as that is printed, unless it is by its own `predict`."""
        if self.threshold is not None:
            return self.threshold.short
        return "cheapest" if self.decides_by else None

    def scores(self, X: Any) -> list[Any]:
        """Each row's score for the positive class; above two classes, one for each in order."""
        X = as_table(X, "X")
        if has_scores(self.model, self.classes):
            return list(plain(self.score_column(X)))
        if self.has_probabilities:
            return list(map(list, plain(self._score_table(X))))
        raise InputError(f"There is no predict_proba in {self.who}. Use predict(X).")

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.model, "predict_proba")

    def answer(self, X: Any, *, with_scores: bool = True) -> tuple[Coded, Column | None]:
        if self.threshold is not None:
            scores, classes = self.score_column(X), self.classes
            return Coded(list(classes.numbered), flags_at(scores, self.threshold.value)), scores
        labels = self._labels(X)
        if with_scores and has_scores(self.model, self.classes):
            return labels, self.score_column(X)
        if with_scores and self.has_probabilities:
            # Many classes can be judged without scores, and a finding then says that they were.
            with suppress(Exception):
                return labels, self._score_table(X)
        return labels, None

    def oriented(self, read_features: Callable[[], Any]) -> Fitted:
        """The same model, with an outlier detector's scores made high for the positives."""
        if not has_scores(self.model, self.classes) or hasattr(self.model, "classes_"):
            return self
        if not any(map(_is_detector, parts_of(self.model))):
            return self
        return replace(self, is_turned=self._scores_the_negatives(read_features()))

    def _scores_the_negatives(self, X: Any) -> bool:
        """Judged by its predictions, as a wrapper may have negated the scores already."""
        positive = self.classes.positive
        flags = read_labels(self._ask("predict", X), f"predict() in {self.who}").flags(positive)
        if 0 < sum(flags) < len(flags):
            return rank_scores(flags, self.score_column(X)).roc_auc < 0.5
        # A detector scores the rows that it calls 1.
        return _is_detector(self.model) and bool(self.classes.negative == 1)

    def _ask(self, method: str, X: Any) -> Any:
        keys = index_keys(X)
        with blamed_on(self.who):
            answer = getattr(self.model, method)(X)
            answer = list(answer) if isinstance(answer, Iterator) else answer
        if is_reordered(keys, index_keys(answer)):
            raise InputError(
                f"{method}() in {self.who} returned X's index keys in another order. Return "
                "answer.loc[X.index], or .to_numpy() if the rows are in the order of X."
            )
        return answer

    def _labels(self, X: Any) -> Coded:
        source = f"predict() in {self.who}"
        answer, labels = self._ask("predict", X), self.classes.labels
        if self.is_lenient:
            predicted = read_labels(answer, source, limit=inf, keep_missing=True)
            _check_rows(len(predicted), X, source)
            # That no answer is a class points to another coding, unless the answers are few.
            benefit_of_doubt = labels if len(predicted) < _FEW_ANSWERS else ()
            check_answers(labels, [*predicted.values, *benefit_of_doubt], source)
            return predicted
        predicted = read_labels(answer, source, is_answer=True)
        _check_rows(len(predicted), X, source)
        for label in predicted.values:
            if label not in labels:
                raise InputError(
                    f"{source} returned {quote(label)}, but the classes are "
                    f"{quote_all(labels)}. Return those labels from predict, and any scores "
                    'from predict_proba. To count such answers as errors, pass invalid="wrong".'
                )
        return predicted

    def _score_table(self, X: Any) -> Any:
        source, labels = f"predict_proba() in {self.who}", self.classes.labels
        check_cells(row_count(X), len(labels), source)
        answer, known = self._ask("predict_proba", X), getattr(self.model, "classes_", None)
        declared = None if known is None else read_declared(known)
        # Without classes_, only a frame's names can tell the columns.
        is_told = declared or frame_names(answer) is not None
        columns = column_classes(answer, source, declared, labels) if is_told else None
        if not columns or not set(columns) <= set(labels):
            raise InputError(f"{source} must give a column for each class. Set classes_ in fit.")
        place = {label: index for index, label in enumerate(columns)}
        table = read_table(answer, source, [place[label] for label in labels if label in place])
        _check_rows(len(table), X, source)
        # A class that the training rows lacked is given no chance.
        return with_zero_columns(table, [label in place for label in labels])

    def score_column(self, X: Any) -> Column:
        is_probability = self.has_probabilities
        method = "predict_proba" if is_probability else "decision_function"
        source = f"{method}() in {self.who}"
        answer = self._ask(method, X)
        named = self._named_column(answer)
        answer = as_numbers(answer)
        table = answer if is_array(answer) else plain(as_table(answer, source))
        _check_rows(len(table), X, source)
        first = plain(table[0]) if len(table) else 0.0
        width = len(first) if isinstance(first, (list, tuple)) else 1
        column = self._positive_column(width, is_probability, source) if named is None else named
        if width > 1:
            chosen = table[:, column] if is_array(table) else [row[column] for row in table]
            return read_scores(chosen, source)
        scores = read_scores(table, source)
        # A single column of scores is high for the second of `classes_`.
        return scores if column and not self.is_turned else [-score for score in plain(scores)]

    def _named_column(self, answer: Any) -> int | None:
        """The positive class's column in a frame whose columns are named after the classes."""
        names = frame_names(answer) or ()
        # pandas numbers the columns that nobody named.
        if has_default_names(answer):
            names = () if hasattr(self.model, "classes_") else names
        for known_labels in (self.classes.numbered, tuple(map(str, self.classes.numbered))):
            if len(names) == 2 and set(names) == set(known_labels):
                return list(names).index(known_labels[1])
        return None

    def _positive_column(self, width: int, is_probability: bool, source: str) -> int:
        positive, known = self.classes.positive, getattr(self.model, "classes_", None)
        if known is None and width == 1:
            return 1
        known_labels = [] if known is None else read_labels(known, f"classes_ in {self.who}").values
        if positive not in known_labels or len(known_labels) != max(width, 2):
            problem = (
                "has no classes_" if known is None else f"has classes_ [{quote_all(known_labels)}]"
            )
            raise InputError(
                f"{source} gives {width} scores a row and the model {problem}, so the score of "
                f"{quote(positive)} cannot be found. Set classes_ in fit, in the columns' order."
            )
        if width == 1 and is_probability and known_labels[1] != positive:
            raise InputError(
                f"{source} gives one score a row, which could be for either of "
                f"{quote_all(known_labels)}. Return one column for each of classes_."
            )
        return known_labels.index(positive)


def _check_rows(rows: int, X: Any, source: str) -> None:
    if rows != row_count(X):
        raise InputError(
            f"{source} returned {rows:,} values for {row_count(X):,} rows. Return one for each row."
        )


def _is_detector(part: Any) -> bool:
    """An outlier detector's scores are high for the normal rows."""
    return bool(tag(part, "estimator_type") == "outlier_detector")


class FittedModel:
    """A fitted model together with its threshold, from `study.best`, `.models` or `.refit()`.

    Deploy this object, which pickles if its model does, and opens with the same release.
    `.model` alone has lost the threshold: its own `predict` cuts elsewhere, usually at 0.5, so
    the study's figures do not hold for it.

    Attributes:
        name: Its name in the study.
        model: The fitted estimator, without the threshold.
        threshold: A `Threshold`, or a `GivenThreshold` if `add` was given a number. Both have
            `.value`. It is None above two classes, for a model without scores, and for one
            that was added with `threshold="cheapest"`.
        settings: The `repr` of the model as it was given, in at most 1,000 characters.

    >>> import pickle
    >>> from honesteval import Study
    >>> from honesteval.baselines import Majority
    >>> study = Study(range(100), [0] * 90 + [1] * 10)
    >>> study.add("lazy", Majority())
    >>> pickle.loads(pickle.dumps(study.best)).predict([7, 8])
    [0, 0]
    """

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted

    @property
    def name(self) -> str:
        return self._fitted.name

    @property
    def model(self) -> Any:
        return self._fitted.model

    @property
    def threshold(self) -> Threshold | GivenThreshold | None:
        return self._fitted.threshold

    @property
    def settings(self) -> str:
        return self._fitted.settings

    def predict(self, X: Any) -> list[Label]:
        """Classify rows at the threshold, or by the model's own `predict` if there is none.

        A model added with `threshold="cheapest"` gives the answers of least expected cost. With a
        column of prices it cannot know those of new rows, so call `costs.cheapest(scores(X))`.

        Args:
            X: Rows of features, of the kind that the study was given.

        Returns:
            One of your own labels for each row.
        """
        return self._fitted.predict(X)

    def scores(self, X: Any) -> list[Any]:
        """The model's probabilities, or else its decision function.

        Args:
            X: Rows of features, of the kind that the study was given.

        Returns:
            Each row's score for the positive class. Above two classes, a list for each row,
            in the order of the study's labels.
        """
        return self._fitted.scores(X)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, FittedModel):
            return NotImplemented
        is_same_model = self.model is other.model
        ours, theirs = ((m.name, m.threshold, m._fitted.decides_by) for m in (self, other))
        return is_same_model and ours == theirs

    def __hash__(self) -> int:
        return hash((self.name, id(self.model)))

    def __repr__(self) -> str:
        threshold = self._fitted.cut
        text = f"FittedModel(name={self.name!r}, model={self.settings}, threshold={threshold})"
        if rows := self._fitted.refitted_rows:
            text += (
                f"\nRefitted on all {rows:,} rows. The test figures are those of the earlier fit."
            )
        return text
