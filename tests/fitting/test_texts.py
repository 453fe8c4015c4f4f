from honesteval.fitting.texts import read_texts, text_columns, words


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
