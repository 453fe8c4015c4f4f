"""Scores that came as 32-bit or 16-bit floats.

They are widened for arithmetic, and remember their width. A float32 score of 0.7 is 0.69999999,
so a threshold is rounded to that width before it meets them, as NumPy rounds it.
"""

from __future__ import annotations

import struct
import sys
from typing import Any

from .containers import cell_types, is_array

# A width goes by its letter in `struct`.
DOUBLE = "d"
_NARROW = {"float32": "f", "float": "f", "float16": "e", "halffloat": "e"}


class _Widened(list[Any]):
    width: str


def width_of_floats(values: Any) -> str:
    """The width of a column or table, or the one that `widened` noted."""
    if isinstance(values, _Widened):
        return values.width
    if is_array(values) and values.dtype.metadata:
        return str(values.dtype.metadata.get("width", DOUBLE))
    widths = {_NARROW.get(name, DOUBLE) for name in cell_types(values)}
    return widths.pop() if len(widths) == 1 else DOUBLE


def widened(floats: Any, width: str) -> Any:
    """A list or an array of 64-bit floats, noted as having had this width."""
    if width == DOUBLE:
        return floats
    if is_array(floats):
        return floats.view(sys.modules["numpy"].dtype(DOUBLE, metadata={"width": width}))
    noted = _Widened(floats)
    noted.width = width
    return noted


def at_width(threshold: float, width: str) -> float:
    """The nearest float of this width. One that is out of its range stays as it is."""
    if width == DOUBLE:
        return threshold
    try:
        return float(struct.unpack(f"<{width}", struct.pack(f"<{width}", threshold))[0])
    except OverflowError:
        return threshold


def step_below_one(width: str) -> float:
    """The distance between neighbouring floats from 0.5 to 1."""
    return 2.0 ** -{"e": 11, "f": 24, DOUBLE: 53}[width]
