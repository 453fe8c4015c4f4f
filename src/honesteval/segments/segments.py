"""For whom does the model work? A report on each segment, and which really differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

from .._inference.assess import Assessment, assess
from .._inference.estimates import Estimates
from .._inference.segment_tests import differing, divide_rows, gap_of, youden_within
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label, clean
from .._metrics.metric import Metric
from .._numerics.equality import Value
from .._render.blocks import Block, Chart
from .._render.figures import counted, listed
from .._render.shown import Shown, jsonable
from .._tasks.registry import task_of, value_of
from .._tasks.tables import describe_rows, flat_counts, flat_estimate
from ..counts import Counts
from ..errors import UnknownName
from ..findings import Finding, inherited
from ..intervals import Estimate, HasMethods, estimate, flattened
from . import wording

_Report = TypeVar("_Report")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segments(Shown, Value, HasMethods, Generic[_Report]):
    """`s["north"]` is a `Report`. The rows with no value are the segment `None`."""

    # The (segment, metric) pairs that are shown to differ from the rest.
    differs: tuple[tuple[Label, str], ...]
    findings: tuple[Finding, ...]
    _view: wording.View
    _make_report: Callable[..., _Report]

    def __getitem__(self, segment: Label) -> _Report:
        label, segments = clean(segment), self._view.segments
        if label not in segments:
            raise UnknownName(
                f"There is no segment {quote(segment)}; choose from {quote_all(segments)}."
            )
        own, name = segments[label], wording.name_of(label)
        noted = inherited(self.findings)
        return self._make_report(**vars(assess(own.evidence, own.settings, name, noted)))

    def __iter__(self) -> Iterator[Label]:
        return iter(self._view.segments)

    def __len__(self) -> int:
        return len(self._view.segments)

    def keys(self) -> list[Label]:
        return list(self)

    def items(self) -> list[tuple[Label, _Report]]:
        return [(label, self[label]) for label in self]

    def get(self, segment: Label, default: Any = None) -> Any:
        return self[segment] if clean(segment) in self._view.segments else default

    @property
    def p_values(self) -> dict[tuple[Label, str], float]:
        """For each (segment, metric) that was tested, with Holm's correction."""
        return dict(self._view.p_values)

    def gap(self, name: str | Metric) -> Estimate:
        """A metric's highest value less its lowest. The interval allows for picking those."""
        whole, segments = self._view.whole, list(self._view.segments.values())
        value, limits = gap_of(whole.metric(name), segments, whole.settings.level)
        return estimate(value, limits, whole.settings.level, "all pairs of segments together")

    def method_sentences(self) -> list[str]:
        whole = self._view.whole
        task, rows = whole.task, describe_rows(whole.evidence.counts)
        tested = listed([task[name].title for name in task.tested_by_segment])
        adapted = whole.evidence.counts.is_weighted or whole.evidence.is_grouped
        return [
            f"The {rows} were divided into {counted(len(self), 'segment')} with honesteval.",
            *whole.interval_sentences(map(task.find, task.shown_by_segment)),
            f"Each segment was set against the rest on {tested} by Fisher's exact test (1935), "
            "two-sided, with Holm's correction (1979) over all those tests.",
            *(["We adapt that test by taking each count as a Gamma."] if adapted else []),
        ]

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
        flat: dict[str, float] = {}
        for label, own in self._view.segments.items():
            shown = {name: own[name] for name in own.task.shown_by_segment}
            counts = flat_counts(own.evidence.counts)
            flat |= flattened(shown, counts, f"{prefix}{wording.name_of(label)}_")
        return flat

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each segment and metric."""
        names, p_values = task_of(self._view.whole.evidence.counts).shown_by_segment, self.p_values
        return [
            {
                "segment": label if isinstance(label, (int, float, type(None))) else str(label),
                "metric": name,
            }
            | flat_estimate(own[name])
            | {"p_value": p_values.get((label, name)), "differs": (label, name) in self.differs}
            | flat_counts(own.evidence.counts)
            for label, own in self._view.segments.items()
            for name in names
        ]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as strict JSON."""
        data = {"kind": "segments", "segments": self.to_records()}
        return dict(jsonable(data | {"findings": list(map(asdict, self.findings))}))

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)

    def _blocks(self) -> list[Block]:
        return wording.blocks(self._view, self.findings)

    def _charts(self) -> list[Chart]:
        return wording.charts(self._view)


def segments_of(
    result: Assessment, column: Any, make_report: Callable[..., _Report]
) -> Segments[_Report]:
    whole = result.estimates
    settings = whole.settings._replace(goal=None)
    segments = {
        label: Estimates(own, settings)
        for label, own in divide_rows(whole.evidence, column).items()
    }
    p_values = differing(whole, segments)
    differs = sorted(
        (key for key, p in p_values.items() if p <= 1 - result.level), key=p_values.__getitem__
    )
    view = wording.View(
        name=result.name, whole=whole, segments=segments, p_values=p_values, differs=differs
    )
    found = [*inherited(result.findings), *([wording.gap_finding(view)] if differs else [])]
    if result.verdict.has_skill and isinstance(result.counts, Counts):
        overall = value_of("youden", result.counts)
        within, most = youden_within([*segments.values()], result.level)
        found += [wording.skill_finding(overall, within, most)] if most < overall / 2 else []
    return Segments(
        differs=tuple(differs), findings=tuple(found), _view=view, _make_report=make_report
    )
