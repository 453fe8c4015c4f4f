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
