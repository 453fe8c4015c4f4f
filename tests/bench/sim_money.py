"""Coverage of cost and saving, and false wins, with a price for each row or pair of classes."""

from functools import cache
from itertools import product

import numpy as np
from scipy.special import ndtr
from sim_grid import matrix_chances

import honesteval as he

ALARM = 1.0
# Recall, and the share of negatives flagged.
MODELS = {"good": (0.8, 0.05), "near-perfect": (0.98, 0.005), "weak": (0.35, 0.2)}
DESIGNS = ("plain", "weights", "groups")


def draw_luck(rng, rows, design):
    """The arguments that describe the rows, and a uniform value for each."""
    if design != "groups":
        extra = {"weights": rng.lognormal(0, 0.7, rows)} if design == "weights" else {}
        return extra, rng.random(rows)
    groups = np.arange(rows) // 5
    shared = rng.normal(size=rows)[groups]
    return {"groups": groups}, ndtr(0.3**0.5 * shared + 0.7**0.5 * rng.normal(size=rows))


def miss_chance(recall, size, tilt):
    """`size` is a price's standard normal score. With a tilt, large amounts are missed more."""
    return np.minimum((1 - recall) * np.exp(tilt * size - tilt**2 / 2), 1)


@cache
def true_column(share, sigma, model, tilt):
    """Cost per row, and that of the cheapest trivial rule."""
    size = np.linspace(-8, 10, 9001)
    density, price = np.exp(-(size**2) / 2), 10 * np.exp(sigma * size)
    recall, alarm = MODELS[model]
    missed = np.average(price * miss_chance(recall, size, tilt), weights=density)
    by_price = np.average(np.minimum(share * price, (1 - share) * ALARM), weights=density)
    return share * missed + (1 - share) * alarm * ALARM, by_price


def covers(series, estimate, truth):
    return series, estimate.low <= truth <= estimate.high, estimate.high - estimate.low


def price_columns(cell, rng, runs):
    rows, share, sigma, model, design, tilt = cell
    cost, rule = true_column(share, sigma, model, tilt)
    family = (
        "large amounts missed more" if tilt else f"a column, sigma {'1.5' if sigma > 1 else 'to 1'}"
    )
    for _ in range(runs):
        y, size = rng.random(rows) < share, rng.normal(size=rows)
        y[:2] = True, False
        extra, luck = draw_luck(rng, rows, design)
        recall, alarm = MODELS[model]
        wrong = luck < np.where(y, miss_chance(recall, size, tilt), alarm)
        costs = he.Costs(fn=10 * np.exp(sigma * size), fp=ALARM)
        report = he.evaluate(y, y ^ wrong, costs=costs, **extra)
        yield covers(f"{family}: cost", report["cost"], cost)
        yield covers(f"{family}: saving", report["saving"], rule - cost)


def price_matrices(cell, rng, runs):
    rows, classes, model, dear, design = cell
    chances, prices = matrix_chances(classes, 1, model), 1 - np.eye(classes)
    prices[-1, 0] = dear  # the rarest class, taken for the commonest
    matrix, shares = he.CostMatrix({(classes - 1, 0): dear}, other=1), chances.sum(1)
    cost, rule = (chances * prices).sum(), (shares @ prices).min()
    for _ in range(runs):
        y, (extra, luck) = rng.choice(classes, rows, p=shares), draw_luck(rng, rows, design)
        predicted = (luck[:, None] > (chances / shares[:, None]).cumsum(1)[y, :-1]).sum(1)
        report = he.evaluate(y, predicted, labels=range(classes), costs=matrix, **extra)
        yield covers("a matrix: cost", report["cost"], cost)
        yield covers("a matrix: saving", report["saving"], rule - cost)


def fixed_savings(cell, rng, runs):
    rows, share, model = cell
    recall, alarm = MODELS[model]
    chances = np.array([recall, alarm, 1 - recall, 1 - alarm]) * ([share, 1 - share] * 2)
    truth = min(10 * share, 1 - share) - 10 * chances[2] - chances[1]
    for table in rng.multinomial(rows, chances, runs).tolist():
        counts = he.Counts(**dict(zip(("tp", "fp", "fn", "tn"), table)))
        saving = he.evaluate_counts(counts, costs=he.Costs(fn=10, fp=1))["saving"]
        yield covers("two prices: saving", saving, truth)


def priced_ties(cell, rng, runs):
    """A model with skill that costs just what the cheapest rule does."""
    rows, share, sigma, design = cell
    rule, alarm = true_column(share, sigma, "good", 0)[1], 0.1
    misses = (rule - (1 - share) * alarm * ALARM) / (share * 10 * np.exp(sigma**2 / 2))
    for _ in range(runs):
        y, (extra, luck) = rng.random(rows) < share, draw_luck(rng, rows, design)
        costs = he.Costs(fn=10 * rng.lognormal(0, sigma, rows), fp=ALARM)
        report = he.evaluate(y, y ^ (luck < np.where(y, misses, alarm)), costs=costs, **extra)
        yield "false wins on cost: a column", report.verdict.beats_baselines


def matrix_ties(cell, rng, runs):
    rows, dear = cell
    shares, prices = np.array([0.6, 0.3, 0.1]), 1 - np.eye(3)
    prices[2, 0] = dear
    # Each class errs evenly, at the rate that ties the cheapest rule.
    wrong = (shares @ prices).min() / (shares @ prices.sum(1) / 2)
    chances = shares[:, None] * (np.eye(3) * (1 - wrong) + (1 - np.eye(3)) * wrong / 2)
    matrix = he.CostMatrix({(2, 0): dear}, other=1)
    for cells in rng.multinomial(rows, chances.ravel(), runs):
        table = he.ConfusionMatrix(cells.reshape(3, 3), labels=range(3))
        yield "false wins on cost: a matrix", bool(he.evaluate_counts(table, costs=matrix).verdict)


def priced_power(cell, rng, runs):
    rows, sigma = cell
    for _ in range(runs):
        y = rng.random(rows) < 0.1
        costs = he.Costs(fn=10 * rng.lognormal(0, sigma, rows), fp=ALARM)
        report = he.evaluate(y, y ^ (rng.random(rows) < np.where(y, 0.2, 0.05)), costs=costs)
        yield f"power on cost: {rows} rows, sigma {sigma}", report.verdict.beats_baselines


def costly_answers(cell, rng, runs):
    """The answers follow another model as good as the scores', or else a cut at 0.5."""
    rows, sigma, is_tie = cell
    for _ in range(runs):
        odds = rng.normal(-2.5, 1.5, rows)
        y = rng.random(rows) < 1 / (1 + np.exp(-odds))
        scores, other = 1 / (1 + np.exp(-odds + rng.normal(size=(2, rows))))
        costs = he.Costs(fn=10 * rng.lognormal(0, sigma, rows), fp=ALARM)
        answers = costs.cheapest(other) if is_tie else scores >= 0.5
        report = he.evaluate(y, answers, scores=scores, costs=costs, labels=[0, 1])
        is_noted = any(finding.code == "costly-answers" for finding in report.findings)
        yield "needless costly-answers" if is_tie else f"power: {cell[:2]}", is_noted


SCENARIOS = [
    (
        price_columns,
        [*product([100, 1000], [0.1, 0.3], [0.5, 1, 1.5], MODELS, ["plain"], [0])],
        200,
    ),
    (price_columns, [*product([500], [0.1], [1, 1.5], ["good"], DESIGNS[1:], [0])], 200),
    (price_columns, [*product([100, 1000], [0.1], [1.5], ["good"], ["plain"], [1])], 400),
    (price_matrices, [*product([60, 600], [3, 10], MODELS, [20], ["plain"])], 200),
    (price_matrices, [*product([300], [3], ["good"], [5, 100], DESIGNS)], 200),
    (fixed_savings, [*product([50, 1000], [1 / 11, 0.3], MODELS)], 200),
    (priced_ties, [*product([200, 2000], [0.1], [0.5, 1.5], DESIGNS)], 150),
    (matrix_ties, [*product([60, 600, 6000], [5, 20, 100])], 300),
    (priced_power, [*product([1000, 5000], [0.5, 1, 1.5])], 100),
    (costly_answers, [*product([200, 2000], [0.5, 1.5], [True, False])], 200),
]
FLOORS = {
    "a column, sigma to 1": 0.92,
    "a column, sigma 1.5": 0.88,
    "a matrix": 0.92,
    "two prices": 0.92,
}
CEILINGS = {"false wins on cost": 0.04, "needless costly-answers": 0.04}
