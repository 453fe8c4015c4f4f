"""Free text in a feature table: which columns hold it, and its words."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any
from unicodedata import category, normalize

from .._inputs.columns import has_method, is_missing, plain
from .._inputs.features import column_names, read_column
from .._inputs.tables import row_count, take_rows
from .._numerics.draws import stream
from .samples import fullest_columns, sample

_SAMPLE_ROWS = 100
_MOST_COLUMNS_READ = 1000
_LEAST_WORDS = 3
# Scripts that put no space between words: Thai and Lao, Burmese, Khmer, kana and Han.
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x9FFF))

# A column's position and name. X that is a plain column of texts is read as position 0.
TextColumn = tuple[int, Hashable]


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


def text_columns(X: Any, *, is_declared: bool = False) -> list[TextColumn]:
    """The columns of free text. With `is_declared`, any strings will do if none looks like it."""
    some = take_rows(X, sorted(sample(range(row_count(X)), _SAMPLE_ROWS, stream("texts"))))
    if has_method(some, "tocsr") or not row_count(some):
        return []
    names = column_names(some)
    if not names and len(getattr(some, "shape", ())) > 1:
        return []
    columns = [(p, names[p]) for p in fullest_columns(some, _MOST_COLUMNS_READ)] or [(0, 0)]
    if not names and not all(isinstance(row, str) or is_missing(row) for row in plain(some)):
        return []
    cells = {column: _strings(read_column(some, *column)) for column in columns}
    found = [column for column in columns if _are_sentences(cells[column])]
    if len(columns) > 1:
        found = [column for column in found if _are_varied(read_column(X, *column))]
    return found or [column for column in columns if is_declared and cells[column]]


def read_texts(X: Any, columns: Sequence[TextColumn]) -> list[str]:
    """Each row's text, from all these columns."""
    return [" ".join(_strings(row)) for row in zip(*(read_column(X, *c) for c in columns))]


def _strings(cells: Sequence[Any]) -> list[str]:
    return [cell for cell in cells if isinstance(cell, str)]


def _are_sentences(texts: Sequence[str]) -> bool:
    """Ids, paths and dates have no spaces, or few words of letters."""
    spaced = (text[:200] for text in texts if " " in text or not text.isascii())
    wordy = sum(sum(map(str.isalpha, words(text))) >= _LEAST_WORDS for text in spaced)
    return wordy > len(texts) / 3


def _are_varied(cells: Sequence[Any]) -> bool:
    """Beside other columns, text that mostly repeats is a category, such as a job title."""
    texts = _strings(cells)
    return len(set(texts)) > len(texts) / 2
