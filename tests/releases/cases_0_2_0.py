"""Results from the calls and arguments that release 0.2.0 added. `test_0_2_0.py` pins them."""

import json
from random import Random

from cases_0_1_0 import GROUPS, NUMBERED, PETS, RIVAL, SAID, X, Y, flags, second
from support import COSTS, FRAUD, ROOT, Echo, Rule, scored_rows

import honesteval as he

_draw = Random(2).random
WEIGHTS = [round(0.2 + 3 * _draw() ** 2, 2) for _ in Y]
THIRD = [round((x + other) / 2, 3) for x, other in zip(X, scored_rows(2, 300)[1])]
REGIONS = [("north", "south", "west")[row % 3] for row in range(300)]
CLASSES = ["cat", "dog", "eel"]
PET_GROUPS = [row // 6 for row in range(210)]
UNSURE = [None if row % 17 == 0 else said for row, said in enumerate(SAID)]
OTHER_SAID = [pet if row % 3 else PETS[row - 2] for row, pet in enumerate(PETS)]
_raw = [[round(_draw() + 0.9 * (pet == own), 2) + 0.01 for own in CLASSES] for pet in PETS]
TABLE = [[score / sum(row) for score in row] for row in _raw]
PAIR = {"a": flags(X, 0.6), "b": flags(THIRD, 0.55)}


class Blurred(Echo):
    def predict_proba(self, X):
        return super().predict_proba([round(x * 3) / 4 + 0.1 for x in X])


class Tabled:
    """Each row of X is its own probabilities."""

    def fit(self, X, y):
        self.classes_ = CLASSES

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return [CLASSES[row.index(max(row))] for row in X]


def champion_study(ledger=None):
    study = he.Study(X, Y, costs=COSTS, ledger=ledger)
    study.add("echo", Echo())
    study.add("blurred", Blurred())
    return study.test("echo", against="blurred")


def table_study(ledger=None):
    study = he.Study(TABLE, PETS, ledger=ledger)
    study.add("table", Tabled())
    return study.test()


def saved_split(name):
    """The positions of a grouped study in 0.2.0 and 0.3.0, which keep its figures for good."""
    saved = json.loads((ROOT / "tests" / "samples" / "grouped-splits-0.3.0.json").read_bytes())
    return he.Split(**saved[name])


def grouped_promise():
    y, x = scored_rows(5, 2400, shift=0.8)
    parts, groups = saved_split("grouped promise"), [row // 8 for row in range(2400)]
    study = he.Study(x, y, parts=parts, groups=groups, goal=he.MinRecall(0.8, 0.9))
    study.add("echo", Echo())
    return study.test()


REPORTS = {
    "scores": lambda: he.evaluate(Y, scores=X, threshold=0.6, costs=COSTS),
    "DeLong": lambda: he.evaluate(Y, scores=X, method="delong"),
    "weights": lambda: he.evaluate(Y, scores=X, weights=WEIGHTS, costs=COSTS),
    "prevalence": lambda: he.evaluate(Y, scores=X, threshold=0.7, prevalence=0.02),
    "totals at a prevalence": lambda: he.evaluate_counts(FRAUD, prevalence=0.1),
    "invalid answers": lambda: he.evaluate(PETS, UNSURE, invalid="wrong"),
    "weighted classes": lambda: he.evaluate(PETS, SAID, weights=WEIGHTS[:210]),
    "class scores": lambda: he.evaluate(PETS, scores=TABLE, labels=CLASSES),
    "folds": lambda: he.cross_validate(Echo(), X, Y, folds=he.split.kfold(Y, 3, repeats=2)),
    "weighted folds": lambda: he.cross_validate(Echo(), X, Y, weights=WEIGHTS, prevalence=0.1),
    "folds of class scores": lambda: he.cross_validate(Tabled(), TABLE, PETS),
    "champion": champion_study,
    "study of class scores": table_study,
    "grouped": lambda: he.evaluate(Y, scores=X, groups=GROUPS, weights=WEIGHTS),
    "grouped classes": lambda: he.evaluate(PETS, SAID, groups=PET_GROUPS),
    "grouped folds": lambda: he.cross_validate(Rule(second), NUMBERED, PETS, groups=PET_GROUPS),
    "grouped promise": grouped_promise,
}
COMPARISONS = {
    "by F1": lambda: he.compare(Y, PAIR),
    "by recall": lambda: he.compare(Y, PAIR, metric="recall"),
    "by DeLong": lambda: he.compare(Y, scores={"a": X, "b": THIRD}, method="delong"),
    "by log loss": lambda: he.compare(Y, scores={"a": X, "b": THIRD}, metric="log_loss"),
    "by LR+": lambda: he.compare(Y, PAIR, metric="lr_positive", weights=WEIGHTS),
    "of three": lambda: he.compare(Y, scores={"a": X, "b": RIVAL, "c": THIRD}, against="c"),
    "of classes": lambda: he.compare(PETS, {"a": SAID, "b": OTHER_SAID}),
    "of folds": lambda: he.compare_results(
        {"a": he.cross_validate(Echo(), X, Y), "b": he.cross_validate(Blurred(), X, Y)},
        metric="roc_auc",
    ),
}
CALIBRATIONS = ["scores", "weights", "prevalence", "class scores", "folds"]
GOALS = ["youden", "lr_positive", COSTS, he.MinSpecificity(0.9), he.MinRecall(0.8, 0.9)]
LOOKS = {"champion": champion_study, "class scores": table_study}


def other_figures():
    """Values that are no report's, by name. Of an estimate, one limit is pinned."""
    report, days = REPORTS["weights"](), [f"2024-01-{row % 28 + 1:02}" for row in range(60)]
    segments, timed = report.by(REGIONS), he.split.by_time(days, test="2024-01-25")
    return {
        "thresholds": [he.choose_threshold(Y, X, goal, weights=WEIGHTS).value for goal in GOALS],
        "gains": [[g.threshold, g.recall.value, g.recall, g.lift.value] for g in report.gains()],
        "net benefit": [point.y for point in report.decision_curve([0.1, 0.3, 0.5])],
        "top 2": [REPORTS["class scores"]().top_k(2).value],
        "segments": [[part["f1"].value, part["recall"]] for _, part in segments.items()],
        "segments' p-values": list(segments.p_values.values()),
        "gap": [segments.gap("recall").value, segments.gap("recall")],
        "plans": [
            he.rows_needed(FRAUD, "recall", width=0.1).rows,
            he.rows_needed(report, "f1", above=0.4).rows,
        ],
        "time split": timed.test,
    }
