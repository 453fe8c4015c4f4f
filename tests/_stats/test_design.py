import pickle
from math import log
from random import Random
from statistics import median_low

import plain
import pytest
from cases.grouped_scores import RATIOS, two_classes
from cases.weighted_rows import sample
from plain import cells, design_effect, effects, grouped_rows, limits
from pytest import approx
from support import COSTS, Echo, codes, counts, flat

import honesteval as he
from honesteval._stats.distributions import beta_quantile

GOALS = ["f1", "mcc", COSTS, he.MinRecall(0.8), he.MinRecall(0.5, 0.9), he.MinPrecision(0.6)]
GOALS += [he.MinSpecificity(0.9), he.MaxFlagged(0.2)]
each_seed = pytest.mark.parametrize("seed", range(6))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", RATIOS)
def test_the_design_effect_of_a_share(name, seed):
    groups, y, _, said = two_classes(seed)
    ones, ratio = [1] * len(y), RATIOS[name]
    fuller = [cell + 1 for cell in cells(y, said, ones)]
    tp, fp, fn, tn = (abs(u / n) for u, n in zip(effects(lambda t: ratio(*t), fuller), fuller))
    largest = [(y, max(tp, fn)), ([1 - t for t in y], max(fp, tn))]
    rows = effects(lambda w: ratio(*cells(y, said, w)), ones)
    expected = design_effect(rows, groups, ones, [own for own in largest if own[1]])
    found = he.evaluate(y, said, groups=groups)[name]
    hits, misses = found.numerator / expected, (found.denominator - found.numerator) / expected
    by_hand = beta_quantile(0.025, hits, misses + 1), beta_quantile(0.975, hits + 1, misses)
    assert limits(found) == approx(by_hand, abs=1e-5)


def effect_of(result, name):
    return result.estimates.design_effect(result.estimates.metric(name))


def test_a_class_with_no_error_may_yet_fail_a_whole_group_at_a_time():
    """Fifteen positive groups of 20, all caught, and 285 single negatives with 35 false alarms."""
    groups = [row // 20 for row in range(300)] + list(range(15, 300))
    y, said = [1] * 300 + [0] * 285, [1] * 335 + [0] * 250
    report = he.evaluate(y, said, groups=groups)
    # If one positive group in eight were missed, one sample in seven would still show none.
    assert (7 / 8) ** 15 > 1 / 8
    assert report["accuracy"].low < (300 * 7 / 8 + 250) / 585


def test_the_design_effect_of_scores():
    groups, y, scores, _ = two_classes(3)
    weights, classes = [1 + row % 3 for row in range(len(y))], [y, [1 - t for t in y]]
    own = [[w for w, flag in zip(weights, flags) if flag] for flags in classes]
    typical = [sum(w * w for w in each) / sum(each) for each in own]
    report = he.evaluate(y, scores=scores, groups=groups, weights=weights)
    auc = report["roc_auc"].value
    largest = [max(auc, 1 - auc) / 2 * row / sum(each) for row, each in zip(typical, own)]
    rows = effects(lambda w: plain.auc(y, scores, w), weights)
    expected = design_effect(rows, groups, weights, [*zip(classes, largest)])
    assert effect_of(report, "roc_auc") == approx(expected, 1e-5)
    # Imagined rows have the worst loss, and fill only so much of a group as a usual error would.
    worst = max(-log(s if t else 1 - s) for t, s in zip(y, scores))
    usual = median_low(-log(min(s, 1 - s)) for s in scores)
    clump = plain.squared_sums(groups, weights) / sum(w * w for w in weights) * usual / worst
    largest = [*zip(classes, (worst * row / sum(weights) for row in typical))]
    rows = effects(lambda w: plain.log_loss(y, scores, w), weights)
    found = effect_of(report, "log_loss")
    assert found == approx(design_effect(rows, groups, weights, largest, clump), 1e-5)


def test_repeating_the_same_folds_adds_nothing():
    groups, y, scores, _ = two_classes(6)
    folds = list(he.split.kfold(y, 2, groups=groups))
    once, twice = (
        he.cross_validate(Echo, scores, y, folds=folds * n, groups=groups) for n in (1, 2)
    )
    for name in ("recall", "specificity", "mcc", "roc_auc", "average_precision"):
        assert limits(twice[name]) == approx(limits(once[name]), abs=1e-6)
    assert twice.verdict.skill_p == approx(once.verdict.skill_p)
    assert twice.verdict.baseline_p == approx(once.verdict.baseline_p)
    assert twice.calibration().worst == approx(once.calibration().worst)
    levels = [cv.calibration()["observed_over_expected"] for cv in (once, twice)]
    assert [own.numerator for own in levels] == [sum(y)] * 2
    assert [own.denominator for own in levels] == approx([sum(scores)] * 2)
    for name, estimate in dict(once.calibration()).items():
        found = twice.calibration()[name]
        assert (found.value, *limits(found)) == approx(
            (estimate.value, *limits(estimate)), nan_ok=True
        )


class Columns:
    """Each row of X is its own probabilities."""

    def fit(self, X, y):
        self.classes_ = sorted(set(y))

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return [row.index(max(row)) for row in X]


@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize("classes", [2, 3])
def test_folds_halve_the_evidence_in_scores_and_differences(classes, repeats):
    """So two folds that hold the same rows are worth those rows once, or double the variance."""
    _, y, table = grouped_rows(7, classes)
    weights, halves = [5 - 2 * t for t in y], [range(len(y)), range(len(y), 2 * len(y))]
    tables = {"a": table, "b": [*table[5:], *table[:5]], "c": table[::-1]}
    setting = {"folds": [halves, halves[::-1]] * repeats, "weights": weights * 2}
    results = {
        n: he.cross_validate(Columns, own * 2, y * 2, **setting) for n, own in tables.items()
    }

    def reports(copies):
        design = {"weights": weights * copies, "labels": range(classes)}
        return {
            n: he.evaluate(y * copies, Columns().predict(t * copies), scores=t * copies, **design)
            for n, t in tables.items()
        }

    once, pooled = reports(1), reports(2)
    for name in ("roc_auc", "average_precision")[: 4 - classes]:
        assert limits(results["a"][name]) == approx(limits(once["a"][name]), abs=0.002)
    for name in ("roc_auc", "accuracy", "brier"):
        found, (low, high) = (
            limits(he.compare_results(own, metric=name, against="b").differences["a"])
            for own in (results, pooled)
        )
        centre, margin = (low + high) / 2, (high - low) / 2 * 2**0.5
        # The mean AUC has a factor n / (n - 1) in each class, which is larger within a fold.
        slack = 0.004 if (name, classes) == ("roc_auc", 3) else 1e-4
        assert found == approx((centre - margin, centre + margin), abs=slack)


def test_groups_cost_a_class_s_own_share_the_same_at_any_prevalence():
    groups, y, _, said = two_classes(0)
    reports = [he.evaluate(y, said, groups=groups, prevalence=p) for p in (None, 0.01, 0.9)]
    assert len({round(effect_of(report, "recall"), 6) for report in reports}) == 1
    assert len({round(effect_of(report, "accuracy"), 6) for report in reports}) == 3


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
    assert "report.by" in flat(he.evaluate(y, y, groups=[row % 2 for row in range(1000)]))
