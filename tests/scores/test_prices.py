from statistics import fmean

import pytest
from support import Echo, codes, counts, flat, rows_of, scored_rows

import honesteval as he

Y, SAID = rows_of(counts(80, 40, 20, 860))
AMOUNTS = [100 + row % 50 for row in range(1000)]
LOSSES = [amount * label for amount, label in zip(AMOUNTS, Y)]


@pytest.mark.parametrize(
    "costs",
    [
        he.Costs(fn=LOSSES, fp=8),
        he.Costs(fn=[loss or 1 for loss in LOSSES], fp=8),
        he.Costs(fn=100, fp=[8 * (1 - label) for label in Y]),
    ],
)
def test_no_rule_goes_by_prices_that_give_the_class_away(costs):
    report = he.evaluate(Y, SAID, costs=costs)
    for result in (report, report.by([0, 1] * 500)[0], he.Report.from_dict(report.to_dict())):
        assert "by price" not in result.baselines and codes(result)["revealing-prices"] == "note"


def test_the_saving_is_over_rules_that_cannot_see_the_class():
    report = he.evaluate(Y, SAID, costs=he.Costs(fn=LOSSES, fp=8))
    missed = sum(loss for loss, flag in zip(LOSSES, SAID) if not flag)
    assert report["saving"].value == pytest.approx((900 * 8 - missed - 40 * 8) / 1000)
    assert report.passes()


@pytest.mark.parametrize("prices", [AMOUNTS, [100] * 1000, [500] + [100] * 999])
def test_prices_that_both_classes_have_keep_their_rule(prices):
    report = he.evaluate(Y, SAID, costs=he.Costs(fn=prices, fp=8))
    assert "by price" in report.baselines and "revealing-prices" not in codes(report)


def test_answers_that_go_by_such_prices_are_a_leak():
    y, x = scored_rows(0, 400)
    costs = he.Costs(fn=[100 * label for label in y], fp=1)
    study = he.Study(x, y, costs=costs)
    study.add("priced", Echo(), threshold="cheapest")
    assert "revealing-prices" in study.test().passes().failed
    honest = codes(he.evaluate(y, scores=x, costs=costs))
    assert honest["revealing-prices"] == "note" and "costly-answers" not in honest


def test_some_rows_state_the_mean_of_their_own_prices():
    report = he.evaluate(Y, SAID, costs=he.Costs(fn=[10, 30] * 500, fp=1))
    assert "(20 on average)" in flat(report)
    assert "(30 on average)" in flat(report.by(["a", "b"] * 500)["b"])
    (y, x), prices = scored_rows(0, 400), range(1, 401)
    parts = he.split.holdout(y, validation=0.2)
    study = he.Study(x, y, parts=parts, costs=he.Costs(fn=prices, fp=50))
    study.add("echo", Echo())
    stored = study.test().to_dict()
    mean = {"mean": pytest.approx(fmean(prices[row] for row in parts.test))}
    assert stored["costs"]["fn"] == stored["goal"]["fn"] == mean


def test_the_cheapest_rule_is_no_accuracy_paradox():
    y, said = rows_of(counts(1, 10, 4, 985))
    assert codes(he.evaluate(y, said))["accuracy-paradox"] == "warning"
    assert "accuracy-paradox" not in codes(he.evaluate(y, said, costs=he.Costs(fn=50, fp=1)))
    assert "accuracy-paradox" in codes(he.evaluate(y, said, costs=he.Costs(fn=5, fp=1)))
