"""Oversampling by imbalanced-learn: before the split it is a leak, and inside fit it is sound."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from imblearn.combine import SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE, SMOTENC, BorderlineSMOTE
from imblearn.pipeline import make_pipeline
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from support import codes

import honesteval as he

RNG = np.random.default_rng(0)
X, Y = np.c_[RNG.integers(3, size=600), RNG.normal(size=(600, 12))], (RNG.random(600) < 0.12) * 1
HOLDERS = {
    "lists": np.ndarray.tolist,
    "scaled": scale,
    "float32": lambda rows: rows.astype("f"),
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "arrow": lambda rows: pa.table(list(rows.T), names=list("abcdefghijklm")),
    "sparse": sparse.coo_matrix,
}


@pytest.mark.parametrize(
    "sampler", [SMOTE(), BorderlineSMOTE(), ADASYN(), SMOTETomek(), SMOTENC([0])], ids=repr
)
def test_noise_that_was_oversampled_first(sampler):
    rows, y = sampler.set_params(random_state=0).fit_resample(X, Y)
    cv = he.cross_validate(KNeighborsClassifier(), rows, y)
    assert cv["roc_auc"].value > 0.8 and codes(cv)["synthetic-rows"] == "warning"


@pytest.mark.parametrize("holder", HOLDERS)
def test_any_table(holder):
    rows, y = SMOTE(random_state=0).fit_resample(X, Y)
    study = he.Study(HOLDERS[holder](rows), y)
    study.add("rule", he.baselines.Majority())
    assert codes(study.test())["synthetic-rows"] == "warning"


def test_oversampling_inside_fit():
    cv = he.cross_validate(make_pipeline(SMOTE(random_state=0), KNeighborsClassifier()), X, Y)
    assert "synthetic-rows" not in codes(cv) and not cv.verdict.has_skill
