"""Benchmarks that record only whether each answer was right."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import Any

from .._metrics.metric import RuleCounts
from .._metrics.row_ratios import SHARE_RIGHT, pseudo_weight, right_and_wrong
from .._numerics.clusters import Form
from .._numerics.significance import t_test
from .._numerics.weights import chance_behind
from .._render.figures import counted, tally
from .._sampling.evidence import Evidence, Settings
from .._sampling.marks import RowsWithChances, read_chance
from ..costs import Pricing
from ..counts.confusion import ConfusionCounts
from ..counts.right_wrong import RightWrong
from ..counts.two_classes import make_counts
from ..findings import Finding, note
from .headlines import right_and_wrong_cases, weighted_first
from .single_label import load_total
from .task import Task, TrainAndTest
from .trivial_rules import Baselines, ListedRules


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

    def load_counts(self, data: Mapping[str, Any]) -> RightWrong | None:
        if "chance" not in data:
            return None
        layers = [data, data["rows"], data["squares"]] if "rows" in data else [data]
        cells = ([load_total(own["right"]), 0, load_total(own["wrong"]), 0] for own in layers)
        return RightWrong(make_counts(*cells), read_chance(data["chance"]))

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
        right, wrong = right_and_wrong(counts, effect)
        wrong = wrong.plus(max(wrong.typical, pseudo_weight(counts) * effect))
        # Unequal chances have thinner tails than their mean has (Hoeffding, 1956).
        p = chance_behind(right, wrong, chance / (1 - chance))
        if design.is_grouped and (rows := _with_chances(evidence)):
            p = max(p, t_test(rows.leads_over_chance()))
        elif design.is_grouped:
            p = max(p, t_test(design.clusters[-1].totals(Form(tp=1, total=-chance))))
        return p

    def baseline_p(self, evidence: Evidence, settings: Settings) -> float:
        return self.skill_p(evidence)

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
        right = _marks(counts).right
        return right_and_wrong_cases(counts, right, counts.total - right)

    def untestable(self, evidence: Evidence, criterion: str) -> str:
        if self.has_trivial_rules(evidence.counts):
            return ""
        return (
            f"{self.achieves(evidence.counts).capitalize()}. Skill is not tested, as no chance "
            "level was given."
        )

    def sample_findings(self, evidence: Evidence, settings: Settings) -> Iterator[Finding]:
        if not self.has_trivial_rules(evidence.counts):
            yield note(
                "no-chance",
                "To test for skill, give a trivial rule's accuracy as chance=, such as 0.25 for "
                "four choices, or a column with each row's own.",
            )


def _with_chances(evidence: Evidence) -> RowsWithChances | None:
    return next((part for part in evidence.parts if isinstance(part, RowsWithChances)), None)


def _marks(counts: RuleCounts) -> RightWrong:
    assert isinstance(counts, RightWrong)
    return counts


RIGHT_OR_WRONG = RightOrWrong()
