"""False claims and power of comparisons, release checks and segments."""

from itertools import combinations, product

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import binomtest
from sim_grid import CLASSIFIERS, binary_metrics, cell_chances, draw_groups
from sim_intervals import COSTS, of_estimate

import honesteval as he

DESIGNS = ["plain", "weights", "groups"]
# Each segment's recall and share of negatives flagged.
FIELDS = {
    "good": [(0.8, 0.05), (0.8, 0.01), (0.7, 0.2)],
    "near-perfect": [(0.98, 0.005), (0.9, 0.02), (0.98, 0.05)],
    "rarely firing": [(0.1, 0.005), (0.35, 0.2), (0.3, 0.02)],
    "mostly firing": [(0.9, 0.97), (0.95, 0.6), (0.7, 0.8)],
}


def draw_rows(rng, rows, design):
    """The truth, the arguments that describe the rows, and a source of correlated normals."""
    y = rng.random(rows) < 0.3
    y[:2] = True, False
    if design == "groups":
        layout = f"{rows // 10} groups", 10, "by row", 0.5
        return y, {"groups": draw_groups(rng, layout)[0]}, lambda: draw_groups(rng, layout)[2]
    extra = {"weights": rng.lognormal(0, 1, rows)} if design == "weights" else {}
    return y, extra, lambda: rng.normal(size=rows)


def compare_at(rng, cell, qualities, **options):
    """Models with these true values of the metric, whose errors are correlated."""
    rows, metric, design = cell
    y, extra, noise = draw_rows(rng, rows, design)
    shared = noise()
    luck = {f"m{i}": (shared + noise()) / 2**0.5 for i in range(len(qualities))}
    if metric in ("roc_auc", "average_precision"):
        scores = {n: own + y * 2**0.5 * ndtri(q) for (n, own), q in zip(luck.items(), qualities)}
        return he.compare(y, scores=scores, metric=metric, **extra, **options), y, None
    wrong = {n: ndtr(own) > q for (n, own), q in zip(luck.items(), qualities)}
    if metric == "macro_f1":
        y = rng.integers(4, size=rows)
        said = {n: (y + flags * rng.integers(1, 4, rows)) % 4 for n, flags in wrong.items()}
        extra["labels"] = range(4)
    else:
        said = {n: y ^ flags for n, flags in wrong.items()}
    return he.compare(y, said, metric=metric, **extra, **options), y, wrong


def many_models(cell, rng, runs):
    count, quality, *rest = cell
    kind = "plain" if rest[2] == "plain" else "weights or groups"
    for _ in range(runs):
        result, _, wrong = compare_at(rng, rest, [quality] * count)
        yield f"false winner among many, {kind}", result.winner is not None
        yield "a best model ruled out", "m0" not in result.contenders
        missed = any(gap.low > 0 or gap.high < 0 for gap in result.differences.values())
        yield "differences that miss", missed
        if rest[1:] == ["accuracy", "plain"] and count == 5:
            disputes = [
                (int((a & ~b).sum()), int((a ^ b).sum()))
                for a, b in combinations(wrong.values(), 2)
            ]
            yield (
                "usual: any pair of five",
                any(n and binomtest(k, n).pvalue < 0.05 for k, n in disputes),
            )


def equal_release(cell, rng, runs):
    for _ in range(runs):
        check = compare_at(rng, cell, [0.9, 0.9])[0].no_worse("m0", by=0.03)
        yield f"power: an equal is no worse by 0.03, {cell}", bool(check)


def release(cell, rng, runs):
    """The challenger is worse by just the margin."""
    quality, margin, *rest = cell
    for _ in range(runs):
        result = compare_at(rng, rest, [quality - margin, quality])[0]
        yield "false no_worse", bool(result.no_worse("m0", by=margin))


def nested_release(cell, rng, runs):
    """The hardest case: the challenger makes the champion's errors, and a few more."""
    rows, margin, share, metric = cell
    for _ in range(runs):
        y, luck = np.arange(rows) < share * rows, rng.random(rows)
        said = {"new": y ^ (luck < 0.1 + margin), "old": y ^ (luck < 0.1)}
        yield "false no_worse", bool(he.compare(y, said, metric=metric).no_worse("new", by=margin))


def segments(cell, rng, runs):
    """Segments differ in size and class share. `drop` lowers the first one's recall."""
    rows, count, kind, design, drop = cell
    (recall, alarm), sizes = CLASSIFIERS[kind], 1 / np.arange(1, count + 1)
    for _ in range(runs):
        _, extra, noise = draw_rows(rng, rows, design)
        segment = rng.choice(count, rows, p=sizes / sizes.sum())[extra.get("groups", slice(None))]
        y = rng.random(rows) < np.where(segment % 2, 0.5, 0.2)
        flags = y ^ (ndtr(noise()) < np.where(y, 1 - recall + drop * (segment == 0), alarm))
        found = he.evaluate(y, flags, positive=True, **extra).by(segment)
        if not drop:
            yield "false segment difference", bool(found.differs)
            yield (
                "false skill-from-segments",
                "skill-from-segments" in [f.code for f in found.findings],
            )
        elif design == "plain" and count == 5:
            yield f"power: recall 0.6 against 0.8, {rows} rows", (0, "recall") in found.differs
        if count < 20:
            yield from of_estimate("the gap between segments", found.gap("recall"), drop)


def true_counts(share, recall, alarm):
    ratios = {"lr_positive": recall / alarm, "lr_negative": (1 - recall) / (1 - alarm)}
    return binary_metrics(*cell_chances(share, recall, alarm)) | ratios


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


METRICS = ["accuracy", "f1", "macro_f1", "roc_auc", "average_precision"]
SCENARIOS = [
    (many_models, [*product([3, 5], [0.7, 0.97], [60, 400], METRICS, ["plain"])], 150),
    (many_models, [*product([20], [0.8], [200], METRICS, ["plain"])], 100),
    (many_models, [*product([2, 3], [0.7, 0.97], [200], METRICS, DESIGNS[1:])], 120),
    (equal_release, [*product([200, 1000], ["accuracy", "roc_auc"], ["plain"])], 200),
    (
        release,
        [*product([0.8, 0.99], [0.02], [100, 600], ["accuracy", "recall", "roc_auc"], DESIGNS)],
        120,
    ),
    (
        nested_release,
        [*product([100, 300], [0.01, 0.03], [0.1, 0.5], ["accuracy", "balanced_accuracy"])],
        200,
    ),
    (segments, [*product([200, 1000], [2, 5, 30], ["good", "near-perfect"], DESIGNS, [0])], 150),
    (segments, [*product([200, 1000], [2, 5], ["good"], DESIGNS, [0.2])], 150),
    (unequal_segments, [*product([60, 300], [0.1, 0.4], FIELDS)], 100),
]
FLOORS = {"the gap between segments": 0.92, "differences of segments": 0.92}
CEILINGS = {"false winner among many, plain": 0.05} | dict.fromkeys(
    [
        *("false winner among many, weights or groups", "a best model ruled out"),
        *("differences that miss", "false no_worse"),
        *("false segment difference", "false skill-from-segments"),
    ],
    0.06,
)
