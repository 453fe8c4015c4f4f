"""The manual's formulas, written row by row and with no regard for speed, to check the library by.

Only the distributions are borrowed from it; other tests hold those to exact sums and to SciPy.
"""

from collections import Counter
from itertools import product
from math import log
from random import Random
from statistics import NormalDist

from honesteval._numerics.distributions import beta_quantile, t_quantile

Z = NormalDist().inv_cdf(0.975)


def beta_limit(chance, mean, variance, lowest=0, highest=1):
    """A quantile of the Beta with these moments."""
    width = highest - lowest
    mean, variance = (mean - lowest) / width, variance / width**2
    size = mean * (1 - mean) / variance - 1
    return lowest + width * beta_quantile(chance, mean * size, (1 - mean) * size)


def beta_limits(value, variance, down, up, *bounds):
    """Each limit is taken after one imagined row has moved the value `down` or `up`."""
    return (
        beta_limit(0.025, value - down, variance + down**2, *bounds),
        beta_limit(0.975, value + up, variance + up**2, *bounds),
    )


def limits(estimate):
    return estimate.low, estimate.high


def cells(y, said, weights):
    pairs = (1, 1), (0, 1), (1, 0), (0, 0)
    return [sum(w for *own, w in zip(y, said, weights) if tuple(own) == pair) for pair in pairs]


def auc(y, scores, weights):
    classes = ([(s, w) for t, s, w in zip(y, scores, weights) if t == c] for c in (1, 0))
    pairs = [(v * w, (a > b) + (a == b) / 2) for (a, v), (b, w) in product(*classes)]
    return sum(w * won for w, won in pairs) / sum(w for w, _ in pairs)


def average_precision(y, scores, weights):
    def precision(cut):
        tp, fp, _, _ = cells(y, [s >= cut for s in scores], weights)
        return tp / (tp + fp)

    positives = [(s, w) for t, s, w in zip(y, scores, weights) if t]
    return sum(w * precision(s) for s, w in positives) / sum(w for _, w in positives)


def mean(values, weights):
    return sum(v * w for v, w in zip(values, weights)) / sum(weights)


def brier(y, scores, weights):
    return mean([(t - s) ** 2 for t, s in zip(y, scores)], weights)


def log_loss(y, scores, weights):
    return mean([-log(s if t else 1 - s) for t, s in zip(y, scores)], weights)


def effects(metric, weights):
    """Each row's weight times the metric's slope in that weight."""

    def scaled(row, factor):
        return metric([w * factor if n == row else w for n, w in enumerate(weights)])

    return [(scaled(row, 1.0001) - scaled(row, 0.9999)) / 0.0002 for row in range(len(weights))]


def squared_sums(groups, values):
    sums = Counter()
    for group, value in zip(groups, values):
        sums[group] += value
    return sum(total**2 for total in sums.values())


def design_effect(row_effects, groups, weights, largest, clump=float("inf")):
    """`largest` holds, for each class that counts, its rows' flags and one row's largest effect."""

    def size(flags):
        own = [w * flag for w, flag in zip(weights, flags)]
        return squared_sums(groups, own) / sum(w * w for w in own)

    within, between = sum(u * u for u in row_effects), squared_sums(groups, row_effects)
    sizes = [min(size(flags), max(clump, between / within)) for flags, _ in largest]
    most = max(size([1] * len(weights)), *sizes)
    fewest = min(len({g for g, flag in zip(groups, flags) if flag}) for flags, _ in largest)
    clumped = sum(m * effect**2 for m, (_, effect) in zip(sizes, largest))
    apart = sum(effect**2 for _, effect in largest)
    ratio = max(
        (between + rows * clumped) / (within + rows * apart)
        for rows in (3, max(3, 2 * min(between / within, most)))
    )
    few = fewest / (fewest - 1) * (t_quantile(0.025, fewest - 1) / Z) ** 2
    return min(max(ratio * few, 1), most)


def grouped_rows(seed, classes=2, count=16):
    """Uneven groups, some of one class, whose rows share their luck: groups, truth and scores."""
    draw, rows = Random(seed).random, []
    for group in range(count):
        luck = draw()
        for _ in range(2 + group % 7):
            true = group % classes if group < 5 else int(classes * draw() ** 1.5)
            scores = [draw() + (0.1 + luck / 2) * (true == c) for c in range(classes)]
            rows.append((group, true, [round(s, 1) + 0.1 for s in scores]))
    groups, y, table = zip(*rows)
    return groups, y, [[s / sum(row) for s in row] for row in table]
