"""What holds for every kind of result."""

import dataclasses
import json
import pickle
from collections.abc import Mapping

import pytest
from cases.results import PLAIN
from cases.rivals import study_of_rivals
from plain import limits
from support import counts, refuses

import honesteval as he


def test_every_public_result_and_every_task_has_an_example():
    public = [getattr(he, name) for name in he.__all__]
    # A document holds other results and has no records, so `test_document.py` tests it.
    results = {kind for kind in public if hasattr(kind, "to_html")} - {he.Document}
    lineages = [type(result).__mro__ for result in PLAIN.values()]
    assert {next(kind for kind in lineage if kind in results) for lineage in lineages} == results
    tasks = {type(result.counts) for result in PLAIN.values() if isinstance(result, he.Report)}
    assert tasks == {he.Counts, he.ConfusionMatrix, he.LabelCounts, he.RightWrong}


def test_results_are_standard_dataclasses():
    with pytest.raises(TypeError):
        he.Finding(cod="x")
    undefined = he.evaluate_counts(counts(0, 0, 5, 5))["precision"]
    assert dataclasses.replace(undefined, value=float("nan")) == undefined
    with pytest.raises(dataclasses.FrozenInstanceError):
        PLAIN["report"].name = "other"


@pytest.mark.parametrize("kind", [kind for kind in PLAIN if kind != "leaderboard"])
def test_a_result_hashes_as_its_copy_does(kind):
    assert hash(pickle.loads(pickle.dumps(PLAIN[kind]))) == hash(PLAIN[kind])


def test_a_results_mappings_behave_as_mappings():
    report, comparison = PLAIN["many classes"], PLAIN["cut comparison"]
    assert (
        report.get("auc") is report.per_class["b"].get("auc") is report.baselines.get("x") is None
    )
    assert report.get("mcc") == dict(report)["mcc"] == report["mcc"]
    before = str(report), str(comparison)
    for mapping in (report.per_class, report.to_dict(), comparison.counts, comparison.estimates):
        mapping.clear()
    assert (str(report), str(comparison)) == before
    with pytest.raises(TypeError, match=r"\.low.*\.value"):
        assert report["mcc"] >= 0.8


HOLDING = [kind for kind, result in PLAIN.items() if isinstance(result, Mapping)]
DESCRIBED = [*HOLDING, "comparison", "cut comparison", "five models", "segments"]
DESCRIBED += ["table", "weak spots", "comparison of means"]


def test_the_kinds_that_hold_estimates():
    assert {"report", "many classes", "cv", "cv of many", "calibration", "selection"} <= {*HOLDING}


@pytest.mark.parametrize("kind", HOLDING)
def test_whatever_holds_estimates_reads_as_a_mapping(kind):
    result = PLAIN[kind]
    names, figures = list(result), result.to_flat("test_")
    assert len(result) == len(names) and "nothing" not in result
    assert names == ["accuracy"] if kind == "right or wrong" else len(names) > 1
    for name, estimate in result.items():
        assert isinstance(estimate, he.Estimate) and name in result
        assert result.get(name) == result[name] == result.select(name)[name] == estimate
        assert figures[f"test_{name}"] == pytest.approx(estimate.value, nan_ok=True)
    assert list(result.select(*names[::-1])) == names[::-1]
    assert result.get("nothing", 7) == 7 and result != dict(result)
    for error in he.InputError, KeyError:
        refuses(lambda: result["nothing"], "'nothing'", repr(names[0]), error=error)


@pytest.mark.parametrize("kind", DESCRIBED)
def test_results_flatten_store_and_describe_themselves(kind):
    result = PLAIN[kind]
    figures = result.to_flat()
    assert figures and all(type(figure) is float for figure in figures.values())
    assert list(result.to_flat("x_")) == [f"x_{name}" for name in figures]
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
    assert "95%" in result.methods()


@pytest.mark.parametrize("kind", ["report", "cv", "weighted"])
def test_other_names_and_further_metrics_work_without_being_listed(kind):
    result = PLAIN[kind]
    before = list(result), str(result), result.to_dict()
    assert "sensitivity" in result and result["sensitivity"] == result["recall"]
    assert result["brier"] == result.calibration()["brier"] == result.select("brier")["brier"]
    assert (list(result), str(result), result.to_dict()) == before and "brier" not in before[0]


def test_a_reopened_report_says_that_it_lacks_the_rows():
    reopened = he.Report.from_dict(PLAIN["report"].to_dict())
    assert reopened.get("brier") is None
    refuses(lambda: reopened["brier"], "JSON")


def test_flat_figures_hold_the_threshold_the_warnings_and_the_champions_difference():
    never = he.evaluate([1, 0] * 20, scores=[0.2, 0.1] * 20, threshold=0.7)
    assert (never.to_flat()["threshold"], never.to_flat()["warnings"]) == (0.7, 1)
    report = study_of_rivals().test("near", against="fine")
    gap, figures = report.comparison.differences["near"], report.to_flat()
    assert [figures[f"difference{end}"] for end in ("", "_low", "_high")] == [
        gap.value,
        *limits(gap),
    ]
    assert he.evaluate_counts(counts(5, 0, 5, 10)).to_flat()["lr_positive"] == float("inf")
