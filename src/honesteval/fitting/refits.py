"""Whether a study's model is still the one that was judged on the validation rows."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from math import isclose
from operator import ne

from .._assessment.rows import Predictions
from .._inputs.containers import plain

# Sums in single precision differ by this much when threads take them in another order.
_ROUNDING = 1e-6
_BEYOND_CHANCE = 3
_LEAST_ASKINGS, _ASKINGS_FOR_ONE = 10, 200


def has_changed(before: Predictions, ask: Callable[[], Predictions]) -> bool:
    """Whether its answers are much further from those `before` than from one another.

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
