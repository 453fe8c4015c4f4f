from math import exp
from random import Random

import pytest
from support import Echo, codes, flat, refuses

import honesteval as he

CODE = "scores-disagree"


def calibrated(rows=1500, shift=0.0, spread=3.0, seed=0):
    rng = Random(seed)
    p = [1 / (1 + exp(-rng.gauss(shift, spread))) for _ in range(rows)]
    return [int(rng.random() < own) for own in p], [int(own >= 0.5) for own in p], p


@pytest.mark.parametrize("shift", [-3, 0, 1.5])
def test_the_top_class_confidence_as_scores(shift):
    y, said, p = calibrated(shift=shift)
    report = he.evaluate(y, said, scores=[max(own, 1 - own) for own in p])
    assert codes(report)[CODE] == "warning" and "reversed-scores" not in codes(report)
    assert f"{he.rank(y, p).roc_auc():.3f} when they are read that way" in flat(report)
    assert CODE not in codes(he.evaluate(y, said, scores=p))


def test_it_goes_wherever_the_scores_do():
    y, said, p = calibrated()
    report = he.evaluate(y, said, scores=[abs(own - 0.5) * 200 for own in p])
    segment = report.by([row % 2 for row in range(len(y))])[0]
    for result in (report, he.Report.from_dict(report.to_dict()), segment, report.gains()):
        assert [finding.code for finding in result.findings].count(CODE) == 1


class Confident(Echo):
    def predict_proba(self, X):
        return super().predict_proba([max(x, 1 - x) for x in X])


def test_a_fitted_model_whose_scores_disagree():
    y, _, p = calibrated(600)
    assert CODE in codes(he.cross_validate(Confident, p, y))
    assert CODE not in codes(he.cross_validate(Echo, p, y))


def test_scores_in_another_order_of_rows():
    y, said, p = calibrated()
    assert CODE in codes(he.evaluate(y, said, scores=p[::-1]))


def test_the_other_class_scores_are_only_reversed():
    y, said, p = calibrated()
    by_segment = [int(own >= (0.3, 0.7)[row % 2]) for row, own in enumerate(p)]
    for given in (said, by_segment):
        found = codes(he.evaluate(y, given, scores=[1 - own for own in p]))
        assert "reversed-scores" in found and CODE not in found


@pytest.mark.parametrize("spread", [0.5, 3])
def test_predictions_by_cost_or_by_segment_are_sound(spread):
    (y, _, p), rng = calibrated(shift=-1.5, spread=spread), Random(1)
    by_cost = he.Costs(fn=[rng.lognormvariate(3, 1.5) for _ in y], fp=8).cheapest(p)
    by_segment = [int(own >= (0.1, 0.3, 0.6)[row % 3]) for row, own in enumerate(p)]
    some_invalid = [None if row % 9 == 0 else int(own >= 0.3) for row, own in enumerate(p)]
    for said in (by_cost, by_segment, some_invalid):
        assert CODE not in codes(he.evaluate(y, said, scores=p, invalid="wrong"))


def test_many_classes():
    rng, labels = Random(0), list("abcdefgh")
    y = [rng.choice(labels) for _ in range(600)]
    odds = [[exp(2 * rng.gauss(2 * (own == true), 1)) for own in labels] for true in y]
    table = [[own / sum(row) for own in row] for row in odds]
    top = [labels[row.index(max(row))] for row in table]
    by_cost = he.CostMatrix({("a", "b"): 30}, other=1).cheapest(table, labels=labels)
    for said in (top, by_cost):
        assert CODE not in codes(he.evaluate(y, said, scores=table, labels=labels))
    swapped = [[row[1], row[0], *row[2:]] for row in table]
    assert codes(he.evaluate(y, top, scores=swapped, labels=labels))[CODE] == "warning"
    refuses(lambda: he.evaluate(y, top, scores=list(map(max, table))), "two classes")


def test_prices_may_know_what_the_scores_do_not():
    y, _, _ = calibrated()
    rng = Random(2)
    noise = [rng.uniform(0.4, 0.6) for _ in y]
    costs = he.Costs(fn=[(40, 2)[true == (rng.random() < 0.1)] for true in y], fp=8)
    report = he.evaluate(y, costs.cheapest(noise), scores=noise, costs=costs)
    assert report["balanced_accuracy"].low > report["roc_auc"].high and CODE not in codes(report)


CHECKED_CODE, RNG = "verification-bias", Random(0)
P = [1 / (1 + exp(-RNG.gauss(-1, 2))) for _ in range(1500)]
Y = [int(RNG.random() < p) for p in P]
FLAGGED = [int(p >= 0.5) for p in P]
RECORDED = [true * flagged for true, flagged in zip(Y, FLAGGED)]


def in_a_study(y):
    study = he.Study(P, y)
    study.add("echo", Echo, threshold=0.5)
    return study.test()


ENTRY_POINTS = {
    "scores": lambda y: he.evaluate(y, scores=P),
    "both": lambda y: he.evaluate(y, FLAGGED, scores=P),
    "rounded": lambda y: he.evaluate(y, scores=[int(p * 20) for p in P], threshold=10),
    "prevalence": lambda y: he.evaluate(y, scores=P, prevalence=0.05),
    "ranking": lambda y: he.evaluate_counts(he.rank(y, P)),
    "compare": lambda y: he.compare(y, scores={"a": P, "b": P}, thresholds={"a": 0.5, "b": 0.7}),
    "folds": lambda y: he.cross_validate(Echo, P, y),
    "study": in_a_study,
    "segment": lambda y: he.evaluate(y, scores=P).by([row % 2 for row in range(len(y))])[0],
    "reopened": lambda y: he.Report.from_dict(he.evaluate(y, scores=P).to_dict()),
}


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_unreviewed_rows_recorded_as_negative(name):
    assert codes(ENTRY_POINTS[name](RECORDED))[CHECKED_CODE] == "warning"
    assert CHECKED_CODE not in codes(ENTRY_POINTS[name](Y))


def test_a_recall_of_1_can_be_sound():
    lowest = min(p for p, true in zip(P, Y) if true)
    steep = [int(p + Random(row).gauss(0, 0.02) > 0.5) for row, p in enumerate(P)]
    ineligible_score_0 = [p * flagged for p, flagged in zip(P, FLAGGED)]
    for y, scores, threshold in [
        (Y, P, lowest),
        (FLAGGED, P, 0.5),
        (steep, P, min(p for p, true in zip(P, steep) if true)),
        (RECORDED, ineligible_score_0, 0.5),
    ]:
        report = he.evaluate(y, scores=scores, threshold=threshold)
        assert report["recall"].value == 1 and CHECKED_CODE not in codes(report)


def test_predictions_that_follow_no_cut():
    alarm = next(row for row, own in enumerate(FLAGGED) if own and not RECORDED[row])
    said = list(FLAGGED)
    said[alarm], said[FLAGGED.index(0)] = 0, 1
    assert CHECKED_CODE not in codes(he.evaluate(RECORDED, said, scores=P))


def test_infinite_and_tied_scores():
    y = [1, 0] * 50 + [0] * 100
    for high, low in ((float("inf"), float("-inf")), (2, 1)):
        assert CHECKED_CODE not in codes(
            he.evaluate(y, scores=[high] * 100 + [low] * 100, threshold=2)
        )
