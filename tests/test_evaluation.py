from support import CHURN_SCORES, CHURN_TRUTH, codes, refuses

import honesteval as he


def test_predictions_and_scores_together():
    report = he.evaluate(CHURN_TRUTH, [0] * 20, scores=CHURN_SCORES)
    assert (report.counts.tp, report["roc_auc"].value, report.threshold) == (0, 33 / 36, None)


def test_totals_keep_their_invalid_answers():
    report = he.evaluate(list("abc") * 20, list("abc") * 18 + [None] * 6, invalid="wrong")
    again = he.evaluate_counts(report.counts)
    assert again.invalid == 6 and "invalid-answers" in codes(again)


def test_one_score_a_row_among_many_classes_is_named_as_the_cause():
    refuses(lambda: he.evaluate([0, 1, 2], [0, 1, 2], scores=[0.9, 0.8, 0.7]), "scores has one")
