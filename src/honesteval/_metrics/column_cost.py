"""Cost per row, with a price for each row."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import starmap
from operator import attrgetter

from .._numerics.influence import Pull
from .._numerics.limits import Cells, variance_of
from .._numerics.ranks import flipped
from .._numerics.vectors import Vector, linear, masked, sum_of_squares, total
from .._sampling.design import Leaning, PseudoTerms
from .._sampling.evidence import Evidence
from ..counts.two_classes import Counts
from ..intervals import Method
from .count_ratios import as_counts
from .mean_cost import MeanCost, Rule
from .metric import RuleCounts, Side, disputed_rows
from .unseen_errors import Danger, danger, exposed_rows, stakes_of


class ColumnCost(MeanCost):
    """Two classes, with a price for each row."""

    def total(self, counts: RuleCounts) -> float:
        priced = _priced(counts)
        return priced.fn + priced.fp

    def rules(self, evidence: Evidence) -> list[Rule]:
        priced = _priced(evidence.counts)
        rules = [Rule(priced.positives, 0), Rule(priced.negatives, 1)]
        if not evidence.prices_reveal_class:
            rules.append(Rule(self.total(evidence.by_price.counts), None))
        return sorted(rules, key=attrgetter("total"))

    def row_costs(self, evidence: Evidence, rule: Rule | None = None) -> list[Vector]:
        prices = evidence.prices
        if rule is not None and rule.answer is not None:
            return [linear(own, stratum == rule.answer, 0) for stratum, own in enumerate(prices)]
        right = (evidence if rule is None else evidence.by_price).right_rows
        return list(map(masked, prices, map(flipped, right)))

    def dear_errors(self, evidence: Evidence) -> list[float]:
        return stakes_of(evidence).typical

    def pulls(self, evidence: Evidence, rule: Rule | None) -> tuple[Pull, Pull]:
        if rule is None:
            return super().pulls(evidence, rule)
        stakes = stakes_of(evidence)
        if rule not in stakes.dangers:
            exposures = exposed_rows(evidence.right_rows, _right_rows(rule, evidence))
            stakes.dangers[rule] = danger(stakes, exposures), danger(stakes, exposures[::-1])
        of_model, of_rule = stakes.dangers[rule]
        return _pull(of_model, evidence), _pull(of_rule, evidence)

    def cells(self, evidence: Evidence, rule: Rule | None) -> list[Cells]:
        """Two cells stand for the rows that raise the figure and those that lower it."""
        known = stakes_of(evidence).variances
        if rule not in known:
            known[rule] = variance_of(super().cells(evidence, rule))
        return [Cells((1, -1), known[rule])]

    def pseudo_terms(self, first: Side, second: Side) -> PseudoTerms:
        """Each limit allows for the errors that would move the difference toward it."""
        if not (first.evidence and second.evidence):
            return super().pseudo_terms(first, second)
        leanings = _leaning(second, first), _leaning(first, second)
        most = max(leaning.variance for leaning in leanings)
        return PseudoTerms(most, disputed=sum(disputed_rows(first, second)), leanings=leanings)

    def unseen_errors(self, evidence: Evidence) -> str:
        if not stakes_of(evidence).has_chances:
            return ""
        return (
            ", and a logistic regression of the label on the score and the price says how dear "
            "the errors are that the sample may lack"
        )

    def paired_method(self, evidence: Evidence) -> Method:
        return Method(
            "paired delta method",
            "a paired t interval on the rows' influence values (the delta method)",
            "each limit adds the variance of one dear error that speaks for it, on the rows where "
            f"the models disagree{self.unseen_errors(evidence)}",
        )


def _right_rows(rule: Rule, evidence: Evidence) -> Sequence[bytes]:
    if rule.answer is None:
        return evidence.by_price.right_rows
    return [bytes([c != rule.answer]) * len(rows) for c, rows in enumerate(evidence.right_rows)]


def _pull(found: Danger, evidence: Evidence) -> Pull:
    """A fraction of a row adds more variance for the same move."""
    if not (square := found.amount**2):
        return Pull(0)
    rows = square / (square + found.excess / evidence.repeats)
    return Pull(found.amount / evidence.counts.total, rows=rows)


def _leaning(side: Side, rival: Side) -> Leaning:
    """For the limit at which a side costs the most, against its rival."""
    assert side.evidence
    stakes, repeats = stakes_of(side.evidence), side.evidence.repeats
    exposures = exposed_rows(side.right, rival.right)
    amount, excess = danger(stakes, exposures)
    variance = (amount**2 + excess / repeats) / (side.evidence.counts.total * repeats) ** 2
    if not stakes.has_chances:
        return Leaning(variance)
    lost, saved = (list(starmap(stakes.seen, enumerate(e))) for e in (exposures, exposures[::-1]))
    if not (squares := sum(map(sum_of_squares, saved))):
        return Leaning(variance)
    share = squares / (squares + sum(map(sum_of_squares, lost)))
    return Leaning(variance, share, sum(map(total, saved)) ** 2 / squares / repeats)


def _priced(counts: RuleCounts) -> Counts:
    priced = as_counts(counts).priced
    assert priced is not None
    return priced
