"""The same rows give the same estimates and findings, whichever call judges them."""

import pytest
from pytest import approx
from support import Echo, codes, counts, flat, refuses, scored_rows

import honesteval as he
from honesteval import split

Y, X = scored_rows(3, 400)
PARTS = split.Split(train=range(200), validation=range(200, 280), test=range(280, 400))
WEIGHTS, GROUPS = [row % 4 * 1.5 for row in range(400)], [row // 4 for row in range(400)]
DESIGNS = {
    "plain": {},
    "weights": {"weights": WEIGHTS},
    "prevalence": {"prevalence": 0.05},
    "groups": {"groups": GROUPS},
    "all three": {"weights": WEIGHTS, "prevalence": 0.05, "groups": GROUPS},
}


class Fixed(Echo):
    """Its threshold is where a study would put it, so every entry point cuts alike."""

    def __init__(self, cut):
        super().__init__()
        self.cut = cut

    def predict(self, X):
        return [int(x >= self.cut) for x in X]


def figures(estimate):
    return repr((estimate.value, estimate.low, estimate.high, estimate.numerator))


def by_every_entry_point(scores, **design):
    study = he.Study(scores, Y, parts=PARTS, **design)
    study.add("model", Echo())
    cut = study.best.threshold.value
    folds = [(PARTS.train, PARTS.test)]
    of_test = {k: v if k == "prevalence" else split.take(v, PARTS.test) for k, v in design.items()}
    y, tested = split.take(Y, PARTS.test), split.take(scores, PARTS.test)
    results = [
        he.evaluate(y, scores=tested, threshold=cut, **of_test),
        study.test(),
        he.cross_validate(Fixed(cut), scores, Y, folds=folds, **design),
    ]
    if "groups" not in design:
        ranking = he.rank(y, tested, **{k: v for k, v in of_test.items() if k == "weights"})
        shares = {k: v for k, v in design.items() if k == "prevalence"}
        results.append(he.evaluate_counts(ranking, threshold=cut, **shares))

    def comparison(metric):
        scores, cuts = {"a": tested, "b": tested}, {"a": cut, "b": cut}
        return he.compare(y, scores=scores, thresholds=cuts, metric=metric, **of_test)

    return results, comparison


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("scores", [X, [1 - x for x in X]], ids=["sound", "reversed"])
def test_the_same_rows_give_the_same_result(scores, design):
    (first, *others), comparison = by_every_entry_point(scores, **DESIGNS[design])
    for other in others:
        assert list(other) == list(first)
        for name in first:
            ours, theirs = ([e.value, e.low, e.high] for e in (first[name], other[name]))
            assert theirs == approx(ours, nan_ok=True)
        assert other.verdict.skill_p == approx(first.verdict.skill_p)
        # Only a call that fitted the model can speak of its training.
        assert set(codes(other)) - {"underfit", "overfit"} == set(codes(first))
    for name in ("f1", "mcc", "roc_auc"):
        assert figures(comparison(name).estimates["a"]) == figures(first[name])
    assert codes(comparison("f1")) == codes(first)
    assert ("reversed-scores" in codes(first)) == (scores is not X)


@pytest.mark.parametrize("name, other", [("recall", "sensitivity"), ("precision", "ppv")])
def test_other_names_go_wherever_a_name_goes(name, other):
    report, cv = he.evaluate(Y, scores=X), he.cross_validate(Echo, X, Y)
    assert report[other] == report[name] and other not in list(report)
    assert cv.mean(other) == cv.mean(name)
    assert he.choose_threshold(Y, X, other) == he.choose_threshold(Y, X, name)
    assert he.compare(Y, {"a": Y, "b": Y[::-1]}, metric=other).metric == name


def test_a_metric_that_is_better_lower():
    chosen = he.choose_threshold([0, 1, 0, 1], [1, 2, 3, 4], "lr_negative")
    assert chosen.counts == counts(2, 1, 0, 1) and "the lowest LR-" in flat(chosen)
    flags = {"blunt": [int(x > 0.8) for x in X], "keen": [int(x > 0.3) for x in X]}
    assert he.compare(Y, flags, metric="lr_negative").winner == "keen"
    refuses(lambda: he.evaluate(list("abc"), list("abc"))["youden"], "'macro_f1'")
