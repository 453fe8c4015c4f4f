"""Coverage, false claims and power where rows are weighted, reweighted or grouped."""

from itertools import product

import numpy as np
from scipy import stats
from scipy.special import ndtr
from sim_claims import tie_chances
from sim_grid import (
    CLASSIFIERS,
    MISS_COST,
    SCORERS,
    binary_metrics,
    cell_chances,
    draw_groups,
    draw_scores,
    matrix_chances,
    matrix_metrics,
    true_ranking,
)
from sim_intervals import COSTS, judged, of_estimate

import honesteval as he

# The weight of a tp, fp, fn and tn, or the sigma of log-normal weights.
SCHEMES = {
    "negatives 20": (1, 20, 1, 20),
    "negatives 200": (1, 200, 1, 200),
    "unflagged 20": (1, 1, 20, 20),
    "misses 3": (1, 1, 3, 1),
    "misses thinned": (1, 1, 3, 1),
    "sigma 0.5": 0.5,
    "sigma 1": 1.0,
    "sigma 1.5": 1.5,
}


def weighted_rows(rng, rows, chances, scheme):
    """Truth, flags and weights, for a sample of a population with these chances."""
    by_cell = np.ones(4) if np.isscalar(SCHEMES[scheme]) else np.array(SCHEMES[scheme])
    cells = rng.choice(4, rows, p=chances / by_cell / (chances / by_cell).sum())
    weights = (
        rng.lognormal(0, SCHEMES[scheme], rows) if np.isscalar(SCHEMES[scheme]) else by_cell[cells]
    )
    return 1 - cells % 2, 1 * (cells < 2), weights


def population_share(share, scheme):
    """Thinned negatives leave the sample with `share` positives, and the world with fewer."""
    factor = SCHEMES[scheme][3] if scheme.startswith("negatives") else 1
    return share / (share + factor * (1 - share))


def shows_its_weights(report, scheme):
    """Where only misses are heavy, a sample with none has equal weights, and must be judged so."""
    return not scheme.startswith("misses") or report.counts.fn > 0


def weighted_counts(cell, rng, runs):
    rows, share, kind, scheme = cell
    chances = cell_chances(population_share(share, scheme), *CLASSIFIERS[kind])
    if scheme == "misses 3":  # they weigh more, and are no rarer for it
        chances = chances * SCHEMES[scheme]
    truths = binary_metrics(*chances)
    for _ in range(runs):
        y, flags, weights = weighted_rows(rng, rows, chances, scheme)
        report = he.evaluate(y, flags, weights=weights, costs=COSTS)
        for name, truth in truths.items():
            if scheme.startswith("misses"):
                yield from of_estimate(f"weights never seen, all runs: {name}", report[name], truth)
            if shows_its_weights(report, scheme):
                yield from of_estimate(f"weighted counts: {name}", report[name], truth)
        if len(own := weights[flags == 1]):
            size, value = own.sum() ** 2 / (own**2).sum(), report["precision"].value
            low = stats.beta.ppf(0.025, value * size, (1 - value) * size + 1) if value else 0
            high = stats.beta.ppf(0.975, value * size + 1, (1 - value) * size) if value < 1 else 1
            yield from judged("usual: Kish's size, precision", low, high, truths["precision"])


def reweighted(cell, rng, runs):
    """Equally many positives and negatives, judged at a known prevalence."""
    rows, prevalence, kind = cell
    truths = binary_metrics(*cell_chances(prevalence, *CLASSIFIERS[kind]))
    for _ in range(runs):
        tp, fp = rng.binomial(rows // 2, CLASSIFIERS[kind])
        table = he.Counts(tp=tp, fp=fp, fn=rows // 2 - tp, tn=rows // 2 - fp)
        report = he.evaluate_counts(table, prevalence=prevalence, costs=COSTS)
        for name in ("accuracy", "precision", "npv", "f1", "mcc", "cost"):
            yield from of_estimate(f"at a prevalence: {name}", report[name], truths[name])


def weighted_scores(cell, rng, runs):
    rows, share, kind, scheme = cell
    auc, precision = true_ranking(population_share(share, scheme), kind)
    for _ in range(runs):
        y = rng.random(rows) < share
        weights = (
            rng.lognormal(0, SCHEMES[scheme], rows)
            if "sigma" in scheme
            else np.where(y, 1, SCHEMES[scheme][3])
        )
        ranking = he.rank(y, draw_scores(rng, y, kind), weights=weights)
        yield from of_estimate("weighted ROC AUC", ranking.roc_auc_interval(), auc)
        yield from of_estimate(
            "weighted average precision", ranking.average_precision_interval(), precision
        )


def weighted_classes(cell, rng, runs):
    classes, rows, kind, scheme, layout = cell
    chances = matrix_chances(classes, 1, kind)
    truths = matrix_metrics(np.diag(chances), chances.sum(1), chances.sum(0))
    truths = {
        "accuracy": np.trace(chances),
        **{n: truths[n] for n in ("balanced_accuracy", "macro_f1", "mcc")},
    }
    shares, given = chances.sum(1), (chances / chances.sum(1, keepdims=True))
    # Errors are in clumps where the latent value is low, so each row's errors come first.
    order = np.argsort(np.eye(classes), axis=1, kind="stable")
    edges = np.take_along_axis(given, order, 1).cumsum(1)
    for _ in range(runs):
        ids, _, latent = draw_groups(rng, layout) if layout else (None, None, rng.normal(size=rows))
        true = rng.choice(classes, len(latent), p=None if scheme == "by class" else shares)
        if layout and layout[2] == "by group":
            true = true[np.searchsorted(ids, ids)]
        said = order[true, (ndtr(latent)[:, None] > edges[true, :-1]).sum(1)]
        weights = (
            shares[true]
            if scheme == "by class"
            else scheme and rng.lognormal(0, SCHEMES[scheme], len(true))
        )
        report = he.evaluate(true, said, labels=range(classes), weights=weights, groups=ids)
        family = "many classes, grouped" if layout else "many classes, weighted"
        # With a class absent by luck, a mean over the others is another quantity.
        for name, truth in truths.items():
            if name == "accuracy" or not layout or len(set(true)) == classes:
                yield from of_estimate(f"{family}: {name}", report[name], truth)
        yield from of_estimate(
            f"{family}: a class's recall", report.per_class[1]["recall"], given[1, 1]
        )


def weighted_claims(cell, rng, runs):
    rows, share, scheme, rate = cell
    world = population_share(share, "negatives 20" if scheme == "prevalence" else scheme)

    def report(chances):
        y, flags, weights = weighted_rows(
            rng, rows, chances, scheme.replace("prevalence", "negatives 20")
        )
        design = (
            {"prevalence": world}
            if scheme == "prevalence" and 0 < y.sum() < rows
            else {"weights": weights}
        )
        return he.evaluate(y, flags, costs=COSTS, **design)

    for _ in range(runs):
        guess = report(cell_chances(world, rate, rate))
        tied = report(tie_chances(world, 1 - rate, MISS_COST))
        claims = (
            ("skill", guess, guess.verdict.has_skill),
            ("beats the baselines", tied, bool(tied.verdict)),
        )
        for name, own, is_claimed in claims:
            if scheme.startswith("misses"):
                yield f"weights never seen, all runs: {name}", is_claimed
            yield f"false with weights: {name}", is_claimed and shows_its_weights(own, scheme)
        if rate == 0.1 and share == 0.3 and scheme in ("negatives 20", "sigma 1"):
            good = report(cell_chances(world, *CLASSIFIERS["good"]))
            yield f"power: skill, {scheme}, {rows} rows", good.verdict.has_skill


LAYOUTS = [
    *product(
        ["8 groups", "30 groups", "300 groups"],
        [3, 30, "log-normal"],
        ["by row", "by group"],
        [0, 0.4, 1],
    ),
    *(("long stays", 20, "by group", rho) for rho in (0, 0.4, 1)),
]
BY_SCORE = ["negatives 20", "negatives 200", "sigma 0.5", "sigma 1", "sigma 1.5"]
SCENARIOS = [
    (weighted_counts, [*product([50, 200, 1000], [0.1, 0.3], CLASSIFIERS, SCHEMES)], 150),
    (weighted_counts, [*product([10_000], [0.3], ["weak", "good"], SCHEMES)], 150),
    (reweighted, [*product([20, 200, 2000], [0.001, 0.05], CLASSIFIERS)], 200),
    (weighted_scores, [*product([50, 200, 1000], [0.1, 0.3], SCORERS, BY_SCORE)], 300),
    (weighted_scores, [*product([10_000], [0.3], ["weak", "good"], BY_SCORE)], 200),
    (
        weighted_classes,
        [*product([3, 10], [60, 1000], CLASSIFIERS, ["by class", "sigma 1"], [None])],
        200,
    ),
    (
        weighted_classes,
        [*product([3, 10], [0], ["good", "near-perfect"], [None], LAYOUTS[1:36:2])],
        150,
    ),
    (
        weighted_claims,
        [
            *product(
                [50, 200, 1000],
                [0.1, 0.3],
                [*BY_SCORE, "unflagged 20", "misses 3", "prevalence"],
                [0.1, 0.5],
            )
        ],
        300,
    ),
]
FLOORS = dict.fromkeys(
    [
        *("weighted counts", "at a prevalence", "weighted ROC AUC", "weighted average precision"),
        *("many classes, weighted", "many classes, grouped"),
    ],
    0.92,
)
CEILINGS = {"false with weights": 0.04}
