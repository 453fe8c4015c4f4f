"""Weights, prevalence and groups: figures by hand, and invariants over every metric."""

import json
import pickle
from math import comb, log
from random import Random

import pytest
from pytest import approx
from support import COSTS, Echo, codes, counts, flat, refuses, rows_of, scored_rows

import honesteval as he

GOALS = ["f1", "mcc", COSTS, he.MinRecall(0.8), he.MinRecall(0.5, 0.9), he.MinPrecision(0.6)]
GOALS += [he.MinSpecificity(0.9), he.MaxFlagged(0.2)]


def sample(seed, rows=90):
    rng = Random(seed)
    y, scores = scored_rows(seed, rows, digits=1 + seed % 3, shift=(0.4, 1.2)[seed % 2])
    pets = [rng.choice("aaabbc") for _ in y]
    return {
        "y": y,
        "scores": scores,
        "rival": [score + rng.gauss(0, 0.3) for score in scores],
        "pets": pets,
        "said": [pet if rng.random() < 0.7 else rng.choice("abc") for pet in pets],
        "weights": [rng.lognormvariate(0, 1) for _ in y],
    }


def everything(data, **design):
    """Every estimate and p-value that these rows give, by name."""
    y, scores = data["y"], {"a": data["scores"], "b": data["rival"]}
    two = he.evaluate(y, scores=data["scores"], costs=COSTS, **design)
    found = {"two": two}
    if "prevalence" not in design:
        many = he.evaluate(data["pets"], data["said"], **design)
        found |= {"many": many, "class": many.per_class["b"]}
    estimates = {(kind, name): own[name] for kind, own in found.items() for name in own}
    for metric in ("f1", "recall", "roc_auc"):
        cuts = {"a": 0.5, "b": 0.6}
        compared = he.compare(y, scores=scores, thresholds=cuts, metric=metric, **design)
        estimates["difference", metric] = compared.difference
    verdicts = [found[kind].verdict for kind in ("two", "many") if kind in found]
    return estimates, [p for verdict in verdicts for p in (verdict.skill_p, verdict.baseline_p)]


def assert_alike(first, second):
    for name, e in first[0].items():
        other = second[0][name]
        expected = approx([e.value, e.low, e.high], rel=1e-6, abs=1e-9, nan_ok=True)
        assert [other.value, other.low, other.high] == expected, name
    assert second[1] == approx(first[1], rel=1e-6, abs=0)


each_seed = pytest.mark.parametrize("seed", range(6))


@each_seed
def test_scaling_the_weights_changes_nothing(seed):
    data, factor = sample(seed), (1e-9, 7.3, 1e12)[seed % 3]
    design = [{}, {"groups": [row // 3 for row in range(90)]}, {"prevalence": 0.02}][seed // 2]
    scaled = [factor * weight for weight in data["weights"]]
    assert_alike(*(everything(data, weights=w, **design) for w in (data["weights"], scaled)))
    for goal in GOALS[:4] + GOALS[6:]:
        chosen = (
            he.choose_threshold(data["y"], data["scores"], goal, weights=w)
            for w in (data["weights"], scaled)
        )
        assert len({threshold.value for threshold in chosen}) == 1


@each_seed
def test_equal_weights_and_groups_of_one_row_are_no_design(seed):
    data = sample(seed)
    plain = everything(data)
    assert_alike(plain, everything(data, weights=[0.1] * 90))
    assert_alike(plain, everything(data, groups=range(90)))
    for goal in GOALS:
        chosen = (
            he.choose_threshold(data["y"], data["scores"], goal, weights=w)
            for w in (None, [0.1] * 90)
        )
        assert len({threshold.value for threshold in chosen}) == 1


@each_seed
def test_ten_copies_of_each_row_narrow_no_interval(seed):
    data = sample(seed, 40)
    copies = {name: [item for item in column for _ in range(10)] for name, column in data.items()}
    alone, grouped = (
        everything(rows, **design, **({"weights": rows["weights"]} if seed % 2 else {}))[0]
        for rows, design in ((data, {}), (copies, {"groups": [row // 10 for row in range(400)]}))
    )
    for name, estimate in alone.items():
        assert grouped[name].value == approx(estimate.value)
        assert grouped[name].low <= estimate.low + 1e-6, name
        assert grouped[name].high >= estimate.high * (1 - 1e-6) - 1e-6, name


@each_seed
def test_weighted_shards_add_up_to_the_whole(seed):
    data = sample(seed)
    flags = [int(score >= 0.5) for score in data["scores"]]
    for call, columns, settings in (
        (he.count, (data["y"], flags), {}),
        (he.confusion_matrix, (data["pets"], data["said"]), {}),
        (he.rank, (data["y"], data["scores"]), {"threshold": 0.5}),
    ):
        shards = (
            call(*(c[i::4] for c in columns), weights=data["weights"][i::4]) for i in range(4)
        )
        whole = call(*map(iter, columns), weights=iter(data["weights"]))
        total = pickle.loads(pickle.dumps(sum(shards)))
        ours, theirs = (he.evaluate_counts(table, **settings) for table in (total, whole))
        assert ours.counts.rows == theirs.counts.rows
        assert_alike((dict(ours), [ours.verdict.skill_p]), (dict(theirs), [theirs.verdict.skill_p]))


@each_seed
def test_whole_weights_give_the_values_and_thresholds_of_so_many_copies(seed):
    data = sample(seed)
    weights = [int(weight) for weight in data["weights"]]
    copies = {k: [item for item, n in zip(c, weights) for _ in range(n)] for k, c in data.items()}
    weighted, copied = everything(data, weights=weights)[0], everything(copies)[0]
    for name, estimate in copied.items():
        assert weighted[name].value == approx(estimate.value, nan_ok=True), name
    for goal in GOALS[:4] + GOALS[6:]:
        chosen = he.choose_threshold(data["y"], data["scores"], goal, weights=weights)
        assert chosen.value == he.choose_threshold(copies["y"], copies["scores"], goal).value


def test_a_weighted_report_shows_its_rows():
    y, said = rows_of(counts(8, 3, 2, 17))
    report = he.evaluate(y, said, weights=[1 if label else 5 for label in y])
    assert (report.counts.to_dict(), report.counts.rows) == (
        counts(8, 15, 2, 85).to_dict(),
        counts(8, 3, 2, 17),
    )
    assert report["recall"] == he.evaluate(y, said)["recall"]
    assert report.verdict.skill_p == he.evaluate(y, said).verdict.skill_p
    printed = flat(report)
    assert "30 rows, 10 positive (33.3%; 9.1% by weight)" in printed
    assert "(its rows) 8 3 2 17" in printed and "precision 0.348 8/11 8/23" in printed
    assert "worth 24 equal rows" in printed  # 110^2 / 510
    assert report.to_records()[0]["fp_rows"] == 3 and counts(1, 2, 3, 4).rows == counts(1, 2, 3, 4)


def test_a_row_of_no_weight_is_left_out_with_its_labels():
    y, said, weights = [0, 1, 1, -100, 0], [0, 1, 0, 7, 1], [1, 1, 1, 0, 1]
    assert he.evaluate(y, said, weights=weights).counts.rows == counts(1, 1, 1, 1)
    assert he.count(y, said, weights=weights).rows == counts(1, 1, 1, 1)
    assert he.rank(y, said, weights=weights).at(1).rows == counts(1, 1, 1, 1)


def test_a_case_control_sample_at_the_real_prevalence():
    table = counts(90, 10, 10, 90)
    plain, report = he.evaluate_counts(table), he.evaluate_counts(table, prevalence=0.01)
    precision = report["precision"]
    assert precision.value == approx(0.009 / (0.009 + 0.099))

    assert (precision.low, precision.high) == approx((0.048, 0.157), abs=0.003)
    for name in ("recall", "specificity", "balanced_accuracy", "lr_positive"):
        assert (report[name].low, report[name].high) == approx((plain[name].low, plain[name].high))
    assert report.verdict.skill_p == plain.verdict.skill_p
    assert plain.verdict.beats_baselines and not report.verdict.beats_baselines
    assert "reweighted to 1%" in flat(report) and report.prevalence == 0.01
    y, scores = scored_rows(0)
    at_share, as_seen = (
        he.evaluate(y, scores=scores, prevalence=0.01),
        he.evaluate(y, scores=scores),
    )
    assert at_share["roc_auc"].low == approx(as_seen["roc_auc"].low)


def test_groups_widen_by_what_they_cost():
    rng, groups = Random(0), [row // 25 for row in range(1000)]
    y = [rng.randrange(2) for _ in groups]
    clumped = [label ^ (group % 5 == 0) for label, group in zip(y, groups)]
    report = he.evaluate(y, clumped, groups=groups)
    # Eight of the forty groups are wholly wrong, so this is nearly 32 of 40.
    of_groups = he.evaluate_counts(counts(32, 0, 8, 0))["accuracy"]
    assert (report["accuracy"].low, report["accuracy"].high) == approx(
        (of_groups.low, of_groups.high), abs=0.005
    )
    assert "times as wide" in flat(report) and codes(report)["grouped-rows"] == "note"
    scattered = he.evaluate(y, [label ^ (rng.random() < 0.2) for label in y], groups=groups)
    assert scattered["accuracy"].high - scattered["accuracy"].low < 0.075
    assert "report.by" in str(he.evaluate(y, y, groups=[row % 2 for row in range(1000)]).verdict)


@pytest.mark.parametrize(
    "design, stored_format",
    [({"weights": True}, (2, 2)), ({"groups": [row // 3 for row in range(90)]}, (1, 2))],
)
def test_stored_reports_open_whole(design, stored_format):
    data = sample(0)
    design = {"weights": data["weights"]} if "weights" in design else design
    reports = [he.evaluate(data["y"], scores=data["scores"], **design)]
    reports.append(he.evaluate(data["pets"], data["said"], **design))
    reports.append(he.evaluate(data["y"], scores=data["scores"], prevalence=0.1, **design))
    for report, number in zip(reports, (*stored_format, 2)):
        stored = json.loads(json.dumps(report.to_dict(), allow_nan=False))
        opened = he.Report.from_dict(stored)
        assert stored["format"] == number and opened.counts == report.counts
        assert str(opened) == str(report) and dict(opened) == dict(report)


WEIGHED = {
    "count": lambda **more: he.count([0, 1, 1], [0, 1, 0], **more),
    "confusion_matrix": lambda **more: he.confusion_matrix([0, 1, 1], [0, 1, 0], **more),
    "rank": lambda **more: he.rank([0, 1, 1], [0, 1, 0], **more),
    "evaluate": lambda **more: he.evaluate([0, 1, 1], [0, 1, 0], **more),
    "choose_threshold": lambda **more: he.choose_threshold([0, 1, 1], [0, 1, 0], "f1", **more),
    "compare": lambda **more: he.compare([0, 1, 1], {"a": [0, 1, 0], "b": [1] * 3}, **more),
}


@pytest.mark.parametrize("name", WEIGHED)
def test_bad_weights_and_prevalences_are_refused_by_name(name):
    call = WEIGHED[name]
    for bad in (-1, float("inf"), float("nan"), None, "2", 10**400):
        refuses(lambda bad=bad: call(weights=[1, bad, 1]), "weights", "row 1")
    refuses(lambda: call(weights=[0, 0, 0]), "weights are all 0")
    refuses(lambda: call(weights=[1, 1]), "weights has 2")
    for bad in (0, 1, 5, "0.1") if name not in ("count", "confusion_matrix", "rank") else ():
        refuses(lambda bad=bad: call(prevalence=bad), "prevalence", "between 0 and 1")


def test_combinations_that_cannot_work():
    refuses(lambda: he.evaluate(list("abc"), list("abc"), prevalence=0.1), "two classes")
    refuses(lambda: he.evaluate([1, 1], [1, 0], prevalence=0.1), "one class only")
    refuses(lambda: he.evaluate([0, 1], [0, 1], method="delong"), "scores=")
    y, scores = scored_rows(0)
    for design in ({"weights": scores}, {"groups": [0, 1] * 100}):
        refuses(lambda d=design: he.evaluate(y, scores=scores, method="delong", **d), "unweighted")
    assert he.evaluate(y, scores=scores, method="delong")["roc_auc"].method == "DeLong"


def test_a_few_light_rows_do_not_hide_heavy_ones():
    # The negatives show that a row can weigh 50, so an unseen miss may, and not just 1 or 2.
    y, weights = [1, 1] + [0] * 40, [1, 2] + [1] * 36 + [50] * 4
    assert he.evaluate(y, [0] * 42, weights=weights)["npv"].low < 0.6
    # Positives of one weight were sampled so, and have shown it.
    assert he.evaluate(y, [0] * 42, weights=[1, 1, *weights[2:]])["npv"].low > 0.9


def test_a_sure_recall_counts_groups_and_not_their_copies():
    def threshold(copies, goal, *, is_grouped=True):
        patients = [patient for patient in range(120) for _ in range(copies)]
        y, rows = [patient % 2 for patient in patients], range(120 * copies)
        parts = he.split.Split(
            train=rows[: 10 * copies],
            test=rows[10 * copies : 20 * copies],
            validation=rows[20 * copies :],
        )
        X, groups = [patient / 120 for patient in patients], patients if is_grouped else None
        study = he.Study(X, y, parts=parts, goal=goal, groups=groups)
        study.add("echo", Echo())
        return study.best.threshold.value

    # Of 50 positives, 45 show a recall of 0.8 (p = 0.048) and 44 do not (p = 0.103).
    goal = he.MinRecall(0.8, confidence=0.95)
    assert threshold(1, goal) == threshold(10, goal) == 31 / 120
    assert threshold(10, goal, is_grouped=False) > 31 / 120
    with pytest.warns(UserWarning, match="too few groups to promise"):
        assert threshold(10, he.MinRecall(0.95, confidence=0.95)) == 21 / 120


@pytest.mark.parametrize(
    ("table", "costs", "p"),
    [
        # Fisher's p: all 8 rows that are not flagged are negative.
        (counts(20, 72, 0, 8), COSTS, {"skill_p": comb(80, 8) / comb(100, 8)}),
        # All 8 disputed rows are won, each with the chance 10 in 11.
        (counts(20, 72, 0, 8), COSTS, {"baseline_p": (10 / 11) ** 8}),
        (counts(4, 0, 6, 90), None, {"baseline_p": 0.5**4}),
    ],
)
def test_groups_that_show_no_error_of_one_kind_prove_no_more_than_rows(table, costs, p):
    y, said, groups = ([c for c in own for _ in range(10)] for own in (*rows_of(table), range(100)))
    verdict = he.evaluate(y, said, groups=groups, costs=costs).verdict
    assert {name: getattr(verdict, name) for name in p} == approx(p, rel=1e-4)
    assert not verdict.beats_baselines


@pytest.mark.parametrize("seed", range(40))
def test_copies_in_a_group_never_strengthen_a_verdict(seed):
    rng, classes = Random(seed), range(2 + seed % 2)
    y = [*classes, *rng.choices(classes, [8, 1, 1][: len(classes)], k=40)]
    usual, skill = rng.choice(classes), rng.random()
    said = [true if rng.random() < skill else usual for true in y]
    settings = {} if seed % 2 else rng.choice([{}, {"costs": COSTS}, {"prevalence": 0.3}])
    alone = he.evaluate(y, said, **settings).verdict
    copied = he.evaluate(y * 5, said * 5, groups=[*range(len(y))] * 5, **settings).verdict
    assert copied.skill_p >= alone.skill_p * 0.999
    assert copied.baseline_p >= alone.baseline_p * 0.999


def two_folds(first, second, **settings):
    """Each fold is a list of (label, score), and both train on 20 other rows."""
    y, scores = zip(*[(1, 0.9), (0, 0.1)] * 10, *first, *second)
    middle = 20 + len(first)
    folds = [(range(20), range(20, middle)), (range(20), range(middle, len(y)))]
    cv = he.cross_validate(Echo, scores, y, folds=folds, **settings)
    return cv, he.evaluate(y[20:], scores=scores[20:], **settings)


@pytest.mark.parametrize("positives", [0, 2])
def test_a_prevalence_holds_over_all_folds_together(positives):
    first = [(1, 0.9)] * positives + [(0, 0.1)] * (100 - positives)
    second = [(1, 0.9)] * 20 + [(1, 0.1)] * 30 + [(0, 0.1)] * 50
    cv, pooled = two_folds(first, second, prevalence=0.1)
    assert cv.baselines["majority"].fn == approx(20) and cv.verdict.beats_baselines
    recall = (20 + positives) / (50 + positives)
    assert cv.by([0] * 220)[0]["recall"].value == approx(recall)
    level = cv.calibration()["observed_over_expected"]
    assert (level.numerator, level.denominator) == approx((20, 20 + 16 * recall))
    for name in ("brier", "log_loss", "slope", "ece"):
        own, other = (result.calibration()[name].value for result in (cv, pooled))
        assert own == approx(other, nan_ok=True)


def test_losses_pool_over_folds_of_unequal_size():
    cv, _ = two_folds([(1, 0.9), (0, 0.1)] * 450, [(1, 0.1), (0, 0.9)] * 10)
    assert cv.calibration()["brier"].value == approx((900 * 0.01 + 20 * 0.81) / 920)
    assert cv.calibration()["log_loss"].value == approx(-(900 * log(0.9) + 20 * log(0.1)) / 920)


@pytest.mark.parametrize("seed", range(12))
def test_a_weighted_matrix_reopens_to_the_last_digit(seed):
    rng = Random(seed)
    y, said = (rng.choices("abcd", k=60) for _ in range(2))
    report = he.evaluate(y, said, labels=list("dbca"), weights=[rng.random() for _ in y])
    assert he.Report.from_dict(json.loads(json.dumps(report.to_dict()))) == report


def test_totals_keep_their_invalid_answers():
    report = he.evaluate(list("abc") * 20, list("abc") * 18 + [None] * 6, invalid="wrong")
    again = he.evaluate_counts(report.counts)
    assert again.invalid == 6 and "invalid-answers" in codes(again)
    assert again.to_dict()["format"] == 2
