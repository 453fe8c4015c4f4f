"""Can scores be read as probabilities? The figures, the verdict and its sentences."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import pairwise
from math import ceil, fsum, inf, isclose, isnan, log, log10
from typing import Any, NamedTuple

from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings
from .._assessment.methods import interval_sentences
from .._assessment.metric import as_counts
from .._assessment.tables import counts_header, describe_rows, describe_weights
from .._assessment.task import task_of
from .._figures import amount, counted, fraction, p_value, percent, ratio, span, tally
from .._inputs.arguments import quote
from .._stats.formulas import Pair
from .._stats.influence import Cells, Influence, Pull
from .._stats.vectors import dot
from .._text import MODEL, Block, Chart, Heading, Paragraph, Plot, Series, Table
from ..counts import ConfusionCounts, cells_of, per_class
from ..findings import Finding, paragraphs
from ..intervals import Estimate, estimate
from ..result import ByName, Measured, defined
from .class_scores import ClassScores
from .forecasts import (
    ClassGap,
    Forecasts,
    Strand,
    Stretch,
    largest_class_gap,
    mean_deviation,
    tied_strands,
    worst_stretch,
)
from .ranks import Ranks
from .scored_rows import band, check_probabilities, class_scores_of, of_top_answers
from .vectors import cells_of_mean, deviations, stratum_centres


@dataclass(frozen=True, kw_only=True)
class Bin:
    """Rows whose scores are close together.

    Attributes:
        lowest: Their lowest score. The bin runs up to the next one's.
        rows: How many they are.
        positives: How many of them are positive; of many classes, how many are right.
        predicted: Their mean score.
        observed: The share that is positive, as an `Estimate`.
    """

    lowest: float
    rows: float
    positives: float
    predicted: float
    observed: Estimate


_TITLES = {
    "brier": "Brier",
    "log_loss": "log loss",
    "observed_over_expected": "observed / expected",
    "slope": "slope",
    "intercept": "intercept",
    "ece": "ECE",
}


class _Words(NamedTuple):
    # The event that a score is the chance of, as in "positive" and "positives".
    adjective: str
    plural: str
    too_high: str
    too_low: str
    remedy: str
    remarks: tuple[str, ...] = ()


_OF_POSITIVES = _Words(
    "positive", "positives", "too high", "too low", "isotonic regression or Platt scaling"
)
_OF_TOP_ANSWERS = _Words(
    *("right", "right answers", "overconfident", "underconfident", "temperature scaling"),
    remarks=("All but the two losses are for the confidence in the top answer.",),
)
# Of the rate of false alarms, the parts for Cox's test and for the classes' totals.
_COX_SHARE, _CLASS_SHARE = 0.7, 0.25


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Calibration(Measured):
    """Whether scores can be read as probabilities.

    It maps "brier", "log_loss", "observed_over_expected", "slope", "intercept" and "ece" to
    `Estimate`s. Of many classes, all but the two losses are for the top answer. `to_dict` gives the
    answer, the estimates, the bins and the warnings.

    Attributes:
        is_miscalibrated: Whether the test shows a fault. False is no proof that there is none.
        p_value: Of Cox's and Kuiper's tests together, and of each class's total among many.
        baseline: The "brier" and "log_loss" of always giving the class shares.
        beats_baseline: Whether the scores are shown to beat that on Brier loss.
        bins: The `Bin`s of the reliability chart, from the lowest scores.
        isotonic: The chart's isotonic regression of outcomes on scores, as (score, share) at the
            ends of each level stretch. Over 1,000 distinct scores in a class, near ones are merged.
        ece_by_chance: The mean ECE of perfectly calibrated scores on these rows.
        impossible_rows: The rows whose true class was given a probability of 0.
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.

    >>> from honesteval import rank
    >>> rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8]).calibration().to_dict()["is_miscalibrated"]
    False
    """

    _kind = "calibration"

    sizes: ConfusionCounts
    measured: tuple[tuple[str, Estimate], ...]
    baseline_brier: float
    baseline_log_loss: float
    beats_baseline: bool
    p_value: float
    is_miscalibrated: bool
    bins: tuple[Bin, ...]
    ece_by_chance: float
    impossible_rows: float
    isotonic: tuple[Pair, ...]
    findings: tuple[Finding, ...] = ()
    name: str = field(default=MODEL, compare=False)
    worst: Stretch
    # Of many classes, the one that is shown to hold more or fewer rows than its scores expect.
    _class_fault: ClassGap | None
    _words: _Words
    _sentences: tuple[str, ...]

    @property
    def estimates(self) -> ByName:
        return ByName(self.measured)

    @property
    def baseline(self) -> dict[str, float]:
        """The losses of always saying the class shares."""
        return {"brier": self.baseline_brier, "log_loss": self.baseline_log_loss}

    def to_records(self) -> list[dict[str, Any]]:
        """The bins, for a data frame or a CSV file.

        Returns:
            One flat dict for each bin, with its rows and its predicted and observed shares.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> [record["rows"] for record in ranking.calibration().to_records()]
        [2, 2]
        """
        return [
            {"lowest": b.lowest, "rows": b.rows, "positives": b.positives, "predicted": b.predicted}
            | {"observed": defined(b.observed.value)}
            | {"low": defined(b.observed.low), "high": defined(b.observed.high)}
            for b in self.bins
        ]

    def _stored(self) -> dict[str, Any]:
        names = "baseline beats_baseline p_value is_miscalibrated ece_by_chance impossible_rows"
        return {
            "sentence": self._verdict(),
            **{name: getattr(self, name) for name in names.split()},
            "metrics": {name: asdict(measured) for name, measured in self.measured},
            "bins": self.to_records(),
        }

    def _counts(self) -> dict[str, float]:
        return task_of(self.sizes).sizes(self.sizes)

    def _figures(self) -> dict[str, float]:
        claims = "p_value", "is_miscalibrated", "beats_baseline", "baseline_brier"
        return {"rows": self.sizes.rows.total, **{name: getattr(self, name) for name in claims}}

    def _methods(self) -> list[str]:
        return list(self._sentences)

    def _bad_news(self) -> list[str]:
        news = "The scores are shown to be miscalibrated, so they cannot be read as probabilities."
        return [news] if self.is_miscalibrated else []

    def _selected(self, asked: Mapping[str, Any]) -> tuple[list[Block], list[str]]:
        return [*self._opening(), self._table(asked)], self._methods()

    def _blocks(self) -> list[Block]:
        verdict, remarks = Paragraph(self._verdict()), Paragraph(" ".join(self._remarks()))
        return [*self._opening(), verdict, self._table(self), remarks, self._table_of_bins()]

    def _charts(self) -> list[Chart]:
        points = [(b.predicted, b.observed.value) for b in self.bins]
        bars = [(b.observed.low, b.observed.high) for b in self.bins]
        reach = max(*(high for _, high in bars), *map(max, (*points, *self.isotonic)))
        series = [
            Series("perfect calibration", [(0, 0), (reach, reach)], True),
            Series("bins, with intervals", points, bars=bars),
            Series("isotonic fit", self.isotonic),
        ]
        observed = f"share {self._words.adjective}"
        return [Plot("Reliability", self._verdict(), "score", observed, series)]

    def _opening(self) -> list[Block]:
        return [Heading(f"Calibration: {describe_rows(self.sizes)}"), *paragraphs(self.findings)]

    def _verdict(self) -> str:
        """Whether the scores can be read as probabilities, which way they err, and what to do."""
        faults, p = " and ".join(self._faults()), p_value(self.p_value)
        if self.is_miscalibrated:
            return (
                f"These scores cannot be taken at face value as probabilities ({p}): they are "
                f"{faults or 'off in part of their range'}, so recalibrate them on validation "
                f"rows, as by {self._words.remedy}, or use them only to rank.{self._where_worst()}"
            )
        if faults:
            return (
                f"These scores look {faults}, but with several checks that could be luck ({p} for "
                "all together). Check on more rows before you rely on them as probabilities."
            )
        overall = self["observed_over_expected"]
        totals = self._totals(overall.denominator or 0, overall.numerator or 0, self._words.plural)
        return (
            f"No fault is shown in these scores as probabilities ({p}): {totals}. That does not "
            "prove them right, as they may be off by as much as the intervals below allow."
        )

    def _faults(self) -> Iterator[str]:
        overall, slope, shift = self["observed_over_expected"], self["slope"], self["intercept"]
        way = self._words.too_high, self._words.too_low
        if gap := self._class_fault:
            totals = self._totals(gap.expected, gap.observed, "of its rows")
            side = "low" if gap.expected < gap.observed else "high"
            yield f"too {side} for the class {quote(gap.label)} ({totals})"
        if _excludes(overall, 1):
            expected, observed = overall.denominator or 0, overall.numerator or 0
            yield f"{way[overall.low > 1]} ({self._totals(expected, observed, self._words.plural)})"
        elif _excludes(shift, 0):
            yield f"{way[shift.low > 0]} (intercept {ratio(shift.value, 2)}, where 0 is right)"
        if _excludes(slope, 1):
            shape = (
                "too timid" if slope.low > 1 else "reversed" if slope.high < 0 else "too extreme"
            )
            yield f"{shape} (slope {ratio(slope.value, 2)}, where 1 is right)"
        if rows := self.impossible_rows:
            yield f"too sure (no chance for the true class of {counted(rows, 'row')})"

    def _where_worst(self) -> str:
        """The range of scores that fits worst, unless the faults have told as much."""
        (lowest, highest, expected, observed), overall = self.worst, self["observed_over_expected"]
        is_told = _excludes(overall, 1) and isclose(expected, overall.denominator or 0)
        if is_told or self._class_fault:
            return ""
        start, end = _chance(lowest), _chance(highest)
        where = f"At {start}" if lowest == highest else f"From {start} to {end}"
        return f" {where} {self._totals(expected, observed, self._words.plural)}."

    def _totals(self, expected: float, observed: float, noun: str) -> str:
        unit = " by weight" if self.sizes.is_weighted else ""
        return f"they expect {amount(expected)} {noun}{unit}, and there are {amount(observed)}"

    def _remarks(self) -> Iterator[str]:
        claim = "beat" if self.beats_baseline else "are not shown to beat"
        yield (
            f"They {claim} the baseline, which gives every row the same probabilities: each "
            "class's share of the rows (Brier loss; lower is better)."
        )
        if self.impossible_rows:
            rows = counted(self.impossible_rows, "row")
            yield f"Log loss is infinite, as the true class has probability 0 in {rows}."
        elif self["log_loss"].high == inf:
            yield "Log loss has no upper limit, as most scores leave no room for an error."
        if isnan(self["slope"].value):
            yield "The slope is undefined if a score is 0 or 1, or the classes do not overlap."
        yield from (*self._words.remarks, *describe_weights(self.sizes))

    def _table(self, names: Iterable[str]) -> Table:
        beside = {name: f"baseline {ratio(value)}" for name, value in self.baseline.items()} | {
            "observed_over_expected": _behind(self["observed_over_expected"]),
            "slope": "ideal 1",
            "intercept": "ideal 0",
            "ece": f"by chance {ratio(self.ece_by_chance)}",
        }
        limits = {name: span(e.low, e.high) for name, e in self.measured} | {"ece": ""}
        rows = [[_TITLES[n], ratio(self[n].value), beside[n], limits[n]] for n in names]
        return Table(["", "value", "against", f"{percent(self['brier'].level)} interval"], rows)

    def _table_of_bins(self) -> Table:
        header, rows = ["rows", self._words.adjective, "predicted", "observed"], []
        if self.sizes.is_weighted:
            header = ["predicted", "observed", *counts_header(self.sizes)]
        for b in self.bins:
            shares = [_chance(b.predicted), ratio(b.observed.value)]
            cells = [tally(b.rows), tally(b.positives), *shares]
            if self.sizes.is_weighted:
                cells = [*shares, fraction(b.positives, b.rows), _behind(b.observed)]
            rows.append([_chance(b.lowest), *cells, span(b.observed.low, b.observed.high)])
        return Table(["scores from", *header, f"{percent(self['brier'].level)} interval"], rows)


def _excludes(measured: Estimate, ideal: float) -> bool:
    return measured.high < ideal or measured.low > ideal


def _chance(score: float) -> str:
    if 0 < 1 - score < 0.001:
        return f"{score:.{min(ceil(-log10(1 - score)) + 1, 16)}f}"
    return f"{score:.1e}" if 0 < score < 0.001 else f"{score:.3f}"


def _behind(estimate: Estimate) -> str:
    return fraction(estimate.numerator or 0, estimate.denominator or 0)


def calibrate(evidence: Evidence, level: float) -> Calibration:
    check_probabilities(evidence, "Calibration")
    estimates = Estimates(evidence, Settings(level=level))
    forecasts = Forecasts(of_top_answers(evidence), level)
    bins, ece, ece_by_chance = _binned(forecasts)
    shares = [counts.positives / counts.total for counts in per_class(evidence.counts)]
    gap, lead = largest_class_gap(evidence, level), _lead_on_brier(evidence, forecasts, shares)
    p_value, losses = _joint_p(forecasts, gap), estimates.task.losses()
    measured = {
        **{loss.name: estimates.measure(loss) for loss in losses},
        "observed_over_expected": forecasts.observed_over_expected(),
        "slope": forecasts.fitted(has_slope=True),
        "intercept": forecasts.fitted(has_slope=False),
        "ece": estimate(ece, None, level, "bins of equal rows"),
    }
    return Calibration(
        sizes=evidence.counts,
        measured=tuple(measured.items()),
        baseline_brier=(1 - fsum(share**2 for share in shares)) / (2 if evidence.ranks else 1),
        baseline_log_loss=-fsum(share * log(share) for share in shares if share),
        beats_baseline=lead > 0 and evidence.design.least_p <= (1 - level) / 2,
        p_value=p_value,
        is_miscalibrated=p_value <= 1 - level,
        bins=bins,
        ece_by_chance=ece_by_chance,
        impossible_rows=_impossible_rows(evidence, forecasts.ranks) / evidence.repeats,
        isotonic=_isotonic_curve(forecasts.strands),
        worst=worst_stretch(forecasts.strands, evidence.repeats),
        _class_fault=gap if gap and gap.p_value <= 1 - level else None,
        _words=_OF_POSITIVES if evidence.ranks else _OF_TOP_ANSWERS,
        _sentences=(*interval_sentences(estimates, losses), *_method_sentences(gap is not None)),
    )


def _method_sentences(has_classes: bool) -> list[str]:
    classes = ", and a binomial test of each class's total" if has_classes else ""
    return [
        "Observed over expected has the limits of a Gamma distribution, each after one "
        "pseudo-observation.",
        "The calibration slope and intercept come from logistic regression on the scores' log odds "
        "(Cox, 1958), with Wald's limits on the larger of the model-based and robust variances.",
        "Calibration was tested by Cox's test of intercept and slope (1958) and Kuiper's test on "
        f"the cumulative residuals (Arrieta-Ibarra and others, 2022){classes}, with a weighted "
        "Bonferroni correction. Our own small-sample allowance: Cox's statistic is the smaller of "
        "the score and likelihood-ratio forms.",
    ]


def _binned(forecasts: Forecasts) -> tuple[tuple[Bin, ...], float, float]:
    """The bins from the lowest, their ECE, and the mean ECE of perfectly calibrated scores."""
    bins, ece, by_chance = [], 0.0, 0.0
    for above, lowest in list(pairwise([inf, *forecasts.edges]))[::-1]:
        strands = [strand for strand in forecasts.strands if lowest <= strand.lowest < above]
        weight = fsum(strand.weight for strand in strands)
        mean = fsum(strand.weight * strand.score for strand in strands) / weight
        in_band = band(forecasts.evidence, lowest, above)
        tp, fp, _, _ = cells_of(as_counts(in_band.counts).rows)
        share = Estimates(in_band, Settings(level=forecasts.level))["precision"]
        bins.append(Bin(lowest=lowest, rows=tp + fp, positives=tp, predicted=mean, observed=share))
        ece += abs(fsum(strand.residual for strand in strands)) / forecasts.total
        noise = forecasts.null_variance(strands) / weight**2
        by_chance += mean_deviation(mean, noise) * weight / forecasts.total
    return tuple(bins), ece, by_chance


def _isotonic_curve(strands: Iterable[Strand]) -> tuple[Pair, ...]:
    """By pooling adjacent violators. Each level stretch gives its two ends as (score, share)."""
    # A stretch holds its lowest and highest score, its positives and its weight.
    stretches: list[tuple[float, float, float, float]] = []
    for tied in tied_strands(strands):
        lowest = tied[0].score
        positives, weight = sum(s.label * s.weight for s in tied), sum(s.weight for s in tied)
        while stretches and stretches[-1][2] * weight >= positives * stretches[-1][3]:
            lowest, _, earlier_positives, earlier_weight = stretches.pop()
            positives, weight = positives + earlier_positives, weight + earlier_weight
        stretches.append((lowest, tied[0].score, positives, weight))
    points = ((end, positives / weight) for *ends, positives, weight in stretches for end in ends)
    return tuple(dict.fromkeys(points))


def _joint_p(forecasts: Forecasts, gap: ClassGap | None) -> float:
    """Bonferroni's correction with unequal shares, as most faults are of level or slope."""
    p = min(forecasts.cox_p() / _COX_SHARE, forecasts.kuiper_p() / (1 - _COX_SHARE))
    if gap is not None:
        p = min(p / (1 - _CLASS_SHARE), gap.p_value / _CLASS_SHARE)
    return min(max(p, 2 * forecasts.evidence.design.least_p), 1.0)


def _lead_on_brier(evidence: Evidence, forecasts: Forecasts, shares: list[float]) -> float:
    """The lower limit of the baseline's Brier loss less the model's, row by row."""
    design = evidence.design
    if evidence.ranks:

        def lead(label: int, score: float) -> float:
            return (label - shares[1]) ** 2 - (label - score) ** 2

        _, _, weights, squares, _ = zip(*forecasts.strands)
        leads = [lead(strand.label, strand.score) for strand in forecasts.strands]
        weight, worst = fsum(weights), 1
        mean = dot(leads, weights) / weight
        cells, typical = [Cells(leads, squares, mean, 1 / weight)], fsum(squares) / weight
        effect = forecasts.design_effect(lambda label, score: lead(label, score) - mean)
    else:
        constant, (size,) = 1 + fsum(share**2 for share in shares), design.strata
        leads = [
            constant - 2 * shares[true] - loss
            for fold in map(class_scores_of, evidence.parts)
            for true, loss in zip(fold.truth, fold.row_losses(ClassScores.brier_under))
        ]
        (mean,), cells = stratum_centres(design, [leads]), cells_of_mean(design, [leads])
        weight, typical, worst = size.weight, size.typical, 2
        by_row = Influence(mean, partial(deviations, design, [leads]), [typical / weight])
        effect = design.effect(by_row, forecasts.level, of_scores=True)
    pulls = Pull(worst * typical * effect / weight), Pull(0)
    influence = Influence(mean, list, (), pulls, cells=lambda: cells)
    return design.limits(influence, (-worst, worst), forecasts.level, effect)[0]


def _impossible_rows(evidence: Evidence, ranks: Ranks) -> float:
    """The rows whose true class was given no chance at all, over all the repeats."""
    if not evidence.ranks:
        folds = map(class_scores_of, evidence.parts)
        return sum(fold.row_losses(ClassScores.log_loss_under).count(inf) for fold in folds)
    positives, negatives = ranks.classes
    at_zero = positives.rows[positives.first_flagged(5e-324)]
    return at_zero + negatives.rows[-1] - negatives.rows[negatives.first_flagged(1)]
