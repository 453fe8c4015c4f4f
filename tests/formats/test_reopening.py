import json
from random import Random

import pytest
from cases.results import PLAIN
from cases.rivals import study_of_rivals
from cases.weighted_rows import sample
from support import COSTS, ROOT, Echo, counts, flat, matrix_of, refuses, scored_rows

import honesteval as he


@pytest.mark.parametrize(
    "goal", ["mcc", "roc_auc", COSTS, he.MaxFlagged(0.2), he.MinRecall(0.5, confidence=0.9)]
)
def test_a_stored_report_keeps_its_goal(goal):
    report = study_of_rivals(goal=goal).test()
    reopened = he.Report.from_dict(json.loads(json.dumps(report.to_dict())))
    assert reopened == report and reopened.methods() == report.methods()
    assert ("ranked by ROC AUC" in reopened.methods()) == (goal == "roc_auc")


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
    assert stored["format"] == 3 and opened == report and str(opened) == str(report)
    assert (opened.counts, opened.verdict, opened.findings) == (
        report.counts,
        report.verdict,
        report.findings,
    )


def test_json_of_what_is_undefined():
    stored = he.evaluate_counts(counts(0, 0, 5, 5)).to_dict()
    assert stored["counts"] == {"tp": 0, "fp": 0, "fn": 5, "tn": 5}
    assert stored["metrics"]["precision"]["value"] is None
    refuses(lambda: he.Report.from_dict({**stored, "format": 99}), "upgrade")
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
    assert rounded(stored | {"format": 3}).items() <= rounded(opened.to_dict()).items()
    assert he.Report.from_dict(opened.to_dict()) == opened
    assert stored["verdict"]["sentence"] in flat(opened)


def test_a_stored_class_keeps_its_stored_figures():
    stored = PLAIN["many classes"].to_dict()
    stored["per_class"][0]["recall"]["high"] = 0.123
    assert he.Report.from_dict(stored).per_class["b"]["recall"].high == 0.123


@pytest.mark.parametrize("design", [{"weights": True}, {"groups": [row // 3 for row in range(90)]}])
def test_stored_reports_open_whole(design):
    data = sample(0)
    design = {"weights": data["weights"]} if "weights" in design else design
    reports = [he.evaluate(data["y"], scores=data["scores"], **design)]
    reports.append(he.evaluate(data["pets"], data["said"], **design))
    reports.append(he.evaluate(data["y"], scores=data["scores"], prevalence=0.1, **design))
    for report in reports:
        stored = json.loads(json.dumps(report.to_dict(), allow_nan=False))
        opened = he.Report.from_dict(stored)
        assert opened.counts == report.counts
        assert str(opened) == str(report) and dict(opened) == dict(report)


@pytest.mark.parametrize("seed", range(12))
def test_a_weighted_matrix_reopens_to_the_last_digit(seed):
    rng = Random(seed)
    y, said = (rng.choices("abcd", k=60) for _ in range(2))
    report = he.evaluate(y, said, labels=list("dbca"), weights=[rng.random() for _ in y])
    assert he.Report.from_dict(json.loads(json.dumps(report.to_dict()))) == report


def test_a_saved_report_loads_from_its_path(tmp_path):
    report = he.evaluate([1, 1, 0], [1, 0, 0], name="\u732b")
    for suffix in ("json", "html"):
        report.save(tmp_path / f"report.{suffix}")
    assert he.Report.load(tmp_path / "report.json") == report
    refuses(lambda: he.Report.load(tmp_path / "report.html"), "holds no JSON")


def test_a_study_that_decides_by_prices_reopens_equal():
    y, x = scored_rows(0, 400)
    study = he.Study(x, y, costs=COSTS)
    study.add("priced", Echo(), threshold="cheapest")
    study.add("tuned", Echo())
    report = study.test("priced", against="tuned")
    assert he.Report.from_dict(json.loads(json.dumps(report.to_dict()))) == report


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    "path, value",
    [
        ("level", None),
        ("level", 0.9),
        ("train", 0),
        ("looks", "two"),
        ("positive", nested(5000)),
        ("counts tp", 10**400),
        ("counts tp", 1e300),
        ("counts fn", 20),
        ("costs fn", 11),
        ("metrics recall value", 0.9),
        ("metrics recall denominator", 28),
        ("metrics recall low", 10**400),
        ("metrics roc_auc value", 7),
        ("verdict has_skill", "no"),
        ("findings", [{"code": "overfit", "severity": "Warning", "message": ""}]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_edited_report_is_refused_as_it_is_opened(path, value):
    y, scores = [1] * 10 + [0] * 10, [0.9] * 8 + [0.1] * 12
    stored = part = he.evaluate(y, scores=scores, costs=COSTS).to_dict()
    *outer, last = path.split()
    for key in outer:
        part = part[key]
    part[last] = value
    refuses(lambda: he.Report.from_dict(stored), "damaged")


def test_a_deeply_nested_file_is_refused(tmp_path):
    (tmp_path / "deep.json").write_text("[" * 200_000)
    refuses(lambda: he.Report.load(tmp_path / "deep.json"), "damaged")


@pytest.mark.parametrize(
    "line", (ROOT / "tests/samples/reports-3-sampled.jsonl").read_text().splitlines(), ids=len
)
def test_a_stored_report_on_sampled_labels_opens_whole(line):
    stored = json.loads(line)
    report = he.Report.from_dict(stored)
    assert report.to_dict() == stored and stored["is_estimated"]
    assert "100 labelled rows" in flat(report)
    assert report["accuracy"].low == stored["metrics"]["accuracy"]["low"]
