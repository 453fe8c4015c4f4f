import errno
import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from cases.studies import X, Y, above, study_of
from support import COSTS, ROOT, Echo, Rule, refuses

import honesteval as he
from honesteval import split


class Three:
    """Its answer is the row itself, with this much confidence."""

    def __init__(self, confidence):
        self.confidence = confidence

    def fit(self, X, y):
        self.classes_ = [0, 1, 2]

    def predict(self, X):
        return list(X)

    def predict_proba(self, X):
        rest = (1 - self.confidence) / 2
        return [[self.confidence if c == row else rest for c in self.classes_] for row in X]


def study_of_three(ledger):
    """The study that wrote the sample ledger."""
    study = he.Study([0, 1, 2, 2] * 15, [0, 1, 2] * 20, ledger=ledger)
    for name, confidence in {"sure": 0.75, "unsure": 0.5, "certain": 0.875}.items():
        study.add(name, Three(confidence))
    return study


def test_the_sample_ledger_of_a_pair_is_still_understood(tmp_path):
    ledger = shutil.copy(ROOT / "tests" / "samples" / "ledger-1-pair.jsonl", tmp_path)
    study = study_of_three(ledger)
    assert study.test("unsure").looks == study.test("sure", against="unsure").looks == 1
    refuses(lambda: study.test("certain"), error=he.LeakError)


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


HASH = "0" * 64
EDITED = [
    [1],
    None,
    "against",
    {"look": 1},
    {"look": [HASH]},
    {"look": "edited"},
    {"look": HASH, "probabilities": 7},
    {"look": HASH, "probabilities": {}},
    {"look": HASH, "against": None},
    {"look": HASH, "against": ["look"]},
]
DAMAGE = [b'{"format": 1, "lo', b"\xff\xfe\x00", b"[" * 200_000, b"9" * 5000 + b"\n"]
DAMAGE += [json.dumps(entry).encode() for entry in EDITED]


@pytest.mark.parametrize("damage", DAMAGE, ids=range(len(DAMAGE)))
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


@pytest.mark.slow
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


def sample_study(ledger):
    """The study that wrote the samples."""
    study = he.Study(X, Y, costs=COSTS, ledger=ledger)
    study.add("echo", Echo())
    study.add("rule", above(0.5))
    return study


def test_the_sample_ledger_is_still_understood(ledger):
    shutil.copy(ROOT / "tests" / "samples" / "ledger-1.jsonl", ledger)
    assert [sample_study(ledger).test(name).looks for name in ("echo", "rule")] == [2, 2]


class WindowsLocks:
    """As msvcrt, which locks and unlocks the bytes at the file's position."""

    LK_UNLCK, LK_LOCK = 0, 1

    def __init__(self):
        self.held, self.calls = set(), 0

    def locking(self, descriptor, mode, size):
        region, self.calls = (os.lseek(descriptor, 0, os.SEEK_CUR), size), self.calls + 1
        if (region in self.held) == (mode == self.LK_LOCK):
            raise OSError(errno.EDEADLK, "Resource deadlock avoided")
        self.held ^= {region}


def test_the_lock_on_windows(tmp_path, monkeypatch):
    study, locks = study_of(0.4, 0.6, ledger=tmp_path / "looks"), WindowsLocks()
    monkeypatch.setitem(sys.modules, "msvcrt", locks)
    monkeypatch.setattr("honesteval.fitting.ledger.sys", SimpleNamespace(platform="win32"))
    study.test("above 0.4")
    refuses(lambda: study.test("above 0.6"), "again=True", error=he.LeakError)
    assert (locks.calls, locks.held) == (4, set())
    locks.held.add((0, 1))
    refuses(lambda: study.test("above 0.6", again=True), "busy")
    assert len((tmp_path / "looks").read_text().splitlines()) == 1


def test_a_folder_that_denies_writing_is_tried_once(tmp_path, monkeypatch):
    study_of(ledger=tmp_path / "looks")
    assert not list(tmp_path.iterdir())
    denied = Mock(side_effect=PermissionError(errno.EACCES, "Access is denied"))
    monkeypatch.setattr("honesteval.fitting.ledger.open", denied, raising=False)
    refuses(lambda: study_of(ledger=tmp_path / "looks"), "Access is denied", "permissions")
    assert denied.call_count == 1


def test_a_grouped_study_that_release_0_3_0_split_and_looked_at(ledger):
    groups, y = [*range(15), *(15 + row // 3 for row in range(15))], [0, 1] * 15
    validation, test = [5, 6, 10, 15, 16, 17], [2, 9, 11, 24, 25, 26]
    look = "fd4c4a7cf15a92294d6db428856b0285ffa11b4aa11d231117d498b0aadcbc10"
    ledger.write_text(json.dumps({"format": 1, "look": look, "name": "echo"}) + "\n")

    def study(parts):
        made = he.Study(y, y, groups=groups, parts=parts, ledger=ledger)
        made.add("echo", Rule(int))
        return made

    train = [row for row in range(30) if row not in validation + test]
    assert study(he.Split(train=train, validation=validation, test=test)).test().looks == 1
    assert 0 < len(set(test) & set(split.holdout(y, validation=0.2, groups=groups).test)) < 6
    refuses(study(None).test, "keep its split", error=he.LeakError)
    report = study(None).test(again=True)
    assert report.looks == 2 and "reused-rows" in [finding.code for finding in report.findings]
