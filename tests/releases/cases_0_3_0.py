"""Results from every call of release 0.3.0. `test_0_3_0.py` pins them."""

from functools import cache
from random import Random

import cases_0_2_0
from cases_0_1_0 import GROUPS, NUMBERED, PETS, RIVAL, SAID, X, Y, flags, second
from cases_0_2_0 import CLASSES, OTHER_SAID, PAIR, PET_GROUPS, REGIONS, TABLE, THIRD, WEIGHTS
from support import COSTS, FRAUD, Echo, Rule, scored_rows

import honesteval as he

BY_ROW = he.Costs(fn=[5 + row % 7 * 3 for row in range(300)], fp=2)
MATRIX = he.CostMatrix({("eel", "cat"): 20}, other=1)
SCORES = {"a": X, "b": THIRD}
DAYS = [f"2024-01-{row % 28 + 1:02}" for row in range(60)]
UNEQUAL_GROUPS = [int(row**0.8) for row in range(300)]
RIGHT = [int(pet == said) for pet, said in zip(PETS, SAID)]
OTHER_RIGHT = [int(pet == said) for pet, said in zip(PETS, OTHER_SAID)]

_draw = Random(3).random
TAGS = ["art", "law", "war"]
TAGGED = [[int(_draw() < share) for share in (0.5, 0.3, 0.2)] for _ in range(120)]
TAG_SCORES = [[round((_draw() + 0.5 * has) / 1.5, 3) for has in row] for row in TAGGED]
TAG_GROUPS = [row // 3 for row in range(120)]
COLUMNS = [{"x": x, "region": region} for x, region in zip(X, REGIONS)]


def tuned(costs, goal=None):
    study = he.Study(X, Y, costs=costs, goal=goal)
    study.add("echo", Echo())
    return study.test()


PRICED_REPORTS = [
    lambda: he.evaluate(Y, flags(X, 0.6), costs=BY_ROW, weights=WEIGHTS, prevalence=0.1),
    lambda: tuned(BY_ROW),
    lambda: he.evaluate(PETS, SAID, costs=MATRIX),
    lambda: tuned(COSTS, he.MinSpecificity(0.7, confidence=0.9)),
]


def multilabel(**options):
    return he.evaluate_multilabel(TAGGED, scores=TAG_SCORES, labels=TAGS, **options)


def priced_study(ledger=None):
    study = he.Study(X, Y, costs=BY_ROW, ledger=ledger)
    study.add("cheapest", Echo(), threshold="cheapest")
    study.add("given", Echo(), threshold=0.4)
    return study


def priced_champion(ledger=None):
    return priced_study(ledger).test("cheapest", against="given")


def matrix_study(ledger=None):
    study = he.Study(TABLE, PETS, costs=MATRIX, ledger=ledger)
    study.add("table", cases_0_2_0.Tabled(), threshold="cheapest")
    return study.test()


def grouped_study(ledger=None):
    parts = cases_0_2_0.saved_split("grouped study")
    study = he.Study(X, Y, parts=parts, groups=GROUPS, weights=WEIGHTS, ledger=ledger)
    study.add("echo", Echo())
    return study.test()


def parts_of_a_study(y, groups=None):
    study = he.Study(list(range(len(y))), y, groups=groups)
    train, validation = study.train[0], study.validation[0]
    test = sorted(set(range(len(y))) - {*train, *validation})
    return he.Split(train=train, validation=validation, test=test)


def month(seed, shift):
    y, x = scored_rows(seed, 300, shift=shift)
    return he.evaluate(y, scores=x, threshold=0.5, costs=COSTS)


@cache
def seeds(skill, y=tuple(Y)):
    runs = [Random(seed + int(100 * skill)).random for seed in range(4)]
    scores = [[(draw() + skill * label) / (1 + skill) for label in y] for draw in runs]
    return he.over_seeds([he.evaluate(y, scores=x, threshold=0.5) for x in scores])


def datasets(skill):
    return he.over_datasets({"news": seeds(skill), "forums": seeds(skill - 0.1, tuple(Y[:150]))})


def of_counts(counts, *names, **options):
    return {name: getattr(he.metrics, name)(counts, **options) for name in names}


@cache
def result(name):
    return CASES[name]()


REPORTS = {
    **{name: make for name, make in cases_0_2_0.REPORTS.items() if "folds" not in name},
    "totals": lambda: he.evaluate_counts(FRAUD, train=he.Counts(tp=99, fp=1, fn=1, tn=9899)),
    "never fires": lambda: he.evaluate([1] * 10 + [0] * 90, [0] * 100, level=0.9),
    "classes": lambda: he.evaluate(PETS, SAID),
    "unequal groups": lambda: he.evaluate(Y, scores=X, groups=UNEQUAL_GROUPS, costs=COSTS),
    "prices by row": lambda: he.evaluate(Y, BY_ROW.cheapest(X), scores=X, costs=BY_ROW),
    "grouped prices by row": lambda: he.evaluate(Y, PAIR["a"], costs=BY_ROW, groups=GROUPS),
    "weighted prices by row": PRICED_REPORTS[0],
    "price matrix": PRICED_REPORTS[2],
    "grouped price matrix": lambda: he.evaluate(
        PETS, SAID, costs=MATRIX, groups=PET_GROUPS, weights=WEIGHTS[:210]
    ),
    "multilabel": multilabel,
    "weighted multilabel": lambda: multilabel(weights=WEIGHTS[:120], threshold=0.6),
    "grouped multilabel": lambda: multilabel(groups=TAG_GROUPS),
    "right or wrong": lambda: he.evaluate_correct(RIGHT, chance=0.25),
    "without a chance": lambda: he.evaluate_correct(RIGHT),
    "grouped right or wrong": lambda: he.evaluate_correct(
        RIGHT, chance=0.25, groups=PET_GROUPS, weights=WEIGHTS[:210]
    ),
    "study of prices by row": PRICED_REPORTS[1],
    "promised specificity": PRICED_REPORTS[3],
    "priced champion": priced_champion,
    "study of a price matrix": matrix_study,
    "grouped study": grouped_study,
}
FOLDS = {
    **{name: make for name, make in cases_0_2_0.REPORTS.items() if "folds" in name},
    "priced folds": lambda: he.cross_validate(Echo(), X, Y, folds=3, costs=BY_ROW),
    "folds of a price matrix": lambda: he.cross_validate(
        Rule(second), NUMBERED, PETS, folds=3, costs=MATRIX
    ),
    "folds in time": lambda: he.cross_validate(
        Echo(), X, Y, folds=he.split.time_folds(range(300), 3), goal="f1"
    ),
}
COMPARISONS = {
    **cases_0_2_0.COMPARISONS,
    "by McNemar": lambda: he.compare(Y, PAIR, metric="accuracy"),
    "by AUC": lambda: he.compare(Y, scores=SCORES),
    "by average precision": lambda: he.compare(Y, scores=SCORES, metric="average_precision"),
    "by cost": lambda: he.compare(Y, PAIR, costs=COSTS, prevalence=0.1),
    "by prices by row": lambda: he.compare(Y, PAIR, costs=BY_ROW),
    "by a price matrix": lambda: he.compare(PETS, {"a": SAID, "b": OTHER_SAID}, costs=MATRIX),
    "of groups": lambda: he.compare(Y, PAIR, groups=UNEQUAL_GROUPS),
    "of multilabel rows": lambda: he.compare_results(
        {"a": multilabel(), "b": multilabel(threshold=0.8)}
    ),
    "of right or wrong by McNemar": lambda: he.compare_results(
        {"a": he.evaluate_correct(RIGHT), "b": he.evaluate_correct(OTHER_RIGHT)}
    ),
    "of seeds": lambda: he.compare_results({"a": seeds(0.6), "b": seeds(0.3)}),
    "of data sets": lambda: he.compare_results({"a": datasets(0.6), "b": datasets(0.3)}),
    "no worse": lambda: result("by F1").no_worse("a", by=0.2),
}
CLOSER_LOOKS = {
    **{
        f"calibration of {name}": lambda name=name: result(name).calibration()
        for name in [*cases_0_2_0.CALIBRATIONS, "grouped"]
    },
    "further metrics": lambda: result("scores").select(
        "brier", "log_loss", "flagged_share", "macro_f1", "saving", he.metrics.PartialAUC(0.2)
    ),
    "further metrics of classes": lambda: result("class scores").select(
        "log_loss", "weighted_f1", he.metrics.Average("f1", "micro", over=CLASSES[:2])
    ),
    "top 2": lambda: result("class scores").top_k(2),
    "segments": lambda: result("scores").by(REGIONS),
    "grouped segments": lambda: result("grouped").by(REGIONS, metrics=["f1"], against="north"),
    "segments of classes": lambda: result("classes").by(REGIONS[:210]),
    "gap": lambda: result("segments").gap("recall"),
    "since": lambda: month(8, 0.1).since(month(7, 0.6)),
    "since of classes": lambda: he.evaluate(PETS, OTHER_SAID).since(result("classes")),
    "since of groups": lambda: he.evaluate(Y, PAIR["b"], groups=GROUPS).since(
        he.evaluate(Y, PAIR["a"], groups=GROUPS)
    ),
    "gate": lambda: result("classes").passes(accuracy=0.7, macro_f1=0.99),
    "seeds": lambda: seeds(0.6),
    "data sets": lambda: datasets(0.6),
    "table": lambda: he.table({"a": datasets(0.6), "b": datasets(0.3)}, metrics=["f1"]),
    "gains": lambda: result("scores").gains(),
    "grouped gains": lambda: result("grouped").gains([0.1, 0.5]),
    "most confident": lambda: result("class scores").most_confident([0.5, 0.8]),
    "decision curve": lambda: result("scores").decision_curve([0.1, 0.3, 0.5]),
    "sweep": lambda: he.rank(Y, X).sweep([0.3, 0.6], costs=COSTS),
    "ROC curve": lambda: he.rank(Y[:8], X[:8]).roc_curve(),
    "PR curve": lambda: he.rank(Y[:8], X[:8]).pr_curve(),
    "audit": lambda: he.Study(COLUMNS, Y).audit(),
}
GOALS = {
    "threshold for F1": "f1",
    "threshold for costs": COSTS,
    "threshold for prices by row": BY_ROW,
    "threshold for recall": he.MinRecall(0.8),
    "threshold for precision": he.MinPrecision(0.7),
    "threshold for specificity": he.MinSpecificity(0.9),
    "threshold for a budget": he.MaxFlagged(0.1),
    "threshold of promised recall": he.MinRecall(0.8, confidence=0.9),
    "threshold of promised precision": he.MinPrecision(0.6, confidence=0.9),
    "threshold of promised specificity": he.MinSpecificity(0.8, confidence=0.9),
}
DECISIONS = {
    **{name: lambda goal=goal: he.choose_threshold(Y, X, goal) for name, goal in GOALS.items()},
    "weighted threshold": lambda: he.choose_threshold(Y, X, "mcc", weights=WEIGHTS, prevalence=0.1),
    "plan for a width": lambda: he.rows_needed(FRAUD, "recall", width=0.1),
    "plan for a bar": lambda: he.rows_needed(result("weights"), "f1", above=0.4, power=0.9),
    "plan for AUC": lambda: he.rows_needed(result("scores"), "roc_auc", width=0.05),
    "plan for groups": lambda: he.rows_needed(result("grouped"), "recall", width=0.1),
    "plan for a comparison": lambda: he.rows_needed(result("by F1"), by=0.1),
}
SPLITS = {
    "holdout": lambda: he.split.holdout(Y[:60]),
    "holdout of classes": lambda: he.split.holdout(PETS[:60], test=0.3, validation=0.2, seed=7),
    "grouped holdout": lambda: he.split.holdout(Y, groups=UNEQUAL_GROUPS, validation=0.2, seed=1),
    "kfold": lambda: he.split.kfold(PETS[:30], 3, repeats=2, seed=4),
    "grouped kfold": lambda: he.split.kfold(Y[:90], 3, groups=UNEQUAL_GROUPS[:90]),
    "by time": lambda: he.split.by_time(DAYS, test="2024-01-25", validation="2024-01-20"),
    "by time with a gap": lambda: he.split.by_time(range(40), test=0.25, gap=3),
    "time folds": lambda: he.split.time_folds(range(40), 3, gap=2),
    "parts of a study": lambda: parts_of_a_study(Y[:100]),
    "parts of a grouped study": lambda: parts_of_a_study(Y, GROUPS),
}
FUNCTIONS = {
    "metrics of counts": lambda: {
        **of_counts(FRAUD, "accuracy", "balanced_accuracy", "precision", "recall", "f1", "mcc"),
        **of_counts(FRAUD, "kappa", "specificity", "npv", "youden", "lr_positive", "lr_negative"),
        "fbeta": he.metrics.fbeta(FRAUD, 2),
        "cost": he.metrics.cost(FRAUD, COSTS),
    },
    "metrics of a matrix": lambda: {
        **of_counts(he.confusion_matrix(PETS, SAID), "precision", "f1", average="weighted"),
        **of_counts(he.confusion_matrix(PETS, SAID, labels=CLASSES), "kappa", weighting="linear"),
    },
    "answers": lambda: {
        "by row": BY_ROW.cheapest(X),
        "by matrix": MATRIX.cheapest(TABLE[:20], labels=CLASSES),
        "of a study": priced_study().models["given"].predict(X[:20]),
        "at random": he.baselines.Random(seed=3).fit(X, Y).predict(X[:20]),
        "by one rule": he.baselines.OneRule().fit(COLUMNS, Y).predict(COLUMNS[:20]),
        "overlap": he.checks.overlap(RIVAL[:100], RIVAL[100:130]),
        "scorer": he.scorer(COSTS)(priced_study().models["given"].model, X, Y),
    },
}
CASES = REPORTS | FOLDS | COMPARISONS | CLOSER_LOOKS | DECISIONS | SPLITS | FUNCTIONS
LOOKS = {"priced champion": priced_champion, "matrix": matrix_study, "grouped": grouped_study}


@cache
def examples():
    """An instance of every public class that has documented attributes."""
    report, study = result("champion"), priced_study()
    sequences = "gains", "most confident", "sweep", "ROC curve"
    return [
        *map(result, CASES),
        *(result(name)[0] for name in sequences),
        *(result(name).counts for name in ("scores", "classes", "multilabel", "right or wrong")),
        *GOALS.values(),
        *(report["f1"], report.verdict, report.findings[0], result("folds").folds[0]),
        *(result("audit").columns[0], result("gate").conditions[0], report.calibration().bins[0]),
        *(study, study.best, study.models["given"].threshold, MATRIX, he.scorer("f1")),
        *(he.rank(Y, X), he.document("Review", report)),
        *(he.baselines.AlwaysOne(), he.baselines.Random(), he.baselines.OneRule().fit(COLUMNS, Y)),
    ]
