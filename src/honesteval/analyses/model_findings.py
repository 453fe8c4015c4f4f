"""The warnings and notes of several models that were judged on the same rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from .._figures import listed
from .._text import Paragraph
from ..findings import Finding, concerning, in_other_words, paragraphs

_MOST_NOTES = 3
_FIGURE = re.compile(r"\d([\d,.]*\d)?")

ByModel = Mapping[str, Sequence[Finding]]


def gather(by_model: ByModel) -> dict[Finding, str | None]:
    """Each finding with its model, which its message names; or with None, if all share it."""
    gathered = {
        finding if name is None else concerning(f"For {name}", finding): name
        for name, finding in _with_models(by_model)
    }
    return dict(sorted(gathered.items(), key=lambda item: item[0].severity != "warning"))


def said_once(by_model: ByModel) -> list[Finding]:
    """For print. Findings that differ only in their figures have one cause, and become one."""
    causes: dict[tuple[object, ...], dict[str | None, Finding]] = {}
    repeats: Counter[tuple[object, ...]] = Counter()
    for name, finding in dict.fromkeys(_with_models(by_model)):
        words = name is None, in_other_words(finding, ""), _FIGURE.sub("", finding.message)
        repeats[name, words] += 1  # two findings on one model stay two
        causes.setdefault((words, repeats[name, words]), {})[name] = finding
    merged = []
    for holders in causes.values():
        (first, finding), *_ = holders.items()
        whose = f" (the figures are {first}'s)" if len(set(holders.values())) > 1 else ""
        subject = f"For {listed(list(map(str, holders)))}{whose}"
        merged.append(finding if first is None else concerning(subject, finding))
    return merged


def _with_models(by_model: ByModel) -> Iterator[tuple[str | None, Finding]]:
    holders = Counter(finding for findings in by_model.values() for finding in findings)
    for position, (name, findings) in enumerate(by_model.items()):
        for finding in findings:
            if holders[finding] == len(by_model):
                yield None, finding
            elif not (position and finding.code == "grouped-rows"):  # all have the same groups
                yield name, finding


def first_notes(findings: Sequence[Finding]) -> list[Paragraph]:
    notes = paragraphs(findings, only="note")
    if (more := len(notes) - _MOST_NOTES) > 1:
        notes[_MOST_NOTES:] = [Paragraph(f"There are {more} more notes in .findings.")]
    return notes
