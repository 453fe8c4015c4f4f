from support import counts, flat, rows_of

import honesteval as he


def test_the_sentences():
    assert str(he.evaluate_counts(counts(30, 3, 10, 57)).verdict) == (
        "Shows skill (p<0.0001): it catches 30 of 40 positives, with 3 false alarms. It beats "
        "every trivial rule on accuracy (13 errors against 40 for the best; p<0.0001). On these "
        "rows it costs less than flagging nobody or everybody when a miss costs between 0.1 and "
        "5.7 false alarms."
    )
    for table in (counts(10, 6, 5, 200), counts(10, 10, 5, 200)):
        assert str(he.evaluate_counts(table).verdict).startswith("Shows skill (p<0.0001): it")
    assert "(p=0.15): it catches 1 of 1 positive" in flat(he.evaluate_counts(counts(1, 2, 0, 17)))


def test_the_verdict_speaks_to_the_goal_first():
    budget = he.choose_threshold([1] + [0] * 9, [1] + [0] * 9, he.MaxFlagged(0.1))
    y, said = rows_of(counts(40, 50, 60, 850))
    assert str(he.evaluate(y, scores=said, threshold=budget).verdict).startswith(
        "The goal was the most recall with at most 10% of rows flagged. That limit holds here: "
        "90/1,000 are flagged (9.0%), and recall is 0.400, a lift of 4.44 over flagging at random."
    )
    screening = str(he.evaluate_counts(counts(87, 171, 13, 1729)).verdict)
    assert screening.index("Recall is 0.870 and specificity 0.910") < screening.index("accuracy")
