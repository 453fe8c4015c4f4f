import pickle

from cases.studies import X, Y
from support import COSTS, Echo

import honesteval as he


def test_the_best_model_pickles_with_its_threshold():
    study = he.Study(X, Y, costs=COSTS)
    study.add("echo", Echo)
    best, cut = pickle.loads(pickle.dumps(study.best)), study.best.threshold.value
    assert isinstance(best, he.FittedModel) and best.threshold == study.best.threshold
    assert best.predict(X) == [int(x >= cut) for x in X] != best.model.predict(X)
    assert best.scores(X) == X and "Echo(likely=1)" in repr(best)


def test_any_model_can_be_hashed():
    study = he.Study(X, Y)
    for name in ("first", "second"):
        study.add(name, type("Unhashable", (Echo,), {"__hash__": None}))
    assert len({study.best, study.best, *study.models.values()}) == 2
    assert study.best == study.models["first"] != study.models["second"]
