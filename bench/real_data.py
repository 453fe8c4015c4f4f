"""Which warnings do sound studies get? real_data.py [file.csv ...]

Each model meets the thyroid data, three of scikit-learn's data sets and any further files, over
several seeds. A file of features has a column `label`; one named `duration` is dropped, as known
too late. Files with the columns `text` and `category`, such as Banking77's, make one data set.
XGBoost, LightGBM and CatBoost are skipped where they are not installed.
"""

import sys
from collections import Counter
from contextlib import redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from io import StringIO
from pathlib import Path

import pandas as pd
from imblearn import pipeline
from imblearn.over_sampling import SMOTE
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import honesteval as he

THYROID = Path(__file__).parents[1] / "examples" / "data" / "hypothyroid.csv"
MODELS = {
    "logistic": make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=999)),
    "forest": RandomForestClassifier(50, random_state=0),
    "boosting": HistGradientBoostingClassifier(max_iter=50, random_state=0),
}
TEXT_MODELS = {
    "naive Bayes": make_pipeline(TfidfVectorizer(), MultinomialNB(alpha=0.1)),
    "linear SVM": make_pipeline(TfidfVectorizer(), LinearSVC(C=0.3, random_state=0)),
}
BOOSTERS = {
    "xgboost": ("XGBClassifier", {"n_jobs": 1}),
    "lightgbm": ("LGBMClassifier", {"n_jobs": 1, "verbose": -1}),
    "catboost": (
        "CatBoostClassifier",
        {"thread_count": 1, "verbose": 0, "allow_writing_files": False, "depth": 4},
    ),
}


def tables(files):
    for name, table in files.items():
        if "label" in table:
            X = table.drop(columns=["label", "duration"], errors="ignore")
            yield name, pd.get_dummies(X).astype(float), table["label"]
    for name in ("wine", "digits", "breast_cancer"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)


def study(X, y, model, seed, add=he.Study.add):
    own = he.Study(X, y, parts=he.split.holdout(y, validation=0.2, seed=seed))
    add(own, "model", model)
    return own.test()


def add_with_validation_set(own, name, model):
    with redirect_stdout(StringIO()):  # XGBoost prints every round
        own.add(name, model, fit_params={"eval_set": [own.validation]})


def booster_runs(library, X, y):
    kind, settings = BOOSTERS[library]

    def make():
        return getattr(import_module(library), kind)(n_estimators=30, **settings)

    yield "a study", study(X, y, make(), 0)
    yield "a study of a factory", study(X, y, make, 1)
    yield "a study of a pipeline", study(X, y, make_pipeline(SimpleImputer(), make()), 2)
    yield "validation rows as eval_set", study(X, y, make(), 3, add_with_validation_set)
    yield "cross-validation", he.cross_validate(make(), X, y, progress=False)


def runs(files):
    """Each run's kind, its description and its result."""
    for data, X, y in tables(files):
        for seed in range(10):
            for name, model in MODELS.items():
                yield "scikit-learn", f"{data}, {name}, seed {seed}", study(X, y, model, seed)
        for seed in range(3):
            steps = SimpleImputer(), StandardScaler(), SMOTE(random_state=0)
            model = pipeline.make_pipeline(*steps, LogisticRegression(max_iter=999))
            yield "SMOTE inside fit", f"{data}, seed {seed}", study(X, y, model, seed)
        for library in filter(find_spec, BOOSTERS):
            for use, result in booster_runs(library, X, y):
                yield library, f"{data}, {use}", result
    if texts := [table for table in files.values() if "text" in table]:
        table = pd.concat(texts, ignore_index=True)
        X, y = table["text"], table["category"]
        for name, model in TEXT_MODELS.items():
            for seed in range(10):
                yield "texts", f"{name}, seed {seed}", study(X, y, model, seed)
            yield "texts", f"{name}, folds", he.cross_validate(model, X, y, progress=False)


def main(paths):
    done, warned, codes = Counter(), Counter(), Counter()
    for kind, name, result in runs({path.stem: pd.read_csv(path) for path in map(Path, paths)}):
        warnings = [finding for finding in result.findings if finding.severity == "warning"]
        done[kind] += 1
        warned[kind] += bool(warnings)
        codes.update(f"{finding.severity} {finding.code}" for finding in result.findings)
        for finding in warnings:
            print(f"{kind}, {name}: {finding}", flush=True)
    print("\n| Sound runs | With a warning |\n|---|--:|")
    for kind, count in done.items():
        print(f"| {kind} | {warned[kind]}/{count} |")
    print(f"| all | {warned.total()}/{done.total()} |\n\nFindings: {dict(codes)}")


if __name__ == "__main__":
    main([THYROID, *sys.argv[1:]])
