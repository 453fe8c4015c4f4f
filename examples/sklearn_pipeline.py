"""A scikit-learn Pipeline on a DataFrame with text labels. Needs the "peers" extra."""

from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import honesteval as he


def pipeline(classifier):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    prepare = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
    )
    return make_pipeline(prepare, classifier)


X = pd.read_csv(Path(__file__).parent / "data" / "hypothyroid.csv")
# "hypothyroid" sorts first, so its probability is not the second column.
y = X.pop("label").map({1: "hypothyroid", 0: "negative"})

study = he.Study(X, y, positive="hypothyroid", costs=he.Costs(fn=10, fp=1))
logistic = pipeline(LogisticRegression(max_iter=1000))
cv = he.cross_validate(logistic, *study.train, positive="hypothyroid")
study.add("logistic", logistic)
study.add("forest", pipeline(RandomForestClassifier(random_state=0)))
print(cv, study, study.test(), sep="\n\n" + "-" * 79 + "\n\n")
