"""The verdict's false claims and power, and needless warnings."""

from functools import cache
from itertools import product

import numpy as np
from scipy.special import expit, ndtr
from scipy.stats import multinomial

import honesteval as he

from ..populations import CLASSIFIERS, Population, as_counts, draw_binormal, outcome_chances
from ..scenario import Interval, Reading, hard, limits, ordinary, scenario
from ..textbook import MISS_COST
from .counts import weighted_report
from .folds import NearestMean


@cache
def verdict_on(table, miss=None):
    return he.evaluate_counts(as_counts(table), costs=miss and he.Costs(fn=miss, fp=1)).verdict


def tie_chances(share, effort, miss):
    """A model that costs exactly what the best trivial rule costs."""
    balance = miss * share / (1 - share)
    if balance <= 1:
        return outcome_chances(share, effort, effort * balance)
    return outcome_chances(share, 1 - effort / balance, 1 - effort)


@scenario(hard(rows=12), hard(rows=20), runs=0, seconds=2)
def exact_claims(rng, runs, rows):
    """The most false claims over a grid of 81 populations, summed over every table of counts."""
    heads = (head for head in product(range(rows + 1), repeat=3) if sum(head) <= rows)
    tables = [(*head, rows - sum(head)) for head in heads]
    grid = list(product([0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 0.98], repeat=2))

    def most(claims, populations):
        claimed = np.array(tables)[claims]
        return float(max(multinomial.pmf(claimed, rows, chances).sum() for chances in populations))

    claims = [bool(verdict_on(table, 1).has_skill) for table in tables]
    guessing = [outcome_chances(share, flagged, flagged) for share, flagged in grid]
    yield Reading("has skill", most(claims, guessing), most=0.03)
    for miss in (1, MISS_COST):
        claims = [bool(verdict_on(table, miss).beats_baselines) for table in tables]
        ties = [tie_chances(share, effort, miss) for share, effort in grid]
        yield Reading(f"beats the baselines, a miss costing {miss}", most(claims, ties), most=0.03)


@scenario(
    hard(rows=200, share=0.02, effort=0.1),
    ordinary(rows=200, share=0.3, effort=0.5),
    ordinary(rows=10_000, share=0.01, effort=0.2),
    runs=2000,
    seconds=6,
)
def false_claims(rng, runs, rows, share, effort):
    """Claims for a model that guesses, or that ties the best trivial rule."""
    for table in rng.multinomial(rows, outcome_chances(share, effort, effort), runs).tolist():
        yield Reading("has skill", bool(verdict_on(tuple(table)).has_skill), most=0.03)
    for table in rng.multinomial(rows, tie_chances(share, effort, MISS_COST), runs).tolist():
        is_claimed = bool(verdict_on(tuple(table), MISS_COST).beats_baselines)
        yield Reading("beats the baselines", is_claimed, most=0.03)


@scenario(hard(classes=3, rows=20), ordinary(classes=10, rows=300), runs=1000, seconds=2)
def guessed_classes(rng, runs, classes, rows):
    """Claims for a model that guesses among many classes."""
    for y, said in rng.integers(classes, size=(runs, 2, rows)):
        verdict = he.evaluate(y, said, labels=range(classes)).verdict
        yield Reading("has skill", bool(verdict.has_skill), most=0.03)


@scenario(
    *(ordinary(rows=rows, model=model) for model in ("good", "weak") for rows in (50, 200, 1000)),
    runs=300,
    seconds=1,
)
def power(rng, runs, rows, model):
    """True claims with 10% positives, where a miss costs 10."""
    for table in rng.multinomial(rows, outcome_chances(0.1, *CLASSIFIERS[model]), runs).tolist():
        verdict = verdict_on(tuple(table), MISS_COST)
        yield Reading("has skill", bool(verdict.has_skill))
        yield Reading("beats the baselines", bool(verdict.beats_baselines))


@scenario(
    hard(rows=200, share=0.02, effort=0.1, weights="negatives 20"),
    hard(rows=200, share=0.1, effort=0.5, weights="unflagged 20"),
    hard(rows=200, share=0.3, effort=0.1, weights="log-normal"),
    hard(rows=500, share=0.1, effort=0.5, weights="misses 3"),
    hard(rows=50, share=0.3, effort=0.1, weights="misses 3"),
    runs=400,
    seconds=6,
)
def weighted_claims(rng, runs, rows, share, effort, weights):
    """False claims and power on weighted rows."""

    def verdict(chances):
        return weighted_report(rng, rows, chances, weights).verdict

    for run in range(runs):
        guess = verdict(outcome_chances(share, effort, effort))
        tied = verdict(tie_chances(share, 1 - effort, MISS_COST))
        yield Reading("has skill", bool(guess.has_skill), most=0.04)
        yield Reading("beats the baselines", bool(tied.beats_baselines), most=0.04)
        if run % 4 == 0:
            good = verdict(outcome_chances(share, *CLASSIFIERS["good"]))
            yield Reading("a good model has skill", bool(good.has_skill))


@scenario(
    hard(groups=12, size=20, share=0.5, within=0.9, effort=0.5),
    hard(groups=20, size=10, share=0.3, within=1, effort=0.85),
    hard(groups=60, size=3, share=0.1, within=0.4, effort=0.1),
    hard(groups=40, size=8, share=0.2, within=0.9, effort=0.3, is_uneven=True),
    runs=300,
    seconds=10,
)
def grouped_claims(rng, runs, groups, size, share, within, effort, is_uneven=False):
    """False claims where labels go by group and flags go together, beside ignoring the groups."""

    def draw(chances):
        ids = np.repeat(np.arange(groups), rng.geometric(1 / size, groups) if is_uneven else size)
        y = (rng.random(groups) < share)[ids]
        noise = rng.normal(within**0.5 * rng.normal(size=groups)[ids], (1 - within) ** 0.5)
        return y, ndtr(noise) < np.where(y, chances[0] / share, chances[1] / (1 - share)), ids

    for _ in range(runs):
        y, flags, ids = draw(outcome_chances(share, effort, effort))
        ours, ignored = (he.evaluate(y, flags, groups=g).verdict.has_skill for g in (ids, None))
        yield Reading("has skill", bool(ours), bool(ignored), most=0.05)
        y, flags, ids = draw(tie_chances(share, effort, 1))
        is_claimed = bool(he.evaluate(y, flags, groups=ids).verdict.beats_baselines)
        yield Reading("beats the baselines", is_claimed, most=0.05)


@scenario(
    ordinary(rows=200),
    hard(rows=100, weights="log-normal"),
    hard(rows=120, groups=12, within=0.9),
    runs=300,
    seconds=5,
)
def multilabel_claims(rng, runs, **settings):
    """Multilabel answers for other rows, and a skilled model that ties the best fixed set."""
    population = Population(labels=5, share=0.4, aucs=(0.95,), **settings)
    census = population.draw(rng, 100_000 // population.rows)
    true, said = census.y, census.predictions[0]
    shares = population.shares
    rule = max(2 * shares[:k].sum() / (k + shares.sum()) for k in range(1, 6))
    # It falls silent on just enough groups to have that micro F1.
    answered = rule * true.sum() / (2 * (true * said).sum() - rule * said.sum())
    for _ in range(runs):
        sample, other = population.draw(rng), population.draw(rng)
        guess = sample._replace(predictions=other.predictions).report().verdict
        yield Reading("has skill", bool(guess.has_skill), most=0.04)
        speaks = (rng.random((population.rows, 1)) < answered)[sample.units]
        tied = sample._replace(predictions=[sample.predictions[0] * speaks]).report().verdict
        yield Reading("beats the fixed set", bool(tied.beats_baselines), most=0.04)


@scenario(
    ordinary(accuracy=0.25, items=300),
    ordinary(accuracy=0.9, items=60, size=5, within=0.1),
    hard(accuracy=0.99, items=30, sigma=1),
    hard(accuracy=0.25, items=10, size=10, within=0.8),
    runs=300,
    seconds=3,
)
def right_or_wrong(rng, runs, accuracy, items, size=1, within=1e-9, sigma=0):
    """Marked answers. `chance` is the true accuracy, so every claim of skill is false."""
    groups, shape = np.arange(items).repeat(size), 1 / within - 1
    for _ in range(runs):
        chances = rng.beta(accuracy * shape, (1 - accuracy) * shape, items)[groups]
        design = {"groups": groups, "weights": rng.lognormal(0, sigma, len(groups))}
        marks = rng.random((2, len(groups))) < chances
        a, b = (he.evaluate_correct(correct, chance=accuracy, **design) for correct in marks)
        yield Interval("accuracy", limits(a["accuracy"]), accuracy)
        yield Reading("has skill", bool(a.verdict.has_skill), most=0.04)
        winner = he.compare_results({"a": a, "b": b}).winner
        yield Reading("a false winner", winner is not None, most=0.06)


@scenario(ordinary(share=0.02, cut=0.9), ordinary(share=0.3, cut=1.8), runs=300, seconds=1)
def sound(rng, runs, share, cut):
    """Warnings about a model with clear skill on 3,000 rows."""
    for _ in range(runs):
        trained = rng.multinomial(9000, outcome_chances(share, ndtr(1.8 - cut), ndtr(-cut)))
        y, scores, _ = draw_binormal(rng, 3000, share, 1.8)
        findings = he.evaluate(y, scores=scores, threshold=cut, train=as_counts(trained)).findings
        yield Reading("a warning", any(f.severity == "warning" for f in findings), most=0.01)


@scenario(*(hard(flags=flags) for flags in (4, 15, 30)), runs=200, seconds=11)
def coarse_features(rng, runs, flags):
    """The warning of duplicates, on rows that repeat by chance or were copied before the split."""

    def warns(X, y):
        study = he.Study(X, y)
        study.add("model", NearestMean())
        return ("duplicates", "warning") in [(f.code, f.severity) for f in study.test().findings]

    for run in range(runs):
        X = 1.0 * (rng.random((500, flags)) < 0.12)
        y = 1 * (rng.random(500) < expit(1.5 * (X.sum(1) - 0.12 * flags) - 2.5))
        yield Reading("a needless warning", warns(X, y), most=0.01)
        if run % 10 == 0:
            copied = np.repeat(np.arange(500), 1 + 6 * y)
            yield Reading("copies are caught", warns(X[copied], y[copied]))
