"""Free text in a feature table: which columns hold it, and its words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import category, normalize

from .._inputs.containers import (
    column_cells,
    is_array,
    is_sparse,
    plain,
    row_count,
    shape_of,
    unboxed,
)
from .samples import SampleColumn, glimpse

_SAMPLE_ROWS, _SAMPLE_COLUMNS = 100, 1000
_LEAST_WORDS = 3
# Scripts that put no space between words: Thai and Lao, Burmese, Khmer, kana and Han.
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x9FFF))

# Stands for X itself, where X is one text a row.
_WHOLE_ROW = (-1, None)


class _Spacing(dict[int, str]):
    """For `str.translate`: punctuation becomes a space, and a symbol a word of its own."""

    def __missing__(self, code: int) -> str:
        character, kind = chr(code), category(chr(code))[0]
        if kind in "PZC":
            character = " "
        elif kind == "S" or any(low <= code <= high for low, high in _UNSPACED):
            character = f" {character} "
        self[code] = character
        return character


_SPACING = _Spacing()


def words(text: str) -> list[str]:
    """The words, whatever their case, spacing, punctuation or Unicode form."""
    return normalize("NFKC", text).casefold().translate(_SPACING).split()


def text_columns(X: Any, *, is_declared: bool = False) -> list[SampleColumn]:
    """The columns of free text. With `is_declared`, any strings will do if none looks like it."""
    if is_array(X) or is_sparse(X) or len(shape_of(X) or ()) > 2 or not row_count(X):
        return []
    some, columns = glimpse(X, _SAMPLE_ROWS, _SAMPLE_COLUMNS)
    texts = {c: list(filter(None, _read(some, c))) for c in columns or [_WHOLE_ROW]}
    found = [column for column, own in texts.items() if _are_sentences(own)]
    if len(columns) > 1:
        found = [column for column in found if _are_varied(_read(X, column))]
    return found or [column for column, own in texts.items() if is_declared and own]


def read_texts(X: Any, columns: Sequence[SampleColumn]) -> list[str]:
    """Each row's text, from all these columns."""
    if len(columns) == 1:
        return _read(X, columns[0])
    return [" ".join(filter(None, row)) for row in zip(*(_read(X, c) for c in columns))]


def _read(X: Any, column: SampleColumn) -> list[str]:
    """A column's strings, with an empty one for every other cell."""
    if column == _WHOLE_ROW:
        cells = unboxed(X)
    elif (cells := column_cells(X, *column)) is None:
        cells = (_cell(plain(row), *column) for row in unboxed(X))
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _cell(row: Any, position: int, name: Any) -> Any:
    if isinstance(row, Mapping):
        return row.get(name)
    return row[position] if isinstance(row, (list, tuple)) and position < len(row) else row


def _are_sentences(texts: Sequence[str]) -> bool:
    """Ids, paths and dates have no spaces, or few words of letters."""
    spaced = (text[:200] for text in texts if " " in text or not text.isascii())
    wordy = sum(sum(map(str.isalpha, words(text))) >= _LEAST_WORDS for text in spaced)
    return wordy > len(texts) / 3


def _are_varied(cells: Sequence[str]) -> bool:
    """Beside other columns, text that mostly repeats is a category, such as a job title."""
    texts = list(filter(None, cells))
    return len(set(texts)) >= len(texts) / 2
