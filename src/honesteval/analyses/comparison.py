"""What a comparison found."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from math import ceil, inf, isinf, isnan
from typing import Any

from .._assessment.metric import Metric
from .._assessment.tables import (
    counts_cells,
    counts_header,
    describe_rows,
    describe_weights,
    flat_counts,
    scoreboard,
)
from .._assessment.task import Baselines, task_of
from .._figures import counted, listed, p_value, percent, ratio, span
from .._inputs.arguments import quote, read_choice, to_number
from .._stats.formulas import Pair
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..costs import Pricing
from ..counts import ConfusionCounts
from ..errors import InputError
from ..findings import Finding, paragraphs
from ..intervals import Estimate
from ..result import Answer, Key, Result, defined, jsonable
from ..scores.differences import Difference


@dataclass(frozen=True, kw_only=True)
class Entry:
    name: str
    estimate: Estimate
    counts: ConfusionCounts | None
    # This model minus the reference, unless it is the reference.
    difference: Estimate | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Standings:
    metric: str
    entries: tuple[Entry, ...]
    ranked: tuple[str, ...]
    winner: str | None
    contenders: tuple[str, ...]
    reference: str
    # These three are for two models only: the first minus the second, its p-value, and the
    # rows that only the first got right and only the second.
    difference: Estimate | None
    p_value: float | None
    disputed: tuple[float, float] | None
    findings: tuple[Finding, ...]
    costs: Pricing | None
    # Counts that give the classes' sizes.
    sizes: ConfusionCounts
    is_folds: bool
    # The number of groups, if the rows came in any.
    groups: float | None
    # For each finding, the model that it is about, or None if it is about all.
    finding_models: tuple[str | None, ...]
    difference_methods: tuple[str, ...]
    # Whether two models have the same predictions, or scores, on every row.
    are_identical: bool
    measure: Metric = field(compare=False)
    # Each other model minus the reference.
    paired: Mapping[str, Difference] = field(compare=False)
    # The leader minus each model that it has yet to be shown to beat.
    open_leads: tuple[Difference, ...] = field(compare=False)
    # The models that break their goal's limit. The metric then settles nothing.
    over_limit: tuple[str, ...] = ()
    # The prices of the metric, where a study's goal has other prices than its costs.
    goal_costs: Pricing | None = None
    # The trivial rules that are listed beside the models' counts.
    baselines: Baselines | None = field(default=None, compare=False)

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {entry.name: entry.estimate for entry in self.entries}

    @property
    def counts(self) -> dict[str, ConfusionCounts]:
        """Empty for scores without thresholds."""
        return {entry.name: entry.counts for entry in self.entries if entry.counts is not None}

    @property
    def differences(self) -> dict[str, Estimate]:
        """Each other model minus the reference. The intervals hold together."""
        return {entry.name: entry.difference for entry in self.entries if entry.difference}

    @property
    def level(self) -> float:
        return self.entries[0].estimate.level

    def lines(self) -> list[tuple[str, Estimate]]:
        """The differences that are printed, by name."""
        if self.difference and self.reference == self.entries[1].name:
            return [(" minus ".join(self.estimates), self.difference)]
        differences = self.differences
        return [
            (f"{n} minus {self.reference}", differences[n]) for n in self.ranked if n in differences
        ]


def rows_to_settle(result: Standings) -> int | None:
    """About how many rows would name the leader the winner in 4 tests of 5, if its leads hold.

    It is None where there is a winner, or where more rows are not what it takes.
    """
    leads, tested = result.open_leads, result.sizes.rows.total
    if result.winner is not None or result.over_limit or result.is_folds or not leads:
        return None
    rows = ceil(tested) + 1
    for lead in leads:
        if not (lead.value and lead.is_plannable and lead.has_enough_groups(result.level)):
            return None
        if (needed := lead.rows_for(0, result.level, 0.8, tested)) is None:
            return None
        rows = max(rows, needed)
    # Rounded up to two figures, as the lead is itself uncertain.
    step: int = 10 ** max(len(str(rows)) - 2, 0)
    return ceil(rows / step) * step


_OF_THESE_FITS = "This compares these fitted models only. If training is random, use over_seeds."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result, Standings):
    """Several models on the same rows, by one metric.

    Attributes:
        metric: The metric's name.
        winner: The model that is shown to beat all the others, or None.
        contenders: The models that are not ruled out as the best.
        reference: The model named by `against=`; else the second of two, or the leader of more.
        differences: Each other model minus the reference, as `Estimate`s that hold together.
        difference: Of two models, the first minus the second.
        p_value: Of two models, two-sided. It is at most 1 - level just when there is a winner.
        estimates: Each model's own `Estimate`. Among three or more contenders, the limit on the
            worse side is moved out, so that it holds for whichever of them leads.
        counts: Each model's confusion counts, unless only scores were given.
        findings: Each model's warnings and notes.
        costs: The costs that were given, or None.
        over_limit: The models that break the limit of a goal such as `MinSpecificity`, where the
            metric is what that goal leaves to gain. There is then no winner.
    """

    is_planned: bool
    interval_methods: tuple[str, ...]
    threshold_methods: tuple[str, ...] = field(default=(), compare=False)

    def no_worse(self, name: str, by: float = 0.0) -> ReleaseCheck:
        """Test whether a model may replace the reference (non-inferiority).

        Args:
            name: The challenger.
            by: The largest loss that you can bear, on the metric's own scale.

        Returns:
            A `ReleaseCheck`, which is true only if the model is shown to be at most `by` worse.

        >>> import honesteval as he
        >>> y, scores = [0, 1] * 20, [0.2, 0.7, 0.6, 0.5] * 10
        >>> bool(he.compare(y, scores={"new": scores, "old": scores}).no_worse("new", by=0.01))
        True
        """
        name, margin = read_choice(str(name), "name", self.estimates), read_margin(by, self.measure)
        if not self.is_planned:
            raise InputError(
                "Among more than two models, the reference was picked by these rows. Name the "
                "model to beat when you compare them, with against=."
            )
        if name == self.reference:
            raise InputError(
                f"{quote(name)} is the reference itself. Name another model, or pass "
                "against= to compare."
            )
        gap = self.differences[name]
        most, least = (gap.high, gap.low) if self.measure.lower_is_better else (-gap.low, -gap.high)
        most, least = (inf, -inf) if obstacle(self, (name, self.reference)) else (most, least)
        words = release(self, name, margin, (least, most))
        return ReleaseCheck(
            is_no_worse=most <= margin, is_worse=least > margin, difference=gap, sentence=words
        )

    def _methods(self) -> list[str]:
        opening = f"{len(self.entries)} models were compared with honesteval, row by row"
        return [
            f"{opening}, on {describe_rows(self.sizes)}.",
            *self.threshold_methods,
            *self.interval_methods,
            *self.difference_methods,
        ]

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """Every figure as a float, for an experiment tracker.

        Args:
            prefix: Put before every name.

        Returns:
            `<model>_<metric>` and `<model>_difference`, each with `_low` and `_high`; then
            `<model>_is_winner`, the rows, and the p-value of two models.

        >>> import honesteval as he
        >>> he.compare([1, 0], {"a": [1, 0], "b": [1, 1]}).to_flat()["a_f1"]
        1.0
        """
        named = [((name, self.metric), found) for name, found in self.estimates.items()]
        named += [((name, "difference"), found) for name, found in self.differences.items()]
        figures: list[tuple[Key, float]] = [
            ((name, "is_winner"), name == self.winner) for name in self.estimates
        ]
        figures += [] if self.p_value is None else [(("p_value",), self.p_value)]
        return self._output().flat(named, [*figures, (("rows",), self.sizes.rows.total)], prefix)

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each model, then one for each difference."""
        sizes, counts = task_of(self.sizes).sizes(self.sizes), self.counts
        blank = dict.fromkeys(flat_counts(self.sizes))
        return [
            {"model": name, "metric": self.metric}
            | {end: defined(getattr(estimate, end)) for end in ("value", "low", "high")}
            | sizes
            | (flat_counts(counts[name]) if name in counts else blank)
            for name, estimate in (*self.estimates.items(), *self.lines())
        ]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as strict JSON."""
        data = {
            "kind": "comparison",
            "sentence": sentence(self),
            **{name: getattr(self, name) for name in ("metric", "winner", "reference", "p_value")},
            "contenders": list(self.contenders),
            "over_limit": list(self.over_limit),
            "estimates": {name: asdict(own) for name, own in self.estimates.items()},
            "differences": {name: asdict(own) for name, own in self.differences.items()},
            "counts": {name: flat_counts(own) for name, own in self.counts.items()},
            "findings": list(map(asdict, self.findings)),
            "finding_models": list(self.finding_models),
            "title": self.measure.title,
        }
        return dict(jsonable(data))

    def _bad_news(self) -> Iterator[str]:
        if self.over_limit:
            yield f"The limit that was set is broken by {listed(list(self.over_limit))}."

    def _blocks(self) -> list[Block]:
        blocks = comparison_blocks(self)
        if self.winner is not None and not self.is_folds:
            first_table = next(n for n, block in enumerate(blocks) if isinstance(block, Table))
            blocks.insert(first_table, Paragraph(_OF_THESE_FITS))
        return blocks

    def _charts(self) -> list[Chart]:
        return [chart(self)]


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


def comparison_blocks(result: Standings) -> list[Block]:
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


def read_margin(by: object, metric: Metric) -> float:
    """The `by=` argument of a comparison."""
    margin, (lowest, highest) = to_number(by), metric.bounds
    if not 0 <= margin < inf:
        raise InputError(f"by is {quote(by)}; give the loss that you can bear, such as 0.01.")
    if margin >= highest - lowest:
        raise InputError(
            f"by is {quote(by)}, but {metric.title} runs from {lowest:g} to {highest:g}, so every "
            "model would pass. Give the margin on that scale, such as 0.01."
        )
    return margin


@dataclass(frozen=True, kw_only=True)
class ReleaseCheck(Answer):
    """The answer of `no_worse`. As a bool it is `is_no_worse`, and it prints as its sentence.

    Attributes:
        is_no_worse: Whether the model is shown to be within the margin.
        is_worse: Whether it is shown to be worse by more than the margin.
        difference: The model minus the reference.
        sentence: The answer and its reason.
    """

    is_no_worse: bool
    is_worse: bool
    difference: Estimate
    sentence: str

    def __bool__(self) -> bool:
        return self.is_no_worse

    def __repr__(self) -> str:
        return self.sentence

    def _blocks(self) -> list[Block]:
        if self:
            return [Heading("Release check: passed"), Paragraph(self.sentence)]
        failure = Paragraph(f"The release check is not passed. {self.sentence}", is_warning=True)
        return [Heading("Release check: not passed"), failure]
