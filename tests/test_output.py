import csv
import dataclasses
import io
import json
import os
import pickle
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from support import COSTS, FRAUD, ROOT, Echo, Rule, counts, flat, matrix_of, refuses, scored_rows

import honesteval as he
from honesteval import split

Y, X = scored_rows(0)
MARKUP = "<b>a|b</b>"


def every_result(name, positive):
    y = [positive if label else "other" for label in Y]
    three = [(positive, "b", "c")[row % 3] for row in range(60)]
    ranking = he.rank(y, X, positive=positive)
    study = he.Study(X, y, positive=positive, costs=COSTS)
    study.add(name, Echo(positive))
    scores = {name: X, "other": X[::-1]}
    return {
        "report": study.test(),
        "many classes": he.evaluate(three, three[1:] + three[:1], name=name),
        "matrix": he.confusion_matrix(three, three),
        "split": split.holdout(y),
        "folds": split.kfold(y),
        "ranking": ranking,
        "sweep": ranking.sweep(costs=COSTS),
        "roc": ranking.roc_curve(),
        "pr": ranking.pr_curve(),
        "threshold": he.choose_threshold(y, X, COSTS, positive=positive),
        "comparison": he.compare(y, scores=scores, positive=positive),
        "cut comparison": he.compare(
            y, scores=scores, thresholds=dict.fromkeys(scores, 0.5), positive=positive
        ),
        "cv": he.cross_validate(Echo(positive), X, y, positive=positive, costs=COSTS),
        "cv of many": he.cross_validate(Rule(str), three, three),
        "leaderboard": study,
        "audit": he.Study([{name: x} for x in X], y, positive=positive).audit(),
        "calibration": ranking.calibration(),
        "gains": ranking.gains(),
        "decision curve": ranking.decision_curve(),
        "selection": study.test().select("ppv", "lr_positive"),
        "segments": study.test().by([(name, "b", None)[row % 3] for row in range(200)]),
        "five models": he.compare(Y, scores={**scores, **dict.fromkeys("abc", X)}),
        "weighted": he.evaluate(Y, scores=X, weights=X, prevalence=0.01, costs=COSTS, name=name),
    }


PLAIN, MARKED = every_result("mine", "yes"), every_result(MARKUP, MARKUP)
each_result = pytest.mark.parametrize("kind", PLAIN)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += f" {data} "


@each_result
def test_every_format_holds_the_same_figures(kind):
    result = PLAIN[kind]
    text = str(result)
    assert text == repr(result) and text.isascii() and max(map(len, text.splitlines())) <= 80
    assert not re.search(r"\bnan\b", text + result.to_html())

    def figures(text):
        return set(re.findall(r"\d+(?:[,./]\d+)*", text))

    assert (
        figures(text) == figures(result.to_markdown()) <= figures(Page(result._repr_html_()).text)
    )
    assert str(pickle.loads(pickle.dumps(result))) == text


@each_result
def test_users_text_stays_text(kind):
    result = MARKED[kind]
    page = Page(result.to_html())
    assert not page.tags & {"b", "script", "link", "img"} and not page.attributes & {
        "src",
        "href",
        "id",
    }
    assert (MARKUP in page.text) == (MARKUP in str(result))
    assert "<b>" not in result.to_markdown() and "a|b" not in result.to_markdown()
    for svg in re.findall("<svg.*?</svg>", result.to_html()):
        chart = ElementTree.fromstring(svg)
        assert chart.get("aria-label") and chart.find("desc").text


@each_result
def test_records_go_into_a_csv_file(kind):
    records = PLAIN[kind].to_records()
    assert all(list(record) == list(records[0]) for record in records)
    assert {type(value) for r in records for value in r.values()} <= {
        str,
        int,
        float,
        bool,
        type(None),
    }
    file = io.StringIO()
    csv.DictWriter(file, records[0]).writerows(records)
    assert len(file.getvalue().splitlines()) == len(records)


def test_styles_are_scoped():
    style = re.search("<style>(.*)</style>", PLAIN["report"]._repr_html_(), re.DOTALL)[1]
    selectors = [s for rule in style.splitlines() for s in rule.split("{")[0].split(",")]
    assert selectors and all(selector.startswith(".honesteval") for selector in selectors)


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


def test_a_page_stays_small():
    y, scores = scored_rows(0, 30_000)
    assert len(he.evaluate(y, scores=scores, costs=COSTS).to_html()) < 100_000


@pytest.mark.parametrize(
    "y, scores",
    [
        ([0, 0], [0.1, 0.2]),
        ([1], [0.5]),
        ([0, 1], [0.5, 0.5]),
        ([0, 1, 1], [-float("inf"), 1e308, float("inf")]),
        ([0, 1], [1e-320, 2e-320]),
    ],
)
def test_odd_rankings_still_show(y, scores):
    ranking = he.rank(y, scores)
    report = he.evaluate_counts(ranking, threshold=scores[0], costs=COSTS)
    for result in (
        report,
        ranking,
        ranking.sweep(costs=COSTS),
        ranking.roc_curve(),
        ranking.pr_curve(),
    ):
        assert f"{len(y)} row" in str(result) and not re.search(r"\bnan\b", result.to_html())


def test_tables_stay_readable():
    billions = he.evaluate_counts(counts(8 * 10**9, 1, 2 * 10**9, 10**11), costs=COSTS)
    labels = [f"{'a very long label ' * 5}{i}\n\x1b[0m" for i in range(100)]
    many = he.evaluate(labels * 3, labels[:50] * 6)
    for report in (billions, many, many.counts):
        assert max(map(len, str(report).splitlines())) <= 80 and "\x1b" not in str(report)
    assert "8,000,000,000/8,000,000,001" in str(billions)
    assert "precision 0.9999999999" in flat(billions)  # not 1.000
    assert len(str(he.evaluate(range(100), range(100))).splitlines()) < 70


def test_a_binary_report_fits_one_screen():
    report = he.evaluate_counts(FRAUD)
    assert len(str(report).splitlines()) <= 24
    assert "majority 0 0 100 9,900 0.990 undefined 0.000 0.000" in flat(report)
    assert "precision 0.667 80/120 0.575 to 0.750" in flat(report)


def test_save(tmp_path):
    report = he.evaluate_counts(FRAUD, name="mod\u00e8le")
    for suffix, expected in {
        ".html": report.to_html(),
        ".MD": report.to_markdown(),
        ".txt": f"{report}\n",
    }.items():
        report.save(tmp_path / f"r{suffix}")
        assert (tmp_path / f"r{suffix}").read_text("utf-8") == expected
    report.save(str(tmp_path / "r.json"))
    assert json.loads((tmp_path / "r.json").read_bytes()) == report.to_dict()
    PLAIN["roc"].save(tmp_path / "a.svg")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag == "{http://www.w3.org/2000/svg}svg"
    refuses(lambda: report.save(tmp_path / "r.pdf"), ".html", ".md", ".txt", ".json")
    assert len(os.listdir(tmp_path)) == 5


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "r.txt").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"r\.txt'"):
        PLAIN["report"].save(tmp_path / "r.txt")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "report",
    [
        PLAIN["report"],
        PLAIN["many classes"],
        he.evaluate_counts(counts(0, 0, 5, 5)),
        he.evaluate_counts(counts(9, 1, 0, 50), level=0.9),
        he.evaluate_counts(
            matrix_of([[2, 0, 1], [0, 3, 0], [0, 0, 0]]), train=matrix_of([[9] * 4] * 4)
        ),
    ],
)
def test_json_is_strict_and_opens_whole(report):
    stored = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    opened = he.Report.from_dict(stored)
    assert stored["format"] == 1 and opened == report and str(opened) == str(report)
    assert (opened.counts, opened.verdict, opened.findings) == (
        report.counts,
        report.verdict,
        report.findings,
    )


def test_json_of_what_is_undefined():
    stored = he.evaluate_counts(counts(0, 0, 5, 5)).to_dict()
    assert stored["counts"] == {"tp": 0, "fp": 0, "fn": 5, "tn": 5}
    assert stored["metrics"]["precision"]["value"] is None
    refuses(lambda: he.Report.from_dict({**stored, "format": 3}), "upgrade")
    refuses(lambda: he.Report.from_dict({**stored, "counts": {}}), "damaged")
    refuses(lambda: he.Report.from_dict("report.json"), "json.load")


@pytest.mark.parametrize(
    "name", ["report-1.json", "report-1-classes.json", "report-2.json", "report-2-classes.json"]
)
def test_the_sample_reports_open_whole(name):
    stored = json.loads((ROOT / "tests" / "samples" / name).read_bytes())

    def rounded(data):
        return json.loads(json.dumps(data), parse_float=lambda text: round(float(text), 9))

    opened = he.Report.from_dict(stored)
    assert rounded(opened.to_dict()) == rounded(stored)
    assert stored["verdict"]["sentence"] in flat(opened)


def test_results_are_standard_dataclasses():
    with pytest.raises(TypeError):
        he.Finding(cod="x")
    undefined = he.evaluate_counts(counts(0, 0, 5, 5))["precision"]
    assert dataclasses.replace(undefined, value=float("nan")) == undefined
    with pytest.raises(dataclasses.FrozenInstanceError):
        PLAIN["report"].name = "other"


def test_a_stored_class_keeps_its_stored_figures():
    stored = PLAIN["many classes"].to_dict()
    stored["per_class"][0]["recall"]["high"] = 0.123
    assert he.Report.from_dict(stored).per_class["b"]["recall"].high == 0.123


@each_result
def test_a_result_hashes_as_its_copy_does(kind):
    if kind != "leaderboard":
        assert hash(pickle.loads(pickle.dumps(PLAIN[kind]))) == hash(PLAIN[kind])


def test_a_results_mappings_behave_as_mappings():
    report, comparison = PLAIN["many classes"], PLAIN["cut comparison"]
    assert (
        report.get("auc") is report.per_class["b"].get("auc") is report.baselines.get("x") is None
    )
    assert report.get("mcc") == dict(report)["mcc"] == report["mcc"]
    before = str(report), str(comparison)
    for mapping in (report.per_class, report.to_dict(), comparison.counts, comparison.estimates):
        mapping.clear()
    assert (str(report), str(comparison)) == before
    with pytest.raises(TypeError, match=r"\.low.*\.value"):
        assert report["mcc"] >= 0.8
