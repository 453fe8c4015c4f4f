import pytest
from support import refuses

import honesteval as he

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
