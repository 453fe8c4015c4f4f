from math import inf, isnan
from random import Random

import pytest
from support import COSTS, FRAUD, counts, matrix_of

import honesteval as he


def with_a_tenth_more(table):
    if isinstance(table, he.Counts):
        cells = table.to_dict()
        return [he.Counts(**{**cells, cell: n + 0.1}) for cell, n in cells.items() if n]
    cells, labels = table.cells, table.labels
    return [he.ConfusionMatrix({**cells, c: n + 0.1}, labels=labels) for c, n in cells.items()]


def value_of(name, table):
    if name == "cost":
        return he.metrics.cost(table, COSTS) / table.total
    if name == "saving":  # over the cheaper of flagging no row and flagging all
        cheaper = min(10 * table.positives, table.negatives)
        return cheaper / table.total - value_of("cost", table)
    if name.startswith("macro_"):
        return getattr(he.metrics, name.removeprefix("macro_"))(table, average="macro")
    return getattr(he.metrics, name)(table)


@pytest.mark.parametrize("seed", range(40))
def test_no_interval_leaves_its_range_misses_its_value_or_has_no_width(seed):
    rng = Random(seed)
    cells = [rng.choice([0, 0, 1, 2, 30, 10**10]) for _ in range(9)]
    cells[seed % 4] += 1
    reports = (
        he.evaluate_counts(counts(*cells[:4]), costs=COSTS),
        he.evaluate_counts(matrix_of([cells[:3], cells[3:6], cells[6:]])),
    )
    ranges = {"cost": (0, 10), "saving": (-10, 10)}
    ranges |= {"lr_positive": (0, inf), "lr_negative": (0, inf)}
    ranges |= dict.fromkeys(("mcc", "kappa", "youden"), (-1, 1))
    for report in reports:
        for name in report:
            e, (lowest, highest) = report[name], ranges.get(name, (0, 1))
            if isnan(e.value):
                assert isnan(e.low) and isnan(e.high)
                continue
            assert lowest <= e.low <= e.value <= e.high <= highest and e.low < e.high
            # Chance alone could add a tenth of a row to any cell that holds some.
            for table in with_a_tenth_more(report.counts):
                nearby = value_of(name, table)
                assert e.low - 1e-12 <= nearby <= e.high + 1e-12, name


def test_an_estimate_prints():
    recall = he.evaluate_counts(FRAUD)["recall"]
    assert (float(recall), f"{recall:.2f}") == (0.8, "0.80")
    assert f"{recall}" == "0.800 (80/100; 95% interval 0.708 to 0.873)"
    never = he.evaluate_counts(counts(0, 0, 1, 1))["precision"]
    assert (f"{never:.2f}", str(never)) == ("undefined", "undefined (0/0)")


def test_an_estimate_rounds_as_its_value():
    precision = he.evaluate_counts(FRAUD)["precision"]
    assert (round(precision, 2), round(precision)) == (0.67, 1)
