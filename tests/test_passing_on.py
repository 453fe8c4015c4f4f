"""What leaves the library for a manager, a reviewer or an experiment tracker."""

import json
import re
from math import ceil

from support import COSTS, FRAUD, Echo, counts, flat, matrix_of, refuses, scored_rows

import honesteval as he

Y, X = scored_rows(0, 1000)


def lead(result):
    return re.search('<div class="he-lead">(.*?)</div>', result.to_html())[1]


def test_a_page_opens_with_a_plain_answer():
    opening = lead(he.evaluate_counts(FRAUD))
    assert "is shown to make fewer errors" in opening and "p=" not in opening
    assert "Of 1,000 cases like these, 10 are positive. It catches 8" in opening
    assert "misses 2, and it wrongly flags 4 of the other 990" in opening
    assert "Of 100,000 cases like these, by weight, 10 are" in lead(
        he.evaluate_counts(FRAUD, prevalence=1e-4)
    )
    assert "Read the 2 warnings" in lead(he.evaluate_counts(counts(0, 0, 10, 990)))
    many = he.evaluate_counts(matrix_of([[8, 1, 1], [0, 5, 0], [0, 0, 5]]))
    assert "900 right and 100 wrong" in lead(many)


def test_the_users_criterion_comes_first():
    def first(**goal):
        study = he.Study(X, Y, **goal)
        study.add("echo", Echo())
        return re.search(r"<desc>([a-zA-Z ]+) \d", study.test().to_html())[1]

    assert first(costs=COSTS) == "cost per row" and first(goal="mcc") == "MCC"
    assert first(goal=he.MinSpecificity(0.9)) == "specificity" and first() == "accuracy"


def test_a_default_report_is_one_screen():
    study = he.Study(X, Y, costs=COSTS)
    study.add("echo", Echo())
    for report in (he.evaluate(Y, scores=X), study.test()):
        assert len(str(report).splitlines()) <= 45


def test_thresholds_print_short_and_stay_exact():
    scores = [0.1234567, 0.2345678, 0.2346789, 0.9876543]
    chosen = he.choose_threshold([0, 0, 1, 1], scores, "f1")
    assert chosen.value == chosen.to_dict()["threshold"] == 0.2346789
    assert str(chosen).startswith("Threshold 0.2346\n")
    report = he.evaluate([0, 1], scores=[0.1, 0.9], threshold=chosen)
    assert "score >= 0.23." in flat(report) and report.threshold == 0.2346789
    assert str(he.Report.from_dict(report.to_dict())) == str(report)


def test_select():
    report = he.evaluate_counts(FRAUD)
    table = report.select("sensitivity", "ppv", "kappa")
    assert flat(table).count("sensitivity 0.800 80/100 0.708 to 0.873 PPV 0.667 80/120") == 1
    assert [row["metric"] for row in table.to_records()] == ["sensitivity", "ppv", "kappa"]
    assert "never-fires" in flat(he.evaluate_counts(counts(0, 0, 10, 990)).select("accuracy"))
    refuses(lambda: report.select("brier"), "'recall'")
    refuses(report.select, "choose from")


def test_flat_figures():
    report = he.evaluate_counts(FRAUD)
    figures = report.to_flat(prefix="test_")
    assert set(map(type, figures.values())) == {float} and json.dumps(figures)
    assert (figures["test_recall"], figures["test_tp"], figures["test_rows"]) == (0.8, 80, 10_000)
    assert figures["test_recall_low"] == report["recall"].low


def test_methods_name_what_was_done():
    plain = he.evaluate(Y, scores=X, method="delong").methods()
    assert "1,000 rows" in plain and "Clarke-Pearson (1988)" in plain and "Fisher" in plain
    assert "design effect" not in plain and "weighted" not in plain
    groups = [row // 2 for row in range(1000)]
    folded = he.cross_validate(Echo, X, Y, groups=groups, prevalence=0.01).methods()
    for words in ("5 folds", "design effect", "prevalence of 1%", "Mantel"):
        assert words in folded


def test_groups_and_invalid_answers_go_wherever_the_figures_do():
    y, said = [1, 0] * 50, [1, 0] * 45 + [None] * 10
    report = he.evaluate(y, said, groups=[row // 5 for row in range(100)], invalid="wrong")
    for text in (report.methods(), flat(report.select("recall"))):
        assert "20 groups" in text and "10/100 answers" in text
    plan = he.rows_needed(report, "recall", width=0.1)
    assert f"in {ceil(plan.rows / 5)} groups" in str(plan)
    stored = report.to_dict()
    refuses(lambda: he.rows_needed(he.Report.from_dict(stored), "recall", width=0.1), "JSON")
    refuses(lambda: he.Report.from_dict({**stored, "name": None}), "damaged")


def test_rounding_noise_is_not_printed():
    assert "0.0000000" not in str(he.choose_threshold([0, 0, 1] * 7, range(21), "youden"))
