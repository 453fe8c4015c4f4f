"""Free text in a table: its columns, its words, and the texts that nearly copy others.

Texts are compared by the Jaccard similarity of their shingles: words, and pairs of adjacent words.
With all shingles ordered from the rarest, two similar texts must share one of their first few.
Only texts that do are compared (prefix filtering). Any fixed order is exact, so rarity is guessed
from a sample of the texts.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, count, pairwise
from math import ceil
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
from .._stats.assignment import stream
from .samples import SampleColumn, glimpse, sample

_SAMPLE_ROWS, _SAMPLE_COLUMNS = 100, 1000
_LEAST_WORDS = 3
# Scripts that put no space between words: Thai and Lao, Burmese, Khmer, kana and Han.
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x9FFF))

# Stands for X itself, where X is one text a row.
_WHOLE_ROW = (-1, None)

SIMILARITY = 0.8
# The automatic checks compare at most this many texts for each shingle, to stay linear in time.
MOST_COMPARED = 40
_TEMPLATE_SAMPLE = 2000
_CACHED_TEXTS = 20_000
_TEMPLATE_WORDS = 8
_LEAST_TEMPLATE_TEXTS = 20
_ROUNDING = 1e-9
# Above any word's number. It is odd, so that pairs differ in the low bits, which dicts hash by.
_PAIR_FACTOR = 0x9E3779B1
# A text, as the numbers of its words.
_Words = tuple[int, ...]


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


# The same for ASCII, with capitals folded. A symbol needs more than one byte, and becomes no ASCII.
_ASCII_SPACING = bytes(
    ord(spaced.lower()) if len(spaced := _SPACING[code]) == 1 else 0xFF for code in range(128)
).ljust(256, b"\xff")


def words(text: str) -> list[str]:
    """The words, whatever their case, spacing, punctuation or Unicode form."""
    if text.isascii() and (spaced := text.encode().translate(_ASCII_SPACING)).isascii():
        return spaced.decode().split()
    return normalize("NFKC", text).casefold().translate(_SPACING).split()


def text_columns(X: Any, *, is_declared: bool = False) -> list[SampleColumn]:
    """The columns of free text. With `is_declared`, any strings will do if none looks like it."""
    if is_array(X) or is_sparse(X) or len(shape_of(X) or ()) > 2 or not row_count(X):
        return []
    some, columns = glimpse(X, _SAMPLE_ROWS, _SAMPLE_COLUMNS)
    texts = {c: list(filter(None, _read(some, c))) for c in columns or [_WHOLE_ROW]}
    wordy = [column for column, cells in texts.items() if _are_sentences(cells)]
    if len(columns) > 1:
        wordy = [column for column in wordy if _are_varied(_read(X, column))]
    return wordy or [column for column, cells in texts.items() if is_declared and cells]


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


class NearCopies:
    """Some texts, read once for all the splits that are made of them.

    The search is exact, unless `most` limits the texts that are compared for each shingle.
    """

    def __init__(
        self, texts: Iterable[str], similarity: float = SIMILARITY, most: int | None = None
    ) -> None:
        # A Jaccard similarity of s means sharing s / (1 + s) of the two sizes' sum.
        self._similarity, self._share = similarity, similarity / (1 + similarity)
        # Rare words tend to come late, and so get the high numbers.
        vocabulary = defaultdict[str, int](count(1).__next__)
        # Texts with the same words share a number. Those with none have 0, and match nothing.
        numbers = defaultdict[_Words, int](count(1).__next__, {(): 0})
        self._text_of = [numbers[tuple(map(vocabulary.__getitem__, words(t)))] for t in texts]
        distinct = list(numbers)
        sampled = sample(distinct[1:], _TEMPLATE_SAMPLE, stream("templates"))
        seen = Counter(chain.from_iterable(map(_shingles, sampled)))
        template = _template(sampled, seen)
        # Pairs that recur in the sample are numbered anew, below all the others.
        recurring = sorted((s for s, n in seen.items() if n > 1), key=seen.__getitem__)
        common = dict(zip(recurring, count(_PAIR_FACTOR, -1)))
        self._words, self._template = distinct, template
        self._shingles_of = lru_cache(_CACHED_TEXTS)(lambda n: _shingles(distinct[n]) - template)
        self._sizes: list[int] = []
        # For each text, the shingles of which a match must hold one.
        self._prefixes: list[tuple[int, ...]] = []
        for text in distinct:
            pairs, singles = _pairs(text), set(text)
            pairs -= template
            singles -= template
            size = len(pairs) + len(singles)
            length = size - (ceil(similarity * size - _ROUNDING) or 1) + 1
            rarest = sorted(map(common.get, pairs, pairs), reverse=True)
            if length > len(rarest):
                rarest += sorted(singles, reverse=True)
            self._sizes.append(size)
            self._prefixes.append(tuple(rarest[:length]))
        self._index, self._most = self._indexed(), most or len(distinct)

    def _indexed(self) -> dict[int, list[int]]:
        """For each shingle that is in several prefixes, their texts, from the smallest."""
        holders = Counter(chain.from_iterable(self._prefixes))
        index: dict[int, list[int]] = {shingle: [] for shingle, n in holders.items() if n > 1}
        for text in sorted(range(len(self._sizes)), key=self._sizes.__getitem__):
            for shingle in self._prefixes[text]:
                if shingle in index:
                    index[shingle].append(text)
        return index

    def flags(self, train: Iterable[int], test: Sequence[int]) -> bytes:
        """One byte for each test row: 1 where it nearly copies a row of train."""
        known = set(map(self._text_of.__getitem__, train)) - {0}
        asked = list(map(self._text_of.__getitem__, test))
        copied = {text for text in set(asked) if text in known or self._has_match(text, known)}
        return bytes(map(copied.__contains__, asked))

    def count_copied(self) -> int:
        """How many of the rows nearly copy another."""
        rows = Counter(filter(None, self._text_of))
        return sum(n for text, n in rows.items() if n > 1 or self._has_match(text, rows))

    def _has_match(self, text: int, known: Container[int]) -> bool:
        sizes, size, seen = self._sizes, self._sizes[text], {text}
        size_of, smallest = sizes.__getitem__, self._similarity * size - _ROUNDING
        for place, shingle in enumerate(self._prefixes[text]):
            if not (holders := self._index.get(shingle)):
                continue
            # Two texts share no shingle before their first shared one, so the rest must suffice.
            largest = (size - place + _ROUNDING) / self._share - size
            start = bisect_left(holders, smallest, key=size_of)
            stop = bisect_right(holders, largest, start, key=size_of)
            for other in holders[start : stop : (stop - start) // (self._most + 1) + 1]:
                needed = self._share * (size + sizes[other]) - _ROUNDING
                has_room = sizes[other] - self._prefixes[other].index(shingle) >= needed
                if has_room and other in known and other not in seen:
                    if self._share_enough(text, other, needed):
                        return True
                    seen.add(other)
        return False

    def _share_enough(self, text: int, other: int, needed: float) -> bool:
        # Words are quick to compare, and most texts differ in too many of those alone.
        unshared = set(self._words[text]).symmetric_difference(self._words[other]) - self._template
        if len(unshared) > self._sizes[text] + self._sizes[other] - 2 * needed:
            return False
        return len(self._shingles_of(text) & self._shingles_of(other)) >= needed


def _shingles(text: _Words) -> set[int]:
    return _pairs(text).union(text)


def _pairs(text: _Words) -> set[int]:
    """Each as a number of its own, which grows with the product of its words' numbers."""
    return {first * (second * _PAIR_FACTOR + 1) for first, second in pairwise(text)}


def _template(some: Sequence[_Words], holders: Counter[int]) -> set[int]:
    """Shingles that would make all texts alike: those of most texts, or of a common passage."""
    most = max(len(some) / 2, _LEAST_TEMPLATE_TEXTS)
    template = {shingle for shingle, n in holders.items() if n > most}
    # Where there are several templates, none need be in most texts.
    passages = Counter(chain.from_iterable(map(_passages, some)))
    return template.union(*(_shingles(p) for p, n in passages.items() if n > _LEAST_TEMPLATE_TEXTS))


def _passages(text: _Words) -> set[_Words]:
    return {text[end - _TEMPLATE_WORDS : end] for end in range(_TEMPLATE_WORDS, len(text) + 1)}
