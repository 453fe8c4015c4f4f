"""A goal or a metric as the scoring function of a hyperparameter search."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any, NoReturn

from .. import metrics
from .._assessment.binary import BINARY
from .._assessment.evidence import Evidence
from .._assessment.metric import Metric
from .._assessment.multiclass import MULTICLASS
from .._assessment.rows import Classes, make_classes
from .._inputs.arguments import quote, quote_all
from .._inputs.classes import read_classes, read_declared, settle_classes
from .._inputs.containers import plain
from .._inputs.labels import Label
from .._inputs.tables import as_table
from ..costs import Pricing, read_costs
from ..counts import Counts, count
from ..errors import InputError
from ..evaluation import evaluate
from ..scores.goals import Constraint, Goal, as_objective
from ..scores.thresholds import UnmetGoal, choose_threshold
from .models import Fitted, has_scores

# These weigh misses against false alarms. Recall, say, is best where every row is flagged.
_TUNED_METRICS = ("accuracy", "balanced_accuracy", "f1", "kappa", "mcc", "youden")


class _NoScoreFunction(InputError, AttributeError):
    """Also an `AttributeError`, as `LogisticRegressionCV` only asks whether there is one."""


@dataclass(frozen=True)
class Scorer:
    """What `scorer` returns: a function of a fitted model and some rows, which pickles.

    Attributes:
        goal: The goal or the metric.
        positive: The positive class, or None if it is taken from the labels.
    """

    goal: Any
    positive: Label = None

    def __call__(self, model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Score a fitted model.

        Args:
            model: A fitted classifier.
            X: Rows of features that it was not fitted on.
            y: Their true classes.
            sample_weight: How much each row matters.

        Returns:
            A number for which higher is better, or nan where the metric is undefined.
        """
        X, y = as_table(X, "X"), as_table(y, "y")
        classes = self._classes(model, y)
        fitted = Fitted(name="model", model=model, threshold=None, who="the model", classes=classes)
        fitted = fitted.oriented(lambda: X)
        goal: Any = (
            read_costs(self.goal, classes.numbered) if isinstance(self.goal, Pricing) else self.goal
        )
        is_goal = isinstance(self.goal, Constraint | Pricing)
        is_tunable = has_scores(model, classes) and not _has_threshold(model)
        if is_tunable and (is_goal or goal in _TUNED_METRICS):
            scores = fitted.score_column(X)
            try:
                best = choose_threshold(
                    y, scores, goal, positive=classes.positive, weights=sample_weight
                )
            except UnmetGoal:
                if as_objective(goal).needs_positives:
                    raise  # too few positives, which no other settings can mend
                return 0.0
            return _merit(goal, best.counts)
        if is_goal and classes.is_binary:
            predicted = fitted.predict(X)
            return _merit(
                goal, count(y, predicted, positive=classes.positive, weights=sample_weight)
            )
        if isinstance(goal, Constraint):
            raise InputError(
                f"goal is {goal!r}, which needs two classes, and there are "
                f"{len(classes.labels)}. Give a metric's name, such as 'macro_f1'."
            )
        answers, given = fitted.answer(X)
        report = evaluate(
            y,
            answers.rows(),
            scores=given,
            positive=classes.positive,
            labels=None if classes.is_binary else classes.labels,
            costs=goal if is_goal else None,
            weights=sample_weight,
        )
        metric = report.estimates.metric("cost" if is_goal else goal)
        return _signed(metric, report.estimates.value(metric))

    def get_metadata_routing(self) -> Any:
        """Ask for `sample_weight`, where scikit-learn routes metadata. Only it calls this.

        Returns:
            scikit-learn's `MetadataRequest`.
        """
        request = sys.modules["sklearn.utils.metadata_routing"].MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, scikit-learn asks this of each scorer in a dict."""
        return True

    @property
    def _score_func(self) -> NoReturn:
        """scikit-learn reads this to score bare predictions, at thresholds of its choosing."""
        raise _NoScoreFunction(
            "scorer judges a whole model, and TunedThresholdClassifierCV needs a function of "
            "predictions. Give it scikit-learn's scoring, such as 'f1' or make_scorer(...). Or "
            "tune for this goal with choose_threshold or a Study."
        )

    def _classes(self, model: Any, y: Any) -> Classes:
        """A fold may lack a class that the model knows, or the other way round."""
        known = read_declared(plain(getattr(model, "classes_", None))) or ()
        labels = settle_classes(None, y=[*dict.fromkeys([*read_classes(y).values, *known])])
        return make_classes(labels, self.positive)


def scorer(goal: Any, positive: Label = None) -> Scorer:
    """Make a goal or a metric the `scoring=` of a search, such as `GridSearchCV`.

    With two classes and a model that gives scores, a goal is scored at the best threshold for
    that fold. So are accuracy, balanced accuracy, F1, MCC, kappa and Youden's J. That ranks
    settings as a `Study` would use them, but it flatters: it is no estimate to quote. Any
    other metric is of the model's own predictions or scores.

    A model that has its own threshold is scored at it. That is one with a `threshold`,
    `threshold_` or `best_threshold_`, such as scikit-learn's `FixedThresholdClassifier` and
    `TunedThresholdClassifierCV`, also at the end of a pipeline or as a search's choice.

    Higher is better, so costs and losses are negated. `Costs` score minus the cost per row.
    `MinRecall` scores the specificity, and the other constraints the recall; a model that
    cannot meet the constraint scores 0.

    Args:
        goal: `Costs`, a constraint such as `MinRecall(0.9)`, or a metric's name or object.
        positive: The positive class, if the labels do not make it plain.

    Returns:
        A `Scorer`, to be called as `(model, X, y)`. It pickles, so `n_jobs` works.

    >>> from honesteval import Costs
    >>> from honesteval.baselines import OneRule
    >>> X, y = [[1], [2], [3], [4]], [0, 0, 1, 1]
    >>> model = OneRule().fit(X, y)
    >>> scorer(Costs(fn=10, fp=1))(model, X, [0, 0, 1, 0])
    -0.25
    """
    if getattr(goal, "__module__", None) == metrics.__name__ and hasattr(goal, "__name__"):
        goal = goal.__name__
    if isinstance(goal, Pricing) and goal.is_by_row:
        raise InputError(
            "goal has a price for each row, and a search does not tell a scorer which rows it has. "
            "Search by the mean prices or by 'log_loss', then use costs.cheapest(p)."
        )
    if isinstance(goal, str):
        _check_name(goal)
    elif not isinstance(goal, Pricing | Constraint | Metric):
        raise InputError(
            f"goal is {quote(goal)}; give Costs, a constraint such as MinRecall(0.9), or a "
            "metric's name or object."
        )
    return Scorer(goal, positive)


def _check_name(name: str) -> None:
    """Now, because a search turns an error in scoring into nan and carries on."""
    if name == "cost":
        raise InputError("goal is 'cost', which has no prices. Pass the Costs themselves.")
    names = BINARY.by_name(None) | MULTICLASS.by_name(None)
    if name not in names:
        raise InputError(
            f"goal is {quote(name)}, which is no metric. Choose from {quote_all(names, 40)}."
        )


def _has_threshold(model: Any) -> bool:
    """Whether the part of the model that decides was given a threshold, or has tuned one."""
    if hasattr(model, "best_estimator_"):
        return _has_threshold(model.best_estimator_)
    if hasattr(model, "named_steps"):
        return _has_threshold(model.steps[-1][1])
    if hasattr(model, "transduction_"):  # self-training's threshold picks rows to learn from
        return _has_threshold(getattr(model, "estimator_", None))
    names = ("threshold", "threshold_", "best_threshold_")
    return any(getattr(model, name, None) is not None for name in names)


def _merit(goal: Goal, counts: Counts) -> float:
    objective = as_objective(goal)
    if objective.is_met(counts) is False:
        return 0.0
    metric = objective.metric(BINARY)
    return _signed(metric, metric.value(Evidence(counts=counts)))


def _signed(metric: Metric, value: float) -> float:
    return 0.0 - value if metric.lower_is_better else value
