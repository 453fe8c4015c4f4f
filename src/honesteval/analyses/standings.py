"""Who wins, who is ruled out, and how far each model is from the reference."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from math import comb, inf, isnan

from .._assessment.metric import Metric
from .._figures import percent
from .._inputs.arguments import read_choice
from ..intervals import Estimate
from ..scores.differences import Difference

# One model minus another, by their names.
Paired = Callable[[str, str], Difference]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Standings:
    """What the differences between some models decide."""

    metric: str
    measure: Metric
    ranked: tuple[str, ...]
    winner: str | None
    contenders: tuple[str, ...]
    over_limit: tuple[str, ...]
    reference: str
    # Whether `against=` named the reference.
    is_reference_named: bool
    difference: Estimate | None
    p_value: float | None
    # Each other model minus the reference.
    paired: Mapping[str, Difference]
    # The leader minus each model that it has yet to be shown to beat.
    open_leads: tuple[Difference, ...]
    _estimates: Mapping[str, Estimate]
    _differences: Mapping[str, Estimate]
    _corrections: tuple[str, ...]


def decide(
    estimates: Mapping[str, Estimate],
    estimate_at: Callable[[str, float], Estimate],
    paired: Paired,
    metric: Metric,
    against: str | None,
    over_limit: tuple[str, ...],
) -> Standings:
    """`estimate_at` gives a model's estimate at another level."""
    (first, second, *_), count, paired = estimates, len(estimates), cache(paired)
    level = estimates[first].level

    def merit(name: str) -> float:
        value = estimates[name].value
        return -inf if isnan(value) else -value if metric.lower_is_better else value

    ranked = sorted(estimates, key=merit, reverse=True)
    winner, contenders = _winner_and_contenders(ranked, paired, level)
    open_leads = tuple(paired(ranked[0], name) for name in contenders[1:] or ranked[1:2])
    if over_limit:
        within_limit = [name for name in ranked if name not in over_limit]
        winner, contenders = None, _winner_and_contenders(within_limit, paired, level)[1]
    reference = second if count == 2 else ranked[0]
    if against is not None:
        reference = read_choice(str(against), "against", estimates)
    pairs = {name: paired(name, reference) for name in estimates if name != reference}
    # Where the rows chose the reference, any pair could have come up.
    claims = comb(count, 2) if against is None else count - 1
    together = level if count == 2 else 1 - (1 - level) / claims
    corrections = [] if count == 2 else [_describe_corrections(against is not None)]
    if len(contenders) > 2:  # of two, one tail of a two-sided interval is already half the error
        wider = 1 - 2 * (1 - level) / len(contenders)
        estimates = dict(estimates) | {
            name: _widened(estimates[name], estimate_at(name, wider), metric, len(contenders))
            for name in contenders
        }
        corrections.append(_describe_widening(level))
    return Standings(
        metric=metric.name,
        measure=metric,
        ranked=tuple(ranked),
        winner=winner,
        contenders=tuple(contenders),
        over_limit=over_limit,
        reference=reference,
        is_reference_named=against is not None,
        difference=paired(first, second).estimate(level) if count == 2 else None,
        p_value=paired(first, second).p_value if count == 2 else None,
        paired=pairs,
        open_leads=open_leads,
        _estimates=estimates,
        _differences={
            name: replace(pair.estimate(together), level=level) for name, pair in pairs.items()
        },
        _corrections=tuple(corrections),
    )


def _winner_and_contenders(
    ranked: list[str], paired: Paired, level: float
) -> tuple[str | None, list[str]]:
    # To beat every other model is one claim, so it needs no correction.
    if all(paired(ranked[0], other).first_leads(level) for other in ranked[:0:-1]):
        return next(iter(ranked), None), ranked[:1]
    # To be ruled out, a model need lose to only one of many.
    strict = 1 - (1 - level) / (len(ranked) - 1)
    return None, [
        name
        for place, name in enumerate(ranked)
        if not any(paired(ahead, name).first_leads(strict) for ahead in ranked[:place])
    ]


def _widened(plain: Estimate, wide: Estimate, metric: Metric, contenders: int) -> Estimate:
    """The leader of several equals was lucky, so each contender's worse limit is moved out."""
    low, high = (plain.low, wide.high) if metric.lower_is_better else (wide.low, plain.high)
    method = f"{plain.method}, widened for {contenders} contenders"
    return replace(plain, low=low, high=high, method=method)


def _describe_corrections(is_planned: bool) -> str:
    pairs = "the pairs with the reference" if is_planned else "all pairs"
    return (
        "A winner must beat every other model, which is one claim and needs no correction (the "
        "intersection-union test of Berger, 1982). The differences' intervals hold together, by "
        f"Bonferroni's correction over {pairs}."
    )


def _describe_widening(level: float) -> str:
    return (
        "The leader of several close models owes some of its lead to luck. So for each model that "
        f"is not ruled out as the best, the limit on its worse side has a tail of "
        f"{percent(1 - level)} divided by the number of such models (Bonferroni's correction)."
    )
