"""Texts that nearly copy others, by the Jaccard similarity of their shingles.

A text's shingles are its words and its pairs of adjacent words. With all shingles ordered from
the rarest, two similar texts must share one of their first few. Only texts that do are compared
(prefix filtering). Any fixed order is exact, so rarity is guessed from a sample of the texts.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import chain, count, islice, pairwise
from math import ceil

from .._stats.assignment import stream
from .samples import sample
from .texts import words

SIMILARITY = 0.8
# The automatic checks compare at most this many texts for each shingle, to stay linear in time.
MOST_COMPARED = 40

_SAMPLE_TEXTS = 2000
_CACHED_TEXTS = 20_000
_TEMPLATE_WORDS = 8
_LEAST_TEMPLATE_TEXTS = 20
_ROUNDING = 1e-9
# Above any word's number. It is odd, so that pairs differ in the low bits, which dicts hash by.
_PAIR_FACTOR = 0x9E3779B1

# A text, as the numbers of its words.
_Words = tuple[int, ...]
# For each shingle, the texts whose prefix holds it, as (spare, size, text) with the most to spare
# first. Spare are its shingles from this one on, less its own part of those that a match shares.
_Index = dict[int, list[tuple[float, int, int]]]


class NearCopies:
    """Some texts, read once for all the splits that are made of them.

    The search is exact, unless `most` limits the texts that are compared for each shingle.
    """

    def __init__(
        self, texts: Iterable[str], similarity: float = SIMILARITY, most: int | None = None
    ) -> None:
        # A Jaccard similarity of s means sharing s / (1 + s) of the two sizes' sum.
        self._share, self._most = similarity / (1 + similarity), most
        # Rare words tend to come late, and so get the high numbers.
        vocabulary = defaultdict[str, int](count(1).__next__)
        # Texts with the same words share a number. Those with none have 0, and match nothing.
        numbers = defaultdict[_Words, int](count(1).__next__, {(): 0})
        self._text_of = [numbers[tuple(map(vocabulary.__getitem__, words(t)))] for t in texts]
        distinct = list(numbers)
        sampled = sample(distinct[1:], _SAMPLE_TEXTS, stream("templates"))
        seen = Counter(chain.from_iterable(map(_shingles, sampled)))
        template = _template(sampled, seen)
        # Pairs that recur in the sample are numbered anew, below all the others.
        recurring = sorted((s for s, n in seen.items() if n > 1), key=seen.__getitem__)
        common = dict(zip(recurring, count(_PAIR_FACTOR, -1)))
        self._shingles_of = lru_cache(_CACHED_TEXTS)(lambda n: _shingles(distinct[n]) - template)
        self._sizes: list[int] = []
        # For each text, the shingles of which a match must hold one.
        self._prefixes: list[tuple[int, ...]] = []
        for text in distinct:
            pairs, singles = _pairs(text) - template, set(text) - template
            size = len(pairs) + len(singles)
            length = size - max(ceil(similarity * size - _ROUNDING), 1) + 1
            rarest = sorted(map(common.get, pairs, pairs), reverse=True)
            if length > len(rarest):
                rarest += sorted(singles, reverse=True)
            self._sizes.append(size)
            self._prefixes.append(tuple(rarest[:length]))
        self._index = self._indexed()

    def _indexed(self) -> _Index:
        holders = Counter(chain.from_iterable(self._prefixes))
        index: _Index = {shingle: [] for shingle, texts in holders.items() if texts > 1}
        for text, (prefix, size) in enumerate(zip(self._prefixes, self._sizes)):
            for place, shingle in enumerate(prefix):
                if shingle in index:
                    index[shingle].append((size - place - self._share * size, size, text))
        for entries in index.values():
            entries.sort(reverse=True)
        return index

    def flags(self, train: Iterable[int], test: Sequence[int]) -> bytes:
        """One byte for each test row: 1 where it nearly copies a row of train."""
        known = set(map(self._text_of.__getitem__, train)) - {0}
        asked = list(map(self._text_of.__getitem__, test))
        found = {text for text in set(asked) if text in known or self._has_match(text, known)}
        return bytes(map(found.__contains__, asked))

    def count_copied(self) -> int:
        """How many of the rows nearly copy another."""
        rows = Counter(filter(None, self._text_of))
        return sum(n for text, n in rows.items() if n > 1 or self._has_match(text, rows))

    def _has_match(self, text: int, known: Container[int]) -> bool:
        share, size, seen = self._share, self._sizes[text], {text}
        part = share * size - _ROUNDING
        for place, shingle in enumerate(self._prefixes[text]):
            for spare, other_size, other in islice(self._index.get(shingle, ()), self._most):
                if spare < part:
                    break
                needed = part + share * other_size
                if size - place >= needed and other in known and other not in seen:
                    if len(self._shingles_of(text) & self._shingles_of(other)) >= needed:
                        return True
                    seen.add(other)
        return False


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
    passages: Counter[_Words] = Counter()
    for text in some:
        passages.update(set(zip(*(text[start:] for start in range(_TEMPLATE_WORDS)))))
    return template.union(*(_shingles(p) for p, n in passages.items() if n > _LEAST_TEMPLATE_TEXTS))
