"""A calibration in words, tables and a reliability chart."""

from __future__ import annotations

from math import inf, isnan, sqrt

from .._core.layout import describe_rows, describe_weights
from .._render.blocks import Block, Chart, Heading, Paragraph, Plot, Series, Table
from .._render.figures import amount, counted, fraction, p_value, percent, ratio, span, tally
from ..counts import Counts
from .figures import Bin, Figures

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
            f"as by {remedy}, or use them only to rank. {_worst_bin(result)}"
        )
    if faults:
        return (
            f"These scores are doubtful as probabilities: the overall test shows no fault ({p}), "
            f"but they look {faults}, so recalibrate them, as by {remedy}, before you rely on them."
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
    if level.high < 1 or level.low > 1:
        way = ("too high", "too low") if is_binary else ("overconfident", "underconfident")
        noun = "positives" if is_binary else "right answers"
        unit = " by weight" if result.sizes.is_weighted else ""
        expected, seen = (amount(count or 0) for count in (level.denominator, level.numerator))
        faults.append(
            f"{way[level.low > 1]} (they expect {expected} {noun}{unit}, and there are {seen})"
        )
    if slope.high < 1 or slope.low > 1:
        shape = "reversed" if slope.high < 0 else "too extreme" if slope.high < 1 else "too timid"
        faults.append(f"{shape} (slope {ratio(slope.value, 2)}, where 1 is right)")
    if result.impossible_rows:
        faults.append(
            f"too sure (no chance for the true class of {counted(result.impossible_rows, 'row')})"
        )
    return " and ".join(faults)


def _worst_bin(result: Figures) -> str:
    def surprise(own: Bin) -> float:
        spread = own.predicted * (1 - own.predicted) / own.rows + own.rows**-2
        return abs(own.observed.value - own.predicted) / sqrt(spread)

    worst = max(result.bins, key=surprise)
    return (
        f"Where they say {ratio(worst.predicted)} on average, the share is "
        f"{ratio(worst.observed.value)} ({fraction(worst.positives, worst.rows)} rows)."
    )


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
            f"{own.lowest:.3g}" if own.lowest < 0.5 else ratio(own.lowest),
            tally(own.rows),
            tally(own.positives),
            ratio(own.predicted),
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
    outcome = "share positive" if isinstance(result.sizes, Counts) else "share right"
    series = [
        Series("perfect calibration", [(0, 0), (reach, reach)], True),
        Series("bins, with intervals", points, bars=bars),
    ]
    return Plot("Reliability", sentence(result), "mean score", outcome, series)
