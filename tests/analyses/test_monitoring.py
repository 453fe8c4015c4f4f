import json
import pickle
from datetime import date
from random import Random

import pytest
from support import COSTS, ROOT, Echo, counts, flat, matrix_of, refuses, rows_of, scored_rows

import honesteval as he


def week(caught=80, positives=100, false_alarms=40, costs=None):
    table = counts(caught, false_alarms, positives - caught, 900 - false_alarms)
    return he.evaluate_counts(table, costs=costs)


RELEASE = he.evaluate_counts(counts(400, 200, 100, 4300))


def watch(*reports, release=RELEASE):
    return he.monitor(release, dict(enumerate(reports, 1)))


def reopened(report):
    return he.Report.from_dict(json.loads(json.dumps(report.to_dict())))


def test_the_boundary_is_that_of_exact_limits_added_in_squares():
    # Recall has a risk of 0.025, and the first period spends 1 - 2/sqrt(5) of it. By SciPy's
    # beta.ppf, the release's margin is 0.0513, and those of 67 and 66 caught are 0.1237 and 0.1252.
    assert not watch(week(67)).worse
    assert watch(week(66)).worse == {1: ("recall",)}


def test_a_small_lasting_fall_is_pooled_until_it_shows():
    history = watch(*[week()] * 10, *[week(70)] * 10)
    first = min(history.worse)
    assert 12 < first <= 18 and list(history.worse) == list(range(first, 21))
    alert = next(record for record in history.to_records() if record["is_worse"])
    assert (alert["period"], alert["value"], alert["release"]) == (first, 0.7, 0.8)
    assert alert["pooled_periods"] == 8
    caught = 8 * 80 - 10 * (first - 10)
    assert alert["pooled_value"] == pytest.approx(caught / 800)
    assert f"it caught {caught} of 800 positives, against 400 of 500 at release" in flat(history)


def test_good_periods_neither_hide_a_collapse_nor_share_its_blame():
    history = watch(week(), week(10), *[week(79)] * 40)
    assert history.worse == {2: ("recall",)}
    assert "The model got worse: first seen in period 2." in flat(history)
    assert "got worse" in he.document("Review", history).warnings[0]


def test_later_periods_change_no_alert():
    random = Random(0)
    sizes = [random.choice([0, 30, 100, 200]) for _ in range(40)]
    reports = [week(round(size * random.uniform(0.5, 0.85)), size) for size in sizes]
    whole = watch(*reports)
    assert whole.worse and whole.shares_moved
    for end in range(1, 40, 3):
        part = watch(*reports[:end])
        assert part.to_records() == whole.to_records()[: 2 * end]
        assert part.shares_moved == {n: c for n, c in whole.shares_moved.items() if n <= end}


def test_a_lucky_release_does_not_raise_an_alert_in_the_end():
    lucky = week(89)
    assert not watch(
        *[he.evaluate_counts(counts(8000, 4000, 2000, 86000))] * 300, release=lucky
    ).worse


def test_other_class_shares_and_prices_do_not_make_a_model_worse():
    dearer = he.Costs(fn=30, fp=1)
    history = watch(*[week(240, 300, costs=dearer)] * 12, release=week(costs=COSTS))
    assert not history.worse and history.tested[1] == ("recall", "specificity", "cost")
    assert list(history.shares_moved) == list(range(1, 13))
    assert history.to_flat()["cost"] == pytest.approx(0.24)
    assert "300 of 1,200 rows were positive" in flat(history)
    assert "The prices have moved" in flat(history)
    assert not he.document("Review", history).warnings


def test_a_quiet_period_brings_no_warning_but_a_dead_model_does():
    quiet = [week(0, 0), week(0, 0, 0), week(0, 1)]
    warned = {finding.code for report in quiet for finding in report.findings}
    assert warned >= {"one-class", "accuracy-paradox"}
    assert not watch(*quiet).findings and not he.document("Year", watch(*quiet)).warnings
    assert not any(report.since(RELEASE).findings for report in quiet)
    assert "no positives now, so recall could not be tested" in flat(quiet[0].since(RELEASE))
    assert [finding.code for finding in watch(week(0, 100, 0)).findings] == ["never-fires"]


def test_a_small_period_does_not_flatten_the_chart_of_cost():
    release, small = week(costs=COSTS), he.evaluate_counts(counts(1, 0, 0, 2), costs=COSTS)
    cut = f"cut off at {2 * release['cost'].value:g}"
    assert cut in watch(release, small, release=release).to_html()
    assert "cut off" not in watch(release, release=release).to_html()


def test_only_sampled_periods_are_marked():
    y, said = [1, 0, 0, 0] * 100, [1, 1, 0, 0] * 100
    sampled = he.evaluate(y[:100] + [None] * 300, said, strata=said)
    printed = flat(watch(week(), sampled))
    assert "2 (s) 25 25 0 50" in printed and "1 80 40 20 860" in printed


def test_a_document_gives_an_alert_in_its_opening_and_once_in_its_section():
    assert flat(he.document("Year", watch(week(40)))).count("The model got worse") == 2


def test_what_a_period_lacks_is_not_tested():
    release = week(costs=COSTS)
    history = watch(week(0, 0, costs=COSTS), week(), week(0, 0, 400, COSTS), release=release)
    assert history.tested[1] == ("specificity", "cost")
    assert history.tested[2] == ("recall", "specificity")
    assert history.worse == {3: ("specificity", "cost")}
    assert "1 0 40 0 860 not tested 0.956" in flat(history)
    assert "no positives, misses are taken to cost what they did" in flat(history)
    assert history.to_records()[0]["value"] is None and history.to_html().count("<svg") == 3


@pytest.mark.parametrize("opened", [lambda report: report, reopened])
@pytest.mark.parametrize("groups", [None, [row // 2 for row in range(300)]])
def test_an_absent_class_neither_raises_an_alert_nor_hides_one(opened, groups):
    labels, costs = ["a", "b", "c"], he.CostMatrix({("a", "b"): 5}, other=1)

    def report(y, said):
        return opened(he.evaluate(y, said, labels=labels, costs=costs, groups=groups))

    release = report(labels * 100, ["a", "b", "c", "a", "a", "c"] * 50)
    same = report(["a", "b"] * 150, ["a", "b", "a", "a"] * 75)
    fallen = report(["a", "b"] * 150, ["b", "a"] * 150)
    history = watch(*[same] * 20, fallen, release=release)
    assert history.worse == {21: ("balanced_accuracy", "cost")}
    # Class c keeps its recall of 1.
    assert history.to_flat()["balanced_accuracy"] == pytest.approx(1 / 3)
    assert "not tested" in flat(history) and "class 'c'" in flat(history)


def test_a_class_that_the_release_lacked_is_left_out():
    release = he.evaluate_counts(matrix_of([[90, 10, 0], [10, 90, 0], [0, 0, 0]]))
    later = he.evaluate_counts(matrix_of([[90, 10, 0], [10, 90, 0], [100, 0, 0]]))
    history = watch(later, later, release=release)
    assert not history.worse and "c" in history.shares_moved[1]
    assert history.to_flat()["balanced_accuracy"] == pytest.approx(0.9)


def test_rows_that_repeat_within_groups_are_no_more_evidence():
    def report(caught, groups):
        y, said = (
            [cell for cell in rows for _ in range(10)] for rows in rows_of(week(caught).counts)
        )
        return he.evaluate(y, said, groups=groups)

    by_ten = [row // 10 for row in range(10_000)]
    assert watch(report(68, None), release=report(80, None)).worse
    release = report(80, by_ten)
    history = watch(report(68, by_ten), reopened(report(30, by_ten)), release=reopened(release))
    assert history.worse == {2: ("recall",)}


def test_five_groups_support_no_claim():
    y = [0, 1] * 100
    few = he.evaluate(y, [1, 0] * 100, groups=[row // 40 for row in range(200)])
    history = watch(week(), few)
    assert history.tested[2] == () and not history.worse and "enough groups" in flat(history)
    assert "latest period" in he.document("Review", history).warnings[0]
    untestable = watch(week(), release=few)
    assert "No period could be tested. No claim can rest on 5 groups." in flat(untestable)
    assert untestable.to_html() and untestable.methods() and untestable.to_dict()["worse"] == []


def test_scores_weights_prices_and_folds_give_the_same_from_json():
    (y, x), (later, blurred) = scored_rows(0, 600, shift=0.7), scored_rows(1, 600, shift=0.1)
    column = he.Costs(fn=[5 + row % 9 for row in range(600)], fp=1)
    for design in ({"weights": [1, 2, 3] * 200}, {"prevalence": 0.1}, {"costs": column}):
        release, fallen = (
            he.evaluate(t, scores=s, **design) for t, s in ((y, x), (later, blurred))
        )
        history = watch(release, fallen, release=release)
        assert list(history.worse) == [2] and "roc_auc" in history.worse[2]
        stored = watch(reopened(release), reopened(fallen), release=reopened(release))
        assert stored.to_dict() == history.to_dict() and not history.shares_moved
    assert "roc_auc" in watch(fallen, release=he.cross_validate(Echo(), x, y)).worse[1]


def test_sampled_labels_are_no_more_evidence_than_the_labelled_rows():
    def report(caught):
        y, said = rows_of(counts(10 * caught, 400, 1000 - 10 * caught, 8600))
        steps = [10 if not answer else 2 for answer in said]
        labelled = [None if row % steps[row] else true for row, true in enumerate(y)]
        return he.evaluate(labelled, said, strata=said)

    totals = [he.evaluate_counts(counts(n, 400, 1000 - n, 8600)) for n in (800, 720)]
    assert watch(totals[1], release=totals[0]).worse
    release, dip, collapse = map(report, (80, 72, 30))
    history = watch(dip, collapse, release=release)
    assert history.worse == {2: ("recall",)}
    assert "an estimated 30% of positives" in flat(history)
    assert "in labelled rows, 150/220 against 400/420" in flat(history)
    stored = watch(reopened(dip), reopened(collapse), release=reopened(release))
    assert stored.to_dict() == history.to_dict()


def test_right_or_wrong():
    release, *weeks = (he.evaluate_correct([1] * n + [0] * (200 - n)) for n in (180, 176, 120))
    history = watch(*weeks, release=reopened(release))
    assert history.worse == {2: ("accuracy",)} and not history.shares_moved
    assert "it got 120 of 200 rows right, against 180 of 200" in flat(history)


def test_sets_of_labels():
    truth = [{"a"}, {"a", "b"}, {"c"}, set()] * 50
    release = he.evaluate_multilabel(truth, truth)
    noisy = he.evaluate_multilabel(truth, [tags | {"c"} for tags in truth])
    silent = he.evaluate_multilabel(truth, [tags - {"b"} for tags in truth])
    history = watch(release, noisy, reopened(silent), release=release)
    assert history.worse == {2: ("macro_specificity",), 3: ("macro_recall",)}
    assert "150 errors in 200 rows" in flat(history)


def stored_reports():
    def within(data):
        if isinstance(data, dict) and data.get("kind") == "report" and "verdict" in data:
            yield data
        elif isinstance(data, dict | list):
            for item in data.values() if isinstance(data, dict) else data:
                yield from within(item)

    for path in sorted((ROOT / "tests/samples").glob("[rs][et][po]*.json*")):
        texts = path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]
        yield from map(he.Report.from_dict, within(list(map(json.loads, texts))))


def test_a_stored_report_of_any_release_can_be_watched():
    histories = [watch(report, report, release=report) for report in stored_reports()]
    assert len(histories) > 20
    for history in histories:
        assert history.tested[1] or "No claim can rest" in flat(history)
        assert not history.worse and not history.shares_moved and history.to_html()


def test_dates_are_put_in_order_and_other_names_keep_theirs():
    for names in (["2026-W2", "2026-W10", "2027-W1"], [date(2026, m, 1) for m in (2, 10, 11)]):
        history = he.monitor(RELEASE, dict.fromkeys(names[::-1], week()))
        assert list(history.periods) == names
        assert history.to_dict()["records"][0]["period"] == str(names[0])
    for names in ([52, 1], ["March", "April"]):
        assert list(he.monitor(RELEASE, dict.fromkeys(names, week())).periods) == names


def test_segments_are_periods_if_their_order_is_known():
    y, said = map(list.__add__, rows_of(week().counts), rows_of(week(20).counts))

    def by(first, second):
        return he.monitor(RELEASE, he.evaluate(y, said).by([first] * 1000 + [second] * 1000))

    for first, second in (("2026-03", "2026-04"), (3, 4), ("w03", "w04")):
        assert by(first, second).worse == {second: ("recall",)}
    refuses(lambda: by("March", "April"), "alphabet", "2026-03")
    refuses(lambda: by("2026-03", None), "no period")


def test_what_cannot_be_watched_is_refused():
    abc, abd = (he.evaluate(list(labels), list(labels)) for labels in ("abc", "abd"))
    refuses(lambda: watch(abc, abd, release=abc), "period 2", "different classes", "'d'")
    refuses(lambda: watch(abc), "period 1", "different kinds")
    refuses(lambda: watch(he.evaluate_counts(RELEASE.counts, level=0.9)), "level=0.95")
    refuses(lambda: watch(week().to_dict()), "period 1", "from_dict")
    refuses(lambda: watch(week(), release="release.json"), "release is", "Report.load")
    refuses(watch, "empty")
    for periods in ([week()], week()):
        refuses(lambda periods=periods: he.monitor(RELEASE, periods), "give a dict")


def test_it_is_a_result_like_the_others():
    periods = {"a": week(), "b": week(30)}
    history = he.monitor(RELEASE, periods)
    periods.clear()
    copy = pickle.loads(pickle.dumps(history))
    assert copy == history and hash(copy) == hash(history) and list(history.periods) == ["a", "b"]
    data = json.loads(json.dumps(history.to_dict(), allow_nan=False))
    assert data["worse"] == [{"period": "b", "metrics": ["recall"]}]
    assert history.charts == ["recall", "specificity"] and "95%" in history.methods()
    assert "b 30 40 70 860 *0.300* 0.956" in flat(history)
    assert history.to_flat()["worse"] == 1 and history.to_flat()["recall"] == 0.3
