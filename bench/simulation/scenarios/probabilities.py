"""Calibration, gains, the surest rows and net benefit."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, softmax

import honesteval as he

from .. import usual
from ..populations import NORMALS, Population, draw_binormal, draw_design, zipf
from ..scenario import Interval, Reading, hard, limits, ordinary, scenario

# The mean and spread of the true log odds.
RISKS = {"common": (0, 1.5), "rare": (-3.5, 1.5), "sharp": (-2, 5), "flat": (-1.5, 0.3)}
RISKS["under one expected"] = -6, 0.5


def draw_risks(rng, rows, risk, design="plain", offset=0, factor=1):
    """A score's log odds are `offset`, plus `factor` times the true ones."""
    (arguments, luck), (_, spread) = (draw_design(rng, rows, design) for _ in range(2))
    odds = RISKS[risk][0] + RISKS[risk][1] * spread
    return ndtr(luck) < expit(odds), expit(np.clip(offset + factor * odds, -35, 35)), arguments


@scenario(
    ordinary(rows=500, risk="common"),
    ordinary(rows=300, risk="flat", offset=1),
    ordinary(rows=300, risk="common", design="weights", offset=1),
    ordinary(rows=320, risk="common", design="groups"),
    hard(rows=50, risk="sharp"),
    hard(rows=200, risk="rare", factor=2),
    hard(rows=50, risk="common", factor=2),
    runs=200,
    seconds=16,
)
def calibration(rng, runs, rows, risk, design="plain", offset=0, factor=1):
    """Losses, observed / expected, slope, intercept and the middle bin."""
    true_odds = RISKS[risk][0] + RISKS[risk][1] * NORMALS
    chance, odds = expit(true_odds), offset + factor * true_odds
    score = expit(odds)
    losses = {
        "brier": np.mean(chance * (1 - score) ** 2 + (1 - chance) * score**2),
        "log_loss": np.mean(np.logaddexp(0, odds) - chance * odds),
    }
    fit = {
        "observed_over_expected": chance.mean() / score.mean(),
        "slope": 1 / factor,
        "intercept": brentq(lambda shift: np.mean(expit(odds + shift) - chance), -9, 9),
    }
    loss_floor = 0.93 if design == "plain" else 0.92
    for _ in range(runs):
        y, scores, arguments = draw_risks(rng, rows, risk, design, offset, factor)
        found = he.evaluate(y, scores=scores, positive=True, **arguments).calibration()
        for name, truth in losses.items():
            is_plain_brier = name == "brier" and design == "plain"
            theirs = usual.t_interval((y - scores) ** 2) if is_plain_brier else None
            yield Interval(name, limits(found[name]), truth, theirs, floor=loss_floor)
        for name, truth in fit.items():
            yield Interval(name, limits(found[name]), truth, floor=0.92)
        edges, middle = [*(each.lowest for each in found.bins), 2], len(found.bins) // 2
        inside = chance[(score >= edges[middle]) & (score < edges[middle + 1])]
        if len(inside):
            yield Interval("a bin", limits(found.bins[middle].observed), inside.mean(), floor=0.92)


@scenario(
    ordinary(rows=200, risk="common"),
    ordinary(rows=200, risk="sharp", design="weights"),
    hard(rows=200, risk="common", design="few groups"),
    hard(rows=50, risk="rare"),
    hard(rows=100, risk="under one expected"),
    runs=250,
    seconds=11,
)
def calibrated(rng, runs, **settings):
    """False claims of miscalibration, by the test and by the report's note."""
    for _ in range(runs):
        y, scores, arguments = draw_risks(rng, **settings)
        report = he.evaluate(y, scores=scores, positive=True, **arguments)
        yield Reading("the test", report.calibration().is_miscalibrated, most=0.06)
        yield Reading("the note", "miscalibrated" in [f.code for f in report.findings], most=0.06)


@scenario(ordinary(rows=50, offset=1), ordinary(rows=1000, factor=1.25), runs=100, seconds=3)
def miscalibrated(rng, runs, **settings):
    """The calibration test's power, beside Cox's test alone."""
    for _ in range(runs):
        y, scores, _ = draw_risks(rng, risk="common", **settings)
        is_found = he.rank(y, scores).calibration().is_miscalibrated
        yield Reading("found", is_found, usual.cox_rejects(y, scores))


@scenario(
    hard(rows=60, classes=10),
    ordinary(rows=300, classes=3),
    ordinary(rows=300, classes=3, moved=0.6),
    runs=200,
    seconds=6,
)
def calibrated_classes(rng, runs, rows, classes, moved=0):
    """The test among many classes, where the share `moved` of one class's rows are of another."""
    for _ in range(runs):
        scores = softmax(rng.normal(np.log(zipf(classes)), 1.5, (rows, classes)), 1)
        if moved:  # the top answer is then always the first class, and stays calibrated
            scores = (scores + np.eye(classes)[0]) / 2
        y = (rng.random((rows, 1)) > scores.cumsum(1)[:, :-1]).sum(1)
        y[(y == 1) & (rng.random(rows) < moved)] = classes - 1
        found = he.evaluate(y, scores=scores, labels=range(classes)).calibration()
        yield Reading("miscalibrated", found.is_miscalibrated, most=None if moved else 0.06)


@scenario(hard(rows=50, share=0.1), ordinary(rows=300, share=0.5), runs=400, seconds=5)
def tied_brier(rng, runs, rows, share):
    """Scores twice as far from the mean as the true chances, which tie the baseline on Brier."""
    for _ in range(runs):
        step = rng.uniform(-share / 2, share / 2, rows)
        ranking = he.rank(rng.random(rows) < share + step, share + 2 * step, positive=True)
        yield Reading("beats the baseline", bool(ranking.calibration().beats_baseline), most=0.04)


@scenario(
    ordinary(rows=200, classes=5, groups=40, within=0.2),
    hard(rows=80, classes=5, aucs=(0.98,), weights="log-normal"),
    runs=200,
    seconds=3,
)
def top_two(rng, runs, **settings):
    """The accuracy of the two highest scores, among many classes."""
    population = Population(**settings)
    census = population.draw(rng, 100_000 // population.rows)
    (scores,) = census.scores
    truth = np.mean((scores > np.take_along_axis(scores, census.y[:, None], 1)).sum(1) < 2)
    for _ in range(runs):
        found = population.draw(rng).report(("roc_auc",)).top_k(2)
        yield Interval("top 2", limits(found), truth, floor=0.92)


@scenario(
    *(ordinary(rows=320, share=0.2, shift=1.5, design=d) for d in ("plain", "weights", "groups")),
    ordinary(rows=300, share=0.2, shift=1.5, design="prevalence"),
    hard(rows=300, share=0.1, shift=3.5, design="plain"),
    hard(rows=500, share=0.08, shift=5, design="plain"),
    hard(rows=100, share=0.05, shift=1, design="few groups"),
    runs=200,
    seconds=10,
)
def score_views(rng, runs, rows, share, shift, design):
    """Gains in the top tenth, the accuracy of the surest half, and net benefit at 0.1."""

    def caught_and_alarms(cut):
        return share * ndtr(shift - cut), (1 - share) * ndtr(-cut)

    def at_chance(chance):
        return caught_and_alarms((logit(chance) - logit(share)) / shift + shift / 2)

    top, _ = caught_and_alarms(brentq(lambda cut: sum(caught_and_alarms(cut)) - 0.1, -9, 19))
    gains = {"precision": top / 0.1, "recall": top / share, "lift": top / 0.1 / share}
    benefit = np.dot(at_chance(0.1), [1, -1 / 9])
    for _ in range(runs):
        y, x, arguments = draw_binormal(rng, rows, share, shift, design)
        report = he.evaluate(y, scores=expit(shift * (x - shift / 2) + logit(share)), **arguments)
        (gain,), (surest,) = report.gains([0.1]), report.most_confident([0.5])
        for name, truth in gains.items():
            yield Interval(name, limits(getattr(gain, name)), truth, family="gains", floor=0.92)
        caught, alarms = at_chance(surest.threshold)
        missed, cleared = np.subtract([share, 1 - share], at_chance(1 - surest.threshold))
        truth = (caught + cleared) / (caught + cleared + missed + alarms)
        yield Interval("surest rows", limits(surest.accuracy), truth)
        yield Interval("net benefit", limits(report.decision_curve([0.1])[0]), benefit)
