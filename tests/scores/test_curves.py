from dataclasses import replace
from math import inf

import pytest
from support import COSTS, counts, flat, scored_rows

import honesteval as he


def test_curves_invent_no_point():
    ranking = he.rank([1, 0, 1, 0, 0], [0.9, 0.9, 0.5, 0.1, 0.1])
    pr, roc = (
        [(p.threshold, p.x, p.y) for p in c] for c in (ranking.pr_curve(), ranking.roc_curve())
    )
    assert pr == [(0.9, 0.5, 0.5), (0.5, 1, 2 / 3), (0.1, 1, 0.4)]
    assert roc == [(inf, 0, 0), (0.9, 1 / 3, 0.5), (0.5, 1 / 3, 1), (0.1, 1, 1)]
    assert ranking.pr_curve()[-2:][0].counts == counts(2, 1, 0, 2)
    assert ranking.roc_curve().to_records()[2] == {
        "threshold": 0.5,
        "x": 1 / 3,
        "y": 1,
        **counts(2, 1, 0, 2).to_dict(),
    }


def test_a_long_sweep_prints_thresholds_that_flag_the_same_rows():
    ranking = he.rank(*scored_rows(0, 2000))
    sweep = ranking.sweep()
    printed, shown = flat(sweep), sweep.ranks.some_thresholds(per_class=12)
    assert 12 <= len(shown) == printed.count(">=") <= 24 and "2,000 thresholds" in printed
    for exact in shown:
        short = repr(exact)
        cells = " ".join(f"{n:,}" for n in ranking.at(float(short)).to_dict().values())
        assert f">= {short} {cells} " in printed


def test_printed_curves_name_their_axes_and_span_both_classes():
    ranking = he.rank([0] * 111 + [1] * 3, range(114))
    assert "tn fp share recall" in flat(ranking.roc_curve())
    assert flat(ranking.roc_curve()).startswith("ROC curve: 114 rows, 3 positive")
    assert "tn recall precision" in flat(ranking.pr_curve())
    assert "ROC" not in ranking.pr_curve().to_html()
    assert "recall curve" not in ranking.roc_curve().to_html()
    assert ranking.to_html().count("<svg") == 2
    printed, expected = flat(ranking.sweep()), [113, 112, 111, *range(110, -1, -10)]
    places = [printed.index(f">= {threshold} ") for threshold in expected]
    assert places == sorted(places) and printed.count(">=") == len(expected)
    given = flat(ranking.sweep([n + 0.12345 for n in range(30)], costs=COSTS))
    assert given.count(".12345") == 30 and "Here a miss costs 10" in given


@pytest.mark.parametrize("derived", ["roc_curve", "pr_curve", "sweep", "gains", "decision_curve"])
def test_what_is_worked_out_from_a_leaky_report_carries_the_warning(derived, tmp_path):
    y, scores = scored_rows(0, 40)
    leak = he.Finding("duplicates", "warning", "20/40 test rows stand in train.")
    result = getattr(replace(he.evaluate(y, scores=scores), findings=(leak,)), derived)()
    for suffix in (".txt", ".md", ".tex", ".html", ".csv", ".svg"):
        result.save(path := tmp_path / f"saved{suffix}")
        assert "duplicates" in path.read_text("utf-8")
