"""The release gate: may this model go out, and if not, why?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import isfinite, isnan
from typing import Any

from .._assessment.assess import Assessment, rival_loss
from .._assessment.groups import too_few_groups
from .._assessment.tables import describe_counts
from .._figures import amount, counted, listed, opened, p_value, percent, ratio, span
from .._inputs.arguments import quote, quote_all, to_number
from .._text import Block, Heading, Paragraph
from ..errors import InputError
from ..findings import CODES, only_warnings
from ..result import Answer


@dataclass(frozen=True, kw_only=True)
class Condition:
    """One thing that a `Gate` asks.

    Attributes:
        name: "skill", "baselines", "warnings", "goal-missed", a warning's code or a metric's name.
        is_met: Whether the rows show it.
        sentence: The reason, with its figures.
    """

    name: str
    is_met: bool
    sentence: str


@dataclass(frozen=True, repr=False)
class Gate(Answer):
    """What `passes` returns. It is true if every condition is met, and prints the reasons.

    Attributes:
        conditions: Each `Condition`, with those that fail first.
        failed: The names of those that fail.
    """

    conditions: tuple[Condition, ...]

    @property
    def failed(self) -> tuple[str, ...]:
        return tuple(condition.name for condition in self.conditions if not condition.is_met)

    def __bool__(self) -> bool:
        return not self.failed

    def __repr__(self) -> str:
        # Test runners shorten a long repr, so the first line names every failure.
        opening = "Passes." if self else f"Does not pass: {', '.join(dict.fromkeys(self.failed))}."
        return "\n".join([opening, *self._reasons("met")])

    def _reasons(self, met: str) -> Iterator[str]:
        for condition in self.conditions:
            yield f"{met if condition.is_met else 'NOT MET'}: {condition.sentence}"

    def _blocks(self) -> list[Block]:
        reasons = map(Paragraph, self._reasons("Met"))
        if self:
            return [Heading("Release gate: passed"), *reasons]
        failure = (
            f"The release gate is not passed. Not met: {listed([*dict.fromkeys(self.failed)])}."
        )
        return [Heading("Release gate: not passed"), Paragraph(failure, is_warning=True), *reasons]


def gate_of(result: Assessment, bars: Iterable[tuple[object, object]], allow: object) -> Gate:
    allowed = _read_allowed(allow, result)
    on_bars = [_on_bar(result, name, bar) for name, bar in bars]
    bars_decide = on_bars and not result.estimates.task.has_trivial_rules(result.counts)
    conditions = [
        *_on_warnings(result, allowed),
        *_on_goal(result, "goal-missed" in allowed),
        *(() if bars_decide else _on_verdict(result)),
        *on_bars,
    ]
    return Gate(tuple(sorted(conditions, key=lambda condition: condition.is_met)))


def read_bars(bars: object, by_keyword: Mapping[str, float]) -> list[tuple[object, object]]:
    if not isinstance(bars, Mapping | None):
        raise InputError(f"bars is {quote(bars)}; name each metric, as in passes(recall=0.8).")
    return [*(bars or {}).items(), *by_keyword.items()]


def _read_allowed(allow: Any, result: Assessment) -> list[str]:
    codes = [allow] if isinstance(allow, str) or not isinstance(allow, Iterable) else list(allow)
    known = sorted({*CODES, *(finding.code for finding in result.findings)})
    for code in codes:
        if not isinstance(code, str) or code not in known:
            raise InputError(
                f"allow holds {quote(code)}, which is no finding's code. Choose from "
                f"{quote_all(known, len(known))}."
            )
    return codes


def _on_warnings(result: Assessment, allowed: list[str]) -> Iterator[Condition]:
    warnings = only_warnings(result.findings)
    if not warnings:
        yield Condition(name="warnings", is_met=True, sentence="Its report has no warning.")
    for finding in warnings:
        is_allowed = finding.code in allowed
        sentence = f"The warning {finding.code} is allowed." if is_allowed else str(finding)
        yield Condition(name=finding.code, is_met=is_allowed, sentence=sentence)


def _on_goal(result: Assessment, is_allowed: bool) -> Iterator[Condition]:
    """A tuned threshold often misses its limit by luck, so only a miss beyond chance counts."""
    goal = result.estimates.settings.goal
    if goal and (breach := goal.breach(result.estimates)):
        sentence = (
            f"The goal was {goal.describe()}. It is missed by too much to be luck"
            f"{', which is allowed' * is_allowed}: {breach}."
        )
        yield Condition(name="goal-missed", is_met=is_allowed, sentence=sentence)


def _on_verdict(result: Assessment) -> Iterator[Condition]:
    verdict, achieves = result.verdict, result.estimates.task.achieves(result.counts)
    sentence = verdict.sentence
    if verdict.has_skill:
        sentence = f"It beats guessing: {achieves} (one-sided {p_value(verdict.skill_p)})."
    elif not result.estimates.task.has_trivial_rules(result.counts):
        sentence += " Give chance=, or a bar, as in passes(accuracy=0.9)."
    yield Condition(name="skill", is_met=verdict.has_skill, sentence=sentence)
    if result.costs:
        task, counts, costs = result.estimates.task, result.counts, result.costs
        cost, rival = task.loss(counts, costs), rival_loss(result.estimates, result.baselines)
        claim = "Its saving is too large to be luck"
        if not verdict.beats_baselines:
            claim = "Its saving could be luck" if cost < rival else "It saves nothing"
        over = "" if counts.is_weighted else f" over {counted(counts.total, 'row')}"
        yield Condition(
            name="baselines",
            is_met=verdict.beats_baselines,
            sentence=(
                f"{claim}: it costs {amount(cost)}{over}, against {amount(rival)} for the best "
                f"trivial rule, which is to {task.cheapest_rule(counts, costs, result.baselines)}."
            ),
        )


def _on_bar(result: Assessment, name: object, given: object) -> Condition:
    metric, bar = result.estimates.metric(name), to_number(given)
    lowest, highest = metric.bounds
    # A cost may be barred at any height, but a share over 1 is a percentage by mistake.
    if not isfinite(bar) or bar < lowest or (bar > highest and metric.name != "cost"):
        raise InputError(
            f"The bar for {metric.name} is {quote(given)}; give a finite number on its own scale, "
            f"which runs from {lowest:g} to {highest:g}."
        )
    estimate = result.estimates.measure(metric)
    if metric.lower_is_better:
        side, is_met, is_seen = "at most", estimate.high <= bar, estimate.value <= bar
    else:
        side, is_met, is_seen = "at least", estimate.low >= bar, estimate.value >= bar
    too_few = too_few_groups(result.estimates)
    is_met = is_met and not too_few
    sentence = (
        f"{opened(metric.title)} is {'' if is_met else 'not '}shown to be "
        f"{side} {bar:g}: it is {ratio(estimate.value)} ({describe_counts(metric, result.counts)}; "
        f"{percent(estimate.level)} interval {span(estimate.low, estimate.high)})."
    )
    if too_few:
        sentence += f" {too_few}"
    elif is_seen and not is_met and not isnan(estimate.low):
        sentence += " It meets the bar here, but that could be luck. More test rows could show it."
    return Condition(name=metric.name, is_met=is_met, sentence=sentence)
