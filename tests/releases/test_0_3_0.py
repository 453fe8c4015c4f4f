"""What release 0.3.0 stores. If a test here fails, mend the code and never the samples."""

import json

import pytest
from cases_0_3_0 import REPORTS
from pytest import approx
from support import ROOT, holds

import honesteval as he

LINES = (ROOT / "tests" / "samples" / "reports-3-prices.jsonl").read_bytes().splitlines()


@pytest.mark.parametrize(("make", "line"), list(zip(REPORTS, LINES, strict=True)), ids=range(4))
def test_a_stored_report_opens_whole_and_has_the_figures_of_a_fresh_one(make, line):
    stored = json.loads(line)
    report, fresh = he.Report.from_dict(stored), make()
    assert holds(report.to_dict(), stored) and "<svg" in report.to_html()
    assert list(report.baselines) == list(fresh.baselines)
    assert fresh.to_dict()["format"] == stored["format"]
    for name in ("cost", "saving", "accuracy"):
        assert report[name].value == approx(fresh[name].value, rel=1e-9)
