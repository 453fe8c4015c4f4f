from itertools import pairwise
from random import Random

import pytest
from cases.texts import sentences

import honesteval as he
from honesteval.fitting.texts import NearCopies, read_texts, text_columns, words


def test_words():
    assert words(" Stra\u00dfe,  \uff21b!\n$5") == ["strasse", "ab", "$", "5"]


def test_only_free_text_is_text():
    rows = [
        {
            "path": f"images/cats/small/{n}.jpg",
            "time": f"2020-01-01 10:00:{n:02}",
            "job": ["head of sales", "out of work"][n % 2],
            "tags": ["some", "more", "words", n],
            "title": f"about my card {n}",
            "body": f"it was lost {n}" if n else None,
        }
        for n in range(40)
    ]
    columns = text_columns(rows)
    assert columns == [(4, "title"), (5, "body")]
    assert read_texts(rows, columns)[:2] == ["about my card 0", "about my card 1 it was lost 1"]
    assert text_columns([["a", "list"], ["of", "some", "tokens"]]) == text_columns(range(9)) == []


def jaccard(first, second):
    a, b = ({*text.split(), *pairwise(text.split())} for text in (first, second))
    return len(a & b) / len(a | b)


@pytest.mark.parametrize("similarity", [0.3, 0.5, 0.8, 1])
def test_the_filter_finds_what_comparing_all_pairs_finds(similarity):
    rng = Random(0)
    stems = [text.split() for text in sentences(rng, 15, vocabulary=60)]
    texts = [" ".join(rng.choice(stems)[rng.randrange(4) : rng.randint(5, 12)]) for _ in range(120)]
    expected = [any(jaccard(a, b) >= similarity for a in texts[:70]) for b in texts[70:]]
    assert list(NearCopies(texts, similarity).flags(range(70), range(70, 120))) == expected
    assert any(expected)


@pytest.mark.parametrize("templates", [1, 4])
def test_templates_do_not_make_texts_alike(templates):
    rng = Random(1)
    prompts = sentences(rng, templates, words=80)
    texts = [f"{prompts[n % templates]} {own}" for n, own in enumerate(sentences(rng, 160, 6))]
    assert jaccard(texts[0], texts[templates]) > 0.8
    test = [*texts[120:], f"{texts[0]} please"]
    assert he.checks.overlap(texts[:120], test, similarity=0.8) == [40]


def test_ascii_is_read_as_any_other_text():
    for code in range(128):
        text = f"A{chr(code)}b {chr(code)}"
        assert [*words(text), "\xe9"] == words(f"{text} \xe9")


def test_a_limited_search_still_finds_a_copy_among_many_like_texts():
    texts = sentences(Random(2), 600, vocabulary=30)
    test = [f"{text} again" for text in texts[:100]]
    flags = NearCopies(texts + test, most=40).flags(range(600), range(600, 700))
    assert list(flags) == [any(jaccard(a, b) >= 0.8 for a in texts) for b in test] == [1] * 100
