"""Cost and saving as means of what each row costs, for a column of prices or a matrix."""

from __future__ import annotations

from functools import partial
from math import fsum, inf, sqrt
from operator import sub
from typing import NamedTuple

from .._numerics.distributions import normal_tail
from .._numerics.formulas import Pair
from .._numerics.influence import LOWER, Influence, Pull
from .._numerics.limits import Cells
from .._numerics.vectors import Vector, combined
from .._render import figures
from .._render.figures import counted
from .._sampling.design import PseudoTerms
from .._sampling.evidence import Evidence, Settings
from ..counts.confusion import ConfusionCounts, rows_right
from ..intervals import Method
from .metric import POSITIVE, CountMetric, RuleCounts, Side, classes_of


class Rule(NamedTuple):
    """A trivial rule, with its total cost on the rows at hand."""

    total: float
    # The class number that it always gives; or None for the rule that goes by each row's prices.
    answer: int | None


class _PricedMean(CountMetric):
    """A mean over rows of an amount of money. One dear error may be missing from the sample."""

    is_money = True

    def dear_errors(self, evidence: Evidence) -> list[float]:
        """By stratum, the price of a pseudo-observation times its weight."""
        raise NotImplementedError

    def counts_beside(self, counts: ConfusionCounts) -> str:
        if not counts.is_weighted and (plain := self.plain_fraction(counts)):
            return figures.fraction(*plain)
        return counted(counts.rows.total - rows_right(counts.rows), "error")

    def side(self, evidence: Evidence) -> Side:
        influence = evidence.design.by_row(self.influence(evidence))
        sign = 1 if self.lower_is_better else -1
        pseudo = [(0.0, sign * reach) for reach in influence.reach]
        return Side(self.value(evidence), influence, pseudo, evidence.right_rows, evidence=evidence)


class MeanCost(_PricedMean):
    name, title, bounds, lower_is_better = "cost", "cost per row", POSITIVE, True

    def total(self, counts: RuleCounts) -> float:
        raise NotImplementedError

    def rules(self, evidence: Evidence) -> list[Rule]:
        """The trivial rules that could be the cheapest, with the cheapest first."""
        raise NotImplementedError

    def row_costs(self, evidence: Evidence, rule: Rule | None = None) -> list[Vector]:
        """By stratum, what each row costs the model, or a rule."""
        raise NotImplementedError

    def savings(self, evidence: Evidence, rule: Rule) -> list[Vector]:
        strata = zip(self.row_costs(evidence, rule), self.row_costs(evidence))
        return [combined(sub, *pair) for pair in strata]

    def fraction(self, counts: RuleCounts) -> Pair:
        return self.total(counts), fsum(own.positives for own in classes_of(counts))

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)

    def amounts(self, evidence: Evidence, rule: Rule | None) -> list[Vector]:
        return self.savings(evidence, rule) if rule else self.row_costs(evidence)

    def cells(self, evidence: Evidence, rule: Rule | None) -> list[Cells]:
        """The influence on the cost, or on the saving over a rule."""
        return evidence.design.cells_of_mean(self.amounts(evidence, rule), sqrt(evidence.repeats))

    def pulls(self, evidence: Evidence, rule: Rule | None) -> tuple[Pull, Pull]:
        """The pseudo-errors of the cost, or of the saving over a rule."""
        error = Pull(max(self.dear_errors(evidence)) / evidence.counts.total)
        return error if rule else Pull(0), error

    def influence(
        self, evidence: Evidence, design_effect: float = 1, rule: Rule | None = None
    ) -> Influence:
        """With a rule, the influence on the saving over it."""
        down, up = (p._replace(move=p.move * design_effect) for p in self.pulls(evidence, rule))
        weight, total = evidence.counts.total, self.total(evidence.counts)
        dear_errors = self.dear_errors(evidence)
        return Influence(
            (rule.total - total if rule else total) / weight,
            lambda: evidence.design.deviations(self.amounts(evidence, rule)),
            [price / weight / evidence.repeats for price in dear_errors],
            (down, up),
            cells=partial(self.cells, evidence, rule),
        )

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return Method(
            "matched Gamma ratio",
            "a Gamma interval for a weighted sum, after Fay and Feuer (1997)",
            "we take the rows' own variance in place of Poisson's, and a dear error in place of "
            f"the largest weight{self.unseen_errors(evidence)}",
        )

    def unseen_errors(self, evidence: Evidence) -> str:
        """The end of a method's sentence, on how the dear error was priced."""
        return ""


class Saving(_PricedMean):
    """The cheapest trivial rule's cost per row, less the model's: a paired difference."""

    name, title, bounds = "saving", "saving per row", (-inf, inf)

    def __init__(self, cost: MeanCost) -> None:
        self.cost = cost

    def dear_errors(self, evidence: Evidence) -> list[float]:
        return self.cost.dear_errors(evidence)

    def pseudo_terms(self, first: Side, second: Side) -> PseudoTerms:
        """The rule cancels, and leaves the second side's cost less the first's."""
        return self.cost.pseudo_terms(second, first)

    def paired_method(self, evidence: Evidence) -> Method:
        return self.cost.paired_method(evidence)

    def value(self, evidence: Evidence) -> float:
        counts = evidence.counts
        return (self.cost.rules(evidence)[0].total - self.cost.total(counts)) / counts.total

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        return self.cost.influence(evidence, design_effect, self.cost.rules(evidence)[0])

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return Method(
            "paired Wald",
            "Wald's interval for the paired difference in cost from each trivial rule",
            "each limit is taken after one dear error by the side that it speaks against"
            + self.cost.unseen_errors(evidence),
        )

    def _against_each(self, evidence: Evidence, design_effect: float) -> list[Influence]:
        return [
            self.cost.influence(evidence, design_effect, rule) for rule in self.cost.rules(evidence)
        ]

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """The rule that looks cheapest may not be, so each limit is the least against any."""
        effect = design_effect or self.design_effect(evidence, settings.level)
        low, high = zip(
            *(
                evidence.design.limits(saving, self.bounds, settings.level, effect)
                for saving in self._against_each(evidence, effect)
            )
        )
        return min(low), min(high)

    def p_value(self, evidence: Evidence, level: float) -> float:
        """One-sided, that the model is cheaper than every rule. It agrees with the limits."""
        design, effect = evidence.design, self.design_effect(evidence, level)
        tilted = (
            s.tilted(LOWER, design.variance(s), effect)
            for s in self._against_each(evidence, effect)
        )
        found = (normal_tail(mean / sqrt(v.total)) if v.total else 1.0 for mean, v in tilted)
        return max(*found, design.least_p)
