"""Reports with the prices that format 3 stores. `test_0_3_0.py` holds their sample."""

from cases_0_1_0 import PETS, SAID, X, Y, flags
from cases_0_2_0 import WEIGHTS
from support import COSTS, Echo

import honesteval as he

BY_ROW = he.Costs(fn=[5 + row % 7 * 3 for row in range(300)], fp=2)
MATRIX = he.CostMatrix({("eel", "cat"): 20}, other=1)


def tuned(costs, goal=None):
    study = he.Study(X, Y, costs=costs, goal=goal)
    study.add("echo", Echo())
    return study.test()


REPORTS = [
    lambda: he.evaluate(Y, flags(X, 0.6), costs=BY_ROW, weights=WEIGHTS, prevalence=0.1),
    lambda: tuned(BY_ROW),
    lambda: he.evaluate(PETS, SAID, costs=MATRIX),
    lambda: tuned(COSTS, he.MinSpecificity(0.7, confidence=0.9)),
]
