"""What holds for two models on every metric and design."""

from math import isnan
from operator import eq
from random import Random

import pytest
from cases.influence import PRICES, metrics_of
from pytest import approx

import honesteval as he

DESIGNS = ["plain", "weights", "groups", "few groups", "folds", "grouped folds"]


class Lookup:
    """Each row of X is its own probabilities."""

    def fit(self, X, y):
        self.classes_ = sorted(set(y))

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return [row.index(max(row)) for row in X]


def two_results(seed, classes, design):
    """Small samples, on which the second model is a little or much worse on some rows."""
    rng = Random(f"{seed} {classes} {design}")
    rows, share = rng.choice([36, 60, 120]), rng.choice([0.1, 0.4, 1])
    y = [row % classes if row < 18 else int(classes * rng.random() ** 2) for row in range(rows)]

    def scores(true, skill):
        raw = [round(rng.random() + skill * (c == true), 1) + 0.1 for c in range(classes)]
        return [own / sum(raw) for own in raw]

    first, skill = [scores(true, 0.7) for true in y], rng.choice([0, 0.3])
    second = [scores(t, skill) if rng.random() < share else own for t, own in zip(y, first)]
    count = rng.choice([5, 7]) if design == "few groups" else 17
    setting = {"groups": [row % count for row in range(rows)]} if "group" in design else {}
    setting |= {"level": rng.choice([0.8, 0.95]), "costs": PRICES[classes]}
    if design in ("weights", "prevalence"):
        setting["weights"] = [rng.choice([1, 2, 5]) for _ in y]
        setting["prevalence"] = 0.05 if design == "prevalence" else None
    if "folds" in design:
        folds = list(he.split.kfold(y, 4, groups=setting.get("groups")))
        return [he.cross_validate(Lookup, X, y, folds=folds, **setting) for X in (first, second)]
    if classes == 2:
        return [he.evaluate(y, scores=[p for _, p in X], **setting) for X in (first, second)]
    return [he.evaluate(y, scores=X, **setting) for X in (first, second)]


def check(first, second, metric):
    result = he.compare_results({"a": first, "b": second}, metric=metric)
    turned = he.compare_results({"b": second, "a": first}, metric=metric)
    gap, back = result.difference, turned.difference
    assert (back.value, back.low, back.high, turned.p_value) == approx(
        (-gap.value, -gap.high, -gap.low, result.p_value), nan_ok=True
    )
    assert turned.winner == result.winner
    by_interval = None
    if gap.low > 0 or gap.high < 0:
        by_interval = "ab"[(gap.low > 0) == metric.lower_is_better]
    assert result.winner == by_interval
    assert (result.p_value <= 1 - result.level) == (result.winner is not None)
    assert isnan(gap.low) or gap.low <= gap.value <= gap.high
    if not gap.low == gap.high == 0:  # where each is no worse than the other
        for name, own in ("a", result), ("b", turned):
            release = own.no_worse(name)
            assert release.is_no_worse == (result.winner == name)
            assert release.is_worse == (result.winner not in (name, None))
    return result.winner


@pytest.mark.parametrize(
    "classes, design", [(2, "prevalence"), *((k, own) for k in (2, 3) for own in DESIGNS)]
)
def test_winner_interval_p_value_and_release_check_agree_in_either_order(classes, design):

    results = two_results(0, classes, design)
    for metric in metrics_of(classes).values():
        if metric.name == "positive_share":
            with pytest.raises(he.InputError, match="same for every model"):
                check(*results, metric)
        else:
            check(*results, metric)


@pytest.mark.parametrize("design", DESIGNS[:4])
@pytest.mark.parametrize("task", ["labels", "marks"])
def test_they_agree_on_multilabel_rows_and_on_marks(task, design):
    rng, rows = Random(f"{task} {design}"), range(60)
    y = [[int(rng.random() < share) for share in (0.3, 0.5, 0.6)] for _ in rows]
    setting = {
        "weights": {"weights": [rng.choice([1, 2, 5]) for _ in rows]},
        "groups": {"groups": [row % 17 for row in rows]},
        "few groups": {"groups": [row % 5 for row in rows]},
    }.get(design, {})

    def result(skill):
        scores = [[(rng.random() + skill * true) / (1 + skill) for true in row] for row in y]
        said = [[int(score >= 0.5) for score in row] for row in scores]
        if task == "marks":
            return he.evaluate_correct(list(map(eq, y, said)), **setting)
        return he.evaluate_multilabel(y, said, scores=scores, labels=range(3), **setting)

    results = result(0.7), result(0.4)
    for metric in metrics_of(task).values():
        check(*results, metric)


@pytest.mark.parametrize("design", ["plain", "folds"])
def test_a_model_against_itself_wins_on_no_metric(design):
    result, _ = two_results(0, 2, design)
    for metric in metrics_of(2).values():
        if metric.name == "positive_share":
            continue  # it is refused
        assert check(result, result, metric) is None
