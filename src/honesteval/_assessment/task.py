"""What a task supplies, and what two classes and many have in common."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import fsum, isnan
from typing import Any

from .._figures import amount, counted, fraction, listed, percent, ratio, tally
from .._folders import has_folder
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label
from .._stats.formulas import Pair
from .._stats.weights import WeightMoments, skill_p
from .._text import Block
from ..costs import Pricing, prices_of
from ..counts import ConfusionCounts, Counts, per_class, rows_right, weighted_table
from ..errors import UnknownName
from ..findings import Finding, Verdict, note, warning
from ..intervals import Estimate
from .evidence import Evidence, Settings
from .metric import CountMetric, Metric, RuleCounts, classes_of
from .rows import Predictions

# Each class's rows, or their weight.
Sizes = dict[Label, float]


class Baselines(Mapping[str, ConfusionCounts]):
    """Each trivial rule's expected counts, by its name."""

    names: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __repr__(self) -> str:
        return repr(dict(self))

    def standings(self) -> list[tuple[str, RuleCounts]]:
        """Each rule's name and counts, in a form that is quick to work out."""
        return list(self.items())


class ListedRules(Baselines):
    """Rules whose counts are already worked out."""

    def __init__(self, counts: Mapping[str, ConfusionCounts]) -> None:
        self._counts, self.names = counts, tuple(counts)

    def __getitem__(self, name: str) -> ConfusionCounts:
        return self._counts[name]


class VotingRules(Baselines):
    """Rules that learn only the classes' shares, summed over the (train, test) pairs of folds."""

    def __init__(self, sizes: Sequence[tuple[Sizes, Sizes]], repeats: float) -> None:
        self.sizes, self.repeats = sizes, repeats

    def votes(self, name: str, train: Sizes) -> Sizes:
        """In what proportions a rule gives each label."""
        return train if name == "random" else {max(train, key=train.__getitem__): 1}

    def cells(self, name: str) -> dict[tuple[Label, Label], float]:
        if name not in self:
            raise KeyError(name)
        cells: dict[tuple[Label, Label], float] = {}
        for train, test in self.sizes:
            votes = self.votes(name, train)
            divisor = sum(votes.values()) * self.repeats
            for predicted, weight in votes.items():
                for true, rows in test.items():
                    cells[true, predicted] = (
                        cells.get((true, predicted), 0) + rows * weight / divisor
                    )
        return cells


class MoreRules(Baselines):
    """Some rules, and then those that know the prices."""

    def __init__(self, rules: Baselines, priced: Mapping[str, ConfusionCounts]) -> None:
        self._rules, self.priced, self.names = rules, priced, (*rules, *priced)

    def __getitem__(self, name: str) -> ConfusionCounts:
        return self.priced[name] if name in self.priced else self._rules[name]

    def standings(self) -> list[tuple[str, RuleCounts]]:
        return [*self._rules.standings(), *self.priced.items()]


# A threshold or a model was fitted on the first counts, and tested on the second.
TrainAndTest = tuple[ConfusionCounts, ConfusionCounts]


# Metrics, each with the value that it must be shown to exceed.
Bars = Sequence[tuple[Metric, float]]


class Task:
    """One kind of prediction problem. It holds no state: `task_of` finds it from the counts."""

    # The metrics

    count_metrics: tuple[CountMetric, ...]
    # A report works these out when asked.
    further_metrics: tuple[Metric, ...] = ()
    # A report also lists these where they are estimated from a labelled sample.
    rates_of_classes: tuple[Metric, ...] = ()
    # Names of metrics: the one that studies rank by, and the one that comparisons do.
    headline: str
    compared_by: str
    # The metrics in a report's table of intervals, its table of rules, and its chart.
    printed: tuple[str, ...]
    columns: tuple[str, ...]
    charted: tuple[str, ...]
    shown_by_segment: tuple[str, ...]
    # The metrics tested between segments. Prefer ones that the mix of classes cannot move.
    tested_by_segment: tuple[str, ...]

    def score_metrics(self) -> Sequence[Metric]:
        """Those that a report on scores lists."""
        return ()

    def losses(self) -> Sequence[Metric]:
        """Those that a calibration lists."""
        return ()

    def metrics(self, costs: Pricing | None = None, *, scores: bool = False) -> list[Metric]:
        """The metrics that a report lists."""
        priced = (prices_of(costs).cost, prices_of(costs).saving) if costs else ()
        return [*self.count_metrics, *priced, *(self.score_metrics() if scores else ())]

    def by_name(self, costs: Pricing | None, *, scores: bool = True) -> dict[str, Metric]:
        scores = scores and has_folder("scores")
        losses = self.losses() if scores else ()
        every = [*self.metrics(costs, scores=scores), *losses, *self.further_metrics]
        return {key: metric for metric in every for key in (metric.name, *metric.aliases)}

    def find(
        self, name: object, costs: Pricing | None = None, argument: str = "The metric's name"
    ) -> Metric:
        """The metric with this name or alias. A metric stands for itself."""
        if isinstance(name, Metric):
            return name
        if metric := next((m for m in self.count_metrics if m.name == name), None):
            return metric
        for scores in (False, True):  # a metric of counts never loads the folder
            by_name = self.by_name(costs, scores=scores)
            if isinstance(name, str) and name in by_name:
                return by_name[name]
        lacking = "" if has_folder("scores") else " Metrics of scores need the folder scores/."
        raise UnknownName(
            f"{argument} is {quote(name)}; choose from {quote_all(by_name, 30)}.{lacking}"
        )

    def __getitem__(self, name: str) -> CountMetric:
        metric = self.find(name)
        assert isinstance(metric, CountMetric)
        return metric

    # The counts

    # The raw counts that stand beside ratios in a table.
    cell_names: tuple[str, ...]

    def raw_counts(self, counts: RuleCounts) -> Sequence[float]:
        raise NotImplementedError

    def sizes(self, counts: ConfusionCounts) -> dict[str, float]:
        """The raw rows, by name, whatever was predicted."""
        return {"rows": counts.rows.total}

    def classes(self, counts: ConfusionCounts) -> dict[Label, Counts]:
        """The classes that a report gives figures of their own."""
        return {}

    def invalid(self, evidence: Evidence) -> int:
        """The predictions that were no class."""
        return sum(sum(part.invalid or ()) for part in evidence.parts)

    def dump_counts(self, counts: ConfusionCounts) -> dict[str, Any]:
        """As a report's JSON has them."""
        raise NotImplementedError

    # The two claims

    def baselines(self, folds: Sequence[TrainAndTest], repeats: float = 1) -> Baselines:
        raise NotImplementedError

    def has_trivial_rules(self, counts: ConfusionCounts) -> bool:
        """Without any, neither claim is tested."""
        return True

    def can_judge(self, counts: ConfusionCounts) -> bool:
        """Whether these rows could tell any model from a trivial rule."""
        return True

    def criterion(self, costs: Pricing | None) -> str:
        return "cost" if costs else "accuracy"

    def loss(self, counts: RuleCounts, costs: Pricing | None = None) -> float:
        """What the criterion counts against a rule: its total cost, or else its errors."""
        raise NotImplementedError

    def best_constant_loss(self, counts: ConfusionCounts, costs: Pricing | None) -> float:
        raise NotImplementedError

    def skill_p(self, evidence: Evidence) -> float:
        """One-sided: are the predictions related to the truth?"""
        raise NotImplementedError

    def baseline_p(self, evidence: Evidence, settings: Settings) -> float:
        """One-sided, and the largest against any trivial rule."""
        raise NotImplementedError

    def claims(self, counts: ConfusionCounts, costs: Pricing | None) -> tuple[Bars, Bars] | None:
        """The same two claims as bars on metrics, if they can be put so."""
        return None

    def test_sentences(self, evidence: Evidence, costs: Pricing | None) -> list[str]:
        """How those two p-values are found."""
        raise NotImplementedError

    def break_even(self, counts: ConfusionCounts) -> Pair | None:
        return None

    # The tables and the wording

    # What beating the trivial rules means where there are no costs, after "is shown to".
    beating = "make fewer errors"

    def describe_rows(self, counts: ConfusionCounts) -> str:
        raise NotImplementedError

    def achieves(self, counts: ConfusionCounts) -> str:
        """What the model does, as a clause of the verdict."""
        raise NotImplementedError

    def describe_margin(self, losses: Pair, counts: ConfusionCounts, costs: Pricing | None) -> str:
        """The model's loss against the best trivial rule's, before the words "for the best"."""
        (loss, rival), estimated = losses, "an estimated " * counts.is_estimated
        if costs:
            return f"it costs {estimated}{amount(loss)} here, against {amount(rival)}"
        if counts.is_weighted and not estimated:
            return f"its errors weigh {amount(loss)} here, against {amount(rival)}"
        return f"it makes {estimated}{counted(loss, 'error')} here, against {tally(rival)}"

    def rates(self, counts: ConfusionCounts) -> str:
        """A sentence that comes before accuracy, where a task has better figures than that."""
        return ""

    def among_cases(self, counts: ConfusionCounts) -> str:
        """For a page: the result in whole cases. `formats` words those of the core's own tasks."""
        raise NotImplementedError

    def cheapest_rule(
        self, counts: ConfusionCounts, costs: Pricing | None, rules: Baselines
    ) -> str:
        """What the trivial rule of least cost, or else of fewest errors, does: after "is to"."""
        return "always give the same answer"

    def untestable(self, evidence: Evidence, criterion: str) -> str:
        """The whole verdict, where these rows cannot tell any model from a trivial rule."""
        return ""

    def lack_of_evidence(self, evidence: Evidence, bar: float) -> str:
        """Why skill was hard to show on these rows, whatever the model did."""
        if evidence.design.least_p * max(len(self.classes(evidence.counts)), 1) <= bar:
            return ""
        return f" With {counted(evidence.design.groups, 'group')}, no model could rule out luck."

    def class_tables(
        self, counts: ConfusionCounts, estimates: Mapping[Label, Mapping[str, Estimate]]
    ) -> list[Block]:
        return []

    def findings(
        self, evidence: Evidence, baselines: Baselines, verdict: Verdict
    ) -> Iterator[Finding]:
        """Findings from the counts alone. It is called only if there are predictions."""
        return iter(())

    def label_findings(self, evidence: Evidence, *, is_segment: bool) -> Iterator[Finding]:
        """Findings on the true labels, which hold with or without predictions."""
        return iter(())


def weighting(counts: ConfusionCounts) -> str:
    """As in "by weight". It is empty for unweighted rows."""
    if counts.is_estimated:
        return "estimated for all rows"
    if not (isinstance(counts, Counts) and counts.prevalence):
        return "by weight" if counts.is_weighted else ""
    at_prevalence = f"at a prevalence of {percent(counts.prevalence)}"
    return f"by weight and {at_prevalence}" if counts.sample.is_weighted else at_prevalence


def weight_word(counts: ConfusionCounts) -> str:
    return "estimated" if counts.is_estimated else "by weight"


def weighted_first(counts: ConfusionCounts, metrics: Sequence[CountMetric], in_rows: str) -> str:
    """Raw rows mislead where they are weighted, so the weighted figures go before them."""
    if not counts.is_weighted:
        return in_rows
    first, *others = ((metric.title, ratio(metric.of_counts(counts))) for metric in metrics)
    figures = " and ".join([" is ".join(first), *map(" ".join, others)])
    return f"{weighting(counts)}, {figures} (in {'labelled ' * counts.is_estimated}rows, {in_rows})"


_FEW_ROWS = 30
_HIGH_ACCURACY = 0.8


class SingleLabel(Task):
    # What to judge by when accuracy misleads.
    better_than_accuracy: str

    def class_sizes(self, counts: ConfusionCounts) -> dict[str, WeightMoments]:
        """By the name that a sentence gives each class."""
        raise NotImplementedError

    def loss(self, counts: RuleCounts, costs: Pricing | None = None) -> float:
        if costs:
            return prices_of(costs).cost.fraction(counts)[0]
        return fsum(table.fn for table in classes_of(counts))

    def baseline_p(self, evidence: Evidence, settings: Settings) -> float:
        p = prices_of(settings.costs).lead_p(evidence, settings.level) if settings.costs else None
        return self.sign_test_p(evidence, settings.costs) if p is None else p

    def test_sentences(self, evidence: Evidence, costs: Pricing | None) -> list[str]:
        from .methods import one_label_tests

        return one_label_tests(evidence, costs, has_classes=bool(self.classes(evidence.counts)))

    def sign_test_p(self, evidence: Evidence, costs: Pricing | None) -> float:
        """Against always giving one class, where every error of a kind costs the same."""
        raise NotImplementedError

    def best_constant_loss(self, counts: ConfusionCounts, costs: Pricing | None) -> float:
        if costs:
            return float(min(prices_of(costs).of_each_answer(counts).values()))
        return counts.total - max(table.positives for table in counts.by_label)

    def can_judge(self, counts: ConfusionCounts) -> bool:
        return not holds_one_class(counts)

    def untestable(self, evidence: Evidence, criterion: str) -> str:
        if not holds_one_class(evidence.counts):
            return ""
        return (
            "The rows hold one class only, so no model can be told from guessing or from a "
            f"trivial rule, on {criterion} or anything else."
        )

    def lack_of_evidence(self, evidence: Evidence, bar: float) -> str:
        folds, of_groups = evidence.fold_counts, super().lack_of_evidence(evidence, bar)
        if of_groups or len(folds) == 1 or not (blind := sum(map(holds_one_class, folds))):
            return of_groups
        return (
            f" Each fold is set against guessing on its own, and {blind:,} of {len(folds):,} hold "
            "one class only, so they give no evidence."
        )

    def label_findings(self, evidence: Evidence, *, is_segment: bool) -> Iterator[Finding]:
        if is_segment or not holds_one_class(evidence.counts):
            return
        yield warning(
            "one-class",
            f"The truth holds one class, in all {counted(evidence.counts.rows.total, 'row')}, so "
            "no model can be told from always giving that class. Of these figures, go by accuracy "
            "alone. If the rows only record right or wrong, use evaluate_correct; if not, test on "
            "rows of the other classes too, and check that the true labels come first.",
        )

    def findings(
        self, evidence: Evidence, baselines: Baselines, verdict: Verdict
    ) -> Iterator[Finding]:
        if not holds_one_class(evidence.counts):
            yield from self._accuracy_paradox(evidence.counts, baselines, verdict)
        yield from self._few_rows(evidence.counts)
        yield from self.undefined_findings(evidence.counts)

    def undefined_findings(self, counts: ConfusionCounts) -> Iterator[Finding]:
        raise NotImplementedError

    def _accuracy_paradox(
        self, counts: ConfusionCounts, baselines: Baselines, verdict: Verdict
    ) -> Iterator[Finding]:
        right, total = rows_right(counts), counts.total
        by_majority = total - self.loss(baselines.standings()[0][1])
        is_high = right / total >= _HIGH_ACCURACY - 1e-12
        if is_high and right - by_majority <= total * 1e-12:
            unit = " by weight" if counts.is_weighted else ""
            yield note(
                "accuracy-paradox",
                f"Accuracy of {ratio(right / total)} ({fraction(right, total)}{unit}) looks high, "
                f"but the majority rule gets {fraction(by_majority, total)}. Judge by "
                f"{self.better_than_accuracy}.",
                is_warning=not verdict.has_skill,
            )

    def rarest_class(self, rows: ConfusionCounts) -> tuple[str, float]:
        sizes = self.class_sizes(rows)
        name = min(sizes, key=sizes.__getitem__)
        return name, sizes[name].weight

    def _few_rows(self, counts: ConfusionCounts) -> Iterator[Finding]:
        name, rows = self.rarest_class(counts.rows)
        if rows < _FEW_ROWS:
            effect = "its recall cannot be measured"
            if rows:
                effect = f"one row moves its recall by {ratio(1 / rows)}"
                effect += " on average" if counts.is_weighted else ""
            yield note(
                "few-positives",
                f"The {name} has {counted(rows, 'row')}, so {effect}. Go by the intervals, and "
                "test on more rows if you can.",
            )

    def undefined(self, counts: ConfusionCounts, cause: str, *more: str) -> Iterator[Finding]:
        metrics = map(self.__getitem__, self.printed)
        if names := [*(m.title for m in metrics if isnan(m.of_counts(counts.rows))), *more]:
            yield note(
                "undefined",
                f"With {cause}, there is no denominator for {listed(names)}. "
                "Undefined is not 0: read the counts.",
            )


def holds_one_class(counts: ConfusionCounts) -> bool:
    return sum(table.positives > 0 for table in per_class(counts)) < 2


def association_p(evidence: Evidence, classes: Sequence[Sequence[Counts]], is_even: bool) -> float:
    """That of the best class against the rest, times the classes tried.

    Each class comes with its counts in each fold. If `is_even`, weights depend on the true class
    alone. They then tell nothing of skill, and the raw rows give an exact test.
    """
    smallest, repeats = 1.0, evidence.repeats
    for index, folds in enumerate(classes, -len(classes)):
        tables = [weighted_table(fold.rows if is_even else fold) for fold in folds]
        p = skill_p(tables, repeats)
        if evidence.is_grouped and p < smallest:
            from .groups import skill_p_by_group

            p = max(p, skill_p_by_group(evidence, index, folds, tables))
        smallest = min(smallest, p)
    return min(smallest * len(classes), 1.0)


def task_of(counts: RuleCounts) -> Task:
    task: Task = counts.task  # type: ignore[union-attr]
    return task


def task_of_rows(rows: Predictions) -> Task:
    return task_of(rows.classes.tally(b"", b"", None))


def value_of(name: str, counts: RuleCounts) -> float:
    return task_of(counts)[name].of_counts(counts)


def loss_of(counts: RuleCounts, costs: Pricing | None = None) -> float:
    return task_of(counts).loss(counts, costs)


def rules_on(test: ConfusionCounts, train: ConfusionCounts | None = None) -> Baselines:
    """The trivial rules, which learn from the test rows unless there are training rows."""
    return task_of(test).baselines([(train or test, test)])
