from itertools import count
from math import ceil

import pytest
from cases.grouped_scores import GROUPS, Y, answers
from support import at_least, counts, refuses, rows_of

import honesteval as he
from honesteval._numerics.distributions import beta_quantile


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
    refuses(lambda: he.rows_needed(expected, "mcc", above=0.1), "width=")
    refuses(lambda: he.rows_needed(expected, "recall", width=1e-9), "1,000,000,000")


def test_a_plan_names_its_limits():
    refuses(lambda: he.rows_needed(counts(9, 9, 1, 81), "recall", width=0.0001), "1,000,000,000")
    report = he.evaluate_counts(counts(9, 9, 1, 81), prevalence=0.3)
    refuses(lambda: he.rows_needed(report, "precision", above=0.5), "at a prevalence", "width=")


def test_a_plan_takes_groups_to_go_on():
    y, said = rows_of(counts(90, 50, 10, 850))
    copies = he.evaluate(y * 3, said * 3, groups=[*range(1000)] * 3)
    assert he.rows_needed(copies, "recall", width=0.1).positives == 3 * 158


def test_a_plan_for_fewer_groups_than_the_pilot_allows_for_that():
    def judged(groups):
        """Each group has ten rows of each class, and one error."""
        y = [1, 0] * 10 * groups
        said = [t ^ (row % 40 in (0, 21)) for row, t in enumerate(y)]
        return he.evaluate(y, said, groups=[row // 20 for row in range(len(y))])

    plan = he.rows_needed(judged(500), "accuracy", width=0.1)
    smaller, planned = (judged(plan.rows // 20 + n)["accuracy"] for n in (-1, 1))
    assert smaller.high - smaller.low > 0.1 >= planned.high - planned.low
