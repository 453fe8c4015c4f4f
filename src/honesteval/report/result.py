"""What a report and a cross-validation both hold."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from .._inference.assess import Assessment
from .._inference.estimates import Estimates, IndexedByMetric
from .._inference.top_k import top_k_of
from .._inputs.labels import Label
from .._metrics.metric import Metric
from .._numerics.equality import Value
from .._render.blocks import Block, Heading, Paragraph
from .._render.figures import amount, counted
from .._render.shown import Shown
from .._tasks.tables import describe_rows, describe_weights, estimate_table, flat_counts
from ..calibration import Calibration
from ..calibration.calibration import calibrate
from ..findings import inherited, paragraphs
from ..intervals import HasMethods, TopK
from ..ranking.most_confident import CONFIDENT_SHARES, MostConfident, most_confident_of
from ..selection import Selection, select
from . import prose
from .gate import Gate, gate_of, read_bars

_Derived = TypeVar("_Derived", bound=Any)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Shown, Value, Assessment, IndexedByMetric, HasMethods):
    """Index it by a metric's name for an `Estimate`; iterate it for the names."""

    # The sentences on its methods that it was stored with, if any.
    stored_methods: tuple[str, ...] = ()
    # Each model that this library fitted for it, with its `repr`.
    models: tuple[tuple[str, str], ...] = ()

    def select(self, *names: str | Metric) -> Selection:
        """Make a table of some metrics.

        Args:
            *names: One or more metrics, each as a name or an object.

        Returns:
            A `Selection`, which keeps the warnings, and prints and saves in every format.

        >>> import honesteval as he
        >>> list(he.evaluate([1, 1, 0], [1, 0, 0]).select("sensitivity", "npv"))
        ['sensitivity', 'npv']
        """
        metrics = {getattr(n, "name", str(n)): self.estimates.metric(n) for n in names or [None]}
        # Each is printed under the name that was asked for.
        titled = [
            own if key == own.name else own.titled(key.upper() if len(key) < 4 else key)
            for key, own in metrics.items()
        ]
        chosen = dict(zip(metrics, map(self.estimates.measure, titled)))
        blocks: list[Block] = [
            Heading(f"{self.name}: {describe_rows(self.counts)}"),
            *paragraphs(self.findings, only="warning"),
            estimate_table(zip(titled, chosen.values()), self.counts),
            *map(Paragraph, describe_weights(self.counts)),
            *map(Paragraph, prose.on_design(self)),
            *paragraphs(prose.on_metrics(self, titled), only="note"),
        ]
        sentences, counts = (
            self._method_sentences(titled, is_selection=True),
            flat_counts(self.counts),
        )
        return select(self, chosen, blocks, sentences, counts=counts, model=self.name)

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
        return gate_of(self, read_bars(bars, named_bars), allow)

    def most_confident(self, shares: Iterable[float] = CONFIDENT_SHARES) -> MostConfident:
        """Accuracy on the rows that the model is surest of, for sending the others to a person.

        Rows are ordered by the probability that the scores give to the model's own answer.

        Args:
            shares: The shares of the rows (of their weight, if weighted) for the model to keep.

        Returns:
            A `MostConfident`, whose lines have `.share`, `.threshold` and `.accuracy`.

        >>> import honesteval as he
        >>> report = he.evaluate([1, 0, 1, 0], scores=[0.9, 0.2, 0.4, 0.45])
        >>> [(own.threshold, own.accuracy.value) for own in report.most_confident([0.5, 1])]
        [(0.8, 1.0), (0.55, 0.75)]
        """
        found = most_confident_of(self.estimates.evidence, shares, self.level)
        return self._derived(found)

    def _derived(self, found: _Derived) -> _Derived:
        """What was worked out from this result, with its model's name and its warnings."""
        return replace(found, name=self.name, findings=inherited(self.findings))

    def _further_figures(self) -> dict[str, float]:
        return {
            "rows": self.counts.rows.total,
            **flat_counts(self.counts),
            "has_skill": self.verdict.has_skill,
            "beats_baselines": self.verdict.beats_baselines,
            "warnings": sum(finding.severity == "warning" for finding in self.findings),
        }

    def model_settings(self) -> dict[str, str]:
        """The `repr` of each model that this library fitted for the result, by its name.

        Returns:
            A dict, which is empty for a result that came from given predictions.

        >>> import honesteval as he
        >>> he.evaluate([1, 0], [1, 0]).model_settings()
        {}
        """
        return dict(self.models)

    def method_sentences(self) -> list[str]:
        if self.stored_methods:
            return list(self.stored_methods)
        return [*self._method_sentences(map(self.estimates.metric, self)), *self._test_sentences()]

    def _method_sentences(
        self, metrics: Iterable[Metric], *, is_selection: bool = False
    ) -> list[str]:
        opening = prose.what_was_evaluated(self, self._setting(), is_selection=is_selection)
        if self.estimates.is_stored:
            return [*opening, *prose.stored_intervals(self, metrics)]
        return [*opening, *self.estimates.interval_sentences(metrics)]

    def _test_sentences(self) -> list[str]:
        if self.estimates.is_stored:
            return []
        return self.estimates.task.test_sentences(self.estimates.evidence, self.costs)

    def _setting(self) -> list[str]:
        """Sentences on how the rows were answered."""
        evidence = self.estimates.evidence
        pooled = f"Counts are summed over {counted(len(evidence.parts), 'fold')}"
        if evidence.repeats != 1:
            pooled += f" and divided by {amount(evidence.repeats)} repeats"
        return [f"{pooled}."] if evidence.is_folds else []

    def _lead(self) -> list[Block]:
        return prose.lead(self)

    def calibration(self) -> Calibration:
        """Can the scores be read as probabilities?

        Returns:
            A `Calibration`, with this result's weights, prevalence and groups.

        >>> import honesteval as he
        >>> round(he.evaluate([0, 1], scores=[0.2, 0.6]).calibration()["brier"], 3)
        0.1
        """
        found = calibrate(self.estimates.evidence, self.level)
        return self._derived(found)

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

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def _key(self) -> tuple[object, ...]:
        return (json.dumps(self.to_dict(), sort_keys=True),)
