"""What a comparison found, in figures and in words, and the check before a release."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from math import ceil, inf, isclose, isinf, isnan
from typing import TYPE_CHECKING, Any

from .._assessment.estimates import Estimates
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
from .._inputs.arguments import quote, quote_all, read_choice, to_number
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..costs import Pricing
from ..counts import ConfusionCounts
from ..errors import InputError
from ..findings import Finding, paragraphs
from ..intervals import Estimate
from ..result import Answer, Key, Result, defined
from .model_findings import ByModel, first_notes, gather, said_once
from .row_changes import (
    ClassChange,
    RowChanges,
    class_changes,
    class_test_sentence,
    describe_worse,
    row_changes,
)
from .standings import Standings

if TYPE_CHECKING:
    from .segment_differences import SegmentDifferences

_NIL = "exactly 0"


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

    `to_flat()` gives `<model>_<metric>` and `<model>_difference`, each with `_low` and `_high`;
    then `<model>_is_winner`, the rows, and the p-value of two models. `to_records()` has a row
    for each model, then one for each difference.
    """

    _kind = "comparison"
    _noun = "models"

    costs: Pricing | None
    # Counts that give the classes' sizes.
    sizes: ConfusionCounts
    # Of all the data sets together.
    _rows: float
    is_folds: bool = False
    # The number of groups, if the rows came in any.
    groups: float | None = None
    # Of two models, the rows that only the first got right, and those that only the second did.
    disputed: tuple[float, float] | None = None
    # Whether two models have the same predictions, or scores, on every row.
    are_identical: bool = False
    interval_methods: tuple[str, ...]
    _difference_methods: tuple[str, ...]
    _threshold_methods: tuple[str, ...] = ()
    _findings: ByModel
    # Each model's estimates, with its rows. Empty for means over seeds or data sets.
    _with_rows: Mapping[str, Estimates] = field(default_factory=dict)
    _counts: Mapping[str, ConfusionCounts] = field(default_factory=dict)
    _trivial_rules: Baselines | None = None
    # The prices of the metric, where a study's goal has other prices than its costs.
    _goal_costs: Pricing | None = None

    @property
    def estimates(self) -> dict[str, Estimate]:
        return dict(self._estimates)

    @property
    def differences(self) -> dict[str, Estimate]:
        """Each other model minus the reference. The intervals hold together."""
        return dict(self._differences)

    @property
    def counts(self) -> dict[str, ConfusionCounts]:
        """Empty for scores without thresholds."""
        return dict(self._counts)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(gather(self._findings))

    @property
    def finding_models(self) -> tuple[str | None, ...]:
        """For each finding, the model that it is about, or None if it is about all."""
        return tuple(gather(self._findings).values())

    @property
    def difference_methods(self) -> tuple[str, ...]:
        return *self._difference_methods, *self._corrections

    @property
    def level(self) -> float:
        return self._estimates[self.reference].level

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
        name, margin = self._read_challenger(name), read_margin(by, self.measure)
        gap = self._differences[name]
        least, most = (gap.low, gap.high) if self.measure.lower_is_better else (-gap.high, -gap.low)
        if cause := _obstacle(self, (name, self.reference)):
            least, most, words = -inf, inf, f"Not shown: {cause}."
        else:
            words = _describe_release(self, name, margin, least, most)
        return ReleaseCheck(
            is_no_worse=most <= margin, is_worse=least > margin, difference=gap, sentence=words
        )

    def changes(self, name: str | None = None) -> RowChanges:
        """Find the rows that a model fixes and breaks, and the classes that it does worse on.

        Args:
            name: The model to set against the reference. Of two models, it may be left out.

        Returns:
            A `RowChanges`, with the positions `fixed` and `broken`, and the classes `worse`.

        >>> import honesteval as he
        >>> changes = he.compare([1, 1, 0], {"new": [1, 0, 0], "old": [0, 1, 1]}).changes()
        >>> changes.fixed, changes.broken, changes.worse
        ([0, 2], [1], ())
        """
        models = self._with_reference(name, "changes")
        if not self._counts:
            raise InputError(
                "changes needs each model's answers, and scores alone give none. Pass thresholds= "
                "to compare."
            )
        return row_changes(models, self._class_changes(*models), self._findings_on(models))

    def by(self, column: Any, name: str | None = None) -> SegmentDifferences:
        """Compare a model with the reference in each segment of the rows.

        Args:
            column: Each row's segment, such as its region. It is read as `Report.by` reads it.
            name: The model to set against the reference. Of two models, it may be left out.

        Returns:
            A `SegmentDifferences`, with each segment's difference, and the segments in which the
            model is shown to be `better` or `worse`.

        >>> import honesteval as he
        >>> y, region = [1, 0] * 40, ["north"] * 40 + ["south"] * 40
        >>> he.compare(y, {"new": y[:40] + [0] * 40, "old": y}).by(region).worse
        ('south',)
        """
        from .segment_differences import segment_differences

        models = self._with_reference(name, "by")
        return segment_differences(models, self.measure, column, self._findings_on(models))

    def _with_reference(self, name: str | None, call: str) -> dict[str, Estimates]:
        """A challenger, and then the reference."""
        if not self._with_rows:
            raise InputError(
                f"{call} is for fitted models on one set of rows, and these are means over seeds "
                "or data sets. Compare one report of each method."
            )
        if name is None and len(self.paired) > 1:
            raise InputError(
                f"Among more than two models, give {call} the one to set against the reference: "
                f"name= is one of {quote_all(self.paired)}."
            )
        name = self._read_challenger(next(iter(self.paired)) if name is None else name)
        return {model: self._with_rows[model] for model in (name, self.reference)}

    def _findings_on(self, names: Iterable[str]) -> list[Finding]:
        return said_once({name: self._findings[name] for name in names})

    def _class_changes(self, name: str, other: str) -> list[ClassChange]:
        error = (1 - self.level) / len(self.paired)
        return class_changes(self._with_rows[name], self._with_rows[other], error)

    @cached_property
    def _worse_classes(self) -> list[str]:
        """A sentence for each model that is shown to do worse than another on some class."""
        if not self._counts:
            return []
        pairs = [(name, self.reference) for name in self.paired]
        if not self.is_reference_named:
            # Nothing says which model is the new one, so the leader's losses are sought too.
            leader, *others = self.ranked
            pairs = [*(pairs if len(pairs) == 1 else ()), *((leader, name) for name in others)]
        described = (
            describe_worse(*p, self._class_changes(*p), self.sizes) for p in dict.fromkeys(pairs)
        )
        return list(filter(None, described))

    @cached_property
    def _answer(self) -> str:
        return " ".join([_sentence(self), *self._worse_classes])

    def _read_challenger(self, name: str) -> str:
        name = read_choice(str(name), "name", self._estimates)
        if len(self.ranked) > 2 and not self.is_reference_named:
            raise InputError(
                "Among more than two models, the reference was picked by these rows. Name the "
                "model to beat when you compare them, with against=."
            )
        if name == self.reference:
            raise InputError(
                f"{quote(name)} is the reference, which the others are set against. Name another "
                "model, or choose another reference with against=."
            )
        return name

    def _gaps(self) -> dict[str, Estimate]:
        """The differences in ranked order, each under its printed title."""
        names = (name for name in self.ranked if name != self.reference)
        return {f"{name} minus {self.reference}": self._differences[name] for name in names}

    def _scope(self) -> str:
        return describe_rows(self.sizes)

    def _methods(self) -> list[str]:
        opening = f"{len(self.ranked)} {self._noun} were compared with honesteval, row by row"
        return [
            f"{opening}, on {self._scope()}.",
            *self._threshold_methods,
            *self.interval_methods,
            *self.difference_methods,
            *([class_test_sentence(self.level)] if self._worse_classes else []),
        ]

    def _keyed_estimates(self) -> Iterator[tuple[Key, Estimate]]:
        yield from (((name, self.metric), value) for name, value in self._estimates.items())
        yield from (((name, "difference"), gap) for name, gap in self._differences.items())

    def _keyed_figures(self) -> Iterator[tuple[Key, float]]:
        yield from (((name, "is_winner"), name == self.winner) for name in self._estimates)
        if self.p_value is not None:
            yield ("p_value",), self.p_value
        yield ("rows",), self._rows

    def _recorded_counts(self, name: str) -> dict[str, Any]:
        """The sizes, and the counts if `name` is a model that has any."""
        blank = dict.fromkeys(flat_counts(self.sizes))
        counts = flat_counts(self._counts[name]) if name in self._counts else blank
        return task_of(self.sizes).sizes(self.sizes) | counts

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each model, then one for each difference."""
        return [
            {"model": name, "metric": self.metric}
            | {end: defined(getattr(estimate, end)) for end in ("value", "low", "high")}
            | self._recorded_counts(name)
            for name, estimate in (*self._estimates.items(), *self._gaps().items())
        ]

    def _stored(self) -> dict[str, Any]:
        return {
            "sentence": self._answer,
            "worse_classes": list(self._worse_classes),
            **{name: getattr(self, name) for name in ("metric", "winner", "reference", "p_value")},
            "contenders": list(self.contenders),
            "over_limit": list(self.over_limit),
            "estimates": {name: asdict(value) for name, value in self._estimates.items()},
            "differences": {name: asdict(gap) for name, gap in self._differences.items()},
            "counts": {name: flat_counts(counts) for name, counts in self._counts.items()},
            "finding_models": list(self.finding_models),
            "title": self.measure.title,
        }

    def _key(self) -> tuple[object, ...]:
        return repr(self.to_dict()), self.costs, self.sizes, self.is_reference_named

    def _bad_news(self) -> Iterator[str]:
        if self.over_limit:
            yield f"The limit that was set is broken by {listed(self.over_limit)}."
        yield from self._worse_classes

    def _blocks(self) -> list[Block]:
        names, findings = self._in_printed_order(), said_once(self._findings)
        title = " against ".join(names) if len(names) == 2 else f"{len(names)} {self._noun}"
        warnings = paragraphs(findings, only="warning")
        caution = f" Read the {counted(len(warnings), 'warning')} below before you rely on this."
        return [
            Heading(f"{title}: {self._scope()}"),
            Paragraph(self._answer + (caution if warnings else "")),
            *warnings,
            *self._estimate_tables(),
            *self._details(),
            *first_notes(findings),
        ]

    def _in_printed_order(self) -> Sequence[str]:
        return list(self._estimates) if len(self.ranked) == 2 else self.ranked

    def _beside(self, name: str) -> dict[str, str]:
        """The columns between a model's value and its interval."""
        cells = counts_cells(self.measure, self._counts.get(name, self.sizes), self.sizes)
        return dict(zip(counts_header(self.sizes), cells))

    def _estimate_tables(self) -> list[Table]:
        beside, level = list(self._beside(self.reference)), percent(self.level)
        header, rows = ["", self.measure.title, *beside, f"{level} interval"], []
        for name in self._in_printed_order():
            estimate, cells = self._estimates[name], self._beside(name).values()
            rows.append([name, ratio(estimate.value), *cells, span(estimate.low, estimate.high)])
        gaps = [
            [title, ratio(gap.value), _NIL if _is_nil(gap) else span(gap.low, gap.high)]
            for title, gap in self._gaps().items()
        ]
        if len(rows) == 2:
            ((title, value, limits),) = gaps
            return [Table(header, [*rows, [title, value, *[""] * len(beside), limits]])]
        rows = [[*row, "yes" if row[0] in self.contenders else "no"] for row in rows]
        return [
            Table([*header, "in the running"], rows),
            Table(["", "difference", f"{level} for all together"], gaps),
        ]

    def _details(self) -> list[Block]:
        """What lies behind the estimates, and how to read them."""
        blocks: list[Block] = []
        if self._counts:
            rules = self._trivial_rules.standings() if self._trivial_rules else []
            models = [(name, self._counts[name]) for name in self._in_printed_order()]
            blocks.append(scoreboard([*rules, *models], self.costs))
        remarks = " ".join(self._remarks())
        return [*blocks, Paragraph(remarks)] if remarks else blocks

    def _remarks(self) -> Iterator[str]:
        yield from describe_weights(self.sizes)
        if self.disputed and any(self.disputed):
            (first, second), (only_first, only_second) = self._estimates, self.disputed
            rows = counted(only_first + only_second, self.measure.row_noun)
            yield (
                f"One is right and the other wrong on {rows}: {first} is right on "
                f"{only_first:,} of them and {second} on {only_second:,}."
            )
        beaten = set(self.ranked) - {*self.contenders, *self.over_limit}
        near = (name for name, gap in self._differences.items() if gap.low <= 0 <= gap.high)
        if ruled_out := [name for name in near if name in beaten]:
            yield (
                f"Ruled out, although the interval against {self.reference} includes 0: "
                f"{listed(ruled_out)}. The intervals are widened to hold for all pairs at once, "
                "but losing to one model is enough to be ruled out."
            )
        if self._goal_costs:
            yield (
                f"The models are compared at the goal's prices, where {self._goal_costs}. In the "
                f"table of counts, {self.costs}."
            )
        elif self.costs:
            yield f"Here {self.costs}."
        if self.is_folds:
            yield "The differences also allow for the luck of fitting, as the folds show it."
        elif self.winner is not None:
            yield "This compares these fitted models only. If training is random, use over_seeds."

    def _charts(self) -> list[Chart]:
        rows = [
            Range(title, f"{gap:.3f}", gap.value, gap.low, gap.high, [("no difference", 0.0)])
            for title, gap in self._gaps().items()
        ]
        title = "The difference" if len(rows) == 1 else "The differences"
        axis = f"difference in {self.measure.title}"
        return [Ranges(title, self._answer, axis, "difference", rows, name="difference")]


def rows_to_settle(result: Comparison) -> int | None:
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


def _sentence(result: Comparison) -> str:
    """The answer in plain words and counts, then its statistics."""
    if cause := _obstacle(result):
        return f"No winner is shown: {cause}."
    title = result.measure.title + (" (lower is better)" if result.measure.lower_is_better else "")
    no_winner = f"No winner is shown on {title}"
    if result.are_identical:
        return f"{no_winner}: the two agree on every row."
    (leader, second, *others), estimates = result.ranked, result.estimates
    if not others and _is_nil(*result.differences.values()):
        return f"{no_winner}: every row counts the same for both."
    challenger, *_ = result.paired
    statistics = "" if others else f" ({_statistics(result, challenger, with_test=True)})"
    best = estimates[leader].value
    if len(tied := [name for name in result.ranked if isclose(estimates[name].value, best)]) > 1:
        return (
            f"{no_winner}: {listed(tied)} tie at {ratio(best)}, so these rows give no ground to "
            f"choose between them{statistics}."
        )
    figures = f"{leader}, with {ratio(best)} against {ratio(estimates[second].value)}"
    figures += f" for {second}" if others else ""
    if result.counts and not result.measure.uses_scores:
        ours, theirs = (task_of(result.sizes).achieves(result.counts[n]) for n in (leader, second))
        figures += f": {ours}" + ("" if others else f". As for {second}, {theirs}")
    if result.winner is not None:
        lead = f"Its lead over each of the other {len(others) + 1}" if others else "The lead"
        return f"The winner on {title} is {figures}. {lead} is beyond luck{statistics}."
    rivals = [name for name in result.contenders if name != leader] if others else []
    statistics += f", as {listed(rivals)} could be the best too" if rivals else ""
    sentence = f"{no_winner}. If you must choose now, take {figures}. The lead could be luck"
    rows = rows_to_settle(result)
    unit = "labelled rows" if result.sizes.is_estimated else "rows"
    plan = f" If it is real, about {rows:,} {unit} in all would settle it." if rows else ""
    return f"{sentence}{statistics}.{plan}"


def _statistics(result: Comparison, name: str, with_test: bool = False) -> str:
    """A model's difference from the reference, to stand in brackets."""
    gap, pair = result.differences[name], result.paired[name]
    if _is_nil(gap):
        return f"{name} minus {result.reference} is {_NIL}"
    interval = f"{percent(gap.level)} interval {span(gap.low, gap.high)}"
    test = f"; {pair.test_name}{p_value(pair.p_value)}" if with_test else ""
    return f"{name} minus {result.reference} is {ratio(gap.value)}; {interval}{test}"


def _is_nil(gap: Estimate) -> bool:
    """As between scores that are the same, or for a rank statistic in the same order."""
    return gap.low == gap.high == 0


def _obstacle(result: Comparison, names: Collection[str] = ()) -> str:
    """What keeps these models, or all, from being compared, whatever their figures are."""
    metric, estimates = result.measure, result.estimates
    values = {name: estimates[name].value for name in names or estimates}
    if broken := [name for name in result.over_limit if name in values]:
        return (
            f"the goal's limit is broken by {listed(broken)}, and {metric.title} "
            "counts only within that limit"
        )
    if undefined := [name for name, value in values.items() if isnan(value)]:
        return f"{metric.title} is undefined for {listed(undefined)}, as {metric.when_undefined}"
    if infinite := [name for name, value in values.items() if isinf(value)]:
        return f"{metric.title} is infinite for {listed(infinite)}, as {metric.when_infinite}"
    for pair in (pair for name, pair in result.paired.items() if name in values):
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


def _describe_release(
    result: Comparison, name: str, margin: float, least_loss: float, most_loss: float
) -> str:
    claim = f"more than {margin:g} worse than {result.reference} on {result.measure.title}"
    measured = _statistics(result, name)
    if most_loss <= margin:
        same = " The two agree on every row." if result.are_identical else ""
        return f"Yes: {name} is shown to be no {claim} ({measured}).{same}"
    if least_loss > margin:
        return f"No: {name} is shown to be worse, and {claim} ({measured})."
    if least_loss > 0:
        return (
            f"No: {name} is shown to be worse, with too few rows to say whether it is {claim} "
            f"({measured})."
        )
    if result.are_identical:
        return (
            "Not shown: the two agree on every row, but they could disagree on rare rows that "
            f"these lack ({measured}). {_rows_for(result, name, margin)}"
        )
    return f"Not shown: there are too few rows to say whether {name} is {claim} ({measured})."


def _rows_for(result: Comparison, name: str, margin: float) -> str:
    if not result.paired[name].is_plannable:
        return "Test on more rows, or give a larger margin."
    rows = result.paired[name].rows_for(margin, result.level, 0.5, result.sizes.rows.total)
    if rows is None:
        return "No number of rows would show so small a margin: give a larger one."
    return f"A margin of {margin:g} takes {counted(rows, 'row')}, if they still agree on all."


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
