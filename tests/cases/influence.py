"""Each metric's influence values beside the changes that they stand for."""

from functools import cache
from itertools import product
from random import Random

import pytest
from support import COSTS

import honesteval as he
from honesteval._assessment.class_metrics import ClassSum
from honesteval.multilabel.metrics import LabelRankMean, LabelSum
from honesteval.scores.score_metrics import MeanRocAuc, PartialAUC

# Each kind of row stands so many times, so that leaving one out is a small step.
KINDS, COPIES, STEP = 24, 12, 1e-4
# A task is a number of classes, multilabel rows, or answers marked right or wrong.
DESIGNS = [*product((2, 3, "labels", "marks"), ("plain", "weighted"))]
DESIGNS += [(2, "prevalence"), (2, "priced by row")]
# These take the jackknife's finite step, class by class. The rest are exact derivatives.
JACKKNIFED = ClassSum, MeanRocAuc, LabelSum, LabelRankMean
PRICES = {2: COSTS, 3: he.CostMatrix({(0, 1): 5}, other=1)}


def columns(classes):
    """Truth, predictions, and scores that overlap and tie within and between the classes."""
    draw, y = Random(classes).random, [kind % 5 % classes for kind in range(KINDS)]
    raw = [[1 + int(3 * draw() + 0.5 * (c == true)) for c in range(classes)] for true in y]
    table = [[own / sum(row) for own in row] for row in raw]
    said = [true if draw() < 0.6 else (true + 1) % classes for true in y]
    scores = [row[1] for row in table] if classes == 2 else table
    return y * COPIES, said * COPIES, scores * COPIES


def weights_of(design):
    return [1 if design == "plain" else 1 + row % 4 / 2 for row in range(KINDS * COPIES)]


def label_columns():
    """The same for three labels, as tables of 0 and 1."""
    draw = Random(0).random
    y = [[int(draw() < share) for share in (0.3, 0.5, 0.6)] for _ in range(KINDS)]
    said = [[true ^ (draw() < 0.25) for true in row] for row in y]
    scores = [[(1 + int(3 * draw() + 0.7 * true)) / 6 for true in row] for row in y]
    return y * COPIES, said * COPIES, scores * COPIES


def evidence_of(task, design, weights=None, container=list):
    if weights is None and design != "plain":
        weights = weights_of(design)
    setting = {"weights": weights and container(weights)}
    if task == "marks":
        marks = container([row % 3 > 0 for row in range(KINDS * COPIES)])
        return he.evaluate_correct(marks, **setting).estimates
    if task == "labels":
        y, said, scores = map(container, label_columns())
        return he.evaluate_multilabel(y, said, scores=scores, labels=range(3), **setting).estimates
    y, said, scores = map(container, columns(task))
    setting |= {"costs": PRICES[task], "prevalence": 0.1 if design == "prevalence" else None}
    if design == "priced by row":
        setting["costs"] = he.Costs(fn=container([1 + row % 7 for row in range(len(y))]), fp=2)
    return he.evaluate(y, said, scores=scores, **setting).estimates


@cache
def metrics_of(task, design="plain"):
    """From the task's own lists, so that a new metric is tested without being named."""
    known = evidence_of(task, design)
    listed = {own.name: own for own in known.task.by_name(known.settings.costs).values()}
    # The budget ends among tied negatives, where the area is smooth.
    return listed | {own.name: own for own in [PartialAUC(0.23), PartialAUC(1)] if task == 2}


@cache
def scaled(task, design, factor):
    """For each kind of row, the evidence after one such row's weight is multiplied."""
    weights = weights_of(design)
    changed = ([*weights[:row], weights[row] * factor, *weights[row + 1 :]] for row in range(KINDS))
    return [evidence_of(task, design, own).evidence for own in changed]


each_metric = pytest.mark.parametrize(
    "task, design, name",
    [(task, design, name) for task, design in DESIGNS for name in metrics_of(task, design)],
)
_evidence = cache(evidence_of)


def assert_influence_is_the_change(task, design, name, container=list):
    metric, evidence = (
        metrics_of(task, design)[name],
        _evidence(task, design, None, container).evidence,
    )
    order = evidence.design.by_stratum([list(range(KINDS * COPIES))])
    by_row = {}
    for rows, values in zip(order, evidence.design.by_row(metric.influence(evidence)).rows):
        by_row.update(zip(map(int, rows), values, strict=True))
    factor, slack = (0, 0.02) if isinstance(metric, JACKKNIFED) else (1 - STEP, 1e-4)
    value = metric.value(evidence)
    changes = [(value - metric.value(own)) / (1 - factor) for own in scaled(task, design, factor)]
    largest = max(map(abs, changes))
    if (design, name) == ("prevalence", "positive_share"):  # it is given, so no row moves it
        assert max(largest, *map(abs, by_row.values())) < 1e-9
        return
    assert largest > 1e-6
    if metric.uses_scores and task != "labels":
        # Where a class's rows hardly move the metric, any formula for them would pass.
        y = columns(task)[0]
        for label in range(task):
            assert max(abs(own) for own, true in zip(changes, y) if true == label) > largest / 10
    assert [by_row[row] for row in range(KINDS)] == pytest.approx(changes, abs=slack * largest)
