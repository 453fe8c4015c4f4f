from support import FRAUD, counts, flat, refuses

import honesteval as he


def test_select():
    report = he.evaluate_counts(FRAUD)
    table = report.select("sensitivity", "ppv", "kappa")
    assert flat(table).count("sensitivity 0.800 80/100 0.708 to 0.873 PPV 0.667 80/120") == 1
    assert [row["metric"] for row in table.to_records()] == ["sensitivity", "ppv", "kappa"]
    assert "never-fires" in flat(he.evaluate_counts(counts(0, 0, 10, 990)).select("accuracy"))
    refuses(lambda: report.select("brier"), "needs scores")
    refuses(lambda: report.select("recal"), "'recall'")
    refuses(report.select, "choose from")
