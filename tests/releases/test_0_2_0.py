"""What release 0.2.0 promised. If a test here fails, mend the code and never the samples."""

import json
from math import isnan

import pytest
from cases_0_1_0 import X, Y
from cases_0_2_0 import CALIBRATIONS, COMPARISONS, LOOKS, REGIONS, REPORTS, other_figures
from pytest import approx
from support import COSTS, FRAUD, ROOT, Echo, codes, holds

import honesteval as he

SAMPLES = ROOT / "tests" / "samples"
PINNED = json.loads((SAMPLES / "results-0.2.0.json").read_bytes())
STORED = list(map(json.loads, (SAMPLES / "reports-0.2.0.jsonl").read_bytes().splitlines()))
LEDGERS = (SAMPLES / "ledgers-0.2.0.jsonl").read_text().splitlines(keepends=True)
RELEASED_CODES = {code for report in PINNED["reports"].values() for code in report["findings"]}

# What a later release changed on purpose, as its changelog says. Values are never exempt.
REPORTS_WITH_NEW_LIMITS = {"grouped", "grouped classes", "grouped folds", "grouped promise"}
METRICS_WITH_NEW_LIMITS = {"average_precision"}
COMPARISONS_WITH_NEW_LIMITS = {"by F1", "by recall", "by log loss", "by LR+"}
COMPARISONS_WITH_NEW_LIMITS |= {"of three", "of classes", "of folds"}
CALIBRATION_HAS_A_NEW_TEST = True


def assert_estimate(estimate, pinned, has_new_limits=False):
    figures = estimate.value, estimate.low, estimate.high
    for now, then in list(zip(figures, pinned))[: 1 if has_new_limits else 3]:
        assert isnan(now) if then is None else now == approx(float(then), rel=1e-8, abs=1e-12)


@pytest.mark.parametrize("name", PINNED["reports"])
def test_reports(name):
    report, pinned = REPORTS[name](), PINNED["reports"][name]
    is_exempt = name in REPORTS_WITH_NEW_LIMITS
    # Python 3.12 changed how `sum` rounds, so 0.2.0's own sums of weights vary in the last bit.
    counts = report.to_dict()["counts"]
    assert holds(counts, pinned["counts"]) and holds(pinned["counts"], counts)
    assert getattr(report, "threshold", None) == pinned["threshold"]
    assert [metric for metric in report if metric in pinned["metrics"]] == list(pinned["metrics"])
    for metric, figures in pinned["metrics"].items():
        assert_estimate(report[metric], figures, is_exempt or metric in METRICS_WITH_NEW_LIMITS)
    for label, figures in pinned["per_class"].items():
        assert_estimate(report.per_class[label]["f1"], figures, is_exempt)
    v = report.verdict
    assert [v.has_skill, v.beats_baselines, v.criterion] == pinned["verdict"][::2]
    if not is_exempt:
        assert [v.skill_p, v.baseline_p] == approx(pinned["verdict"][1::2], rel=1e-7, abs=0)
    known = {code: kind for code, kind in codes(report).items() if code in RELEASED_CODES}
    assert known == pinned["findings"]
    assert set(pinned["flat"]) <= set(report.to_flat())
    assert set(pinned["keys"]) <= set(report.to_dict())


@pytest.mark.parametrize("name", PINNED["comparisons"])
def test_comparisons(name):
    result, pinned = COMPARISONS[name](), PINNED["comparisons"][name]
    is_exempt = name in COMPARISONS_WITH_NEW_LIMITS
    assert (result.metric, result.reference) == (pinned["metric"], pinned["reference"])
    assert is_exempt or result.winner == pinned["winner"]
    if pinned["p_value"] is not None:  # McNemar's and DeLong's
        assert result.p_value == approx(pinned["p_value"], rel=1e-7, abs=0)
    for model, figures in pinned["estimates"].items():
        assert_estimate(result.estimates[model], figures)
    for model, figures in pinned["differences"].items():
        assert_estimate(result.differences[model], figures, is_exempt)
    assert set(pinned["keys"]) <= set(result.to_dict())


@pytest.mark.parametrize("name", CALIBRATIONS)
def test_calibrations(name):
    result, pinned = REPORTS[name]().calibration(), PINNED["calibrations"][name]
    for metric, figures in pinned["metrics"].items():
        assert_estimate(result[metric], figures)
    assert [[b.lowest, b.rows, b.positives] for b in result.bins] == list(
        map(approx, pinned["bins"])
    )
    assert CALIBRATION_HAS_A_NEW_TEST or result.p_value == approx(pinned["p_value"], rel=1e-7)
    assert set(pinned["keys"]) <= set(result.to_dict())


def test_thresholds_gains_segments_plans_and_splits():
    for name, figures in other_figures().items():
        for now, then in zip(figures, PINNED["others"][name], strict=True):
            assert now == approx(then, rel=1e-8), name


@pytest.mark.parametrize("stored", STORED, ids=range(len(STORED)))
def test_a_stored_report_opens_whole_and_keeps_its_limits(stored):
    report = he.Report.from_dict(stored)
    assert holds(report.to_dict(), stored)
    assert report["accuracy"].low == stored["metrics"]["accuracy"]["low"]
    assert stored["verdict"]["sentence"][:20] in " ".join(str(report).split())
    assert "<svg" in report.to_html() and "95%" in report.methods()


@pytest.mark.parametrize(("name", "line"), list(zip(LOOKS, LEDGERS, strict=True)))
def test_a_look_in_a_ledger_is_still_the_same_look(tmp_path, name, line):
    (ledger := tmp_path / "old.jsonl").write_text(line)
    assert LOOKS[name](ledger).looks == 1
    assert ledger.read_text() == line
    LOOKS[name](fresh := tmp_path / "new.jsonl")
    assert json.loads(fresh.read_bytes()) | {"time": 0} == json.loads(line) | {"time": 0}


def test_documented_attributes():
    report, comparison = REPORTS["champion"](), COMPARISONS["by F1"]()
    study = he.Study([[x] for x in X], Y, costs=COSTS)
    study.add("guess", he.baselines.Random())
    calibration, audit = report.calibration(), study.audit()
    for value, names in [
        (FRAUD, "rows"),
        (he.confusion_matrix([0], [1]), "rows"),
        (he.MinSpecificity(0.5), "target"),
        (report, "prevalence invalid comparison"),
        (REPORTS["class scores"]().top_k(2), "value low high baseline"),
        (comparison, "winner contenders reference differences over_limit"),
        (comparison.no_worse("a"), "is_worse"),
        (calibration, "baseline beats_baseline p_value is_miscalibrated ece_by_chance findings"),
        (calibration.bins[0], "lowest rows positives predicted observed"),
        (report.gains()[0], "budget share threshold counts precision recall lift"),
        (report.decision_curve()[0], "x y"),
        (report.by(REGIONS), "differs p_values findings"),
        (he.rows_needed(FRAUD, "recall", width=0.1), "rows positives"),
        (study, "models"),
        (study.best, "scores"),
        (audit, "columns findings"),
        (audit.columns[0], "name rule roc_auc counts"),
        (he.baselines.OneRule().fit([[x] for x in X], Y), "column"),
        (he.cross_validate(Echo(), X, Y), "by calibration top_k select methods to_flat"),
    ]:
        assert [name for name in names.split() if not hasattr(value, name)] == []
