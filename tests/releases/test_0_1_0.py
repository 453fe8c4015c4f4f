"""What release 0.1.0 promised. If a test here fails, mend the code and never the samples."""

import json

import pytest
from cases_0_1_0 import COMPARISONS, GOALS, REPORTS, X, Y, many_class_study, two_class_study
from pinned import SAMPLES, hold, hold_estimate, hold_findings, hold_p_value, hold_verdict
from support import COSTS, FRAUD, matrix_of

import honesteval as he

PINNED = json.loads((SAMPLES / "results-0.1.0.json").read_bytes())
RELEASED_CODES = {code for report in PINNED["reports"].values() for code in report["findings"]}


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


def assert_estimate(name, estimate, pinned):
    """Limits are left out where the release had none, or took grouped rows as independent."""
    # Two runs of 4,000 draws differ by 1.5% of the width, as a standard error.
    share = 0.04 if "Dirichlet" in estimate.method else 1e-8
    tolerance = share * (pinned[2] - pinned[1]) if len(pinned) > 1 else 0
    hold_estimate(f"0.1.0/{name}", estimate, pinned, tolerance=tolerance)


@pytest.mark.parametrize("name", PINNED["reports"])
def test_reports(name):
    report, pinned = REPORTS[name](), PINNED["reports"][name]
    assert report.to_dict()["counts"] == pinned["counts"]
    for metric, figures in pinned["metrics"].items():
        assert_estimate(f"{name}/{metric}", report[metric], figures)
    hold_verdict(f"0.1.0/{name}", report, pinned["verdict"])
    hold_findings(f"0.1.0/{name}", report, pinned["findings"], RELEASED_CODES)


@pytest.mark.parametrize("name", PINNED["comparisons"])
def test_comparisons(name):
    result, pinned = COMPARISONS[name](), PINNED["comparisons"][name]
    assert result.metric == pinned["metric"]
    hold(f"0.1.0/{name}.winner", result.winner, pinned["winner"])
    if pinned["p_value"] is not None:  # McNemar's and DeLong's
        hold_p_value(f"0.1.0/{name}.p_value", result.p_value, pinned["p_value"], is_exact=True)
    assert_estimate(f"{name}.difference", result.difference, pinned["difference"])
    for model, figures in pinned["estimates"].items():
        assert_estimate(f"{name}.estimates/{model}", result.estimates[model], figures)


def test_thresholds():
    for goal, pinned in zip(GOALS, PINNED["thresholds"], strict=True):
        name = "promised threshold" if getattr(goal, "confidence", None) else "threshold"
        hold(f"0.1.0/{name}", he.choose_threshold(Y, X, goal).value, pinned)


def test_the_hash_of_a_look(tmp_path):
    for make, pinned in zip((two_class_study, many_class_study), PINNED["looks"], strict=True):
        make(tmp_path / pinned).test()
        assert json.loads((tmp_path / pinned).read_bytes())["look"] == pinned
