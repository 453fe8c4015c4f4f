"""Whether a figure holds, fails, or stands in the list of known shortfalls."""

import json
from dataclasses import asdict
from math import hypot, inf
from pathlib import Path

from scipy.special import ndtri

from .figures import Figure

SHORTFALLS = Path(__file__).with_name("shortfalls.jsonl")

HOLDS = "holds"
FAILS = "FAILS"
LISTED = "known shortfall"
WORSE = "FAILS: worse than listed"
MENDED = "holds, though listed"
TOO_FEW = "too few runs to tell"
NO_BOUND = "no bound"
WORST_FIRST = (WORSE, FAILS, LISTED, TOO_FEW, MENDED, HOLDS, NO_BOUND)

# One-sided risks. A run has thousands of figures, so it takes more to fail one than to doubt it.
DOUBT, PROOF = 0.05, 0.002
# To hold, a figure must also rule out a gross miss: one of this size, or for a rate, half as many
# faults again as the bound allows, if that is less.
GROSS_MISS = 0.1


def excess(figure, low, high):
    """How far the whole of this range is past the figure's bounds. It is negative inside them."""
    under = -inf if figure.least is None else figure.least - high
    over = -inf if figure.most is None else low - figure.most
    return max(under, over)


def _holds(figure):
    low, high = figure.limits(DOUBT)
    gross = GROSS_MISS
    if figure.is_rate:
        allowed = figure.most if figure.least is None else 1 - figure.least
        gross = min(gross, allowed / 2)
    return excess(figure, figure.value, figure.value) <= 0 and excess(figure, high, low) <= gross


def _is_worse(figure, listed, risk):
    """The listed figure had luck of its own, so both margins count."""
    low, high = figure.limits(risk)
    is_too_low = listed.least is not None and listed.value < listed.least
    if is_too_low or figure.most is None:
        fall, margin = listed.value - figure.value, high - figure.value
    else:
        fall, margin = figure.value - listed.value, figure.value - low
    return fall > hypot(margin, ndtri(risk) * listed.error) + 1e-9


def verdict(figure, shortfalls, risk=PROOF):
    if figure.least is None and figure.most is None:
        return NO_BOUND
    listed = shortfalls.get(figure.key)
    if _holds(figure):
        return MENDED if listed else HOLDS
    if listed:
        return WORSE if _is_worse(figure, listed, risk) else LISTED
    is_exact_miss = figure.runs is None
    return FAILS if is_exact_miss or excess(figure, *figure.limits(risk)) > 0 else TOO_FEW


def read_figures(path):
    records = (json.loads(line) for line in Path(path).read_text().splitlines() if line.strip())
    return [Figure(**{k: v for k, v in record.items() if k != "verdict"}) for record in records]


def as_json(figure, shortfalls):
    return json.dumps({"verdict": verdict(figure, shortfalls)} | asdict(figure))
