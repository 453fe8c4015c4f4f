"""What every task supplies. No code outside this folder asks which task it has."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label
from .._metrics.cost import cost_metrics
from .._metrics.metric import CountMetric, Metric, RuleCounts
from .._numerics.formulas import Pair
from .._render.blocks import Block, Chart
from .._render.figures import amount, counted, tally
from .._sampling.evidence import Evidence, Settings
from ..costs import Pricing
from ..counts.confusion import ConfusionCounts
from ..counts.two_classes import Counts
from ..errors import UnknownName
from ..findings import Finding
from ..intervals import Estimate
from ..verdict import Verdict
from .trivial_rules import Baselines

# A threshold or a model was fitted on the first counts, and tested on the second.
TrainAndTest = tuple[ConfusionCounts, ConfusionCounts]


class Task:
    """One kind of prediction problem. It holds no state: `task_of` finds it from the counts."""

    # The metrics

    count_metrics: tuple[CountMetric, ...]
    score_metrics: tuple[Metric, ...] = ()
    # Calibrations list these. A report works them out when asked, as it does `further_metrics`.
    losses: tuple[Metric, ...] = ()
    further_metrics: tuple[Metric, ...] = ()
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

    def metrics(self, costs: Pricing | None = None, *, scores: bool = False) -> list[Metric]:
        """The metrics that a report lists."""
        return [*self.count_metrics, *self.priced(costs), *(self.score_metrics if scores else ())]

    def priced(self, costs: Pricing | None) -> Sequence[Metric]:
        return cost_metrics(costs) if costs else ()

    def by_name(self, costs: Pricing | None) -> dict[str, Metric]:
        every = [*self.metrics(costs, scores=True), *self.losses, *self.further_metrics]
        return {key: metric for metric in every for key in (metric.name, *metric.aliases)}

    def find(
        self, name: object, costs: Pricing | None = None, argument: str = "The metric's name"
    ) -> Metric:
        """The metric with this name or alias. A metric stands for itself."""
        if isinstance(name, Metric):
            return name
        by_name = self.by_name(costs)
        if not isinstance(name, str) or name not in by_name:
            raise UnknownName(f"{argument} is {quote(name)}; choose from {quote_all(by_name, 30)}.")
        return by_name[name]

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

    def load_counts(self, data: Mapping[str, Any]) -> ConfusionCounts | None:
        """The reverse; or None, if these are another task's."""
        raise NotImplementedError

    # The two claims

    def baselines(self, folds: Sequence[TrainAndTest], repeats: float = 1) -> Baselines:
        raise NotImplementedError

    def has_trivial_rules(self, counts: ConfusionCounts) -> bool:
        """Without any, neither claim is tested."""
        return True

    def priced_rules(self, evidence: Evidence, costs: Pricing) -> dict[str, ConfusionCounts]:
        """Further trivial rules, which know the prices."""
        return {}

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
        """The model's loss against the best trivial rule's."""
        own, rival = losses
        if not (costs or counts.is_weighted):
            return f"{counted(own, 'error')} against {tally(rival)}"
        return f"{'' if costs else 'errors of weight '}{amount(own)} against {amount(rival)}"

    def rates(self, counts: ConfusionCounts) -> str:
        """A sentence that comes before accuracy, where a task has better figures than that."""
        return ""

    def among_cases(self, counts: ConfusionCounts) -> str:
        """The result in whole cases, for any reader."""
        raise NotImplementedError

    def among_labelled_cases(
        self, counts: ConfusionCounts, positive: Label, negative: Label
    ) -> str:
        """The same, with the classes named by their labels as far as those are known."""
        return self.among_cases(counts)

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
        return f" With {counted(evidence.design.groups, 'group')}, no model could show it."

    def class_tables(
        self, counts: ConfusionCounts, estimates: Mapping[Label, Mapping[str, Estimate]]
    ) -> list[Block]:
        return []

    def charts(self, counts: ConfusionCounts) -> list[Chart]:
        return []

    def segment_sizes(self, counts: ConfusionCounts) -> dict[str, str]:
        """The columns that say how large a segment is."""
        return {"rows": tally(counts.rows.total)}

    def findings(
        self, evidence: Evidence, baselines: Baselines, verdict: Verdict
    ) -> Iterator[Finding]:
        """Findings from the counts alone. It is called only if there are predictions."""
        return iter(())

    def label_findings(self, evidence: Evidence) -> Iterator[Finding]:
        """Findings on the labels themselves, which hold with or without predictions."""
        return iter(())

    def sample_findings(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        """Findings on how the rows were gathered. A segment does not look for them again."""
        return iter(())

    def undefined_findings(self, counts: ConfusionCounts) -> Iterator[Finding]:
        return iter(())

    def class_shift(self, evidence: Evidence, level: float) -> Iterator[Finding]:
        return iter(())

    # How a calibration speaks of its two outcomes, and what to check if scores are reversed.
    calibration_words: CalibrationWords

    def check_direction(self, evidence: Evidence) -> str:
        return "higher means likelier, and that the columns are in the order of labels="


class CalibrationWords(NamedTuple):
    # The event that a score is the chance of, as in "positive" and "positives".
    adjective: str
    plural: str
    too_high: str
    too_low: str
    remedy: str
    remark: str = ""
