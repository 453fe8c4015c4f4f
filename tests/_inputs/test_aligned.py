"""The one reader, and that every entry point checks its columns through it."""

import pytest
from support import Rule, refuses

import honesteval as he
from honesteval._inputs.aligned import read_aligned
from honesteval._inputs.batches import read_batches
from honesteval._inputs.columns import BATCH_ROWS, read_weights
from honesteval.analyses.dividing import check_same_rows

Y = [0, 1] * 10
WEIGHTED = {
    "count": lambda w: he.count(Y, Y, weights=w),
    "confusion_matrix": lambda w: he.confusion_matrix(Y, Y, weights=w),
    "rank": lambda w: he.rank(Y, Y, weights=w),
    "evaluate": lambda w: he.evaluate(Y, Y, weights=w),
    "compare": lambda w: he.compare(Y, {"a": Y, "b": Y}, weights=w),
    "cross_validate": lambda w: he.cross_validate(Rule(), Y, Y, weights=w),
    "Study": lambda w: he.Study(Y, Y, weights=w),
}


@pytest.mark.parametrize("call", WEIGHTED.values(), ids=WEIGHTED)
@pytest.mark.parametrize("form", [list, iter])
def test_every_entry_point_refuses_the_same_faults(call, form):
    refuses(lambda: call(form([1] * 19)), "weights has 19", "20 rows")
    refuses(lambda: call(form([0] * 20)), "weights are all 0")
    refuses(lambda: call(form([1] * 19 + [-1])), "weights holds -1 at row 19")


def test_only_an_optional_column_may_be_none():
    assert read_aligned({"y": Y}, groups=None)["groups"] is None
    refuses(lambda: read_aligned({"y": None}), "y is of type NoneType")


def test_one_more_column_needs_only_its_reader():
    readers = {"amounts": read_weights}
    assert read_aligned({"y": [0, 1]}, readers, amounts=(0, 0))["amounts"] == [0.0, 0.0]
    refuses(lambda: read_aligned({"y": Y}, readers, amounts=[1]), "20 rows but amounts has 1")


def test_a_shard_may_be_empty_but_a_whole_may_not():
    (batch,) = read_batches({"y_true": iter([])}, weights=[])
    assert len(batch["y_true"]) == 0
    refuses(lambda: read_aligned({"X": [], "y": []}), "X and y have 0 rows")


def test_a_stream_may_have_its_only_weight_in_any_batch():
    zeros, y = [0] * BATCH_ROWS, [1] * (BATCH_ROWS + 1)
    for weights in ([2, *zeros], [*zeros, 2]):
        assert he.count(y, y, weights=iter(weights)).tp == 2
    refuses(lambda: he.count(y, y, weights=iter([*zeros, -1])), f"row {BATCH_ROWS}")


def test_a_later_column_must_be_as_long_as_the_labels():
    refuses(lambda: check_same_rows([1], "month", 1, length=20, index=None), "month has 1", "20")
