import pickle
import sys
from math import inf, isnan

import pytest
from support import CHURN_SCORES, CHURN_TRUTH, COSTS, counts, flat, refuses, scored_rows

import honesteval as he

CHURN = he.rank(CHURN_TRUTH, CHURN_SCORES)


def test_churn():
    assert (CHURN.roc_auc(), CHURN.average_precision()) == (33 / 36, 0.5)
    assert (CHURN.at(0.6), CHURN.at(0.7)) == (counts(2, 4, 0, 14), counts(2, 2, 0, 16))
    rows = CHURN.sweep([0.7, 0.72, 0.8, 0.9])
    assert [he.metrics.precision(row.counts) for row in rows] == [0.5, 1 / 3, 0.5, 0]
    printed = flat(CHURN.sweep([0.6, 0.7], costs=COSTS))
    assert "majority 0 0 2 18 0.900 undefined 0.000 0.000 20 always-1 2 18 0 0" in printed
    assert ">= 0.6 2 4 0 14 0.800 0.333 1.000 0.500 4 >= 0.7 2 2 0 16 0.900" in printed
    assert CHURN.sweep([0.6], costs=COSTS).to_records()[0]["total_cost"] == 4


@pytest.mark.parametrize("seed", range(12))
def test_order_shards_and_streams_change_nothing(seed):
    y, scores = scored_rows(seed, 60, digits=(1, 9)[seed % 2])
    whole = he.rank(y, scores)
    shards = sum(he.rank(y[i::40], scores[i::40]) for i in range(40)) + he.rank([], [])
    same = [shards, he.rank(y[::-1], scores[::-1]), he.rank(iter(y), iter(scores))]
    for other in (*same, pickle.loads(pickle.dumps(whole))):
        assert other == whole and hash(other) == hash(whole)
        assert other.roc_auc_interval() == whole.roc_auc_interval()
    assert whole != he.rank(y, [*scores[1:], 0.5])


def test_shards_keep_their_labels():
    ok, fraud = (he.rank([label], [0.5], positive="fraud") for label in ("ok", "fraud"))
    assert (ok + fraud).at(0.5) == counts(1, 1, 0, 0)
    refuses(lambda: ok + he.rank(["ok"], [0.5], positive="ok"), "same positive=")
    refuses(lambda: ok + he.rank(["other"], [0.5], positive="fraud"), "two classes")
    refuses(lambda: he.evaluate_counts(ok + fraud, positive="ok"), "rank")
    assert he.rank([0, 1], [-0.0, 1]) == he.rank([0, 1], [0.0, 1])


def test_faults_of_other_libraries():
    assert isnan(he.rank([1, 1], [0.1, 0.2]).roc_auc())
    assert isnan(he.rank([0, 0], [0.1, 0.2]).average_precision_interval().high)
    assert he.rank([1, 1, 0, 0], [0.1, 0.2, 0.8, 0.9]).roc_auc() == 0
    assert he.rank([0, 1, 0, 1], [1e-15, 3e-15, 2e-15, 4e-15]).roc_auc() == 1
    assert he.rank([0, 0, 1], [40, 41, 42]).roc_auc() == 1
    tied = he.rank([1, 0, 0, 0, 0], [0.3] * 5)
    assert (tied.roc_auc(), tied.average_precision(), len(tied.sweep())) == (0.5, 0.2, 1)
    assert isnan(tied.roc_auc_interval().low) and isnan(tied.roc_auc_interval(method="delong").low)


def test_infinite_scores():
    ranking = he.rank([0, 0, 1, 1], [-inf, 0, 1, inf])
    assert ranking.roc_auc() == 1
    assert (ranking.at(inf), ranking.at(-inf)) == (counts(0, 0, 2, 2), counts(2, 2, 0, 0))
    assert (ranking.sweep()[0].threshold, ranking.sweep()[0].counts.tp) == (sys.float_info.max, 1)


def test_a_ranking_is_small():
    y, scores = scored_rows(0, 20_000, share=0.9)
    assert len(pickle.dumps(he.rank(y, scores))) < 48 * len(y)
    assert len(pickle.dumps(he.rank(y, [round(score, 2) for score in scores]))) < 6000


def test_rankings_differ_by_their_ties():
    assert he.rank([0, 1, 1, 1], [0, 1, 1, 2]) != he.rank([0, 1, 1, 1], [0, 1, 2, 2])
