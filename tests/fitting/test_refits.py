from random import Random

import pytest
from support import Echo, Memoriser, Rule, refuses, scored_rows

import honesteval as he

Y, X = scored_rows(0, 300)


class Remembers(Memoriser):
    def predict_proba(self, X):
        return [0.25 + label / 2 for label in self.predict(X)]


@pytest.mark.parametrize("model", [Memoriser, Remembers])
def test_a_refit_before_the_test(model):
    study = he.Study(X, Y)
    study.add("model", model)
    study.best.model.fit(X, Y)
    for again in (False, True):
        refuses(lambda: study.test(again=again), "'model'", "refitted", error=he.LeakError)  # noqa: B023
    study.add("model", model)
    assert study.test().looks == 1


def test_a_refit_of_the_champion():
    study = he.Study(X, Y)
    study.add("new", Echo)
    study.add("old", Memoriser)
    study.models["old"].model.fit(X, Y)
    refuses(lambda: study.test("new", against="old"), "'old'", error=he.LeakError)
    assert study.test("new").looks == 1


def test_a_refit_that_changes_nothing():
    study = he.Study(X, Y)
    study.add("model", Memoriser)
    study.best.model.fit(*study.train)
    assert study.test().counts.tp == 0


@pytest.mark.parametrize("share", [0.5, 0.05, 0.01])
def test_a_model_that_answers_at_random(share):
    rng = Random(0)
    for _ in range(10):
        study = he.Study(X, Y)
        study.add("guess", Rule(lambda _: int(rng.random() < share)))
        assert study.test().looks == 1


def test_a_refit_shows_through_noisy_scores():
    rng = Random(0)

    class Noisy(Remembers):
        def predict_proba(self, X):
            return [score + rng.gauss(0, 0.001) for score in super().predict_proba(X)]

    study = he.Study(X, Y)
    study.add("noisy", Noisy)
    assert study.test().looks == 1
    study.best.model.fit(X, Y)
    refuses(study.test, "refitted", error=he.LeakError)
