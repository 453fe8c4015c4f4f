import json
import pickle
import random
from math import isnan

import pytest
from support import Rule, flat, refuses

import honesteval as he

# The new model breaks 10 rows in the east, fixes 8 in the north, and breaks 1 in the west.
Y, REGION = [1, 0] * 60, ["east"] * 40 + ["north"] * 40 + ["west"] * 40


def wrong_on(*rows):
    return [1 - label if row in rows else label for row, label in enumerate(Y)]


MODELS = {"new": wrong_on(*range(10), 80), "old": wrong_on(*range(40, 48))}


def test_differences_and_holms_p_values_by_hand():
    result = he.compare(Y, MODELS, metric="accuracy").by(REGION)
    assert [result[label].value for label in result] == pytest.approx([-10 / 40, 8 / 40, -1 / 40])
    assert result.p_values == pytest.approx({"east": 3 * 2 / 2**10, "north": 4 / 2**8, "west": 1})
    assert (result.worse, result.better, len(result)) == (("east",), ("north",), 3)
    claim = "new is worse than old on accuracy in east (0.750 against 1.000, on 40 rows)"
    assert claim in flat(result) and "east 0.750 30/40 1.000 40/40" in flat(result)
    assert claim in he.document("Review", result).warnings[0]
    assert pickle.loads(pickle.dumps(result)) == result
    stored = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert [segment["shown"] for segment in stored["segments"]] == ["worse", "better", None]


def test_a_higher_cost_is_worse():
    result = he.compare(Y, MODELS, costs=he.Costs(fn=1, fp=1)).by(REGION)
    assert result["east"].value == pytest.approx(0.25) and result.worse == ("east",)


@pytest.mark.parametrize("metric", ["f1", "roc_auc", "cost"])
@pytest.mark.parametrize("design", ["groups", "weights"])
def test_a_segment_is_the_comparison_of_its_own_rows(metric, design):
    rng = random.Random(0)
    scores = {name: [rng.gauss(label, 1) for label in Y] for name in MODELS}
    prices = [rng.uniform(1, 9) for _ in Y]
    column = [1 + row // 2 for row in range(120)]

    def compared(rows):
        return he.compare(
            Y[rows],
            scores={name: held[rows] for name, held in scores.items()},
            thresholds=dict.fromkeys(scores, 0.5),
            costs=he.Costs(fn=prices[rows], fp=1),
            metric=metric,
            **{design: column[rows]},
        )

    ours, alone = compared(slice(None)).by(REGION)["north"], compared(slice(40, 80)).difference
    assert (ours.value, ours.low, ours.high) == pytest.approx((alone.value, alone.low, alone.high))


def test_a_segment_without_the_metric_is_not_tested():
    result = he.compare(Y, MODELS, metric="recall").by([None if y == 0 else "ill" for y in Y])
    assert isnan(result[None].value) and list(result.p_values) == ["ill"]
    assert "(missing) 60 undefined" in flat(result) and "nan" not in result.to_html()


def test_folds_of_many_classes():
    y, half = ["cat", "dog", "owl"] * 100, ["first"] * 150 + ["second"] * 150
    rules = {"new": Rule(lambda row: y[row] if row < 150 else "cat"), "old": Rule(y.__getitem__)}
    results = {name: he.cross_validate(rule, range(300), y) for name, rule in rules.items()}
    result = he.compare_results(results).by(half)
    assert (result["first"].value, result["second"].value) == pytest.approx((0, -2 / 3))
    assert (result.worse, result.better) == (("second",), ())


def test_bad_columns_and_segments_are_refused():
    comparison = he.compare(Y, MODELS)
    refuses(lambda: comparison.by(REGION[1:]), "119 rows")
    refuses(lambda: comparison.by(REGION)["south"], "'east'", error=KeyError)
    refuses(lambda: he.compare(Y, {**MODELS, "third": Y}, against="old").by(REGION), "name=")


def test_a_column_of_many_fractions_is_cut_as_a_report_cuts_it():
    dose = [row / 7 for row in range(120)]
    labels = list(he.compare(Y, MODELS).by(dose))
    assert len(labels) == 4 and labels == list(he.evaluate(Y, MODELS["new"]).by(dose))
