import enum
import pickle
import tracemalloc
from collections import Counter
from random import Random

import pytest
from support import counts, matrix_of, refuses, scored_rows

import honesteval as he
from honesteval._numerics import ranks


class Pet(enum.Enum):
    DOG = 1
    CAT = 2


def test_counts_are_values():
    table = counts(1, 2, 3, 4)
    assert (table.total, table.positives, table.negatives) == (10, 4, 6)
    assert sum([table, table]) == counts(2, 4, 6, 8) != table
    assert {table: 1}[pickle.loads(pickle.dumps(table))] == 1
    with pytest.raises(AttributeError):
        table.tp = 5
    with pytest.raises(TypeError):
        he.Counts(1, 2, 3, 4)
    with pytest.raises(TypeError):
        1 + table


@pytest.mark.parametrize("bad", [-1, float("nan"), float("inf"), "3", None])
def test_a_bad_count_is_refused(bad):
    refuses(lambda: counts(1, bad, 1, 1), "fp", "at least 0")
    refuses(lambda: he.ConfusionMatrix({("a", "b"): bad}), "at least 0")


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), ("ok", "bad"), (7, 300)])
def test_every_path_agrees_with_a_plain_loop(seed, labels):
    rng = Random(seed)
    truth, said = ([rng.choice(labels) for _ in range(seed * 3)] for _ in range(2))
    no, yes = labels
    seen = Counter(zip(truth, said))
    expected = counts(seen[yes, yes], seen[no, yes], seen[yes, no], seen[no, no])
    assert he.count(truth, said, positive=yes) == expected
    assert he.count(iter(truth), iter(said), positive=yes) == expected
    assert he.count(truth[::-1], said[::-1], positive=yes) == expected
    shards = (he.count(truth[i::7], said[i::7], positive=yes) for i in range(7))
    assert sum(shards) == expected
    assert type(expected.tp) is int


@pytest.mark.parametrize("classes", [3, 20, 300])
def test_a_matrix_agrees_with_a_plain_loop(classes):
    rng = Random(classes)
    truth, said = ([rng.randrange(classes) for _ in range(3000)] for _ in range(2))
    matrix = he.confusion_matrix(truth, said)
    assert dict(matrix.cells) == Counter(zip(truth, said))
    assert matrix.one_vs_rest(2) == he.count([t == 2 for t in truth], [p == 2 for p in said])
    assert sum(he.confusion_matrix(truth[i::5], said[i::5]) for i in range(5)) == matrix
    assert pickle.loads(pickle.dumps(matrix)) == matrix


def test_a_batch_of_one_class_gives_what_it_saw():
    assert he.count([0, 0], [0, 0]) == counts(0, 0, 0, 2)
    assert he.count([1], [1]) == counts(1, 0, 0, 0)
    assert he.count(["ok"] * 3, ["ok"] * 3, positive="fraud") == counts(0, 0, 0, 3)
    assert he.count([], []) == counts(0, 0, 0, 0)


def test_labels_are_sorted_or_declared():
    assert he.confusion_matrix([10, 9], [2, 9]).labels == (2, 9, 10)
    assert he.confusion_matrix([Pet.DOG, Pet.CAT], [Pet.CAT] * 2).labels == (Pet.CAT, Pet.DOG)
    declared = he.confusion_matrix(["a", "A"], ["a", "a"], labels=["b", "a", "A"])
    assert declared.labels == ("b", "a", "A")
    assert (declared["A", "a"], declared["a", "A"], declared["b", "b"]) == (1, 0, 0)
    assert (declared + declared).labels == ("b", "a", "A")
    refuses(lambda: declared["a", "z"], "'z'", "labels=")
    refuses(lambda: declared["a"], "m[true, predicted]")
    refuses(lambda: he.confusion_matrix([1], [1], labels=[1, 1]), "once")


def test_a_sum_keeps_classes_without_rows():
    total = he.ConfusionMatrix({("a", "a"): 1, ("z", "z"): 0}) + he.ConfusionMatrix({("b", "a"): 2})
    assert (total.labels, total.total, total["z", "z"]) == (("a", "b", "z"), 3, 0)


def test_matrix_records():
    assert matrix_of([[0, 2], [3, 0]]).to_records() == [
        {"true": "a", "predicted": "b", "rows": 2},
        {"true": "b", "predicted": "a", "rows": 3},
    ]
    refuses(lambda: he.ConfusionMatrix([[1, 2], [3, 4]]), "(true, predicted)")


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_is_small_for_lists_and_constant_for_streams():
    for rows in ([0, 1] * 50_000, ["no", "yes"] * 50_000):
        assert peak_bytes(lambda rows=rows: he.count(rows, rows, positive=rows[1])) < 32 * len(rows)

    def stream(rows):
        return peak_bytes(lambda: he.count(*((i & 1 for i in range(rows)) for _ in range(2))))

    assert stream(250_000) < 1.1 * stream(100_000)


def test_a_large_matrix_shows_its_commonest_errors():
    labels = [f"c{n:02}" for n in range(14)]
    errors = {(label, labels[n - 1]): n + 1 for n, label in enumerate(labels)}
    matrix = he.ConfusionMatrix({**{(label, label): 100 for label in labels}, **errors})
    printed = " ".join(str(matrix).split())
    assert printed.startswith("Confusion matrix: 1,505 rows, 14 classes 1,400/1,505 rows are right")
    assert printed.endswith(" ".join(f"c{n:02} c{n - 1:02} {n + 1}" for n in range(13, 3, -1)))
    chart = matrix.to_html().split("<svg")[1]
    assert "12 worst classes. 1,400/1,505 rows" in chart
    assert [label for label in labels if label not in chart] == ["c00", "c01"]


def test_only_zero_starts_a_sum():
    for table in (he.count([1], [1]), he.confusion_matrix([1], [1]), he.rank([1], [1])):
        with pytest.raises(TypeError):
            1 + table


def test_a_long_sum_merges_each_entry_a_few_times(monkeypatch):
    merged, merge = [], ranks.merge
    monkeypatch.setattr(ranks, "merge", lambda own: merged.append(merge(own)) or merged[-1])
    y, scores = scored_rows(0, 600 * 64)
    total = sum(he.rank(y[i : i + 64], scores[i : i + 64]) for i in range(0, len(y), 64))
    assert pickle.loads(pickle.dumps(total)) == he.rank(y, scores)
    assert len(y) <= sum(part.rows[-1] for part in merged) < 3 * len(y)


def test_adding_to_a_sum_leaves_it_as_it_was():
    one = he.confusion_matrix(list("abc"), list("abb"))
    two = one + one
    more, other = two + one, two + he.confusion_matrix(["d"], ["a"])
    assert [m["c", "b"] for m in (more, other, two, one)] == [3, 2, 2, 1]
    assert (other.labels, two.labels) == (tuple("abcd"), tuple("abc"))
