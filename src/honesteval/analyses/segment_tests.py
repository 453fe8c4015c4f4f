"""The tests that tell one segment from the rest of the rows, or from another segment."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from math import comb, hypot, inf, isfinite, isnan, nan, sqrt
from statistics import fmean
from typing import NamedTuple, TypeGuard

from .._assessment.estimates import Estimates
from .._assessment.metric import CountMetric, Metric
from .._figures import listed
from .._inputs.labels import Label
from .._stats.distributions import normal_quantile, normal_tail
from .._stats.formulas import Pair, TwoByTwo, divide
from .._stats.weights import WeightMoments, skill_p, weigh
from ..counts import Counts
from ..metrics import RECALL, SPECIFICITY, YOUDEN
from ..scores.paired_variance import holm
from ..scores.scored_rows import Subsets

# For a segment of up to this share of the rows, all the rows can stand in for the rest.
_SMALL_SHARE = 0.1

# The weights of the rows that a metric counts as right, and of those that it counts as wrong.
Outcomes = tuple[WeightMoments, WeightMoments]
# Uncorrected p-values, by the one or two segments that a test concerns and by its metric's name.
Tests = dict[tuple[tuple[Label, ...], str], float]


class Contrast(NamedTuple):
    """The segments, and what each is set against."""

    whole: Estimates
    segments: Mapping[Label, Estimates]
    # The segment that the others are set against, or None for the rest of the rows.
    against: Label
    # For each large segment, the estimates of all other rows. Exact tests do not need them.
    rests: Mapping[Label, Estimates]

    def rival(self, label: Label) -> Estimates:
        if self.against is None:
            return self.rests.get(label, self.whole)
        return self.segments[self.against]

    def rival_fraction(self, label: Label, metric: CountMetric, unweighted: bool = False) -> Pair:
        """For a metric with an exact test, whose rest is the whole less the segment."""

        def of(segment: Estimates) -> Pair:
            counts = segment.evidence.counts
            return metric.fraction(counts.rows if unweighted else counts)

        if self.against is not None:
            return of(self.segments[self.against])
        (all_hits, all_rows), (hits, rows) = of(self.whole), of(self.segments[label])
        return all_hits - hits, all_rows - rows

    def rival_value(self, label: Label, metric: Metric) -> float:
        if has_exact_test(metric):
            return divide(*self.rival_fraction(label, metric))
        return self.rival(label).value(metric)

    @property
    def challengers(self) -> list[Label]:
        return [label for label in self.segments if self.against is None or label != self.against]


def contrast_of(
    whole: Estimates,
    members: Mapping[Label, list[list[int]]],
    metrics: Sequence[Metric],
    against: Label = None,
) -> Contrast:
    """All that the tests of these metrics need, from each segment's rows in each fold."""
    subsets, goal = Subsets(whole.evidence), whole.settings.goal
    settings = whole.settings._replace(goal=goal and goal.for_segment())
    needs_rests = against is None and not all(map(has_exact_test, metrics))
    segments, rests, total = {}, {}, sum(map(len, subsets.parts))
    for label, by_fold in members.items():
        segments[label] = Estimates(subsets.take(by_fold), settings)
        if needs_rests and _SMALL_SHARE * total < sum(map(len, by_fold)) < total:
            folds = zip(subsets.parts, by_fold)
            others = (sorted(set(range(len(part))).difference(rows)) for part, rows in folds)
            rests[label] = Estimates(subsets.take(others), settings)
    return Contrast(whole, segments, against, rests)


def has_exact_test(metric: Metric) -> TypeGuard[CountMetric]:
    """Whether it is the share of some rows that are right, which Fisher's test compares."""
    return isinstance(metric, CountMetric) and metric.has_mcnemar


def segment_ps(contrast: Contrast, metrics: Sequence[Metric], family: int) -> Tests:
    """That each segment differs from its rival, on each metric. `family` segments are tested."""
    tests: Tests = {}
    for metric in metrics if len(contrast.segments) > 1 else ():
        pair = _sole_pair(contrast, metric)
        tested = contrast._replace(against=pair[0]) if pair else contrast
        if has_exact_test(metric):
            ps = _exact_ps(tested, metric)
        else:
            count = len(metrics) * (family - bool(pair))
            ps = _margin_ps(tested, metric, 1 - (1 - contrast.whole.settings.level) / count)
        tests |= {(pair or (label,), metric.name): p for label, p in ps}
    return tests


def corrected(tests: Tests, whole: Estimates) -> dict[tuple[Label, str], float]:
    """Holm's p-value for each segment and metric."""
    least = min(2 * whole.evidence.design.least_p, 1)
    by_test = zip(tests, holm(list(tests.values())))
    return {(label, name): max(p, least) for (labels, name), p in by_test for label in labels}


def _sole_pair(contrast: Contrast, metric: Metric) -> tuple[Label, ...]:
    """Two segments that are each other's rest, and so make one test between them."""
    labels = list(contrast.segments)
    if has_exact_test(metric):
        labels = [label for label in labels if not isnan(contrast.segments[label].value(metric))]
    return tuple(labels) if contrast.against is None and len(labels) == 2 else ()


def _exact_ps(contrast: Contrast, metric: CountMetric) -> Iterator[tuple[Label, float]]:
    whole, segments, against, _ = contrast
    outcomes = {
        label: _outcomes(metric, segment)
        for label, segment in segments.items()
        if not isnan(segment.value(metric))
    }
    if len(outcomes) < 2 or not (against is None or against in outcomes):
        return
    effects = {label: segments[label].design_effect(metric) for label in outcomes}
    rest_effect = max(whole.design_effect(metric), fmean(effects.values()))
    all_hits, all_misses = map(WeightMoments.of_all, zip(*outcomes.values()))
    for label in filter(outcomes.__contains__, contrast.challengers):
        hits, misses = outcomes[label]
        if against is None:
            rival, rival_effect = (_less(all_hits, hits), _less(all_misses, misses)), rest_effect
        else:
            rival, rival_effect = outcomes[against], effects[against]
        yield label, _fisher_p((hits, misses), rival, (effects[label], rival_effect))


def _fisher_p(segment: Outcomes, rival: Outcomes, design_effects: Pair) -> float:
    """Twice the smaller tail."""
    weights, squares = zip(segment[0], rival[0], segment[1], rival[1])
    table = weigh(TwoByTwo(*weights), TwoByTwo(*squares))
    table = table._replace(
        squares=table.squares.scaled(design_effects), pseudo=table.pseudo.scaled(design_effects)
    )
    hits, rival_hits, misses, rival_misses = weights
    is_ahead = hits * rival_misses >= rival_hits * misses
    return min(2 * skill_p([table if is_ahead else table.with_flags_turned()]), 1)


def _outcomes(metric: CountMetric, segment: Estimates) -> Outcomes:
    counts = segment.evidence.counts
    hits, rows = map(WeightMoments, metric.fraction(counts), metric.fraction(counts.squares))
    return hits, _less(rows, hits)


def _less(whole: WeightMoments, part: WeightMoments) -> WeightMoments:
    return WeightMoments(max(whole.weight - part.weight, 0), max(whole.squares - part.squares, 0))


class _Margins(NamedTuple):
    """A value, and how far below and above it its limits lie."""

    value: float
    down: float
    up: float

    def minus(self, other: _Margins) -> _Margins:
        """By Zou and Donner's sum of margins."""
        down, up = hypot(self.down, other.up), hypot(self.up, other.down)
        return _Margins(self.value - other.value, down, up)


def _margins(metric: Metric, segment: Estimates, level: float) -> _Margins:
    estimate = Estimates(segment.evidence, segment.settings._replace(level=level)).measure(metric)
    down, up = estimate.value - estimate.low, estimate.high - estimate.value
    return _Margins(estimate.value, inf if isnan(down) else down, inf if isnan(up) else up)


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
        lower, higher = sorted(known[id(side)] for side in sides)
        gap = higher.minus(lower)
        yield label, min(2 * normal_tail(z * gap.value / (gap.down or inf)), 1)


def describe_tests(contrast: Contrast, metrics: Sequence[Metric], rival: str) -> list[str]:
    """The sentences of a methods paragraph."""
    exact = [metric.title for metric in metrics if has_exact_test(metric)]
    others = [metric.title for metric in metrics if not has_exact_test(metric)]
    tests = []
    if exact:
        tests.append(f"on {listed(exact)} by Fisher's exact test (1935)")
    if others:
        tests.append(f"on {listed(others)} by Zou and Donner's sum of margins (2008)")
    sentences = [
        f"Each segment was set against {rival} {' and '.join(tests)}, two-sided by doubling the "
        "smaller tail, with Holm's correction (1979) over all those tests."
    ]
    if others and contrast.against is None and len(contrast.segments) > 2:
        sentences.append(
            "In the sum of margins, a segment of up to a tenth of the rows was set against all of "
            "them."
        )
    evidence = contrast.whole.evidence
    if exact and (evidence.counts.is_weighted or evidence.is_grouped):
        sentences.append(
            "With weights or groups Fisher's test is approximate: we take each count as a Gamma."
        )
    return sentences


def gap_of(metric: Metric, segments: Sequence[Estimates], level: float) -> tuple[float, Pair]:
    """The highest value less the lowest, with limits that hold for every pair of segments."""
    defined = [segment for segment in segments if not isnan(segment.value(metric))]
    if len(defined) < 2:
        return nan, (nan, nan)
    pair_level = 1 - (1 - level) / comb(len(defined), 2)
    margins = [_margins(metric, segment, pair_level) for segment in defined]
    low = high = 0.0
    for first, second in permutations(margins, 2):
        gap = first.minus(second)
        low, high = max(low, gap.value - gap.down), max(high, gap.value + gap.up)
    lowest, highest = metric.bounds
    return max(margins).value - min(margins).value, (low, min(high, highest - lowest))


def youden_within(segments: Sequence[Estimates], level: float) -> Pair:
    """Youden's J within segments, by Mantel and Haenszel's weights, and its upper limit."""
    total = weighted = variance = 0.0
    for segment in segments:
        counts = segment.evidence.counts
        if not (isinstance(counts, Counts) and counts.positives and counts.negatives):
            continue
        weight = counts.positives * counts.negatives / counts.total
        total += weight
        weighted += weight * YOUDEN.of_counts(counts)
        for metric in (RECALL, SPECIFICITY):
            rows = WeightMoments.of_all(_outcomes(metric, segment)).effective_size
            rows /= segment.design_effect(metric)
            share = (metric.of_counts(counts) * rows + 1) / (rows + 2)
            variance += weight**2 * share * (1 - share) / rows
    margin = -normal_quantile((1 - level) / 2) * sqrt(variance)
    return divide(weighted, total), divide(weighted + margin, total)
