import io
import sys

import pytest
from support import Echo, Rule, scored_rows

import honesteval as he

Y, X = scored_rows(0)


@pytest.mark.parametrize(
    "is_terminal, is_long, progress, shows",
    [(1, 1, None, 1), (1, 0, None, 0), (0, 1, None, 0), (0, 0, True, 1), (1, 1, False, 0)],
)
def test_progress(monkeypatch, is_terminal, is_long, progress, shows):
    stream = type("Stream", (io.StringIO,), {"isatty": lambda self: is_terminal})()
    clock = iter(range(0, 100, 2) if is_long else [0] * 50)
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr("honesteval._progress.monotonic", clock.__next__)
    he.cross_validate(Echo, X, Y, progress=progress)
    assert "5/5" in stream.getvalue() if shows else not stream.getvalue()


@pytest.mark.parametrize("progress", [None, True])
def test_a_bare_standard_error(monkeypatch, progress):
    monkeypatch.setattr(sys, "stderr", object())
    assert he.cross_validate(Rule(), [0, 1] * 5, [0, 1] * 5, progress=progress).counts.tp == 5
