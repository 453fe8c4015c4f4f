"""Pictures of a ranking. Only here are its points thinned."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from .. import _figures as figures
from .._assessment.metric import as_counts
from .._assessment.tables import describe_rows
from .._assessment.task import loss_of, value_of
from .._stats.formulas import Pair, divide
from .._text import Chart, Plot, Series
from ..costs import Pricing
from ..counts import ConfusionCounts, Counts
from .ranks import Ranks, counts_at

# A threshold and its counts.
Step = tuple[float, Counts]
# The same, and the threshold as it is printed.
Chosen = tuple[float, Counts, str]


def outline(ranks: Ranks) -> list[Step]:
    """Enough steps to draw with, from the highest threshold."""
    if not (ranks.positives.total and ranks.negatives.total):
        return []
    return [(t, counts_at(ranks, t)) for t in ranks.some_thresholds(each=200)]


def roc_point(counts: Counts) -> Pair:
    return divide(counts.fp, counts.negatives), value_of("recall", counts)


def pr_point(counts: Counts) -> Pair:
    return value_of("recall", counts), value_of("precision", counts)


def roc_chart(steps: Sequence[Step], chosen: Chosen | None = None) -> Chart:
    curve = Series("model", [(0.0, 0.0), *(roc_point(counts) for _, counts in steps)])
    chance = Series("chance", [(0, 0), (1, 1)], True)
    marked = [Series(_caption(chosen), [roc_point(chosen[1])])] if chosen else []
    return Plot(
        "ROC curve",
        f"Recall against false alarms, {_sizes(steps)}. Chance is the diagonal.",
        "share of negatives flagged",
        "recall",
        [chance, curve, *marked],
        name="roc",
    )


def pr_chart(steps: Sequence[Step], chosen: Chosen | None = None) -> Chart:
    # Steps, as a straight line between two points would promise too much.
    stairs: list[Pair] = []
    for recall, precision in (pr_point(counts) for _, counts in steps):
        stairs += [(stairs[-1][0] if stairs else 0.0, precision), (recall, precision)]
    share = steps[0][1].positives / steps[0][1].total
    chance = Series("chance", [(0, share), (1, share)], True)
    marked = [Series(_caption(chosen), [pr_point(chosen[1])])] if chosen else []
    return Plot(
        "Precision-recall curve",
        f"Precision against recall, {_sizes(steps)}. Chance is {figures.ratio(share)}.",
        "recall",
        "precision",
        [chance, Series("model", stairs), *marked],
        name="pr",
    )


def threshold_charts(
    steps: Sequence[Step], costs: Pricing | None, chosen: Chosen | None = None
) -> list[Chart]:
    """Precision and recall, and perhaps cost, against the threshold."""
    drawn = [step for step in steps if abs(step[0]) < 1e300]
    if len(drawn) < 2:
        return []

    def plot(name: str, title: str, label: str, lines: dict[str, list[float]]) -> Chart:
        series = []
        for line, values in lines.items():
            # A value holds from its threshold down to the next score.
            edges = [*(t for t, _ in drawn), drawn[-1][0]]
            stairs = [(t, v) for v, *span in zip(values, edges, edges[1:]) for t in span]
            series.append(Series(line, stairs))
        if chosen and abs(chosen[0]) < inf:
            top = max(map(max, lines.values()))
            series.append(Series(_caption(chosen), [(chosen[0], 0), (chosen[0], top)], True))
        description = f"Measured {_sizes(steps)}."
        return Plot(f"{title} by threshold", description, "threshold", label, series, name=name)

    ratios = {n: [value_of(n, counts) for _, counts in drawn] for n in ("precision", "recall")}
    charts = [plot("threshold", "Precision and recall", "share", ratios)]
    if costs:
        totals = [loss_of(counts, costs) for _, counts in drawn]
        charts.append(plot("cost", "Cost", "total cost", {str(costs): totals}))
    return charts


def _sizes(steps: Sequence[Step]) -> str:
    return f"on {describe_rows(steps[0][1])}"


def _caption(chosen: Chosen) -> str:
    _, counts, short = chosen
    return f"at {short}: tp {figures.tally(counts.tp)}, fp {figures.tally(counts.fp)}"


def charts_of_report(
    ranks: Ranks, threshold: float | None, counts: ConfusionCounts, costs: Pricing | None
) -> list[Chart]:
    if not (steps := outline(ranks)):
        return []
    chosen = (
        None if threshold is None else (threshold, as_counts(counts), figures.threshold(threshold))
    )
    curves = roc_chart(steps, chosen), pr_chart(steps, chosen)
    return [*curves, *threshold_charts(steps, costs, chosen)]
