import datetime
import json
import pickle
import re

import pytest
from cases.results import MARKED, PLAIN, Page
from support import Echo, counts, flat, refuses, scored_rows

import honesteval as he
from honesteval._text import Heading, Paragraph, Table
from honesteval.formats.document import document
from honesteval.result import Result

DAY = datetime.date(2026, 3, 1)


class Told(Result):
    """A result that knows its methods and its model."""

    def __init__(self, name, sentences=(), settings="Tree(depth=2,\n     seed=0)", warning=None):
        self.name, self.sentences, self.settings, self.warning = name, sentences, settings, warning

    def _blocks(self):
        warnings = [Paragraph(self.warning, True)] if self.warning else []
        return [Heading(self.name), Paragraph(f"On {self.name}."), *warnings]

    def _methods(self):
        return list(self.sentences)

    def _models(self):
        return [("tree", self.settings)]


def test_the_order_of_a_document():
    first = Told("A", ["Shared.", "Own."])
    second = Told("B", ["Shared."], warning="Beware.")
    review = document("Model 7", "Why.", first, "One\n  line.\n\nNext.", second, date=DAY)
    assert review.to_markdown().strip().split("\n\n") == [
        "# Model 7",
        f"2026-03-01, honesteval {he.__version__}.",
        "Why.",
        "## Summary",
        "This document holds no release gate, so it makes no decision. Read the bad news below "
        "before you sign.",
        "### Bad news",
        "**Section 2: Beware.**",
        "Name: {0}{0}  Signature: {0}{0}  Date: {0}".format(r"\_" * 10),
        r"## 1\. A",
        "On A.",
        "One line.",
        "Next.",
        r"## 2\. B",
        "**Beware.**",
        "On B.",
        "## Models",
        "tree (sections 1 and 2): Tree(depth=2, seed=0)",
        "## Methods",
        "Sections 1 and 2: Shared.",
        "Section 1: Own.",
    ]
    assert review.warnings == ["Beware."]


def test_two_models_of_one_name_are_both_listed():
    review = document("T", Told("A", settings="Old()"), Told("B", settings="New()"))
    assert review.to_dict()["models"] == [
        {"name": "tree", "settings": "Old()", "sections": [1]},
        {"name": "tree", "settings": "New()", "sections": [2]},
    ]
    assert "No result in this document carries a warning." in flat(review)
    assert review.methods() == "" and "Methods" not in str(review)


def test_it_is_dated_today_unless_told():
    before = datetime.date.today()
    assert before <= document("T", Told("A")).date <= datetime.date.today()
    assert document("T", Told("A"), date=datetime.datetime(2026, 3, 1, 9)).date == DAY


def test_each_result_keeps_its_own_charts():
    review = document("T", PLAIN["ranking"], PLAIN["split"], PLAIN["roc"])
    assert re.findall("<(h2|svg)", review.to_html())[1:7] == ["h2", "svg", "svg", "h2", "h2", "svg"]
    assert review.charts == ["roc", "pr", "roc_2"]


def test_every_kind_of_result_saves_in_every_format(tmp_path):
    review = document("<b>T</b>", "<b>mine</b>", *MARKED.values())
    for suffix in (".html", ".md", ".tex", ".txt", ".json"):
        review.save(tmp_path / f"r{suffix}")
        assert "Threshold sweep" in (tmp_path / f"r{suffix}").read_text("utf-8")
    assert "b" not in Page(review.to_html()).tags and "<b>" not in review.to_markdown()
    stored = json.loads((tmp_path / "r.json").read_bytes())
    assert stored == review.to_dict()
    assert he.Report.from_dict(stored["parts"][1]["data"]) == MARKED["report"]
    refuses(lambda: review.save(tmp_path / "r.csv"), "Document", ".json")


def test_it_is_a_snapshot_without_rows():
    y, scores = scored_rows(0, 10_000)
    study = he.Study(scores, y)
    study.add("echo", Echo())
    review = document("T", study, he.rank(y, scores).sweep([0.5]), he.split.holdout(y))
    shown, pickled = str(review), pickle.dumps(review)
    study.add("later", Echo())
    review.to_dict()["parts"].clear()
    assert str(review) == shown and len(pickled) < 8 * len(scores)
    copy = pickle.loads(pickled)
    assert copy == review and hash(copy) == hash(review) and copy.to_html() == review.to_html()


@pytest.mark.parametrize(
    "arguments, words",
    [
        ((Told("A"),), ["title is of type Told", "first"]),
        ((" ", Told("A")), ["title is ' '"]),
        (("T",), ["no result"]),
        (("T", "Only words."), ["no result"]),
        (("T", Told("A"), None), ["Part 2", "None"]),
        (("T", Told("A"), " "), ["Part 2", "Leave it out"]),
        (("T", [Told("A")]), ["type list", "*results"]),
        (("T", he.count([0, 1], [0, 1])), ["type Counts", "str(it)"]),
        (("T", document("Inner", Told("A"))), ["type Document", "its results"]),
    ],
)
def test_bad_parts_are_refused(arguments, words):
    refuses(lambda: document(*arguments), *words)


def test_a_date_must_be_a_date():
    refuses(lambda: document("T", Told("A"), date="March"), "'March'", "datetime.date")


def opening_of(review):
    return flat(review).partition("Signature:")[0]


def test_gates_checks_and_plans_have_sections_and_a_failure_opens_the_document():
    y = [0, 1] * 20
    report, comparison = he.evaluate(y, y), he.compare(y, {"new": y, "old": [0] * 40})
    plan = he.rows_needed(report, "recall", width=0.1)
    passed = document("Review", report.passes(), comparison.no_worse("new", by=0.1), plan)
    parts = passed.to_dict()["parts"]
    headings = ["Release gate: passed", "Release check: passed", "Plan for the test set"]
    assert [part["heading"] for part in parts] == headings and not passed.warnings
    assert parts[2]["paragraphs"] == [plan.sentence]
    check = he.compare(y, {"new": [0] * 40, "old": y}).no_worse("new", by=0.1)
    failed = document("Review", report, report.passes(recall=0.99), check)
    opening = opening_of(failed)
    assert "Decision: not passed" in opening and "fails 2 of 4 checks" in opening
    assert re.findall(r"(NOT MET|Met): (\w+)", opening)[:2] == [
        ("NOT MET", "Recall"),
        ("NOT MET", "new"),
    ]
    assert "No result" not in opening and len(failed.warnings) == 2
    gate = failed.to_dict()["parts"][1]
    assert gate["heading"] == "Release gate: not passed" and "20/20" in gate["paragraphs"][0]


def test_advice_for_programmers_stays_out_of_the_opening_and_the_leaderboard():
    y, X = scored_rows(0, 200)
    study, model = he.Study(X, y), Echo()
    model.fit(X, y)
    study.add("echo", model)
    assert "fitted=True" in flat(study)
    assert not any(code in flat(document("Review", study)) for code in ("fitted=True", "test()"))
    review = document("Review", he.evaluate(y, [0] * 200))
    assert "flags no case" in opening_of(review) and "threshold" not in opening_of(review)
    assert "Choose a threshold" in flat(review)


def test_bad_news_opens_the_document():
    y = [1, 0] * 200
    good, worse = he.evaluate(y, y), he.evaluate(y, [0] * 200 + y[200:])
    news = {
        "has got worse. It caught": worse.since(good),
        "miscalibrated": he.evaluate(y, scores=[0.6, 0.4] * 200).calibration(),
        "better in some segments": worse.by(["a"] * 200 + ["b"] * 200),
        "better than guessing": he.evaluate(y, [1, 1, 0, 0] * 100),
        "cost less": he.evaluate(y, [0] * 200 + y[200:], costs=he.Costs(fn=10, fp=1)),
    }
    for words, result in news.items():
        review = he.document("Review", good, result)
        opening = flat(review).partition("1. model")[0]
        assert "Section 2: " in opening and words in opening and "No result" not in opening
        assert len(review.warnings) == 1
    assert not he.document("Review", good.since(worse), he.evaluate_correct(y)).warnings


def priced(name="forest"):
    """Flagging nobody costs 1,000. The model costs 20 x 10 + 40, and so saves 760."""
    return he.evaluate_counts(counts(80, 40, 20, 9860), costs=he.Costs(fn=10, fp=1), name=name)


def test_the_opening_has_the_decision_the_money_and_every_check():
    report = priced()
    gate = report.passes(recall=0.6)
    review = document("Review", Told("A"), gate, report)
    opening = opening_of(review)
    assert "Decision: passed" in opening and "(4 of 4)" in opening and "Tree(" not in opening
    assert "Section 3, forest: In the test, the model saves 0.076 per case" in opening
    assert all(f"Met: {condition.sentence}" in opening for condition in gate.conditions)
    assert flat(review).count("Recall is shown") == 1
    stored = review.to_dict()
    assert stored["passed"] is True and len(stored["checks"]) == 4
    assert stored["checks"][3] == {
        "section": 2,
        "is_met": True,
        "sentence": gate.conditions[3].sentence,
    }
    for text in (review.to_html(), review.to_markdown(), review.to_latex()):
        places = [
            text.index(words) for words in ("Decision", "0.076", "Signature", "On A.", "Tree(")
        ]
        assert places == sorted(places)


def test_only_a_gate_passes_a_release_and_any_check_stops_it():
    y, gate = [0, 1] * 20, priced().passes()
    better = he.compare(y, {"new": y, "old": [0] * 40}).no_worse("new", by=0.1)
    worse = he.compare(y, {"new": [0] * 40, "old": y}).no_worse("new", by=0.1)
    cases = [([priced()], None), ([better], None), ([worse], False), ([gate, better], True)]
    cases += [([gate, worse], False), ([gate, priced().passes(recall=0.9)], False)]
    for parts, expected in cases:
        review = document("Review", *parts)
        assert review.to_dict()["passed"] is expected
        assert ("Decision" in opening_of(review)) == (expected is not None)
    assert "(Section 2)" in opening_of(review)


def test_a_gates_warnings_are_plain_and_said_once_even_if_allowed():
    report = he.evaluate([0, 1] * 20, [0] * 40)
    opening = opening_of(document("Review", report.passes(), report))
    assert opening.count("flags no case") == 1 and "Sections 1 and 2: Warning" in opening
    assert "threshold" not in opening
    assert "flags no case" in opening_of(document("Review", report.passes(allow="never-fires")))
    review = document("Review", he.evaluate_correct([1, 0, 1]).passes())
    assert "chance=" not in opening_of(review) and "chance=" in flat(review)


def test_among_many_reports_the_money_and_all_bad_news_stay_on_the_opening():
    y = [0, 1] * 20
    opening = opening_of(
        document("Year", *[he.evaluate(y, y)] * 4, priced(), he.evaluate(y, [0] * 40))
    )
    assert "Section 5, forest" in opening and "see sections 3, 4 and 6." in opening
    assert "Section 6: Warning (never-fires)" in opening


class Listed(Result):
    """A kind of result that the formats know nothing of."""

    _kind, _lists_rows = "listed", True

    def _blocks(self):
        return [Heading("Rows"), Paragraph("Row 4711 is dearest."), Table(["row"], [["4711"]])]

    def _bad_news(self):
        return ["<b>It</b> got worse."]

    def to_records(self):
        return [{"position": 4711}]


def test_any_results_bad_news_is_on_the_opening_and_its_rows_are_not_in_the_json():
    review = document("Review", Listed())
    assert "Section 1: <b>It</b> got worse." in opening_of(review)
    assert "4711" in review.to_html() and "b" not in Page(review.to_html()).tags
    assert "4711" not in json.dumps(review.to_dict())
