"""What release 0.1.0 promised. If a test here fails, mend the code and never the samples."""

import json
from math import isnan

import pytest
from cases_0_1_0 import COMPARISONS, GOALS, REPORTS, X, Y, many_class_study, two_class_study
from pytest import approx
from support import COSTS, FRAUD, ROOT, codes, matrix_of

import honesteval as he

SAMPLES = ROOT / "tests" / "samples"
PINNED = json.loads((SAMPLES / "results-0.1.0.json").read_bytes())
RELEASED_CODES = {code for report in PINNED["reports"].values() for code in report["findings"]}

# What a later release changed on purpose, as its changelog says. Values are never exempt.
METRICS_WITH_NEW_LIMITS = {"average_precision"}
COMPARISONS_WITH_NEW_LIMITS = {"by F1", "by accuracy", "by cost", "by AUC"}


def test_documented_attributes():
    report, cv, study = REPORTS["study"](), REPORTS["folds"](), two_class_study()
    ranking = he.rank(Y, X)
    of_results = "name positive costs level counts train baselines verdict findings per_class"
    for value, names in [
        (FRAUD, "tp fp fn tn total positives negatives"),
        (matrix_of([[1, 2], [3, 4]]), "labels total cells"),
        (COSTS, "fn fp"),
        (he.MinRecall(0.5), "target confidence"),
        (he.MinPrecision(0.5), "target"),
        (he.MaxFlagged(0.5), "share"),
        (report, f"{of_results} threshold looks tried"),
        (report["f1"], "value low high numerator denominator level method"),
        (report.verdict, "has_skill skill_p beats_baselines baseline_p criterion break_even"),
        (report.verdict, "sentence"),
        (report.findings[0], "code severity message"),
        (cv, f"{of_results} folds repeats goal"),
        (cv.folds[0], "train test positions predictions scores threshold"),
        (cv.folds[0], "roc_auc average_precision"),
        (
            COMPARISONS["by F1"](),
            "metric difference winner p_value estimates counts findings costs",
        ),
        (ranking, "positive"),
        (ranking.sweep()[0], "threshold counts"),
        (ranking.roc_curve()[0], "threshold counts x y"),
        (he.choose_threshold(Y, X, "f1"), "value counts goal findings positive"),
        (he.split.holdout(Y), "train validation test"),
        (he.split.kfold(Y), "k repeats"),
        (study, "train validation best"),
        (study.best, "name model threshold predict"),
    ]:
        assert [name for name in names.split() if not hasattr(value, name)] == []


def test_plain_records_take_their_fields_in_order():
    for kind, names in [
        (he.Estimate, "value low high numerator denominator level method"),
        (he.Finding, "code severity message"),
        (he.Verdict, "has_skill skill_p beats_baselines baseline_p criterion break_even sentence"),
    ]:
        made = kind(*names.split())
        assert [getattr(made, name) for name in names.split()] == names.split()


def assert_estimate(estimate, pinned):
    """Limits are left out where the release had none, or took grouped rows as independent."""
    value, *limits = pinned
    assert isnan(estimate.value) if value is None else estimate.value == approx(value, rel=1e-9)
    if limits:
        # Two runs of 4,000 draws differ by 1.5% of the width, as a standard error.
        error = 0.04 if "Dirichlet" in estimate.method else 1e-8
        assert [estimate.low, estimate.high] == approx(limits, abs=error * (limits[1] - limits[0]))


@pytest.mark.parametrize("name", PINNED["reports"])
def test_reports(name):
    report, pinned = REPORTS[name](), PINNED["reports"][name]
    assert report.to_dict()["counts"] == pinned["counts"]
    for metric, figures in pinned["metrics"].items():
        assert_estimate(report[metric], figures[: 1 if metric in METRICS_WITH_NEW_LIMITS else 3])
    v = report.verdict
    assert [v.has_skill, v.beats_baselines, v.criterion] == pinned["verdict"][::2]
    assert [v.skill_p, v.baseline_p] == approx(pinned["verdict"][1::2], rel=1e-7, abs=0)
    known = {code: kind for code, kind in codes(report).items() if code in RELEASED_CODES}
    assert known == pinned["findings"]


@pytest.mark.parametrize("name", PINNED["comparisons"])
def test_comparisons(name):
    result, pinned = COMPARISONS[name](), PINNED["comparisons"][name]
    assert (result.metric, result.winner) == (pinned["metric"], pinned["winner"])
    if pinned["p_value"] is not None:  # McNemar's and DeLong's
        assert result.p_value == approx(pinned["p_value"], rel=1e-7, abs=0)
    kept = 1 if name in COMPARISONS_WITH_NEW_LIMITS else 3
    assert_estimate(result.difference, pinned["difference"][:kept])
    for model, figures in pinned["estimates"].items():
        assert_estimate(result.estimates[model], figures)


def test_thresholds():
    assert [he.choose_threshold(Y, X, goal).value for goal in GOALS] == PINNED["thresholds"]


def test_the_hash_of_a_look(tmp_path):
    for make, pinned in zip((two_class_study, many_class_study), PINNED["looks"], strict=True):
        make(tmp_path / pinned).test()
        assert json.loads((tmp_path / pinned).read_bytes())["look"] == pinned
