"""What holds for every kind of result."""

import dataclasses
import pickle

import pytest
from cases.results import PLAIN, each_result
from support import counts

import honesteval as he


def test_results_are_standard_dataclasses():
    with pytest.raises(TypeError):
        he.Finding(cod="x")
    undefined = he.evaluate_counts(counts(0, 0, 5, 5))["precision"]
    assert dataclasses.replace(undefined, value=float("nan")) == undefined
    with pytest.raises(dataclasses.FrozenInstanceError):
        PLAIN["report"].name = "other"


@each_result
def test_a_result_hashes_as_its_copy_does(kind):
    if kind != "leaderboard":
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
