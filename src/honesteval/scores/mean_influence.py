"""The influence of rows and pseudo-observations on a mean of values, or of ranks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import repeat
from operator import mul

from .._stats.design import Design
from .._stats.formulas import Pair
from .._stats.influence import Cells, Pull, Pulls
from .._stats.vectors import Vector, as_list, combined, dot
from .vectors import linear, total


def stratum_means(design: Design, derivatives: Sequence[Vector]) -> list[float]:
    """What a prevalence takes off each stratum's derivatives, as it fixes their totals."""
    if design.prevalence is None or design.weights is None:
        return [0.0] * len(derivatives)
    strata = zip(derivatives, design.weights, design.strata)
    return [dot(as_list(own), weights) / (size.weight or 1) for own, weights, size in strata]


def stratum_centres(design: Design, values: Sequence[Vector]) -> list[float]:
    """Each stratum's centre: its own mean at a fixed prevalence, and else the overall mean."""
    if design.prevalence is not None:
        return stratum_means(design, values)
    weighted = (
        values if design.weights is None else map(partial(combined, mul), values, design.weights)
    )
    return [sum(map(total, weighted)) / sum(own.weight for own in design.strata)] * len(values)


def deviations(design: Design, values: Sequence[Vector]) -> list[Vector]:
    """The derivatives of the mean of some values, which are given by stratum."""
    weight = sum(stratum.weight for stratum in design.strata)
    strata = zip(values, stratum_centres(design, values))
    return [linear(column, 1 / weight, -centre / weight) for column, centre in strata]


def cells_of_mean(design: Design, values: Sequence[Vector], scale: float = 1) -> list[Cells]:
    """The same as cells, times `scale`."""
    scale /= sum(stratum.weight for stratum in design.strata)
    squares = [w and combined(mul, w, w) for w in design.weights or [None] * len(values)]
    return list(map(Cells, values, squares, stratum_centres(design, values), repeat(scale)))


def pulls_to_bounds(value: float, bounds: Pair, share: float, design_effect: float) -> Pulls:
    """For a mean: a row at each end of the range. One row would have this share of the weight."""
    (lowest, highest), share = bounds, clustered(share, design_effect)
    return Pull((value - lowest) * share), Pull((highest - value) * share)


def clustered(share: float, design_effect: float) -> float:
    """An added row's share of the weight, when it stands for a cluster of rows."""
    return share * design_effect / (1 + (design_effect - 1) * share)


def extreme_scores(value: float, bounds: Pair, size: float, rows: float) -> Pulls:
    """For a rank statistic: so many rows with the worst score, or the best, join `size` others."""
    (lowest, highest), share = bounds, rows / (size + rows)
    return Pull((value - lowest) * share, rows, share), Pull((highest - value) * share, rows, share)
