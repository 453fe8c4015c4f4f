import plain
import pytest
from cases.grouped_scores import RATIOS, two_classes
from plain import cells, effects
from pytest import approx

import honesteval as he
from honesteval._inference.influence import influence_of


@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "brier", "log_loss", "precision"])
def test_each_rows_effect_is_the_metrics_slope(name, prevalence):
    groups, y, scores, said = (column[:40] for column in two_classes(2))
    weights = [1 + row % 3 for row in range(40)]

    def metric(weights):
        positives = sum(w for t, w in zip(y, weights) if t)
        if prevalence:
            factors = (1 - prevalence) / (sum(weights) - positives), prevalence / positives
            weights = [w * factors[t] for t, w in zip(y, weights)]
        if name in RATIOS:
            return RATIOS[name](*cells(y, said, weights))
        return getattr(plain, name.removeprefix("roc_"))(y, scores, weights)

    design = {"weights": weights, "prevalence": prevalence, "groups": groups}
    evidence = he.evaluate(y, scores=scores, **design).estimates.evidence
    chosen = he.compare(
        y, scores={"a": scores, "b": scores}, thresholds={"a": 0.5, "b": 0.5}, metric=name
    ).measure
    found, expected = influence_of(chosen, evidence, metric(weights)), effects(metric, weights)
    by_class = [u for c in (1, 0) for t, u in zip(y, expected) if t == c]
    assert [*found.rows[0], *found.rows[1]] == approx(by_class, abs=1e-6)
