"""The usual 95% intervals, in NumPy and with nothing from the library."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaincinv, expit, logit, ndtri, stdtrit

from .textbook import LOSSES, of_classes, row_losses

Z = ndtri(0.975)
RESAMPLES = 199
SHARES = ("accuracy", "precision", "recall", "specificity", "f1")


@lru_cache(1)
def resamples(units):
    """Units are drawn independently, so one set of resamples serves every run."""
    drawn = np.random.default_rng(0).integers(units, size=(RESAMPLES, units))
    return np.array([np.bincount(row, minlength=units) for row in drawn], float)


def bootstrap(sample, names):
    """Each metric, by model and by resample of whole groups."""
    if not names:
        return {}
    units = sample.units
    return sample.values(names, resamples(units[-1] + 1)[:, units] * sample.row_weights)


def percentiles(values):
    values = np.sort(values[np.isfinite(values)])
    if not len(values):
        return np.nan, np.nan
    tail = max(round((len(values) + 1) * 0.025), 1)
    return values[tail - 1], values[-tail]


def clopper_pearson(hits, misses):
    low = betaincinv(hits, misses + 1, 0.025) if hits > 0 else 0
    return low, betaincinv(hits + 1, misses, 0.975) if misses > 0 else 1


def _few_groups(count):
    """How much wider than the normal interval that with t and an unbiased variance is."""
    return stdtrit(count - 1, 0.975) / Z * (count / (count - 1)) ** 0.5


def korn_graubard(sample, name):
    """Clopper and Pearson's limits, at Kish's size over the plain design effect."""
    y, said = sample.y, sample.predictions[0]
    among = {"recall": y == 1, "specificity": y == 0, "precision": said == 1, "f1": y + said > 0}
    weights = sample.row_weights * among.get(name, 1)
    if not weights.any():
        return np.nan, np.nan
    share, size = weights @ (y == said) / weights.sum(), weights.sum() ** 2 / (weights @ weights)
    influence = weights * ((y == said) - share)
    if sample.groups is not None and 0 < share < 1:
        sums = np.bincount(sample.groups, influence)
        size /= max(sums @ sums / (influence @ influence) * _few_groups(len(sums)) ** 2, 1)
    low, high = clopper_pearson(share * size, (1 - share) * size)
    return (2 * low / (1 + low), 2 * high / (1 + high)) if name == "f1" else (low, high)


def one_model(sample, names):
    """Korn and Graubard's for shares. Else the bootstrap, stretched by t where there are groups."""
    shares = [name for name in names if name in SHARES and sample.scores[0].ndim == 1]
    found = {name: korn_graubard(sample, name) for name in shares}
    stretch = 1 if sample.groups is None else _few_groups(sample.groups[-1] + 1)
    for name, (values, *_) in bootstrap(sample, [n for n in names if n not in found]).items():
        low, high = percentiles(values)
        more = (stretch - 1) * (high - low) / 2
        found[name] = low - more, high + more
    return found


def _share_below(scores, weights):
    """For each score, the share of the weight that lies below it. A tie counts half."""
    _, level = np.unique(scores, return_inverse=True)
    at = np.bincount(level, weights)
    return ((at.cumsum() - at / 2) / at.sum())[level]


def _auc_influence(y, scores, weights):
    if scores.ndim == 2:
        columns = zip(np.eye(scores.shape[1])[y].T, scores.T)
        aucs, influences = zip(*(_auc_influence(*column, weights) for column in columns))
        return np.mean(aucs), np.mean(influences, 0)
    positives, negatives = weights * y, weights * (1 - y)
    placed = np.where(y, _share_below(scores, negatives), 1 - _share_below(scores, positives))
    auc = placed @ positives / positives.sum()
    return auc, weights * (placed - auc) / np.where(y, positives.sum(), negatives.sum())


def delong(sample, other=1):
    """For the first model's ROC AUC minus another's. With groups, it is Obuchowski's interval."""
    y, units = sample.y, sample.units
    (first, of_first), (second, of_second) = (
        _auc_influence(y, sample.scores[model], sample.row_weights) for model in (0, other)
    )
    classes = range(y.max() + 1)
    sums = np.array([np.bincount(units, (of_first - of_second) * (y == c)) for c in classes])
    holding = np.array([np.count_nonzero(np.bincount(units[y == c])) for c in classes])
    factors = np.full((len(sums),) * 2, sums.shape[1] / (sums.shape[1] - 1))
    np.fill_diagonal(factors, holding / np.maximum(holding - 1, 1))
    margin = Z * np.sqrt(max((factors * (sums @ sums.T)).sum(), 0))
    return first - second - margin, first - second + margin


def t_interval(values, more_variance=0):
    """For a mean. Nadeau and Bengio add the test rows over the training rows to 1 / n."""
    count = len(values)
    variance = np.var(values, ddof=1) * (1 / count + more_variance)
    margin = stdtrit(count - 1, 0.975) * np.sqrt(variance)
    return np.mean(values) - margin, np.mean(values) + margin


def paired_t(sample, name):
    """For a difference in mean loss. With groups, it runs on their sums."""
    first, second = (row_losses(name, sample.y, scores) for scores in sample.scores)
    weights = sample.row_weights / sample.row_weights.sum()
    mean = weights @ (first - second)
    sums = np.bincount(sample.units, weights * (first - second - mean))
    return t_interval(mean + len(sums) * sums)


def differences(sample, names):
    """The first model minus the second. Where no formula is usual, the paired bootstrap."""
    found = {name: paired_t(sample, name) for name in names if name in LOSSES}
    if "roc_auc" in names and sample.y.ndim == 1:
        found["roc_auc"] = delong(sample)
    resampled = bootstrap(sample, [name for name in names if name not in found])
    with np.errstate(invalid="ignore"):
        return found | {name: percentiles(a - b) for name, (a, b) in resampled.items()}


def cox_rejects(y, scores):
    """The likelihood-ratio test that the calibration intercept is 0 and the slope 1."""
    X, fitted = np.c_[np.ones(len(y)), logit(scores)], np.zeros(2)
    for _ in range(8):
        chance = expit(X @ fitted)
        fitted += np.linalg.solve(X.T * chance * (1 - chance) @ X, X.T @ (y - chance))
    before, after = (np.sum(y * odds - np.logaddexp(0, odds)) for odds in (X[:, 1], X @ fitted))
    return bool(np.exp(before - after) <= 0.05)


def resampled_classes(y, said, classes):
    """Each metric, by resample. Sparse tables keep many classes quick."""
    rows = np.arange(len(y))

    def totals(labels, counted=1.0):
        table = csr_array((np.ones(len(y)) * counted, (labels, rows)), shape=(classes, len(y)))
        return (table @ resamples(len(y)).T).T

    return of_classes(totals(y, y == said), totals(y), totals(said))
