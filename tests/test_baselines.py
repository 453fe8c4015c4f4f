from pytest import approx
from support import refuses

from honesteval import baselines


def test_baselines():
    X, y = range(4), ["b", "a", "b", "a"]
    assert baselines.Majority().fit(X, y).predict(range(2)) == ["a", "a"]
    assert baselines.AlwaysOne("b").fit(X, y).predict([None]) == ["b"]
    assert baselines.AlwaysOne().fit(X, [0, 0, 0, 1]).predict(X) == [1] * 4
    refuses(lambda: baselines.AlwaysOne().fit(X, y), "positive=")
    refuses(lambda: baselines.Majority().predict(X), "fit")
    refuses(lambda: baselines.Majority().fit(range(3), y), "3", "4")


def test_the_random_baseline_is_seeded_and_keeps_the_rates():
    def drawn(**settings):
        return baselines.Random(**settings).fit(range(10), [0] * 9 + [1]).predict(range(10_000))

    assert drawn() == drawn(seed=0) != drawn(seed=1)
    assert sum(drawn()) == approx(1000, abs=100)
    assert sum(drawn(uniform=True)) == approx(5000, abs=170)


def test_always_one_needs_no_fit():
    assert baselines.AlwaysOne().predict(range(3)) == [1, 1, 1]
    assert baselines.AlwaysOne("fraud").predict([[0], [1]]) == ["fraud", "fraud"]
    assert baselines.AlwaysOne(0).predict(range(1)) == [0]
