"""Columns of prices that were filled in from the labels."""

from __future__ import annotations

from collections.abc import Iterator

from .._numerics.ranks import flipped
from .._numerics.vectors import as_list, select
from .._sampling.evidence import Evidence
from .._sampling.predictions import Predictions
from ..costs import are_probabilities, worth_flagging
from ..findings import Finding, note


def revealing_prices(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.prices_reveal_class:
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
    flagged, passed = (as_list(select(rows.scores, side)) for side in (flags, flipped(flags)))
    return flags == bytes(rows.predicted) and max(passed, default=0) >= min(flagged, default=2)
