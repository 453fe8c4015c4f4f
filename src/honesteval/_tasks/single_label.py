"""What two classes and many have in common: each row has one true class.

With groups, each claim must pass a t test over the groups. That test is too bold where few groups
show a kind of error. There the exact test must pass too, on counts divided by a design effect.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import fsum, isnan

from .._inputs.arguments import MAX_COUNT
from .._metrics.cost import Saving, cost_metrics, cost_per_row
from .._metrics.count_ratios import YOUDEN
from .._metrics.metric import RuleCounts, classes_of
from .._numerics.formulas import Ratio, Table
from .._numerics.influence import TableInfluence
from .._numerics.significance import agreement, baseline_ps, skill_p, t_test
from .._numerics.weights import WeightedTable, WeightMoments, weigh
from .._render.figures import counted, fraction, ratio
from .._sampling.design import Design
from .._sampling.evidence import Evidence, Settings
from ..costs import Pricing
from ..counts.confusion import (
    ConfusionCounts,
    is_even,
    per_class,
    pool,
    rows_right,
    weighted_table,
    weighted_tables,
)
from ..counts.two_classes import Counts, cells_of
from ..findings import Finding, note, warning
from ..verdict import Verdict
from .task import Task
from .trivial_rules import Baselines

_FEW_ERRORS = _FEW_ROWS = 30
_HIGH_ACCURACY = 0.8
_SHIFT = 1.5


class SingleLabel(Task):
    # What to judge by when accuracy misleads.
    better_than_accuracy: str

    def class_sizes(self, counts: ConfusionCounts) -> dict[str, WeightMoments]:
        """By the name that a sentence gives each class."""
        raise NotImplementedError

    def loss(self, counts: RuleCounts, costs: Pricing | None = None) -> float:
        if costs:
            return cost_per_row(costs).fraction(counts)[0]
        return fsum(own.fn for own in classes_of(counts))

    def baseline_p(self, evidence: Evidence, settings: Settings) -> float:
        if saving := _paired_saving(settings.costs):
            return saving.p_value(evidence, settings.level)
        return self.sign_test_p(evidence, settings.costs)

    def sign_test_p(self, evidence: Evidence, costs: Pricing | None) -> float:
        """Against always giving one class, where every error of a kind costs the same."""
        raise NotImplementedError

    def baseline_test(self, costs: Pricing | None) -> str:
        lead = f"the lead on {self.criterion(costs)}{f' ({costs})' if costs else ''}"
        if _paired_saving(costs):
            return f"{lead} over each trivial rule by the statistic of the saving's interval"
        test = "a sign test on the rows in dispute"
        if costs:
            test = "a binomial test on the rows in dispute, at the share that the costs give"
        return f"{lead} over always giving one class by {test}"

    def best_constant_loss(self, counts: ConfusionCounts, costs: Pricing | None) -> float:
        return counts.total - max(own.positives for own in per_class(counts))

    def untestable(self, evidence: Evidence, criterion: str) -> str:
        if not holds_one_class(evidence.counts):
            return ""
        return (
            "Skill is not shown: the rows hold one class only, so no model can be told from a "
            f"trivial rule, on {criterion} or anything else."
        )

    def lack_of_evidence(self, evidence: Evidence, bar: float) -> str:
        folds, of_groups = evidence.fold_counts, super().lack_of_evidence(evidence, bar)
        if of_groups or len(folds) == 1 or not (blind := sum(map(holds_one_class, folds))):
            return of_groups
        return (
            f" Skill is tested within folds, and {blind:,} of {len(folds):,} hold one class "
            "only, so they give no evidence."
        )

    def sample_findings(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        if not holds_one_class(evidence.counts):
            yield from self._one_class_folds(evidence)
            yield from self.score_findings(evidence)
            return
        yield warning(
            "one-class",
            f"The truth holds one class, in all {counted(evidence.counts.rows.total, 'row')}, so "
            "no model can be told from always giving that class. Of these figures, go by accuracy "
            "alone. If the rows only record right or wrong, use evaluate_correct; if not, test on "
            "rows of the other classes too.",
        )

    def score_findings(self, evidence: Evidence) -> Iterator[Finding]:
        """Those that set the scores against the predictions."""
        raise NotImplementedError

    def _one_class_folds(self, evidence: Evidence) -> Iterator[Finding]:
        folds = evidence.fold_counts
        mixed = [fold for fold in folds if not holds_one_class(fold)]
        if len(mixed) == len(folds):
            return
        text = [f"In {len(folds) - len(mixed):,} of {len(folds):,} folds, the rows hold one class."]
        flattery = self.flattery_by_folds(evidence, mixed) if mixed else ""
        if evidence.scored:
            means = f"means over the other {len(mixed):,}" if mixed else "undefined"
            text += [f"Nothing can be ranked there, so rank statistics are {means}.", flattery]
        text += [
            self._why_baselines_fall(evidence),
            "Put every class in each fold: use fewer folds, as from split.kfold.",
        ]
        yield note("one-class-folds", " ".join(filter(None, text)), is_warning=bool(flattery))

    def flattery_by_folds(self, evidence: Evidence, mixed: Sequence[ConfusionCounts]) -> str:
        """A sentence on any figure that runs high for resting on the `mixed` folds alone."""
        return ""

    def _why_baselines_fall(self, evidence: Evidence) -> str:
        if not evidence.trained or evidence.prevalence:
            return ""
        counts, folds = evidence.counts, list(zip(evidence.trained, evidence.fold_counts))
        errors = self.loss(self.baselines(folds, evidence.repeats).standings()[0][1])
        if errors <= (fewest := self.best_constant_loss(counts, None)) * (1 + 1e-9):
            return ""
        right, best = (fraction(counts.total - own, counts.total) for own in (errors, fewest))
        return (
            "Holding out such a fold makes its class rarer in training, so the majority rule gets "
            f"{right} right, where always giving one class gets {best}. A model that learns the "
            "class shares falls too."
        )

    def findings(
        self, evidence: Evidence, baselines: Baselines, verdict: Verdict
    ) -> Iterator[Finding]:
        if not holds_one_class(evidence.counts):
            yield from self._accuracy_paradox(evidence.counts, baselines, verdict)
        yield from self._few_rows(evidence.counts)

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
                f"The {name} has {counted(rows, 'row')}, so {effect}. That is too few to be sure: "
                "go by the intervals, and test on more rows if you can.",
            )

    def undefined(self, counts: ConfusionCounts, cause: str, *more: str) -> Iterator[Finding]:
        metrics = map(self.__getitem__, self.printed)
        if names := [*(m.title for m in metrics if isnan(m.of_counts(counts.rows))), *more]:
            yield note(
                "undefined",
                f"With {cause}, there is no denominator for {', '.join(names)}. "
                "Undefined is not 0: read the counts.",
            )

    def class_shift(self, evidence: Evidence, level: float) -> Iterator[Finding]:
        """Class shares that differ between training and testing, beyond chance and by much."""
        folds = list(zip(evidence.trained, evidence.fold_counts))
        for number, (train, test) in enumerate(folds, 1):
            before, after = self.class_sizes(train), self.class_sizes(test)
            bar = (1 - level) / (2 * len(folds) * max(len(self.classes(test)), 1))
            for name, size in after.items():
                sides = [(before.get(name, WeightMoments(0, 0)), train), (size, test)]
                shares = [own.weight / counts.total for own, counts in sides]
                if max(shares) < _SHIFT * min(shares) or not max(shares):
                    continue
                if _chance_of_gap(sides[:: 1 if shares[0] > shares[1] else -1], evidence) <= bar:
                    where = f" of fold {number}" if evidence.is_folds else ""
                    trained, tested = (fraction(own.weight, counts.total) for own, counts in sides)
                    yield note(
                        "class-shift",
                        f"The {name} is {shares[0]:.1%} of the training rows{where} ({trained}) "
                        f"and {shares[1]:.1%} of the test rows ({tested}). Precision, accuracy and "
                        "cost follow the test rows' shares: check that those are real.",
                    )
                    return


def holds_one_class(counts: ConfusionCounts) -> bool:
    return sum(own.positives > 0 for own in per_class(counts)) < 2


def _chance_of_gap(sides: list[tuple[WeightMoments, ConfusionCounts]], evidence: Evidence) -> float:
    """Fisher's p that the first side's share is the higher. Labels may go by whole groups."""
    (high, first), (low, second) = sides
    weights = high.weight, low.weight, first.total - high.weight, second.total - low.weight
    rest = first.squares.total - high.squares, second.squares.total - low.squares
    layers = (
        Table(*(max(n, 0) for n in own)) for own in (weights, (high.squares, low.squares, *rest))
    )
    return skill_p(
        [weigh(next(layers), next(layers)).with_design_effect(evidence.design.cluster_size)]
    )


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
            totals = evidence.design.group_totals(index, [agreement(cells_of(f)) for f in folds])
            p = max(p, t_test(totals, evidence.design.fold_means))
        if evidence.is_grouped and p < smallest:
            pooled = pool(folds, repeats)
            effect = effect_on(YOUDEN.ratio, pooled, evidence.design.against_rest(index, pooled))
            if any(has_few_misses(t.with_design_effect(effect)) for t in weighted_tables(pooled)):
                p = max(p, skill_p([t.with_design_effect(effect) for t in tables], repeats))
        smallest = min(smallest, p)
    return min(smallest * len(classes), 1.0)


def sign_tests(counts: ConfusionCounts, prices: Sequence[float], effect: float) -> list[float]:
    """Against always giving each class. With a design effect, only where errors are few."""
    tables = [table.with_design_effect(effect) for table in weighted_tables(counts)]
    return [p if has_few_misses(t) else 0 for p, t in zip(baseline_ps(tables, prices), tables)]


def has_few_misses(table: WeightedTable) -> bool:
    return table.moments(["fn"]).effective_size < _FEW_ERRORS


def effect_on(ratio: Ratio, counts: ConfusionCounts, design: Design) -> float:
    """The design effect, without the allowance for few groups, which the t test makes."""
    assert isinstance(counts, Counts)
    return design.effect(
        TableInfluence(ratio, weighted_table(counts), ((), ()), list, design.repeats), None
    )


def describe_tests(evidence: Evidence, skill: str, baselines: str) -> list[str]:
    """`skill` says what is set against the truth, and `baselines` names the second test."""
    has_folds = evidence.design.has_folds
    test = "Fisher's exact test (1935)"
    if has_folds:
        test = "Cochran, Mantel and Haenszel's test within the folds (Mantel and Haenszel, 1959)"
    sentences = [f"Skill was tested by {test}{skill}, and {baselines}. Both are one-sided."]
    if not is_even(
        evidence.counts.sample if isinstance(evidence.counts, Counts) else evidence.counts
    ):
        sentences.append(
            "We adapt the tests of skill and of the baselines to weights, by taking each weighted "
            "count as a Gamma."
        )
    if evidence.is_grouped:
        sentences.append(
            "Each claim must also hold by a t test on the groups' totals and, where errors are "
            "few, on "
            "counts that are divided by the design effect."
        )
    if has_folds:
        sentences.append(
            "As folds share training rows, we ask each p-value to be under a fifth of 1 - level, "
            "and not the usual half."
        )
    return sentences


def load_total(value: float) -> float:
    if isinstance(value, bool) or not 0 <= value <= MAX_COUNT**3:
        raise ValueError("a count is out of range")
    return value


def _paired_saving(costs: Pricing | None) -> Saving | None:
    saving = cost_metrics(costs)[1] if costs else None
    return saving if isinstance(saving, Saving) else None
