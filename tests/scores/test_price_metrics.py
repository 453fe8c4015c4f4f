import json
import pickle
from math import exp, log, sqrt
from random import Random
from statistics import NormalDist, fmean, pvariance, variance

import pytest
from pytest import approx
from support import FRAUD, Echo, Rule, flat, refuses, scored_rows

import honesteval as he

Y, P = scored_rows(3, 400, share=0.2, shift=0.8)
FLAGS = [int(p >= 0.55) for p in P]
_draw = Random(1)
AMOUNTS = [round(_draw.lognormvariate(3, 0.8)) * (row % 9 > 0) for row in range(400)]
WEIGHTS = [1 + row % 4 for row in range(400)]
DEAREST = max(amount for amount, true in zip(AMOUNTS, Y) if true)
BY_ROW = he.Costs(fn=AMOUNTS, fp=8)
Z = NormalDist().inv_cdf(0.975)

TEAMS = ["billing", "legal", "tech"]
TRUE = ["billing"] * 120 + ["legal"] * 20 + ["tech"] * 60
ROUTED = [TEAMS[(TEAMS.index(t) + (row % 10 == 0) * 2) % 3] for row, t in enumerate(TRUE)]
MATRIX = he.CostMatrix({("legal", "billing"): 20}, other=1)


def row_costs(flags, y=Y, amounts=AMOUNTS):
    return [a * (t and not f) + 8 * (f and not t) for t, f, a in zip(y, flags, amounts)]


def by_price(share):
    return [int(share * amount > (1 - share) * 8) for amount in AMOUNTS]


def gamma_quantile(p, mean, variance):
    draw, shape = Random(0), mean * mean / variance
    draws = sorted(draw.gammavariate(shape, variance / mean) for _ in range(40_000))
    return draws[int(p * len(draws))]


def test_a_price_enters_the_cost_and_nothing_else():
    priced, plain = he.evaluate(Y, FLAGS, costs=BY_ROW), he.evaluate(Y, FLAGS)
    assert priced["cost"].value == approx(fmean(row_costs(FLAGS)))
    assert all(priced[name] == plain[name] for name in plain)
    assert priced.counts.to_dict() == plain.counts.to_dict()


def test_the_limits_are_fay_and_feuers():
    costs, dearest = row_costs(FLAGS), DEAREST
    y, v = sum(costs), pvariance(costs) * 400
    found = he.evaluate(Y, FLAGS, costs=BY_ROW)["cost"]
    assert found.low * 400 == approx(gamma_quantile(0.025, y, v), rel=0.01)
    assert found.high * 400 == approx(gamma_quantile(0.975, y + dearest, v + dearest**2), rel=0.01)


def test_the_saving_is_against_the_cheapest_rule_with_its_limits():
    report, own = he.evaluate(Y, FLAGS, costs=BY_ROW), row_costs(FLAGS)
    rules = [row_costs(flags) for flags in ([0] * 400, [1] * 400, by_price(fmean(Y)))]
    assert report["saving"].value == approx(min(map(fmean, rules)) - fmean(own))
    assert report.baselines["by price"].to_dict() == he.count(Y, by_price(fmean(Y))).to_dict()
    move, lows = DEAREST / 400, []
    for rule in rules:
        saved = [a - b for a, b in zip(rule, own)]
        lows.append(fmean(saved) - move - Z * sqrt(pvariance(saved) / 400 + move**2))
    assert report["saving"].low == approx(min(lows))
    assert report.verdict.beats_baselines == (min(lows) > 0)
    assert report.verdict.break_even is None


def test_flagging_the_large_amounts_beats_no_baseline():
    report = he.evaluate(Y, by_price(fmean(Y)), costs=BY_ROW)
    assert report["saving"].value <= 0 and not report.verdict


def test_the_saving_at_two_fixed_prices():
    report = he.evaluate_counts(FRAUD, costs=he.Costs(fn=10, fp=1))
    assert report["saving"].value == approx((1000 - 240) / 10_000)
    assert "saving" in list(report)
    assert he.Report.from_dict(report.to_dict()) == report


@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_prices_combine_with_weights_in_costs_and_thresholds(prevalence):
    weights = WEIGHTS
    share = sum(w for w, t in zip(WEIGHTS, Y) if t) / sum(WEIGHTS)
    if prevalence:
        factors = (1 - prevalence) / (1 - share), prevalence / share
        weights = [w * factors[t] for w, t in zip(WEIGHTS, Y)]

    def cost_at(cut):
        costs = row_costs([p >= cut for p in P])
        return sum(c * w for c, w in zip(costs, weights)) / sum(weights)

    design = {"weights": WEIGHTS, "prevalence": prevalence}
    report = he.evaluate(Y, scores=P, threshold=0.55, costs=BY_ROW, **design)
    assert report["cost"].value == approx(cost_at(0.55))
    chosen = he.choose_threshold(Y, P, BY_ROW, **design)
    assert cost_at(chosen.value) == approx(min(map(cost_at, P)))
    assert "cheapest" in flat(chosen) and len(pickle.dumps(chosen.goal)) < 400


def test_prices_are_cut_with_the_rows():
    report = he.evaluate(Y, FLAGS, costs=BY_ROW)
    odd = report.by([row % 2 for row in range(400)])[1]
    assert odd["cost"].value == approx(fmean(row_costs(FLAGS)[1::2]))
    cv = he.cross_validate(Rule(lambda p: int(p >= 0.55)), P, Y, costs=BY_ROW)
    assert cv["cost"].value == approx(report["cost"].value)
    fold = [row_costs(FLAGS)[row] for row in cv.folds[0].positions]
    assert cv.to_records()[0]["total_cost"] == approx(sum(fold))
    parts = he.split.holdout(Y, validation=0.2)
    study = he.Study(P, Y, costs=BY_ROW, parts=parts)
    study.add("echo", Echo())
    tested = study.test()
    costs = row_costs([p >= tested.threshold for p in P])
    assert tested["cost"].value == approx(fmean(costs[row] for row in parts.test))
    y, p, amounts = ([c[row] for row in parts.validation] for c in (Y, P, AMOUNTS))
    assert tested.threshold == he.choose_threshold(y, p, he.Costs(fn=amounts, fp=8)).value
    assert "cost" in str(study) and "<svg" in tested.to_html() + cv.to_html()


def test_a_comparison_goes_by_the_prices():
    careless = [t if t != "legal" else "billing" for t in TRUE]
    policies = {"careless": careless, "careful": ROUTED}
    assert he.compare(TRUE, policies).difference.value == 0  # twenty errors each
    result = he.compare(TRUE, policies, costs=MATRIX)
    assert (result.metric, result.winner) == ("cost", "careful")
    assert result.difference.value == approx((20 * 20 - (18 + 2 * 20)) / 200)
    other = [int(p >= 0.9) for p in P]
    by_row = he.compare(
        Y, {"a": FLAGS, "b": other}, costs=BY_ROW, groups=[r // 2 for r in range(400)]
    )
    assert by_row.difference.value == approx(fmean(row_costs(FLAGS)) - fmean(row_costs(other)))
    dearer = he.evaluate(Y, FLAGS, costs=he.Costs(fn=AMOUNTS[::-1], fp=8))
    results = {"a": he.evaluate(Y, FLAGS, costs=BY_ROW), "b": dearer}
    refuses(lambda: he.compare_results(results), "prices")


def test_a_matrix_from_rows_and_from_totals():
    report = he.evaluate(TRUE, ROUTED, costs=MATRIX)
    costs = [MATRIX.price(*pair) for pair in zip(TRUE, ROUTED)]
    assert sum(costs) == 58 == he.metrics.cost(report.counts, MATRIX)
    # Always "tech" costs 140, against 180 for "legal" and 460 for the majority class.
    assert report["saving"].value == approx((140 - 58) / 200)
    assert he.metrics.cost(report.baselines["cheapest"], MATRIX) == 140
    random = 0.6 * 460 + 0.1 * 180 + 0.3 * 140
    assert he.metrics.cost(report.baselines["random"], MATRIX) == approx(random)
    # The dearest error costs 20 on the twenty legal rows, and 1 on the others.
    dear, v = (180 + 20 * 400) / (180 + 20 * 20), pvariance(costs) * 200
    assert report["cost"].high * 200 == approx(
        gamma_quantile(0.975, 58 + dear, v + dear**2), rel=0.015
    )
    totals = he.evaluate_counts(he.confusion_matrix(TRUE, ROUTED), costs=MATRIX)
    assert (totals["cost"], totals["saving"]) == (report["cost"], report["saving"])


def test_a_matrix_of_two_classes_is_two_prices():
    matrix = he.CostMatrix({(1, 0): 10, (0, 1): 2})
    assert he.evaluate(Y, FLAGS, costs=matrix) == he.evaluate(Y, FLAGS, costs=he.Costs(fn=10, fp=2))
    assert he.choose_threshold(Y, P, matrix) == he.choose_threshold(Y, P, he.Costs(fn=10, fp=2))


def test_a_matrix_in_a_study_folds_and_a_search():
    X, model = list(enumerate(ROUTED)), Rule(lambda row: row[1])
    assert he.cross_validate(model, X, TRUE, costs=MATRIX)["cost"].value == approx(58 / 200)
    assert he.scorer(MATRIX)(model, X, TRUE) == approx(-58 / 200)
    study = he.Study(X, TRUE, costs=MATRIX)
    study.add("lazy", he.baselines.Majority())
    study.add("routed", model)
    report = study.test()
    assert study.best.name == "routed" and he.Report.from_dict(report.to_dict()) == report


@pytest.mark.parametrize("design", [{}, {"weights": WEIGHTS, "prevalence": 0.1}])
def test_json_keeps_the_means_and_totals_only(design):
    report = he.evaluate(Y, FLAGS, costs=BY_ROW, **design)
    stored = json.loads(json.dumps(report.to_dict()))
    assert stored["format"] == 3 and stored["costs"] == {"fn": {"mean": fmean(AMOUNTS)}, "fp": 8}
    reopened = he.Report.from_dict(stored)
    assert reopened == report and str(reopened) == str(report)
    assert reopened.to_html() == report.to_html()
    refuses(lambda: he.evaluate(Y, FLAGS, costs=reopened.costs), "only the mean")


def test_totals_and_searches_refuse_a_column():
    refuses(lambda: he.evaluate_counts(FRAUD, costs=BY_ROW), "a price for each row")
    refuses(lambda: he.rank(Y, P).sweep(costs=BY_ROW), "a price for each row")
    refuses(lambda: he.metrics.cost(FRAUD, BY_ROW), "a price for each row")
    refuses(lambda: he.scorer(BY_ROW), "a price for each row")


def test_a_matrix_on_totals_goes_by_the_positive_label():
    totals, costs = he.Counts(tp=6, fp=1, fn=4, tn=9), he.CostMatrix({(0, 1): 20}, other=1)
    assert he.evaluate_counts(totals, positive=0, costs=costs)["cost"].value == (4 * 20 + 1) / 20
    assert he.evaluate_counts(totals, positive=1, costs=costs)["cost"].value == (4 + 20) / 20
    named = he.CostMatrix({("fraud", "ok"): 20}, other=1)
    assert he.evaluate_counts(totals, positive="fraud", costs=named).costs == he.Costs(fn=20, fp=1)
    refuses(lambda: he.evaluate_counts(totals, positive="spam", costs=named), "none of the classes")
    refuses(lambda: he.evaluate_counts(totals, costs=costs), "positive=")
    refuses(lambda: he.metrics.cost(totals, costs), "Counts hold none")


def test_a_matrix_names_the_price_that_is_missing_or_free():
    refuses(lambda: he.CostMatrix({(0, 1): 1}).price(1, 0), "no price for (1, 0)")
    refuses(lambda: he.CostMatrix({(0, 1): 1}).price(0, 2), "no price for (0, 2)")
    free = he.CostMatrix({(1, 0): 5, (0, 1): 0})
    refuses(lambda: he.evaluate([0, 1], [0, 1], costs=free), "price of (0, 1) is 0")


def test_a_sweep_says_where_a_column_of_prices_goes():
    report = he.evaluate([0, 1], scores=[0.2, 0.7])
    refuses(lambda: report.sweep(costs=he.Costs(fn=[1, 2], fp=3)), "Pass it to evaluate")


def drawn(rows):
    """Labels, prices, and the calibrated chances of a sharp model and of a blunt one."""
    draw = Random(4)
    y = [int(draw.random() < 0.1) for _ in range(rows)]
    sharp, blunt = (
        [1 / (1 + 9 * exp(gap * (gap / 2 - draw.gauss(gap * true, 1)))) for true in y]
        for gap in (3, 1.5)
    )
    return y, [10 * draw.lognormvariate(0, 2) for _ in y], sharp, blunt


SKEWED_Y, SKEWED_AMOUNTS, SHARP, BLUNT = drawn(2500)
COSTS = he.Costs(fn=SKEWED_AMOUNTS, fp=1)
SCORES = {"sharp": SHARP, "blunt": BLUNT}


def limits(found):
    return found.low, found.high


def cheapest(**arguments):
    return he.compare(SKEWED_Y, scores=SCORES, thresholds="cheapest", costs=COSTS, **arguments)


@pytest.mark.parametrize("costs", [COSTS, he.Costs(fn=10, fp=1)])
def test_cheapest_gives_the_answers_of_least_expected_cost(costs):
    prices = SKEWED_AMOUNTS if costs is COSTS else [10] * len(SKEWED_Y)
    wanted = he.count(SKEWED_Y, [int(p * price > 1 - p) for p, price in zip(SHARP, prices)])
    report = he.evaluate(SKEWED_Y, scores=SHARP, threshold="cheapest", costs=costs)
    assert (report.counts.tp, report.counts.fp, report.threshold) == (wanted.tp, wanted.fp, None)
    assert "default-threshold" not in [finding.code for finding in report.findings]
    cuts = {"sharp": "cheapest", "blunt": 0.5}
    rival = he.evaluate(SKEWED_Y, scores=BLUNT, threshold=0.5, costs=costs)
    found = he.compare(SKEWED_Y, scores=SCORES, thresholds=cuts, costs=costs)
    assert found.difference.value == approx(report["cost"].value - rival["cost"].value)


def test_cheapest_with_a_matrix():
    y, table = [0, 1, 2, 2], [[0.9, 0.1, 0], [0.1, 0.9, 0], [0.8, 0, 0.2], [0.99, 0, 0.01]]
    costs = he.CostMatrix({(2, 0): 20}, other=1)
    assert he.evaluate(y, scores=table, threshold="cheapest", costs=costs)["cost"].value == 5
    scores = {"a": table, "b": [[1, 0, 0]] * 4}
    found = he.compare(y, scores=scores, thresholds="cheapest", costs=costs)
    assert found.difference.value == approx(5 - 41 / 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"costs": None}, "needs prices"),
        ({"prevalence": 0.01}, "with prevalence="),
        ({"scores": [5 * p for p in SHARP]}, "needs probabilities"),
    ],
)
def test_cheapest_names_what_it_lacks(arguments, message):
    with pytest.raises(he.InputError, match=message):
        he.evaluate(
            SKEWED_Y, threshold="cheapest", **{"scores": SHARP, "costs": COSTS, **arguments}
        )


@pytest.mark.parametrize(
    "design",
    [{}, {"groups": [row // 3 for row in range(2500)]}, {"weights": [1, 2] * 1250}],
    ids=["plain", "groups", "weights"],
)
def test_scores_let_the_cheaper_model_win(design):
    found = cheapest(**design)
    assert found.winner == "sharp" and found.difference.high < 0


def test_the_unit_of_weight_and_the_order_of_the_sides_do_not_matter():
    low, high = limits(cheapest().difference)
    assert limits(cheapest(weights=[7] * len(SKEWED_Y)).difference) == approx((low, high))
    assert limits(cheapest(metric="saving").difference) == approx((-high, -low))


def test_scores_that_are_no_probabilities_leave_the_margins_as_without_scores():
    flags, logits = COSTS.cheapest(SHARP), [log(p / (1 - p)) for p in SHARP]
    bare, raw, scored = (
        he.evaluate(SKEWED_Y, flags, scores=s, costs=COSTS) for s in (None, logits, SHARP)
    )
    assert limits(raw["cost"]) == limits(bare["cost"])
    assert scored["cost"].high < bare["cost"].high / 2


def test_without_scores_each_limit_takes_the_dearest_row_that_could_count_against_it():
    y, prices = [1] * 100 + [0] * 100, [10_000, 50, 30] + [10] * 197
    first, second = [1, 0, 1] + [1] * 97 + [0] * 100, [1, 1, 0] + [1] * 97 + [0] * 100
    found = he.compare(y, {"a": first, "b": second}, costs=he.Costs(fn=prices, fp=1))
    seen, t = variance([50, -30] + [0] * 198) * 200, 1.971957
    # The pseudo-error takes the same n / (n - 1) as the rows do.
    below, above = (t * sqrt(seen + (price * 200 / 199) ** 2) for price in (30, 50))
    wanted = (20 - below) / 200, (20 + above) / 200
    assert limits(found.difference) == approx(wanted, rel=1e-5)
