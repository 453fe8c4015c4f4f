"""One model's intervals on grouped rows, and those of average precision and partial AUC."""

from functools import partial

from sim_differences import hard, metric_named, ordinary, report_on, unseen
from sim_populations import true_values
from sim_sides import Trial
from sim_usual import (
    bootstrap,
    korn_graubard,
    percentiles,
    plain_auc,
    plain_partial_auc,
    plain_precision,
)

SHARES = ("accuracy", "precision", "recall", "specificity", "f1")
AREAS = ("average_precision", "partial_auc")
GROUPED = (*SHARES, "roc_auc", *AREAS)
PLAIN = {name: partial(korn_graubard, name=name) for name in SHARES}
PLAIN |= {
    "roc_auc": plain_auc,
    "average_precision": plain_precision,
    "partial_auc": plain_partial_auc,
}


def trials(cell, rng, runs, names):
    """The usual method is the plain design effect where that has a formula, else the bootstrap."""
    truths = true_values(cell, names)
    plain = {name: own for name, own in PLAIN.items() if name in names and cell.groups}
    resampled = [name for name in names if name not in plain]
    for _ in range(runs):
        sample = cell.draw(rng)
        report = report_on(sample, sample.scores[0], names)
        usual = {name: method(sample) for name, method in plain.items()}
        usual |= {name: percentiles(own[0]) for name, own in bootstrap(sample, resampled).items()}
        for name in names:
            family = "shares and F1" if name in SHARES else name
            found, truth = report[metric_named(name)], truths[name][0]
            yield Trial(family, name, (found.low, found.high), usual[name], truth, False)


def grouped_model(cell, rng, runs):
    more = () if cell.kind == "ordinary" else ("mcc", "cost")
    return trials(cell, rng, runs, cell.metrics or (*GROUPED, *more))


def areas(cell, rng, runs):
    return trials(cell, rng, runs, cell.metrics or AREAS)


GROUPS = [
    ordinary(400, 0.3, (0.9,), groups=20),
    ordinary(600, 0.3, (0.8,), groups=20, within=0.2),
    ordinary(500, 0.3, (0.96,), groups=50, within=0.1),
    ordinary(500, 0.3, (0.9,), groups=50, within=0.2, layout="uneven"),
    ordinary(500, 0.3, (0.75,), groups=100, within=0.05, layout="one label"),
    ordinary(600, 0.1, (0.9,), groups=200, within=0.2),
    ordinary(1000, 0.5, (0.96,), groups=200, within=0.2, layout="one label"),
    hard(240, 0.3, (0.9,), groups=8, within=0.4),
    hard(240, 0.3, (0.95,), groups=8, within=1),
    hard(80, 0.3, (0.9,), groups=8, within=0.4, layout="one label"),
    hard(90, 0.3, (0.65,), groups=30, within=1, layout="one label"),
    hard(600, 0.3, (0.995,), groups=30, within=0.4),
    hard(300, 0.3, (0.95,), groups=30, within=1, layout="uneven"),
    hard(300, 0.3, (0.95,), groups=30, within=0.7, layout="uneven"),
    hard(450, 0.3, (0.95,), groups=30, within=0.4, layout="one label"),
    hard(300, 0.3, (0.9,), groups=30, within=0.4, weights="log-normal"),
    hard(585, 0.5, (0.9,), groups=300, within=0.4, layout="long stays"),
    hard(585, 0.5, (0.95,), groups=300, within=1, layout="long stays"),
    unseen(400, 0.3, (0.9,), groups=20, twist="groups fail"),
    unseen(250, 0.3, (0.95,), groups=50, layout="rare huge", twist="huge groups err"),
]
AREA_CELLS = [
    ordinary(100, 0.3, (0.8,)),
    ordinary(300, 0.1, (0.9,)),
    ordinary(300, 0.33, (0.96,)),
    ordinary(600, 0.5, (0.75,)),
    ordinary(1000, 0.1, (0.9,)),
    ordinary(600, 0.3, (0.9,), weights="log-normal"),
    hard(20, 0.1, (0.9,)),
    hard(200, 0.02, (0.65,)),
    hard(60, 0.4, (0.995,)),
    hard(100, 0.2, (0.9,), twist="five levels"),
    hard(300, 0.3, (0.9,), twist="narrow positives"),
    hard(500, 0.2, (0.96,), twist="mislabelled"),
    hard(100, 0.3, (0.95,), weights="thinned"),
    unseen(300, 0.33, (0.995,), twist="blind spot"),
]

# Each scenario with its cells, its runs for each, and the cells that --small runs.
SIDE_BY_SIDE = [
    (
        grouped_model,
        GROUPS,
        200,
        [GROUPS[at]._replace(metrics=(*SHARES, "roc_auc")) for at in (1, 5, 17)],
    ),
    (areas, AREA_CELLS, 200, [AREA_CELLS[10]]),
]
