"""The manual's formulas, written row by row and with no regard for speed, to check the library by.

Only the distributions are borrowed from it; other tests hold those to exact sums and to SciPy.
"""

from collections import Counter
from itertools import product
from math import exp, inf, log, sqrt
from random import Random
from statistics import NormalDist

from honesteval._stats.distributions import beta_quantile, t_quantile, t_tail

Z = NormalDist().inv_cdf(0.975)


def f_quantile(chance, top, bottom):
    """Of one Gamma over another, with these shapes and means of 1. A vast shape is a constant."""
    top, bottom = min(top, 1e9), min(bottom, 1e9)
    share = beta_quantile(chance, top, bottom)
    return share / (1 - share) * bottom / top


def split_squares(row_effects):
    """The summed squares of the effects that raise a metric, and of those that lower it."""
    return [sum(u * u for u in row_effects if u * sign > 0) for sign in (1, -1)]


def odds_limit(chance, mean, rising, falling, lowest=0, highest=1, quantile=f_quantile):
    """The mean's odds within its range, times an F whose two Gammas have these variances."""
    below, above = mean - lowest, highest - mean
    if min(below, above) <= 0:
        return mean
    scale = below if highest == inf else below * above / (below + above)
    factor = quantile(chance, *(scale**2 / part if part else inf for part in (rising, falling)))
    if highest == inf:
        return lowest + below * factor
    return lowest + (highest - lowest) * below * factor / (below * factor + above)


def matched_limits(value, squares, down, up, *bounds, rows=1, bias=0, quantile=f_quantile):
    """Each limit is taken after so many imagined `rows` have moved the value `down` or `up`."""
    rising, falling = squares
    return (
        odds_limit(
            0.025, value - down - bias, rising, falling + down**2 / rows, *bounds, quantile=quantile
        ),
        odds_limit(0.975, value + up, rising + up**2 / rows, falling, *bounds, quantile=quantile),
    )


def pulled_limits(value, row_effects, share, d=1, **setting):
    """For a figure from 0 to 1, whose imagined rows lie at an end with this share of the weight.

    A design effect `d` makes them that many times as heavy.
    """
    share = share * d / (1 - share + share * d)
    squares = [d * part for part in split_squares(row_effects)]
    return matched_limits(value, squares, value * share, (1 - value) * share, **setting)


def faded_limit(chance, value, row_effects, size, rows, bias=0, quantile=f_quantile):
    """For a rank statistic: so many imagined `rows` with an extreme score join `size` others."""
    sign, share = (1 if chance > 0.5 else -1), rows / (size + rows)
    move = (1 - value if sign > 0 else value) * share
    toward, away = split_squares(row_effects)[::sign]
    seen = toward / (move / rows) ** 2
    added = move**2 / rows / (1 + seen / 2)
    toward = (toward + added) * (1 - share) ** 2
    away = away * (1 - share) ** 2 + added * share * (1 - share)
    mean = value + sign * (move / (1 + seen / 2) + bias)
    return odds_limit(chance, mean, *(toward, away)[::sign], quantile=quantile)


def tilted_limit(chance, metric, weights, quantile=f_quantile):
    """For a metric of the rows' weights, imagined rows among them: each is tilted by its effect."""
    found = effects(metric, weights)
    rising, falling = split_squares(found)
    scale = (rising**2 + falling**2) / sum(abs(u) ** 3 for u in found)
    shift = scale * log(quantile(chance, scale**2 / rising, scale**2 / falling))
    return metric([w * exp(shift * u / (rising + falling)) for w, u in zip(weights, found)])


def count_limits(ratio, y, said, weights, quantile=f_quantile):
    """For a ratio that errors lower, where each class has one weight. Each class gains a row."""
    fuller = [*weights, *(weights[y.index(c)] for c in (0, 1))]

    def limit(chance, added):
        return tilted_limit(
            chance, lambda w: ratio(*cells([*y, 0, 1], [*said, *added], w)), fuller, quantile
        )

    return limit(0.025, [1, 0]), limit(0.975, [0, 1])


def loss_squares(losses, weights):
    """A mean loss is split as if each row had no loss or a typical one, with the same moments."""
    moments = [sum(w * w * loss**n for w, loss in zip(weights, losses)) for n in range(3)]
    value, typical = mean(losses, weights), moments[2] / moments[1]
    lossy = moments[1] / typical
    squares = lossy * (typical - value) ** 2, (moments[0] - lossy) * value**2
    return [part / sum(weights) ** 2 for part in squares]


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


def precision_bias(y, scores, weights):
    """What each positive adds to average precision by counting itself as a hit."""
    value, gains = average_precision(y, scores, weights), []
    for true, cut, weight in zip(y, scores, weights):
        if true:
            tp, fp, _, _ = cells(y, [s >= cut for s in scores], weights)
            others = tp + fp - weight
            gains.append(tp / (tp + fp) - ((tp - weight) / others if others else value))
    return sum(gains) / len(gains)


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


def sums_by(groups, values):
    sums = Counter()
    for group, value in zip(groups, values):
        sums[group] += value
    return sums


def squared_sums(groups, values):
    return sum(total**2 for total in sums_by(groups, values).values())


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


def paired_error(gaps, pseudo, units, groups=None, disputed=None, weights=None):
    """The standard error of a difference, from each row's effect on it.

    For a metric of counts on groups, `disputed` is its disputed rows and the cluster size.
    `weights` are 0 for the rows that the metric does not use.
    """
    within = sum(u * u for u in gaps)
    variance = within * units / (units - 1)
    if groups:
        totals, shares = sums_by(groups, gaps), group_shares(groups, weights)
        variance = sum(totals[g] ** 2 / (1 - max(shares[g], 1 / units)) for g in totals)
    d = max(1, variance / within) if within > 1e-20 else 1
    if groups and disputed:
        d = max(d, disputed[1] / (1 + disputed[0] / d))
    return sqrt(variance + pseudo * d * d)


def group_shares(groups, weights=None):
    sizes = sums_by(groups, weights or [1] * len(groups))
    return {group: size / sizes.total() for group, size in sizes.items()}


def effective_units(units, groups=None, weights=None):
    """At most Kish's effective number of groups."""
    if not groups:
        return units
    return min(units, 1 / sum(share**2 for share in group_shares(groups, weights).values()))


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
    pseudo, counted = sum(u * u for u in found[rows:]), [w * flag for w, flag in zip(weights, used)]
    error = paired_error(found[:rows], pseudo, units, groups, disputed, counted)
    return t_interval(gap(fuller), error, effective_units(units, groups, counted))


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
