"""Reports from labels on a sample: beside ppi_py, on real rows, and their speed.

    sampled_labels.py peer
    sampled_labels.py speed
    sampled_labels.py judge file.csv --truth a,b,c --model column --judge column
    sampled_labels.py audit file.csv --truth column --model column --labels 500

`judge` and `audit` hide all but some labels, many times over, and count how often the intervals
hold the figures of all the rows. Several columns of truth are raters, whose majority counts.
`audit` takes a column of scores, and labels the rows that `split.to_label` picks.
Times are CPU time.
"""

import argparse
import tracemalloc
from collections import defaultdict
from functools import partial
from time import process_time

import numpy as np
import pandas as pd
from sklearn import metrics

import honesteval as he

# Each judge's chance of being right on a positive, and on a negative.
JUDGES = {"good": (0.9, 0.9), "sharp": (0.97, 0.97), "lenient": (0.98, 0.6), "useless": (0.5, 0.5)}
OF_FLAGS = {
    "recall": metrics.recall_score,
    "precision": metrics.precision_score,
    "accuracy": metrics.accuracy_score,
    "mcc": metrics.matthews_corrcoef,
}
OF_SCORES = {
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "brier": metrics.brier_score_loss,
}


def generated(rng, rows, share=0.3, judge="good"):
    """The truth, a model's scores, and a judge's labels."""
    y = (rng.random(rows) < share).astype(int)
    scores = 1 / (1 + (1 - share) / share * np.exp(2 - 4 * y - 2 * rng.normal(size=rows)))
    is_right = rng.random(rows) < np.where(y, *JUDGES[judge])
    return y, scores, np.where(is_right, y, 1 - y)


def hidden(labels, picked):
    shown = np.full(len(labels), None if labels.dtype == object else np.nan)
    shown[picked] = labels[picked]
    return shown


def coverage_and_width(intervals, truth):
    low, high = np.array(intervals, dtype=float).reshape(-1, 2).T
    return np.mean((low <= truth) & (truth <= high)), np.nanmean(high - low)


def beside_ppi(options):
    from ppi_py import ppi_mean_ci

    rng, rows = np.random.default_rng(0), 4000
    print(f"A pass rate among {rows:,} rows, {options.runs:,} runs: coverage (mean width)")
    print(f"{'judge':8}{'rate':>6}{'labels':>7}{'honesteval':>16}{'ppi_py':>16}{'no judge':>16}")
    cells = [(judge, share, 200) for judge in JUDGES for share in (0.5, 0.9)]
    for judge, share, labels in [*cells, ("sharp", 0.5, 50), ("good", 0.97, 100)]:
        intervals = []
        for _ in range(options.runs):
            y, _, judged = generated(rng, rows, share, judge)
            ours = he.evaluate_correct(hidden(y, range(labels)), judge=judged)["accuracy"]
            theirs = np.ravel(ppi_mean_ci(y[:labels], judged[:labels], judged[labels:], alpha=0.05))
            plain = he.evaluate_correct(y[:labels])["accuracy"]
            intervals.append([(ours.low, ours.high), theirs, (plain.low, plain.high)])
        results = (coverage_and_width(method, share) for method in zip(*intervals))
        print(f"{judge:8}{share:6}{labels:7}", *(f"{c:7.3f} ({w:.3f})" for c, w in results))
    gap = max(largest_gap(rng) for _ in range(20))
    print(f"Values differ from scikit-learn's, under weights from pandas, by at most {gap:.1e}")
    assert gap < 1e-9


def largest_gap(rng):
    """Between our values and independent ones. Every cell is large, so that none is merged."""
    y, scores, judged = generated(rng, 20_000)
    flags, strata = (scores >= 0.5).astype(int), rng.integers(2, size=len(y))
    is_labelled = rng.random(len(y)) < np.where(strata, 0.1, 0.3)
    weights = 1 / pd.Series(is_labelled).groupby([strata, flags, judged]).transform("mean")
    weights = weights.to_numpy()[is_labelled]
    report = he.evaluate(hidden(y, is_labelled), scores=scores, strata=strata, judge=judged)
    expected = {"positive_share": np.average(y[is_labelled], weights=weights)}
    for functions, column in ((OF_FLAGS, flags), (OF_SCORES, scores)):
        for name, function in functions.items():
            expected[name] = function(y[is_labelled], column[is_labelled], sample_weight=weights)
    return max(abs(report[name].value - value) for name, value in expected.items())


def read_table(options):
    table = pd.read_csv(options.file)
    table = table.query(options.where) if options.where else table
    return table, table[options.truth.split(",")].mode(axis=1)[0].to_numpy()


def count_held(title, evaluate, labels, draw, options):
    """`draw` gives the rows to label, and the arguments that say how they were picked."""
    rng, whole = np.random.default_rng(0), evaluate(labels)
    intervals, warned = defaultdict(list), 0
    for _ in range(options.runs):
        picked, design = draw(rng)
        report = evaluate(hidden(labels, picked), **design)
        warned += any(finding.code == "unrepresentative-labels" for finding in report.findings)
        for name in whole:
            intervals[name].append((report[name].low, report[name].high))
    print(f"{title}: {options.labels:,} of {len(labels):,} labels, {options.runs:,} runs")
    print(f"  {'':20}{'all rows':>9}{'held':>7}{'width':>7}")
    for name, estimate in whole.items():
        held, width = coverage_and_width(intervals[name], estimate.value)
        print(f"  {name:20}{estimate.value:9.3f}{held:7.3f}{width:7.3f}")
    print(f"  unrepresentative-labels in {warned:,} runs")


def with_a_judge(options):
    table, y = read_table(options)
    answers, judged = table[options.model].to_numpy(), table[options.judge].to_numpy()

    def draw(judge, rng):
        return rng.choice(len(y), options.labels, replace=False), {"judge": judge}

    evaluate = partial(he.evaluate, y_pred=answers, invalid="wrong")
    count_held("Classes", evaluate, y, partial(draw, judged), options)
    marks = partial(draw, answers == judged)
    count_held("Pass rate", he.evaluate_correct, answers == y, marks, options)


def with_an_audit(options):
    table, y = read_table(options)
    scores = table[options.model].to_numpy()

    def draw(rng):
        sample = he.split.to_label(scores, options.labels, seed=int(rng.integers(2**31)))
        return sample.rows, {"strata": sample.strata}

    count_held("Score bands", partial(he.evaluate, scores=scores), y, draw, options)


def seconds_and_peak(arguments):
    """Of a printed report: the least time of five, and the most megabytes."""
    times = []
    for _ in range(5):
        start = process_time()
        str(he.evaluate(**arguments))
        times.append(process_time() - start)
    tracemalloc.start()
    str(he.evaluate(**arguments))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak / 1e6


def speed(_):
    print(f"{'2,000 labels':20}{'rows':>10}{'sampled':>20}{'plain':>20}{'ratio':>7}")
    for rows in (100_000, 1_000_000):
        rng = np.random.default_rng(0)
        y, scores, judged = generated(rng, rows)
        flags, shown = (scores >= 0.5).astype(int), hidden(y, rng.choice(rows, 2000, replace=False))
        listed = [None if label != label else int(label) for label in shown.tolist()]
        cases = {
            "arrays": (y, shown, {"y_pred": flags}, judged),
            "lists": (y.tolist(), listed, {"y_pred": flags.tolist()}, judged.tolist()),
            "lists with NaN": (
                y.astype(float).tolist(),
                shown.tolist(),
                {"y_pred": flags.tolist()},
                judged.tolist(),
            ),
            "scores": (y, shown, {"scores": scores}, judged),
        }
        for name, (truth, some, model, judge) in cases.items():
            sampled = seconds_and_peak({"y_true": some, "judge": judge, **model})
            plain = seconds_and_peak({"y_true": truth, **model})
            costs = (f"{seconds:8.3f} s {peak:5.1f} MB" for seconds, peak in (sampled, plain))
            print(f"{name:20}{rows:10,}", *costs, f"{sampled[0] / plain[0]:6.1f}")


def main():
    parts = {"peer": beside_ppi, "speed": speed, "judge": with_a_judge, "audit": with_an_audit}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("file", nargs="?")
    for column in ("--truth", "--model", "--judge"):
        parser.add_argument(column, metavar="COLUMN")
    parser.add_argument("--where", help="the rows to keep, as a pandas query")
    parser.add_argument("--labels", type=int, default=200)
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    given = {"audit": [options.file, options.truth, options.model]}
    given["judge"] = [*given["audit"], options.judge]
    if not all(given.get(options.part, ())):
        parser.error(f"{options.part} needs a file, and the names of its columns")
    parts[options.part](options)


if __name__ == "__main__":
    main()
