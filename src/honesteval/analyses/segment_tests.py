"""Rows divided by a column, and what tells one segment from the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import hypot, inf, isfinite, isnan, nan, sqrt
from statistics import fmean
from typing import Any, NamedTuple, TypeGuard

from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence
from .._assessment.metric import CountMetric, Metric
from .._inputs.classes import check_spelling, in_order
from .._inputs.columns import as_column, is_missing
from .._inputs.containers import declared_order, index_keys, is_array, is_reordered, shape_of
from .._inputs.labels import Label, TooManyLabels, clean, read_labels
from .._stats.distributions import normal_quantile, normal_tail
from .._stats.formulas import Pair, TwoByTwo, divide
from .._stats.weights import WeightMoments, skill_p, weigh
from ..counts import Counts
from ..errors import InputError
from ..metrics import RECALL, SPECIFICITY, YOUDEN
from ..scores.columns import table_width
from ..scores.paired_variance import holm
from ..scores.scored_rows import Subsets

MAX_SEGMENTS = 1000
_LARGE_SHARE = 0.1


def divide_rows(evidence: Evidence, column: Any) -> dict[Label, list[list[int]]]:
    """Each segment's rows in each fold."""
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
    check_same_rows(column, "column", len(coded), length=first.length, index=first.any_index)
    check_spelling(coded.values, "column", "If they really are two segments, rename one.")
    members: dict[int, list[list[int]]] = defaultdict(lambda: [[] for _ in evidence.parts])
    for fold, part in enumerate(evidence.parts):
        for row, code in enumerate(map(coded.codes.__getitem__, part.positions)):
            members[code][fold].append(row)
    rows = {coded.values[code]: own for code, own in members.items()}
    order = *map(clean, declared_order(column) or ()), *in_order(rows.keys() - {None}), None
    return {label: rows[label] for label in order if label in rows}


def rests_of(subsets: Subsets, members: Mapping[Label, list[list[int]]]) -> dict[Label, Evidence]:
    """The other rows, for each large segment. For a small one, all the rows can stand in."""
    total, rests = sum(map(len, subsets.parts)), {}
    for label, by_fold in members.items():
        if _LARGE_SHARE * total < sum(map(len, by_fold)) < total:
            folds = zip(subsets.parts, by_fold)
            rests[label] = subsets.take(sorted({*range(len(p))} - {*own}) for p, own in folds)
    return rests


def _crossed(key: Any) -> Any:
    """Where one of two crossed columns has no value, the other still tells segments apart."""
    return tuple(None if is_missing(p) else p for p in key) if isinstance(key, tuple) else key


def has_exact_test(metric: Metric) -> TypeGuard[CountMetric]:
    """Whether it is the share of some rows that are right, which Fisher's test compares."""
    return isinstance(metric, CountMetric) and metric.has_mcnemar


class Contrast(NamedTuple):
    """The segments, and what each is set against."""

    whole: Estimates
    segments: Mapping[Label, Estimates]
    # The segment that the others are set against, or None for the rest of the rows.
    against: Label
    # For each segment, the estimates of all other rows. Exact tests do not need them.
    rests: Mapping[Label, Estimates]

    def rival(self, label: Label) -> Estimates:
        if self.against is None:
            return self.rests.get(label, self.whole)
        return self.segments[self.against]

    @property
    def challengers(self) -> list[Label]:
        return [c for c in self.segments if self.against is None or c != self.against]


def differing(contrast: Contrast, metrics: Sequence[Metric]) -> dict[tuple[Label, str], float]:
    """Holm's p-value that each segment differs from its rival, on each metric."""
    found, whole = dict[tuple[Label, str], float](), contrast.whole
    twins: dict[tuple[Label, str], tuple[Label, str]] = {}
    for metric in metrics if len(contrast.segments) > 1 else ():
        pair = _sole_pair(contrast, metric)
        tested = contrast._replace(against=pair[0]) if pair else contrast
        if has_exact_test(metric):
            ps = _exact_ps(tested, metric)
        else:
            tests = len(metrics) * len(tested.challengers)
            ps = _margin_ps(tested, metric, 1 - (1 - whole.settings.level) / tests)
        for label, p in ps:
            found[label, metric.name] = p
            twins |= {(twin, metric.name): (label, metric.name) for twin in pair or [label]}
    least = min(2 * whole.evidence.design.least_p, 1)
    adjusted = dict(zip(found, holm(list(found.values()))))
    return {key: max(adjusted[test], least) for key, test in twins.items()}


def _sole_pair(contrast: Contrast, metric: Metric) -> list[Label]:
    """Two segments that are each other's rest, and so make one test between them."""
    labels = list(contrast.segments)
    if has_exact_test(metric):
        labels = [label for label in labels if not isnan(contrast.segments[label].value(metric))]
    return labels if contrast.against is None and len(labels) == 2 else []


def _exact_ps(contrast: Contrast, metric: CountMetric) -> Iterator[tuple[Label, float]]:
    whole, segments, against, _ = contrast
    own = {label: _hits_and_misses(metric, estimates) for label, estimates in segments.items()}
    held = {label: cells for label, cells in own.items() if cells[0].weight + cells[1].weight}
    if len(held) < 2 or not (against is None or against in held):
        return
    effects = {label: segments[label].design_effect(metric) for label in held}
    totals = list(map(WeightMoments.of_all, zip(*held.values())))
    rest_effect = max(whole.design_effect(metric), fmean(effects.values()))
    for label in filter(held.__contains__, contrast.challengers):
        hits, misses = held[label]
        if against is None:
            rival_hits, rival_misses = (
                WeightMoments(*(max(a - b, 0) for a, b in zip(*pair)))
                for pair in zip(totals, (hits, misses))
            )
        else:
            rival_hits, rival_misses = held[against]
        factors = effects[label], rest_effect if against is None else effects[against]
        weights, squares = (
            TwoByTwo(*layer) for layer in zip(hits, rival_hits, misses, rival_misses)
        )
        table = weigh(weights, squares)
        table = table._replace(
            squares=table.squares.scaled(factors), pseudo=table.pseudo.scaled(factors)
        )
        yield label, min(2 * skill_p([table]), 2 * skill_p([table.with_flags_turned()]), 1)


def _margin_ps(contrast: Contrast, metric: Metric, level: float) -> Iterator[tuple[Label, float]]:
    """Each segment's p-value, from margins taken at the test's own level, as they may be skewed."""
    z, known = -normal_quantile((1 - level) / 2), {}
    for label in contrast.challengers:
        sides = contrast.segments[label], contrast.rival(label)
        if not all(isfinite(side.value(metric)) for side in sides):
            continue
        for side in sides:
            if id(side) not in known:
                known[id(side)] = _margins(metric, side, level)
        (low, _, up), (high, down, _) = sorted(known[id(side)] for side in sides)
        yield label, min(2 * normal_tail(z * (high - low) / (hypot(up, down) or inf)), 1)


def _margins(metric: Metric, own: Estimates, level: float) -> tuple[float, float, float]:
    """Its value, and how far below and above that its limits lie at a high level."""
    found = Estimates(own.evidence, own.settings._replace(level=level)).measure(metric)
    ends = found.value - found.low, found.high - found.value
    down, up = (inf if isnan(end) else end for end in ends)
    return found.value, down, up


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
    margins = [_margins(metric, own, together) for own in known]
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


def check_same_rows(values: Any, name: str, rows: int, *, length: int, index: Any) -> None:
    """Refuse a column of `rows` rows that does not match the labels that were read earlier."""
    if rows != length:
        raise InputError(
            f"{name} has {rows:,} rows, but the labels had {length:,}. Pass it whole, also after "
            "a study or cross-validation, which picks out the tested rows itself."
        )
    if is_reordered(index, index_keys(values)):
        raise InputError(
            f"{name} has the other columns' index keys in another order. Align it, as in "
            f"{name}.loc[y.index]."
        )
