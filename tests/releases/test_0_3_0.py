"""What release 0.3.0 promised. If a test here fails, mend the code and never the samples."""

import json
from functools import reduce

import pytest
from cases_0_3_0 import CASES, LOOKS, PRICED_REPORTS, REPORTS, examples, result
from pinned import SAMPLES, hold, hold_all, hold_estimate, without_format
from support import holds

import honesteval as he


def lines_of(name):
    return (SAMPLES / name).read_text("utf-8").splitlines()


PINNED = dict(map(json.loads, lines_of("results-0.3.0.jsonl")))
STORED = dict(map(json.loads, lines_of("stored-0.3.0.jsonl")))
STORED_REPORTS = {name: STORED[name] for name in REPORTS} | {
    f"prices {number}": json.loads(line)
    for number, line in enumerate(lines_of("reports-3-prices.jsonl"))
}
ATTRIBUTES = dict(line.split(": ") for line in lines_of("attributes-0.3.0.txt"))
RELEASED_CODES = set(lines_of("codes-0.3.0.txt"))


def test_every_case_is_pinned():
    assert list(PINNED) == list(CASES)


@pytest.mark.parametrize("name", PINNED)
def test_results(name):
    now, pinned = result(name), PINNED[name]
    if isinstance(pinned, dict):
        hold_all(f"0.3.0/{name}", now, pinned, RELEASED_CODES)
    else:
        (hold_estimate if isinstance(now, he.Estimate) else hold)(f"0.3.0/{name}", now, pinned)


@pytest.mark.parametrize("name", STORED_REPORTS)
def test_a_stored_report_opens_whole_and_keeps_its_limits(name):
    stored = STORED_REPORTS[name]
    report = he.Report.from_dict(stored)
    assert holds(report.to_dict(), without_format(stored))
    assert he.Report.from_dict(report.to_dict()) == report
    for metric, figures in stored["metrics"].items():
        assert report[metric].method == figures["method"]
        assert figures["low"] is None or report[metric].low == float(figures["low"])
    assert stored["verdict"]["sentence"][:20] in " ".join(str(report).split())
    assert "<table" in report.to_html() and f"{stored['level']:.0%}" in report.methods()


@pytest.mark.parametrize("number", range(len(PRICED_REPORTS)))
def test_a_stored_report_has_the_baselines_of_a_fresh_one(number):
    report = he.Report.from_dict(STORED_REPORTS[f"prices {number}"])
    assert list(report.baselines) == list(PRICED_REPORTS[number]().baselines)


def keys_of(stored, path=""):
    """The path to every key of some JSON."""
    if isinstance(stored, list):
        return {key for item in stored for key in keys_of(item, path)}
    if not isinstance(stored, dict):
        return {path}
    return {path}.union(*(keys_of(item, f"{path}/{key}") for key, item in stored.items()))


@pytest.mark.parametrize("name", STORED)
def test_fresh_json_has_every_key_that_it_had(name):
    assert keys_of(STORED[name]) - keys_of(result(name).to_dict()) == set()


@pytest.mark.parametrize(
    ("name", "line"), list(zip(LOOKS, lines_of("ledgers-0.3.0.jsonl"), strict=True)), ids=LOOKS
)
def test_a_look_in_a_ledger_is_still_the_same_look(tmp_path, name, line):
    (ledger := tmp_path / "old.jsonl").write_text(f"{line}\n")
    assert LOOKS[name](ledger).looks == 1
    assert ledger.read_text() == f"{line}\n"


@pytest.mark.parametrize("path", ATTRIBUTES)
def test_documented_attributes(path):
    kind = reduce(getattr, path.split(".")[1:], he)
    example = next(found for found in examples() if isinstance(found, kind))
    assert [name for name in ATTRIBUTES[path].split() if not hasattr(example, name)] == []


def test_a_gate_still_knows_every_finding_code():
    assert result("classes").passes(accuracy=0.7, allow=sorted(RELEASED_CODES))
