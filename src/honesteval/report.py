"""The report on one model and one set of rows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import inf, nan
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeVar

from . import _figures as figures
from ._assessment.assess import Assessment
from ._assessment.estimates import Estimates
from ._assessment.metric import Metric
from ._assessment.tables import (
    describe_rows,
    describe_weights,
    estimate_table,
    flat_counts,
    scoreboard,
)
from ._assessment.task import task_of
from ._figures import amount, counted
from ._folders import needs
from ._inputs.arguments import quote
from ._inputs.labels import Label
from ._text import Block, Chart, Heading, Paragraph
from .costs import Costs, Pricing
from .errors import InputError
from .findings import Finding, inherited, only_warnings, paragraphs
from .intervals import Estimate
from .result import Measured, flat_estimate

if TYPE_CHECKING:
    from .analyses.change import Change
    from .analyses.comparison import Comparison
    from .analyses.gate import Gate
    from .analyses.segments import Segments
    from .analyses.weak_spots import WeakSpots
    from .analyses.wrong_rows import Errors
    from .scores.calibration import Calibration
    from .scores.curves import Curve, DecisionCurve, Sweep
    from .scores.gains import Gains, MostConfident, TopK
    from .scores.prices import CostMatrix
    from .scores.ranking import Ranking


CLASS_METRICS = ("precision", "recall", "f1")

_Derived = TypeVar("_Derived", bound=Any)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Measured, Assessment):
    """Index it by a metric's name for an `Estimate`; iterate it for the names."""

    # The sentences on its methods that it was stored with, if any.
    stored_methods: tuple[str, ...] = ()
    # Each model that this library fitted for it, with its `repr`.
    models: tuple[tuple[str, str], ...] = ()

    def _counts(self) -> dict[str, float]:
        return flat_counts(self.counts)

    def _selected(self, asked: Mapping[str, Any]) -> tuple[list[Block], list[str]]:
        from ._assessment.methods import method_sentences, on_design

        metrics = []
        for key, name in asked.items():  # each is printed under the name that was asked for
            metric = self.estimates.metric(name)
            title = key.upper() if len(key) < 4 else key
            metrics.append(metric if key == metric.name else metric.titled(title))
        blocks: list[Block] = [
            Heading(f"{self.name}: {describe_rows(self.counts)}"),
            *paragraphs(self.findings, only="warning"),
            estimate_table(zip(metrics, map(self.estimates.measure, metrics)), self.counts),
            *map(Paragraph, describe_weights(self.counts)),
            *map(Paragraph, on_design(self)),
            *paragraphs(on_metrics(self, metrics), only="note"),
        ]
        return blocks, method_sentences(self, self._setting(), metrics, is_selection=True)

    def passes(
        self,
        bars: Mapping[Any, float] | None = None,
        /,
        *,
        allow: Iterable[str] = (),
        **named_bars: float,
    ) -> Gate:
        """The release gate, for `assert report.passes(recall=0.8)`.

        It passes only if skill is shown, no warning stands but the allowed ones, and every bar
        is met. Where costs were given, the model must also beat the baselines. A limit that the
        threshold was tuned for, such as `MinRecall`, must not be broken beyond chance. Where
        there is no trivial rule, as in `evaluate_correct` without `chance`, the bars decide.

        Args:
            bars: Bars by metric, for those that have no name to use as a keyword.
            allow: The codes of warnings that you have looked into and accept, such as "overfit".
                "goal-missed" accepts a broken limit.
            **named_bars: The worst value that each metric may have. The bad end of its interval
                must reach it: the upper end for a cost or a loss, and else the lower.

        Returns:
            A `Gate`, which is true or false and prints its reasons.

        >>> import honesteval as he
        >>> report = he.evaluate_counts(he.Counts(tp=80, fp=40, fn=20, tn=860))
        >>> bool(report.passes(recall=0.7)), report.passes(recall=0.8).failed
        (True, ('recall',))
        """
        needs("analyses")
        from .analyses.gate import gate_of, read_bars

        return gate_of(self, read_bars(bars, named_bars), allow)

    def errors(self) -> Errors:
        """The rows that are wrong: the dearest first, or without prices the most confident.

        Returns:
            `Errors`, whose rows have `.position`, `.truth`, `.prediction`, `.score` and `.cost`.
            Positions are in the y that was given, also after a study or folds.

        >>> import honesteval as he
        >>> he.evaluate([1, 0, 1, 0], scores=[0.4, 0.2, 0.1, 0.7]).errors().positions
        [2, 3, 0]
        """
        needs("analyses")
        from .analyses.wrong_rows import errors_of

        return errors_of(self, getattr(self, "threshold", None))

    def weak_spots(self, X: Any) -> WeakSpots[Report]:
        """Search every column of a table for segments where the model does worse than elsewhere.

        Args:
            X: A frame, an array, rows, or a dict of columns, as long as the y that was given.
                It may hold columns that the model never saw.

        Returns:
            `WeakSpots`, keyed by (column, value). One correction covers all the columns.

        >>> import honesteval as he
        >>> report = he.evaluate([1] * 40 + [0] * 40, [1] * 20 + [0] * 60)
        >>> report.weak_spots({"app": (["old"] * 20 + ["new"] * 20) * 2}).differs
        ((('app', 'new'), 'recall'),)
        """
        needs("analyses")
        from .analyses.weak_spots import weak_spots_of

        return weak_spots_of(self, X, partial(Report, threshold=getattr(self, "threshold", None)))

    def most_confident(
        self, shares: Iterable[float] = (0.25, 0.5, 0.75, 0.9, 1.0)
    ) -> MostConfident:
        """Accuracy on the rows that the model is surest of, for sending the others to a person.

        Rows are ordered by the probability that the scores give to the model's own answer.

        Args:
            shares: The shares of the rows (of their weight, if weighted) for the model to keep.

        Returns:
            A `MostConfident`, whose lines have `.share`, `.threshold` and `.accuracy`.

        >>> import honesteval as he
        >>> report = he.evaluate([1, 0, 1, 0], scores=[0.9, 0.2, 0.4, 0.45])
        >>> [(top.threshold, top.accuracy.value) for top in report.most_confident([0.5, 1])]
        [(0.8, 1.0), (0.55, 0.75)]
        """
        needs("scores")
        from .scores.gains import most_confident_of

        return self._derived(most_confident_of(self.estimates.evidence, shares, self.level))

    def _derived(self, found: _Derived) -> _Derived:
        """What was worked out from this result, with its model's name and its warnings."""
        return replace(found, name=self.name, findings=inherited(self.findings))

    def _figures(self) -> dict[str, float]:
        return {
            "rows": self.counts.rows.total,
            **flat_counts(self.counts),
            "has_skill": self.verdict.has_skill,
            "beats_baselines": self.verdict.beats_baselines,
            "warnings": len(only_warnings(self.findings)),
        }

    def _methods(self) -> list[str]:
        from ._assessment.methods import method_sentences

        if self.stored_methods:
            return list(self.stored_methods)
        metrics = map(self.estimates.metric, self)
        opening = method_sentences(self, self._setting(), metrics, is_selection=False)
        return [*opening, *self._test_sentences()]

    def _test_sentences(self) -> list[str]:
        if self.estimates.is_stored:
            return []
        return self.estimates.evidence.design.claim_sentences(self.estimates.evidence, self.costs)

    def _setting(self) -> list[str]:
        """Sentences on how the rows were answered."""
        evidence = self.estimates.evidence
        pooled = f"Counts are summed over {counted(len(evidence.parts), 'fold')}"
        if evidence.repeats != 1:
            pooled += f" and divided by {amount(evidence.repeats)} repeats"
        return [f"{pooled}."] if evidence.is_folds else []

    def _lead(self) -> list[Block]:
        from .formats.plain_words import lead

        return lead(self)

    def _bad_news(self) -> Iterator[str]:
        return shortfalls(self)

    def _models(self) -> Iterable[tuple[str, str]]:
        return self.models

    def calibration(self) -> Calibration:
        """Can the scores be read as probabilities?

        Returns:
            A `Calibration`, with this result's weights, prevalence and groups.

        >>> import honesteval as he
        >>> round(he.evaluate([0, 1], scores=[0.2, 0.6]).calibration()["brier"], 3)
        0.1
        """
        if self.counts.is_estimated:
            raise InputError(
                "Calibration cannot allow for sampled labels. Read 'brier' and 'log_loss' from "
                "this report, or evaluate a plain random sample on its own and calibrate that."
            )
        needs("scores")
        from .scores.calibration import calibrate

        return self._derived(calibrate(self.estimates.evidence, self.level))

    def top_k(self, k: int) -> TopK:
        """How often the true class is among a row's k highest scores.

        Args:
            k: How many answers a row may have. It must be under the number of classes.

        Returns:
            A `TopK`, which is an `Estimate` with its baseline.

        >>> import honesteval as he
        >>> scores = [[0.5, 0.4, 0.1], [0.5, 0.4, 0.1], [0.1, 0.2, 0.7]]
        >>> he.evaluate([0, 1, 2], scores=scores).top_k(2).value
        1.0
        """
        needs("scores")
        from .scores.gains import top_k_of

        return top_k_of(self.estimates, self.train or self.counts, k)

    @property
    def prevalence(self) -> float | None:
        return self.estimates.evidence.prevalence

    @property
    def per_class(self) -> Mapping[Label, Estimates]:
        """Above two classes, each label's own metrics against the rest."""
        return dict(self._per_class)

    @cached_property
    def _per_class(self) -> dict[Label, Estimates]:
        return self.estimates.of_classes()

    def _key(self) -> tuple[object, ...]:
        import json  # slow to import

        return (json.dumps(self.to_dict(), sort_keys=True),)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(Evaluation):
    """What `evaluate` and `Study.test` return. It maps each metric's name to an `Estimate`.

    Attributes:
        name: The model's name.
        verdict: The `Verdict` on skill and on the baselines.
        findings: Each `Finding`, with the warnings first.
        counts: The confusion counts.
        train: Those on the training rows, or None.
        baselines: Each trivial rule's counts, by its name.
        per_class: Above two classes, each label's own estimates against the rest.
        positive: The positive label, or None.
        threshold: Where the scores were cut, or None.
        costs: The prices of errors, or None. Of a column, only the mean is kept.
        level: The confidence level of the intervals.
        prevalence: The share of positives that the rows were reweighted to, or None.
        invalid: How many answers were no class, and count as wrong.
        looks: From a `Study`, the distinct looks at the test rows so far; else None.
        tried: From a `Study`, how many models were added; else None.
        comparison: From `Study.test(against=)`, the `Comparison` with that model; else None.
    """

    threshold: float | None = None
    looks: int | None = None
    tried: int | None = None
    comparison: Comparison | None = None
    # What JSON keeps of the comparison, the threshold's shortest spelling and a study's choices.
    stored: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the curves, as strict JSON. `from_dict` reads it back.

        Returns:
            A dict that holds no rows.

        >>> import honesteval as he
        >>> he.evaluate([1, 0], [1, 1]).to_dict()["counts"]
        {'tp': 1, 'fp': 1, 'fn': 0, 'tn': 0}
        """
        from ._storage import dump

        setting = {"threshold": self.threshold, "looks": self.looks, "tried": self.tried}
        return dump(self, "report", **setting, **self._extras())

    def _extras(self) -> dict[str, Any]:
        extras = dict(self.stored)
        if self.comparison:
            extras["comparison"] = self.comparison.to_dict()
        if self.threshold is not None and self.estimates.evidence.ranks:
            extras["short_threshold"] = figures.threshold(self.threshold)
        return extras

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Report:
        """Open a report that `save` wrote as JSON, in this release or an earlier one.

        Args:
            path: The file.

        Returns:
            The report with its stored figures. It holds no rows.
        """
        needs("formats")
        from .formats.reopening import read_json

        return cls.from_dict(read_json(path))

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Report:
        """Open a stored report, as `json.load` gives it.

        Args:
            data: What `to_dict` gave, in this release or an earlier one.

        Returns:
            A `Report` with the stored figures. What needs the rows, such as `by`, is refused.

        >>> import honesteval as he
        >>> he.Report.from_dict(he.evaluate([1, 0], [1, 1]).to_dict())["precision"].value
        0.5
        """
        needs("formats")
        from .formats.reopening import reopened

        return reopened(data)

    def by(
        self, column: Any, *, metrics: Iterable[str | Metric] | None = None, against: Label = None
    ) -> Segments[Report]:
        """This report for each value of a column, such as a region. It spends no look.

        Args:
            column: Each row's segment. After a `Study`, it is as long as the y that was given.
            metrics: The metrics to show and test. By default, the main ones and any cost are
                shown, and only those that do not move with the class shares are tested.
            against: The segment that each other is set against. By default, the rest of the rows.

        Returns:
            `Segments`, which holds a `Report` for each and says which differ beyond chance.

        >>> import honesteval as he
        >>> report = he.evaluate([1] * 40 + [0] * 40, [1] * 20 + [0] * 60)
        >>> report.by((["old"] * 20 + ["new"] * 20) * 2, against="old").differs
        (('new', 'recall'),)
        """
        needs("analyses")
        from .analyses.segments import segments_of

        make_report = partial(Report, threshold=self.threshold)
        return segments_of(self, column, make_report, metrics, against)

    def since(self, earlier: Evaluation) -> Change:
        """What has changed since a report on other rows, such as the one saved at release.

        It is for one look: to check again and again, use `monitor`. For two models on the same
        rows, use `compare_results`, which is more precise.

        Args:
            earlier: A report or a cross-validation with the same classes and level. Cost is judged
                at its class shares and its prices. Either side may have been opened from JSON.

        Returns:
            A `Change`, with now minus then for each metric. Its `worse` names those that are
            shown to have worsened, among the metrics that do not move with the class shares.

        >>> import honesteval as he
        >>> release = he.evaluate_counts(he.Counts(tp=80, fp=40, fn=20, tn=860))
        >>> change = he.evaluate_counts(he.Counts(tp=55, fp=38, fn=45, tn=862)).since(release)
        >>> change.worse, round(change["recall"].value, 2)
        (('recall',), -0.25)
        """
        needs("analyses")
        from .analyses.change import change_of

        return change_of(self, earlier)

    def _ranking(self, purpose: str) -> Ranking:
        needs("scores")
        from .scores.ranking import Ranking
        from .scores.scored_rows import sole_ranks

        ranks = sole_ranks(self.estimates.evidence, purpose)
        return Ranking(positive=self.positive, negative=self.negative, ranks=ranks)

    def roc_curve(self) -> Curve:
        """The ROC curve of this report's scores, with its weights.

        Returns:
            A `Curve` of recall (y) against the share of negatives flagged (x), from (0, 0).

        >>> import honesteval as he
        >>> [(p.x, p.y) for p in he.evaluate([0, 1], scores=[0.2, 0.7]).roc_curve()]
        [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0)]
        """
        return self._derived(self._ranking("A ROC curve").roc_curve())

    def pr_curve(self) -> Curve:
        """The precision-recall curve of this report's scores, with its weights and prevalence.

        Returns:
            A `Curve` of precision (y) against recall (x), with a point for each distinct score.

        >>> import honesteval as he
        >>> [(p.x, p.y) for p in he.evaluate([0, 1], scores=[0.2, 0.7]).pr_curve()]
        [(1.0, 1.0), (1.0, 0.5)]
        """
        return self._derived(self._ranking("A precision-recall curve").pr_curve())

    def sweep(
        self,
        thresholds: Iterable[SupportsFloat] | None = None,
        *,
        costs: Costs | CostMatrix | None = None,
    ) -> Sweep:
        """The counts at other thresholds. One picked from them is tuned on these rows.

        Args:
            thresholds: Where to cut the scores. By default, at every distinct score.
            costs: One price for each kind of error. By default, this report's prices, which may
                be a column.

        Returns:
            A `Sweep`, with this report's weights and prevalence.

        >>> import honesteval as he
        >>> he.evaluate([0, 1], scores=[0.2, 0.7]).sweep([0.1])[0].counts
        Counts(tp=1, fp=1, fn=0, tn=0)
        """
        if isinstance(costs, Pricing) and costs.is_by_row:
            raise InputError(
                "costs has a price for each row, which must be given with the rows. Pass it to "
                "evaluate, and call sweep with no costs."
            )
        found = self._ranking("A sweep").sweep(thresholds, costs=costs)
        return self._derived(found if costs else replace(found, costs=self.costs))

    def gains(self, shares: Iterable[float] = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)) -> Gains:
        """What reviewing each share of the rows, from the highest score, would find.

        Args:
            shares: The budgets, as shares of the rows.

        Returns:
            `Gains`, with this report's weights, prevalence and groups.

        >>> import honesteval as he
        >>> he.evaluate([0, 1], scores=[0.2, 0.7]).gains([0.5])[0].lift.value
        2.0
        """
        needs("scores")
        from .scores.gains import gains_of

        return self._derived(gains_of(self.estimates.evidence, shares, self.level))

    def decision_curve(self, thresholds: Iterable[float] | None = None) -> DecisionCurve:
        """Net benefit at each ratio of costs, beside flagging everybody and nobody.

        Args:
            thresholds: Probabilities from 0 up to 1. By default, 0.01 to 0.99 in steps of 0.01.

        Returns:
            A `DecisionCurve`, with this report's weights, prevalence and groups.

        >>> import honesteval as he
        >>> he.evaluate([0, 1], scores=[0.2, 0.7]).decision_curve([0.5])[0].y
        0.5
        """
        needs("scores")
        from .scores.curves import decision_curve_of

        return self._derived(decision_curve_of(self.estimates.evidence, thresholds, self.level))

    def to_records(self) -> list[dict[str, Any]]:
        """The estimates, for a data frame or a CSV file.

        Returns:
            One flat dict for each metric, with its counts; then those of each class.

        >>> import honesteval as he
        >>> he.evaluate([1, 0], [1, 1]).to_records()[0]["metric"]
        'accuracy'
        """
        whole, classes = flat_counts(self.counts), self.estimates.task.classes(self.counts)
        # Every record has the same keys, so the report's own leave a class's counts blank.
        blank = dict.fromkeys(flat_counts(next(iter(classes.values()))) if classes else ())

        def record(label: str | None, name: str, estimate: Estimate) -> dict[str, Any]:
            opening = {"model": self.name, "class": label, "metric": name}
            return opening | flat_estimate(estimate) | whole

        return [record(None, *item) | blank | whole for item in self.items()] + [
            record(str(label), name, estimates[name]) | flat_counts(classes[label])
            for label, estimates in self.per_class.items()
            for name in CLASS_METRICS
        ]

    def _figures(self) -> dict[str, float]:
        flat = super()._figures()
        if self.threshold is not None:
            flat["threshold"] = self.threshold
        compared = self._extras().get("comparison", {})
        for gap in compared.get("differences", {}).values():
            for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high")):
                flat[f"difference{suffix}"] = nan if gap[end] is None else float(gap[end])
        return flat

    def _setting(self) -> list[str]:
        setting, extras = super()._setting(), self._extras()
        if self.threshold == inf:
            setting.append("The threshold is inf: no row is flagged.")
        elif self.threshold is not None:
            cut = extras.get("short_threshold", self.threshold)
            setting.append(f"Rows are flagged where score >= {cut}.")
        if "decided_by" in extras:
            setting.append("Each row gets the answer of least expected cost.")
        if "ranked_by" in extras:
            setting.append(f"Models were ranked by {extras['ranked_by']}.")
        if self.tried and self.looks:
            setting.append(
                f"{figures.counted(self.tried, 'model')} tried on validation; "
                f"{figures.counted(self.looks, 'look')} at the test rows."
            )
        return setting

    def _test_sentences(self) -> list[str]:
        sentences = super()._test_sentences()
        if compared := self._extras().get("comparison"):
            rival = compared["reference"]
            sentences.append(f"In the same look, it was compared row by row with {rival}.")
        return sentences + (list(self.comparison.difference_methods) if self.comparison else [])

    def _lead(self) -> list[Block]:
        from .formats.plain_words import against_champion

        if not (compared := self._extras().get("comparison")):
            return super()._lead()
        title = compared.get("title") or self.estimates.metric(compared["metric"]).title
        return [*super()._lead(), Paragraph(against_champion(compared, title))]

    def _bad_news(self) -> Iterator[str]:
        yield from super()._bad_news()
        compared = self._extras().get("comparison")
        if compared and compared["winner"] == compared["reference"]:
            yield f"The model is shown to be worse than {compared['reference']}."
        yield from compared.get("worse_classes", ()) if compared else ()

    def _blocks(self) -> list[Block]:
        estimates = [(metric, self[metric.name]) for metric in printed_metrics(self)]
        blocks = opening(self, self._setting())
        if compared := self._extras().get("comparison"):
            blocks.append(Paragraph(compared["sentence"]))
            blocks += paragraphs(warnings_on_champion(compared))
        return [*blocks, estimate_table(estimates, self.counts), *closing(self)]

    def _charts(self) -> list[Chart]:
        from .formats.drawing import baseline_charts
        from .formats.matrix_chart import count_charts

        drawn = [*baseline_charts(self), *count_charts(self.counts)]
        if len(folds := self.estimates.evidence.ranks) == 1:
            from .scores.curves import charts_of_report

            drawn += charts_of_report(folds[0], self.threshold, self.counts, self.costs)
        return drawn


def printed_metrics(result: Evaluation) -> list[Metric]:
    """The task's choice of count metrics, then those that need costs or scores."""
    task = task_of(result.counts)
    unprinted = {metric.name for metric in task.count_metrics}
    names = [*task.printed, *(name for name in result if name not in unprinted)]
    return list(map(result.estimates.metric, names))


def opening(result: Evaluation, setting: Sequence[str]) -> list[Block]:
    """Who was judged on what, the verdict and warnings, then the counts."""
    title = f"{result.name}: {describe_rows(result.counts)}"
    if result.positive is not None:
        title += f", positive label {quote(result.positive)}"
    rules = result.baselines.standings() if result.is_judged else []
    setting = [*setting, *describe_weights(result.counts)]
    if result.costs:
        setting = [*setting, f"Here {result.costs}."]
    return [
        Heading(title),
        *([Paragraph(result.verdict.sentence)] if result.is_judged else []),
        *paragraphs(result.findings, only="warning"),
        scoreboard([*rules, (result.name, result.counts)], result.costs),
        *([Paragraph(" ".join(setting))] if setting else []),
    ]


def closing(result: Evaluation) -> list[Block]:
    """The classes, the train/test gap and the notes."""
    blocks = result.estimates.task.class_tables(result.counts, result.per_class)
    if result.train is not None:
        from ._assessment.training import gap_table

        blocks.append(gap_table(result.train, result.counts))
    return blocks + paragraphs(result.findings, only="note")


_REMARKS = {
    "average_precision": ("few-negatives", "one-class-folds"),
    "roc_auc": ("one-class-folds",),
}


def on_metrics(result: Assessment, metrics: Iterable[Metric]) -> list[Finding]:
    """What a reader must know of these metrics, wherever their figures go."""
    codes = {code for metric in metrics for code in _REMARKS.get(metric.name, ())}
    return [finding for finding in result.findings if finding.code in codes]


def shortfalls(result: Assessment) -> Iterator[str]:
    """What would fail the gate, apart from warnings and bars."""
    verdict, estimates = result.verdict, result.estimates
    if not (result.is_judged and estimates.task.has_trivial_rules(result.counts)):
        return
    if not verdict.has_skill:
        yield "The model's answers are not shown to be better than guessing."
    elif result.costs and not verdict.beats_baselines:
        yield "The model is not shown to cost less than the best trivial rule."
    if estimates.settings.goal and estimates.settings.goal.breach(estimates):
        yield "The model is shown to break the limit that was set for it."


def warnings_on_champion(compared: Mapping[str, Any]) -> list[Finding]:
    found, champion = [Finding(**stored) for stored in compared["findings"]], compared["reference"]
    owners = compared["finding_models"]
    return [f for f, owner in zip(found, owners) if f.severity == "warning" and owner == champion]
