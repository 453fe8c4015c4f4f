"""The metrics and their usual 95% intervals, written in NumPy with nothing from the library."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit
from sim_grid import binary_metrics, matrix_metrics

Z = ndtri(0.975)
MAX_FPR = 0.1
RESAMPLES = 199
RANKED = ("roc_auc", "average_precision", "partial_auc")
LOSSES = ("log_loss", "brier")


class Sample(NamedTuple):
    y: np.ndarray
    scores: list  # each model's probabilities: a column, or a table above two classes
    threshold: float
    groups: np.ndarray | None
    weights: np.ndarray | None

    @property
    def units(self):
        """What was drawn independently: each row's group, or else the row."""
        return np.arange(len(self.y)) if self.groups is None else self.groups

    @property
    def row_weights(self):
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def design(self):
        return {"groups": self.groups, "weights": self.weights}

    def predictions(self, scores):
        return (scores >= self.threshold).astype(int) if scores.ndim == 1 else scores.argmax(1)


def row_losses(name, y, scores):
    if scores.ndim == 1:
        given = np.where(y, scores, 1 - scores)
        return -np.log(given) if name == "log_loss" else (1 - given) ** 2
    given = scores[np.arange(len(y)), y]
    return -np.log(given) if name == "log_loss" else (scores**2).sum(1) - 2 * given + 1


def _of_ranks(y, scores, weights):
    """Each is a mean over the positives, of something about the rows that score higher."""
    order = np.argsort(-scores)
    positives, negatives = order[y[order] == 1], order[y[order] == 0]
    own, cuts = weights[:, positives], -scores[positives]
    tp = own.cumsum(1)[:, np.searchsorted(cuts, cuts, "right") - 1]
    fp = np.c_[np.zeros(len(weights)), weights[:, negatives].cumsum(1)]
    above, level = (fp[:, np.searchsorted(-scores[negatives], cuts, s)] for s in ("left", "right"))
    start, run = above / fp[:, -1:], (level - above) / fp[:, -1:]
    # Among tied rows the curve is a straight line.
    room = np.maximum(MAX_FPR - start, 0)
    inside = np.where(run <= room, room - run / 2, room**2 / (2 * run))
    auc, precision, area = (
        np.einsum("ij,ij->i", own, term) / tp[:, -1]
        for term in (1 - start - run / 2, tp / (tp + level + 1e-300), inside)
    )
    partial = (1 + (area - MAX_FPR**2 / 2) / (MAX_FPR - MAX_FPR**2 / 2)) / 2
    return {"roc_auc": auc, "average_precision": precision, "partial_auc": partial}


def _of_model(sample, scores, names, weights):
    y, said = sample.y, sample.predictions(scores)
    if scores.ndim == 1:
        tp, fp, fn, tn = (weights @ np.eye(4)[3 - y - 2 * said]).T
        found = binary_metrics(tp, fp, fn, tn)
        found["lr_positive"] = found["recall"] / (1 - found["specificity"])
        found["lr_negative"] = (1 - found["recall"]) / found["specificity"]
        found |= _of_ranks(y, scores, weights) if set(names) & set(RANKED) else {}
    else:
        true, given = np.eye(scores.shape[1])[[y, said]]
        right = weights @ (true * given)
        found = matrix_metrics(right, weights @ true, weights @ given)
        found["accuracy"] = right.sum(1) / weights.sum(1)
        if "roc_auc" in names:
            aucs = [_of_ranks(*own, weights)["roc_auc"] for own in zip(true.T, scores.T)]
            found["roc_auc"] = np.mean(aucs, 0)
    losses = set(names) & set(LOSSES)
    return found | {n: weights @ row_losses(n, y, scores) / weights.sum(1) for n in losses}


def values_of(sample, names, weights):
    """Each metric, by model and by row of `weights`."""
    with np.errstate(all="ignore"):
        models = [_of_model(sample, scores, names, weights) for scores in sample.scores]
    return {name: np.array([own[name] for own in models]) for name in names}


@lru_cache(1)
def _resamples(units):
    """Units come in random order, so one set of resamples serves every run."""
    return np.random.default_rng(0).multinomial(units, np.full(units, 1 / units), RESAMPLES)


def bootstrap(sample, names):
    """Each metric, by model and by resample of whole groups."""
    units = sample.units
    return values_of(sample, names, _resamples(units[-1] + 1)[:, units] * sample.row_weights)


def percentiles(values):
    values = values[np.isfinite(values)]
    return np.quantile(values, [0.025, 0.975], method="weibull") if len(values) else (np.nan,) * 2


def _share_below(scores, weights):
    """For each score, the share of the weight that lies below it. A tie counts half."""
    _, level = np.unique(scores, return_inverse=True)
    at = np.bincount(level, weights)
    return ((at.cumsum() - at / 2) / at.sum())[level]


def placements(y, scores, weights):
    """The AUC, and each row's share of the other class that it is rightly ranked against."""
    placed = np.where(
        y, _share_below(scores, weights * (1 - y)), 1 - _share_below(scores, weights * y)
    )
    return np.average(placed, weights=weights * y), placed


def auc_influence(y, scores, weights):
    if scores.ndim == 2:
        columns = zip(np.eye(scores.shape[1])[y].T, scores.T)
        aucs, influences = zip(*(auc_influence(*own, weights) for own in columns))
        return np.mean(aucs), np.mean(influences, 0)
    auc, placed = placements(y, scores, weights)
    return auc, weights * (placed - auc) / np.where(y, weights @ y, weights @ (1 - y))


def delong(sample, first=0, second=1):
    """DeLong's interval for a difference in ROC AUC. With groups, it is Obuchowski's."""
    y, units = sample.y, sample.units
    (a, of_a), (b, of_b) = (
        auc_influence(y, sample.scores[model], sample.row_weights) for model in (first, second)
    )
    sums = np.array([np.bincount(units, (of_a - of_b) * (y == c)) for c in range(y.max() + 1)])
    holding = np.array([len(np.unique(units[y == c])) for c in range(len(sums))])
    products, count = sums @ sums.T, sums.shape[1]
    factors = np.full(products.shape, count / (count - 1))
    np.fill_diagonal(factors, holding / np.maximum(holding - 1, 1))
    margin = Z * np.sqrt(max((factors * products).sum(), 0))
    return a - b - margin, a - b + margin


def paired_t(sample, name):
    """For a difference in mean loss. With groups, it runs on their sums."""
    first, second = (row_losses(name, sample.y, scores) for scores in sample.scores)
    weights = sample.row_weights / sample.row_weights.sum()
    mean = weights @ (first - second)
    sums = np.bincount(sample.units, weights * (first - second - mean))
    degrees = len(sums) - 1
    margin = stdtrit(degrees, 0.975) * np.sqrt(sums @ sums * len(sums) / degrees)
    return mean - margin, mean + margin


def usual_differences(sample, names):
    """The first model minus the second. Where no formula is usual, the paired bootstrap."""
    found = {name: paired_t(sample, name) for name in names if name in LOSSES}
    found |= {"roc_auc": delong(sample)} if "roc_auc" in names else {}
    rest = [name for name in names if name not in found]
    with np.errstate(invalid="ignore"):
        resampled = bootstrap(sample, rest) if rest else {}
        return found | {name: percentiles(a - b) for name, (a, b) in resampled.items()}


def corrected_t(differences, test_over_train):
    """Nadeau and Bengio's interval, from each fold's difference."""
    count = len(differences)
    variance = np.var(differences, ddof=1) * (1 / count + test_over_train)
    margin = stdtrit(count - 1, 0.975) * np.sqrt(variance)
    return np.mean(differences) - margin, np.mean(differences) + margin


def plain_design_effect(influence, groups, count):
    """The variance by groups over that by rows, with t on `count` - 1 degrees of freedom."""
    sums, degrees = np.bincount(groups, influence), max(count - 1, 1)
    ratio = sums @ sums / (influence @ influence) if influence.any() else 0
    return max(ratio * count / degrees * (stdtrit(degrees, 0.975) / Z) ** 2, 1)


def clopper_pearson(share, size):
    hits, misses = share * size, (1 - share) * size
    low = betaincinv(hits, misses + 1, 0.025) if hits > 0 else 0
    return low, betaincinv(hits + 1, misses, 0.975) if misses > 0 else 1


def korn_graubard(sample, name):
    """Clopper-Pearson's limits on the counts over the plain design effect."""
    y, said = sample.y, sample.predictions(sample.scores[0])
    every = np.ones(len(y), bool)
    counted, used = {
        "accuracy": (every, every),
        "recall": (y == 1, y == 1),
        "specificity": (y == 0, y == 0),
        "precision": (said == 1, every),
        "f1": (y + said > 0, every),
    }[name]
    if not counted.any():
        return np.nan, np.nan
    weights = sample.row_weights * counted
    share = np.average(y == said, weights=weights)
    count = len(np.unique(sample.groups[used]))
    effect = plain_design_effect(weights * ((y == said) - share), sample.groups, count)
    size = weights.sum() ** 2 / (weights @ weights) / effect
    low, high = clopper_pearson(share, size)
    return (2 * low / (1 + low), 2 * high / (1 + high)) if name == "f1" else (low, high)


def _beta_limit(mean, variance, tail):
    if not (variance and 0 < mean < 1):
        return mean
    total = max(mean * (1 - mean) / variance - 1, 1e-9)
    return betaincinv(mean * total, (1 - mean) * total, tail)


def plain_auc(sample):
    """The manual's Beta interval for ROC AUC, with both classes over the plain design effect."""
    y, scores, weights = sample.y, sample.scores[0], sample.row_weights
    auc, placed = placements(y, scores, weights)
    count = min(len(np.unique(sample.groups[y == c])) for c in (0, 1))
    effect = plain_design_effect(auc_influence(y, scores, weights)[1], sample.groups, count)
    (size, spread), (other_size, other_spread) = sorted(
        (own.sum() ** 2 / (own @ own) / effect, np.average((placed - auc) ** 2, weights=own))
        for own in (weights * y, weights * (1 - y))
    )
    kept, limits = size / (size + 0.5), []
    for end, tail in (0, 0.025), (1, 0.975):
        mean = end + kept * (auc - end)
        variance = (size * spread + kept * (auc - end) ** 2 / 2) / (size + 0.5) / (size + 1.5)
        variance += kept**2 * other_spread / other_size
        limits.append(_beta_limit(mean, variance, tail))
    return tuple(limits)


def plain_precision(sample):
    """The manual's interval for average precision, on the positives over the plain effect."""
    y, weights = sample.y, sample.row_weights
    _, level = np.unique(-sample.scores[0], return_inverse=True)
    hits = np.bincount(level, weights * y)
    tp, flagged = hits.cumsum(), np.bincount(level, weights).cumsum()
    value = hits @ (tp / flagged) / tp[-1]
    # A row changes the precision of every positive that scores no higher.
    rise, fall = ((hits * own / flagged**2)[::-1].cumsum()[::-1] for own in (flagged - tp, tp))
    influence = weights * np.where(y, (tp / flagged - value + rise)[level], -fall[level]) / tp[-1]
    size = tp[-1] ** 2 / (weights**2 @ y)
    if value < 1 - 1e-12:
        size = min(size, value * (1 - value) / (influence @ influence))
    count = min(len(np.unique(sample.groups[y == c])) for c in (0, 1))
    return clopper_pearson(value, size / plain_design_effect(influence, sample.groups, count))


def plain_partial_auc(sample):
    """The manual's general Beta interval, with its variance times the plain design effect."""
    y, scores, weights = sample.y, sample.scores[0], sample.row_weights
    positives, negatives = (own / own.sum() for own in (weights * y, weights * (1 - y)))
    room = np.maximum(MAX_FPR - 1 + _share_below(scores, negatives), 0)
    inside = positives * (room > 0)
    cost = inside.sum() * _share_below(scores, inside) if inside.any() else np.zeros(len(y))
    area, mean_cost = positives @ room, negatives @ cost
    influence = positives * (room - area) - negatives * (cost - mean_cost)
    reach = max(
        max(area, MAX_FPR - area) * (positives @ positives),
        max(mean_cost, inside.sum() - mean_cost) * (negatives @ negatives),
    )
    count = min(len(np.unique(sample.groups[y == c])) for c in (0, 1))
    effect, share, limits = plain_design_effect(influence, sample.groups, count), area / MAX_FPR, []
    for end, tail in (0, 0.025), (1, 0.975):
        move = min(reach / 2 * effect / MAX_FPR, 0.99) * (end - share)
        mean, variance = share + move, influence @ influence * effect / MAX_FPR**2 + move**2
        limits.append(_beta_limit(mean, variance, tail))
    return tuple(1 - (1 - limit) / (2 - MAX_FPR) for limit in limits)


def cox_test(y, scores):
    """The p-value of the likelihood-ratio test that the intercept is 0 and the slope 1."""
    X = np.c_[np.ones(len(y)), np.log(scores / (1 - scores))]
    given, fitted = np.array([0.0, 1.0]), np.zeros(2)
    for _ in range(8):
        chance = 1 / (1 + np.exp(-X @ fitted))
        fitted = fitted + np.linalg.solve(X.T * chance * (1 - chance) @ X, X.T @ (y - chance))
    before, after = (np.sum(y * (X @ b) - np.logaddexp(0, X @ b)) for b in (given, fitted))
    return np.exp(before - after)
