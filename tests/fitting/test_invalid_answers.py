import pytest
from support import Rule, codes, refuses

import honesteval as he
from honesteval import split


@pytest.mark.parametrize("labels", [[0, 1], ["a", "b", "c"]])
@pytest.mark.parametrize("junk", [None, "I cannot say"])
def test_invalid_answers_count_as_they_do_in_evaluate(labels, junk):
    y = labels * 50
    answers = [junk if row % 5 == 0 else label for row, label in enumerate(y)]
    X, model = range(len(y)), Rule(answers.__getitem__)
    crossed = he.cross_validate(model, X, y, invalid="wrong")
    assert crossed.counts == he.evaluate(y, answers, invalid="wrong").counts
    assert (crossed["accuracy"].value, crossed.invalid) == (0.8, len(y) // 5)
    assert "invalid-answers" in codes(crossed) and str(crossed)

    parts = split.holdout(y, validation=0.2)
    study = he.Study(X, y, parts=parts, invalid="wrong")
    study.add("model", model)
    study.add("lazy", he.baselines.Majority())
    tested = [split.take(column, parts.test) for column in (y, answers)]
    report, expected = study.test(against="lazy"), he.evaluate(*tested, invalid="wrong")
    assert (report.counts, report.invalid) == (expected.counts, expected.invalid)
    assert study.best.predict([0, 1]) == [junk, y[1]] and str(study) and str(study.audit())
    refuses(lambda: he.cross_validate(model, X, y), 'invalid="wrong"')


def test_a_fold_may_hold_invalid_answers_only():
    y, model = [0, 1] * 5, Rule(lambda row: row % 2 if row else "?")
    folds = [([other for other in range(10) if other != row], [row]) for row in range(10)]
    assert he.cross_validate(model, range(10), y, folds=folds, invalid="wrong").invalid == 1


def test_another_coding_is_still_refused():
    X, y = range(100), ["no", "yes"] * 50
    settings = {"positive": "yes", "invalid": "wrong"}
    refuses(lambda: he.cross_validate(Rule(lambda _: "Yes"), X, y, **settings), "case")
    refuses(lambda: he.cross_validate(Rule(lambda _: 7), X, y, **settings), "7")
    refuses(lambda: he.Study(X, y, positive="yes", invalid="skip"), "invalid", "'wrong'")
