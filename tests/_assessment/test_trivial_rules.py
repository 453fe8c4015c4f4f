from support import counts

import honesteval as he


def test_the_majority_rule_comes_from_training():
    report = he.evaluate_counts(counts(5, 5, 5, 85), train=counts(70, 5, 5, 20))
    assert report.baselines["majority"] == counts(10, 90, 0, 0)
    assert report.baselines["random"] == counts(7.5, 67.5, 2.5, 22.5)
    assert "10 errors here, against 10" in str(report.verdict)


def test_a_rule_that_has_two_names_is_printed_once():
    report = he.evaluate([1] * 15 + [0] * 5, [1] * 14 + [0] * 6)
    assert list(report.baselines) == ["majority", "always-1", "random"]
    assert str(report).count("majority") == 1 and "majority, always-1" in str(report)
