"""The two calls, from their arguments to everything that a report can do."""

import json
import pickle
import random
from math import inf, isnan
from pathlib import Path

import pytest

import honesteval as he

TRUE = [{"a", "b"}, {"a"}, {"c"}, set(), {"b", "c"}]
SAID = [{"a"}, {"a", "c"}, {"c"}, set(), set()]
SCORES = [[0.9, 0.4, 0.1], [0.8, 0.3, 0.7], [0.2, 0.1, 0.6], [0.1, 0.2, 0.3], [0.3, 0.25, 0.4]]
SAMPLES = Path(__file__).parents[1] / "samples" / "reports-3-tasks.jsonl"


def drawn(rows, slips, seed=0):
    """The same truth for every seed."""
    rng, shares = random.Random(0), [0.5, 0.3, 0.2, 0.1]
    true = [{j for j, p in enumerate(shares) if rng.random() < p} for _ in range(rows)]
    rng = random.Random(seed + 1)
    return true, [own ^ {j for j in range(4) if rng.random() < slips} for own in true]


def reopened(report):
    return he.Report.from_dict(json.loads(json.dumps(report.to_dict(), allow_nan=False)))


def test_every_figure_by_hand():
    # a has 2 hits; b has 2 misses; c has a hit, a false alarm and a miss.
    report = he.evaluate_multilabel(TRUE, SAID)
    assert {name: own.value for name, own in report.items()} == pytest.approx(
        {
            "micro_f1": 6 / 10,
            "macro_f1": (1 + 0 + 0.5) / 3,
            "weighted_f1": (2 + 0 + 1) / 6,
            "samples_f1": (2 / 3 + 2 / 3 + 1 + 1 + 0) / 5,
            "subset_accuracy": 2 / 5,
            "hamming_loss": 4 / 15,
            "micro_precision": 3 / 4,
            "micro_recall": 3 / 6,
            "macro_precision": float("nan"),
            "macro_recall": (1 + 0 + 0.5) / 3,
        },
        nan_ok=True,
    )
    assert report.counts.one_vs_rest("c") == he.Counts(tp=1, fp=1, fn=1, tn=2)
    assert report.per_class["c"]["recall"] == he.evaluate([1, 1, 0], [1, 0, 0])["recall"]


def test_an_average_takes_some_labels():
    report = he.evaluate_multilabel(TRUE, SAID)
    assert report[he.metrics.Average("f1", "micro", over=["b", "c"])].value == 2 / 6
    assert report[he.metrics.Average("f1", "macro", over=["a", "c"])].value == 0.75
    assert report[he.metrics.Average("f1", "micro")] == report["micro_f1"]
    with pytest.raises(he.InputError, match="share a row"):
        reopened(report)[he.metrics.Average("recall", "weighted")]


def test_whole_weights_count_as_repeated_rows_and_equal_ones_change_nothing():
    true, said = drawn(60, 0.2)
    weights = [row % 3 for row in range(60)]
    rows = [row for row in range(60) for _ in range(weights[row])]
    weighted = he.evaluate_multilabel(true, said, weights=weights)
    repeated = he.evaluate_multilabel([true[r] for r in rows], [said[r] for r in rows])
    plain, even = (he.evaluate_multilabel(true, said, weights=w) for w in (None, [0.1] * 60))
    for name in plain:
        assert weighted[name].value == pytest.approx(repeated[name].value)
        assert (even[name].low, even[name].high) == pytest.approx(
            (plain[name].low, plain[name].high)
        )
    assert even.verdict.skill_p == pytest.approx(plain.verdict.skill_p)
    assert even.verdict.baseline_p == pytest.approx(plain.verdict.baseline_p)


def test_copies_of_a_row_in_one_group_add_no_evidence():
    true, said = drawn(300, 0.15)
    once = he.evaluate_multilabel(true, said)
    copied = he.evaluate_multilabel(true * 4, said * 4, groups=[*range(300)] * 4)
    pairs = [(once[name], copied[name]) for name in once]
    for own, other in [*pairs, (once.per_class[1]["f1"], copied.per_class[1]["f1"])]:
        assert other.high - other.low == pytest.approx(own.high - own.low, rel=0.08)


@pytest.mark.parametrize(
    "threshold", [[0.5, 0.5, 0.6], {"c": 0.6, "b": inf, "a": 0.8}, 0.6, None], ids=repr
)
def test_scores_are_cut_where_they_reach_the_threshold(threshold):
    report = he.evaluate_multilabel(TRUE, scores=SCORES, threshold=threshold, labels=[*"abc"])
    assert report.counts == he.evaluate_multilabel(TRUE, SAID).counts
    # b has 5 of 6 pairs in order and c has 4; their positives rank 1st and 3rd, and 2nd and 3rd.
    assert report["roc_auc"].value == pytest.approx((1 + 5 / 6 + 4 / 6) / 3)
    assert report["average_precision"].value == pytest.approx((1 + 5 / 6 + 7 / 12) / 3)
    assert report.per_class["c"]["roc_auc"].value == pytest.approx(4 / 6)
    assert ("default-threshold" in [f.code for f in report.findings]) == (threshold is None)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "nothing to evaluate"),
        ({"y_pred": SAID, "threshold": 0.5}, "no y_pred"),
        ({"scores": SCORES, "threshold": [0.5, 0.5]}, "one for each label"),
        ({"scores": SCORES, "threshold": {"a": 0.5, "b": 0.5, "d": 0.5}}, "one for each label"),
        ({"scores": SCORES, "threshold": "0.5"}, "threshold"),
        ({"scores": [[2, 0, -1]] * 5}, "no natural cut"),
        ({"scores": [0.5] * 5}, "one column for each label"),
        ({"scores": [[0.5, 0.5]] * 5}, "2 columns, but there are 3 labels"),
        ({"scores": [[0.5, 0.5, float("nan")]] * 5}, "missing value"),
        ({"scores": SCORES[:4]}, "5 rows but scores has 4"),
    ],
)
def test_bad_scores_and_thresholds_are_refused(given, message):
    with pytest.raises(he.InputError, match=message):
        he.evaluate_multilabel(TRUE, labels=[*"abc"], **given)


def test_a_threshold_tuned_on_the_same_rows_is_refused():
    tuned = he.choose_threshold([1, 1, 0, 0, 0], [row[0] for row in SCORES], "f1")
    with pytest.raises(he.LeakError):
        he.evaluate_multilabel(TRUE, scores=SCORES, threshold=[tuned, 0.5, 0.5], labels=[*"abc"])


def test_what_needs_one_label_a_row_is_refused():
    report = he.evaluate_multilabel(TRUE, scores=SCORES, labels=[*"abc"])
    marks = he.evaluate_correct([1, 0, 1])
    for own in (report, marks):
        for call in (own.calibration, own.gains, own.decision_curve, own.most_confident):
            with pytest.raises(he.InputError):
                call()
        for call in (he.evaluate_counts, he.metrics.accuracy):
            with pytest.raises(he.InputError):
                call(own.counts)
        with pytest.raises(he.InputError):
            own.top_k(1)
        assert he.metrics.PartialAUC(0.1) not in own


@pytest.mark.parametrize("y", [[{0}, {0, 1}] * 20, [[0], [0, 1]] * 20, [[1, 0, 1], [0, 1, 0]] * 20])
def test_fitting_refuses_multilabel_rows(y):
    X = [[row] for row in range(40)]
    for call in (lambda: he.Study(X, y), lambda: he.cross_validate(he.baselines.OneRule(), X, y)):
        with pytest.raises(he.InputError, match=r"fit the model yourself.*evaluate_multilabel"):
            call()


def sample_reports():
    weights, groups = [1, 2, 0.5, 1, 3], [1, 1, 2, 3, 4]
    return [
        he.evaluate_multilabel(TRUE, SAID),
        he.evaluate_multilabel(
            TRUE, scores=SCORES, labels=[*"abc"], weights=weights, groups=groups
        ),
        he.evaluate_correct([1, 0, 1, 1, 1]),
        he.evaluate_correct([1, 0, 1, 1, 1], chance=0.25, weights=weights, groups=groups),
    ]


def test_reports_survive_json_and_pickle():
    for report in sample_reports():
        assert report.to_dict()["format"] == 3
        for copy in (reopened(report), pickle.loads(pickle.dumps(report))):
            assert copy == report
            assert copy.counts == report.counts
            assert (str(copy), copy.methods()) == (str(report), report.methods())
        assert report.to_html() and report.to_latex() and report.to_records() and report.to_flat()


def test_stored_reports_still_open():
    for line, report in zip(SAMPLES.read_text().splitlines(), sample_reports(), strict=True):
        stored = he.Report.from_dict(json.loads(line))
        assert stored.counts == report.counts
        for name, own in report.items():
            assert stored[name].value == pytest.approx(own.value, nan_ok=True)


def test_models_are_compared_on_every_metric():
    true, good = drawn(300, 0.05)
    results = {
        "good": he.evaluate_multilabel(true, good),
        "poor": he.evaluate_multilabel(true, drawn(300, 0.25, seed=1)[1]),
    }
    for name in results["good"]:
        assert he.compare_results(results, metric=name).winner == "good"
    twins = he.compare_results({"a": results["good"], "b": he.evaluate_multilabel(true, good)})
    assert (twins.metric, twins.winner, twins.are_identical) == ("micro_f1", None, True)
    other_rows = he.evaluate_multilabel(true[::-1], good[::-1])
    with pytest.raises(he.InputError, match="rows"):
        he.compare_results({"a": results["good"], "b": other_rows})


def test_marks_are_compared_by_mcnemars_test():
    first, second = [1] * 9 + [0] + [1] * 5, [0] * 9 + [1] + [1] * 5
    found = he.compare_results({"a": he.evaluate_correct(first), "b": he.evaluate_correct(second)})
    assert (found.winner, found.p_value) == ("a", pytest.approx(2 * 11 / 1024))


def test_segments_are_reports_on_their_own_rows():
    true, good = drawn(200, 0.02)
    said = good[:100] + drawn(200, 0.3)[1][100:]
    halves = he.evaluate_multilabel(true, said).by(["first"] * 100 + ["second"] * 100)
    assert halves["second"].counts == he.evaluate_multilabel(true[100:], said[100:]).counts
    assert ("second", "micro_f1") in halves.differs
    marks = he.evaluate_correct([1] * 30 + [0] * 20, chance=0.25).by([0] * 25 + [1] * 25)
    assert marks[1]["accuracy"].value == 0.2
    assert (marks[0].verdict.has_skill, marks[1].verdict.has_skill) == (True, False)


@pytest.mark.parametrize("name", ["micro_f1", "macro_f1", "samples_f1", "subset_accuracy"])
def test_a_planned_size_gives_about_that_width(name):
    plan = he.rows_needed(he.evaluate_multilabel(*drawn(500, 0.15)), name, width=0.05)
    found = he.evaluate_multilabel(*drawn(plan.rows, 0.15))[name]
    assert found.high - found.low == pytest.approx(0.05, rel=0.1)


@pytest.mark.parametrize("weights", [None, [1, 2, 3]])
@pytest.mark.parametrize("groups", [None, [0, 0, 0], [0, 0, 1]])
def test_every_tiny_input_gives_a_sound_report(groups, weights):
    for true, said in [(t, p) for t in ([], [0], [0, 1]) for p in ([], [1], [0, 1])]:
        for last in (true, [2]):
            columns = [set(true), set(true), set(last)], [set(said)] * 3
            report = he.evaluate_multilabel(
                *columns, scores=SCORES[:3], labels=range(3), groups=groups, weights=weights
            )
            assert not report.verdict.has_skill
            assert reopened(report) == report
            for own in report.values():
                assert isnan(own.value) or 0 <= own.low <= own.value <= own.high <= 1


@pytest.mark.parametrize("call", ["calibration", "roc_curve", "gains", "most_confident", "top_k"])
def test_marks_have_no_scores_to_ask_for(call):
    with pytest.raises(he.InputError, match="marked right or wrong have none"):
        getattr(he.evaluate_correct([0, 1, 1]), call)(*[1] * (call == "top_k"))


@pytest.mark.parametrize("rows", [[{0}, {0, 1}], [[1, 0], [1, 1]], [[1, 0], [0, 1]]])
def test_compare_points_multilabel_rows_to_their_own_calls(rows):
    with pytest.raises(he.InputError, match=r"evaluate_multilabel.*compare_results"):
        he.compare(rows, {"a": rows, "b": rows})
