"""A comparison in words, tables and a chart."""

from __future__ import annotations

from math import isnan

from .._numerics.formulas import Pair
from .._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from .._render.figures import counted, p_value, percent, ratio, span
from .._tasks.tables import counts_behind, describe_rows, describe_weights, scoreboard
from .._tasks.trivial_rules import Baselines
from ..findings import paragraphs
from .standings import Standings

_MOST_NOTES = 3


def sentence(result: Standings) -> str:
    title, count = result.measure.title, len(result.entries)
    if result.over_limit:
        return (
            f"No winner is shown: the goal's limit is broken by {' and '.join(result.over_limit)}, "
            f"and {title} counts only within that limit."
        )
    title += " (lower is better)" if result.measure.lower_is_better else ""
    if count > 2:
        if result.winner is not None:
            return (
                f"The winner on {title} is {result.winner}: it is shown to beat each of the "
                f"other {count - 1}."
            )
        leader, *rivals = result.contenders
        running = (
            f"{', '.join(rivals)} could be the best too"
            if rivals
            else "it is not shown to beat every other"
        )
        return f"No winner is shown on {title}. On these rows {leader} leads, but {running}."
    ((name, gap),) = result.lines()
    if isnan(gap.low):
        return f"No winner is shown: on these counts the difference in {title} has no interval."
    measured = f"{name} is {gap}"
    if result.p_value is not None:
        measured += (
            f"; {'DeLong' if result.measure.of_scores else 'McNemar'}'s {p_value(result.p_value)}"
        )
    if result.winner is None:
        return f"No winner is shown on {title}: {measured}. Either could be the better one."
    return f"The winner on {title} is {result.winner}: {measured}."


def release(result: Standings, name: str, margin: float, loss: Pair) -> str:
    """`loss` is the least and the most by which the model may be worse."""
    claim = f"more than {margin:g} worse than {result.reference} on {result.measure.title}"
    measured = f"{name} minus {result.reference} is {result.differences[name]}"
    if result.over_limit:
        return sentence(result).replace("No winner is shown", "Not shown")
    if loss[1] <= margin:
        return f"Yes: {name} is shown to be no {claim}; {measured}."
    if loss[0] > margin:
        return f"No: {name} is shown to be worse, and {claim}; {measured}."
    if loss[0] > 0:
        return (
            f"No: {name} is shown to be worse, with too few rows to say whether it is {claim}; "
            f"{measured}."
        )
    return f"Not shown: there are too few rows to say whether {name} is {claim}; {measured}."


def blocks(result: Standings) -> list[Block]:
    metric, estimates, counts = result.measure, result.estimates, result.counts
    is_pair, level = len(estimates) == 2, percent(result.entries[0].estimate.level)
    rows = []
    for name in estimates if is_pair else result.ranked:
        own, behind = estimates[name], counts_behind(metric, counts.get(name, result.sizes))
        status = [] if is_pair else ["yes" if name in result.contenders else "no"]
        rows.append([name, ratio(own.value), behind, span(own.low, own.high), *status])
    header = [
        "",
        metric.title,
        "counts",
        f"{level} interval",
        *([] if is_pair else ["in the running"]),
    ]
    gaps = [[name, ratio(gap.value), span(gap.low, gap.high)] for name, gap in result.lines()]
    tables = [Table(header, rows), Table(["", "difference", f"{level} for all together"], gaps)]
    if is_pair:
        tables = [Table(header, [*rows, *([name, value, "", ends] for name, value, ends in gaps)])]
    if counts:
        rules = Baselines([(result.sizes, result.sizes)]).standings()
        order = estimates if is_pair else result.ranked
        tables.append(scoreboard([*rules, *((name, counts[name]) for name in order)], result.costs))
    title = " against ".join(estimates) if is_pair else f"{len(estimates)} models"
    return [
        Heading(f"{title}: {describe_rows(result.sizes)}"),
        *paragraphs(result.findings, only="warning"),
        Paragraph(sentence(result)),
        *tables,
        *map(Paragraph, _remarks(result)),
    ]


def _remarks(result: Standings) -> list[str]:
    remarks = describe_weights(result.sizes)
    if result.disputed:
        (first, second), (only_first, only_second) = result.estimates, result.disputed
        noun = {"tp": "positive", "tn": "negative", None: "row"}[result.measure.sole_class()]
        remarks.append(
            f"Just one of them is right on {counted(only_first + only_second, noun)}: {first} is "
            f"right on {only_first:,} of them and {second} on {only_second:,}."
        )
    gaps = result.differences.items()
    if out := [n for n, gap in gaps if gap.low <= 0 <= gap.high and n not in result.contenders]:
        remarks.append(
            "A model is out if any other beats it, so it can be while its wider interval against "
            f"{result.reference} holds 0: {', '.join(out)}."
        )
    if result.is_folds:
        remarks.append("The differences also allow for the luck of fitting, as the folds show it.")
    if result.costs:
        remarks.append(f"Here {result.costs}.")
    notes = [str(finding) for finding in result.findings if finding.severity == "note"]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"There are {len(notes) - _MOST_NOTES} more notes in .findings."]
    return [*([" ".join(remarks)] if remarks else []), *notes]


def chart(result: Standings) -> Chart:
    rows = [
        Range(name, f"{gap:.3f}", gap.value, gap.low, gap.high, [("no difference", 0.0)])
        for name, gap in result.lines()
    ]
    title = "The difference" if len(rows) == 1 else "The differences"
    return Ranges(
        title, sentence(result), f"difference in {result.measure.title}", "difference", rows
    )
