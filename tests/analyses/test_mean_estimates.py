from math import hypot, isnan, sqrt
from random import Random

import plain
import pytest
from cases.seeded_runs import run, seeds

import honesteval as he
from honesteval.analyses.mean_estimates import SeedLuck
from honesteval.analyses.means import over_datasets, over_seeds

# Student's t for 95%, on 2 and 4 degrees of freedom, from tables.
T2, T4 = 4.302653, 2.776445
ONE_OF_EACH_KIND = "accuracy", "weighted_f1", "lr_positive", "cost", "saving", "roc_auc", "log_loss"


def margins(estimate):
    return estimate.value - estimate.low, estimate.high - estimate.value


def test_runs_that_agree_on_every_row_keep_the_interval_of_one():
    one, mean = run(30), seeds(30, 30, 30)
    for name in one:
        assert margins(mean[name]) == pytest.approx(margins(one[name]))


def test_runs_that_err_on_different_rows_average_that_luck_away():
    mean = over_seeds([run(30, start=start) for start in (0, 30, 60, 90)])["accuracy"]
    one = run(30)["accuracy"]
    # Squared influence values, in rows: 30 x 0.85 of one run, and 120 / 16 - 200 x 0.15^2 of four.
    alone, together = sqrt(25.5 + 0.85**2), sqrt(3 + 0.85**2)
    below, above = margins(one)
    expected = below - 1.959964 * (alone - together) / 200, above * together / alone
    assert margins(mean) == pytest.approx(expected, abs=2e-4)


def test_the_seeds_margin_is_students():
    mean = seeds(1000, 1500, 2000, rows=10_000)["accuracy"]
    assert mean.value == pytest.approx(0.85)
    assert margins(mean) == pytest.approx([T2 * 0.05 / sqrt(3)] * 2, abs=3e-4)


def test_data_sets_count_equally_and_their_margins_add_in_squares():
    parts = {"large": run(20, rows=1000), "small": run(10, rows=50)}
    mean = over_datasets(parts)["accuracy"]
    assert mean.value == pytest.approx((0.98 + 0.8) / 2)
    below, above = (hypot(*s) / 2 for s in zip(*(margins(r["accuracy"]) for r in parts.values())))
    assert margins(mean)[0] == pytest.approx(below) and above < margins(mean)[1] < below


def test_many_nearly_perfect_data_sets_are_no_surer_than_their_rows_together():
    mean = over_datasets({name: run(1, rows=40) for name in range(25)})["accuracy"]
    assert mean.high == pytest.approx(run(25, rows=1000)["accuracy"].high, abs=1e-3)


def test_a_seed_that_is_unlucky_on_every_data_set_is_not_averaged_away():
    def mean(*order):
        parts = {"a": seeds(200, 300, 400, rows=2000), "b": seeds(*order, rows=2000)}
        return margins(over_datasets(parts)["accuracy"])[0]

    assert mean(200, 300, 400) == pytest.approx(T2 * 0.05 / sqrt(3), abs=1e-3)
    assert mean(400, 300, 200) == pytest.approx(T2 * 0.05 / sqrt(6), abs=1e-3)


def test_two_methods_luck_adds_on_welchs_degrees_of_freedom():
    assert SeedLuck(1, 2).plus(SeedLuck(1, 2)).margin(0.95) == pytest.approx(T4 * sqrt(2))
    assert SeedLuck(3, 2).plus(SeedLuck(1, 9)).degrees == pytest.approx(16 / (9 / 2 + 1 / 9))
    assert SeedLuck(1, 2).plus(SeedLuck()) == (1, 2)
    assert SeedLuck().plus(SeedLuck()).margin(0.95) == 0


def test_a_run_without_a_value_is_not_dropped():
    truth = [1, 0] * 10
    mean = over_seeds([he.evaluate(truth, truth), he.evaluate(truth, [0] * 20)])
    assert isnan(mean["precision"].value) and isnan(mean["precision"].low)
    assert mean["recall"].value == 0.5


@pytest.mark.parametrize(
    ("classes", "design"), [(2, {"groups": [*range(30)] * 3}), (3, {"weights": [1, 2, 5] * 30})]
)
def test_each_kind_of_metric_has_a_mean_and_a_difference_that_agrees_with_its_p_value(
    classes, design
):
    draw, truth = Random(classes).random, [row // 2 % classes for row in range(90)]
    prices = (
        he.Costs(fn=[*range(90)], fp=2) if classes == 2 else he.CostMatrix({(0, 1): 3}, other=1)
    )

    def fit(skill):
        odds = [[draw() + skill * (c == true) for c in range(classes)] for true in truth]
        scores = [[own / sum(row) for own in row] for row in odds]
        scores = [row[1] for row in scores] if classes == 2 else scores
        return he.evaluate(truth, scores=scores, labels=range(classes), costs=prices, **design)

    ours, theirs = (over_seeds([fit(skill) for _ in range(3)]) for skill in (0.4, 0.1))
    for name in filter(ours.__contains__, ONE_OF_EACH_KIND):
        own = ours[name]
        assert own.value == pytest.approx(sum(r[name].value for r in ours.parts.values()) / 3)
        assert own.low < own.value < own.high
        found = he.compare_results({"ours": ours, "theirs": theirs}, metric=name)
        gap = found.difference
        assert gap.value == pytest.approx(own.value - theirs[name].value)
        assert (gap.low * gap.high > 0) == (found.p_value <= 0.05) == (found.winner is not None)


def few_positives(datasets):
    draw, y = Random(0).gauss, [1] * 10 + [0] * 90
    return y, [[draw(1.5 * true, 1) for true in y] for _ in range(datasets)]


def test_a_bias_does_not_shrink_in_a_mean_as_the_margins_do():
    y, (scores,) = few_positives(1)
    report, bias = (
        he.evaluate(y, scores=scores, threshold=1),
        plain.precision_bias(y, scores, [1] * 100),
    )
    below, above = margins(report["average_precision"])
    assert bias > 0.02
    for count in 4, 100:
        # The same rows in another order stand for another data set.
        parts = {
            n: he.evaluate(y[n:] + y[:n], scores=scores[n:] + scores[:n], threshold=1)
            for n in range(count)
        }
        mean, luck = over_datasets(parts)["average_precision"], below - bias
        # The shorter margin is drawn toward the geometric mean of the two.
        lacking = (1 - 1 / sqrt(count)) * luck * max(above - luck, 0)
        assert margins(mean)[0] == pytest.approx(bias + sqrt((luck**2 + lacking) / count))


def test_stored_reports_keep_their_bias_in_a_mean():
    y, columns = few_positives(8)
    fresh = {n: he.evaluate(y, scores=scores, threshold=1) for n, scores in enumerate(columns)}
    stored = {n: he.Report.from_dict(report.to_dict()) for n, report in fresh.items()}
    now, then = (over_datasets(parts)["average_precision"] for parts in (stored, fresh))
    assert margins(now) == pytest.approx(margins(then))
