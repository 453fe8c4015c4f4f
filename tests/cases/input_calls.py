"""The entry points that take each kind of input, with rows that they accept."""

import pytest
from support import Rule

import honesteval as he
from honesteval import split

NAN = float("nan")
TRUTH = [1, 0, 0, 1, 0, 1, 0, 0, 1, 1]
SAID = [1, 0, 1, 0, 0, 1, 0, 0, 1, 1]
SCORES = [0.9, 0.1, 0.6, 0.4, 0.2, 0.8, 0.3, 0.1, 0.7, 0.6]
OF_TWO_COLUMNS = {
    "count": he.count,
    "evaluate": he.evaluate,
    "compare": lambda t, p, **more: he.compare(t, {"a": p, "b": SAID}, **more).counts,
    "confusion_matrix": he.confusion_matrix,
}
OF_SCORES = {
    "rank": he.rank,
    "evaluate": lambda t, s, **more: he.evaluate(t, scores=s, threshold=0.5, **more),
    "choose_threshold": lambda t, s, **more: he.choose_threshold(t, s, "f1", **more),
    "compare": lambda t, s, **more: he.compare(t, scores={"a": s, "b": SCORES}, **more),
}
OF_LABELS = {
    "holdout": split.holdout,
    "kfold": split.kfold,
    "cross_validate": lambda y: he.cross_validate(Rule(), SAID, y),
    "Study": lambda y: he.Study(SAID, y).to_markdown(),
    "Majority": lambda y: he.baselines.Majority().fit(SAID, y).predict([0]),
    **{name: lambda y, call=call: call(y, SAID) for name, call in OF_TWO_COLUMNS.items()},
    **{f"{name}, scores": lambda y, call=call: call(y, SCORES) for name, call in OF_SCORES.items()},
}


def each(entries):
    return pytest.mark.parametrize("call", entries.values(), ids=entries)


def with_row(values, row, value):
    return [*values[:row], value, *values[row + 1 :]]
