import pickle
import sys
from math import inf, isnan, sqrt
from random import Random
from statistics import NormalDist, mean, variance

import pytest
from pytest import approx
from support import CHURN_SCORES, CHURN_TRUTH, COSTS, codes, counts, flat, refuses, scored_rows

import honesteval as he

CHURN = he.rank(CHURN_TRUTH, CHURN_SCORES)


def placements(y, scores):
    """Each positive's and each negative's share of pairs in the right order."""
    positives, negatives = ([s for s, label in zip(scores, y) if label == c] for c in (1, 0))
    wins = [[(p > n) + (p == n) / 2 for n in negatives] for p in positives]
    return list(map(mean, wins)), list(map(mean, zip(*wins)))


@pytest.mark.parametrize("shift", [0.2, 0.9])
def test_the_auc_interval_covers_and_is_no_wider_than_it_needs(shift):
    """Of two uniform classes this far apart, the AUC is 1 - (1 - shift)^2 / 2."""
    truth, rng, y = 1 - (1 - shift) ** 2 / 2, Random(0), [1] * 8 + [0] * 30
    found = [
        he.rank(y, [rng.random() + shift * label for label in y]).roc_auc_interval()
        for _ in range(400)
    ]
    assert sum(e.low <= truth <= e.high for e in found) >= 376
    assert mean(e.high - e.low for e in found) < 0.5
    large = he.rank(*scored_rows(0, 20_000, shift=shift / 2))
    ours, delong = large.roc_auc_interval(), large.roc_auc_interval(method="delong")
    assert (ours.low, ours.high) == approx((delong.low, delong.high), abs=3e-4)


def test_churn():
    assert (CHURN.roc_auc(), CHURN.average_precision()) == (33 / 36, 0.5)
    assert (CHURN.at(0.6), CHURN.at(0.7)) == (counts(2, 4, 0, 14), counts(2, 2, 0, 16))
    rows = CHURN.sweep([0.7, 0.72, 0.8, 0.9])
    assert [he.metrics.precision(row.counts) for row in rows] == [0.5, 1 / 3, 0.5, 0]
    printed = flat(CHURN.sweep([0.6, 0.7], costs=COSTS))
    assert "majority 0 0 2 18 0.900 undefined 0.000 0.000 20 always-1 2 18 0 0" in printed
    assert ">= 0.6 2 4 0 14 0.800 0.333 1.000 0.500 4 >= 0.7 2 2 0 16 0.900" in printed
    assert CHURN.sweep([0.6], costs=COSTS).to_records()[0]["total_cost"] == 4


@pytest.mark.parametrize("seed", range(24))
def test_against_all_pairs(seed):
    y, scores = scored_rows(seed, 45, share=(0.2, 0.7)[seed % 2], digits=(1, 2, 9)[seed % 3])
    ranking, (of_positives, of_negatives) = he.rank(y, scores), placements(y, scores)
    auc = mean(of_positives)
    assert ranking.roc_auc() == approx(auc)
    at_each = [he.count(y, [s >= t for s in scores]) for t, label in zip(scores, y) if label]
    assert ranking.average_precision() == approx(mean(map(he.metrics.precision, at_each)))
    assert [row.threshold for row in ranking.sweep()] == sorted(set(scores), reverse=True)
    assert all(r.counts == he.count(y, [s >= r.threshold for s in scores]) for r in ranking.sweep())
    error = sqrt(sum(variance(side) / len(side) for side in (of_positives, of_negatives)))
    margin = NormalDist().inv_cdf(0.95) * error
    delong, beta = ranking.roc_auc_interval(0.9, "delong"), ranking.roc_auc_interval()
    assert (delong.low, delong.high) == approx((auc - margin, min(auc + margin, 1)))
    assert beta.value == approx(auc) and beta.low < auc - error and auc < beta.high <= 1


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


def test_curves_invent_no_point():
    ranking = he.rank([1, 0, 1, 0, 0], [0.9, 0.9, 0.5, 0.1, 0.1])
    pr, roc = (
        [(p.threshold, p.x, p.y) for p in c] for c in (ranking.pr_curve(), ranking.roc_curve())
    )
    assert pr == [(0.9, 0.5, 0.5), (0.5, 1, 2 / 3), (0.1, 1, 0.4)]
    assert roc == [(inf, 0, 0), (0.9, 1 / 3, 0.5), (0.5, 1 / 3, 1), (0.1, 1, 1)]
    assert ranking.pr_curve()[-2:][0].counts == counts(2, 1, 0, 2)
    assert ranking.roc_curve().to_records()[2] == {
        "threshold": 0.5,
        "x": 1 / 3,
        "y": 1,
        **counts(2, 1, 0, 2).to_dict(),
    }


def test_infinite_scores():
    ranking = he.rank([0, 0, 1, 1], [-inf, 0, 1, inf])
    assert ranking.roc_auc() == 1
    assert (ranking.at(inf), ranking.at(-inf)) == (counts(0, 0, 2, 2), counts(2, 2, 0, 0))
    assert (ranking.sweep()[0].threshold, ranking.sweep()[0].counts.tp) == (sys.float_info.max, 1)


def test_intervals_of_a_perfect_ranking():
    ranking = he.rank([0] * 9 + [1] * 2, range(11))
    assert ranking.roc_auc_interval().high == 1 and ranking.roc_auc_interval().low < 0.5
    assert ranking.average_precision_interval(0.9).low == approx(sqrt(0.05))
    half = CHURN.average_precision_interval()
    assert (half.low, half.high) == approx((1 - sqrt(0.975), sqrt(0.975)))
    refuses(lambda: ranking.roc_auc_interval(method="boot"), "'delong'")


def test_a_long_sweep_prints_thresholds_that_flag_the_same_rows():
    ranking = he.rank(*scored_rows(0, 2000))
    lines = [line.split() for line in str(ranking.sweep()).splitlines() if line.startswith(">=")]
    assert 12 <= len(lines) <= 24 and "2,000 thresholds" in flat(ranking.sweep())
    for _, threshold, *printed in lines:
        assert [int(n.replace(",", "")) for n in printed[:4]] == [
            *ranking.at(float(threshold)).to_dict().values()
        ]


def test_a_ranking_is_small():
    y, scores = scored_rows(0, 20_000, share=0.9)
    assert len(pickle.dumps(he.rank(y, scores))) < 48 * len(y)
    assert len(pickle.dumps(he.rank(y, [round(score, 2) for score in scores]))) < 6000


def test_findings_about_scores():
    assert codes(he.evaluate(CHURN_TRUTH, scores=CHURN_SCORES))["default-threshold"] == "note"
    assert "default-threshold" not in codes(he.evaluate_counts(CHURN, threshold=0.5))
    assert he.evaluate([0, 1, 1], scores=[0, 0.5, 1]).counts == counts(2, 0, 0, 1)
    for scores in ([0.2, 1.5], [-0.5, 0.5]):
        refuses(lambda scores=scores: he.evaluate([0, 1], scores=scores), "threshold=")
    y, backwards = [1, 1, 0, 0], [0.1, 0.2, 0.8, 0.9]
    assert "reversed-scores" not in codes(he.evaluate(y, scores=backwards))
    assert codes(he.evaluate(y * 10, scores=backwards * 10))["reversed-scores"] == "warning"
    assert codes(he.evaluate(y, scores=[1, 0, 0, 0]))["hard-labels"] == "warning"
    assert "hard-labels" not in codes(he.evaluate([1, 1, 1, 0], scores=[0, 1, 2, 0], threshold=1))


def test_predictions_and_scores_together():
    report = he.evaluate(CHURN_TRUTH, [0] * 20, scores=CHURN_SCORES)
    assert (report.counts.tp, report["roc_auc"].value, report.threshold) == (0, 33 / 36, None)


def test_two_positives_have_a_delong_interval():
    of_positives, of_negatives = placements(CHURN_TRUTH, CHURN_SCORES)
    error = sqrt(variance(of_positives) / 2 + variance(of_negatives) / 18)
    assert CHURN.roc_auc_interval(method="delong").low == approx(33 / 36 - 1.959964 * error)


def test_rankings_differ_by_their_ties():
    assert he.rank([0, 1, 1, 1], [0, 1, 1, 2]) != he.rank([0, 1, 1, 1], [0, 1, 2, 2])


def test_printed_curves_name_their_axes_and_span_both_classes():
    ranking = he.rank([0] * 111 + [1] * 3, range(114))
    assert "tn fp share recall" in flat(ranking.roc_curve())
    assert flat(ranking.roc_curve()).startswith("ROC curve: 114 rows, 3 positive")
    assert "tn recall precision" in flat(ranking.pr_curve())
    assert "ROC" not in ranking.pr_curve().to_html()
    assert "recall curve" not in ranking.roc_curve().to_html()
    assert ranking.to_html().count("<svg") == 2
    lines = [line.split() for line in str(ranking.sweep()).splitlines() if line.startswith(">=")]
    assert [int(line[1]) for line in lines] == [113, 112, 111, *range(110, -1, -10)]
    given = flat(ranking.sweep([n + 0.12345 for n in range(30)], costs=COSTS))
    assert given.count(".12345") == 30 and "Here a miss costs 10" in given
