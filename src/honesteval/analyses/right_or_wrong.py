"""Benchmarks that record only whether each answer was right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from math import fsum, inf
from operator import mul
from typing import Any

from .._assessment.assess import assess
from .._assessment.class_metrics import pseudo_weight
from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.metric import RuleCounts
from .._assessment.multiclass import SHARE_RIGHT
from .._assessment.rows import Classes, Predictions, true_rows
from .._assessment.task import Bars, Baselines, ListedRules, Task, TrainAndTest, weighted_first
from .._figures import counted, tally
from .._inputs.aligned import Reader, read_aligned
from .._inputs.arguments import quote, read_level, read_share, to_number
from .._inputs.columns import as_column, is_missing, missing_error
from .._inputs.containers import is_ordered, plain, shape_of
from .._inputs.labels import Coded, TooManyLabels, is_fraction, read_labels
from .._stats.clusters import Form, GroupTotals, group_sums, t_test
from .._stats.grouped_design import grouped
from .._stats.vectors import dot, tally_pairs
from .._stats.weights import chance_behind
from ..costs import Pricing
from ..counts import BINARY_PAIRS, ConfusionCounts, Counts, make_counts
from ..errors import InputError
from ..findings import Finding, note
from ..report import Report
from ..scores.columns import table_width
from .sampled_labels import read_sampled


@dataclass(frozen=True, repr=False)
class RightWrong(ConfusionCounts):
    """How many answers were right, as the `counts` of `evaluate_correct` has them.

    Attributes:
        right: The right answers, or their weight.
        wrong: The wrong ones.
        total: The sum of both.
        chance: The trivial rule's accuracy, or None.
        is_weighted: Whether the counts are sums of weights.
        rows: The `RightWrong` of raw rows, whatever they weigh.
        squares: The `RightWrong` of squared weights, which intervals need.

    >>> import honesteval as he
    >>> he.evaluate_correct([1, 1, 0]).counts
    RightWrong(right=2, wrong=1)
    """

    # Every row is a positive, and a right answer is a hit.
    as_one_class: Counts
    chance: float | None = None

    @property
    def right(self) -> float:
        return self.as_one_class.tp

    @property
    def wrong(self) -> float:
        return self.as_one_class.fn

    @property
    def total(self) -> float:
        return self.as_one_class.total

    @property
    def by_label(self) -> list[Counts]:
        return [self.as_one_class]

    @property
    def task(self) -> Task:
        return RIGHT_OR_WRONG

    @property
    def is_weighted(self) -> bool:
        return self.as_one_class.is_weighted

    @property
    def rows(self) -> RightWrong:
        return RightWrong(self.as_one_class.rows, self.chance)

    @property
    def squares(self) -> RightWrong:
        return RightWrong(self.as_one_class.squares, self.chance)

    def __repr__(self) -> str:
        rows = f", rows={self.rows}" if self.is_weighted else ""
        return f"RightWrong(right={self.right!r}, wrong={self.wrong!r}{rows})"


def read_marks(values: Any, name: str, start: int = 0) -> Coded:
    """True and False, or 1 and 0."""
    if isinstance(values, Coded):  # the marks of a sample
        if set(values.values) <= {0, 1}:
            return values
        values = values.rows()
    if table_width(values) > 1 or len(shape_of(values) or ()) > 2:
        raise InputError(
            f"{name} is a table, but one mark a row is expected. For several samples of each "
            "item, give a row for each sample, and name its item in groups=."
        )
    column = as_column(values, name)
    try:
        coded = read_labels(column, name, start, limit=2, keep_missing=True)
        if set(coded.values) <= {0, 1}:
            return coded
    except TooManyLabels:
        pass
    cells = enumerate(map(plain, plain(column)), start)
    row, mark = next((n, cell) for n, cell in cells if is_missing(cell) or cell not in (0, 1))
    if is_missing(mark):
        raise missing_error(name, row, mark, "If no answer was given, mark it wrong")
    way_out = "Pass whether each answer was right, as in [a == b for a, b in zip(answers, truth)]"
    if isinstance(mark, str):
        way_out += ', or map grades, as in .map({"PASS": True, "FAIL": False})'
    if is_fraction(mark):
        way_out = (
            "A share does not say how many samples it rests on. Give a row for each sample, and "
            "name its item in groups="
        )
    raise InputError(
        f"{name} holds {quote(mark)} at row {row}, but only right or wrong is expected, as True "
        f"and False or 1 and 0. {way_out}."
    )


def read_chances(values: Any, name: str, start: int = 0) -> tuple[float, ...]:
    """Each row's chance of a right guess."""
    cells = list(map(plain, plain(as_column(values, name))))
    chances = tuple(map(to_number, cells))
    for row, chance in enumerate(chances):
        if not 0 <= chance < 1:
            raise InputError(
                f"{name} holds {quote(cells[row])} at row {start + row}; give each row a share of "
                "at least 0 and below 1, such as 1 / its number of options."
            )
    return chances


@dataclass(frozen=True)
class Marks(Classes):
    """The truth of every row is "right", and a wrong answer is the other class."""

    # One for all the rows, or one for each position in the caller's columns.
    chance: float | tuple[float, ...] | None = None
    has_truth = False

    def tally(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> ConfusionCounts:
        layers = tally_pairs(truth, predicted, weights)
        cells = ([layer.get(pair, 0) for pair in BINARY_PAIRS] for layer in layers)
        chance = None if isinstance(self.chance, tuple) else self.chance
        return RightWrong(make_counts(*cells), chance)

    def check_one_label(self, purpose: str) -> None:
        raise InputError(
            f"{purpose} needs scores, and rows marked right or wrong have none. If you have each "
            "answer's confidence, pass both to evaluate: evaluate(correct, scores=confidence)."
        )


class RowsWithChances(Predictions):
    """Marked rows that each have their own chance. Their counts hold the mean, by weight."""

    @property
    def chances(self) -> list[float]:
        assert isinstance(self.classes, Marks) and isinstance(self.classes.chance, tuple)
        return list(map(self.classes.chance.__getitem__, self.positions))

    @cached_property
    def counts(self) -> ConfusionCounts:
        counts = self.classes.tally(self.truth, self.predicted or (), self.weights)
        assert isinstance(counts, RightWrong)
        weights = self.weights or [1] * len(self)
        return replace(counts, chance=fsum(map(mul, self.chances, weights)) / fsum(weights))

    def leads_over_chance(self) -> GroupTotals:
        """Of each group's right answers, less those that guessing would get."""
        rows = zip(self.predicted or (), self.chances, self.weights or repeat(1))
        leads = ((is_right - chance) * weight for is_right, chance, weight in rows)
        sums = group_sums(self.group_numbers, leads, self.group_count)
        return GroupTotals(len(sums), fsum(sums), dot(sums, sums))


def read_chance(chance: object) -> float | None:
    return None if chance is None else read_share(chance, "chance", 0.25, ends=(0,))


def read_marked(correct: Any, *, chance: Any, groups: Any, weights: Any) -> Predictions:
    by_row = chance if is_ordered(chance) else None
    readers: dict[str, Reader] = {"correct": read_marks, "chance": read_chances}
    columns = read_aligned(
        {"correct": correct}, readers, chance=by_row, groups=groups, weights=weights
    )
    marks = columns["correct"]
    classes = Marks(labels=("wrong", "right"), chance=columns["chance"] or read_chance(chance))
    truth = Coded(["right"], bytes(len(marks)))
    given = correct, groups, weights, by_row
    rows = true_rows(classes, truth, columns["groups"], given, weights=columns["weights"])
    if by_row is not None:
        rows = RowsWithChances(**vars(rows))
    return rows.with_predictions(
        Coded([classes.labels[mark] for mark in marks.values], marks.codes)
    )


class RightOrWrong(Task):
    count_metrics = (SHARE_RIGHT,)
    headline = compared_by = "accuracy"
    printed = columns = charted = shown_by_segment = tested_by_segment = ("accuracy",)
    cell_names = "right", "wrong"

    def raw_counts(self, counts: RuleCounts) -> Sequence[float]:
        return _marks(counts).right, _marks(counts).wrong

    def dump_counts(self, counts: ConfusionCounts) -> dict[str, Any]:
        def cells(layer: ConfusionCounts) -> dict[str, Any]:
            return dict(zip(self.cell_names, self.raw_counts(layer)))

        stored = cells(counts) | {"chance": _marks(counts).chance}
        if counts.is_weighted:
            stored |= {"rows": cells(counts.rows), "squares": cells(counts.squares)}
        return stored

    def baselines(self, folds: Sequence[TrainAndTest], repeats: float = 1) -> Baselines:
        ((_, test),) = folds
        if (chance := _marks(test).chance) is None:
            return ListedRules({})
        expected = make_counts([test.total * chance, 0, test.total * (1 - chance), 0])
        return ListedRules({"chance": RightWrong(expected, chance)})

    def has_trivial_rules(self, counts: ConfusionCounts) -> bool:
        return _marks(counts).chance is not None

    def loss(self, counts: RuleCounts, costs: Pricing | None = None) -> float:
        return _marks(counts).wrong

    def best_constant_loss(self, counts: ConfusionCounts, costs: Pricing | None) -> float:
        return inf

    def skill_p(self, evidence: Evidence) -> float:
        counts, design = evidence.counts, evidence.design
        if (chance := _marks(counts).chance) is None:
            return 1.0
        effect = SHARE_RIGHT.design_effect(evidence, None)
        table = SHARE_RIGHT.table(counts).with_design_effect(effect)
        right, wrong = table.moments(["tp"]), table.moments(["fn"])
        wrong = wrong.plus(max(wrong.typical, pseudo_weight(counts) * effect))
        # Unequal chances have thinner tails than their mean has (Hoeffding, 1956).
        p = chance_behind(right, wrong, chance / (1 - chance))
        if design.is_grouped and (rows := _with_chances(evidence)):
            p = max(p, t_test(rows.leads_over_chance()))
        elif design.is_grouped:
            p = max(p, t_test(grouped(design).clusters[-1].totals(Form(tp=1, total=-chance))))
        return p

    def baseline_p(self, evidence: Evidence, settings: Settings) -> float:
        return self.skill_p(evidence)

    def claims(self, counts: ConfusionCounts, costs: Pricing | None) -> tuple[Bars, Bars] | None:
        chance = _marks(counts).chance
        return None if chance is None else ([(SHARE_RIGHT, chance)], [(SHARE_RIGHT, chance)])

    def test_sentences(self, evidence: Evidence, costs: Pricing | None) -> list[str]:
        if (chance := _marks(evidence.counts).chance) is None:
            return ["No chance level was given, so skill was not tested."]
        sentences = [f"Accuracy was set against {chance:g} by a one-sided exact binomial test."]
        if _with_chances(evidence):
            sentences.append(
                "That is the mean of the rows' own chances, whose binomial tail bounds their "
                "Poisson-binomial one (Hoeffding, 1956)."
            )
        if evidence.counts.is_weighted:
            sentences.append("We adapt it to weights, by taking each weighted count as a Gamma.")
        if evidence.is_grouped:
            sentences.append(
                "Its counts are divided by the design effect, and the claim must also hold by a t "
                "test on the groups' totals."
            )
        return sentences

    def describe_rows(self, counts: ConfusionCounts) -> str:
        return f"{counted(counts.rows.total, 'row')} marked right or wrong"

    def achieves(self, counts: ConfusionCounts) -> str:
        rows = _marks(counts).rows
        in_rows = f"it gets {tally(rows.right)} of {counted(rows.total, 'row')} right"
        return weighted_first(counts, [SHARE_RIGHT], in_rows)

    def among_cases(self, counts: ConfusionCounts) -> str:
        from ..formats.plain_words import right_and_wrong_cases

        right = _marks(counts).right
        return right_and_wrong_cases(counts, right, counts.total - right)

    def untestable(self, evidence: Evidence, criterion: str) -> str:
        if self.has_trivial_rules(evidence.counts):
            return ""
        return (
            f"{self.achieves(evidence.counts).capitalize()}. This is not set against guessing, as "
            "no chance level was given."
        )

    def label_findings(self, evidence: Evidence, *, is_segment: bool) -> Iterator[Finding]:
        if not is_segment and not self.has_trivial_rules(evidence.counts):
            yield note(
                "no-chance",
                "To set it against guessing, give the share that guessing gets right as chance=, "
                "such as 0.25 for four choices, or a column with each row's own.",
            )


def _with_chances(evidence: Evidence) -> RowsWithChances | None:
    return next((part for part in evidence.parts if isinstance(part, RowsWithChances)), None)


def _marks(counts: RuleCounts) -> RightWrong:
    assert isinstance(counts, RightWrong)
    return counts


RIGHT_OR_WRONG = RightOrWrong()


def evaluate_correct(
    correct: Any,
    *,
    chance: Any = None,
    groups: Any = None,
    weights: Any = None,
    level: float = 0.95,
    name: str = "model",
    strata: Any = None,
    judge: Any = None,
) -> Report:
    """Judge a benchmark that records only whether each answer was right.

    Args:
        correct: For each answer, True or 1 if it was right, and False or 0 if not.
        chance: A trivial rule's accuracy, such as 0.25 for four choices; or a column with each
            row's own, as 1 / options. Without it, skill is neither tested nor claimed.
        groups: Each row's item, where an item was sampled several times. Each row counts the
            same; if items differ in their samples, weights of 1 / samples make each item do so.
        weights: How much each row matters.
        level: The confidence level.
        name: The model's name in the report.
        strata: Where only some rows are labelled, each row's stratum. The labelled rows were
            picked at random within each, and `correct` is None or NaN on the others.
        judge: Cheap, imperfect marks for every row, where only a random sample has true ones.
            A good judge narrows the intervals of counts, and a bad one biases nothing.

    Returns:
        A `Report` with `accuracy`.

    >>> report = evaluate_correct([1] * 60 + [0] * 40, chance=0.25)
    >>> print(report["accuracy"], report.verdict.has_skill)
    0.600 (60/100; 95% interval 0.497 to 0.697) True
    """
    settings = Settings(level=read_level(level))
    sample = read_sampled(correct, "correct", strata, judge)
    marks = sample.filled if sample else correct
    rows = read_marked(marks, chance=chance, groups=groups, weights=weights)
    rows, noted = sample.labelled({name: rows})[name] if sample else (rows, [])
    return Report(**vars(assess(of_rows(rows), settings, name, noted)))
