"""Coverage and false alarms of calibration, gains, many-class scores and scores across folds."""

from functools import cache
from itertools import pairwise, product

import numpy as np
from scipy import optimize
from scipy.special import expit, ndtr, softmax
from scipy.stats import norm
from sim_grid import NearestMean, draw_features, draw_groups
from sim_intervals import Z, judged, of_estimate
from sim_usual import cox_test

import honesteval as he

# The mean and spread of the true log odds.
RISKS = {"common": (0, 1.5), "rare": (-3.5, 1.5), "sharp": (-2, 5), "flat": (-1.5, 0.3)}
# A score's log odds are the first number, plus the second times the true ones.
FAULTS = {"calibrated": (0, 1), "too high": (1, 1), "too extreme": (0, 2)}
SLIGHT_FAULTS = {"slope 0.8": (0, 1.25)}
DESIGNS = ["plain", "sigma 1", "negatives 5", "prevalence", "30 groups", "100 groups"]
NORMALS = norm.ppf((np.arange(20_000) + 0.5) / 20_000)


@cache
def population(risk, fault):
    """Equally likely rows' true chances and scores' log odds, from the lowest."""
    odds = RISKS[risk][0] + RISKS[risk][1] * NORMALS
    return expit(odds), FAULTS[fault][0] + FAULTS[fault][1] * odds


@cache
def true_calibration(risk, fault):
    chance, odds = population(risk, fault)
    score = expit(odds)
    return {
        "brier": np.mean(chance * (1 - score) ** 2 + (1 - chance) * score**2),
        "log_loss": np.mean(np.logaddexp(0, odds) - chance * odds),
        "observed_over_expected": chance.mean() / score.mean(),
        "slope": 1 / FAULTS[fault][1],
        "intercept": optimize.brentq(lambda a: np.mean(expit(odds + a) - chance), -9, 9),
    }


def draw_report(rng, rows, risk, fault, design):
    """In a group, both the risks and the luck of the outcomes go together."""
    ids, extra, size = None, {}, rows * (4 if design in ("negatives 5", "prevalence") else 1)
    spread, luck = rng.normal(size=(2, size))
    if "groups" in design:
        layout = design, max(rows // int(design.split()[0]), 2), "by row", 0.5
        (ids, _, spread), (_, _, luck) = draw_groups(rng, layout), draw_groups(rng, layout)
    odds = RISKS[risk][0] + RISKS[risk][1] * spread
    y, scores = ndtr(luck) < expit(odds), expit(FAULTS[fault][0] + FAULTS[fault][1] * odds)
    scores = scores.clip(max=1 - 1e-16)
    if design == "sigma 1":
        extra = {"weights": rng.lognormal(0, 1, size)}
    elif size > rows:
        kept = y | (rng.random(size) < 0.2)
        y, scores, share = y[kept], scores[kept], population(risk, fault)[0].mean()
        is_known = design == "prevalence" and 0 < y.sum() < len(y)
        extra = {"prevalence": share} if is_known else {"weights": np.where(y, 1, 5)}
    return (
        he.evaluate(y, scores=scores, threshold=0.5, groups=ids, positive=True, **extra),
        y,
        scores,
    )


def calibration(cell, rng, runs):
    _, risk, fault, design = cell
    chance, odds = population(risk, fault)
    truths, score = true_calibration(risk, fault), expit(odds)
    for _ in range(runs):
        report, y, scores = draw_report(rng, *cell)
        found, kind = report.calibration(), "" if design == "plain" else ", weights or groups"
        for name, truth in truths.items():
            family = "losses" if name in ("brier", "log_loss") else "calibration"
            yield from of_estimate(f"{family}{kind}: {name}", found[name], truth)
        middle, after = list(pairwise([*found.bins, None]))[len(found.bins) // 2]
        within = (score >= middle.lowest) & (score < (after.lowest if after else 2))
        if within.any():
            yield from of_estimate(
                f"calibration{kind}: a bin", middle.observed, chance[within].mean()
            )
        if design == "plain":
            errors = (y - scores) ** 2
            margin = Z * errors.std() / len(y) ** 0.5
            limits = errors.mean() - margin, errors.mean() + margin
            yield from judged("usual: Wald, Brier", *limits, truths["brier"])


def calibration_by_design(cell, rng, runs):
    return calibration(cell, rng, runs)


def gains(cell, rng, runs):
    chance, _ = population(*cell[1:3])
    for _ in range(runs):
        gain = draw_report(rng, *cell)[0].gains([0.1])[0]
        if gain.share:
            top = chance[-max(round(gain.share * len(chance)), 1) :]
            yield from of_estimate("gains: precision", gain.precision, top.mean())
            yield from of_estimate("gains: recall", gain.recall, top.sum() / chance.sum())
            yield from of_estimate("gains: lift", gain.lift, top.mean() / chance.mean())


def calibrated(cell, rng, runs):
    for _ in range(runs):
        report, y, scores = draw_report(rng, *cell)
        kind = "groups" if "groups" in cell[3] else "plain" if cell[3] == "plain" else "weights"
        yield f"false miscalibration, {kind}", report.calibration().is_miscalibrated
        if kind == "groups":
            ignored = he.rank(y, scores, positive=True).calibration()
            yield "usual: the test with groups ignored", ignored.is_miscalibrated


def miscalibrated(cell, rng, runs):
    """Power where half the rows are positive, beside Cox's test on the same draws."""
    rows, fault = cell
    shift, factor = (FAULTS | SLIGHT_FAULTS)[fault]
    for _ in range(runs):
        odds = rng.normal(*RISKS["common"], rows)
        y, scores = rng.random(rows) < expit(odds), expit(shift + factor * odds)
        yield f"power: {fault}, {rows} rows", he.rank(y, scores).calibration().is_miscalibrated
        yield f"usual: Cox's test, {fault}, {rows} rows", cox_test(y, scores) <= 0.05


def calibrated_classes(cell, rng, runs):
    """A `moved` share of the rows that would be of the second class are of the last.

    The first class is always the top answer then, so that answer stays calibrated.
    """
    rows, classes, moved = cell
    for _ in range(runs):
        scores = softmax(rng.normal(0, 1.5, (rows, classes)) - np.log(np.arange(classes) + 1), 1)
        if moved:
            scores = 0.5 * (scores + np.eye(classes)[0])
        y = (rng.random((rows, 1)) > scores.cumsum(1)[:, :-1]).sum(1)
        y[(y == 1) & (rng.random(rows) < moved)] = classes - 1
        found = he.evaluate(y, scores=scores, labels=range(classes)).calibration()
        series = f"power: one class off, {cell}" if moved else "false miscalibration, many classes"
        yield series, found.is_miscalibrated


def needless_note(cell, rng, runs):
    for _ in range(runs):
        found = [finding.code for finding in draw_report(rng, *cell)[0].findings]
        yield "false miscalibrated note", "miscalibrated" in found


def tied_brier(cell, rng, runs):
    """Scores twice as far from the mean as the true chances lose just what the baseline does."""
    rows, share = cell
    for _ in range(runs):
        step = rng.uniform(-share / 2, share / 2, rows)
        ranking = he.rank(rng.random(rows) < share + step, share + 2 * step, positive=True)
        yield "false win on Brier", ranking.calibration().beats_baseline


def draw_logits(rng, truth, classes, shift):
    return rng.normal(size=(len(truth), classes)) + shift * np.eye(classes)[truth]


@cache
def true_losses(classes, shift):
    chances = softmax(
        shift * draw_logits(np.random.default_rng(0), np.zeros(10**6, int), classes, shift), 1
    )
    return {
        "brier": np.mean((chances**2).sum(1) - 2 * chances[:, 0] + 1),
        "log_loss": -np.log(chances[:, 0]).mean(),
        "top 2": np.mean((chances > chances[:, :1]).sum(1) < 2),
    }


def class_scores(cell, rng, runs):
    classes, rows, shift, design = cell
    shares, truths = 1 / np.arange(1, classes + 1), true_losses(classes, shift)
    copies, extra = (5 if design == "groups" else 1), {"labels": range(classes)}
    for _ in range(runs):
        truth = rng.choice(classes, rows, p=shares / shares.sum()).repeat(copies)
        logits = draw_logits(rng, truth, classes, shift)
        if design == "groups":
            extra["groups"] = ids = np.arange(rows).repeat(copies)
            own = shift * np.eye(classes)[truth]
            logits = own + 0.6 * (logits - own) + 0.8 * rng.normal(size=(rows, classes))[ids]
        elif design == "weights":
            extra["weights"] = rng.lognormal(0, 1, rows)
        auc = he.evaluate(truth, scores=logits, **extra)["roc_auc"]
        yield from of_estimate("many-class scores: ROC AUC", auc, ndtr(shift / 2**0.5))
        report = he.evaluate(truth, scores=softmax(shift * logits, 1), **extra)
        found = {**report.calibration(), "top 2": report.top_k(2)}
        for name, value in truths.items():
            yield from of_estimate(f"many-class scores: {name}", found[name], value)


class Scorer(NearestMean):
    def decision_function(self, X):
        return X @ self.direction - self.cut


@cache
def learners_mean(rows, share, shift):
    """The true ROC AUC and average precision, averaged over fits on four fifths of the rows."""
    rng, found = np.random.default_rng(0), []
    for _ in range(2000):
        direction = Scorer().fit(*draw_features(rng, rows * 4 // 5, share, shift)).direction
        apart, scores = shift * direction[0] / np.linalg.norm(direction), NORMALS[50::100]
        caught, alarms = share * ndtr(-scores), (1 - share) * ndtr(-scores - apart)
        found.append((ndtr(apart / 2**0.5), np.mean(caught / (caught + alarms))))
    return np.mean(found, 0)


def fold_scores(cell, rng, runs):
    rows, share, shift = cell
    auc, precision = learners_mean(*cell)
    for _ in range(runs):
        X, y = draw_features(rng, rows, share, shift)
        cv = he.cross_validate(Scorer(), X, y, folds=he.split.kfold(y, min(5, y.sum())))
        yield from of_estimate("ROC AUC across folds", cv["roc_auc"], auc)
        yield from of_estimate("average precision across folds", cv["average_precision"], precision)


SIZES = [50, 200, 1000]
SCENARIOS = [
    (calibration, [*product(SIZES, RISKS, FAULTS, ["plain"])], 200),
    (
        calibration_by_design,
        [*product(SIZES[1:], RISKS, ["calibrated", "too high"], DESIGNS[1:])],
        100,
    ),
    (gains, [*product(SIZES, RISKS, ["calibrated"], DESIGNS)], 200),
    (calibrated, [*product(SIZES, RISKS, ["calibrated"], DESIGNS)], 250),
    (miscalibrated, [(50, "too high"), (200, "too extreme"), (1000, "slope 0.8")], 300),
    (calibrated_classes, [*product([60, 400], [3, 10], [0]), (400, 3, 0.6)], 300),
    (needless_note, [*product(SIZES[:2], RISKS, ["calibrated"], DESIGNS)], 250),
    (tied_brier, [*product(SIZES, [0.1, 0.5])], 500),
    (
        class_scores,
        [*product([3, 10], [40, 300], [0.5, 2, 4], ["plain", "weights", "groups"])],
        150,
    ),
    (fold_scores, [*product([60, 200, 1000], [0.1, 0.3], [0, 1, 2.5])], 300),
]
FLOORS = {"losses": 0.93} | dict.fromkeys(
    [
        *("calibration", "losses, weights or groups", "calibration, weights or groups"),
        *("gains", "many-class scores", "ROC AUC across folds", "average precision across folds"),
    ],
    0.92,
)
CEILINGS = {
    **{f"false miscalibration, {kind}": 0.06 for kind in ("plain", "weights", "groups")},
    "false miscalibration, many classes": 0.06,
    "false miscalibrated note": 0.06,
    "false win on Brier": 0.04,
}
