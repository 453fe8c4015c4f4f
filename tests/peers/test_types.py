"""A user's type checker accepts sound calls, and rejects a misspelt choice."""

import inspect
import os
import runpy
import subprocess
import sys

from support import ROOT

import honesteval as he

PROGRAM = ROOT / "tests" / "peers" / "typed_program.py"


def check(path):
    command = [sys.executable, "-m", "mypy", "--strict", str(path)]
    settings = {**os.environ, "MYPYPATH": str(ROOT / "src")}
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=settings)


def test_the_program_runs_and_uses_every_function():
    assert runpy.run_path(str(PROGRAM))["winner"] is None
    text = PROGRAM.read_text()
    for module in (he, he.metrics, he.split, he.checks):
        functions = (getattr(module, name) for name in module.__all__)
        names = [own.__name__ for own in functions if inspect.isfunction(own)]
        assert [name for name in names if f".{name}" not in text] == []


def test_mypy_passes_it():
    found = check(PROGRAM)
    assert found.returncode == 0, found.stdout


def test_mypy_rejects_a_misspelt_choice(tmp_path):
    calls = ['he.evaluate([], [], invalid="wrnog")', 'he.compare([], {}, method="delnog")']
    (path := tmp_path / "slips.py").write_text("\n".join(["import honesteval as he", *calls]))
    assert check(path).stdout.count("[arg-type]") == 2
