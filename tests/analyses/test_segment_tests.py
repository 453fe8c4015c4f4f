from itertools import permutations
from math import comb, hypot, sqrt

import plain
import pytest
from plain import Z, limits
from pytest import approx
from support import codes, counts, flat, refuses, rows_of

import honesteval as he

TABLES = [counts(45, 10, 5, 90), counts(20, 30, 20, 70), counts(21, 5, 9, 40)]


def segmented(tables, copies=1, level=0.95):
    rows = [(*pair, name) for name, table in enumerate(tables) for pair in zip(*rows_of(table))]
    y, said, names = zip(*rows * copies)
    groups = [*range(len(rows))] * copies
    return he.evaluate(y, said, groups=groups, level=level).by(names)


@pytest.mark.parametrize("name", ["recall", "youden"])
def test_the_gap_among_three_segments(name):
    level = 1 - 0.05 / 3
    estimates = [he.evaluate_counts(table, level=level)[name] for table in TABLES]
    pairs = [*permutations(estimates, 2)]
    low = max(a.value - b.value - hypot(a.value - a.low, b.high - b.value) for a, b in pairs)
    high = max(a.value - b.value + hypot(a.high - a.value, b.value - b.low) for a, b in pairs)
    assert limits(segmented(TABLES).gap(name)) == approx((low, high))


def test_copies_in_groups_tell_segments_apart_no_better():
    p_values = segmented(TABLES, copies=4).p_values
    assert p_values == approx(segmented(TABLES).p_values, rel=1e-3)


def test_skill_within_segments_by_hand():
    tables = [counts(170, 16, 30, 4), counts(4, 40, 26, 360)]
    weights = [t.positives * t.negatives / t.total for t in tables]
    within = plain.mean([he.metrics.youden(t) for t in tables], weights)
    variance = sum(
        w * w * (hits + 1) * (rows - hits + 1) / (rows + 2) ** 2 / rows
        for w, t in zip(weights, tables)
        for hits, rows in ((t.tp, t.positives), (t.tn, t.negatives))
    )
    most = within + Z * sqrt(variance) / sum(weights)
    for copies in (1, 3):
        (message,) = (f.message for f in segmented(tables, copies).findings if "skill" in f.code)
        assert f"{within:.3f}" in message and f"{most:.3f}" in message


def test_a_segment_is_tested_both_ways():
    p_values = segmented([counts(18, 10, 2, 90), counts(10, 10, 10, 90)]).p_values
    fisher = sum(comb(28, k) * comb(12, 20 - k) for k in range(18, 21)) / comb(40, 20)
    assert [p_values[0, "recall"], p_values[1, "recall"]] == approx([2 * 2 * fisher] * 2)
    assert p_values[0, "specificity"] == 1


def by_segment(**tables):
    columns = [(*rows_of(table), [name] * table.total) for name, table in tables.items()]
    y, said, names = ([cell for part in column for cell in part] for column in zip(*columns))
    return he.evaluate(y, said).by(names)


def test_segments_by_hand():
    segments = by_segment(north=counts(45, 10, 5, 90), south=counts(25, 10, 25, 90))
    assert segments["south"].counts == counts(25, 10, 25, 90) and list(segments) == [
        "north",
        "south",
    ]
    assert set(segments.differs) == {("north", "recall"), ("south", "recall")}
    fisher = sum(comb(70, k) * comb(30, 50 - k) for k in range(45, 51)) / comb(100, 50)
    assert segments.p_values["north", "recall"] == approx(2 * 2 * fisher)
    # Newcombe's interval, from those of 45/50 (0.782 to 0.967) and 25/50 (0.355 to 0.645).
    gap = segments.gap("recall")
    assert (gap.value, gap.low, gap.high) == approx((0.4, 0.213, 0.559), abs=0.001)
    assert codes(segments) == {"segment-gap": "note"}
    assert segments.findings[0].message.startswith(
        "For north, it misses 5 of 50 positives, against 25 of"
    )
    assert segments.findings[0].message.count("For ") == 1
    refuses(lambda: segments["west"], "'north'")


def test_small_segments_are_not_over_read():
    segments = by_segment(big=counts(90, 10, 10, 90), tiny=counts(1, 0, 1, 2))
    assert not segments.differs and "read only its interval: tiny" in flat(segments)
    assert segments.gap("recall").low == 0


def test_skill_that_only_tells_segments_apart():
    blind = by_segment(risky=counts(160, 40, 40, 10), safe=counts(10, 40, 40, 160))
    assert "skill-from-segments" in codes(blind)
    real = by_segment(risky=counts(160, 10, 40, 40), safe=counts(40, 40, 10, 160))
    assert not real.findings


def test_the_methods_say_how_the_test_is_two_sided_and_when_it_is_approximate():
    assert "doubling the smaller tail" in segmented(TABLES).methods()
    assert "test is approximate" not in segmented(TABLES).methods()
    assert "test is approximate" in segmented(TABLES, copies=2).methods()
