from pytest import approx
from support import counts, flat, rows_of

import honesteval as he


def test_a_weighted_report_shows_its_rows():
    y, said = rows_of(counts(8, 3, 2, 17))
    report = he.evaluate(y, said, weights=[1 if label else 5 for label in y])
    assert (report.counts.to_dict(), report.counts.rows) == (
        counts(8, 15, 2, 85).to_dict(),
        counts(8, 3, 2, 17),
    )
    recall, unweighted = report["recall"], he.evaluate(y, said)["recall"]
    assert (recall.value, recall.numerator, recall.denominator) == (0.8, 8, 10)
    assert (recall.low, recall.high) == approx((unweighted.low, unweighted.high), rel=1e-12)
    assert report.verdict.skill_p == he.evaluate(y, said).verdict.skill_p
    printed = flat(report)
    assert "30 rows, 10 positive (33.3%; 9.1% by weight)" in printed
    assert "(its rows) 8 3 2 17" in printed and "precision 0.348 8/11 8/23" in printed
    assert "effective sample size is 24 rows" in printed  # 110^2 / 510
    assert report.to_records()[0]["fp_rows"] == 3 and counts(1, 2, 3, 4).rows == counts(1, 2, 3, 4)
