import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from support import scored_rows

import honesteval as he
from honesteval.scores.score_metrics import PartialAUC


@pytest.mark.parametrize("container", [list, np.array])
@pytest.mark.parametrize("digits", [0, 1, 9])
@pytest.mark.parametrize("design", ["plain", "weighted", "prevalence"])
def test_against_max_fpr(design, digits, container):
    y, scores = map(container, scored_rows(digits, 300, digits=digits))
    weights = None if design == "plain" else container([0.5 + row % 7 for row in range(300)])
    prevalence = 0.01 if design == "prevalence" else None
    report = he.evaluate(y, scores=scores, weights=weights, prevalence=prevalence)
    for share in (0.001, 0.1, 0.25, 0.9, 1):
        expected = roc_auc_score(y, scores, max_fpr=share, sample_weight=weights)
        assert report[PartialAUC(share)].value == pytest.approx(expected, abs=1e-12)
