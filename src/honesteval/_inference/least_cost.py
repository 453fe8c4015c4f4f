"""Each row's answer of least expected cost, and whether it would beat the answers given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from .._metrics.cost import cost_per_row
from .._render.figures import amount, counted
from .._sampling.evidence import of_rows
from .._sampling.predictions import Predictions
from .._tasks.registry import loss_of
from ..costs import Pricing
from ..errors import InputError
from ..findings import Finding, note
from .differences import Rival, difference
from .estimates import Estimates

# A saving under this share of the cost is not worth a note.
_LEAST_SAVING = 0.05
# Of a larger report, a sample is tried. A matrix is held to this many rows times prices.
_MOST_ROWS = 20_000
_MOST_TERMS = 50_000


def is_cheapest(threshold: object) -> bool:
    return isinstance(threshold, str) and threshold == "cheapest"


def prices_to_decide_by(costs: Pricing | None, rows: Predictions) -> Pricing:
    if costs is None:
        raise InputError('threshold="cheapest" needs prices. Pass costs=.')
    if rows.prevalence is not None:
        raise InputError(
            'threshold="cheapest" takes the probabilities at their word, but with prevalence= '
            "they may be for another share of positives. Use a tuned threshold."
        )
    return costs


def answered_cheapest(rows: Predictions, costs: Pricing | None, name: str) -> Predictions:
    """For `threshold="cheapest"`. `name` is the argument that gave the scores."""
    rows.classes.check_one_label('threshold="cheapest"')
    costs = prices_to_decide_by(costs, rows)
    if not rows.scored.is_probability():
        raise InputError(
            f'threshold="cheapest" needs probabilities, and {name} holds other scores. Give '
            "chances from 0 to 1, which in a table sum to 1 in each row. If they are logits, apply "
            "the sigmoid or softmax first."
        )
    return with_cheapest_answers(rows, costs)


def with_cheapest_answers(rows: Predictions, costs: Pricing) -> Predictions:
    """The same rows, answered from their scores, which must be probabilities."""
    columns = rows.miss_prices, rows.alarm_prices
    answers = costs.cheapest_numbers(rows.scores, rows.classes.numbered, columns)
    answered = replace(rows, predicted=answers, invalid=None)
    if "ranks" in vars(rows):  # sorting is the slow step
        vars(answered)["ranks"] = rows.ranks
    return answered


def of_costly_answers(estimates: Estimates) -> Iterator[Finding]:
    """For the prices that no single threshold can follow: a column or a matrix."""
    evidence, settings, costs = estimates.evidence, estimates.settings, estimates.settings.costs
    if not costs or costs.is_fixed:
        return
    # At another prevalence, it is not known which share the probabilities are for.
    if evidence.is_folds or evidence.prevalence or len(evidence.parts) != 1 or not evidence.scored:
        return
    given = _sample(evidence.parts[0], costs)
    if not given.scored.is_probability():
        return
    cheapest = with_cheapest_answers(given, costs)
    paid, least = (loss_of(rows.counts, costs) for rows in (given, cheapest))
    if least >= paid * (1 - _LEAST_SAVING):
        return
    sides = (Estimates(of_rows(replace(own, scores=None)), settings) for own in (cheapest, given))
    if difference(*(Rival(own, cost_per_row(costs)) for own in sides)).first_leads(settings.level):
        which = "these" if given is evidence.parts[0] else "a sample of"
        yield note(
            "costly-answers",
            f"On {which} {counted(len(given), 'row')} the answers cost {amount(paid)}, and those "
            f"of least expected cost would cost {amount(least)}. Decide by costs.cheapest"
            '(probabilities), or pass threshold="cheapest".',
        )


def _sample(rows: Predictions, costs: Pricing) -> Predictions:
    terms = costs.terms_per_row(len(rows.classes.numbered))
    size = min(_MOST_ROWS, _MOST_TERMS // terms + 1)
    if len(rows) <= size:
        return rows
    return rows.take(sorted(Random(0).sample(range(len(rows)), size)))
