from itertools import count
from math import ceil
from operator import sub
from random import Random
from statistics import NormalDist, fmean, pvariance, variance

import pytest
from cases.grouped_scores import GROUPS, Y, answers
from cases.placements import placements
from cases.rivals import EVEN_Y, wrong_on
from plain import Z
from pytest import approx
from support import Rule, at_least, counts, refuses, rows_of, scored_rows

import honesteval as he
from honesteval._stats.distributions import beta_quantile
from honesteval.analyses.comparison import rows_to_settle


@pytest.mark.parametrize("chance, bar, power", [(0.8, 0.5, 0.8), (0.95, 0.8, 0.9), (1, 0.9, 0.8)])
def test_a_plan_against_exact_power(chance, bar, power):
    def power_at(rows):
        enough = (hits for hits in range(rows + 1) if at_least(hits, rows, bar) <= 0.025)
        return at_least(next(enough, rows + 1), rows, chance)

    least = 1 + max(rows for rows in range(1, 80) if power_at(rows) < power)
    hits = round(100 * chance)
    plan = he.rows_needed(counts(hits, 7, 100 - hits, 193), "recall", above=bar, power=power)
    assert (plan.positives, plan.rows) == (least, 3 * least)
    # F1 rises with the share of catches among all but the true negatives.
    of_f1 = he.rows_needed(
        counts(hits, 100 - hits, 0, 100), "f1", above=2 * bar / (1 + bar), power=power
    )
    assert of_f1.rows == 2 * least


def test_a_plan_for_a_width_is_the_least_that_reaches_it():
    def width(rows):
        hits, misses = 0.75 * rows, 0.25 * rows
        return beta_quantile(0.95, hits + 1, misses) - beta_quantile(0.05, hits, misses + 1)

    least = next(rows for rows in range(1, 999) if width(rows) <= 0.2)
    report = he.evaluate_counts(counts(15, 5, 7, 23))
    plan = he.rows_needed(report, "precision", width=0.2, level=0.9)
    assert (plan.rows, plan.positives) == (ceil(least * 2.5), ceil(least * 1.1))
    assert f"{plan.rows - 50} more" in str(plan)


def test_a_plan_counts_its_groups():
    report = he.evaluate(Y, answers(0.5), groups=GROUPS)
    plan = he.rows_needed(report, "accuracy", width=0.05)
    assert f"in {ceil(plan.rows / len(Y) * 24):,} groups, with {plan.positives:,} pos" in str(plan)
    assert he.rows_needed(counts(1, 0, 0, 0), "recall", above=0.02).positives == 1


def test_rows_needed():
    expected = counts(9, 5, 1, 85)
    plan = he.rows_needed(expected, "recall", width=0.1)
    assert (plan.positives, plan.rows) == (158, 1580)
    assert he.rows_needed(counts(0.09, 0.05, 0.01, 0.85), "recall", width=0.1).rows == 1580
    assert he.rows_needed(expected, "sensitivity", above=0.8).positives == 113

    def power(rows):
        least = next(hits for hits in count() if at_least(hits, rows, 0.8) <= 0.025)
        return at_least(least, rows, 0.9)

    assert power(112) < 0.8 <= min(map(power, range(113, 135)))
    assert "1,030 more" in str(he.rows_needed(he.evaluate_counts(expected), "recall", above=0.8))
    refuses(lambda: he.rows_needed(expected, "recall", above=0.9), "no number of rows")
    refuses(lambda: he.rows_needed(expected, "recall"), "width=")
    refuses(lambda: he.rows_needed(expected, "mcc", above=80), "between -1 and 1")
    refuses(lambda: he.rows_needed(expected, "recall", width=1e-9), "1,000,000,000")


def test_a_plan_names_its_limits():
    refuses(lambda: he.rows_needed(counts(9, 9, 1, 81), "recall", width=0.0001), "1,000,000,000")


def test_a_plan_takes_groups_to_go_on():
    y, said = rows_of(counts(90, 50, 10, 850))
    copies = he.evaluate(y * 3, said * 3, groups=[*range(1000)] * 3)
    assert 3 * 157 < he.rows_needed(copies, "recall", width=0.1).positives <= 3 * 158


def test_a_plan_for_fewer_groups_than_the_pilot_allows_for_that():
    def judged(groups):
        """Each group has ten rows of each class, and one error."""
        y = [1, 0] * 10 * groups
        said = [t ^ (row % 40 in (0, 21)) for row, t in enumerate(y)]
        return he.evaluate(y, said, groups=[row // 20 for row in range(len(y))])

    plan = he.rows_needed(judged(500), "accuracy", width=0.1)
    smaller, planned = (judged(plan.rows // 20 + n)["accuracy"] for n in (-1, 1))
    assert smaller.high - smaller.low > 0.1 >= planned.high - planned.low


def test_a_width_that_any_rows_would_reach_is_refused():
    refuses(lambda: he.rows_needed(counts(9, 5, 1, 85), "recall", width=5), "from 0 to 1", "0.05")


def test_a_plan_for_the_width_of_roc_auc():
    y, scores = scored_rows(0, 100)
    plan = he.rows_needed(he.evaluate(y, scores=scores), "roc_auc", width=0.03)
    # So many rows are past the small-sample allowance, so the placements' variance gives the size.
    spread = sum(pvariance(own) / len(own) for own in placements(y, scores))
    assert plan.rows == approx(100 * spread * (2 * Z / 0.03) ** 2, rel=0.01)
    assert plan.positives == ceil(plan.rows * sum(y) / 100)
    auc = fmean(placements(y, scores)[0])
    refuses(lambda: he.rows_needed(he.evaluate(y, y), "roc_auc", width=0.03), "needs scores")
    for_bar = he.rows_needed(he.evaluate(y, scores=scores), "roc_auc", above=auc - 0.01)
    z = Z + NormalDist().inv_cdf(0.8)
    assert for_bar.rows == approx(100 * spread * (z / 0.01) ** 2, rel=0.07)


# Of 400 rows, only the first is right on 26 and only the second on 20.
PAIR = {"new": wrong_on(range(20)), "old": wrong_on(range(20, 46))}


@pytest.mark.parametrize("by, power", [(0, 0.8), (0.01, 0.8), (0.005, 0.95)])
def test_a_plan_for_a_comparison_is_near_the_normal_formula(by, power):
    lead, z = 6 / 400, Z + NormalDist().inv_cdf(power)
    expected = z**2 * (46 / 400 - lead**2) / (lead + by) ** 2
    plan = he.rows_needed(he.compare(EVEN_Y, PAIR, metric="accuracy"), by=by, power=power)
    assert plan.rows == approx(expected, rel=0.03) and plan.positives == ceil(plan.rows / 2)
    # With equal prices, cost is the error rate, of which less is better.
    on_cost = he.compare(EVEN_Y, PAIR, costs=he.Costs(fn=1, fp=1))
    assert he.rows_needed(on_cost, by=by, power=power).rows == plan.rows


def test_a_plan_for_a_difference_in_roc_auc():
    y, new = scored_rows(0, 200)
    old = [score + 0.3 * Random(row).random() for row, score in enumerate(new)]
    gaps = [list(map(sub, *side)) for side in zip(placements(y, new), placements(y, old))]
    spread, z = sum(variance(own) / len(own) for own in gaps), Z + NormalDist().inv_cdf(0.8)
    margin = max(-fmean(gaps[0]), 0) + 0.001
    plan = he.rows_needed(he.compare(y, scores={"new": new, "old": old}), by=margin)
    assert plan.rows == approx(200 * spread * (z / (fmean(gaps[0]) + margin)) ** 2, rel=0.1)


def test_a_plan_for_a_comparison_counts_copies_in_groups_once():
    copies = {name: said * 3 for name, said in PAIR.items()}
    grouped = he.compare(EVEN_Y * 3, copies, metric="accuracy", groups=[*range(400)] * 3)
    alone = he.rows_needed(he.compare(EVEN_Y, PAIR, metric="accuracy"))
    assert he.rows_needed(grouped).rows == approx(3 * alone.rows, rel=0.02)


def test_comparisons_that_cannot_be_planned():
    pair = he.compare(EVEN_Y, PAIR, metric="accuracy")
    behind = he.compare(EVEN_Y, PAIR, metric="accuracy", against="new")
    folds = {n: he.cross_validate(Rule(s.__getitem__), range(400), EVEN_Y) for n, s in PAIR.items()}
    refuses(lambda: he.rows_needed(behind, by=0.01), "no number of rows", "larger by=")
    refuses(lambda: he.rows_needed(pair, by=1), "from 0 to 1")
    refuses(lambda: he.rows_needed(pair, width=0.1), "only by=")
    refuses(lambda: he.rows_needed(he.compare(EVEN_Y, {**PAIR, "c": EVEN_Y})), "two models")
    refuses(lambda: he.rows_needed(he.compare_results(folds)), "held-out rows")
    refuses(lambda: he.rows_needed(he.compare(EVEN_Y, PAIR, metric="lr_positive")), "skewed")
    refuses(lambda: he.rows_needed(counts(9, 5, 1, 85), "recall", by=0.01), "result of compare")


AUDIT = {"weights": (1, 1, 100, 100)}


@pytest.mark.parametrize(
    "table, metric, bar, design",
    [
        ((180, 20, 2, 198), "precision", 0.8, AUDIT),
        ((27, 14, 3, 56), "lr_positive", 3, {}),
        ((27, 14, 3, 56), "mcc", 0.5, {}),
        ((27, 14, 3, 56), "false_positive_rate", 0.3, {}),
        ((45, 5, 5, 45), "precision", 0.35, {"prevalence": 0.1}),
        ((27, 14, 3, 56), "cost", 0.42, {"costs": he.Costs(fn=5, fp=1)}),
    ],
)
def test_the_gate_passes_about_as_often_as_planned(table, metric, bar, design):
    def judged(cells):
        y, said = [1 - cell % 2 for cell in cells], [int(cell < 2) for cell in cells]
        if "weights" in design:
            return he.evaluate(y, said, weights=[design["weights"][cell] for cell in cells])
        return he.evaluate(y, said, **design)

    pilot = [cell for cell, rows in enumerate(table) for _ in range(rows)]
    rows, rng = he.rows_needed(judged(pilot), metric, above=bar).rows, Random(0)
    gates = (judged(rng.choices(pilot, k=rows)).passes({metric: bar}) for _ in range(120))
    assert 0.72 <= fmean(metric not in gate.failed for gate in gates) <= 0.92


def test_a_bar_where_lower_is_better():
    expected = counts(9, 10, 1, 90)
    under = he.rows_needed(expected, "fpr", above=0.2)
    assert under.rows == he.rows_needed(expected, "specificity", above=0.8).rows
    assert "under 0.2" in str(under) and "over" in str(he.rows_needed(expected, "fpr", above=0.05))
    priced = he.evaluate_counts(expected, costs=he.Costs(fn=1, fp=1))
    refuses(lambda: he.rows_needed(priced, "cost", above=0.05), "under 0.05", "Raise the bar")


def test_a_plan_from_a_pilot_has_a_range():
    expected = counts(90, 50, 10, 850)
    assert he.rows_needed(expected, "recall", above=0.8).rows_range is None
    plan = he.rows_needed(he.evaluate_counts(expected), "recall", above=0.8)
    gaps = beta_quantile(0.8, 91, 10) - 0.8, beta_quantile(0.2, 90, 11) - 0.8
    assert plan.rows_range == tuple(ceil(1130 * (0.1 / gap) ** 2) for gap in gaps)
    assert f"to {plan.rows_range[1]:,} rows" in str(plan)
    # At either limit of the pilot, a plan for a width is near that end of its range.
    ends = [counts(0.8 + gap, 0.5, 0.2 - gap, 8.5) for gap in gaps]
    assert he.rows_needed(he.evaluate_counts(expected), "recall", width=0.05).rows_range == approx(
        [he.rows_needed(end, "recall", width=0.05).rows for end in ends], rel=0.15
    )
    pair = he.compare(EVEN_Y, PAIR, metric="accuracy")
    fewest, most = he.rows_needed(pair, by=0.01).rows_range
    assert fewest < he.rows_needed(pair, by=0.01).rows < most
    close = he.compare(EVEN_Y, {**PAIR, "old": wrong_on(range(20, 42))}, metric="accuracy")
    assert he.rows_needed(close).rows_range[1] is None


def test_too_few_groups_are_not_planned_from_or_for():
    four = [row // 100 for row in range(400)]
    report = he.evaluate(EVEN_Y, PAIR["new"], groups=four)
    refuses(lambda: he.rows_needed(report, "accuracy", above=0.6), "4 groups")
    pair = he.compare(EVEN_Y, PAIR, metric="accuracy", groups=four)
    refuses(lambda: he.rows_needed(pair, by=0.1), "4 groups")
    many = he.evaluate(EVEN_Y, PAIR["new"], groups=[row % 40 for row in range(400)])
    refuses(lambda: he.rows_needed(many.counts, "accuracy", above=0.6), "came in groups")
    assert "in 6 groups" in str(he.rows_needed(many, "accuracy", above=0.02))


def test_a_reopened_report_lacks_its_prices():
    report = he.evaluate(EVEN_Y, PAIR["new"], costs=he.Costs(fn=range(1, 401), fp=20))
    again = he.Report.from_dict(report.to_dict())
    for metric in ("cost", "saving"):
        refuses(lambda metric=metric: he.rows_needed(again, metric, width=2), "each row's price")
    assert (
        he.rows_needed(report, "cost", above=10).rows < he.rows_needed(report, "cost", above=7).rows
    )
    assert he.rows_needed(again, "recall", width=0.1) == he.rows_needed(report, "recall", width=0.1)


def test_the_rows_that_would_settle_a_comparison():
    pair = he.compare(EVEN_Y, PAIR, metric="accuracy")
    expected = 100 * ceil(he.rows_needed(pair).rows / 100)
    turned = dict(reversed(PAIR.items()))
    for models in (PAIR, turned, {**turned, "poor": wrong_on(range(150))}):
        assert rows_to_settle(he.compare(EVEN_Y, models, metric="accuracy")) == expected
    for other in (EVEN_Y, wrong_on(range(20, 40))):  # a winner, and a tie
        assert rows_to_settle(he.compare(EVEN_Y, {**PAIR, "old": other}, metric="accuracy")) is None


def test_refusals_name_the_metric_or_the_type():
    runs = [he.evaluate([0, 1, 2] * 9, said * 9) for said in ([0, 1, 1], [0, 2, 2])]
    refuses(lambda: he.rows_needed(runs[0], "macro_f1", above=0.9), "macro F1", "no number of rows")
    refuses(lambda: he.rows_needed(he.over_seeds(runs), "accuracy", width=0.1), "type SeedMean")
