"""A study's model as the user gets it back, ready to predict or to be pickled."""

from __future__ import annotations

from typing import Any

from .._inputs.labels import Label
from ..scores.thresholds import Threshold
from .models import Fitted, GivenThreshold


class FittedModel:
    """A fitted model together with its threshold, from `study.best` or `study.models`.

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
        return f"FittedModel(name={self.name!r}, model={self.settings}, threshold={threshold})"
