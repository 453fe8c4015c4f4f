"""The report on one model and one set of rows."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf, nan
from typing import TYPE_CHECKING, Any, SupportsFloat

from .._inputs.arguments import quote
from .._inputs.labels import Label
from .._metrics.count_ratios import as_counts
from .._metrics.metric import Metric
from .._render import figures
from .._render.blocks import Block, Chart, Paragraph
from .._tasks.registry import task_of
from .._tasks.tables import estimate_table, flat_counts, flat_estimate
from ..costs import Costs, Pricing
from ..errors import InputError
from ..findings import paragraphs
from ..ranking import Curve, Ranking, Sweep, charts
from ..ranking.decision_curve import DecisionCurve, decision_curve_of
from ..ranking.gains import SHARES, Gains, gains_of
from ..segments import Segments
from ..segments.segments import segments_of
from . import damage, prose, sections, storage
from .change import Change, change_of
from .result import Result

if TYPE_CHECKING:
    from ..comparison import Comparison

_EXTRAS = ("ranked_by", "comparison", "short_threshold", "decided_by")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(Result):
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
        setting = {"threshold": self.threshold, "looks": self.looks, "tried": self.tried}
        return storage.dump(self, "report", **setting, **self._extras())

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
        with open(os.path.expanduser(path), "rb") as file:
            try:
                data = json.load(file)
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"path is {os.fspath(path)!r}, which holds no JSON or is damaged ({error}). "
                    'Give a file that was saved as report.save("name.json").'
                ) from error
        return cls.from_dict(data)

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
        try:
            damage.check_depth(data)
            if _is_report(data):
                return cls._opened(storage.brought_up_to_date(data))
        except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
            raise InputError(
                f"data is a damaged report ({error!r:.200}). Restore the file, or evaluate again."
            ) from error
        found = [data.get(key) for key in ("format", "kind")] if isinstance(data, Mapping) else data
        raise InputError(
            f"data is no report of format 1 to {storage.FORMAT} (found {quote(found)}). Pass "
            "what json.load reads from a saved report; for a newer format, upgrade honesteval."
        )

    @classmethod
    def _opened(cls, data: Mapping[str, Any]) -> Report:
        damage.check_shape(data)
        report = cls(
            **vars(storage.load(data)),
            threshold=None if data["threshold"] is None else float(data["threshold"]),
            looks=data["looks"],
            tried=data["tried"],
            stored_methods=tuple(data["methods"]),
            models=tuple(data["models"].items()),
            stored={key: deepcopy(data[key]) for key in _EXTRAS if key in data},
        )
        # Parts that do not fit together fail here, and not when the report is first used.
        report._blocks(), report._lead(), report._further_figures(), report.to_dict()
        return report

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
        make_report = partial(Report, threshold=self.threshold)
        return segments_of(self, column, make_report, metrics, against)

    def since(self, earlier: Result) -> Change:
        """What has changed since a report on other rows, such as the one saved at release.

        For two models on the same rows, use `compare_results`, which is more precise.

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
        return change_of(self, earlier)

    def _ranking(self, purpose: str) -> Ranking:
        evidence = self.estimates.evidence
        ranks = evidence.sole_ranks(purpose)
        negative = evidence.parts[0].classes.negative if evidence.parts else None
        return Ranking(positive=self.positive, negative=negative, ranks=ranks)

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
        self, thresholds: Iterable[SupportsFloat] | None = None, *, costs: Pricing | None = None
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
        if isinstance(costs, Costs) and costs.is_by_row:
            raise InputError(
                "costs has a price for each row, which must be given with the rows. Pass it to "
                "evaluate, and call sweep with no costs."
            )
        found = self._ranking("A sweep").sweep(thresholds, costs=costs)
        return self._derived(found if costs else replace(found, costs=self.costs))

    def gains(self, shares: Iterable[float] = SHARES) -> Gains:
        """What reviewing each share of the rows, from the highest score, would find.

        Args:
            shares: The budgets, as shares of the rows.

        Returns:
            `Gains`, with this report's weights, prevalence and groups.

        >>> import honesteval as he
        >>> he.evaluate([0, 1], scores=[0.2, 0.7]).gains([0.5])[0].lift.value
        2.0
        """
        found = gains_of(self.estimates.evidence, shares, self.level)
        return self._derived(found)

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
        found = decision_curve_of(self.estimates.evidence, thresholds, self.level)
        return self._derived(found)

    def to_records(self) -> list[dict[str, Any]]:
        """The estimates, for a data frame or a CSV file.

        Returns:
            One flat dict for each metric, with its counts; then those of each class.

        >>> import honesteval as he
        >>> he.evaluate([1, 0], [1, 1]).to_records()[0]["metric"]
        'accuracy'
        """
        whole, classes = flat_counts(self.counts), self.estimates.task.classes(self.counts)
        blank = {name: None for own in list(classes.values())[:1] for name in flat_counts(own)}
        rows = [(None, name, own, blank | whole) for name, own in self.items()]
        return [
            {
                "model": self.name,
                "class": label,
                "metric": name,
                **flat_estimate(own),
                **whole,
                **counts,
            }
            for label, name, own, counts in (
                *rows,
                *(
                    (str(label), name, own[name], flat_counts(classes[label]))
                    for label, own in self.per_class.items()
                    for name in storage.CLASS_METRICS
                ),
            )
        ]

    def _further_figures(self) -> dict[str, float]:
        flat = super()._further_figures()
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
            sentences.append(
                f"In the same look, it was compared row by row with {compared['reference']}. "
                f"{compared['sentence']}"
            )
        return sentences + (list(self.comparison.difference_methods) if self.comparison else [])

    def _lead(self) -> list[Block]:
        if not (compared := self._extras().get("comparison")):
            return super()._lead()
        answer = prose.against_champion(
            compared, compared.get("title") or self.estimates.metric(compared["metric"]).title
        )
        return [*super()._lead(), Paragraph(answer)]

    def _blocks(self) -> list[Block]:
        estimates = [(metric, self[metric.name]) for metric in sections.printed_metrics(self)]
        blocks = sections.opening(self, self._setting())
        if compared := self._extras().get("comparison"):
            blocks.append(Paragraph(compared["sentence"]))
            blocks += paragraphs(prose.warnings_on_champion(compared))
        return [*blocks, estimate_table(estimates, self.counts), *sections.closing(self)]

    def _charts(self) -> list[Chart]:
        drawn = [*sections.baseline_charts(self), *task_of(self.counts).charts(self.counts)]
        folds = self.estimates.evidence.ranks
        steps = charts.outline(folds[0]) if len(folds) == 1 else []
        if steps:
            cut = self.threshold
            chosen = None if cut is None else (cut, as_counts(self.counts), figures.threshold(cut))
            drawn += [charts.roc_chart(steps, chosen), charts.pr_chart(steps, chosen)]
            drawn += charts.threshold_charts(steps, self.costs, chosen)
        return drawn


def _is_report(data: object) -> bool:
    formats = range(1, storage.FORMAT + 1)
    return (
        isinstance(data, Mapping) and data.get("kind") == "report" and data.get("format") in formats
    )
