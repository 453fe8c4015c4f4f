"""Numbers as people read them."""

from __future__ import annotations

from collections.abc import Sequence
from math import isinf, isnan

UNDEFINED = "undefined"


def ratio(value: float, digits: int = 3) -> str:
    """Three decimals, or more where rounding would claim exactly none or all."""
    if isnan(value):
        return UNDEFINED
    if abs(value - (nearest := round(value, 0))) < 5e-13 and digits < 12:  # rounding noise
        value = nearest
    while round(abs(value), digits) in (0, 1) and abs(value) not in (0, 1) and digits < 12:
        digits += 1
    return f"{round(value, digits) + 0.0:,.{digits}f}"


def span(low: float, high: float) -> str:
    """An interval, with enough decimals to tell its ends apart."""
    if isnan(low):
        return UNDEFINED
    digits = next((d for d in range(3, 13) if round(low, d) != round(high, d)), 3)
    return f"{ratio(low, digits)} to {ratio(high, digits)}"


def tally(count: float) -> str:
    """A count. Expected and averaged counts keep a decimal while they are small."""
    if round(count, 9) % 1 == 0 or count >= 1000:
        return f"{round(count):,}"
    return f"{count:.1f}" if count >= 0.1 else f"{count:.1g}"


def fraction(numerator: float, denominator: float) -> str:
    return f"{amount(numerator)}/{amount(denominator)}"


def amount(value: float) -> str:
    """A cost or other quantity: whole, or to three significant digits."""
    if isinf(value) or isnan(value):
        return str(value)
    return f"{round(value):,}" if abs(value) >= 100 else f"{value:.3g}"


def threshold(value: float) -> str:
    """In full, as any rounding would flag other rows than the threshold does, on some data."""
    return repr(float(value)).removesuffix(".0")


def percent(share: float) -> str:
    return f"{share * 100:.10g}%"


def p_value(p: float) -> str:
    return "p<0.0001" if p < 0.0001 else f"p={p:.2g}"


def counted(count: float, noun: str, plural: str = "") -> str:
    """A count with its noun."""
    return f"{tally(count)} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def opened(clause: str) -> str:
    """As a sentence's opening. `capitalize` would lower the rest."""
    return clause[:1].upper() + clause[1:]
