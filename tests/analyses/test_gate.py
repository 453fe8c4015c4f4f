import json
import pickle
from random import Random

import pytest
from support import COSTS, Echo, codes, counts, matrix_of, refuses, scored_rows

import honesteval as he
from honesteval.baselines import OneRule

# Recall is 80/100, whose Clopper-Pearson limits are 0.708 and 0.873.
TABLE = counts(80, 40, 20, 860)
REPORT = he.evaluate_counts(TABLE, costs=COSTS)


def test_a_bar_is_judged_by_the_bad_end_of_its_interval():
    assert REPORT.passes() and REPORT.passes(recall=0.708) and REPORT.passes({"sensitivity": 0.7})
    gate = REPORT.passes(recall=0.709, specificity=0.9)
    assert not gate and gate.failed == ("recall",)
    assert repr(gate).startswith("Does not pass: recall.") and "80/100" in repr(gate)
    cost = REPORT["cost"]
    assert REPORT.passes(cost=cost.high) and REPORT.passes(cost=cost.value).failed == ("cost",)
    assert pickle.loads(pickle.dumps(gate)) == gate


def test_skill_is_needed_and_the_baselines_only_with_costs():
    assert he.evaluate_counts(counts(5, 5, 5, 5)).passes().failed == ("skill",)
    behind = counts(80, 200, 20, 700)
    assert he.evaluate_counts(behind).passes()
    assert he.evaluate_counts(behind, costs=he.Costs(fn=1, fp=1)).passes().failed == ("baselines",)


def test_a_warning_must_be_allowed():
    y = [0, 1] * 30
    report = he.evaluate(y, scores=y, threshold=0.5)
    assert report.passes().failed == ("hard-labels",)
    assert report.passes(allow=["hard-labels"]) and report.passes(allow="hard-labels")
    assert not report.passes(allow=["overfit"])


def test_an_undefined_metric_meets_no_bar():
    assert "precision" in he.evaluate_counts(counts(0, 0, 5, 5)).passes(precision=0).failed


def test_every_kind_of_result_has_a_gate():
    y, x = scored_rows(0, 400)
    folds = he.cross_validate(Echo(), x, y)
    assert folds.passes(roc_auc=0.6) and folds.passes(brier=0.01).failed == ("brier",)
    many = he.evaluate_counts(matrix_of([[50, 5, 5], [5, 50, 5], [5, 5, 50]]))
    assert many.passes(macro_f1=0.7) and not many.passes(accuracy=0.83)
    reopened = he.Report.from_dict(json.loads(json.dumps(REPORT.to_dict())))
    assert reopened.passes(recall=0.8, cost=1) == REPORT.passes(recall=0.8, cost=1)


@pytest.mark.parametrize("rows", [300, 600])
def test_the_label_as_a_column_does_not_pass_on_few_test_rows(rows):
    y, x = scored_rows(0, rows, share=0.13)
    study = he.Study(list(zip(x, y)), y)
    study.add("rule", OneRule())
    report = study.test()
    assert report.counts.positives < 30 and "too-good" not in codes(report)
    assert report.verdict and report.passes(allow="hard-labels").failed == ("leaky-column",)


def test_nor_does_a_model_that_uses_the_leak_and_still_errs():
    class Blurred(Echo):
        def predict_proba(self, X):
            return super().predict_proba([0.6 * noise + 0.4 * leak for noise, leak in X])

        def predict(self, X):
            return [int(p > 0.5) for _, p in self.predict_proba(X)]

    draw, y = Random(0), [0, 1] * 150
    folds = he.cross_validate(Blurred(), [(draw.random() * 1.4, label) for label in y], y)
    assert folds["roc_auc"].value < 0.9 and folds.passes().failed == ("leaky-column",)


def test_bad_arguments_are_refused():
    refuses(lambda: REPORT.passes(allow=["overfitt"]), "overfitt", "'overfit'")
    refuses(lambda: REPORT.passes(allow=True), "allow")
    refuses(lambda: REPORT.passes(recal=0.8), "recal", "'recall'")
    refuses(lambda: REPORT.passes(0.8), "recall=0.8")
    refuses(lambda: REPORT.passes(roc_auc=0.8), "scores")
    for bar in (80, -1, None, "high", float("nan")):
        refuses(lambda: REPORT.passes(recall=bar), "bar for recall")  # noqa: B023


@pytest.mark.parametrize("goal", [he.MinSpecificity(0.9, confidence=0.95), he.MaxFlagged(0.5)])
def test_a_goal_that_is_broken_beyond_chance_fails_unless_allowed(goal):
    threshold = he.choose_threshold([1, 0] * 100, [0.9, 0.1] * 100, goal)

    def report(alarms):
        scores = [0.95] * (100 + alarms) + [0.05] * (100 - alarms)
        return he.evaluate([1] * 100 + [0] * 100, scores=scores, threshold=threshold)

    near, far = report(12), report(25)
    assert "goal-missed" in codes(near) and near.passes()
    assert far.passes().failed == he.Report.from_dict(far.to_dict()).passes().failed
    assert far.passes().failed == ("goal-missed",) and far.passes(allow=["goal-missed"])
    assert ("125/200" if isinstance(goal, he.MaxFlagged) else "75/100") in repr(far.passes())


def test_the_reason_on_the_baselines_names_the_rival_and_its_cost():
    costs = he.Costs(fn=[1, 1, 100, 100] * 10, fp=5)
    gate = he.evaluate([0, 1] * 20, [0, 1, 0, 0] * 10, costs=costs).passes()
    (reason,) = (check.sentence for check in gate.conditions if check.name == "baselines")
    assert "1,000 over 40 rows, against 60 for" in reason and "prices alone" in reason


def test_a_bar_on_the_share_flagged_is_a_budget():
    report = he.evaluate_counts(counts(90, 110, 10, 790))
    assert report.passes(flagged_share=0.25)
    assert report.passes(flagged_share=0.1).failed == ("flagged_share",)


def test_a_promise_that_no_rows_show_fails_unless_allowed():
    def tested(positives):
        y = [1] * positives + [0] * 1000
        study = he.Study([float(label) for label in y], y, goal=he.MinPrecision(0.9, 0.95))
        study.add("exact", he.baselines.OneRule())
        return study.test().passes(allow=["leaky-column", "hard-labels"]), study

    # At a risk of 0.01 for each test, it takes 44 flags that are all right: 0.9 ** 44 < 0.01.
    (few, study), (enough, _) = tested(200), tested(250)
    assert few.failed == ("goal-missed",) and "not promised" in repr(few) and enough
    assert study.test().passes(allow=["leaky-column", "hard-labels", "goal-missed"])


def test_without_a_trivial_rule_the_bar_decides():
    report = he.evaluate_correct([1] * 980 + [0] * 20)
    assert report.passes(accuracy=0.9) and report.passes(accuracy=0.98).failed == ("accuracy",)
    assert report.passes().failed == ("skill",) and "or a bar" in str(report.passes())
    assert not he.evaluate_correct([1] * 980 + [0] * 20, chance=0.99).passes(accuracy=0.9)


@pytest.mark.parametrize("groups, is_shown", [(4, False), (5, False), (6, True)])
def test_no_bar_is_shown_on_too_few_groups(groups, is_shown):
    report = he.evaluate_correct([1] * 600, groups=[row % groups for row in range(600)])
    assert report["accuracy"].low > 0.1
    for result in (report, he.Report.from_dict(report.to_dict())):
        gate = result.passes(accuracy=0.1)
        assert bool(gate) == ("is shown" in str(gate)) == is_shown
        assert (f"No claim can rest on {groups} groups" in str(gate)) != is_shown
