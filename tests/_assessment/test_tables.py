from support import counts, flat, rows_of

import honesteval as he


def test_a_weighted_value_stands_beside_the_weights_that_give_it():
    # Negatives weigh 3, so precision is 40 / (40 + 30), where the rows give 40/50.
    y, said = rows_of(counts(40, 10, 10, 40))
    scores, weights = [0.8 if own else 0.2 for own in said], [1 if own else 3 for own in y]
    report = he.evaluate(y, scores=scores, weights=weights)
    compared = he.compare(y, {"a": said, "b": y}, metric="precision", weights=weights)
    for result in (report.by([0, 1] * 50, metrics=["precision"]), compared):
        assert "rows by weight" in flat(result) and "0.571 40/50 40/70" in flat(result)
    assert "0.800 0.571 40/50 40/70" in flat(report.calibration())
    assert "0.5 40 : 10 40 : 30 0.050" in flat(report.decision_curve([0.5]))
    assert "0.800 80/100 160/200" in flat(report.most_confident([1]))
    assert "40/70 by weight, 40/50 unweighted" in flat(report.passes(precision=0.3))
    change = flat(report.since(report).select("precision"))
    assert "rows before now precision 40/50 40/50 by weight before now precision 40/70" in change
