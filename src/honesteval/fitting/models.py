"""A user's model: copied, fitted, and asked for labels or scores."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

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
from ..costs import Costs, Pricing
from ..errors import InputError
from ..scores.class_scores import is_distribution
from ..scores.columns import check_cells, column_classes, read_scores, read_table, with_zero_columns
from ..scores.prices import are_probabilities
from ..scores.ranks import rank_scores
from ..scores.scored_rows import flags_at
from ..scores.thresholds import Threshold
from .parts import parts_of, tag
from .prefitted import Kept

_FEW_ANSWERS = 20


def is_factory(model: Any) -> bool:
    return isinstance(model, type) or (callable(model) and not hasattr(model, "fit"))


def fresh_copy(model: Any, who: str, in_use: Iterable[object]) -> Any:
    """A model of its own for one fit, so that the caller's object is untouched."""
    with blamed_on(who):
        if is_factory(model):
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted:
    """A fitted model that predicts with its threshold, if it has one."""

    name: str
    model: Any
    threshold: Threshold | GivenThreshold | None
    # How errors name it.
    who: str = field(repr=False)
    classes: Classes = field(repr=False)
    # For a kernel or a distance matrix, the training rows, which are also its columns.
    columns: Sequence[int] | None = field(default=None, repr=False)
    # Whether it gives one score a row, which is high for the negative class.
    is_turned: bool = field(default=False, repr=False)
    kept: Kept = field(default=Kept(), repr=False)
    # The `repr` of the model as it was given.
    settings: str = field(default="", repr=False)
    # If it gives each row the answer of least expected cost, the prices. A column has no rows here.
    decides_by: Pricing | None = field(default=None, repr=False)
    # Whether an answer that is no class counts as wrong, and is not refused.
    is_lenient: bool = field(default=False, repr=False)

    def predict(self, X: Any) -> list[Label]:
        """One of the user's own labels for each row."""
        X, costs, labels = as_table(X, "X"), self.decides_by, self.classes.numbered
        if costs is None:
            return self.answer(X, with_scores=False)[0].rows()
        if isinstance(costs, Costs) and costs.is_by_row:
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

    def oriented(self, X: Any) -> Fitted:
        """The same model, with an outlier detector's scores made high for the positives."""
        if not self.may_score_normality():
            return self
        return replace(self, is_turned=self._scores_the_negatives(X))

    def may_score_normality(self) -> bool:
        """Whether it holds an outlier detector, whose scores are high for normal rows."""
        if not has_scores(self.model, self.classes) or hasattr(self.model, "classes_"):
            return False
        return any(tag(p, "estimator_type") == "outlier_detector" for p in parts_of(self.model))

    def _scores_the_negatives(self, X: Any) -> bool:
        """Judged by its predictions, as a wrapper may have negated the scores already."""
        positive = self.classes.positive
        flags = read_labels(self._ask("predict", X), f"predict() in {self.who}").flags(positive)
        if 0 < sum(flags) < len(flags):
            return rank_scores(flags, self.score_column(X)).roc_auc < 0.5
        # A detector scores the rows that it calls 1.
        is_detector = tag(self.model, "estimator_type") == "outlier_detector"
        return bool(is_detector and self.classes.negative == 1)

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
            found = (
                "has no classes_" if known is None else f"has classes_ [{quote_all(known_labels)}]"
            )
            raise InputError(
                f"{source} gives {width} scores a row and the model {found}, so the score of "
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
