"""The core works when copied alone, and so does each folder with those that it imports."""

import json
import shutil
import subprocess
import sys

import pytest
from support import ROOT

SOURCE = ROOT / "src" / "honesteval"
FOLDERS = {"scores", "analyses", "multilabel", "fitting", "formats"}

OPENING = """
import sys
sys.path.insert(0, sys.argv[1])
import judge as he
y, p = [1] * 20 + [0] * 60, [1] * 15 + [0] * 5 + [1] * 3 + [0] * 57
s = [0.2 + 0.5 * flag + row / 1000 for row, flag in enumerate(p)]
X = [[score] for score in s]
groups, weights = [row % 40 for row in range(80)], [1 + row % 3 for row in range(80)]
report = he.evaluate(y, p)
"""

CORE = """
counts = he.count(y, p)
assert counts == he.Counts(tp=15, fp=3, fn=5, tn=57) and he.metrics.recall(counts) == 0.75
assert he.metrics.cost(counts, he.Costs(fn=10, fp=1)) == 53
assert he.metrics.f1(he.confusion_matrix("a b c".split(), "a b b".split()), average="micro") > 0
assert he.baselines.Majority().fit(X, y).predict(X) == [0] * 80
assert len(he.split.holdout(y, test=0.25, groups=groups).test) == 20
assert len(he.split.kfold(y, 4)) == 4 and str(he.split.holdout(y))
assert he.checks.overlap(X, X[:2]) == [0, 1]
full = he.evaluate(y, p, groups=groups, weights=weights, costs=he.Costs(fn=10, fp=1), train=counts)
many = he.evaluate([0, 1, 2, 2] * 20, [0, 1, 2, 1] * 20, groups=groups, weights=weights)
for result in (report, full, many, he.evaluate_counts(counts, prevalence=0.01)):
    assert "95% interval" in str(result) and "two-sided" in result.methods()
    assert result == result and result.to_dict()["counts"] and result.to_records()
    assert "accuracy" in str(result.select("accuracy"))
assert "evaluate" in __import__("pydoc").render_doc(he)
assert "15/20" in str(report) and report._repr_html_() is None
"""

USES = {
    "scores": [
        "he.evaluate(y, scores=s, groups=groups).calibration()",
        "he.evaluate(y, scores=s).gains()",
        "he.evaluate(y, scores=s).most_confident()",
        "he.rank(y, s).roc_curve()",
        "he.choose_threshold(y, s, he.MinRecall(0.7))",
        "he.evaluate(y, p, costs=he.Costs(fn=weights, fp=1))",
        "he.metrics.PartialAUC",
    ],
    "analyses": [
        "he.compare(y, {'new': p, 'old': y})",
        "report.by([row % 2 for row in range(80)])",
        "report.since(report)",
        "report.passes(recall=0.5)",
        "he.evaluate_correct(p)",
        "he.split.to_label(y, 10)",
        "he.over_datasets({'a': report, 'b': he.evaluate(p, y)})",
        "he.rows_needed(report, 'recall', width=0.1)",
        "he.evaluate([*y[:70], *[None] * 10], p, judge=p)",
        "he.table({'new': report})",
    ],
    "multilabel": [
        "he.evaluate_multilabel([{1}, {1, 2}, {2}] * 9, [{1}, {2}, {2}] * 9)",
        "he.split.kfold([{1}, {1, 2}, {2}] * 9)",
    ],
    "fitting": [
        "he.cross_validate(he.baselines.Majority(), X, y)",
        "(study := he.Study(X, y), study.add('rule', he.baselines.OneRule()), study.test())",
        "he.baselines.OneRule().fit(X, y)",
    ],
    "formats": [
        "report.to_html()",
        "report.to_markdown() + report.to_latex()",
        "report.to_flat()",
        "he.document('Review', report).to_html()",
        "he.Report.from_dict(report.to_dict())",
    ],
}
WITH = {"analyses": ["scores"], "multilabel": ["scores"], "fitting": ["scores", "analyses"]}


def run_in_a_copy(place, folders, program):
    left_out = shutil.ignore_patterns(*(FOLDERS - set(folders)))
    shutil.copytree(SOURCE, place / "judge", ignore=left_out)
    command = [sys.executable, "-I", "-S", "-c", OPENING + program, place]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_the_core_stands_alone(tmp_path):
    assert run_in_a_copy(tmp_path, [], CORE + "print('done')") == "done\n"


@pytest.mark.parametrize("folder", USES)
def test_a_folder_needs_only_those_that_it_imports(tmp_path, folder):
    program = "".join(f"print(len(str({use})) > 0)\n" for use in USES[folder])
    printed = run_in_a_copy(tmp_path, [folder, *WITH.get(folder, ())], program)
    assert printed.split() == ["True"] * len(USES[folder])


@pytest.mark.parametrize("folder", USES)
def test_a_call_that_needs_a_missing_folder_names_it(tmp_path, folder):
    attempt = "try: {}\nexcept he.MissingFolder as error: print(error)\n"
    program = "".join(map(attempt.format, USES[folder]))
    errors = run_in_a_copy(tmp_path, FOLDERS - {folder}, program).splitlines()
    assert [f"needs {folder}/" in error for error in errors] == [True] * len(USES[folder])


LOADED = """
str({})
files = [module.__file__ for name, module in sys.modules.items() if name.startswith("judge")]
print([len(files), sum(len(open(file).readlines()) for file in files)])
"""


@pytest.mark.parametrize(
    "first",
    [
        "report",
        "he.evaluate([0, 1, 2], [0, 1, 1])",
        "he.evaluate(y, p, weights=weights, costs=he.Costs(fn=9, fp=1))",
    ],
)
def test_a_first_report_loads_no_more_than_the_ceiling(tmp_path, first):
    files, lines = json.loads(run_in_a_copy(tmp_path, FOLDERS, LOADED.format(first)))
    assert files <= 40 and lines <= 9000
