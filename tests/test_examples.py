"""The standard-library examples, and every snippet in the README and the manual."""

import doctest
import re
import runpy
from unittest import mock

import pytest
from support import ROOT, flat

import honesteval as he

PAGES = [*sorted(ROOT.glob("[RC]*.md")), *sorted((ROOT / "docs").glob("*.md"))]
# These pages need other libraries, so tests/peers runs them.
PEER_PAGES = {"from-scikit-learn.md"}


def run_example(name, capsys):
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    return flat(capsys.readouterr().out)


def run_page(page):
    """The page's `pycon` blocks as one session, with blank lines as they are printed."""
    text = page.read_text("utf-8")
    assert "```python" not in text
    blocks = re.findall(r"```pycon\n(.*?)```", text, re.DOTALL)
    session = re.sub(r"\n\n(?!>>>)", "\n<BLANKLINE>\n", "".join(blocks))
    test = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
    monkeypatch.chdir(tmp_path)
    if page.name not in PEER_PAGES:
        run_page(page)


def test_thyroid(capsys):
    printed = run_example("thyroid.py", capsys)
    assert "beats every trivial rule on cost" in printed[:300]
    assert "2 models tried on validation; 1 look" in printed and " gap " in printed
    assert "Can its probabilities be trusted? Calibration: 633 rows" in printed


def test_churn(capsys):
    printed = run_example("churn.py", capsys)
    assert "score >= 0.70, at a cost of 2, against 20 for majority and 18 for always-1" in printed
    assert "0.158 to 1.000" in printed and "guessing could do that" in printed


@pytest.mark.slow
def test_pitfalls(capsys):
    votes, cross_validate = [], he.cross_validate

    def keeping_votes(model, *data, **settings):
        result = cross_validate(model, *data, **settings)
        if type(model).__name__ == "Vote":
            votes.append(result["accuracy"])
        return result

    with mock.patch.object(he, "cross_validate", keeping_votes):
        printed = run_example("pitfalls.py", capsys)
    assert printed.count("flattering:") == printed.count("honest:") == 7
    assert "Warning (leaky-column): The column 'closing fee'" in printed
    assert "Warning (duplicates)" in printed
    assert "LeakError" in printed and "(overfit)" in printed
    leaky, honest = votes
    assert leaky.value > 0.8 and f"selected on all rows, accuracy {leaky}" in printed
    assert honest.value < 0.6 and f"selected inside each fold, accuracy {honest}" in printed
