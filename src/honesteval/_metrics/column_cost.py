"""Cost per row, with a price for each row."""

from __future__ import annotations

from itertools import starmap
from operator import attrgetter

from .._numerics.influence import Pull
from .._numerics.ranks import flipped
from .._numerics.vectors import Vector, linear, masked, sum_of_squares, total
from .._sampling.design import Leaning, PseudoTerms
from .._sampling.evidence import Evidence
from ..counts.two_classes import Counts
from ..intervals import Method
from .count_ratios import as_counts
from .mean_cost import MeanCost, Rule
from .metric import RuleCounts, Side, disputed_rows
from .unseen_errors import Danger, danger, exposed_rows, stakes_of, typical_errors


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
        stakes = stakes_of(evidence)
        typical = typical_errors(stakes, evidence.right_rows) if stakes.has_chances else ()
        # Where an error cannot happen on these rows, it still might on others.
        return list(map(max, typical or stakes.dearest, stakes.average))

    def pulls(self, evidence: Evidence, rule: Rule | None) -> tuple[Pull, Pull]:
        if rule is None:
            return super().pulls(evidence, rule)
        right = evidence.right_rows
        if rule.answer is None:
            by_rule = evidence.by_price.right_rows
        else:
            by_rule = [bytes([c != rule.answer]) * len(rows) for c, rows in enumerate(right)]
        stakes = stakes_of(evidence)
        return (
            _pull(danger(stakes, right, by_rule), evidence),
            _pull(danger(stakes, by_rule, right), evidence),
        )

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
    amount, excess = danger(stakes, side.right, rival.right)
    variance = (amount**2 + excess / repeats) / (side.evidence.counts.total * repeats) ** 2
    if not stakes.has_chances:
        return Leaning(variance)
    lost, saved = (
        list(starmap(stakes.seen, enumerate(exposed_rows(first.right, second.right))))
        for first, second in ((side, rival), (rival, side))
    )
    if not (squares := sum(map(sum_of_squares, saved))):
        return Leaning(variance)
    share = squares / (squares + sum(map(sum_of_squares, lost)))
    return Leaning(variance, share, sum(map(total, saved)) ** 2 / squares / repeats)


def _priced(counts: RuleCounts) -> Counts:
    priced = as_counts(counts).priced
    assert priced is not None
    return priced
