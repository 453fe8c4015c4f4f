"""Texts that nearly copy others, by the Jaccard similarity of their shingles.

A text's shingles are its words and its pairs of adjacent words. With all shingles ordered from
the rarest, two similar texts must share one of their first few. Only texts that do are compared
(prefix filtering).
"""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, islice, pairwise
from math import ceil

from .._numerics.draws import stream
from .samples import sample
from .texts import words

SIMILARITY = 0.8
# The automatic checks compare at most this many texts for each shingle, to stay linear in time.
MOST_COMPARED = 20

_SAMPLE_TEXTS = 2000
_TEMPLATE_WORDS = 8
_LEAST_TEMPLATE_TEXTS = 20
_ROUNDING = 1e-9
# Above any word's number. It is odd, so that pairs differ in the low bits, which dicts hash by.
_PAIR_FACTOR = 0x9E3779B1

# A text, as the numbers of its words.
_Words = tuple[int, ...]
# For each shingle, the texts whose prefix holds it, and how many shingles they have from it on.
_Index = dict[int, list[tuple[int, int]]]


class NearCopies:
    """Some texts, read once for all the splits that are made of them.

    The search is exact, unless `most` limits the texts that are compared for each shingle.
    """

    def __init__(
        self, texts: Iterable[str], similarity: float = SIMILARITY, most: int | None = None
    ) -> None:
        self._similarity, self._most = similarity, most
        vocabulary = defaultdict[str, int](count(1).__next__)
        # Texts with the same words share a number. Those with none have 0, and match nothing.
        numbers = defaultdict[_Words, int](count(1).__next__, {(): 0})
        self._text_of = [numbers[tuple(map(vocabulary.__getitem__, words(t)))] for t in texts]
        holders = Counter(chain.from_iterable(map(_shingles, numbers)))
        template = _template(list(numbers)[1:], holders)
        shared = [s for s, n in holders.items() if n > 1 and s not in template]
        rank = dict(zip(sorted(shared, key=holders.__getitem__), count()))
        self._sizes: list[int] = []
        # A shingle of one text alone counts in its size, but can match nothing and is not kept.
        self._ranks: list[Sequence[int]] = []
        for text in numbers:
            own = _shingles(text) - template
            self._sizes.append(len(own))
            self._ranks.append(array("i", sorted(map(rank.__getitem__, rank.keys() & own))))

    def flags(self, train: Iterable[int], test: Sequence[int]) -> bytes:
        """One byte for each test row: 1 where it nearly copies a row of train."""
        known = set(map(self._text_of.__getitem__, train)) - {0}
        asked = list(map(self._text_of.__getitem__, test))
        index = self._index(known)
        found = {text for text in set(asked) if text in known or self._has_match(text, index)}
        return bytes(map(found.__contains__, asked))

    def count_copied(self) -> int:
        """How many of the rows nearly copy another."""
        rows = Counter(filter(None, self._text_of))
        index = self._index(rows)
        return sum(n for text, n in rows.items() if n > 1 or self._has_match(text, index))

    def _prefix(self, text: int) -> Iterable[tuple[int, int]]:
        """The shingles of which a match must hold one, each with the number from it on."""
        ranks = self._ranks[text]
        needed = max(ceil(self._similarity * self._sizes[text] - _ROUNDING), 1)
        return zip(ranks, range(len(ranks), needed - 1, -1))

    def _index(self, texts: Iterable[int]) -> _Index:
        index = defaultdict(list)
        for text in sorted(texts):
            for shingle, left in self._prefix(text):
                index[shingle].append((text, left))
        return index

    def _has_match(self, text: int, index: _Index) -> bool:
        # A Jaccard similarity of s means sharing s / (1 + s) of the two sizes' sum.
        share, sizes = self._similarity / (1 + self._similarity), self._sizes
        own, seen = set(self._ranks[text]), {text}
        for shingle, left in self._prefix(text):
            for other, other_left in islice(index.get(shingle, ()), self._most):
                needed = share * (sizes[text] + sizes[other]) - _ROUNDING
                if left >= needed and other_left >= needed and other not in seen:
                    if len(own.intersection(self._ranks[other])) >= needed:
                        return True
                    seen.add(other)
        return False


def _shingles(text: _Words) -> set[int]:
    return {*text, *[first * _PAIR_FACTOR + second for first, second in pairwise(text)]}


def _template(texts: Sequence[_Words], holders: Counter[int]) -> set[int]:
    """Shingles that would make all texts alike: those of most texts, or of a common passage."""
    most = max(len(texts) / 2, _LEAST_TEMPLATE_TEXTS)
    template = {shingle for shingle, n in holders.items() if n > most}
    # Where there are several templates, none need be in most texts.
    passages: Counter[_Words] = Counter()
    for text in sample(texts, _SAMPLE_TEXTS, stream("templates")):
        passages.update(set(zip(*(text[start:] for start in range(_TEMPLATE_WORDS)))))
    return template.union(*(_shingles(p) for p, n in passages.items() if n > _LEAST_TEMPLATE_TEXTS))
