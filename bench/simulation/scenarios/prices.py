"""Cost and saving, with a price for each row or each pair of classes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr

import honesteval as he

from .. import usual
from ..populations import CLASSIFIERS, COSTS, as_counts, draw_design, outcome_chances
from ..scenario import Interval, Reading, hard, limits, ordinary, scenario
from .counts import class_chances

# A price's standard normal score, on a grid that reaches far into the dear tail.
SIZES = np.linspace(-8, 10, 1801)
DENSITY = np.exp(-(SIZES**2) / 2) / np.exp(-(SIZES**2) / 2).sum()
# The median price of a miss. A false alarm costs 1.
MEDIAN = 10


def rule_cost(share, sigma):
    """That of the cheapest trivial rule, which flags rows by their price."""
    return DENSITY @ np.minimum(share * MEDIAN * np.exp(sigma * SIZES), 1 - share)


@dataclass(frozen=True)
class Scorer:
    """A model whose scores are normal in each class, and which answers by least expected cost."""

    share: float
    sigma: float
    gap: float = 2.5
    tilt: float = 0  # how much lower dear positives score, unknown to the model
    blind: float = 0  # the share of positives that look just like negatives

    @property
    def cost(self):
        prices = MEDIAN * np.exp(self.sigma * SIZES)
        cut = self.gap / 2 - (np.log(prices) + logit(self.share)) / self.gap
        missed = (1 - self.blind) * ndtr(cut - self.gap + self.tilt * SIZES) + self.blind * ndtr(
            cut
        )
        return DENSITY @ (self.share * prices * missed + (1 - self.share) * ndtr(-cut))

    def costing(self, cost, by="gap"):
        """The same model, with one setting moved until it has this true cost."""
        span = {"gap": (0.05, 8), "blind": (0, 1)}[by]
        return replace(self, **{by: brentq(lambda x: replace(self, **{by: x}).cost - cost, *span)})

    def scores(self, rng, y, sizes, noise):
        shifts = (y & (rng.random(len(y)) >= self.blind)) * (self.gap - self.tilt * sizes)
        return expit(self.gap * (noise + shifts - self.gap / 2) + logit(self.share))


def draw_priced(rng, rows, models, alike=0.7):
    """The truth, the costs, each model's scores, and what each model pays on each row."""
    y, (sizes, shared) = rng.random(rows) < models[0].share, rng.normal(size=(2, rows))
    prices = MEDIAN * np.exp(models[0].sigma * sizes)
    noises = alike**0.5 * shared + (1 - alike) ** 0.5 * rng.normal(size=(len(models), rows))
    scores = np.array([model.scores(rng, y, sizes, noise) for model, noise in zip(models, noises)])
    flags = scores * prices > 1 - scores
    return y, he.Costs(fn=prices, fp=1), scores, np.where(y, prices * ~flags, flags)


def compare_priced(rng, rows, models):
    """Our limits for the first model's cost minus the second's, and the paired t interval."""
    y, costs, scores, paid = draw_priced(rng, rows, models)
    named = dict(zip("ab", scores))
    found = he.compare(y, scores=named, thresholds="cheapest", costs=costs, metric="cost")
    return limits(found.difference), usual.t_interval(paid[0] - paid[1])


def report_priced(rng, rows, model):
    y, costs, scores, paid = draw_priced(rng, rows, [model])
    return he.evaluate(y, scores=scores[0], threshold="cheapest", costs=costs), paid[0]


@scenario(
    hard(rows=10_000, share=0.02, sigma=1.5, gap=2.2, least=0.65),
    hard(rows=10_000, share=0.02, sigma=2, gap=2.2, least=0.45),
    confirm=[
        hard(rows=5000, share=0.05, sigma=1.5, gap=2.2, least=0.65),
        hard(rows=5000, share=0.05, sigma=2, gap=2.2, least=0.45),
    ],
    runs=80,
    seconds=3,
)
def cheaper_model(rng, runs, rows, least, **settings):
    """How often a model that is 30% cheaper wins, with skewed prices, beside the paired t."""
    better = Scorer(**settings)
    worse = better.costing(better.cost / 0.7)
    for _ in range(runs):
        ours, theirs = compare_priced(rng, rows, [better, worse])
        yield Reading("the cheaper model wins", bool(ours[1] < 0), theirs[1] < 0, least=least)
        yield Interval("difference in cost", ours, better.cost - worse.cost, theirs)


@scenario(
    hard(rows=10_000, share=0.02, sigma=2),
    confirm=[hard(rows=5000, share=0.04, sigma=2)],
    runs=80,
    seconds=1,
)
def shown_saving(rng, runs, rows, share, sigma):
    """How often a saving of 65% on the cheapest trivial rule is shown, with skewed prices."""
    model = Scorer(share, sigma).costing(0.35 * rule_cost(share, sigma))
    for _ in range(runs):
        report, _ = report_priced(rng, rows, model)
        yield Reading("beats the baselines", bool(report.verdict.beats_baselines), least=0.8)


@scenario(
    hard(rows=2000, share=0.05, sigma=2, rival="twin"),
    hard(rows=2000, share=0.05, sigma=1.5, rival="blind spot"),
    hard(rows=2000, share=0.05, sigma=2, rival="rule"),
    confirm=[
        hard(rows=2000, share=0.02, sigma=2, rival="blind spot"),
        hard(rows=1000, share=0.1, sigma=1.5, rival="misses dear rows"),
        hard(rows=1000, share=0.1, sigma=1.5, rival="rule"),
    ],
    runs=200,
    seconds=5,
)
def cheapest_ties(rng, runs, rows, share, sigma, rival):
    """False claims where answers of least expected cost tie another model or the trivial rule."""
    model = Scorer(share, sigma, gap=2)
    bold = replace(model, gap=3)
    tied = {
        "twin": model,
        "blind spot": bold.costing(model.cost, by="blind"),
        "misses dear rows": replace(model, tilt=0.4).costing(model.cost),
        "rule": bold.costing(rule_cost(share, sigma), by="blind"),
    }[rival]
    for _ in range(runs):
        if rival == "rule":
            verdict = report_priced(rng, rows, tied)[0].verdict
            yield Reading("beats the baselines", bool(verdict.beats_baselines), most=0.06)
        else:
            ours, theirs = compare_priced(rng, rows, [tied, model])
            yield Interval("difference in cost", ours, 0, theirs, is_difference=True)


@scenario(
    hard(rows=2000, share=0.05, sigma=2),
    hard(rows=2000, share=0.05, sigma=1.5, tilt=0.5),
    hard(rows=1000, share=0.1, sigma=1.5, blind=0.1),
    hard(rows=1000, share=0.1, sigma=2, gap=4, tilt=2),
    confirm=[
        hard(rows=3000, share=0.02, sigma=1.5, gap=3),
        hard(rows=1000, share=0.1, sigma=1.5, gap=3.5, tilt=1.5),
    ],
    runs=200,
    seconds=4,
)
def cheapest_cost(rng, runs, rows, **settings):
    """Coverage of cost and saving for answers of least expected cost, beside the t interval."""
    model = Scorer(**settings)
    cost, rule = model.cost, rule_cost(model.share, model.sigma)
    for _ in range(runs):
        report, paid = report_priced(rng, rows, model)
        yield Interval("cost", limits(report["cost"]), cost, usual.t_interval(paid))
        yield Interval("saving", limits(report["saving"]), rule - cost)


def _miss_chances(misses, sizes, tilt):
    return np.minimum(misses * np.exp(tilt * sizes - tilt**2 / 2), 1)


def _column_report(rng, rows, share, sigma, misses, alarms, design="plain", tilt=0):
    """A model with no scores. With a tilt, it misses large amounts more."""
    y, sizes = rng.random(rows) < share, rng.normal(size=rows)
    arguments, noise = draw_design(rng, rows, design)
    is_wrong = ndtr(noise) < np.where(y, _miss_chances(misses, sizes, tilt), alarms)
    costs = he.Costs(fn=MEDIAN * np.exp(sigma * sizes), fp=1)
    return he.evaluate(y, y ^ is_wrong, costs=costs, **arguments)


@scenario(
    ordinary(rows=1000, share=0.1, sigma=0.5, model="good"),
    ordinary(rows=1000, share=0.1, sigma=1, model="good"),
    ordinary(rows=100, share=0.3, sigma=1, model="weak"),
    ordinary(rows=400, share=0.1, sigma=1, model="good", design="groups"),
    hard(rows=100, share=0.1, sigma=1.5, model="weak"),
    hard(rows=1000, share=0.1, sigma=1.5, model="good"),
    hard(rows=300, share=0.3, sigma=1.5, model="near-perfect"),
    hard(rows=400, share=0.1, sigma=1.5, model="good", design="weights"),
    hard(rows=100, share=0.1, sigma=1.5, model="good", tilt=1),
    hard(rows=1000, share=0.1, sigma=1.5, model="good", tilt=1),
    runs=200,
    seconds=5,
)
def price_columns(rng, runs, rows, share, sigma, model, design="plain", tilt=0):
    """Cost, saving and power with log-normal prices and no scores."""
    recall, alarms = CLASSIFIERS[model]
    missed = DENSITY @ (MEDIAN * np.exp(sigma * SIZES) * _miss_chances(1 - recall, SIZES, tilt))
    cost = share * missed + (1 - share) * alarms
    saving = rule_cost(share, sigma) - cost
    for _ in range(runs):
        report = _column_report(rng, rows, share, sigma, 1 - recall, alarms, design, tilt)
        yield Interval("cost", limits(report["cost"]), cost)
        yield Interval("saving", limits(report["saving"]), saving)
        if saving > 0:
            yield Reading("beats the baselines", bool(report.verdict.beats_baselines))


@scenario(
    ordinary(rows=1000, sigma=0.5),
    hard(rows=200, sigma=1.5, design="weights"),
    hard(rows=400, sigma=1.5, design="groups"),
    runs=300,
    seconds=3,
)
def column_ties(rng, runs, rows, sigma, design="plain"):
    """A skilled model with no scores that costs just what the cheapest rule does."""
    share = alarms = 0.1
    misses = (
        (rule_cost(share, sigma) - (1 - share) * alarms) / share / MEDIAN / np.exp(sigma**2 / 2)
    )
    for _ in range(runs):
        verdict = _column_report(rng, rows, share, sigma, misses, alarms, design).verdict
        yield Reading("beats the baselines", bool(verdict.beats_baselines), most=0.04)


@scenario(
    hard(rows=60, classes=3, dear=20, model="good"),
    hard(rows=300, classes=3, dear=100, model="near-perfect"),
    ordinary(rows=300, classes=3, dear=5, model="weak"),
    hard(rows=600, classes=10, dear=20, model="good"),
    hard(rows=60, classes=3, dear=20, model="tie"),
    hard(rows=600, classes=3, dear=100, model="tie"),
    ordinary(rows=6000, classes=3, dear=5, model="tie"),
    runs=400,
    seconds=4,
)
def price_matrices(rng, runs, rows, classes, dear, model):
    """A matrix in which taking the rarest class for the commonest is dear."""
    chances, prices = (
        class_chances(classes, "good" if model == "tie" else model),
        1 - np.eye(classes),
    )
    shares, prices[-1, 0] = chances.sum(1), dear
    rule = (shares @ prices).min()
    if model == "tie":
        errors = shares[:, None] * (1 - np.eye(classes)) / (classes - 1)
        wrong = rule / (errors * prices).sum()
        chances = (1 - wrong) * np.diag(shares) + wrong * errors
    cost, matrix = (chances * prices).sum(), he.CostMatrix({(classes - 1, 0): dear}, other=1)
    for cells in rng.multinomial(rows, chances.ravel(), runs):
        table = he.ConfusionMatrix(cells.reshape(classes, classes), labels=range(classes))
        report = he.evaluate_counts(table, costs=matrix)
        yield Interval("cost", limits(report["cost"]), cost, floor=0.92)
        yield Interval("saving", limits(report["saving"]), rule - cost, floor=0.92)
        if model == "tie":
            yield Reading("beats the baselines", bool(report.verdict.beats_baselines), most=0.04)


@scenario(
    hard(rows=50, share=0.3, model="weak"),
    hard(rows=50, share=0.09, model="good"),
    ordinary(rows=1000, share=0.09, model="good"),
    runs=300,
    seconds=3,
)
def fixed_savings(rng, runs, rows, share, model):
    """The saving with two fixed prices. At a share of 0.09 the two trivial rules nearly tie."""
    _, fp, fn, _ = chances = outcome_chances(share, *CLASSIFIERS[model])
    truth = min(COSTS.fn * share, 1 - share) - COSTS.fn * fn - fp
    for table in rng.multinomial(rows, chances, runs):
        saving = he.evaluate_counts(as_counts(table), costs=COSTS)["saving"]
        yield Interval("saving", limits(saving), truth, floor=0.92)


@scenario(
    *(ordinary(rows=rows, sigma=1, is_tie=tie) for rows in (200, 1000) for tie in (True, False)),
    runs=150,
    seconds=2,
)
def costly_answers(rng, runs, rows, sigma, is_tie):
    """The note on answers that follow an equally good model, or else a cut at 0.5."""
    for _ in range(runs):
        odds = rng.normal(-2.5, 1.5, rows)
        y, (scores, other) = rng.random(rows) < expit(odds), expit(rng.normal(odds, 1, (2, rows)))
        costs = he.Costs(fn=MEDIAN * rng.lognormal(0, sigma, rows), fp=1)
        answers = costs.cheapest(other) if is_tie else scores >= 0.5
        findings = he.evaluate(y, answers, scores=scores, costs=costs, labels=[0, 1]).findings
        is_noted = any(finding.code == "costly-answers" for finding in findings)
        yield Reading("noted", is_noted, most=0.04 if is_tie else None)
