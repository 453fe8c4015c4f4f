"""What follows from a column or a matrix of prices, and each row's cheapest answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from math import fsum
from random import Random

from .._assessment.class_metrics import as_matrix
from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.metric import as_counts
from .._assessment.multiclass import class_weights
from .._assessment.prices import Prices
from .._assessment.rows import Predictions
from .._assessment.task import loss_of
from .._figures import amount, counted
from .._inputs.labels import Label
from .._stats.vectors import as_list, flagged_rows, flipped
from ..costs import Costs, Pricing, prices_of
from ..counts import ConfusionCounts, make_matrix
from ..errors import InputError
from ..findings import Finding, note
from .differences import Rival, difference
from .price_metrics import ColumnCost, MatrixCost, Saving
from .prices import CostMatrix, are_probabilities, cheapest_columns, without_rows, worth_flagging
from .scored_rows import by_price, prices_reveal_class, scored_of, with_answers
from .vectors import linear, total

# A saving under this share of the cost is not worth a note.
_LEAST_SAVING = 0.05
# Of a larger report, a sample is tried. A matrix is held to this many rows times prices.
_MOST_ROWS = 20_000
_MOST_TERMS = 50_000


class _VaryingPrices(Prices):
    saving: Saving
    lead_test = "each trivial rule by the statistic of the saving's interval"

    def lead_p(self, evidence: Evidence, level: float) -> float:
        return self.saving.p_value(evidence, level)

    def cheapest_answers(self, rows: Predictions) -> Sequence[int]:
        raise NotImplementedError


class _ColumnPrices(_VaryingPrices):
    cost = ColumnCost()
    saving = Saving(cost)

    def __init__(self, costs: Costs) -> None:
        self._costs = costs

    def cheapest_answers(self, rows: Predictions) -> Sequence[int]:
        """A fixed price is a column that holds one value."""
        if self._costs.is_by_row:
            return worth_flagging(rows.scores, rows.miss_prices, rows.alarm_prices)
        miss, alarm = (linear(rows.scores, 0, price) for price in (self._costs.fn, self._costs.fp))
        return worth_flagging(rows.scores, miss, alarm)

    def of_each_answer(self, counts: ConfusionCounts) -> dict[Label, float]:
        priced = as_counts(counts).priced or as_counts(counts)
        return {0: priced.positives, 1: priced.negatives}

    def rules(self, evidence: Evidence) -> dict[str, ConfusionCounts]:
        return {} if prices_reveal_class(evidence) else {"by price": by_price(evidence).counts}

    def findings(self, estimates: Estimates, *, is_segment: bool) -> Iterator[Finding]:
        yield from _revealing_prices(estimates.evidence)
        if not (is_segment or prices_reveal_class(estimates.evidence)):
            yield from _costly_answers(estimates, terms_per_row=1)

    def restated(self, settings: Settings, evidence: Evidence) -> Settings:
        """A segment, or a study's test rows, states the mean of its own prices."""
        costs, goal, parts = self._costs, settings.goal, evidence.parts
        if not parts:
            return settings
        columns = zip(*((part.miss_prices, part.alarm_prices) for part in parts))
        means = [fsum(map(total, folds)) / sum(map(len, parts)) for folds in columns]
        stated = without_rows(costs, means)
        return settings._replace(costs=stated, goal=goal and goal.restated(costs, stated))


class _MatrixPrices(_VaryingPrices):
    def __init__(self, costs: CostMatrix) -> None:
        self._costs, self.cost = costs, MatrixCost(costs)
        self.saving = Saving(self.cost)

    def of_each_answer(self, counts: ConfusionCounts) -> dict[Label, float]:
        return self._costs.of_each_answer(class_weights(counts))

    def cheapest_answers(self, rows: Predictions) -> Sequence[int]:
        return cheapest_columns(self._costs, rows.scores, rows.classes.numbered)

    def rules(self, evidence: Evidence) -> dict[str, ConfusionCounts]:
        """Always the class that is cheapest to give, by the training rows' shares."""
        cells: dict[tuple[Label, Label], float] = defaultdict(float)
        for known, test in zip(evidence.trained or repeat(evidence.counts), evidence.fold_counts):
            sizes, shares = class_weights(test), class_weights(known)
            totals = self._costs.of_each_answer({label: shares.get(label, 0) for label in sizes})
            answer = min(totals, key=totals.__getitem__)
            for true, rows in sizes.items():
                cells[true, answer] += rows / evidence.repeats
        return {"cheapest": make_matrix([cells], as_matrix(evidence.counts).labels)}

    def findings(self, estimates: Estimates, *, is_segment: bool) -> Iterator[Finding]:
        terms = len(self._costs.prices) + len(estimates.evidence.counts.by_label)
        return iter(()) if is_segment else _costly_answers(estimates, terms)


def varying_prices(costs: Pricing) -> _VaryingPrices:
    if isinstance(costs, Costs):
        return _ColumnPrices(costs)
    assert isinstance(costs, CostMatrix)
    return _MatrixPrices(costs)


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
    if not scored_of(rows).is_probability():
        raise InputError(
            f'threshold="cheapest" needs probabilities, and {name} holds other scores. Give '
            "chances from 0 to 1, which in a table sum to 1 in each row. If they are logits, apply "
            "the sigmoid or softmax first."
        )
    return with_cheapest_answers(rows, costs)


def with_cheapest_answers(rows: Predictions, costs: Pricing) -> Predictions:
    """The same rows, answered from their scores, which must be probabilities."""
    return with_answers(rows, varying_prices(costs).cheapest_answers(rows))


def _costly_answers(estimates: Estimates, terms_per_row: int) -> Iterator[Finding]:
    """For the prices that no single threshold can follow: a column or a matrix."""
    evidence, settings, costs = estimates.evidence, estimates.settings, estimates.settings.costs
    assert costs
    # At another prevalence, it is not known which share the probabilities are for.
    if evidence.is_folds or evidence.prevalence or len(evidence.parts) != 1 or not evidence.scored:
        return
    if not evidence.has_predictions:
        return
    given = _sample(evidence.parts[0], terms_per_row)
    if not scored_of(given).is_probability():
        return
    cheapest = with_cheapest_answers(given, costs)
    paid, least = (loss_of(rows.counts, costs) for rows in (given, cheapest))
    if least >= paid * (1 - _LEAST_SAVING):
        return
    sides = (Estimates(of_rows(replace(rows, scores=None)), settings) for rows in (cheapest, given))
    saved = difference(*(Rival(side, prices_of(costs).cost) for side in sides))
    if saved.first_leads(settings.level):
        which = "these" if given is evidence.parts[0] else "a sample of"
        yield note(
            "costly-answers",
            f"On {which} {counted(len(given), 'row')} the answers cost {amount(paid)}, and those "
            f"of least expected cost would cost {amount(least)}. Decide by costs.cheapest"
            '(probabilities), or pass threshold="cheapest".',
        )


def _sample(rows: Predictions, terms_per_row: int) -> Predictions:
    size = min(_MOST_ROWS, _MOST_TERMS // terms_per_row + 1)
    if len(rows) <= size:
        return rows
    return rows.take(sorted(Random(0).sample(range(len(rows)), size)))


def _revealing_prices(evidence: Evidence) -> Iterator[Finding]:
    if not prices_reveal_class(evidence):
        return
    has_leaked = any(map(_answers_by_price, evidence.parts))
    effect = "The answers here go by these prices, so they have seen the labels"
    yield note(
        "revealing-prices",
        "The prices give the class away, as a loss that is 0 on every negative does, so there is "
        f'no rule "by price". {effect if has_leaked else "No answer may go by them either"}. To '
        "decide by prices, give each row what its error would cost, whatever its class.",
        is_warning=has_leaked,
    )


def _answers_by_price(rows: Predictions) -> bool:
    """Whether the answers are those of least expected cost, which no threshold would give."""
    if rows.scores is None or rows.predicted is None or not are_probabilities(rows.scores):
        return False
    flags = worth_flagging(rows.scores, rows.miss_prices, rows.alarm_prices)
    flagged, passed = (as_list(flagged_rows(rows.scores, side)) for side in (flags, flipped(flags)))
    return flags == bytes(rows.predicted) and max(passed, default=0) >= min(flagged, default=2)
