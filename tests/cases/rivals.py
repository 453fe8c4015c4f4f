"""Models that compete on the same rows, and a study of three of them."""

from support import Echo, scored_rows

import honesteval as he

EVEN_Y = [1, 0] * 200


def wrong_on(rows, y=EVEN_Y):
    return [label ^ (row in rows) for row, label in enumerate(y)]


MODELS = {"a": wrong_on(range(20)), "b": wrong_on(range(10, 33)), "c": wrong_on(range(120))}
STUDY_Y, STUDY_SCORES = scored_rows(1, 1000)


class Blurred(Echo):
    def __init__(self, digits):
        super().__init__()
        self.digits = digits

    def predict_proba(self, X):
        return super().predict_proba([round(x, self.digits) for x in X])


def study_of_rivals(**settings):
    study = he.Study(STUDY_SCORES, STUDY_Y, **settings)
    for name, model in ("fine", Echo()), ("near", Blurred(2)), ("backward", Echo(0)):
        study.add(name, model)
    return study
