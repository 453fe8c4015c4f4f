"""Varied results from every entry point, as plain figures. `test_0_1_0.py` pins them."""

from support import COSTS, FRAUD, Echo, Rule, counts, matrix_of, scored_rows

import honesteval as he

Y, X = scored_rows(0, 300)
RIVAL = [round(x + 0.3 * other, 2) for x, other in zip(X, scored_rows(1, 300)[1])]
GROUPS = [row // 5 for row in range(300)]
PETS = [("cat", "dog", "eel")[row * row % 7 % 3] for row in range(210)]
SAID = [pet if row % 5 else PETS[row - 1] for row, pet in enumerate(PETS)]
NUMBERED = list(enumerate(SAID))


def flags(scores, cut):
    return [int(score >= cut) for score in scores]


def second(row):
    return row[1]


def two_class_study(ledger=None):
    study = he.Study(X, Y, costs=COSTS, ledger=ledger)
    study.add("echo", Echo())
    return study


def many_class_study(ledger=None):
    study = he.Study(NUMBERED, PETS, ledger=ledger)
    study.add("copy", Rule(second))
    return study


REPORTS = {
    "fraud": lambda: he.evaluate_counts(FRAUD, costs=COSTS),
    "never fires": lambda: he.evaluate([1] * 10 + [0] * 90, [0] * 100),
    "overfit": lambda: he.evaluate_counts(counts(50, 50, 50, 50), train=counts(99, 1, 1, 99)),
    "scores": lambda: he.evaluate(Y, scores=X, level=0.9),
    "reversed": lambda: he.evaluate_counts(he.rank(Y, [-x for x in X]), threshold=-0.5),
    "three classes": lambda: he.evaluate(PETS, SAID),
    "tiny classes": lambda: he.evaluate_counts(matrix_of([[1, 0, 0], [1, 4, 0], [0, 2, 9]])),
    "grouped": lambda: he.evaluate(Y, flags(X, 0.6), groups=GROUPS),
    "folds": lambda: he.cross_validate(Echo(), X, Y, folds=he.split.kfold(Y, 3, repeats=2)),
    "tuned folds": lambda: he.cross_validate(Echo(), X, Y, goal=he.MinRecall(0.9)),
    "folds of three classes": lambda: he.cross_validate(Rule(second), NUMBERED, PETS),
    "study": lambda: two_class_study().test(),
    "study of three classes": lambda: many_class_study().test(),
}
COMPARISONS = {
    "by F1": lambda: he.compare(Y, {"a": flags(X, 0.6), "b": flags(RIVAL, 0.7)}),
    "by accuracy": lambda: he.compare(
        Y, {"a": flags(X, 0.7), "b": flags(RIVAL, 0.5)}, metric="accuracy"
    ),
    "by cost": lambda: he.compare(
        Y, scores={"a": X, "b": RIVAL}, thresholds={"a": 0.3, "b": 0.9}, costs=COSTS
    ),
    "by AUC": lambda: he.compare(Y, scores={"a": X, "b": RIVAL}),
    "by DeLong": lambda: he.compare(Y, scores={"a": X, "b": RIVAL}, method="delong"),
}
GOALS = ["f1", "mcc", COSTS, he.MinRecall(0.8, 0.9), he.MinPrecision(0.7), he.MaxFlagged(0.1)]
