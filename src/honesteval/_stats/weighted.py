"""A table of weighted rows, in which each cell is a Gamma with its mean and variance."""

from __future__ import annotations

from collections.abc import Iterable
from math import log, sqrt
from typing import NamedTuple

from .distributions import beta_cdf, beta_kernel, logistic
from .formulas import Table, class_factors


class Gamma(NamedTuple):
    """Some rows' summed weight, and summed squared weight."""

    weight: float
    squares: float

    @property
    def scale(self) -> float:
        """Their typical weight."""
        return self.squares / self.weight if self.weight else 0.0

    @property
    def shape(self) -> float:
        """How many rows of that weight they are worth."""
        return self.weight / self.scale if self.scale else 0.0

    @classmethod
    def of_all(cls, parts: Iterable[Gamma]) -> Gamma:
        return cls(*map(sum, zip(*parts)))

    def plus(self, row: float, share: float = 1) -> Gamma:
        """With an imagined row of this weight, or a share of one."""
        return Gamma(self.weight + share * row, self.squares + share * row * row)


class Weighed(NamedTuple):
    """`unseen` is what a further row of each cell would weigh."""

    weights: Table
    squares: Table
    unseen: Table

    def gamma(self, cells: Iterable[str], *, imagined: bool = False) -> Gamma:
        """Some cells together, perhaps with one imagined row of the heaviest."""
        weight = squares = heaviest = 0.0
        for cell in cells:
            weight += getattr(self.weights, cell)
            squares += getattr(self.squares, cell)
            heaviest = max(heaviest, getattr(self.unseen, cell))
        return Gamma(weight, squares).plus(heaviest) if imagined else Gamma(weight, squares)

    def clumped(self, design_effect: float) -> Weighed:
        """As if the rows were fewer and heavier, by this factor."""
        both = design_effect, design_effect
        return Weighed(self.weights, self.squares.scaled(both), self.unseen.scaled(both))

    def at_prevalence(self, prevalence: float) -> Weighed:
        tp, fp, fn, tn = self.weights
        factors = class_factors(tp + fn, fp + tn, prevalence)
        weights, squares, unseen = (table.scaled(factors) for table in self)
        return Weighed(weights, squares.scaled(factors), unseen)

    def with_flags_turned(self) -> Weighed:
        return Weighed(*(Table(tp=t.fn, fp=t.tn, fn=t.tp, tn=t.fp) for t in self))

    def swapped(self) -> Weighed:
        """With the other class as positive."""
        return Weighed(*(Table(*reversed(table)) for table in self))


def weigh(weights: Table, squares: Table, rows: Table | None = None) -> Weighed:
    """An unseen row weighs what its cell's rows do, and at least what its class's do."""
    if weights == squares:
        return Weighed(weights, squares, Table(1, 1, 1, 1))
    tp, fp, fn, tn = typical = [Gamma(*cell).scale for cell in zip(weights, squares)]
    if typical.count(0) == 1:
        # Rows are sampled by their class or by their flag, so three cells imply the fourth.
        right, wrong = (tp or 1) * (tn or 1), (fp or 1) * (fn or 1)
        stand_in = right / wrong if tp and tn else wrong / right
    else:
        stand_in = max(typical)
    positives, negatives = (
        _class_weight(weights, squares, rows, own) for own in (slice(0, 4, 2), slice(1, 4, 2))
    )
    of_class = Table(positives, negatives, positives, negatives)
    unseen = (max(own or stand_in, least) for own, least in zip(typical, of_class))
    return Weighed(weights, squares, Table(*unseen))


def _class_weight(weights: Table, squares: Table, rows: Table | None, cells: slice) -> float:
    """A class's typical weight. Where its weights may vary, a few rows miss the heaviest.

    The scatter within all four cells then says how far above their mean those may lie, up to
    what is typical of all rows.
    """
    weight, square, count = (sum(tuple(layer)[cells]) for layer in (weights, squares, rows or ()))
    own = Gamma(weight, square)
    if rows is None or not count or 1 < count <= own.shape * (1 + 1e-9):
        return own.scale
    each = zip(rows, map(Gamma, weights, squares))
    scatter = sum(n * n / cell.shape for n, cell in each if cell.shape) / sum(rows)
    heaviest = weight / count * scatter**2
    return max(own.scale, min(heaviest, sum(squares) / sum(weights)))


def chance_behind(ahead: Gamma, behind: Gamma, price: float = 1) -> float:
    """P[ahead <= price x behind]. For equal weights this is the sign test."""
    if not ahead.scale:
        return 1.0
    own, other = ahead.scale, price * behind.scale
    return beta_cdf(other / (own + other), own / (own + other), ahead.shape, behind.shape)


def chance_unrelated(table: Weighed) -> float:
    """P[tp x tn <= fp x fn] with an imagined error in each class: Fisher's p, for weights."""
    tp, tn = table.gamma(["tp"]), table.gamma(["tn"])
    fp, fn = (table.gamma([cell], imagined=True) for cell in ("fp", "fn"))
    if not (tp.scale and tn.scale):
        return 1.0
    # On the logit scale, two Betas must sum to at most this. Integrate over the narrower.
    limit = log(fn.scale / tp.scale) + log(fp.scale / tn.scale)
    shapes = [(tp.shape, fn.shape), (tn.shape, fp.shape)]
    (a, b), (c, d) = sorted(shapes, key=lambda pair: 1 / pair[0] + 1 / pair[1])
    narrow, wide = 1 / a + 1 / b, 1 / c + 1 / d
    shortfall = min(limit - log(a / b) - log(c / d), 0)
    peak, step = log(a / b) + shortfall * narrow / (narrow + wide), min(sqrt(narrow) / 2, 0.5)
    total = 0.0
    for direction in (step, -step):
        t = peak + direction / 2
        # The integrand is log-concave, so once it has dwindled it never returns.
        while abs(t) < 600:
            density = beta_kernel(logistic(t), logistic(-t), a, b)
            term = density * beta_cdf(logistic(limit - t), logistic(t - limit), c, d)
            total, t = total + term, t + direction
            if term <= total * 1e-11:
                break
    return min(total * step, 1.0)
