"""Twenty customers, of whom two left. Which rule is cheapest, and can we be sure?"""

from textwrap import fill

import honesteval as he

scores = [0.10, 0.15, 0.20, 0.22, 0.25, 0.30, 0.31, 0.35, 0.40, 0.44]
scores += [0.48, 0.52, 0.55, 0.58, 0.61, 0.65, 0.70, 0.72, 0.88, 0.91]
left = [score in (0.70, 0.88) for score in scores]
costs = he.Costs(fn=10, fp=1)

ranking = he.rank(left, scores)
sweep = ranking.sweep([0.60, 0.70], costs=costs)
best = min(sweep, key=lambda row: he.metrics.cost(row.counts, costs))
report = he.evaluate_counts(best.counts, costs=costs)
rules = {name: he.metrics.cost(counts, costs) for name, counts in report.baselines.items()}

cheapest = (
    f"The cheapest on these rows is score >= {best.threshold:.2f}, at a cost of "
    f"{he.metrics.cost(best.counts, costs):g}, against {rules['majority']:g} for majority and "
    f"{rules['always-1']:g} for always-1."
)
doubt = (
    f"Two positives cannot prove it. Recall is {report['recall']}, and one more miss would "
    f"add {costs.fn} to the cost. Even with the threshold picked in its favour:"
)
print(sweep, fill(cheapest, 79), fill(doubt, 79), fill(str(report.verdict), 79), sep="\n\n")
