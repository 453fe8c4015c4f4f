"""For whom does the model work? A report on each segment, and which really differ."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

from .._inference.assess import Assessment, assess
from .._inference.estimates import Estimates
from .._inference.segment_tests import (
    Contrast,
    Subsets,
    differing,
    divide_rows,
    gap_of,
    has_exact_test,
    rests_of,
    youden_within,
)
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label, clean
from .._metrics.metric import Metric
from .._numerics.equality import Value
from .._render.blocks import Block, Chart
from .._render.figures import counted, listed
from .._render.flat import Path, count_of_warnings, flattened
from .._render.shown import Shown, jsonable
from .._tasks.registry import value_of
from .._tasks.tables import describe_rows, flat_counts, flat_estimate
from ..counts import Counts
from ..errors import InputError, UnknownName
from ..findings import Finding, inherited
from ..intervals import Estimate, HasMethods, estimate
from . import wording

_Report = TypeVar("_Report")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segments(Shown, Value, HasMethods, Generic[_Report]):
    """What `by` returns. `segments["north"]` is a `Report`, and iterating gives the labels.

    They are sorted, or in an ordered Categorical's order. Rows with no value are the segment
    `None`. Each report keeps a goal such as `MinRecall`, but not the budget of `MaxFlagged`.

    Attributes:
        differs: The (segment, metric) pairs that are shown to differ, the surest first.
        p_values: For each pair that was tested, with Holm's correction.
        against: The segment that the others were set against, or None for the rest of the rows.
        findings: Notes on the differences, and the warnings of the result that it came from.
    """

    differs: tuple[tuple[Label, str], ...]
    findings: tuple[Finding, ...]
    _view: wording.View
    _make_report: Callable[..., _Report]

    def __getitem__(self, segment: Label) -> _Report:
        label = _read_segment(segment, self._view.segments)
        own, name = self._view.segments[label], wording.name_of(label)
        noted = inherited(self.findings)
        assessed = assess(own.evidence, own.settings, name, noted, is_segment=True)
        return self._make_report(**vars(assessed))

    def __iter__(self) -> Iterator[Label]:
        return iter(self._view.segments)

    def __len__(self) -> int:
        return len(self._view.segments)

    def keys(self) -> list[Label]:
        """The segments' labels.

        Returns:
            A list, in order, with any `None` last.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> found.keys()
        ['a', 'b']
        """
        return list(self)

    def items(self) -> list[tuple[Label, _Report]]:
        """Every segment's report.

        Returns:
            A list of (label, `Report`), in order.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> [(label, own["recall"].value) for label, own in found.items()]
        [('a', 1.0), ('b', 0.0)]
        """
        return [(label, self[label]) for label in self]

    def get(self, segment: Label, default: Any = None) -> Any:
        """Look up a segment that may be missing.

        Args:
            segment: Its label.
            default: What to give in its place.

        Returns:
            Its `Report`, or `default`.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> found.get("c") is None
        True
        """
        try:
            return self[segment]
        except UnknownName:
            return default

    @property
    def p_values(self) -> dict[tuple[Label, str], float]:
        """For each (segment, metric) that was tested, with Holm's correction."""
        return dict(self._view.p_values)

    def gap(self, name: str | Metric) -> Estimate:
        """A metric's highest value less its lowest. The interval allows for picking those.

        Args:
            name: The metric's name or object.

        Returns:
            An `Estimate`, which is nan unless two segments have the metric.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> found.gap("recall").value
        1.0
        """
        whole, segments = self._view.whole, list(self._view.segments.values())
        value, limits = gap_of(whole.metric(name), segments, whole.settings.level)
        return estimate(value, limits, whole.settings.level, "all pairs of segments together")

    def method_sentences(self) -> list[str]:
        view, whole = self._view, self._view.whole
        rows = describe_rows(whole.evidence.counts)
        sentences = [
            f"The {rows} were divided into {counted(len(self), 'segment')} with honesteval.",
            *whole.interval_sentences(view.shown),
        ]
        exact = [metric.title for metric in view.tested if has_exact_test(metric)]
        others = [metric.title for metric in view.tested if not has_exact_test(metric)]
        tests = [f"on {listed(exact)} by Fisher's exact test (1935)"] if exact else []
        if others:
            tests.append(f"on {listed(others)} by Zou and Donner's sum of margins (2008)")
        sentences.append(
            f"Each segment was set against {view.rival_name} {' and '.join(tests)}, "
            "two-sided, with Holm's correction (1979) over all those tests."
        )
        if exact and (whole.evidence.counts.is_weighted or whole.evidence.is_grouped):
            sentences.append("We adapt Fisher's test by taking each count as a Gamma.")
        if others and self.against is None and len(self) > 2:
            sentences.append(
                "In the sum of margins, a segment of up to a tenth of the rows was set against "
                "all of them."
            )
        return sentences

    @property
    def against(self) -> Label:
        return self._view.contrast.against

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """Every figure as a float, for an experiment tracker.

        Args:
            prefix: Put before every name.

        Returns:
            `<segment>_<metric>` with its `_low` and `_high`, and each segment's counts.

        >>> import honesteval as he
        >>> he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by("a a b b".split()).to_flat()["a_recall"]
        1.0
        """
        shown: list[tuple[Path, object]] = []
        counts: list[tuple[Path, float]] = []
        for label, segment in self._view.segments.items():
            name = wording.name_of(label)
            shown += [((name, metric.name), segment.measure(metric)) for metric in self._view.shown]
            counts += [
                ((name, cell), n) for cell, n in flat_counts(segment.evidence.counts).items()
            ]
        return flattened(shown, counts + count_of_warnings(self), prefix)

    def to_records(self) -> list[dict[str, Any]]:
        """Every segment, for a data frame or a CSV file.

        Returns:
            One flat dict for each segment and metric, with its estimate, p-value and counts.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> [own["value"] for own in found.to_records() if own["metric"] == "recall"]
        [1.0, 0.0]
        """
        metrics, p_values = {metric.name: metric for metric in self._view.shown}, self.p_values
        return [
            {
                "segment": label if isinstance(label, (int, float, type(None))) else str(label),
                "metric": name,
            }
            | flat_estimate(own.measure(metric))
            | {"p_value": p_values.get((label, name)), "differs": (label, name) in self.differs}
            | flat_counts(own.evidence.counts)
            for label, own in self._view.segments.items()
            for name, metric in metrics.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as strict JSON.

        Returns:
            The records and the findings.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> list(found.to_dict())
        ['kind', 'segments', 'findings']
        """
        data: dict[str, Any] = {"kind": "segments", "segments": self.to_records()}
        data |= {} if self.against is None else {"against": wording.name_of(self.against)}
        return dict(jsonable(data | {"findings": list(map(asdict, self.findings))}))

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)

    def _blocks(self) -> list[Block]:
        return wording.blocks(self._view, self.findings)

    def _charts(self) -> list[Chart]:
        return wording.charts(self._view)


def segments_of(
    result: Assessment,
    column: Any,
    make_report: Callable[..., _Report],
    metrics: Iterable[str | Metric] | None,
    against: Label,
) -> Segments[_Report]:
    whole, members = result.estimates, divide_rows(result.estimates.evidence, column)
    shown, tested = _read_metrics(metrics, whole)
    against = against if against is None else _read_segment(against, members)
    settings, subsets = whole.settings, Subsets(whole.evidence)
    settings = settings._replace(goal=settings.goal and settings.goal.for_segment())
    segments = {label: Estimates(subsets.take(own), settings) for label, own in members.items()}
    needs_rests = against is None and not all(map(has_exact_test, tested))
    rests = rests_of(subsets, members) if needs_rests else {}
    contrast = Contrast(
        whole, segments, against, {label: Estimates(own, settings) for label, own in rests.items()}
    )
    p_values = differing(contrast, tested)
    differs = sorted(
        (key for key, p in p_values.items() if p <= 1 - result.level), key=p_values.__getitem__
    )
    view = wording.View(result.name, contrast, shown, tested, p_values, differs)
    found = [*inherited(result.findings), *([wording.gap_finding(view)] if differs else [])]
    if result.verdict.has_skill and isinstance(result.counts, Counts):
        overall = value_of("youden", result.counts)
        within, most = youden_within([*segments.values()], result.level)
        found += [wording.skill_finding(overall, within, most)] if most < overall / 2 else []
    return Segments(
        differs=tuple(differs), findings=tuple(found), _view=view, _make_report=make_report
    )


def _read_metrics(metrics: Any, whole: Estimates) -> tuple[list[Metric], list[Metric]]:
    """Those to show, and those to test."""
    if metrics is None:
        shown = [*whole.task.shown_by_segment, *(["cost"] if whole.settings.costs else [])]
        tested = whole.task.tested_by_segment
        return list(map(whole.metric, shown)), list(map(whole.metric, tested))
    names = [metrics] if isinstance(metrics, str) or not isinstance(metrics, Iterable) else metrics
    if not (chosen := list({own.name: own for own in map(whole.metric, names)}.values())):
        raise InputError("metrics is empty. Name at least one, such as ['recall'].")
    return chosen, chosen


def _read_segment(segment: Label, labels: Collection[Label]) -> Label:
    """A month or a date may also be given as it prints."""
    if (label := clean(segment)) in labels:
        return label
    for known in labels:
        if known is not None and label in (str(known), str(known).removesuffix(" 00:00:00")):
            return known
    raise UnknownName(f"There is no segment {quote(segment)}; choose from {quote_all(labels)}.")
