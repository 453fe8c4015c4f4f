"""Several results as one dated document, for review and sign-off."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from .. import __version__
from .._inputs.arguments import quote
from .._text import Block, Heading, Lead, Paragraph, Table
from ..errors import InputError
from ..result import (
    Answer,
    Result,
    bad_news_of,
    blocks_of,
    contents_of,
    has_json,
    is_plain_in_documents,
    methods_of,
    models_of,
)
from .plain_words import plain_warning

_Item = TypeVar("_Item", bound=Hashable)


class _Section(NamedTuple):
    """What a document keeps of one result. The result itself may hold rows."""

    number: int
    heading: str
    warnings: Sequence[str]
    lead: Sequence[Lead]
    body: Sequence[Block]
    models: Sequence[tuple[str, str]]
    methods: Sequence[str]
    data: Mapping[str, Any] | None
    # For each warning, how the document's opening words it.
    in_brief: Sequence[str] = ()

    def blocks(self) -> list[Block]:
        warnings = (Paragraph(text, is_warning=True) for text in self.warnings)
        return [Heading(f"{self.number}. {self.heading}", 2), *self.lead, *warnings, *self.body]

    def to_dict(self) -> dict[str, Any]:
        tables = [block for block in self.body if isinstance(block, Table)]
        return {
            "kind": "result",
            "section": self.number,
            "heading": self.heading,
            "warnings": list(self.warnings),
            "paragraphs": [block.text for block in self.body if isinstance(block, Paragraph)],
            "tables": [[list(map(str, row)) for row in (t.header, *t.rows)] for t in tables],
            "data": deepcopy(self.data),
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Document(Result):
    """What `document` returns. It keeps what the results showed then, and none of their rows.

    It saves as .html, .md, .tex, .txt and .json. It has no .csv, as its results' columns differ.

    Attributes:
        title: The title that was given.
        date: The day that it is dated.
        version: The version of honesteval that made it.
        warnings: The results' warnings, each once. Bad news is one too: a failed gate, release
            check or calibration, a worsening, a gap between segments, or no skill shown.
    """

    title: str
    date: datetime.date
    version: str
    _parts: tuple[_Section | Paragraph, ...]

    @property
    def warnings(self) -> list[str]:
        return list(self._gather(lambda section: section.warnings))

    def methods(self) -> str:
        """The methods section: each sentence once, under the sections that it holds for.

        Returns:
            Paragraphs with a blank line between them, or "" if no result describes its methods.

        >>> from honesteval import evaluate
        >>> report = evaluate([0, 1] * 20, [0, 1] * 20)
        >>> document("Review", report, report).methods().count("Intervals are two-sided")
        1
        """
        return "\n\n".join(self._method_paragraphs())

    def to_dict(self) -> dict[str, Any]:
        """Everything but the charts, as strict JSON.

        Returns:
            The title, date, version, models, warnings, parts and methods. A result's part has
            its printed text and tables, and as "data" its own `to_dict()`, or None without one.

        >>> from honesteval import Report, evaluate
        >>> report = evaluate([0, 1] * 20, [0, 1] * 20)
        >>> Report.from_dict(document("Review", report).to_dict()["parts"][0]["data"]) == report
        True
        """
        models = self._gather(lambda section: section.models)
        return {
            "kind": "document",
            "title": self.title,
            "date": self.date.isoformat(),
            "version": self.version,
            "models": [
                {"name": name, "settings": settings, "sections": numbers}
                for (name, settings), numbers in models.items()
            ],
            "warnings": self.warnings,
            "parts": [
                part.to_dict()
                if isinstance(part, _Section)
                else {"kind": "paragraph", "text": part.text}
                for part in self._parts
            ],
            "methods": self.methods(),
        }

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)

    def _gather(self, items_of: Callable[[_Section], Iterable[_Item]]) -> dict[_Item, list[int]]:
        """Each distinct item, with the numbers of the sections that have it."""
        sections_of: dict[_Item, list[int]] = {}
        for part in self._parts:
            if isinstance(part, _Section):
                for item in dict.fromkeys(items_of(part)):
                    sections_of.setdefault(item, []).append(part.number)
        return sections_of

    def _method_paragraphs(self) -> list[str]:
        shared: dict[str, list[str]] = {}
        for sentence, numbers in self._gather(lambda section: section.methods).items():
            shared.setdefault(_name_sections(numbers), []).append(sentence)
        return [f"{where}: {' '.join(sentences)}" for where, sentences in shared.items()]

    def _blocks(self) -> list[Block]:
        byline = f"{self.date.isoformat()}, honesteval {self.version}."
        if not self.warnings:
            byline += " No result in this document carries a warning."
        warnings = [
            Paragraph(f"{_name_sections(numbers)}: {text}", is_warning=True)
            for text, numbers in self._gather(lambda section: section.in_brief).items()
        ]
        models = [
            Paragraph(f"{name} ({_name_sections(numbers).lower()}): {_one_line(settings)}")
            for (name, settings), numbers in self._gather(lambda section: section.models).items()
        ]
        parts = [part.blocks() if isinstance(part, _Section) else [part] for part in self._parts]
        # Paragraphs before the first result introduce the document, and stay above the models.
        first = next(i for i, part in enumerate(self._parts) if isinstance(part, _Section))
        parts.insert(first, _under("Models", models))
        return [
            Heading(self.title, 1),
            Paragraph(byline),
            *warnings,
            *(block for part in parts for block in part),
            *_under("Methods", list(map(Paragraph, self._method_paragraphs()))),
        ]


def document(title: str, *parts: Answer | str, date: datetime.date | None = None) -> Document:
    """Put results and your own paragraphs into one document, to save or to print.

    It opens with the title, the date, the library's version, any bad news, every warning in
    plain words and each model's settings. The results follow as numbered sections, each with its
    charts, and then the methods.

    Args:
        title: The document's title.
        *parts: Results, such as a study, a report or a calibration, and paragraphs of plain
            text, in the order to show them. A blank line in a text starts a new paragraph.
            The answers of `passes`, `no_worse` and `rows_needed` are results too.
        date: The day to date it. By default, today.

    Returns:
        A `Document`. It is a snapshot: a model added to a study later does not join it.

    >>> from honesteval import evaluate
    >>> report = evaluate([0, 1] * 20, [0, 1] * 20)
    >>> review = document("Churn model 7", "For the March release.", report)
    >>> review.to_markdown().splitlines()[0]
    '# Churn model 7'
    """
    if not isinstance(title, str) or not title.strip():
        raise InputError(f"title is {_describe(title)}; give the document's title first, as text.")
    if date is None:
        date = datetime.date.today()
    if not isinstance(date, datetime.date) or date != date:  # pandas' NaT passes for a date
        raise InputError(f"date is {_describe(date)}; give a datetime.date, or leave it out.")
    kept: list[_Section | Paragraph] = []
    sections = 0
    for position, part in enumerate(parts, 1):
        _check_part(part, position)
        if isinstance(part, str):
            kept += [Paragraph(_one_line(text)) for text in re.split(r"\n\s*\n", part.strip())]
        else:
            sections += 1
            kept.append(_section_of(part, sections))
    if not sections:
        raise InputError("The document has no result. Pass at least one, such as a report.")
    return Document(
        title=_one_line(title),
        date=datetime.date(date.year, date.month, date.day),
        version=__version__,
        _parts=tuple(kept),
    )


def _check_part(part: object, position: int) -> None:
    if isinstance(part, Document):
        advice = "Pass its results themselves."
    elif isinstance(part, Answer) or (isinstance(part, str) and part.strip()):
        return
    elif part is None or isinstance(part, str):
        advice = "Leave it out."
    elif isinstance(part, (list, tuple)):
        advice = "Pass each result on its own: document(title, *results)."
    else:
        advice = "Pass a result, such as a report, or pass str(it) to show it as a paragraph."
    raise InputError(
        f"Part {position} after the title is {_describe(part)}, which a document cannot show. "
        + advice
    )


def _describe(value: object) -> str:
    is_brief = value is None or isinstance(value, str)
    return quote(value) if is_brief else f"of type {type(value).__name__}"


class _Stated(Result):
    """A gate, a release check or a plan, as a result."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    def _blocks(self) -> list[Block]:
        return blocks_of(self._answer)


def _section_of(given: Answer, number: int) -> _Section:
    result = given if isinstance(given, Result) else _Stated(given)
    warnings = bad_news_of(result)
    in_brief = warnings.copy()
    heading, lead, body = type(result).__name__, [], list[Block]()
    for position, block in enumerate(contents_of(result)):
        if isinstance(block, Heading) and position == 0:
            heading = block.text
        elif isinstance(block, Paragraph) and block.is_warning:
            in_brief.append(plain_warning(block) or block.text)
            warnings.append(in_brief[-1] if is_plain_in_documents(result) else block.text)
        elif isinstance(block, Paragraph) and plain_warning(block):
            body.append(Paragraph(plain_warning(block)))
        elif isinstance(block, Lead):
            lead.append(block)
        else:
            body.append(block)
    return _Section(
        number=number,
        heading=heading,
        warnings=warnings,
        in_brief=in_brief,
        lead=lead,
        body=body,
        models=models_of(result),
        methods=methods_of(result),
        data=result.to_dict() if has_json(result) else None,
    )


def _under(heading: str, paragraphs: Sequence[Paragraph]) -> list[Block]:
    return [Heading(heading, 2), *paragraphs] if paragraphs else []


def _name_sections(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"Sections {', '.join(others)} and {last}" if others else f"Section {last}"


def _one_line(text: str) -> str:
    return " ".join(line.strip() for line in text.strip().splitlines())
