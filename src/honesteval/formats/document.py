"""Several results as one dated document, for review and sign-off."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .. import __version__
from .._figures import counted, listed
from .._inputs.arguments import quote
from .._text import MODEL, Block, Heading, Lead, Paragraph, Table
from ..errors import InputError
from ..findings import Finding
from ..result import (
    Answer,
    Result,
    bad_news_of,
    blocks_of,
    contents_of,
    has_json,
    is_plain_in_documents,
    lists_rows,
    methods_of,
    models_of,
)
from .html import Signature, SmallPrint
from .plain_words import meaning_of, plain_warning

if TYPE_CHECKING:
    from ..analyses.gate import Condition

_Item = TypeVar("_Item", bound=Hashable)

# So that the opening of a document with many reports still fits a screen.
_MOST_HEADLINES = 3
_SIGNATURE = Signature(f"Name: {'_' * 20}  Signature: {'_' * 20}  Date: {'_' * 10}")


class _Check(NamedTuple):
    """A gate's condition or a release check, in plain words."""

    is_met: bool
    sentence: str

    def __str__(self) -> str:
        return f"{'Met' if self.is_met else 'NOT MET'}: {self.sentence}"


class _Section(NamedTuple):
    """What a document keeps of one result. The result itself may hold rows."""

    number: int
    heading: str
    model: str
    has_prices: bool
    warnings: Sequence[str]
    # The warnings as the document's opening words them.
    bad_news: Sequence[str]
    checks: Sequence[_Check]
    is_gate: bool
    lead: Sequence[Block]
    body: Sequence[Block]
    lists_rows: bool
    models: Sequence[tuple[str, str]]
    methods: Sequence[str]
    data: Mapping[str, Any] | None

    def headline(self) -> str:
        """The first sentences of its lead: for a report with prices, the money."""
        first = next((block.text for block in self.lead if isinstance(block, Paragraph)), "")
        model = "" if self.model == MODEL else f", {self.model}"
        return first and f"Section {self.number}{model}: {first}"

    def blocks(self) -> list[Block]:
        """A check that the opening gives word for word is not given again, nor is a warning."""
        opening = [Paragraph(str(check)) for check in self.checks]
        body = [block for block in self.body if block not in opening]
        if len(body) < len(self.body):
            body.append(Paragraph("The top of this document lists every check."))
        told = list(map(Paragraph, self.warnings))
        return [
            Heading(f"{self.number}. {self.heading}", 2),
            *([Lead(self.lead)] if self.lead else []),
            *(Paragraph(text, is_warning=True) for text in self.warnings),
            *(block for block in body if block not in told),
        ]

    def to_dict(self) -> dict[str, Any]:
        body = () if self.lists_rows else self.body
        tables = [block for block in body if isinstance(block, Table)]
        return {
            "kind": "result",
            "section": self.number,
            "heading": self.heading,
            "warnings": list(self.warnings),
            "paragraphs": [block.text for block in body if isinstance(block, Paragraph)],
            "tables": [[list(map(str, row)) for row in (t.header, *t.rows)] for t in tables],
            "data": deepcopy(self.data),
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Document(Result):
    """What `document` returns. It keeps what the results showed then, and nothing more.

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
            The title, date, version, models, warnings, parts and methods. "passed" is the
            decision, or None without one, and "checks" are its reasons. A result's part has its
            printed text and tables, and as "data" its own `to_dict()`, or None without one.
            A result that lists rows has its heading and warnings only.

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
            "passed": self._is_passed(),
            "checks": [
                {"section": section.number, **check._asdict()}
                for section in self._sections()
                for check in section.checks
            ],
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

    def _sections(self) -> list[_Section]:
        return [part for part in self._parts if isinstance(part, _Section)]

    def _gather(self, items_of: Callable[[_Section], Iterable[_Item]]) -> dict[_Item, list[int]]:
        """Each distinct item, with the numbers of the sections that have it."""
        sections_of: dict[_Item, list[int]] = {}
        for section in self._sections():
            for item in dict.fromkeys(items_of(section)):
                sections_of.setdefault(item, []).append(section.number)
        return sections_of

    def _checks(self) -> list[_Check]:
        return [check for section in self._sections() for check in section.checks]

    def _is_passed(self) -> bool | None:
        """A release check can stop a release, but only a gate can pass one."""
        if not all(check.is_met for check in self._checks()):
            return False
        return any(section.is_gate for section in self._sections()) or None

    def _method_paragraphs(self) -> list[str]:
        shared: dict[str, list[str]] = {}
        for sentence, numbers in self._gather(lambda section: section.methods).items():
            shared.setdefault(_name_sections(numbers), []).append(sentence)
        return [f"{where}: {' '.join(sentences)}" for where, sentences in shared.items()]

    def _blocks(self) -> list[Block]:
        models = [
            f"{name} ({_name_sections(numbers).lower()}): {_one_line(settings)}"
            for (name, settings), numbers in self._gather(lambda section: section.models).items()
        ]
        parts = [part.blocks() if isinstance(part, _Section) else [part] for part in self._parts]
        # Paragraphs before the first result introduce the document, and stay above the decision.
        first = next(n for n, part in enumerate(self._parts) if isinstance(part, _Section))
        parts.insert(first, self._opening())
        return [
            Heading(self.title, 1),
            Paragraph(f"{self.date.isoformat()}, honesteval {self.version}."),
            *(block for part in parts for block in part),
            *_under(Heading("Models", 2), map(Paragraph, models)),
            *_under(Heading("Methods", 2), map(SmallPrint, self._method_paragraphs())),
        ]

    def _opening(self) -> list[Block]:
        """The screen to sign: the decision, the money, the checks and the bad news."""
        sections = self._sections()
        bad_news = [
            Paragraph(f"{_name_sections(numbers)}: {text}", is_warning=True)
            for text, numbers in self._gather(lambda section: section.bad_news).items()
        ]
        heading, reason = _decision(self._is_passed(), self._checks())
        if bad_news:
            reason += " Read the bad news below before you sign."
        elif not self.warnings:
            reason += " No result in this document carries a warning."
        names_sections = sum(section.is_gate for section in sections) > 1
        checks = [
            Paragraph(f"{check}{f' (Section {section.number})' * names_sections}", not check.is_met)
            for section in sections
            for check in section.checks
        ]
        return [
            Heading(heading, 2),
            *map(Paragraph, (reason, *_headlines(sections))),
            *_under(Heading("Checks"), sorted(checks, key=lambda check: not check.is_warning)),
            *_under(Heading("Bad news"), bad_news),
            _SIGNATURE,
        ]


def document(title: str, *parts: Answer | str, date: datetime.date | None = None) -> Document:
    """Put results and your own paragraphs into one document, to save or to print.

    It opens with one screen to sign: the decision, the money, each check, and any bad news or
    warning from any result, in plain words. The decision is "passed" if it holds a gate from
    `passes` and every check is met, and "not passed" if any gate or release check fails.
    Otherwise it makes none. The results follow as numbered sections, each with its charts, and
    then the models' settings and the methods.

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


def _section_of(answer: Answer, number: int) -> _Section:
    result = answer if isinstance(answer, Result) else _Stated(answer)
    warnings, bad_news = bad_news_of(result), bad_news_of(result)
    heading, lead, body = type(result).__name__, list[Block](), list[Block]()
    for position, block in enumerate(contents_of(result)):
        if isinstance(block, Heading) and position == 0:
            heading = block.text
        elif isinstance(block, Paragraph) and block.is_warning:
            bad_news.append(plain_warning(block) or block.text)
            warnings.append(bad_news[-1] if is_plain_in_documents(result) else block.text)
        elif isinstance(block, Paragraph) and plain_warning(block):
            body.append(Paragraph(plain_warning(block)))
        elif isinstance(block, Lead):
            lead += block.blocks
        else:
            body.append(block)
    checks = _checks_of(answer)
    return _Section(
        number=number,
        heading=heading,
        model=getattr(result, "name", None) or MODEL,
        has_prices=bool(getattr(result, "costs", None)),
        warnings=warnings,
        # A failed check is not told a second time.
        bad_news=_warnings_behind(answer) if checks else bad_news,
        checks=checks,
        is_gate=bool(_conditions_of(answer)),
        lead=lead,
        body=body,
        lists_rows=lists_rows(result),
        models=models_of(result),
        methods=methods_of(result),
        data=result.to_dict() if has_json(result) and not lists_rows(result) else None,
    )


def _conditions_of(answer: Answer) -> Sequence[Condition]:
    """A gate and a release check are known by their attributes, as `analyses` may be absent."""
    return getattr(answer, "conditions", ())


def _checks_of(answer: Any) -> list[_Check]:
    if hasattr(answer, "is_no_worse"):
        return [_Check(answer.is_no_worse, re.sub("^(Yes|No): ", "", answer.sentence))]
    return [
        _Check(condition.is_met, _in_plain_words(condition)) for condition in _conditions_of(answer)
    ]


def _in_plain_words(condition: Condition) -> str:
    """These two kinds of failure come with advice on what to call."""
    if condition.is_met:
        return condition.sentence
    if condition.name == "skill":
        return "The model is not shown to do better than guessing."
    return (
        f"There is a warning ({condition.name})."
        if _is_on_warning(condition)
        else condition.sentence
    )


def _is_on_warning(condition: Condition) -> bool:
    """The name alone does not tell, as "goal-missed" also names the check of a goal."""
    return bool(meaning_of(condition.name)) and condition.name in condition.sentence


def _warnings_behind(answer: Answer) -> list[str]:
    """A warning that a gate allows is still bad news, even if its report is left out."""
    codes = (condition.name for condition in filter(_is_on_warning, _conditions_of(answer)))
    return [str(Finding(code, "warning", meaning_of(code))) for code in codes]


def _headlines(sections: Sequence[_Section]) -> list[str]:
    """Money comes first. Whatever does not fit the screen is named."""
    ranked = sorted(filter(_Section.headline, sections), key=lambda section: not section.has_prices)
    headlines = [section.headline() for section in ranked[:_MOST_HEADLINES]]
    if others := sorted(section.number for section in ranked[_MOST_HEADLINES:]):
        headlines.append(f"For the other figures, see {_name_sections(others).lower()}.")
    return headlines


def _decision(is_passed: bool | None, checks: Sequence[_Check]) -> tuple[str, str]:
    """A heading and its reason."""
    if is_passed is None:
        return "Summary", "This document holds no release gate, so it makes no decision."
    if is_passed:
        return (
            "Decision: passed",
            f"Every check for release is met ({len(checks)} of {len(checks)}).",
        )
    failed = sum(not check.is_met for check in checks)
    return "Decision: not passed", f"The release fails {failed} of {counted(len(checks), 'check')}."


def _under(heading: Heading, paragraphs: Iterable[Paragraph]) -> list[Block]:
    return [heading, *kept] if (kept := list(paragraphs)) else []


def _name_sections(numbers: Sequence[int]) -> str:
    return f"Section{'s' * (len(numbers) > 1)} {listed(list(map(str, numbers)))}"


def _one_line(text: str) -> str:
    return " ".join(line.strip() for line in text.strip().splitlines())
