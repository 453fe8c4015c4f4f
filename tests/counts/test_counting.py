import pickle
from collections import Counter
from random import Random

import pytest
from support import counts

import honesteval as he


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


def peak_bytes(call):
    tracemalloc = pytest.importorskip("tracemalloc")  # PyPy lacks it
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
