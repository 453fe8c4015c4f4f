"""What every result has. A result describes itself once, and gets each format from that."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from ._folders import has_folder, needs
from ._inputs.arguments import quote, quote_all
from ._text import Block, Chart, Lead, to_text
from ._values import Value
from .errors import InputError, UnknownName
from .findings import Finding, only_warnings
from .intervals import Estimate

if TYPE_CHECKING:
    from ._assessment.metric import Metric
    from .formats.saving import Output

_Axes = TypeVar("_Axes")
# Whose figure it is, then which: ("forest", "recall").
Key = tuple[str, ...]


class Answer:
    """What a document can show. A gate or a plan is no more than this."""

    def _blocks(self) -> list[Block]:
        """A heading, then text and tables. A chart among them is drawn where it stands."""
        raise NotImplementedError


class Result(Answer, Value):
    """Text, pages, charts, records, JSON and equality, for a class that describes itself.

    A subclass gives `_blocks`, and whichever of the other private methods apply to it.
    """

    # What its JSON calls it. A result that lists rows or scores has none, and no JSON.
    _kind: ClassVar[str] = ""
    # Whether a document gives its warnings in plain words only, and never in full.
    _is_plain_in_documents = False
    # Whether it prints single rows. A document's JSON then holds none of its text or tables.
    _lists_rows = False

    def _charts(self) -> list[Chart]:
        """The charts that follow the blocks. The text formats never build them."""
        return []

    def _lead(self) -> list[Block]:
        """What a page shows first, in larger type. A document opens with its first paragraph."""
        return []

    def _bad_news(self) -> Iterable[str]:
        """What a document must open with, apart from warnings."""
        return ()

    def _models(self) -> Iterable[tuple[str, str]]:
        """Each model that this library fitted for it, with its settings."""
        return ()

    def _methods(self) -> list[str]:
        """The sentences of `methods()`."""
        return []

    def _keyed_estimates(self) -> Iterable[tuple[Key, Estimate]]:
        """The estimates of `to_flat()`."""
        return ()

    def _keyed_figures(self) -> Iterable[tuple[Key, float]]:
        """Its other figures, such as the counts."""
        return ()

    def _stored(self) -> dict[str, Any]:
        """What its JSON holds, beside its kind and its findings."""
        return {"records": self.to_records()}

    def __repr__(self) -> str:
        return to_text(self._blocks())

    def _repr_html_(self) -> str | None:
        """Without the formats, a notebook shows the text."""
        return self._output().fragment() if has_folder("formats") else None

    def _output(self) -> Output:
        needs("formats")
        from .formats.saving import Output

        return Output(self)

    def _lacks(self, what: str) -> InputError:
        return InputError(f"This {type(self).__name__} has no {what}. Print it for its figures.")

    def to_records(self) -> list[dict[str, Any]]:
        """Flat rows, for a data frame or a CSV file."""
        raise self._lacks("records")

    def to_dict(self) -> dict[str, Any]:
        """Every figure and finding, as strict JSON. It never holds your rows."""
        if not self._kind:
            raise self._lacks("JSON")
        findings = list(map(asdict, getattr(self, "findings", ())))
        return dict(jsonable({"kind": self._kind, **self._stored(), "findings": findings}))

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """Every figure as a float, for an experiment tracker.

        An undefined figure is `nan`, and a likelihood ratio, a log loss or a threshold can be
        `inf`. MLflow stores that as 1.8e308.

        Args:
            prefix: Put before every name, such as "test_".

        Returns:
            Each metric by name, its limits as `<name>_low` and `<name>_high`, and the counts.

        >>> import honesteval as he
        >>> he.evaluate([1, 1, 0], [1, 0, 0]).to_flat("test_")["test_recall"]
        0.5
        """
        return self._output().flat(self._keyed_estimates(), self._keyed_figures(), prefix)

    def methods(self) -> str:
        """Describe what was measured and how, for a paper.

        Returns:
            One paragraph. It names each published method with its source, and then says what
            this library adds to it for small samples.

        >>> import honesteval as he
        >>> "Clopper and Pearson" in he.evaluate([1, 1, 0], [1, 0, 0]).methods()
        True
        """
        if not (sentences := self._methods()):
            raise self._lacks("methods paragraph")
        return " ".join(dict.fromkeys(sentences))

    @property
    def charts(self) -> list[str]:
        """The names of this result's charts, which `plot` takes, in the order of the page.

        >>> from honesteval import rank
        >>> rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]).charts
        ['roc', 'pr']
        """
        return list(self._output().charts())

    def plot(self, ax: _Axes, name: str | None = None) -> _Axes:
        """Draw one chart on a matplotlib Axes. The library itself imports nothing.

        Args:
            ax: The Axes to draw on, from matplotlib 3.6 or later. What it holds is kept, so
                several results' curves can share it, each under its model's name.
            name: One of `charts`. By default, the first.

        Returns:
            The same Axes.

        >>> from honesteval import rank
        >>> ranking = rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
        >>> import matplotlib.pyplot as plt  # doctest: +SKIP
        >>> ranking.plot(plt.gca(), "pr").figure.savefig("pr.png")  # doctest: +SKIP
        """
        self._output().plot(ax, name)
        return ax

    def to_markdown(self) -> str:
        """The text and tables as GitHub's Markdown.

        Returns:
            Markdown without the charts, in which names and labels are escaped.

        >>> from honesteval import rank
        >>> rank([0, 1], [0.2, 0.7]).roc_curve().to_markdown().splitlines()[0]
        '### ROC curve: 2 rows, 1 positive (50%)'
        """
        return self._output().markdown()

    def to_latex(self) -> str:
        """The text and tables as LaTeX to include in a document.

        Returns:
            LaTeX without the charts. It needs no package. pdflatex takes most European Latin
            letters, and the common signs and Greek letters of maths. Other text needs XeLaTeX.

        >>> from honesteval import rank
        >>> "begin{tabular}" in rank([0, 1], [0.2, 0.7]).roc_curve().to_latex()
        True
        """
        return self._output().latex()

    def to_html(self) -> str:
        """A whole page, for a browser or for printing.

        Returns:
            HTML with the charts as SVG. It runs no script and fetches nothing.

        >>> from honesteval import rank
        >>> rank([0, 1], [0.2, 0.7]).to_html().count("<svg")
        2
        """
        return self._output().page()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in UTF-8, wholly or not at all.

        Args:
            path: The file, whose suffix names the format. Every result has .html, .md, .tex
                and .txt. Most have .csv for `to_records` and .json for `to_dict`. One with
                charts has .svg, for the first of them.

        >>> from tempfile import TemporaryDirectory
        >>> from honesteval import rank
        >>> with TemporaryDirectory() as folder:
        ...     rank([0, 1], [0.2, 0.7]).save(f"{folder}/ranking.html")
        """
        self._output().save(path)


class Measured(Result, Mapping[str, Estimate]):
    """A result that maps names to estimates. A subclass gives `estimates` and `_selected`."""

    if TYPE_CHECKING:

        @property
        def estimates(self) -> Mapping[Any, Estimate]: ...

    def _counts(self) -> dict[str, float]:
        """The raw counts that go beside its estimates."""
        return {}

    def _selected(self, asked: Mapping[str, Any]) -> tuple[list[Block], list[str]]:
        """The blocks and the methods of a selection. Each key is a name as it was asked for."""
        raise NotImplementedError

    def __getitem__(self, name: str | Metric) -> Estimate:
        return self.estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.estimates)

    def __len__(self) -> int:
        return len(self.estimates)

    def __contains__(self, name: object) -> bool:
        return name in self.estimates

    def _keyed_estimates(self) -> Iterable[tuple[Key, Estimate]]:
        return [((name,), estimate) for name, estimate in self.items()]

    def _figures(self) -> dict[str, float]:
        """What `to_flat()` gives beside the estimates."""
        return self._counts()

    def _keyed_figures(self) -> Iterable[tuple[Key, float]]:
        return [((name,), figure) for name, figure in self._figures().items()]

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each metric, with the counts."""
        model = {"model": name} if (name := getattr(self, "name", None)) is not None else {}
        return [
            {**model, "metric": metric, **flat_estimate(estimate), **self._counts()}
            for metric, estimate in self.items()
        ]

    def get(self, name: Any, default: Any = None) -> Any:
        """Look up a metric that may be missing.

        Args:
            name: A metric's name, other name or object.
            default: What to give in its place.

        Returns:
            The `Estimate`, or `default` if this result cannot give one.

        >>> import honesteval as he
        >>> he.evaluate([1, 0], [1, 0]).get("roc_auc", "no scores")
        'no scores'
        """
        return self[name] if name in self else default  # noqa: SIM401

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
        asked = {getattr(name, "name", str(name)): name for name in names or [""]}
        estimates = ByName({key: self[name] for key, name in asked.items()})
        blocks, methods = self._selected(asked)
        return Selection(
            names=tuple(asked),
            findings=only_warnings(getattr(self, "findings", ())),
            estimates=estimates,
            name=getattr(self, "name", None),
            _source=self,
            _shown=blocks,
            _sentences=methods,
        )


class ByName(dict[str, Estimate]):
    """Estimates that are already worked out. A metric stands for its name."""

    def __contains__(self, name: object) -> bool:
        key = getattr(name, "name", name)
        return isinstance(key, str) and super().__contains__(key)

    def __getitem__(self, name: Any) -> Estimate:
        if name not in self:
            raise UnknownName(f"The name is {quote(name)}; choose from {quote_all(self)}.")
        return super().__getitem__(getattr(name, "name", name))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Selection(Measured):
    """What `select` returns. It maps the chosen names to `Estimate`s, and keeps any warnings.

    Attributes:
        names: The names, as they were asked for.
        findings: The warnings of the result that it came from.
    """

    _kind = "selection"

    names: tuple[str, ...]
    findings: tuple[Finding, ...]
    name: str | None
    estimates: ByName = field(compare=False)
    _source: Measured
    _shown: Sequence[Block] = field(compare=False)
    _sentences: Sequence[str] = field(compare=False)

    def select(self, *names: Any) -> Selection:
        """Select afresh from the result that this came from.

        Args:
            *names: Any that its `select` takes.

        Returns:
            Another `Selection`.
        """
        return self._source.select(*names)

    def _blocks(self) -> list[Block]:
        return list(self._shown)

    def _methods(self) -> list[str]:
        return list(self._sentences)

    def _counts(self) -> dict[str, float]:
        return self._source._counts()

    def _stored(self) -> dict[str, Any]:
        return {"metrics": self.to_records()}


def contents_of(result: Result) -> list[Block]:
    """All that a result's page shows, in order."""
    blocks, lead = result._blocks(), result._lead()
    return [*blocks[:1], *([Lead(lead)] if lead else []), *blocks[1:], *result._charts()]


def blocks_of(result: Answer) -> list[Block]:
    return result._blocks()


def lead_of(result: Result) -> list[Block]:
    return result._lead()


def bad_news_of(result: Result) -> list[str]:
    return list(result._bad_news())


def methods_of(result: Result) -> list[str]:
    return result._methods()


def models_of(result: Result) -> list[tuple[str, str]]:
    return list(result._models())


def is_plain_in_documents(result: Result) -> bool:
    return result._is_plain_in_documents


def has_json(result: Result) -> bool:
    return bool(result._kind) or type(result).to_dict is not Result.to_dict


def lists_rows(result: Result) -> bool:
    return result._lists_rows


def defined(value: float) -> float | None:
    return value if value == value else None


def flat_estimate(estimate: Estimate) -> dict[str, Any]:
    return {name: defined(figure) for name, figure in asdict(estimate).items()}


def jsonable(value: Any) -> Any:
    """Strict JSON: null for undefined, text for infinity and for unusual labels."""
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(jsonable, value))
    if isinstance(value, float):
        return None if value != value else value if value - value == 0 else str(value)
    if value is None or type(value) in (str, int, bool):
        return value
    return repr(value)
