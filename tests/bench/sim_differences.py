"""Coverage of the differences between models, or segments, that really differ, on every metric."""

from functools import cache
from itertools import product

import numpy as np
from scipy.special import expit, ndtr
from sim_choices import DESIGNS
from sim_grid import binary_metrics, cell_chances, draw_groups, matrix_chances, matrix_metrics
from sim_intervals import COSTS

import honesteval as he

# Each model's recall and share of negatives flagged. The first is the reference.
FIELDS = {
    "good": [(0.8, 0.05), (0.8, 0.01), (0.7, 0.2)],
    "near-perfect": [(0.98, 0.005), (0.9, 0.02), (0.98, 0.05)],
    "rarely firing": [(0.1, 0.005), (0.35, 0.2), (0.3, 0.02)],
    "mostly firing": [(0.9, 0.97), (0.95, 0.6), (0.7, 0.8)],
}
# Each model's distance between the classes, and the factor on its log odds.
SCORE_FIELDS = {
    "weak": [(0.5, 1), (1, 2), (0, 1)],
    "good": [(1.8, 1), (2.5, 0.5), (1, 2)],
    "near-perfect": [(4, 1), (2.5, 1), (3.5, 2)],
}


def draw_design(rng, rows, design):
    """The arguments that describe the rows, and a source of normals that models partly share."""
    layout = f"{rows // 10} groups", 10, "by row", 0.5 * (design == "groups")
    groups, _, shared = draw_groups(rng, layout)
    extra = {"groups": {"groups": groups}, "weights": {"weights": rng.lognormal(0, 1, rows)}}
    return extra.get(design, {}), lambda: (shared + draw_groups(rng, layout)[2]) / 2**0.5


def all_cover(series, reports, metric, truths):
    gaps = he.compare_results(dict(enumerate(reports)), metric=metric, against="0").differences
    if not any(np.isnan(gap.low) for gap in gaps.values()):
        yield series, all(g.low <= truths[int(n)] - truths[0] <= g.high for n, g in gaps.items())


def true_counts(share, recall, alarm):
    ratios = {"lr_positive": recall / alarm, "lr_negative": (1 - recall) / (1 - alarm)}
    return binary_metrics(*cell_chances(share, recall, alarm)) | ratios


def unequal_counts(cell, rng, runs):
    rows, share, kind, design, count = cell
    field = FIELDS[kind][:count]
    truths = [true_counts(share, *model) for model in field]
    for _ in range(runs):
        y, (extra, luck) = rng.random(rows) < share, draw_design(rng, rows, design)
        y[:2] = True, False
        answers = (y ^ (ndtr(luck()) < np.where(y, 1 - recall, alarm)) for recall, alarm in field)
        reports = [he.evaluate(y, flags, costs=COSTS, **extra) for flags in answers]
        for metric in truths[0]:
            family = "likelihood ratios" if metric.startswith("lr_") else "counts"
            series = f"differences of {family}: {metric}"
            yield from all_cover(series, reports, metric, [own[metric] for own in truths])


def unequal_segments(cell, rng, runs):
    rows, share, kind = cell
    truths = [true_counts(share, *model) for model in FIELDS[kind]]
    segment = np.arange(3 * rows) % 3
    recall, alarm = np.array(FIELDS[kind])[segment].T
    for _ in range(runs):
        y = rng.random(3 * rows) < share
        y[:2] = True, False
        flags = rng.random(3 * rows) < np.where(y, recall, alarm)
        found = he.evaluate(y, flags, costs=COSTS).by(segment)
        for metric in truths[0]:
            # A segment with no value is left out of the gap, which is then another one.
            if not any(np.isnan(found[label][metric].value) for label in range(3)):
                gap, truth = found.gap(metric), np.ptp([own[metric] for own in truths])
                yield f"differences of segments: {metric}", gap.low <= truth <= gap.high


def unequal_classes(cell, rng, runs):
    rows, classes, skew, design = cell
    chances = [matrix_chances(classes, skew, kind) for kind in ("good", "near-perfect", "weak")]
    truths = [matrix_metrics(np.diag(own), own.sum(1), own.sum(0)) for own in chances]
    shares = chances[0].sum(1)
    for _ in range(runs):
        y, (extra, luck) = rng.choice(classes, rows, p=shares), draw_design(rng, rows, design)
        reports = []
        for own in chances:
            edges = (own / shares[:, None]).cumsum(1)[y, :-1]
            said = (ndtr(luck())[:, None] > edges).sum(1)
            reports.append(he.evaluate(y, said, labels=range(classes), **extra))
        for metric in truths[0]:
            series = f"differences of many classes: {metric}"
            yield from all_cover(series, reports, metric, [own[metric] for own in truths])


def chance_of(value, share, gap, factor):
    return expit(np.clip(factor * (gap + 0.1) * (value - gap / 2) + np.log(share), -34, 34))


@cache
def true_scores(share, gap, factor):
    values = np.linspace(-9, 13, 22_001)
    chance, losses = chance_of(values, share, gap, factor), {}
    positive, negative = (np.exp(-((values - mean) ** 2) / 2) for mean in (gap, 0))
    for name, loss in {"brier": lambda p: (1 - p) ** 2, "log_loss": lambda p: -np.log(p)}.items():
        losses[name] = share * np.average(loss(chance), weights=positive)
        losses[name] += (1 - share) * np.average(loss(1 - chance), weights=negative)
    caught, alarms = share * ndtr(gap - values), (1 - share) * ndtr(-values)
    precision = np.average(caught / (caught + alarms), weights=positive)
    return losses | {"roc_auc": ndtr(gap / 2**0.5), "average_precision": precision}


def unequal_scores(cell, rng, runs):
    rows, share, kind, design = cell
    truths = [true_scores(share, *model) for model in SCORE_FIELDS[kind]]
    for _ in range(runs):
        y, (extra, luck) = rng.random(rows) < share, draw_design(rng, rows, design)
        y[:2] = True, False
        reports = [
            he.evaluate(y, scores=chance_of(luck() + gap * y, share, gap, factor), **extra)
            for gap, factor in SCORE_FIELDS[kind]
        ]
        for metric in truths[0]:
            series = f"differences of scores: {metric}"
            yield from all_cover(series, reports, metric, [own[metric] for own in truths])


SCENARIOS = [
    (unequal_counts, [*product([60, 300], [0.1, 0.4], FIELDS, DESIGNS, [3])], 100),
    (unequal_counts, [*product([60, 300], [0.1], FIELDS, ["plain"], [2])], 100),
    (unequal_segments, [*product([60, 300], [0.1, 0.4], FIELDS)], 100),
    (unequal_classes, [*product([60, 300], [3, 10], [0, 1], DESIGNS)], 100),
    (unequal_scores, [*product([60, 300], [0.1, 0.4], SCORE_FIELDS, DESIGNS)], 100),
]
FLOORS = {
    f"differences of {family}": 0.92
    for family in ("counts", "likelihood ratios", "many classes", "scores", "segments")
}
