"""A calibration in words, tables and a reliability chart."""

from __future__ import annotations

from collections.abc import Mapping
from math import ceil, inf, isclose, isnan, log10

from .._inputs.arguments import quote
from .._render.blocks import Block, Chart, Heading, Paragraph, Plot, Series, Table
from .._render.figures import amount, counted, fraction, p_value, percent, ratio, span, tally
from .._tasks.registry import task_of
from .._tasks.tables import counts_header, describe_rows, describe_weights
from .._tasks.task import CalibrationWords
from ..intervals import Estimate
from .figures import Figures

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
    return task_of(result.sizes).calibration_words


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
