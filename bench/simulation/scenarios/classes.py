"""Classes and segments in which one model is worse than another."""

import numpy as np
from scipy.stats import binomtest

import honesteval as he

from ..scenario import Reading, hard, ordinary, scenario


def answers(rng, y, recall, luck, classes):
    """Right where the row's luck is under its class's recall, and else any other class."""
    return np.where(luck < recall[y], y, (y + rng.integers(1, classes, len(y))) % classes)


def draw(rng, classes, rows, recall, fallen, design):
    """Class 0 has the recall `fallen` in the new model. Errors come a group at a time."""
    y, size = np.repeat(range(classes), rows), 4 if design == "groups" else 1
    old, new = np.full(classes, recall), np.r_[fallen, np.full(classes - 1, recall)]
    luck = rng.random((2, len(y) // size)).repeat(size, axis=1)
    if design == "shared errors":
        luck[0] = np.where(rng.random(len(y)) < 0.7, luck[1], luck[0])
    arguments = {
        "groups": {"groups": np.arange(len(y)) // size},
        "weights": {"weights": rng.lognormal(0, 0.5, len(y))},
    }
    models = {
        "new": answers(rng, y, new, luck[0], classes),
        "old": answers(rng, y, old, luck[1], classes),
    }
    return y, models, arguments.get(design, {})


def uncorrected(y, models):
    """The classes that McNemar's test calls worse, each on its own at a two-sided 0.05."""
    new, old = (models[name] == y for name in ("new", "old"))
    broken, fixed = (np.bincount(y, rows) for rows in (old & ~new, new & ~old))
    suspects = np.flatnonzero(broken - fixed >= 6)  # no smaller fall reaches 0.05
    tests = {c: binomtest(int(broken[c]), int(broken[c] + fixed[c])) for c in suspects}
    return [c for c, test in tests.items() if test.pvalue <= 0.05]


@scenario(
    *(ordinary(classes=77, rows=40, design=d) for d in ("plain", "shared errors")),
    hard(classes=77, rows=40, design="weights"),
    hard(classes=77, rows=160, design="groups"),
    confirm=[
        hard(classes=77, rows=100, recall=0.6, design="plain"),
        hard(classes=77, rows=100, recall=0.6, design="weights"),
        hard(classes=5, rows=200, recall=0.6, design="groups"),
    ],
    runs=50,
    seconds=50,
)
def worse_classes(rng, runs, classes, rows, design, recall=0.9):
    """How often `changes` calls a class worse, when none is and when one's recall falls by 0.5."""
    for _ in range(runs):
        for fall in (0, 0.5):
            y, models, arguments = draw(rng, classes, rows, recall, recall - fall, design)
            worse, usual = (
                he.compare(y, models, **arguments).changes().worse,
                uncorrected(y, models),
            )
            if fall:
                least = 0.8 if design in ("plain", "shared errors") else None
                yield Reading("the fallen class is found", 0 in worse, 0 in usual, least=least)
            else:
                yield Reading("a class is called worse", bool(worse), bool(usual), most=0.06)
