import json

from support import FRAUD

import honesteval as he


def test_flat_figures():
    report = he.evaluate_counts(FRAUD)
    figures = report.to_flat(prefix="test_")
    assert set(map(type, figures.values())) == {float} and json.dumps(figures)
    assert (figures["test_recall"], figures["test_tp"], figures["test_rows"]) == (0.8, 80, 10_000)
    assert figures["test_recall_low"] == report["recall"].low
