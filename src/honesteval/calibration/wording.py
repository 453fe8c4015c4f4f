"""A calibration in words, tables and a reliability chart."""

from __future__ import annotations

from math import ceil, inf, isnan, log10

from .._render.blocks import Block, Chart, Heading, Paragraph, Plot, Series, Table
from .._render.figures import amount, counted, fraction, p_value, percent, ratio, span, tally
from .._tasks.tables import describe_rows, describe_weights
from ..counts import Counts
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
    remedy = (
        "isotonic regression or Platt scaling"
        if isinstance(result.sizes, Counts)
        else "temperature scaling"
    )
    if result.is_miscalibrated:
        return (
            f"These scores cannot be taken at face value as probabilities ({p}): they are "
            f"{faults or 'off in part of their range'}, so recalibrate them on validation rows, "
            f"as by {remedy}, or use them only to rank.{_worst(result, faults)}"
        )
    if faults:
        return (
            f"The test does not show these scores to be miscalibrated ({p}), but they look "
            f"{faults}, so check them on more rows before you rely on them."
        )
    return (
        f"These rows do not show the scores to be miscalibrated ({p}), so they may serve as "
        "probabilities, to within the intervals below. That is no proof: only more rows can rule "
        "out smaller errors."
    )


def _faults(result: Figures) -> str:
    measured, faults = dict(result.measured), []
    level, slope = measured["observed_over_expected"], measured["slope"]
    is_binary = isinstance(result.sizes, Counts)
    way = ("too high", "too low") if is_binary else ("overconfident", "underconfident")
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


def _worst(result: Figures, faults: str) -> str:
    lowest, highest, expected, seen = result.worst
    where = (
        f"At {_chance(lowest)}"
        if lowest == highest
        else f"From {_chance(lowest)} to {_chance(highest)}"
    )
    totals = _expect(result, expected, seen)
    return "" if totals in faults else f" {where} {totals}."


def _expect(result: Figures, expected: float, seen: float) -> str:
    noun = "positives" if isinstance(result.sizes, Counts) else "right answers"
    unit = " by weight" if result.sizes.is_weighted else ""
    return f"they expect {amount(expected)} {noun}{unit}, and there are {amount(seen)}"


def _chance(score: float) -> str:
    if 0 < 1 - score < 0.001:
        return f"{score:.{min(ceil(-log10(1 - score)) + 1, 16)}f}"
    return f"{score:.1e}" if 0 < score < 0.001 else f"{score:.3f}"


def blocks(result: Figures) -> list[Block]:
    measured, is_binary = dict(result.measured), isinstance(result.sizes, Counts)
    level = measured["observed_over_expected"]
    beside = {name: f"baseline {ratio(value)}" for name, value in result.baseline.items()} | {
        "observed_over_expected": fraction(level.numerator or 0, level.denominator or 0),
        "slope": "ideal 1",
        "intercept": "ideal 0",
        "ece": f"by chance {ratio(result.ece_by_chance)}",
    }
    interval = f"{percent(level.level)} interval"
    rows = [
        [
            _TITLES[name],
            ratio(own.value),
            beside[name],
            "" if name == "ece" else span(own.low, own.high),
        ]
        for name, own in measured.items()
    ]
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
    if not is_binary:
        remarks.append("All but the two losses are for the confidence in the top answer.")
    bins = [
        [
            _chance(own.lowest),
            tally(own.rows),
            tally(own.positives),
            _chance(own.predicted),
            ratio(own.observed.value),
            span(own.observed.low, own.observed.high),
        ]
        for own in result.bins
    ]
    header = ["scores from", "rows", "positive" if is_binary else "right", "predicted", "observed"]
    return [
        Heading(f"Calibration: {describe_rows(result.sizes)}"),
        Paragraph(sentence(result)),
        Table(["", "value", "against", interval], rows),
        Paragraph(" ".join([*remarks, *describe_weights(result.sizes)])),
        Table([*header, interval], bins),
    ]


def reliability_chart(result: Figures) -> Chart:
    points = [(own.predicted, own.observed.value) for own in result.bins]
    bars = [(own.observed.low, own.observed.high) for own in result.bins]
    reach = max(max(x for x, _ in points), *(high for _, high in bars))
    confusion = "share positive" if isinstance(result.sizes, Counts) else "share right"
    series = [
        Series("perfect calibration", [(0, 0), (reach, reach)], True),
        Series("bins, with intervals", points, bars=bars),
    ]
    return Plot("Reliability", sentence(result), "mean score", confusion, series)
