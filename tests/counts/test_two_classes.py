import pickle

import pytest
from support import counts, refuses

import honesteval as he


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
