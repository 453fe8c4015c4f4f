"""Rows divided by a column, and what tells one segment from the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import hypot, inf, isnan, nan, sqrt
from statistics import fmean
from typing import Any

from .._inputs.aligned import check_same_rows
from .._inputs.classes import check_spelling, in_order
from .._inputs.columns import as_column, is_missing
from .._inputs.containers import is_array, shape_of
from .._inputs.labels import Label, TooManyLabels, read_labels
from .._inputs.probabilities import table_width
from .._metrics.count_ratios import RECALL, SPECIFICITY, YOUDEN
from .._metrics.metric import CountMetric, Metric
from .._numerics.distributions import normal_quantile
from .._numerics.formulas import Pair, Table, divide
from .._numerics.significance import holm, skill_p
from .._numerics.weights import WeightMoments, weigh
from .._sampling.evidence import Evidence, of_rows
from .._tasks.registry import task_of
from ..counts import Counts
from ..errors import InputError
from .estimates import Estimates

MAX_SEGMENTS = 1000


def divide_rows(evidence: Evidence, column: Any) -> dict[Label, Evidence]:
    """Each segment's rows. The classes keep the weights that the whole was given."""
    if not evidence.parts:
        raise InputError(
            "by needs the rows, and a result from totals or from JSON holds none. Evaluate the "
            "rows again, or count each segment on its own."
        )
    if table_width(column) > 1 and shape_of(column):
        raise InputError(
            "column is a table. Pass one column; to cross two, pass list(zip(first, second))."
        )
    first, keys = evidence.parts[0], as_column(column, "column")
    if not is_array(keys) and tuple in set(map(type, keys)):
        keys = list(map(_crossed, keys))
    try:
        coded = read_labels(keys, "column", limit=MAX_SEGMENTS, keep_missing=True)
    except TooManyLabels:
        raise InputError(
            f"column has more than {MAX_SEGMENTS:,} distinct values. Bin it first, as "
            "into age bands."
        ) from None
    check_same_rows(column, "column", len(coded), length=first.length, index=first.index)
    check_spelling(coded.values, "column", "If they really are two segments, rename one.")
    # A class that one segment lacks is still a class.
    parts, classes = defaultdict(list), first.classes._replace(is_declared=True)
    for part, weights in zip(evidence.parts, evidence.design.fold_weights()):
        rows = replace(part, classes=classes, weights=weights, prevalence=None)
        members = defaultdict(list)
        for row, code in enumerate(map(coded.codes.__getitem__, part.positions)):
            members[code].append(row)
        for code, own in members.items():
            parts[coded.values[code]].append(rows.take(own))
    order = [*in_order(parts.keys() - {None}), *parts.keys() & {None}]
    folds, ratio = evidence.is_folds, evidence.test_over_train
    return {c: replace(of_rows(*parts[c], is_folds=folds), test_over_train=ratio) for c in order}


def _crossed(key: Any) -> Any:
    """Where one of two crossed columns has no value, the other still tells segments apart."""
    return tuple(None if is_missing(p) else p for p in key) if isinstance(key, tuple) else key


def differing(
    whole: Estimates, segments: Mapping[Label, Estimates]
) -> dict[tuple[Label, str], float]:
    """Holm's p-value that each segment differs from the rest, on each metric that is tested."""
    found, task = {}, task_of(whole.evidence.counts)
    for metric in map(task.__getitem__, task.tested_by_segment):
        own = {label: _hits_and_misses(metric, estimates) for label, estimates in segments.items()}
        held = {label: cells for label, cells in own.items() if cells[0].weight + cells[1].weight}
        effects = {label: segments[label].design_effect(metric) for label in held}
        totals = list(map(WeightMoments.of_all, zip(*held.values())))
        for label, (hits, misses) in held.items() if len(held) > 1 else ():
            rest_hits, rest_misses = (
                WeightMoments(*(max(a - b, 0) for a, b in zip(*pair)))
                for pair in zip(totals, (hits, misses))
            )
            factors = effects[label], max(whole.design_effect(metric), fmean(effects.values()))
            weights, squares = (
                Table(*layer) for layer in zip(hits, rest_hits, misses, rest_misses)
            )
            table = weigh(weights, squares)
            table = table._replace(
                squares=table.squares.scaled(factors), pseudo=table.pseudo.scaled(factors)
            )
            found[label, metric.name] = min(
                2 * skill_p([table]), 2 * skill_p([table.with_flags_turned()]), 1
            )
    least = min(2 * whole.evidence.design.least_p, 1)
    return {key: max(p, least) for key, p in zip(found, holm(list(found.values())))}


def _hits_and_misses(
    metric: CountMetric, estimates: Estimates
) -> tuple[WeightMoments, WeightMoments]:
    confusion = estimates.evidence.counts
    hits, rows = metric.fraction(confusion)
    hit_squares, squares = metric.fraction(confusion.squares)
    return WeightMoments(hits, hit_squares), WeightMoments(
        max(rows - hits, 0), max(squares - hit_squares, 0)
    )


def gap_of(metric: Metric, segments: Sequence[Estimates], level: float) -> tuple[float, Pair]:
    """The highest value less the lowest, with limits that hold for every pair of segments."""
    known = [own for own in segments if not isnan(own.value(metric))]
    if len(known) < 2:
        return nan, (nan, nan)
    together = 1 - (1 - level) / (len(known) * (len(known) - 1) / 2)
    # Draws cannot reach so far into a tail, so their margins are stretched as a normal's are.
    reached = level if metric.has_dirichlet_limits(known[0].evidence) else together
    stretch = normal_quantile((1 - together) / 2) / normal_quantile((1 - reached) / 2)
    margins = []
    for own in known:
        found = Estimates(own.evidence, own.settings._replace(level=reached)).measure(metric)
        ends = (found.value - found.low, found.high - found.value)
        margins.append((found.value, *(inf if isnan(end) else end * stretch for end in ends)))
    lowest = highest = 0.0
    for index, (value, down, up) in enumerate(margins):  # by Zou and Donner's sum of margins
        for other, other_down, other_up in (*margins[:index], *margins[index + 1 :]):
            lowest = max(lowest, value - other - hypot(down, other_up))
            highest = max(highest, value - other + hypot(up, other_down))
    return max(margins)[0] - min(margins)[0], (
        lowest,
        min(highest, metric.bounds[1] - metric.bounds[0]),
    )


def youden_within(segments: Sequence[Estimates], level: float) -> Pair:
    """Youden's J within segments, by Mantel and Haenszel's weights, and its upper limit."""
    total = weighted = variance = 0.0
    for own in segments:
        counts = own.evidence.counts
        if isinstance(counts, Counts) and (
            weight := counts.positives * counts.negatives / counts.total
        ):
            total += weight
            weighted += weight * YOUDEN.of_counts(counts)
            for metric in (RECALL, SPECIFICITY):
                rows = WeightMoments.of_all(_hits_and_misses(metric, own)).effective_size
                rows /= own.design_effect(metric)
                share = (metric.of_counts(counts) * rows + 1) / (rows + 2)
                variance += weight**2 * share * (1 - share) / rows
    margin = -normal_quantile((1 - level) / 2) * sqrt(variance)
    return (divide(weighted, total), divide(weighted + margin, total))
