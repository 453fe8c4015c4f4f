"""What a calibration measured."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import groupby, pairwise
from math import ceil, fsum, inf, isclose, isnan, log, log10
from operator import attrgetter
from typing import Any, NamedTuple

from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings
from .._assessment.methods import interval_sentences
from .._assessment.tables import counts_header, describe_rows, describe_weights
from .._assessment.task import task_of
from .._figures import amount, counted, fraction, p_value, percent, ratio, span, tally
from .._inputs.arguments import quote
from .._stats.formulas import Pair
from .._stats.influence import Cells, Influence, Pull
from .._stats.vectors import dot
from .._text import MODEL, Block, Chart, Heading, Paragraph, Plot, Series, Table
from ..counts import ConfusionCounts, Counts, per_class
from ..findings import Finding, paragraphs
from ..intervals import Estimate, estimate
from ..result import ByName, Measured, defined, jsonable
from .class_scores import ClassScores
from .forecasts import (
    ClassGap,
    Forecasts,
    Strand,
    Stretch,
    largest_class_gap,
    mean_deviation,
    worst_stretch,
)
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Figures:
    sizes: ConfusionCounts
    measured: tuple[tuple[str, Estimate], ...]
    baseline_brier: float
    baseline_log_loss: float
    beats_baseline: bool
    p_value: float
    is_miscalibrated: bool
    bins: tuple[Bin, ...]
    # The ECE that perfectly calibrated scores would get on these rows, on average.
    ece_by_chance: float
    impossible_rows: float
    worst: Stretch
    class_gap: ClassGap | None
    isotonic: tuple[tuple[float, float], ...] = ()

    @property
    def baseline(self) -> dict[str, float]:
        """The losses of always saying the class shares."""
        return {"brier": self.baseline_brier, "log_loss": self.baseline_log_loss}


_SCORE = attrgetter("score")


def isotonic_curve(strands: Iterable[Strand]) -> tuple[Pair, ...]:
    """By pooling adjacent violators. Each level stretch gives its two ends as (score, share)."""
    # Each holds its lowest and highest score, its positives and its weight.
    stretches: list[tuple[float, float, float, float]] = []
    for score, tied in groupby(sorted(strands, key=_SCORE), _SCORE):
        lowest, positives, weight = score, 0.0, 0.0
        for strand in tied:
            positives, weight = positives + strand.label * strand.weight, weight + strand.weight
        while stretches and stretches[-1][2] * weight >= positives * stretches[-1][3]:
            lowest, _, earlier_positives, earlier_weight = stretches.pop()
            positives, weight = positives + earlier_positives, weight + earlier_weight
        stretches.append((lowest, score, positives, weight))
    ends = ((end, positives / weight) for *own, positives, weight in stretches for end in own)
    return tuple(dict.fromkeys(ends))


# Of the rate of false alarms, the parts for Cox's test and for the classes' totals.
_COX_SHARE, _CLASS_SHARE = 0.7, 0.25


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Calibration(Measured, Figures):
    """Whether scores can be read as probabilities.

    It maps "brier", "log_loss", "observed_over_expected", "slope", "intercept" and "ece" to
    `Estimate`s. Of many classes, all but the two losses are for the top answer.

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
    """

    findings: tuple[Finding, ...] = ()
    name: str = field(default=MODEL, compare=False)
    _sentences: tuple[str, ...] = ()

    @property
    def estimates(self) -> ByName:
        return ByName(self.measured)

    def _counts(self) -> dict[str, float]:
        return task_of(self.sizes).sizes(self.sizes)

    def _selected(self, asked: Mapping[str, Any]) -> tuple[list[Block], list[str]]:
        chosen = table(self, {name: self[name] for name in asked})
        return [heading(self), *paragraphs(self.findings), chosen], self._methods()

    def _methods(self) -> list[str]:
        return list(self._sentences)

    def _figures(self) -> dict[str, float]:
        claims = "p_value", "is_miscalibrated", "beats_baseline", "baseline_brier"
        return {"rows": self.sizes.rows.total, **{name: getattr(self, name) for name in claims}}

    def to_records(self) -> list[dict[str, Any]]:
        """The bins, for a data frame or a CSV file.

        Returns:
            One flat dict for each bin, with its rows and its predicted and observed shares.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> [own["rows"] for own in ranking.calibration().to_records()]
        [2, 2]
        """
        return [
            {"lowest": b.lowest, "rows": b.rows, "positives": b.positives, "predicted": b.predicted}
            | {
                "observed": defined(b.observed.value),
                "low": defined(b.observed.low),
                "high": defined(b.observed.high),
            }
            for b in self.bins
        ]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as strict JSON.

        Returns:
            The answer, the estimates, the bins and the warnings.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.calibration().to_dict()["is_miscalibrated"]
        False
        """
        names = "baseline beats_baseline p_value is_miscalibrated ece_by_chance impossible_rows"
        data: dict[str, Any] = {"kind": "calibration", "sentence": sentence(self)}
        data |= {name: getattr(self, name) for name in names.split()}
        data["findings"] = list(map(asdict, self.findings))
        metrics = {name: asdict(own) for name, own in self.measured}
        return dict(jsonable({**data, "metrics": metrics, "bins": self.to_records()}))

    def _bad_news(self) -> Iterator[str]:
        if self.is_miscalibrated:
            yield (
                "The scores are shown to be miscalibrated, so they cannot be read as probabilities."
            )

    def _blocks(self) -> list[Block]:
        heading, *rest = blocks(self)
        return [heading, *paragraphs(self.findings), *rest]

    def _charts(self) -> list[Chart]:
        return [reliability_chart(self)]


def calibrate(evidence: Evidence, level: float) -> Calibration:
    check_probabilities(evidence, "Calibration")
    estimates, top = Estimates(evidence, Settings(level=level)), of_top_answers(evidence)
    forecasts, bins, error, by_chance = Forecasts(top, level), [], 0.0, 0.0
    for above, lowest in list(pairwise([inf, *forecasts.edges]))[::-1]:
        strands = [strand for strand in forecasts.strands if lowest <= strand.lowest < above]
        weight = fsum(strand.weight for strand in strands)
        predicted = fsum(strand.weight * strand.score for strand in strands) / weight
        in_band = band(top, lowest, above)
        rows = in_band.counts.rows
        assert isinstance(rows, Counts)
        observed = Estimates(in_band, estimates.settings)["precision"]
        bins.append(
            Bin(
                lowest=lowest,
                rows=rows.tp + rows.fp,
                positives=rows.tp,
                predicted=predicted,
                observed=observed,
            )
        )
        error += abs(fsum(s.weight * (s.label - s.score) for s in strands)) / forecasts.total
        noise = forecasts.null_variance(strands) / weight**2
        by_chance += mean_deviation(predicted, noise) * weight / forecasts.total
    shares = [counts.positives / counts.total for counts in per_class(evidence.counts)]
    brier = (1 - fsum(share**2 for share in shares)) / (2 if evidence.ranks else 1)
    gap, lead = largest_class_gap(evidence, level), _lead_on_brier(evidence, forecasts, shares)
    p_value, least = _joint_p(forecasts, gap), evidence.design.least_p
    losses = estimates.task.losses()
    measured = {
        **{loss.name: estimates.measure(loss) for loss in losses},
        "observed_over_expected": forecasts.observed_over_expected(),
        "slope": forecasts.fitted(has_slope=True),
        "intercept": forecasts.fitted(has_slope=False),
        "ece": estimate(error, None, level, "bins of equal rows"),
    }
    return Calibration(
        sizes=evidence.counts,
        measured=tuple(measured.items()),
        baseline_brier=brier,
        baseline_log_loss=-fsum(share * log(share) for share in shares if share),
        beats_baseline=lead > 0 and least <= (1 - level) / 2,
        p_value=p_value,
        is_miscalibrated=p_value <= 1 - level,
        bins=tuple(bins),
        ece_by_chance=by_chance,
        worst=worst_stretch(forecasts.strands, evidence.repeats),
        impossible_rows=_impossible_rows(evidence, forecasts),
        class_gap=gap,
        isotonic=isotonic_curve(forecasts.strands),
        _sentences=(*interval_sentences(estimates, losses), *methods(gap is not None)),
    )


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
            for part in evidence.parts
            for true, loss in zip(
                part.truth, class_scores_of(part).row_losses(ClassScores.brier_under)
            )
        ]
        (mean,), cells = stratum_centres(design, [leads]), cells_of_mean(design, [leads])
        weight, typical, worst = size.weight, size.typical, 2
        by_row = Influence(mean, partial(deviations, design, [leads]), [typical / weight])
        effect = design.effect(by_row, forecasts.level, of_scores=True)
    pulls = Pull(worst * typical * effect / weight), Pull(0)
    influence = Influence(mean, list, (), pulls, cells=lambda: cells)
    return design.limits(influence, (-worst, worst), forecasts.level, effect)[0]


def _impossible_rows(evidence: Evidence, forecasts: Forecasts) -> float:
    """The rows whose true class was given no chance at all."""
    if not evidence.ranks:
        return (
            sum(
                class_scores_of(part).row_losses(ClassScores.log_loss_under).count(inf)
                for part in evidence.parts
            )
            / evidence.repeats
        )
    ranks = forecasts.ranks
    at_zero = ranks.positives.rows[ranks.positives.first_flagged(5e-324)]
    at_one = ranks.negatives.rows[-1] - ranks.negatives.rows[ranks.negatives.first_flagged(1)]
    return (at_zero + at_one) / evidence.repeats


_TITLES = {
    "brier": "Brier",
    "log_loss": "log loss",
    "observed_over_expected": "observed / expected",
    "slope": "slope",
    "intercept": "intercept",
    "ece": "ECE",
}


def sentence(result: Figures) -> str:
    """Whether the scores can be read as probabilities, which way they err, and what to do."""
    faults, p = _faults(result), p_value(result.p_value)
    if result.is_miscalibrated:
        return (
            f"These scores cannot be taken at face value as probabilities ({p}): they are "
            f"{faults or 'off in part of their range'}, so recalibrate them on validation rows, as "
            f"by {_words(result).remedy}, or use them only to rank.{_worst(result)}"
        )
    if faults:
        return (
            f"By the intervals below, these scores are {faults}. One of several checks can fail by "
            f"chance, and all of them together give {p}. Check on more rows before you rely on the "
            "scores as probabilities."
        )
    return (
        f"These rows do not show the scores to be miscalibrated ({p}), so they may serve as "
        "probabilities, to within the intervals below. That is no proof: only more rows can rule "
        "out smaller errors."
    )


def _words(result: Figures) -> CalibrationWords:
    return _OF_POSITIVES if isinstance(result.sizes, Counts) else _OF_TOP_ANSWERS


def methods(has_classes: bool) -> list[str]:
    classes = ", and a binomial test of each class's total" if has_classes else ""
    return [
        "Observed over expected has the limits of a Gamma distribution (Fay and Feuer, 1997), "
        "after one pseudo-observation.",
        "The calibration slope and intercept come from logistic regression on the scores' log odds "
        "(Cox, 1958), with Wald's limits on the larger of the model-based and robust variances.",
        "Calibration was tested by Cox's test of intercept and slope (1958) and Kuiper's test on "
        f"the cumulative residuals (Arrieta-Ibarra and others, 2022){classes}, with a weighted "
        "Bonferroni correction. "
        "Our own small-sample allowance: Cox's statistic is the smaller of the score and "
        "likelihood-ratio forms.",
    ]


def _faults(result: Figures) -> str:
    measured, faults = dict(result.measured), []
    level, slope = measured["observed_over_expected"], measured["slope"]
    way, gap = (_words(result).too_high, _words(result).too_low), result.class_gap
    if gap and gap.p_value <= 1 - level.level:
        unit = " by weight" if result.sizes.is_weighted else ""
        faults.append(
            f"too {'low' if gap.expected < gap.observed else 'high'} for the class "
            f"{quote(gap.label)} (they expect {amount(gap.expected)} of its rows{unit}, and there "
            f"are {amount(gap.observed)})"
        )
    if level.high < 1 or level.low > 1:
        totals = _expect(result, level.denominator or 0, level.numerator or 0)
        faults.append(f"{way[level.low > 1]} ({totals})")
    elif (shift := measured["intercept"]).high < 0 or shift.low > 0:
        faults.append(f"{way[shift.low > 0]} (intercept {ratio(shift.value, 2)}, where 0 is right)")
    if slope.high < 1 or slope.low > 1:
        shape = "reversed" if slope.high < 0 else "too extreme" if slope.high < 1 else "too timid"
        faults.append(f"{shape} (slope {ratio(slope.value, 2)}, where 1 is right)")
    if result.impossible_rows:
        faults.append(
            f"too sure (no chance for the true class of {counted(result.impossible_rows, 'row')})"
        )
    return " and ".join(faults)


def _worst(result: Figures) -> str:
    lowest, highest, expected, seen = result.worst
    where = (
        f"At {_chance(lowest)}"
        if lowest == highest
        else f"From {_chance(lowest)} to {_chance(highest)}"
    )
    totals = _expect(result, expected, seen)
    whole, gap = dict(result.measured)["observed_over_expected"], result.class_gap
    is_told = (whole.high < 1 or whole.low > 1) and isclose(expected, whole.denominator or 0)
    return "" if is_told or (gap and gap.p_value <= 1 - whole.level) else f" {where} {totals}."


def _expect(result: Figures, expected: float, seen: float) -> str:
    noun = _words(result).plural
    unit = " by weight" if result.sizes.is_weighted else ""
    return f"they expect {amount(expected)} {noun}{unit}, and there are {amount(seen)}"


def _chance(score: float) -> str:
    if 0 < 1 - score < 0.001:
        return f"{score:.{min(ceil(-log10(1 - score)) + 1, 16)}f}"
    return f"{score:.1e}" if 0 < score < 0.001 else f"{score:.3f}"


def _behind(estimate: Estimate) -> str:
    return fraction(estimate.numerator or 0, estimate.denominator or 0)


def heading(result: Figures) -> Heading:
    return Heading(f"Calibration: {describe_rows(result.sizes)}")


def table(result: Figures, estimates: Mapping[str, Estimate]) -> Table:
    level = dict(result.measured)["observed_over_expected"]
    beside = {name: f"baseline {ratio(value)}" for name, value in result.baseline.items()} | {
        "observed_over_expected": _behind(level),
        "slope": "ideal 1",
        "intercept": "ideal 0",
        "ece": f"by chance {ratio(result.ece_by_chance)}",
    }
    rows = [
        [_TITLES[n], ratio(own.value), beside[n], "" if n == "ece" else span(own.low, own.high)]
        for n, own in estimates.items()
    ]
    return Table(["", "value", "against", f"{percent(level.level)} interval"], rows)


def blocks(result: Figures) -> list[Block]:
    measured, words = dict(result.measured), _words(result)
    estimates = table(result, measured)
    claim = "beat" if result.beats_baseline else "are not shown to beat"
    remarks = [f"On Brier loss they {claim} the baseline, which always says the class shares."]
    if result.impossible_rows:
        remarks.append(
            f"Log loss is infinite, as the true class has probability 0 in "
            f"{counted(result.impossible_rows, 'row')}."
        )
    elif measured["log_loss"].high == inf:
        remarks.append("Log loss has no upper limit, as most scores leave no room for an error.")
    if isnan(measured["slope"].value):
        remarks.append("No slope can be fitted where a score is 0 or 1, or the outcomes separate.")
    remarks += [words.remark] if words.remark else []
    is_weighted = result.sizes.is_weighted
    bins = [
        [
            _chance(own.lowest),
            *([] if is_weighted else [tally(own.rows), tally(own.positives)]),
            _chance(own.predicted),
            ratio(own.observed.value),
            *([fraction(own.positives, own.rows), _behind(own.observed)] if is_weighted else []),
            span(own.observed.low, own.observed.high),
        ]
        for own in result.bins
    ]
    header = ["scores from", "rows", words.adjective, "predicted", "observed"]
    if is_weighted:
        header[1:] = ["predicted", "observed", *counts_header(result.sizes)]
    return [
        heading(result),
        Paragraph(sentence(result)),
        estimates,
        Paragraph(" ".join([*remarks, *describe_weights(result.sizes)])),
        Table([*header, estimates.header[-1]], bins),
    ]


def reliability_chart(result: Figures) -> Chart:
    points = [(own.predicted, own.observed.value) for own in result.bins]
    bars = [(own.observed.low, own.observed.high) for own in result.bins]
    reach = max(*(high for _, high in bars), *map(max, (*points, *result.isotonic)))
    observed = f"share {_words(result).adjective}"
    series = [
        Series("perfect calibration", [(0, 0), (reach, reach)], True),
        Series("bins, with intervals", points, bars=bars),
        Series("isotonic fit", result.isotonic),
    ]
    return Plot("Reliability", sentence(result), "score", observed, series)


class CalibrationWords(NamedTuple):
    # The event that a score is the chance of, as in "positive" and "positives".
    adjective: str
    plural: str
    too_high: str
    too_low: str
    remedy: str
    remark: str = ""


_OF_POSITIVES = CalibrationWords(
    "positive", "positives", "too high", "too low", "isotonic regression or Platt scaling"
)
_OF_TOP_ANSWERS = CalibrationWords(
    *("right", "right answers", "overconfident", "underconfident", "temperature scaling"),
    remark="All but the two losses are for the confidence in the top answer.",
)
