import random
from itertools import combinations

import pytest

import honesteval as he

TRUE = [{0, 1}] * 30 + [{0}] * 30 + [{1, 2}] * 20 + [{3}] * 10 + [set()] * 10


def codes(report):
    return {finding.code for finding in report.findings}


def test_the_fixed_set_is_the_best_of_all_sets_and_no_set_has_skill():
    every = [set(labels) for size in range(5) for labels in combinations(range(4), size)]
    reports = [he.evaluate_multilabel(TRUE, [labels] * 100) for labels in every]
    best = max(reports, key=lambda report: report["micro_f1"].value)
    assert best.counts.by_label == best.baselines["fixed-set"].by_label
    assert best["micro_f1"].value == 2 * 110 / (200 + 140)
    assert {(r.verdict.skill_p, r.verdict.beats_baselines) for r in reports} == {(1, False)}


def test_the_other_rules_by_hand():
    rules = he.evaluate_multilabel(TRUE, TRUE).baselines
    assert rules["no-label"].summed == (0, 0, 140, 260)
    assert rules["random"].one_vs_rest(0) == he.Counts(tp=36, fp=24, fn=24, tn=16)


def test_skill_is_the_best_labels_p_value_times_their_number():
    said = [{3} if 78 <= row < 84 else set() for row in range(100)]
    alone = he.evaluate([3 in labels for labels in TRUE], [3 in labels for labels in said])
    verdict = he.evaluate_multilabel(TRUE, said).verdict
    assert verdict.skill_p == pytest.approx(4 * alone.verdict.skill_p)
    assert (verdict.has_skill, verdict.beats_baselines) == (True, False)


def test_a_good_model_beats_the_rules_on_its_criterion():
    report = he.evaluate_multilabel(TRUE, TRUE)
    assert report.verdict.beats_baselines
    assert report[report.verdict.criterion] == report["micro_f1"]


def test_a_few_groups_show_no_skill():
    report = he.evaluate_multilabel(TRUE, TRUE, groups=[row % 4 for row in range(100)])
    assert not report.verdict.has_skill


def test_findings():
    assert "never-fires" in codes(he.evaluate_multilabel(TRUE, [set()] * 100))
    stray = [*TRUE[:-1], {9}]
    assert "stray-labels" in codes(he.evaluate_multilabel(TRUE, stray))
    declared = he.evaluate_multilabel(TRUE, stray, labels=[0, 1, 2, 3, 8, 9])
    assert codes(declared) == {"absent-labels", "few-positives", "undefined"}
    assert declared["macro_f1"].value == 4 / 5
    assert codes(he.evaluate_multilabel(TRUE * 3, TRUE * 3)) == set()


def test_the_report_of_many_labels_stays_short():
    rng = random.Random(0)
    true = [set(rng.sample(range(2000), 2)) for _ in range(300)]
    report = he.evaluate_multilabel(true, true[:200] + true[:100], labels=range(2000))
    assert len(str(report).splitlines()) < 80
