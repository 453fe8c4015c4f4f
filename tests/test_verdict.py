from support import FRAUD, counts

import honesteval as he


def test_a_verdict_is_true_only_if_the_model_beats_the_baselines():
    assert he.evaluate_counts(FRAUD).verdict
    assert not he.evaluate_counts(counts(0, 0, 100, 9900)).verdict
    assert not he.evaluate_counts(counts(45, 51, 45, 683)).verdict
