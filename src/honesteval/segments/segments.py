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
from .._metrics.catalogue import kind_of, value_of
from .._numerics.equality import Value
from .._render.blocks import Block, Chart
from .._render.shown import Shown, jsonable
from .._tasks.records import defined, flat_counts
from ..counts import Counts
from ..errors import InputError
from ..findings import Finding, inherited
from ..intervals import Estimate, estimate
from . import wording

_Report = TypeVar("_Report")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segments(Shown, Value, Generic[_Report]):
    """`s["north"]` is a `Report`. The rows with no value are the segment `None`."""

    # The (segment, metric) pairs that are shown to differ from the rest.
    differs: tuple[tuple[Label, str], ...]
    findings: tuple[Finding, ...]
    _view: wording.View
    _make_report: Callable[..., _Report]

    def __getitem__(self, segment: Label) -> _Report:
        label, segments = clean(segment), self._view.segments
        if label not in segments:
            raise InputError(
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

    def gap(self, name: str) -> Estimate:
        """A metric's highest value less its lowest. The interval allows for picking those."""
        whole, segments = self._view.whole, list(self._view.segments.values())
        value, limits = gap_of(whole.metric(name), segments, whole.settings.level)
        return estimate(value, limits, whole.settings.level, "all pairs of segments together")

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each segment and metric."""
        names, p_values = kind_of(self._view.whole.evidence.counts).shown_by_segment, self.p_values
        return [
            {
                "segment": label if isinstance(label, (int, float, type(None))) else str(label),
                "metric": name,
            }
            | {key: defined(figure) for key, figure in asdict(own[name]).items()}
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
