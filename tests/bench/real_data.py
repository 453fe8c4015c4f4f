"""Which warnings do sound studies get? real_data.py [file.csv ...]

Three models meet the thyroid data, three of scikit-learn's data sets and any further files, over
ten seeds. A file has a column `label`; one named `duration` is dropped, as known too late.
"""

import sys
from collections import Counter
from pathlib import Path

import pandas as pd
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import honesteval as he

THYROID = Path(__file__).parents[2] / "examples" / "data" / "hypothyroid.csv"
MODELS = {
    "logistic": make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=999)),
    "forest": RandomForestClassifier(50, random_state=0),
    "boosting": HistGradientBoostingClassifier(max_iter=50, random_state=0),
}


def data_sets(paths):
    for path in map(Path, paths):
        table = pd.read_csv(path).drop(columns="duration", errors="ignore")
        y = table.pop("label")
        yield path.stem, pd.get_dummies(table).astype(float), y
    for name in ("wine", "digits", "breast_cancer"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)


for data, X, y in data_sets([THYROID, *sys.argv[1:]]):
    seen = Counter()
    for seed in range(10):
        for name, model in MODELS.items():
            study = he.Study(X, y, parts=he.split.holdout(y, validation=0.2, seed=seed))
            study.add(name, model)
            for finding in study.test().findings:
                seen[finding.severity, finding.code] += 1
                if finding.severity == "warning":
                    print(f"  {data}, {name}, seed {seed}: {finding}")
    print(f"{data}, 30 studies:", dict(seen), flush=True)
