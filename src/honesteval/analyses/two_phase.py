"""Two-phase sampling: the design of rows of which only a sample is labelled.

Every row falls in a cell, by its stratum, its predictions and its judge. A cell of N rows, n of
them labelled, gives each the weight N / n. The variance has the luck of the rows, and that of
choosing which to label (Sarndal, Swensson and Wretman, 1992, chapter 9).
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, count, repeat
from math import exp, fsum, isfinite, log
from operator import mul, sub
from typing import TYPE_CHECKING, Any, NamedTuple

from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.metric import Metric
from .._assessment.rows import COLUMNS, Predictions, TwoClasses
from .._inputs.containers import plain
from .._inputs.labels import pack
from .._stats.clusters import group_sums
from .._stats.design import NOISE, Design, PseudoTerms, RowInfluence, Spread
from .._stats.formulas import Pair, bounded
from .._stats.grouped_design import GroupedDesign, few_groups
from .._stats.influence import Influence, Variance
from .._stats.vectors import Vector, as_list, dot
from ..costs import Pricing
from ..counts import ConfusionCounts
from ..intervals import Method

if TYPE_CHECKING:
    from .sampled_labels import SampledLabels
    from .sampling_cells import Kinds

METHOD = Method(
    "two-phase, matched Gamma ratio",
    "the variance of a post-stratified two-phase sample (Sarndal, Swensson and Wretman, 1992), in "
    "which the strata are crossed with the predictions and any judge",
    "each limit is a quantile of a ratio of two Gammas with that variance, taken after one more "
    "labelled row in the cell where it pulls furthest",
)
# A row of so small a weight moves no figure, and still has a derivative.
_FAINT = 1e-9
_LEAST_P = 1e-12


class GroupCells(NamedTuple):
    """How many of all the rows each group has in each cell, as three columns."""

    groups: Sequence[int]
    cells: Sequence[int]
    rows: Sequence[int]


class Example(NamedTuple):
    """One of so many rows that are alike in all that is known without their labels."""

    row: int
    cell: int
    alike: int


@dataclass(frozen=True, eq=False)
class Sampling:
    """Each cell's rows, and how many of them are labelled."""

    sizes: Sequence[float]
    labelled: Sequence[float]
    by_group: GroupCells | None = None
    # One model's rows, labelled or not, and their kinds.
    population: tuple[Predictions, Kinds] | None = None
    # For each answer in each cell that no labelled row shows, a row that has it.
    unseen: Predictions | None = None
    # The call's own columns, from which several models can be given the same cells.
    source: SampledLabels | None = None

    @cached_property
    def weights(self) -> list[float]:
        return [size / labelled for size, labelled in zip(self.sizes, self.labelled)]

    def design(self, rows: Predictions, counts: ConfusionCounts) -> Design:
        return (_GroupedTwoPhase if rows.is_grouped else TwoPhase)([rows], counts)

    def with_unseen(self, labelled: Predictions, among: Sequence[int] | None = None) -> Predictions:
        """The labelled rows, told what they fail to show. `among` are a segment's positions."""
        assert self.population
        rows, kinds = self.population
        if among is not None and len(rows) < rows.length:  # those of no weight dropped out
            places = ((bisect_left(rows.positions, at, hi=len(rows) - 1), at) for at in among)
            among = [row for row, at in places if rows.positions[row] == at]
        seen, unseen = set(_cells_and_answers(labelled)), dict[tuple[int, int], Example]()
        examples = kinds.examples(among)
        shown = replace(rows.take([e.row for e in examples]), cells=[e.cell for e in examples])
        for place, (key, example) in enumerate(zip(_cells_and_answers(shown), examples)):
            if key not in seen:
                earlier = unseen[key].alike if key in unseen else 0
                unseen[key] = Example(place, example.cell, example.alike + earlier)
        shown = shown.take([example.row for example in unseen.values()])
        # None of them stands for more rows than there are.
        stands_for = (min(self.weights[cell], alike) for _, cell, alike in unseen.values())
        weights = list(map(mul, stands_for, shown.weights or repeat(1)))
        return replace(labelled, sampling=replace(self, unseen=replace(shown, weights=weights)))

    def with_more(self, cell: int, rows: float) -> Sampling:
        sizes, labelled = list(self.sizes), list(self.labelled)
        sizes[cell], labelled[cell] = sizes[cell] + rows, labelled[cell] + rows
        return Sampling(sizes, labelled)


class _Tally(NamedTuple):
    """Labelled rows. Each stands for so many copies of itself, and has their summed weight."""

    evidence: Evidence
    copies: Sequence[float]

    @property
    def rows(self) -> Predictions:
        return self.evidence.parts[0]


class _Allowance(NamedTuple):
    """What both limits of an interval allow for: the rows added, the groups and the bias."""

    added: float
    effect: float
    bias: Pair


class TwoPhase(Design):
    """The labelled rows, or a segment of them. A row outside it has an influence of 0."""

    method = METHOD

    @cached_property
    def _sampling(self) -> Sampling:
        assert self._parts[0].sampling
        return self._parts[0].sampling

    def against_rest(self, index: int, counts: ConfusionCounts) -> Design:
        rows, number = self._parts[0], index % len(self._parts[0].classes.numbered)
        if rows.classes.is_binary:
            return self
        two, sampling = _against_rest(rows, number), self._sampling
        if sampling.unseen:
            unseen, seen = _against_rest(sampling.unseen, number), set(_cells_and_answers(two))
            by_weight = sorted(zip(unseen.weights or (), _cells_and_answers(unseen), count()))
            heaviest = {key: row for _, key, row in by_weight if key not in seen}
            sampling = replace(sampling, unseen=unseen.take([*heaviest.values()]))
        return sampling.design(replace(two, sampling=sampling), counts)

    def interval(
        self, metric: Metric, evidence: Evidence, level: float, design_effect: float | None
    ) -> Pair:
        """A plan's `design_effect` scales the labelled and the unlabelled rows alike."""
        if not all(map(isfinite, pulls := self._pulls(metric))):
            # A relabelled row would make it infinite, so go by the weights alone.
            return super().interval(metric, self._whole, level, design_effect)
        allowance = self._allowance(metric, level, design_effect)
        low = self._limit(metric, [-pull for pull in pulls], allowance)((1 - level) / 2)
        high = self._limit(metric, pulls, allowance)((1 + level) / 2)
        return bounded(metric.value(self._whole), (low, high), metric.bounds)

    def _allowance(self, metric: Metric, level: float, design_effect: float | None) -> _Allowance:
        # Where the labelled rows share groups, an unseen error comes with others.
        cluster = metric.design_effect(self._whole, level) if self.is_grouped else 1
        shrinking = design_effect / cluster if design_effect else 1
        return _Allowance(
            added=cluster * shrinking,
            effect=max(self._group_effect(metric, level), cluster) * shrinking,
            bias=metric.influence(self._whole, shrinking).bias if metric.is_biased else (0, 0),
        )

    def _limit(
        self, metric: Metric, pulls: Sequence[float], allowance: _Allowance
    ) -> Callable[[float], float]:
        """A limit by its chance, after one more labelled row where `pulls` are largest."""
        tally, sampling = self._with_added(self._furthest(pulls), allowance.added)
        if not isfinite(mean := metric.value(tally.evidence)):
            return lambda chance: metric.bounds[chance > 0.5]
        variance = two_phase_variance(_moves(metric, tally), tally, sampling)
        tilted = Influence(mean, list, [], bias=allowance.bias)
        return lambda chance: tilted.limit(chance, variance, allowance.effect, metric.bounds)

    def claim_ps(self, evidence: Evidence, settings: Settings) -> Pair:
        """So that a verdict agrees with the intervals, which know more than the weights do."""
        if not (claims := evidence.counts.task.claims(evidence.counts, settings.costs)):
            return super().claim_ps(evidence, settings)
        skill, lead = (max(self._p_above(*bar, settings.level) for bar in bars) for bars in claims)
        return skill, lead

    def claim_sentences(self, evidence: Evidence, costs: Pricing | None) -> list[str]:
        if not evidence.counts.task.claims(evidence.counts, costs):
            return super().claim_sentences(evidence, costs)
        return ["Skill and the lead over the trivial rules were tested by inverting that interval."]

    def _p_above(self, metric: Metric, bar: float, level: float) -> float:
        """One-sided: the least chance whose lower limit is above the bar."""
        if not metric.value(self._whole) > bar:
            return 1.0
        pulls = [-pull for pull in self._pulls(metric)]
        limit = self._limit(metric, pulls, self._allowance(metric, level, None))
        if limit(_LEAST_P) > bar:
            return max(_LEAST_P, self.least_p)
        low, high = log(_LEAST_P), log(0.5)
        for _ in range(16):
            middle = (low + high) / 2
            low, high = (low, middle) if limit(exp(middle)) > bar else (middle, high)
        return max(exp(high), self.least_p)

    def difference_spread(
        self, first: RowInfluence, second: RowInfluence, pseudo: PseudoTerms, within: float
    ) -> Spread:
        spread, rows = super().difference_spread(first, second, pseudo, within), self._parts[0]
        gaps = [list(map(sub, *map(as_list, pair))) for pair in zip(first.rows, second.rows)]
        moves, tally = _in_row_order(gaps, rows), _Tally(self._whole, [1] * len(rows))
        variance = two_phase_variance(moves, tally, self._sampling).total
        return spread._replace(variance=variance * self._clustering(moves))

    @cached_property
    def _whole(self) -> Evidence:
        """The evidence of one class against the rest holds no rows, so it is made here."""
        return of_rows(*self._parts)

    @cached_property
    def _tally(self) -> _Tally:
        """Rows of two classes that are alike in all but their group are taken once."""
        rows = replace(self._parts[0], groups=None, sampling=None)
        assert rows.weights and rows.cells is not None
        if not rows.classes.is_binary or rows.scores is not None or rows.miss_prices is not None:
            return _Tally(of_rows(rows), [1] * len(rows))
        kinds = list(zip(rows.cells, rows.truth, rows.predicted or (), rows.weights))
        copies, examples = Counter(kinds), dict(zip(kinds, range(len(rows))))
        weights = [weight * number for (*_, weight), number in copies.items()]
        distinct = replace(rows.take([*examples.values()]), weights=weights)
        return _Tally(of_rows(distinct), [*copies.values()])

    @cached_property
    def _candidates(self) -> Predictions:
        """Each row as it was labelled, and each unseen one; then all with another label."""
        rows, unseen = self._tally.rows, self._sampling.unseen
        rows = _end_to_end(rows, unseen) if unseen else rows
        doubled, name = rows.take([*range(len(rows))] * 2), _labelled_column(rows)
        labels = chain(getattr(rows, name), _other_labels(rows))
        changed = {name: pack(labels, len(rows.classes.numbered))}
        if rows.invalid and rows.classes.is_binary:  # it is wrong whatever the truth
            answers = zip(changed[name], doubled.predicted or (), doubled.invalid or ())
            changed["predicted"] = bytes(not true if bad else p for true, p, bad in answers)
        return replace(doubled, **changed)  # type: ignore[arg-type]

    @cached_property
    def _probe(self) -> _Tally:
        """The candidates, of which all but the labelled ones weigh next to nothing."""
        weights, copies = self._candidates.weights or [], self._tally.copies
        faint = [weight * _FAINT for weight in weights[len(copies) :]]
        probed = replace(self._candidates, weights=[*weights[: len(copies)], *faint])
        return _Tally(of_rows(probed), [*copies, *[1] * len(self._sampling.unseen or ())] * 2)

    def _pulls(self, metric: Metric) -> list[float]:
        """How far each candidate would move the metric, as one more labelled row of its cell."""
        moves, real, sampling = _moves(metric, self._probe), len(self._tally.copies), self._sampling
        moves[real:] = [move / _FAINT for move in moves[real:]]
        sums = _cell_sums(moves[:real], self._tally, sampling)
        steps = [
            ((size + 1) / weight / (n + 1), (size - n) * total / size / (n + 1))
            for size, n, weight, total in zip(
                sampling.sizes, sampling.labelled, sampling.weights, sums
            )
        ]
        by_row = map(steps.__getitem__, self._candidates.cells or ())
        return [move * scale - shift for move, (scale, shift) in zip(moves, by_row)]

    def _furthest(self, pulls: Sequence[float]) -> int:
        """The candidate of typical pull, in the cell where that is largest."""
        pulling: dict[int, list[int]] = defaultdict(list)
        cells = self._candidates.cells or ()
        for row in compress(range(len(pulls)), map((0.0).__lt__, pulls)):
            pulling[cells[row]].append(row)
        best, chosen = 0.0, [0]
        for rows in pulling.values():
            sizes = list(map(pulls.__getitem__, rows))
            if (typical := dot(sizes, sizes) / sum(sizes)) > best:
                best, chosen = typical, rows
        return min(chosen, key=lambda row: abs(pulls[row] - best))

    @cached_property
    def _added(self) -> dict[tuple[int, float], tuple[_Tally, Sampling]]:
        return {}

    def _with_added(self, candidate: int, added: float) -> tuple[_Tally, Sampling]:
        """The rows with so many copies of a candidate, and its cell's weight shared anew."""
        if (candidate, added) not in self._added:
            copies = self._tally.copies
            rows = self._candidates.take([*range(len(copies)), candidate])
            cells, weights = rows.cells or (), list(rows.weights or ())
            weights[-1] *= added / self._probe.copies[candidate]
            sampling = self._sampling.with_more(cell := cells[-1], added)
            factor = sampling.weights[cell] / self._sampling.weights[cell]
            weights = [w * factor if c == cell else w for w, c in zip(weights, cells)]
            tally = _Tally(of_rows(replace(rows, weights=weights)), [*copies, added])
            self._added[candidate, added] = tally, sampling
        return self._added[candidate, added]

    def _group_effect(self, metric: Metric, level: float) -> float:
        if self._parts[0].groups is None or not (by_group := self._sampling.by_group):
            return 1
        sizes = group_sums(by_group.groups, by_group.rows, max(by_group.groups) + 1)
        moves = _moves(metric, _Tally(self._whole, [1] * len(self._parts[0])))
        allowance = few_groups(max(sum(sizes) ** 2 / dot(sizes, sizes), 2), level)
        return min(max(self._clustering(moves) * allowance, 1), dot(sizes, sizes) / sum(sizes))

    def _clustering(self, moves: Sequence[float]) -> float:
        """The variance by group over that by row.

        Every row counts for its cell's mean, and a labelled row adds its weighted residual.
        """
        rows, sampling = self._parts[0], self._sampling
        if rows.groups is None or not sampling.by_group:
            return 1
        (groups, cells, sizes), number = sampling.by_group, max(sampling.by_group.groups) + 1
        totals = group_sums(rows.cells or (), moves, len(sampling.sizes))
        means = [total / size for total, size in zip(totals, sampling.sizes)]
        expected = list(map(mul, means, sampling.weights))
        residuals = list(map(sub, moves, map(expected.__getitem__, rows.cells or ())))
        # A segment's rows leave the cell's other labelled rows a residual too.
        outside = map(sub, sampling.labelled, _cell_sums_of_rows(rows, sampling))
        others = fsum(n * mean * mean for n, mean in zip(outside, expected))
        of_cells = map(mul, map(means.__getitem__, cells), sizes)
        by_group = group_sums(chain(groups, rows.groups), chain(of_cells, residuals), number)
        by_row = dot(means, totals) + dot(residuals, residuals) + others
        is_seen = by_row > NOISE * max(map(abs, moves)) ** 2 > 0
        return (dot(by_group, by_group) + others) / by_row if is_seen else 1


class _GroupedTwoPhase(TwoPhase, GroupedDesign):
    pass


def two_phase_variance(moves: Sequence[float], tally: _Tally, sampling: Sampling) -> Variance:
    """`moves` are the influence values of the labelled rows. A cell's other rows have 0."""
    totals, sizes = _cell_sums(moves, tally, sampling), sampling.labelled
    means = [total / n if n >= 2 else 0 for total, n in zip(totals, sizes)]
    # What a squared deviation from the cell's mean adds, through the choice of rows to label.
    choice = [(1 - 1 / weight) * n / max(n - 1, 1) for weight, n in zip(sampling.weights, sizes)]
    parts, unseen, weights = [0.0, 0.0], list(sizes), sampling.weights
    for move, cell, copies in zip(moves, tally.rows.cells or (), tally.copies):
        gap = move - means[cell]
        parts[move < 0] += copies * move * move / weights[cell]
        parts[gap < 0] += copies * gap * gap * choice[cell]
        unseen[cell] -= copies
    for rows, mean, share in zip(unseen, means, choice):
        parts[mean > 0] += rows * mean * mean * share
    return Variance(*parts)


def _moves(metric: Metric, tally: _Tally) -> list[float]:
    """The influence value of one copy of each row."""
    derivatives = _in_row_order(metric.influence(tally.evidence).rows, tally.rows)
    return [d * w / n for d, w, n in zip(derivatives, tally.rows.weights or (), tally.copies)]


def _in_row_order(by_class: Sequence[Vector], rows: Predictions) -> list[float]:
    columns = [iter(as_list(column)) for column in by_class]
    if len(rows.strata) == 1:
        return list(columns[0])
    return list(map(next, map(columns[::-1].__getitem__, rows.truth)))


def _cell_sums(moves: Iterable[float], tally: _Tally, sampling: Sampling) -> list[float]:
    return group_sums(tally.rows.cells or (), map(mul, moves, tally.copies), len(sampling.sizes))


def _cell_sums_of_rows(rows: Predictions, sampling: Sampling) -> list[float]:
    return group_sums(rows.cells or (), [1] * len(rows), len(sampling.sizes))


def _cells_and_answers(rows: Predictions) -> Iterator[tuple[int, int]]:
    """What is known of each row without its label. An invalid answer is -1."""
    answers = rows.predicted if rows.predicted and rows.classes.has_truth else bytes(len(rows))
    if rows.invalid:
        answers = [-1 if is_invalid else a for a, is_invalid in zip(answers, rows.invalid)]
    return zip(rows.cells or (), answers)


def _against_rest(rows: Predictions, number: int) -> Predictions:
    truth, predicted = (rows.classes.flags(c, number) for c in (rows.truth, rows.predicted or ()))
    classes = TwoClasses(labels=(0, 1), positive=1, negative=0)
    return replace(
        rows, classes=classes, truth=truth, predicted=predicted, scores=None, invalid=None
    )


def _end_to_end(first: Predictions, second: Predictions) -> Predictions:
    columns: dict[str, Any] = {}
    for name in COLUMNS:
        if (column := getattr(first, name)) is not None:
            cells = [*plain(column), *plain(getattr(second, name))]
            columns[name] = bytes(cells) if isinstance(column, bytes) else cells
    return replace(first, **columns)


def _labelled_column(rows: Predictions) -> str:
    """Of rows that are marked right or wrong, it is the mark that only a sample has."""
    return "truth" if rows.classes.has_truth else "predicted"


def _other_labels(rows: Predictions) -> list[int]:
    """Another label for each row: the right one if it was wrong, and else that of an error."""
    labels, classes = getattr(rows, _labelled_column(rows)), len(rows.classes.numbered)
    if classes == 2:
        return [1 - label for label in labels]
    others, last = [], labels[-1]
    for true, answer in zip(labels, rows.predicted or labels):
        if answer != true and answer < classes:
            others.append(answer)
        else:  # so wrong labels come in the classes' own shares
            others.append(last if last != true else (true + 1) % classes)
        last = true
    return others
