"""The manual's formulas, written row by row and with no regard for speed, to check the library by.

Only the distributions are borrowed from it; other tests hold those to exact sums and to SciPy.
"""

from collections import Counter
from itertools import product
from math import log, sqrt
from random import Random
from statistics import NormalDist

from honesteval._numerics.distributions import beta_quantile, t_quantile, t_tail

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
    totals = dict.fromkeys([(1, 1), (0, 1), (1, 0), (0, 0)], 0)
    for pair, weight in zip(zip(y, said), weights):
        totals[pair] += weight
    return list(totals.values())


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

    apart, pseudo_rows, rows = 0, [0] * len(groups), [0] * len(groups)
    for flags, effect in largest:
        own, held = ([x * flag for x, flag in zip(each, flags)] for each in (row_effects, weights))
        seen, typical = sum(u * u for u in own), mean(held, held)
        independent = seen and seen**2 / (effect**2 * max(seen, squared_sums(groups, own)))
        errors = max(3 / (1 + independent), size(flags) * (1 - independent))
        counted = [w / typical for w in held]
        apart += errors * effect**2
        spread = effect * sqrt(errors / sum(counted))
        pseudo_rows = [total + n * spread for total, n in zip(pseudo_rows, counted)]
        rows = [total + n for total, n in zip(rows, counted)]
    within, between = sum(u * u for u in row_effects), squared_sums(groups, row_effects)
    together = min(squared_sums(groups, pseudo_rows), apart * max(clump, between / within))
    count = max(2, sum(rows) ** 2 / squared_sums(groups, rows))
    between *= count / (count - 1) * (t_quantile(0.025, count - 1) / Z) ** 2
    most = max(size([1] * len(weights)), *(size(flags) for flags, _ in largest))
    return min(max(between / within, (between + together) / (within + apart), 1), most)


def paired_error(gaps, pseudo, units, groups=None, disputed=None):
    """The standard error of a difference, from each row's effect on it.

    For a metric of counts on groups, `disputed` is its disputed rows and the cluster size.
    """
    within = sum(u * u for u in gaps)
    variance = squared_sums(groups or range(len(gaps)), gaps) * units / (units - 1)
    d = max(1, variance / within) if within > 1e-20 else 1
    if groups and disputed:
        d = max(d, disputed[1] / (1 + disputed[0] / d))
    return sqrt(variance + pseudo * d * d)


def t_interval(centre, error, units):
    """The limits and the p-value."""
    margin = -t_quantile(0.025, units - 1) * error
    return centre - margin, centre + margin, 2 * t_tail(abs(centre) / error, units - 1)


def relabelled_variance(*classes):
    """From each class's effects on a difference of scores, had its rows the other label."""
    squares = ([f * f for f in own] for own in classes)
    return max(max(3 * sum(own) / len(own), mean(own, own)) for own in squares)


def count_difference(ratio, y, first, second, groups=None, weights=None, classes=(0, 1)):
    """Limits and p-value for a ratio of the four counts, which uses these true classes."""
    rows, weights = len(y), list(weights or [1] * len(y))
    held = [[w for w, t in zip(weights, y) if t == c] for c in (0, 1)]
    # In each class, a row that only the first gets right, and one that only the second does.
    truth, said = [*y, 0, 0, 1, 1], ([*first, 0, 1, 1, 0], [*second, 1, 0, 0, 1])
    fuller = weights + [mean(own, own) for own in held for _ in range(2)]

    def gap(w):
        return ratio(*cells(truth, said[0], w)) - ratio(*cells(truth, said[1], w))

    found, used = effects(gap, fuller), [t in classes for t in y]
    units, disputed = sum(used), None
    if groups:
        units = min(len({g for g, t in zip(groups, y) if t == c}) for c in classes)
        sets = [weights, *([w * (t == c) for w, t in zip(weights, y)] for c in classes)]
        size = max(squared_sums(groups, own) / sum(w * w for w in own) for own in sets)
        disputed = sum(a != b and flag for a, b, flag in zip(first, second, used)), size
    error = paired_error(found[:rows], sum(u * u for u in found[rows:]), units, groups, disputed)
    return t_interval(gap(fuller), error, units)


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
