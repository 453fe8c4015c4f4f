from support import counts

import honesteval as he


def test_the_majority_rule_comes_from_training():
    report = he.evaluate_counts(counts(5, 5, 5, 85), train=counts(70, 5, 5, 20))
    assert report.baselines["majority"] == counts(10, 90, 0, 0)
    assert report.baselines["random"] == counts(7.5, 67.5, 2.5, 22.5)
    assert "10 errors against 10" in str(report.verdict)
