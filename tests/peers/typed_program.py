"""Uses each public call with exact types. `test_types.py` runs it, and has mypy check it."""

from random import Random

import honesteval as he
from honesteval import baselines, checks, metrics, split

draw = Random(0).random
y = [int(draw() < 0.3) for _ in range(400)]
p = [(draw() + 0.8 * true) / 1.8 for true in y]
flags, X = [int(own >= 0.5) for own in p], [[own, draw()] for own in p]
days, costs = list(range(400)), he.Costs(fn=10, fp=1)

counts: he.Counts = he.count(y, flags)
matrix: he.ConfusionMatrix = he.confusion_matrix(y, flags)
figures: list[float] = [
    metrics.f1(matrix, average="macro"),
    metrics.kappa(counts, weighting="linear"),
    metrics.fbeta(counts, 2),
    metrics.cost(counts, costs),
    *(own(counts) for own in (metrics.accuracy, metrics.balanced_accuracy, metrics.mcc)),
    *(own(counts) for own in (metrics.precision, metrics.recall, metrics.specificity, metrics.npv)),
    *(own(counts) for own in (metrics.youden, metrics.lr_positive, metrics.lr_negative)),
]

ranking: he.Ranking = he.rank(y, p)
curves: list[he.Curve] = [ranking.roc_curve(), ranking.pr_curve(), ranking.decision_curve()]
sweep: he.Sweep = ranking.sweep(costs=costs)
chosen: he.Threshold = he.choose_threshold(y[:200], p[:200], he.MinSpecificity(0.5, 0.9))
cheapest: list[object] = he.Costs(fn=[10] * 400, fp=1).cheapest(p)
routed = he.CostMatrix({(1, 0): 5}, other=1).cheapest([[0.5, 0.5]], labels=[0, 1])

report: he.Report = he.evaluate(y, flags, scores=p, costs=costs, invalid="wrong", method="delong")
later: he.Report = he.evaluate(y[200:], scores=p[200:], threshold=chosen, costs=costs)
estimates: list[he.Estimate] = [
    report["recall"],
    report[metrics.PartialAUC(0.1)],
    report[metrics.Average("f1", "macro")],
    he.evaluate_counts(counts)["f1"],
    he.evaluate_correct(flags, chance=0.25)["accuracy"],
    he.evaluate_multilabel([{"a"}, {"a", "b"}], [{"a"}, {"b"}])["micro_f1"],
    report.calibration()["brier"],
    report.gains([0.1])[0].lift,
    report.select("recall")["recall"],
    report.by([day % 2 for day in days], metrics=["cost"], against=0).gap("recall"),
    later.since(he.Report.from_dict(report.to_dict()))["recall"],
]
surest: he.MostConfident = report.most_confident([0.5])
gate: he.Gate = report.passes(recall=0.5, allow=["overfit"])
flat: dict[str, float] = report.to_flat()

comparison: he.Comparison = he.compare(y, {"new": y, "old": flags})
check: he.ReleaseCheck = comparison.no_worse("new", by=0.01)
plan: he.Plan = he.rows_needed(comparison, by=0.01)
seeds: he.SeedMean = he.over_seeds([he.evaluate(y, own) for own in (flags, y)])
mean: he.DatasetMean = he.over_datasets({"first": report, "second": later})
winner: str | None = he.compare_results({"a": report, "b": report}).winner
latex: str = he.table({"a": report, "b": report}, metrics=["f1"], percent=True).to_latex()

parts: he.Split = split.holdout(y, validation=0.2)
splits: list[he.Split | he.Folds] = [split.by_time(days), split.time_folds(days), split.kfold(y)]
copies: list[int] = checks.overlap(split.take(X, parts.train), split.take(X, parts.test))
folds: he.CrossValidation = he.cross_validate(baselines.OneRule(), X, y, folds=3)
study = he.Study(X, y, parts=parts, goal=he.MaxFlagged(0.4))
for rule in (baselines.Majority(), baselines.AlwaysOne(), baselines.Random(), baselines.OneRule()):
    study.add(repr(rule), rule)
best: he.FittedModel = study.best
audit: he.Audit = study.audit()
merit: float = he.scorer(he.MinPrecision(0.5))(best.model, X, y)
page: he.Document = he.document("Review", study, study.test(), folds, gate, "A paragraph.")
text: str = page.to_html() + report.to_markdown() + comparison.methods()

sample: he.RowsToLabel = split.to_label([day % 2 for day in days], 20)
labelled = [label if row in sample.rows else None for row, label in enumerate(y)]
rate: he.Estimate = he.evaluate(labelled, flags, strata=sample.strata)["positive_share"]
is_worse: bool = bool(he.monitor(report, {"March": later}).worse)
fixed: int = len(comparison.changes().fixed)
positions: list[int] = [wrong.position for wrong in report.errors()]
final: he.FittedModel = study.refit()
