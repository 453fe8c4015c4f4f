"""Distribution functions that keep their digits at counts of 10^10 and beyond."""

from __future__ import annotations

from functools import lru_cache
from math import erfc, exp, inf, lgamma, log, log1p, sqrt, tau

# With both shapes above this, a beta is normal to about six digits.
_NORMAL_SHAPE = 1e12


def normal_tail(z: float) -> float:
    """P[Z >= z] for a standard normal Z. `NormalDist.cdf` loses the far tail."""
    return erfc(z / sqrt(2)) / 2


@lru_cache(64)
def normal_quantile(p: float) -> float:
    """The z with P[Z <= z] = p."""
    from statistics import NormalDist  # slow to import

    return NormalDist().inv_cdf(p) if 0 < p < 1 else inf if p else -inf


def t_tail(t: float, degrees: float) -> float:
    """P[T >= t] for Student's T."""
    total = degrees + t * t
    both_tails = beta_cdf(degrees / total, t * t / total, degrees / 2, 0.5)
    return both_tails / 2 if t > 0 else 1 - both_tails / 2


def t_quantile(p: float, degrees: float) -> float:
    """The t with P[T <= t] = p, for p under a half."""
    share = beta_quantile(1 - 2 * p, 0.5, degrees / 2)
    return -sqrt(degrees * share / (1 - share)) if share < 1 else -inf


def binomial_tail(wins: float, losses: float, p: float) -> float:
    """P[Binomial(wins + losses, p) >= wins]."""
    return beta_cdf(p, 1 - p, wins, losses + 1) if wins else 1.0


def poisson_tail(events: float, mean: float) -> float:
    """P[Poisson(mean) >= events], as a binomial's limit."""
    return binomial_tail(events, 1e9 * (events + 1), mean / (1e9 * (events + 1)))


def hypergeometric_moments(a: float, b: float, c: float, d: float) -> tuple[float, float]:
    """How far `a` is above its mean in the table [[a, b], [c, d]], and its variance."""
    n = a + b + c + d
    if n <= 1:
        return 0.0, 0.0
    margins = (a + b) * (c + d) * (a + c) * (b + d)
    return (a * d - b * c) / n, margins / (n * n * (n - 1))


def hypergeometric_tail(a: float, b: float, c: float, d: float) -> float:
    """Fisher's one-sided p: P[top left >= a], given the margins of [[a, b], [c, d]]."""
    if a == 0 or d == 0:
        return 1.0
    excess, variance = hypergeometric_moments(a, b, c, d)
    if variance > 1e9:
        return normal_tail((excess - 0.5) / sqrt(variance))
    if excess <= 0:
        # Sum the other tail, whose terms shrink from the first.
        return 1 - hypergeometric_tail(b + 1, a - 1, d - 1, c + 1)
    n = a + b + c + d
    p, q = (a + b) / n, (c + d) / n
    log_first = (
        _log_binomial(a, c, p, q) + _log_binomial(b, d, p, q) - _log_binomial(a + b, c + d, p, q)
    )
    term = total = 1.0
    while term > total * 1e-17:
        term *= b * c / ((a + 1) * (d + 1))
        total += term
        a, b, c, d = a + 1, b - 1, c - 1, d + 1
    return exp(log_first) * total


@lru_cache(256)  # every metric of a result asks for the same t quantile
def beta_quantile(p: float, a: float, b: float) -> float:
    """The x with P[Beta(a, b) <= x] = p."""
    if min(a, b) > _NORMAL_SHAPE:
        return (a + normal_quantile(p) * sqrt(a * b / (a + b))) / (a + b)
    if p > 0.5:
        return logistic(-_logit_quantile(1 - p, b, a))
    return logistic(_logit_quantile(p, a, b))


def log_gamma_ratio_quantile(p: float, a: float, b: float) -> float:
    """The log of a quantile of one Gamma over another, with these shapes and means of 1.

    That ratio follows Snedecor's F. An infinite shape is a constant.
    """
    if min(a, b) > _NORMAL_SHAPE:
        return normal_quantile(p) * sqrt(1 / a + 1 / b)
    a, b = (max(min(shape, 1e9 * (min(a, b) + 1)), 0.001) for shape in (a, b))
    logit = -_logit_quantile(1 - p, b, a) if p > 0.5 else _logit_quantile(p, a, b)
    return logit - log(a / b)


def logistic(t: float) -> float:
    return 1 / (1 + exp(-t)) if t > 0 else exp(t) / (1 + exp(t))


def _logit_quantile(p: float, a: float, b: float) -> float:
    # Halley's method on log F, which is concave on the logit scale. The bracket catches steps
    # that overshoot into underflow.
    low, high, z, spread = -700.0, 700.0, normal_quantile(p), sqrt(1 / a + 1 / b)
    skew = (1 / b - 1 / a) * (z * z + 2) / 6 if min(a, b) > 1 else 0
    t = log(a / b) + z * spread + skew
    # After a step this small, what is left is of its cube's size.
    close = 2e-5 * min(spread, 1)
    for _ in range(200):
        if not low < t < high:
            t = (low + high) / 2
        x, y = logistic(t), logistic(-t)
        cdf, density = _beta_cdf_and_kernel(x, y, a, b)
        low, high = (t, high) if cdf < p else (low, t)
        if high - low < 1e-12:
            break
        step = inf
        if cdf and density:
            step = log(cdf / p) * cdf / density
            step /= max(1 - step * (a * y - b * x - density / cdf) / 2, 0.5)
        t -= step
        if abs(step) < max(close, 1e-12):
            break
    return t


def beta_cdf(x: float, y: float, a: float, b: float) -> float:
    """P[Beta(a, b) <= x]. Taking y = 1 - x as well keeps the digits near 1."""
    if x == 0 or y == 0:
        return float(y == 0)
    if min(a, b) > _NORMAL_SHAPE:
        return normal_tail((a * y - b * x) / sqrt(a * b / (a + b)))
    return _beta_cdf_and_kernel(x, y, a, b)[0]


def _beta_cdf_and_kernel(x: float, y: float, a: float, b: float) -> tuple[float, float]:
    gap = a * y - b * x
    if gap + y - x < 0:
        upper_tail, kernel = _beta_cdf_and_kernel(y, x, b, a)
        return 1 - upper_tail, kernel
    # DiDonato and Morris's continued fraction, by Lentz's method.
    fraction = upper = a * (gap + 1) / (a + 1)
    lower = 0.0
    m = 0
    while abs(upper * lower - 1) > 1e-15:
        m += 1
        odd = a + (2 * m - 1)
        shared = m * (b - m) * x / odd
        numerator = (a + (m - 1)) * (a + b + (m - 1)) * shared * x / odd
        denominator = m + shared + (a + m) * (gap + 1 + m * (1 + y)) / (odd + 2)
        lower = 1 / (denominator + numerator * lower)
        upper = denominator + numerator / upper
        fraction *= upper * lower
    kernel = beta_kernel(x, y, a, b)
    return kernel / fraction, kernel


def beta_kernel(x: float, y: float, a: float, b: float) -> float:
    """x^a y^b / B(a, b)."""
    return exp(_log_binomial(a, b, x, y)) * a * b / (a + b)


def _log_binomial(k: float, m: float, p: float, q: float) -> float:
    """log(C(k + m, k) p^k q^m), in Loader's form, where nothing large cancels."""
    n = k + m
    value = -_deviance(k, n * p) - _deviance(m, n * q)
    if k and m:
        value += _stirling_error(n) - _stirling_error(k) - _stirling_error(m)
        value += log(n / (tau * k * m)) / 2
    return value


def _deviance(observed: float, expected: float) -> float:
    if observed == 0:
        return expected
    shift = (expected - observed) / observed
    log_ratio = log1p(shift) if abs(shift) < 0.5 else log(expected) - log(observed)
    return expected - observed - observed * log_ratio


def _stirling_error(n: float) -> float:
    if n < 30:
        return lgamma(n + 1) - (n + 0.5) * log(n) + n - log(tau) / 2
    square = n * n
    return (1 / 12 - (1 / 360 - 1 / (1260 * square)) / square) / n
