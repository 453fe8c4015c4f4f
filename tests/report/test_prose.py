import json
import re
from math import ceil

from support import COSTS, FRAUD, ROOT, Echo, counts, flat, matrix_of, refuses, scored_rows

import honesteval as he

Y, X = scored_rows(0, 1000)


def lead(result):
    return re.search('<div class="he-lead">(.*?)</div>', result.to_html())[1]


def test_a_page_opens_with_a_plain_answer():
    opening = lead(he.evaluate_counts(FRAUD))
    assert "is shown to make fewer errors" in opening and "p=" not in opening
    assert "Of 1,000 cases like these, 10 are positive. It catches 8" in opening
    assert "misses 2. It raises a false alarm on 4 of the other 990" in opening
    assert "Of 100,000 cases like these, at a prevalence of 0.01%, 10 are" in lead(
        he.evaluate_counts(FRAUD, prevalence=1e-4)
    )
    assert "Read the 2 warnings" in lead(he.evaluate_counts(counts(0, 0, 10, 990)))
    many = he.evaluate_counts(matrix_of([[8, 1, 1], [0, 5, 0], [0, 0, 5]]))
    assert "900 right and 100 wrong" in lead(many)


def test_methods_name_what_was_done():
    plain = he.evaluate(Y, scores=X, method="delong").methods()
    assert "1,000 rows" in plain and "Clarke-Pearson (1988)" in plain and "Fisher" in plain
    assert "design effect" not in plain and "weighted" not in plain
    groups = [row // 2 for row in range(1000)]
    folded = he.cross_validate(Echo, X, Y, groups=groups, prevalence=0.01).methods()
    for words in ("5 folds", "design effect", "prevalence of 1%", "Mantel"):
        assert words in folded


def test_methods_name_the_test_that_costs_call_for():
    priced, plain = (he.evaluate(Y, scores=X, costs=own).methods() for own in (COSTS, None))
    assert "a binomial test on the rows in dispute, at the share that the costs give" in priced
    assert "sign test" in plain and "sign test" not in priced


def test_methods_say_how_clopper_and_pearsons_limits_are_mapped_or_adapted():
    report = he.evaluate(Y, scores=X)
    assert "mapped to F1 = 2J / (1 + J)" in report.select("f1").methods()
    assert "extends Clopper and Pearson's" in report.select("average_precision").methods()
    assert "allowance" not in report.select("recall").methods()


def test_methods_of_a_cross_validation_say_what_folds_change():
    folded, once = he.cross_validate(Echo, X, Y).methods(), he.evaluate(Y, scores=X).methods()
    for words in ("means over the folds", "double the variance", "under a fifth of 1 - level"):
        assert words in folded and words not in once


def test_a_reopened_report_names_only_the_methods_that_were_stored():
    segment = he.cross_validate(Echo, X, Y).by([row % 2 for row in range(1000)])[0]
    reopened = he.Report.from_dict(segment.to_dict()).methods()
    assert reopened == segment.methods() and "Mantel" in reopened and "Fisher" not in reopened
    grouped = json.loads((ROOT / "tests/samples/report-2.json").read_text("utf-8"))
    older = he.Report.from_dict(grouped).methods()
    assert "30 groups" in older and "the stored method is" in older
    assert "Fisher" not in older and "Korn" not in older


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


def test_the_methods_of_grouped_rows_give_the_design_effect_and_claim_no_exact_method():
    report = he.evaluate(Y, scores=X, groups=[row // 2 for row in range(1000)])
    chosen = report.select("sensitivity").methods()
    assert "come in 500 groups" in chosen and "times as wide" not in chosen
    assert "times as wide as for independent rows" in report.methods()
    assert chosen.index("(Kish, 1965)") < chosen.index("approximate") < chosen.index("(1934)")
    assert "exact method" not in chosen
