import pickle

import pytest
from support import scored_rows

import honesteval as he
from honesteval.scores import ranks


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
