import pytest
from cases.paired_answers import PAIRED_Y, A, B
from cases.rivals import EVEN_Y, MODELS
from support import COSTS, codes, counts, flat, refuses, rows_of, scored_rows

import honesteval as he


def test_results_compare_as_their_rows_do():
    reports = {name: he.evaluate(EVEN_Y, said) for name, said in MODELS.items()}
    assert he.compare_results(reports) == he.compare(EVEN_Y, MODELS)
    for other, words in [
        (he.evaluate(EVEN_Y[::-1], EVEN_Y), "rows or folds"),
        (he.evaluate(EVEN_Y, EVEN_Y, weights=range(1, 401)), "weights"),
        (he.Report.from_dict(reports["a"].to_dict()), "JSON"),
    ]:
        refuses(lambda other=other: he.compare_results({**reports, "other": other}), words)


def test_scores_with_thresholds():
    result = he.compare(PAIRED_Y, scores={"a": A, "b": B}, thresholds={"b": 1, "a": 0.5})
    assert result.difference == he.compare(PAIRED_Y, {"a": A, "b": B}).difference


def test_bad_pairs():
    scores = {"a": A, "b": B}
    refuses(lambda: he.compare(PAIRED_Y, {"a": A}), "2 to 50")
    refuses(lambda: he.compare(PAIRED_Y, [A, B]), "dict")
    refuses(lambda: he.compare(PAIRED_Y, scores, scores=scores), "either")
    refuses(lambda: he.compare(PAIRED_Y, scores=scores, thresholds={"a": 1, "c": 1}), "'a', 'b'")
    refuses(lambda: he.compare(PAIRED_Y, scores=scores, metric="f1"), "thresholds=")
    refuses(lambda: he.compare(PAIRED_Y, scores=scores, costs=COSTS), "thresholds=")
    refuses(lambda: he.compare(PAIRED_Y, scores, method="delong"), "ROC AUC")


def test_scores_for_the_wrong_class_are_named():
    y, scores = scored_rows(0)
    result = he.compare(y, scores={"upside down": [-s for s in scores], "flags": y})
    assert [(f.code, f.message.split(":")[0]) for f in result.findings] == [
        ("reversed-scores", "For upside down"),
        ("hard-labels", "For flags"),
    ]
    assert "before you rely on this. Warning (reversed-scores)" in flat(result)
    sound = he.compare(y, scores={"a": scores, "b": [round(s, 1) for s in scores]})
    assert codes(sound) == {"miscalibrated": "note"}


def test_methods_give_the_cut_offs():
    y, scores = [0, 1] * 20, {"a": [0.2, 0.7, 0.6, 0.5] * 10, "b": [1, 30, 20, 40] * 10}
    cuts, words = {"a": 0.5, "b": 30}, "Rows are flagged where score >= 0.5 for a; 30 for b."
    assert words in he.compare(y, scores=scores, thresholds=cuts).methods()
    reports = {name: he.evaluate(y, scores=scores[name], threshold=cuts[name]) for name in cuts}
    assert words in he.compare_results(reports).methods()
    assert "flagged" not in he.compare(y, scores=scores).methods()


def test_a_trivial_rule_draws_no_warning_unless_it_wins():
    y, said = rows_of(counts(80, 40, 20, 860))
    models = {"model": said, "nobody": [0] * 1000, "everybody": [1] * 1000}
    assert not he.compare(y, models).findings
    assert not he.compare_results({n: he.evaluate(y, p) for n, p in models.items()}).findings
    del models["model"]
    assert "never-fires" in codes(he.compare(y, models, metric="accuracy"))
    cut = he.compare(y, scores={"a": said, "b": said}, thresholds={"a": 0.5, "b": 2})
    assert "never-fires" in codes(cut)
    sets = [{"a"}, {"b"}] * 50
    tried = {"model": sets, "none": [set()] * 100}
    reports = {name: he.evaluate_multilabel(sets, given) for name, given in tried.items()}
    assert "never-fires" not in codes(he.compare_results(reports))


IDS = [f"q{row // 2}" for row in range(40)]
RENAMED = [own.upper() for own in IDS]
TASKS = {
    "two": lambda ids: he.evaluate([0, 1] * 20, [0, 1, 1, 1] * 10, groups=ids),
    "many": lambda ids: he.evaluate([0, 1, 2, 2] * 10, [0, 1] * 20, groups=ids),
    "sets": lambda ids: he.evaluate_multilabel([{0}, {0, 1}] * 20, [{0}] * 40, groups=ids),
    "marks": lambda ids: he.evaluate_correct([0, 1, 1, 1] * 10, groups=ids),
}
CALLS = he.over_seeds, he.compare_results, he.table


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("call", CALLS)
def test_groups_in_another_order_are_refused(task, call):
    run = TASKS[task]
    assert call({"a": run(IDS), "b": run(list(IDS))}).methods()
    with pytest.raises(he.InputError, match=r"order of groups.*'q0'.*'q19'.*sort the rows"):
        call({"a": run(IDS), "b": run(IDS[::-1])})


@pytest.mark.parametrize("task", ["two", "many", "sets"])
def test_true_labels_vouch_for_renamed_groups(task):
    run = TASKS[task]
    assert he.compare_results({"a": run(IDS), "b": run(RENAMED)}).difference.value == 0
    # Release 0.2.0 paired ids that count from 0 with ids that count from 1.
    shifted = {str(start): run([start + row // 2 for row in range(40)]) for start in (0, 1)}
    assert he.compare_results(shifted).difference.value == 0
    refuses(lambda: he.over_seeds([run(RENAMED), run(IDS), run(IDS[::-1])]), "order of groups")
    means = {"a": he.over_seeds([run(RENAMED), run(IDS)]), "b": run(IDS[::-1])}
    refuses(lambda: he.compare_results(means), "order of groups")


def test_nothing_vouches_for_renamed_marks():
    refuses(lambda: he.over_seeds(map(TASKS["marks"], (IDS, RENAMED))), "'Q0'")
    partly_new = [*IDS[:-2], "new", "new"]
    for call in CALLS:
        runs = {"a": TASKS["marks"](IDS), "b": TASKS["marks"](partly_new)}
        refuses(lambda: call(runs), "'new'")  # noqa: B023


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("other", [0.5, None])
def test_runs_must_share_their_chance(call, other):
    runs = {str(own): he.evaluate_correct([0, 1] * 9, chance=own) for own in (0.25, other)}
    refuses(lambda: call(runs), "chance=")
