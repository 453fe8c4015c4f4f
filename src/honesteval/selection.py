"""Some of a result's estimates, as a table of their own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ._inputs.arguments import quote, quote_all
from ._numerics.equality import Value
from ._render.blocks import Block
from ._render.shown import Shown, jsonable
from ._tasks.tables import flat_estimate
from .errors import UnknownName
from .findings import Finding
from .intervals import Estimate, EstimateMapping, HasMethods

__all__ = ["Selection"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Selection(Shown, Value, EstimateMapping, HasMethods):
    """What `select` returns. It maps the chosen names to `Estimate`s, and keeps any warnings.

    Attributes:
        names: The names, as they were asked for.
        findings: The warnings of the result that it came from.
    """

    names: tuple[str, ...]
    findings: tuple[Finding, ...]
    _source: Any
    _estimates: Mapping[str, Estimate] = field(compare=False)
    _shown: Sequence[Block] = field(compare=False)
    _sentences: Sequence[str] = field(compare=False)
    _model: Mapping[str, str] = field(compare=False)
    _counts: Mapping[str, float] = field(compare=False)

    def __getitem__(self, name: object) -> Estimate:
        key = getattr(name, "name", name)
        if not isinstance(key, str) or key not in self._estimates:
            raise UnknownName(f"The name is {quote(name)}; choose from {quote_all(self.names)}.")
        return self._estimates[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._estimates)

    def __len__(self) -> int:
        return len(self._estimates)

    def select(self, *names: object) -> Selection:
        """Select afresh from the result that this came from.

        Args:
            *names: Any that its `select` takes.

        Returns:
            Another `Selection`.

        >>> import honesteval as he
        >>> he.evaluate([1, 0], [1, 1]).select("recall", "f1").select("f1").names
        ('f1',)
        """
        found: Selection = self._source.select(*names)
        return found

    def method_sentences(self) -> list[str]:
        return list(self._sentences)

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each metric, with the counts."""
        return [
            {**self._model, "metric": name, **flat_estimate(own), **self._counts}
            for name, own in self.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        """The same and any warnings, as strict JSON."""
        warnings = {"findings": list(map(asdict, self.findings))} if self.findings else {}
        return dict(jsonable({"kind": "selection", "metrics": self.to_records(), **warnings}))

    def _further_figures(self) -> dict[str, float]:
        return dict(self._counts)

    def _blocks(self) -> list[Block]:
        return list(self._shown)


def select(
    source: object,
    estimates: Mapping[str, Estimate],
    blocks: Sequence[Block],
    sentences: Sequence[str],
    *,
    counts: Mapping[str, float],
    model: str | None = None,
) -> Selection:
    return Selection(
        names=tuple(estimates),
        findings=tuple(f for f in getattr(source, "findings", ()) if f.severity == "warning"),
        _source=source,
        _estimates=estimates,
        _shown=blocks,
        _sentences=sentences,
        _model={} if model is None else {"model": model},
        _counts=counts,
    )
