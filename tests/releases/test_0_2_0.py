"""What release 0.2.0 promised. If a test here fails, mend the code and never the samples."""

import json

import pytest
from cases_0_1_0 import X, Y
from cases_0_2_0 import CALIBRATIONS, COMPARISONS, GOALS, LOOKS, REGIONS, REPORTS, other_figures
from pinned import (
    SAMPLES,
    hold,
    hold_estimate,
    hold_findings,
    hold_limit,
    hold_p_value,
    hold_verdict,
    without_format,
)
from pytest import approx
from support import COSTS, FRAUD, Echo, holds

import honesteval as he

PINNED = json.loads((SAMPLES / "results-0.2.0.json").read_bytes())
STORED = list(map(json.loads, (SAMPLES / "reports-0.2.0.jsonl").read_bytes().splitlines()))
LEDGERS = (SAMPLES / "ledgers-0.2.0.jsonl").read_text().splitlines(keepends=True)
RELEASED_CODES = {code for report in PINNED["reports"].values() for code in report["findings"]}


@pytest.mark.parametrize("name", PINNED["reports"])
def test_reports(name):
    report, pinned, name = REPORTS[name](), PINNED["reports"][name], f"0.2.0/{name}"
    if "promise" in name:
        hold(f"{name}.counts", report.counts, list(pinned["counts"].values()))
    else:
        # Python 3.12 changed how `sum` rounds, so 0.2.0's sums of weights vary in the last bit.
        counts = report.to_dict()["counts"]
        assert holds(counts, pinned["counts"]) and holds(pinned["counts"], counts)
    hold(f"{name}.threshold", getattr(report, "threshold", None), pinned["threshold"])
    assert [metric for metric in report if metric in pinned["metrics"]] == list(pinned["metrics"])
    for metric, figures in pinned["metrics"].items():
        hold_estimate(f"{name}/{metric}", report[metric], figures)
    for label, figures in pinned["per_class"].items():
        hold_estimate(f"{name}.per_class/{label}/f1", report.per_class[label]["f1"], figures)
    hold_verdict(name, report, pinned["verdict"])
    hold_findings(name, report, pinned["findings"], RELEASED_CODES)
    assert set(pinned["flat"]) <= set(report.to_flat())
    assert set(pinned["keys"]) <= set(report.to_dict())


@pytest.mark.parametrize("name", PINNED["comparisons"])
def test_comparisons(name):
    result, pinned, name = COMPARISONS[name](), PINNED["comparisons"][name], f"0.2.0/{name}"
    assert (result.metric, result.reference) == (pinned["metric"], pinned["reference"])
    hold(f"{name}.winner", result.winner, pinned["winner"])
    if pinned["p_value"] is not None:  # McNemar's and DeLong's
        hold_p_value(f"{name}.p_value", result.p_value, pinned["p_value"], is_exact=True)
    for model, figures in pinned["estimates"].items():
        hold_estimate(f"{name}.estimates/{model}", result.estimates[model], figures)
    for model, figures in pinned["differences"].items():
        hold_estimate(f"{name}.differences/{model}", result.differences[model], figures)
    assert set(pinned["keys"]) <= set(result.to_dict())


@pytest.mark.parametrize("name", CALIBRATIONS)
def test_calibrations(name):
    result, pinned = REPORTS[name]().calibration(), PINNED["calibrations"][name]
    for metric, figures in pinned["metrics"].items():
        hold_estimate(f"0.2.0/calibration of {name}/{metric}", result[metric], figures)
    assert [[b.lowest, b.rows, b.positives] for b in result.bins] == list(
        map(approx, pinned["bins"])
    )
    hold_p_value(f"0.2.0/calibration of {name}.p_value", result.p_value, pinned["p_value"])
    assert set(pinned["keys"]) <= set(result.to_dict())


def assert_figures(name, now, then):
    if isinstance(then, list):
        for place, pair in enumerate(zip(now, then, strict=True)):
            is_promise = name.endswith("thresholds") and getattr(GOALS[place], "confidence", None)
            assert_figures(f"{name}/{'promised' if is_promise else place}", *pair)
    elif isinstance(now, he.Estimate):
        hold_limit(name, now.value, now.high if "gap" in name else now.low, then)
    else:
        (hold_p_value if "p-values" in name else hold)(name, now, then)


def test_thresholds_gains_segments_plans_and_splits():
    for name, figures in other_figures().items():
        assert_figures(f"0.2.0/{name}", figures, PINNED["others"][name])


@pytest.mark.parametrize("stored", STORED, ids=range(len(STORED)))
def test_a_stored_report_opens_whole_and_keeps_its_limits(stored):
    report = he.Report.from_dict(stored)
    assert holds(report.to_dict(), without_format(stored))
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
