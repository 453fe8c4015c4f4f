import pytest
from support import refuses

import honesteval as he

WEIGHED = {
    "count": lambda **more: he.count([0, 1, 1], [0, 1, 0], **more),
    "confusion_matrix": lambda **more: he.confusion_matrix([0, 1, 1], [0, 1, 0], **more),
    "rank": lambda **more: he.rank([0, 1, 1], [0, 1, 0], **more),
    "evaluate": lambda **more: he.evaluate([0, 1, 1], [0, 1, 0], **more),
    "choose_threshold": lambda **more: he.choose_threshold([0, 1, 1], [0, 1, 0], "f1", **more),
    "compare": lambda **more: he.compare([0, 1, 1], {"a": [0, 1, 0], "b": [1] * 3}, **more),
}


@pytest.mark.parametrize("name", WEIGHED)
def test_bad_weights_and_prevalences_are_refused_by_name(name):
    call = WEIGHED[name]
    for bad in (-1, float("inf"), float("nan"), None, "2", 10**400):
        refuses(lambda bad=bad: call(weights=[1, bad, 1]), "weights", "row 1")
    refuses(lambda: call(weights=[0, 0, 0]), "weights are all 0")
    refuses(lambda: call(weights=[1, 1]), "weights has 2")
    for bad in (0, 1, 5, "0.1") if name not in ("count", "confusion_matrix", "rank") else ():
        refuses(lambda bad=bad: call(prevalence=bad), "prevalence", "between 0 and 1")
