"""Some of a result's metrics, as a table of their own."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from .._inference.assess import Assessment
from .._numerics.equality import Value
from .._render.blocks import Block, Heading, Paragraph
from .._render.shown import Shown, jsonable
from .._tasks.records import defined, flat_counts
from .._tasks.tables import describe_rows, describe_weights, estimate_table
from ..findings import paragraphs
from .prose import DESIGN_FINDINGS


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Shown, Value):
    """The result's warnings stay with it."""

    _result: Assessment
    names: tuple[str, ...]

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each metric, with the counts."""
        return [
            {"model": self._result.name, "metric": name}
            | {key: defined(own) for key, own in asdict(self._result.estimates[name]).items()}
            | flat_counts(self._result.counts)
            for name in self.names
        ]

    def to_dict(self) -> dict[str, Any]:
        """The same, as strict JSON."""
        return dict(jsonable({"kind": "selection", "metrics": self.to_records()}))

    def _blocks(self) -> list[Block]:
        result, rows = self._result, []
        for name in self.names:
            metric = result.estimates.metric(name)
            # Under the name that was asked for.
            title = metric.title if name == metric.name else name.upper() if len(name) < 4 else name
            rows.append((metric._replace(title=title), result.estimates[name]))
        return [
            Heading(f"{result.name}: {describe_rows(result.counts)}"),
            *paragraphs(result.findings, only="warning"),
            estimate_table(rows, result.counts),
            *map(Paragraph, describe_weights(result.counts)),
            *(Paragraph(f.message) for f in result.findings if f.code in DESIGN_FINDINGS),
        ]
