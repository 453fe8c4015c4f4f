"""Tables of weighted rows, and the tests of skill and against trivial rules on them.

A cell's total weight is taken as a Gamma variable whose shape is its effective number of rows.
With equal weights, the tests on one table are then Fisher's and the sign test.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import fsum, log, sqrt
from typing import NamedTuple

from .distributions import (
    beta_cdf,
    beta_kernel,
    hypergeometric_moments,
    hypergeometric_tail,
    logistic,
    normal_tail,
)
from .formulas import TwoByTwo, class_factors


class WeightMoments(NamedTuple):
    """Some rows' summed weight, and summed squared weight."""

    weight: float
    squares: float

    @property
    def typical(self) -> float:
        """The mean weight of a row that is drawn in proportion to its weight."""
        return self.squares / self.weight if self.weight else 0.0

    @property
    def effective_size(self) -> float:
        """Kish's effective sample size: the number of equal rows that would tell as much."""
        return self.weight / self.typical if self.typical else 0.0

    @classmethod
    def of_all(cls, parts: Iterable[WeightMoments]) -> WeightMoments:
        return cls(*map(sum, zip(*parts)))

    def plus(self, row: float, share: float = 1) -> WeightMoments:
        """With a pseudo-observation of this weight, or a share of one."""
        return WeightMoments(self.weight + share * row, self.squares + share * row * row)


class WeightedTable(NamedTuple):
    """Each cell's summed weight, its summed squared weight, and a pseudo-observation's weight."""

    weights: TwoByTwo
    squares: TwoByTwo
    pseudo: TwoByTwo

    def moments(self, cells: Iterable[str], *, with_pseudo: bool = False) -> WeightMoments:
        """Some cells together, perhaps with a pseudo-observation in the heaviest."""
        weight = squares = heaviest = 0.0
        for cell in cells:
            weight += getattr(self.weights, cell)
            squares += getattr(self.squares, cell)
            heaviest = max(heaviest, getattr(self.pseudo, cell))
        return (
            WeightMoments(weight, squares).plus(heaviest)
            if with_pseudo
            else WeightMoments(weight, squares)
        )

    def with_design_effect(self, design_effect: float) -> WeightedTable:
        """As if the rows were fewer and heavier, by this factor."""
        both = design_effect, design_effect
        return WeightedTable(self.weights, self.squares.scaled(both), self.pseudo.scaled(both))

    def at_prevalence(self, prevalence: float) -> WeightedTable:
        tp, fp, fn, tn = self.weights
        factors = class_factors(tp + fn, fp + tn, prevalence)
        weights, squares, pseudo = (table.scaled(factors) for table in self)
        return WeightedTable(weights, squares.scaled(factors), pseudo)

    def with_flags_turned(self) -> WeightedTable:
        """With every prediction reversed."""
        return WeightedTable(*(TwoByTwo(tp=t.fn, fp=t.tn, fn=t.tp, tn=t.fp) for t in self))

    def swapped(self) -> WeightedTable:
        """With the other class as positive."""
        return WeightedTable(*(TwoByTwo(*reversed(table)) for table in self))


def weigh(
    weights: TwoByTwo, squares: TwoByTwo, rows: TwoByTwo | None = None, rows_per_group: float = 1
) -> WeightedTable:
    """Make a table, choosing the weight of each cell's pseudo-observation.

    That is the typical weight of the cell's rows, or of its true class's rows if that is more.
    The class's weight fades once a cell has so many rows that 19 in 20 would hold a heavy one.
    """
    if weights == squares:
        return WeightedTable(weights, squares, TwoByTwo(1, 1, 1, 1))
    tp, fp, fn, tn = typical = [WeightMoments(*cell).typical for cell in zip(weights, squares)]
    if typical.count(0) == 1:
        # Rows are sampled by their class or by their flag, so three cells imply the fourth.
        right, wrong = (tp or 1) * (tn or 1), (fp or 1) * (fn or 1)
        stand_in = right / wrong if tp and tn else wrong / right
    else:
        stand_in = max(typical)
    pseudo = [weight or stand_in for weight in typical]
    for cell in range(4):
        of_class = slice(cell % 2, 4, 2)  # tp and fn, or fp and tn
        excess = _class_weight(weights, squares, rows, of_class, rows_per_group) - pseudo[cell]
        doubt = 1.0
        if rows and excess > 0:
            weight, square, count = (sum(tuple(t)[of_class]) for t in (weights, squares, rows))
            heavy_share = WeightMoments(weight, square).effective_size / (count + rows_per_group)
            doubt = min(20 * max(1 - heavy_share, 0) ** (rows[cell] / rows_per_group), 1)
        pseudo[cell] += max(excess, 0) * doubt
    return WeightedTable(weights, squares, TwoByTwo(*pseudo))


def _class_weight(
    weights: TwoByTwo, squares: TwoByTwo, rows: TwoByTwo | None, cells: slice, rows_per_group: float
) -> float:
    """A class's typical weight. Where its weights may vary, a few rows miss the heaviest.

    The scatter within all four cells then says how far above their mean those may lie, up to
    what is typical of all rows.
    """
    weight, square, count = (sum(tuple(layer)[cells]) for layer in (weights, squares, rows or ()))
    of_class = WeightMoments(weight, square)
    if rows is None or not count or rows_per_group < count <= of_class.effective_size * (1 + 1e-9):
        return of_class.typical
    sizes = (WeightMoments(*cell).effective_size for cell in zip(weights, squares))
    scatter = sum(n * n / size for n, size in zip(rows, sizes) if size) / sum(rows)
    heaviest = weight / count * scatter**2
    return max(of_class.typical, min(heaviest, sum(squares) / sum(weights)))


def chance_behind(ahead: WeightMoments, behind: WeightMoments, price: float = 1) -> float:
    """P[ahead <= price x behind]. For equal weights this is the sign test."""
    if not ahead.typical:
        return 1.0
    gain, other = ahead.typical, price * behind.typical
    return beta_cdf(
        other / (gain + other), gain / (gain + other), ahead.effective_size, behind.effective_size
    )


def chance_unrelated(table: WeightedTable) -> float:
    """P[tp x tn <= fp x fn] with a pseudo-error in each class: Fisher's p, for weights."""
    tp, tn = table.moments(["tp"]), table.moments(["tn"])
    fp, fn = (table.moments([cell], with_pseudo=True) for cell in ("fp", "fn"))
    if not (tp.typical and tn.typical):
        return 1.0
    # On the logit scale, two Betas must sum to at most this. Integrate over the narrower.
    limit = log(fn.typical / tp.typical) + log(fp.typical / tn.typical)
    shapes = [(tp.effective_size, fn.effective_size), (tn.effective_size, fp.effective_size)]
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


# The usual rule for a normal approximation: every cell expects this many rows.
_ENOUGH_EXPECTED = 5


def skill_p(folds: Sequence[WeightedTable], repeats: float = 1) -> float:
    """The one-sided p-value for predictions that agree with the truth within each fold."""
    is_plain = all(fold.weights == fold.squares for fold in folds)
    if is_plain and len(folds) == 1:
        return hypergeometric_tail(*map(round, folds[0].weights))
    if len(folds) == 1:
        return chance_unrelated(folds[0])
    # Cochran, Mantel and Haenszel's test.
    moments = [hypergeometric_moments(*f.weights) if is_plain else _moments(f) for f in folds]
    excess, variance = (fsum(column) / repeats for column in zip(*moments))
    half_a_row = max(max(fold.pseudo) for fold in folds) / 2
    p = normal_tail((excess - half_a_row) / sqrt(variance)) if variance else 1.0
    if is_plain and _least_expected([f.weights for f in folds]) >= _ENOUGH_EXPECTED * repeats:
        return p
    # Heavy rows and sparse tables are too skewed for a normal tail, so the pooled one must agree.
    weights, squares = (
        TwoByTwo(*(fsum(cell) / repeats for cell in zip(*layer)))
        for layer in ([f.weights for f in folds], [f.squares for f in folds])
    )
    return max(p, chance_unrelated(weigh(weights, squares)))


def _least_expected(tables: Sequence[TwoByTwo]) -> float:
    """The rows that the emptiest cell would hold, if the flags were unrelated to the truth."""
    expected = ([abs(chance) * sum(t) for chance in agreement(t)] for t in tables)
    return min(map(fsum, zip(*expected)))


def agreement(table: TwoByTwo) -> TwoByTwo:
    """For each cell, (is positive - its mean) x (is flagged - its mean)."""
    true, predicted = (table.tp + table.fn) / sum(table), (table.tp + table.fp) / sum(table)
    return TwoByTwo(
        (1 - true) * (1 - predicted),
        -true * (1 - predicted),
        (1 - true) * -predicted,
        true * predicted,
    )


def _moments(table: WeightedTable) -> tuple[float, float]:
    """How far tp is above what unrelated flags would give it, and its variance then."""
    tp, fp, fn, tn = weights = table.weights
    terms = agreement(weights)
    # Each cell's chance is the size of the term of the cell across from it.
    cells = zip(reversed(terms), table.pseudo, terms)
    variance = sum(weights) * fsum(abs(chance) * row * e * e for chance, row, e in cells)
    return (tp * tn - fp * fn) / sum(weights), variance


def baseline_ps(classes: Sequence[WeightedTable], prices: Sequence[float]) -> list[float]:
    """For each class, the p-value for a model that is cheaper than always saying that class.

    That rule wins the rows of its class that the model got wrong, and loses the other rows
    that the model got right. Its price is the cost of a row won over that of a row lost.
    """
    right = [table.moments(["tp"]) for table in classes]
    weight, squares = map(sum, zip(*right))
    return [
        chance_behind(
            WeightMoments(max(weight - hits.weight, 0), max(squares - hits.squares, 0)),
            table.moments(["fn"], with_pseudo=True),
            price,
        )
        for hits, table, price in zip(right, classes, prices)
    ]
