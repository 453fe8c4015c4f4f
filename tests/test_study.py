import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import dataclass

import pytest
from support import COSTS, ROOT, Echo, Rule, codes, flat, refuses, scored_rows, spy

import honesteval as he
from honesteval import checks, split

Y, X = scored_rows(0, 300)
PARTS = split.holdout(Y, validation=0.2)


def above(cut):
    return Rule(lambda x: int(x >= cut))


def study_of(*cuts, **settings):
    study = he.Study(X, Y, **settings)
    for cut in cuts:
        study.add(f"above {cut}", above(cut))
    return study


def test_a_study_is_the_steps_done_by_hand():
    study = he.Study(X, Y, costs=COSTS)
    study.add("echo", Echo())
    (X_train, y_train), (X_validation, y_validation) = study.train, study.validation
    assert (X_train, y_validation) == (split.take(X, PARTS.train), split.take(Y, PARTS.validation))
    chosen = he.choose_threshold(y_validation, X_validation, COSTS)
    by_hand = he.evaluate(
        split.take(Y, PARTS.test),
        scores=split.take(X, PARTS.test),
        threshold=chosen,
        costs=COSTS,
        train=he.count(y_train, chosen.apply(X_train)),
        name="echo",
    )
    assert study.best.threshold == chosen
    assert study.test().to_dict() == {**by_hand.to_dict(), "looks": 1, "tried": 1}


def test_nothing_meets_a_test_row_before_the_test():
    calls, sealed = [], set(split.take(X, PARTS.test))
    study = he.Study(X, Y)
    study.add("spy", spy(calls))
    printed = flat(study)
    assert calls and not any(sealed & set(rows) for _, rows in calls)
    assert "tuned on these rows" in printed and "interval" not in printed
    assert printed.index("majority") < printed.index("spy")
    public = {name for name in dir(study) if not name.startswith("_")}
    assert public == {
        "add",
        "audit",
        "best",
        "models",
        "to_latex",
        "save",
        "test",
        "to_html",
        "to_markdown",
        "to_records",
        "train",
        "validation",
    }
    flipped = [1 - label if row in PARTS.test else label for row, label in enumerate(Y)]
    other = he.Study(X, flipped, parts=PARTS)
    other.add("spy", spy([]))
    assert flat(other) == printed


def test_the_leader_predicts_in_the_users_labels():
    study = he.Study(X, ["ill" if label else "well" for label in Y], positive="ill")
    study.add("lazy", he.baselines.Majority)
    study.add("echo", Echo("ill"))
    best = pickle.loads(pickle.dumps(study.best))
    assert best.name == "echo"
    assert best.predict([best.threshold.value, best.threshold.value - 1e-9]) == ["ill", "well"]


@pytest.mark.parametrize(
    "goal, order",
    [
        (he.Costs(fn=100, fp=1), [0.28, 0.1, 0.5, 0.72]),
        (he.MinRecall(0.99), [0.28, 0.1, 0.5, 0.72]),
        (he.MinPrecision(0.99), [0.72, 0.1, 0.28, 0.5]),
        (he.MaxFlagged(0.6), [0.5, 0.72, 0.1, 0.28]),
    ],
)
def test_the_leaderboard_follows_the_goal(goal, order):
    study = study_of(0.1, 0.28, 0.5, 0.72, goal=goal)
    assert [record["model"] for record in study.to_records()] == [f"above {cut}" for cut in order]


def test_without_a_goal_the_leaderboard_goes_by_f1():
    study, cuts = study_of(0.1, 0.28, 0.5, 0.72), (0.1, 0.28, 0.5, 0.72)
    scores, y = study.validation
    by_hand = [he.metrics.f1(he.count(y, above(cut).predict(scores))) for cut in cuts]
    assert [record["f1"] for record in study.to_records()] == sorted(by_hand, reverse=True)


def test_a_tie_for_the_lead_is_said():
    assert "leader is above 1. It ties with above 2," in flat(study_of(1, 2))
    assert "ties" not in flat(study_of(0.5, 2))


def test_a_model_that_cannot_meet_the_goal_comes_last():
    study = he.Study(X, Y, goal=he.MinPrecision(0.9))
    study.add("backwards", Echo(likely=0))
    study.add("echo", Echo())
    assert [(r["model"], r["meets_goal"]) for r in study.to_records()] == [
        ("echo", True),
        ("backwards", False),
    ]
    refuses(lambda: he.Study(X, Y, goal=he.MinRecall(0.99, 0.95)).add("a", Echo), "299 positives")


def test_one_look():
    study = study_of(0.5, 0.6, 0.5)
    first = study.test("above 0.5")
    assert (first.looks, first.tried) == (1, 3) and "3 models tried" in flat(first)
    assert study.test("above 0.5") == first and "reused-rows" not in codes(first)
    refuses(lambda: study.test("above 0.6"), "seed", "again=True", error=he.LeakError)
    assert study.test("above 0.5").looks == 1
    second = study.test("above 0.6", again=True)
    assert (second.looks, codes(second)["reused-rows"]) == (2, "warning")


def test_a_failed_add_changes_nothing():
    study = study_of(0.5)
    before = str(study)
    with pytest.raises(ZeroDivisionError):
        study.add("above 0.5", Rule(lambda x: 1 / 0))
    short = type("Short", (Rule,), {"predict": lambda self, X: [0]})
    refuses(lambda: study.add("terse", short), "'terse'", "1 values")
    assert str(study) == before and study.test().tried == 1


def test_bad_studies():
    refuses(lambda: he.Study(X, Y).test(), "add(")
    refuses(lambda: study_of(0.5).test("other"), "'above 0.5'")
    refuses(lambda: he.Study(X, Y, parts=split.holdout(Y)), "validation")
    refuses(lambda: he.Study(X, Y, goal="brier"), "'f1'")
    refuses(lambda: he.Study(X, Y, parts=PARTS, groups=[0, 1] * 150), "group", error=he.LeakError)
    own = split.Split(train=[0, 2], validation=[1], test=[3])
    refuses(lambda: he.Study(X, Y, parts=own), "one class")


def test_groups_and_many_classes():
    y = list("abc") * 50
    study = he.Study(
        y, y, parts=split.holdout(y, validation=0.2, groups=[i // 3 for i in range(150)])
    )
    study.add("lazy", he.baselines.Majority())
    study.add("copy", Rule(str))
    report = study.test()
    assert (report.name, report["macro_f1"].value) == ("copy", 1)
    assert {"grouped-rows", "duplicates"} <= set(codes(report))


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "looks.jsonl"


def test_looks_outlive_a_restart(ledger):
    study_of(0.5, ledger=ledger).test()
    assert study_of(0.5, ledger=str(ledger)).test().looks == 1
    refuses(study_of(0.6, ledger=ledger).test, "looks.jsonl", error=he.LeakError)
    other_rows = split.holdout(Y, validation=0.2, seed=1)
    refuses(study_of(0.5, ledger=ledger, parts=other_rows).test, error=he.LeakError)
    assert study_of(0.6, ledger=ledger).test(again=True).looks == 2
    lines = [json.loads(line) for line in ledger.read_text().splitlines()]
    assert [(line["format"], line["name"]) for line in lines] == [
        (1, "above 0.5"),
        (1, "above 0.6"),
    ]
    assert set(lines[0]) == {"format", "look", "name", "time"}


@pytest.mark.parametrize(
    "damage", [b'{"format": 1, "lo', b"\xff\xfe\x00", b"[1]\n", b'{"look": 1}']
)
def test_a_damaged_line_counts_as_a_look(ledger, damage):
    ledger.write_bytes(damage)
    refuses(study_of(0.5, ledger=ledger).test, "damaged", error=he.LeakError)
    assert study_of(0.5, ledger=ledger).test(again=True).looks == 2
    assert study_of(0.5, ledger=ledger).test().looks == 2
    assert ledger.read_bytes().startswith(damage) and len(ledger.read_bytes().splitlines()) == 2


def test_no_report_without_its_record(tmp_path):
    folder = tmp_path / "absent"
    for path in (folder / "looks.jsonl", tmp_path):
        refuses(lambda path=path: study_of(ledger=path), "cannot be written")
    folder.mkdir()
    study = study_of(0.5, 0.6, ledger=folder / "looks.jsonl")
    folder.rmdir()
    refuses(lambda: study.test("above 0.5"), "cannot be written")
    folder.mkdir()
    assert study.test("above 0.6").looks == 1


def test_two_processes_lose_no_look(ledger):
    script = f"""
import sys
sys.path[:0] = {[str(ROOT / "src"), str(ROOT / "tests")]!r}
import honesteval as he
from support import Rule
print(flush=True), input()
for look in range(int(sys.argv[1]), 60, 2):
    parts = he.split.by_time(range(90), test=0.7, validation=0.1)
    study = he.Study(range(90), [0, 1] * 45, parts=parts, ledger={str(ledger)!r})
    study.add("m", Rule(lambda row: int(row == 30 + look)))
    print(study.test(again=True).looks)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([sys.executable, "-c", script, first], **pipes) for first in "01"]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)
    looks = [int(line) for process in both for line in process.communicate()[0].split()]
    assert sorted(looks) == list(range(1, 61))
    assert len({json.loads(line)["look"] for line in ledger.read_text().splitlines()}) == 60


@pytest.mark.parametrize(("factor", "looks"), [(1 + 1e-15, 1), (1 - 1e-15, 1), (1 + 1e-6, 2)])
def test_rounding_noise_is_the_same_look(ledger, factor, looks):
    eighths = [round(x * 8) / 8 for x in X]
    for scores in (eighths, [x * factor for x in eighths]):
        study = he.Study(scores, Y, ledger=ledger)
        study.add("echo", Echo())
        report = study.test(again=True)
    assert report.looks == looks


def test_a_missed_goal_is_on_the_final_report():
    goal = he.MinRecall(0.9)
    assert codes(study_of(0.9, goal=goal).test())["goal-missed"] == "note"
    assert "goal-missed" in codes(he.cross_validate(above(0.9), X, Y, goal=goal))
    assert "goal-missed" not in codes(study_of(0, goal=goal).test())


def sample_study(ledger):
    """The study that wrote the samples."""
    study = he.Study(X, Y, costs=COSTS, ledger=ledger)
    study.add("echo", Echo())
    study.add("rule", above(0.5))
    return study


def test_the_sample_ledger_is_still_understood(ledger):
    shutil.copy(ROOT / "tests" / "samples" / "ledger-1.jsonl", ledger)
    assert [sample_study(ledger).test(name).looks for name in ("echo", "rule")] == [2, 2]


@dataclass
class Record:
    value: object


def test_overlap():
    nan = float("nan")
    assert checks.overlap([[1, nan], [2, 3]], [(2.0, 3), [1, None], [1, float("nan")], [3, 2]]) == [
        0,
        1,
        2,
    ]
    assert checks.overlap(["ab", "c"], iter(["c", "a"])) == [0]
    assert checks.overlap([{"a": 1, "b": nan}], [{"a": 1}, {"b": None, "a": 1}]) == [1]
    assert checks.overlap([[[1, 2], {3}]], [[[1, 2], {3}], [[2, 1], {3}]]) == [0]
    assert checks.overlap([Record([1])], [Record([2]), Record([1])]) == [1]
    assert checks.overlap([[-1]], [[-2]]) == checks.overlap([], [[1]]) == []
    refuses(lambda: checks.overlap([[1, 2]] * 2, [[1, 2, 3]] * 2), "2 columns", "3")
