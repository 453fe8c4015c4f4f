"""A comparison in words, tables and a chart."""

from __future__ import annotations

from collections.abc import Collection
from math import isinf, isnan

from .._numerics.formulas import Pair
from .._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from .._render.figures import counted, listed, p_value, percent, ratio, span
from .._tasks.tables import counts_cells, counts_header, describe_rows, describe_weights, scoreboard
from ..findings import paragraphs
from ..intervals import Estimate
from .standings import Standings

_MOST_NOTES = 3
_NIL = "exactly 0"


def sentence(result: Standings) -> str:
    title, count = result.measure.title, len(result.entries)
    if cause := obstacle(result):
        return f"No winner is shown: {cause}."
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
    if result.are_identical:
        return f"No winner is shown on {title}: the two agree on every row."
    if _is_nil(gap):
        return f"No winner is shown on {title}: every row counts the same for both."
    measured = f"{name} is {gap}"
    if result.p_value is not None:
        (pair,) = result.paired.values()
        measured += f"; {pair.test_name}{p_value(result.p_value)}"
    if result.winner is None:
        return f"No winner is shown on {title}: {measured}. Either could be the better one."
    return f"The winner on {title} is {result.winner}: {measured}."


def _is_nil(gap: Estimate) -> bool:
    """As between scores that are the same, or for a rank statistic in the same order."""
    return gap.low == gap.high == 0


def _stated(gap: Estimate) -> str:
    return _NIL if _is_nil(gap) else str(gap)


def obstacle(result: Standings, names: Collection[str] = ()) -> str:
    """What keeps these models, or all, from being compared, whatever their figures are."""
    metric, values = (
        result.measure,
        {n: result.estimates[n].value for n in names or result.estimates},
    )
    if broken := [name for name in result.over_limit if name in values]:
        return (
            f"the goal's limit is broken by {listed(broken)}, and {metric.title} "
            "counts only within that limit"
        )
    if undefined := [name for name, value in values.items() if isnan(value)]:
        return f"{metric.title} is undefined for {listed(undefined)}, as {metric.when_undefined}"
    if infinite := [name for name, value in values.items() if isinf(value)]:
        return f"{metric.title} is infinite for {listed(infinite)}, as {metric.when_infinite}"
    for pair in (own for name, own in result.paired.items() if name in values):
        if not pair.has_enough_groups(result.level):
            groups = counted(pair.groups, "group")
            if pair.groups != result.groups:
                groups = f"a class that comes in {groups}"
            return (
                f"{metric.title} rests on {groups}, too few to support any claim. Test on more "
                "groups"
            )
        if not pair.parts:
            return f"{metric.title} rests on a single row of some class. Test on more rows"
    return ""


def release(result: Standings, name: str, margin: float, loss: Pair) -> str:
    """`loss` is the least and the most by which the model may be worse."""
    claim = f"more than {margin:g} worse than {result.reference} on {result.measure.title}"
    measured = f"{name} minus {result.reference} is {_stated(result.differences[name])}"
    if cause := obstacle(result, (name, result.reference)):
        return f"Not shown: {cause}."
    if loss[1] <= margin:
        same = " The two agree on every row." if result.are_identical else ""
        return f"Yes: {name} is shown to be no {claim}; {measured}.{same}"
    if loss[0] > margin:
        return f"No: {name} is shown to be worse, and {claim}; {measured}."
    if loss[0] > 0:
        return (
            f"No: {name} is shown to be worse, with too few rows to say whether it is {claim}; "
            f"{measured}."
        )
    if result.are_identical:
        return (
            "Not shown: the two agree on every row, but they could disagree on rare rows that "
            f"these lack; {measured}. {_rows_for(result, name, margin)}"
        )
    return f"Not shown: there are too few rows to say whether {name} is {claim}; {measured}."


def _rows_for(result: Standings, name: str, margin: float) -> str:
    if not result.paired[name].is_plannable:
        return "Test on more rows, or give a larger margin."
    rows = result.paired[name].rows_for(margin, result.level, 0.5, result.sizes.rows.total)
    if rows is None:
        return "No number of rows would show so small a margin: give a larger one."
    return f"A margin of {margin:g} takes {counted(rows, 'row')}, if they still agree on all."


def blocks(result: Standings) -> list[Block]:
    metric, estimates, counts = result.measure, result.estimates, result.counts
    is_pair, level = len(estimates) == 2, percent(result.level)
    rows = []
    for name in estimates if is_pair else result.ranked:
        own, behind = (
            estimates[name],
            counts_cells(metric, counts.get(name, result.sizes), result.sizes),
        )
        status = [] if is_pair else ["yes" if name in result.contenders else "no"]
        rows.append([name, ratio(own.value), *behind, span(own.low, own.high), *status])
    header = [
        "",
        metric.title,
        *counts_header(result.sizes),
        f"{level} interval",
        *([] if is_pair else ["in the running"]),
    ]
    gaps = [
        [name, ratio(gap.value), _NIL if _is_nil(gap) else span(gap.low, gap.high)]
        for name, gap in result.lines()
    ]
    tables = [Table(header, rows), Table(["", "difference", f"{level} for all together"], gaps)]
    if is_pair:
        blanks = [""] * len(counts_header(result.sizes))
        tables = [
            Table(header, [*rows, *([name, value, *blanks, ends] for name, value, ends in gaps)])
        ]
    if counts:
        rules = result.baselines.standings() if result.baselines else []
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
    if result.disputed and any(result.disputed):
        (first, second), (only_first, only_second) = result.estimates, result.disputed
        noun = result.measure.row_noun
        remarks.append(
            f"One is right and the other wrong on {counted(only_first + only_second, noun)}: "
            f"{first} is right on {only_first:,} of them and {second} on {only_second:,}."
        )
    gaps = result.differences.items()
    not_beaten = (*result.contenders, *result.over_limit)
    if out := [n for n, gap in gaps if gap.low <= 0 <= gap.high and n not in not_beaten]:
        remarks.append(
            f"Ruled out, although the interval against {result.reference} includes 0: "
            f"{listed(out)}. The intervals are widened to hold for all pairs at once, but losing "
            "to one model is enough to be ruled out."
        )
    if result.is_folds:
        remarks.append("The differences also allow for the luck of fitting, as the folds show it.")
    if result.goal_costs:
        remarks.append(
            f"The models are compared at the goal's prices, where {result.goal_costs}. In the "
            f"table of counts, {result.costs}."
        )
    elif result.costs:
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
        title,
        sentence(result),
        f"difference in {result.measure.title}",
        "difference",
        rows,
        name="difference",
    )
