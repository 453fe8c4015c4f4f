"""After the test report: change, promised thresholds, the surest rows, net benefit, segments.

Negatives score N(0, 1) and positives N(shift, 1), so every true value is known exactly.
"""

from itertools import product

import numpy as np
from scipy.special import expit, logit, ndtr

import honesteval as he
from honesteval.thresholds import UnmetGoal, tune

DESIGNS = ["plain", "weights", "prevalence", "groups"]
HARD_DESIGNS = ["plain", "few groups"]
# The groups' number and correlation.
GROUPS = {"groups": (40, 0.2), "few groups": (10, 0.8)}
KINDS = ["multilabel", "marks", "a class goes"]
MISS = 10
MATRIX = he.CostMatrix({(2, 0): 20}, other=1)


def draw(rng, rows, share, shift, design):
    """The truth, the scores, and the arguments that describe the rows."""
    extra, noise = {}, rng.normal(size=rows)
    y = rng.random(rows) < (0.5 if design == "prevalence" else share)
    y[:2] = y[:2] if 0 < y.sum() < rows else (True, False)
    if design == "prevalence":
        extra["prevalence"] = share
    elif design == "weights":
        extra["weights"] = rng.lognormal(0, 0.7, rows)
    elif design in GROUPS:
        count, correlation = GROUPS[design]
        extra["groups"] = np.arange(rows) % count
        shared = rng.normal(size=count)[extra["groups"]]
        noise = shared * correlation**0.5 + noise * (1 - correlation) ** 0.5
    return y, noise + shift * y, extra


def rates(cut, shift):
    """Recall, and the share of negatives flagged."""
    return ndtr(shift - cut), ndtr(-cut)


def covers(series, estimate, truth):
    return series, estimate.low <= truth <= estimate.high, estimate.high - estimate.low


def month(rng, rows, share, shift, design, cut, prices):
    """A report, and the true values of what it holds."""
    y, x, extra = draw(rng, rows, share, shift, design)
    column = MISS * rng.lognormal(-0.5, 1, rows)
    costs = he.Costs(fn=column if prices == "column" else MISS, fp=1)
    recall, alarms = rates(cut, shift)
    truth = {
        "recall": recall,
        "specificity": 1 - alarms,
        "precision": share * recall / (share * recall + (1 - share) * alarms),
        "roc_auc": ndtr(shift / 2**0.5),
        "positive_share": share,
        "cost": cost_at(share, cut, shift),
    }
    return he.evaluate(y, scores=x, threshold=cut, costs=costs, **extra), truth


def cost_at(share, cut, shift):
    recall, alarms = rates(cut, shift)
    return share * (1 - recall) * MISS + (1 - share) * alarms


def change(cell, rng, runs):
    """The positives' share is multiplied by `growth`, and their scores fall by `fall`."""
    kind, rows, share, shift, growth, fall, prices, design = cell
    cut = shift / 2
    for _ in range(runs):
        then, before = month(rng, rows, share, shift, design, cut, prices)
        now, after = month(rng, rows, share * growth, shift - fall, design, cut, prices)
        found = now.since(then)
        for name in before:
            if not np.isnan(found[name].value):
                yield covers(f"change, {kind}: {name}", found[name], after[name] - before[name])
        seen = then.counts.positives / then.counts.total
        truth = cost_at(seen, cut, shift - fall) - cost_at(seen, cut, shift)
        name = "cost_at_earlier_shares"
        yield covers(f"change, {kind}: {name}", found[name], truth)
        yield f"power: worse at {cell[1:]}" if fall else "false worse", bool(found.worse)
        if growth == 1:
            yield "false moved shares", found.shares_moved


def change_of_classes(cell, rng, runs):
    """One model throughout, while the classes' shares may move."""
    rows, later_shares = cell
    centres = np.array([[2.0, 0, 0], [1.5, 1, 0], [0, 0, 3]])

    def report(shares):
        y = rng.choice(3, rows, p=shares)
        scores = np.exp(centres[y] + rng.normal(size=(rows, 3)))
        scores /= scores.sum(axis=1, keepdims=True)
        return he.evaluate(y, scores=scores, labels=[0, 1, 2], costs=MATRIX)

    for _ in range(runs):
        found = report(later_shares).since(report((0.6, 0.2, 0.2)))
        yield "false worse: many classes", bool(found.worse)
        for name in ("balanced_accuracy", "cost_at_earlier_shares"):
            if name in found:
                yield covers(f"change, many classes: {name}", found[name], 0)


def change_of_kinds(cell, rng, runs):
    """Multilabel and marked rows, and classes that come and go. Only `alarms` worsens the model."""
    kind, rows, growth, alarms = cell

    def multilabel(growth, alarms):
        # A row that is hard is hard on every label.
        y = rng.random((rows, 5)) < np.array([0.2 * growth, 0.3, 0.1, 0.05, 0.02])
        noise = (rng.normal(size=(rows, 1)) + rng.normal(size=y.shape)) / 2**0.5
        return he.evaluate_multilabel(y, np.where(y, noise < 0.8, noise > 1.6 - alarms))

    def marks(growth, alarms):
        items = np.arange(rows) // growth
        chances = expit(1 - alarms + rng.normal(size=rows)[items])
        return he.evaluate_correct(rng.random(rows) < chances, groups=items)

    def classes(growth, alarms):
        y = rng.choice(3 + (growth == 1), rows, p=[0.6, 0.2, 0.15, 0.05] if growth == 1 else None)
        is_right = rng.random(rows) < np.array([0.9, 0.8, 0.7, 0.3])[y] - alarms / 5
        return he.evaluate(y, np.where(is_right, y, (y + 1) % 3), labels=range(4), costs=MATRIX)

    report = {"multilabel": multilabel, "marks": marks, "a class goes": classes}[kind]
    for _ in range(runs):
        found = report(growth, alarms).since(report(1, 0))
        yield f"{'power' if alarms else 'false worse'}: {kind}", bool(found.worse)
        for name in () if alarms else ("shared_recall", "macro_specificity", "macro_recall"):
            if name in found.tested:
                yield covers(f"change, other kinds: {name}", found[name], 0)


def tuned(goal, y, x, extra):
    if "groups" not in extra:
        return he.choose_threshold(y, x, goal, **extra).value
    # Only a study and a cross-validation tune on groups. This is their path.
    rows = he.evaluate(y, scores=x, threshold=0, **extra).estimates.evidence.parts[0]
    return tune(he.rank(y, x), goal, "rows", rows).value


def promise(cell, rng, runs):
    """The share `top` of the negatives outscores every positive."""
    rows, share, shift, top, design = cell
    goals = [
        kind(target, confidence=confidence)
        for kind, target in ((he.MinPrecision, 0.8), (he.MinSpecificity, 0.9))
        for confidence in (0.95, None)
    ]
    for _ in range(runs):
        y, x, extra = draw(rng, rows, share, shift, design)
        x += 10 * (~y & (rng.random(rows) < top))
        for goal in goals:
            try:
                cut = tuned(goal, y, x, extra)
            except he.InputError as error:  # nothing was promised
                assert isinstance(error, UnmetGoal) or goal.bound == "specificity"
                cut = np.inf
            recall, alarms = rates(cut, shift)
            alarms = (1 - top) * alarms + top * ndtr(10 - cut)
            if goal.bound == "precision":
                is_missed = share * recall * (1 - goal.target) < (1 - share) * alarms * goal.target
            else:
                is_missed = 1 - alarms < goal.target
            family = "broken promise" if goal.confidence else "usual: missed target"
            yield f"{family} of {goal.bound}", is_missed
            if cell[1:] == (0.3, 2, 0, "plain"):
                yield f"mean recall: {goal!r}, {rows} rows", recall


def surest_and_benefit(cell, rng, runs):
    kind, rows, share, shift, design = cell

    def cut_for(chance):
        return (logit(chance) - logit(share)) / shift + shift / 2

    for _ in range(runs):
        y, x, extra = draw(rng, rows, share, shift, design)
        report = he.evaluate(y, scores=expit(shift * (x - shift / 2) + logit(share)), **extra)
        for line in report.most_confident([0.5, 0.8]):
            caught, alarms = rates(cut_for(line.threshold), shift)
            missed, cleared = (1 - own for own in rates(cut_for(1 - line.threshold), shift))
            right = share * caught + (1 - share) * cleared
            truth = right / (right + share * missed + (1 - share) * alarms)
            yield covers(f"surest rows, {kind}: {line.asked}", line.accuracy, truth)
        for point in report.decision_curve([0.1, 0.5]):
            recall, alarms = rates(cut_for(point.x), shift)
            truth = share * recall - (1 - share) * alarms * point.x / (1 - point.x)
            yield covers(f"net benefit, {kind}: {point.x}", point, truth)


def against_one(cell, rng, runs):
    """Equal segments, but that the last one's positives may score lower by `fall`."""
    rows, segments, shift, fall, prices, design = cell
    for _ in range(runs):
        y, x, extra = draw(rng, rows, 0.2, shift, design)
        column = np.arange(rows) % GROUPS.get(design, [rows])[0] % segments
        x -= fall * (y & (column == segments - 1))
        miss = MISS * rng.lognormal(-0.5, 1, rows) if prices == "column" else MISS
        costs = he.Costs(fn=miss, fp=1)
        report = he.evaluate(y, scores=x, threshold=shift / 2, costs=costs, **extra)
        for metrics, against in ((None, 0), (["cost", "roc_auc"], 0), (["cost", "f1"], None)):
            differs = report.by(column, metrics=metrics, against=against).differs
            family = "power" if fall else "false difference from a segment"
            yield f"{family}: {metrics} against {against}", bool(differs)


def cells(*choices):
    return list(product(*choices))


SCENARIOS = [
    (change, cells(["ordinary"], [600], [0.1], [2], [1, 3], [0], ["fixed"], DESIGNS), 200),
    (change, cells(["ordinary"], [3000], [0.3], [1], [1, 0.3], [0], ["fixed"], ["plain"]), 200),
    (change, cells(["ordinary"], [1000], [0.1], [2], [1, 3], [0, 0.5], ["column"], ["plain"]), 200),
    (change, cells(["ordinary"], [1000], [0.1], [2], [1], [0.5], ["fixed"], ["plain"]), 200),
    (change, cells(["hard"], [200], [0.04], [1, 4], [3], [0], ["fixed"], HARD_DESIGNS), 200),
    (change_of_classes, cells([60, 600], [(0.6, 0.2, 0.2), (0.45, 0.5, 0.05)]), 200),
    (change_of_kinds, cells(KINDS, [100, 1000], [3], [0]), 200),
    (change_of_kinds, cells(KINDS[:2], [100, 1000], [1], [0]), 200),
    (change_of_kinds, cells(KINDS, [1000], [3], [0.5]), 100),
    (promise, cells([600], [0.3], [2], [0], DESIGNS), 200),
    (promise, cells([400], [0.3], [2], [0, 0.05], HARD_DESIGNS), 100),
    (promise, cells([600], [0.05, 0.78], [0.01, 3], [0], ["plain"]), 100),
    (surest_and_benefit, cells(["ordinary"], [600], [0.2], [1.5], DESIGNS), 200),
    (surest_and_benefit, cells(["hard"], [100], [0.05], [1, 4], HARD_DESIGNS), 150),
    (against_one, cells([800], [2], [2], [0], ["fixed"], DESIGNS), 100),
    (against_one, cells([1200], [4], [2], [0, 0.7], ["column"], ["plain"]), 60),
    (against_one, cells([200], [2], [3.5], [0], ["fixed"], HARD_DESIGNS), 100),
]
FLOORS = {
    f"{family}, {kind}": floor
    for family in ("change", "surest rows", "net benefit")
    for kind, floor in (("ordinary", 0.92), ("hard", 0.9))
} | {"change, hard": 0.92, "change, many classes": 0.92, "change, other kinds": 0.92}
CEILINGS = dict.fromkeys(
    ["false worse", "false moved shares", "false difference from a segment"], 0.06
) | dict.fromkeys(["broken promise of precision", "broken promise of specificity"], 0.05)
