import re

from cases.results import PLAIN
from support import COSTS, FRAUD, Echo, flat, scored_rows

import honesteval as he

Y, X = scored_rows(0, 1000)


def test_the_charts_of_a_report():
    assert re.findall("<svg[^>]*><title>(.*?)<", PLAIN["report"].to_html()) == [
        "Against the baselines (lower is better)",
        "Against the baselines",
        "Confusion matrix",
        "ROC curve",
        "Precision-recall curve",
        "Precision and recall by threshold",
        "Cost by threshold",
    ]
    assert "Spread over folds" in PLAIN["cv"].to_html()


def test_a_binary_report_fits_one_screen():
    report = he.evaluate_counts(FRAUD)
    assert len(str(report).splitlines()) <= 24
    assert "majority 0 0 100 9,900 0.990 undefined 0.000 0.000" in flat(report)
    assert "precision 0.667 80/120 0.575 to 0.750" in flat(report)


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
