from support import COSTS, FRAUD, refuses, scored_rows

import honesteval as he

Y, X = scored_rows(0, 50)


def test_a_report_has_its_rankings_curves_and_sweep():
    weights = [1, 2] * 25
    report = he.evaluate(Y, scores=X, weights=weights, costs=COSTS)
    ranking = he.rank(Y, X, weights=weights)
    assert report.roc_curve() == ranking.roc_curve() and report.pr_curve() == ranking.pr_curve()
    assert report.sweep([0.3]) == ranking.sweep([0.3], costs=COSTS)
    matrix = he.CostMatrix({(1, 0): 3}, other=1)
    assert report.sweep(costs=matrix).costs == he.Costs(fn=3, fp=1)
    refuses(he.evaluate_counts(FRAUD).roc_curve, "scores")


def test_a_sweep_keeps_a_column_of_prices():
    report = he.evaluate([1, 1, 0], scores=[0.2, 0.8, 0.6], costs=he.Costs(fn=[50, 9, 9], fp=2))
    assert [own["total_cost"] for own in report.sweep().to_records()] == [50, 52, 2]
