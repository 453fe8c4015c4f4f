"""Averaging reports over seeds, and over data sets."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from .._inference.means import Means, means_of
from .._inputs.arguments import quote, quote_all
from .._render.shown import Shown
from ..comparison import check_paired
from ..errors import InputError
from ..findings import Finding, concerning
from ..report import Report
from ..report.result import Result
from .result import DatasetMean, SeedMean


def over_seeds(
    reports: Iterable[Report] | Mapping[Any, Report], *, name: str | None = None
) -> SeedMean:
    """Average one method that was trained several times, and tested on the same rows.

    A report speaks for one fitted model. This speaks for the method, as its intervals allow for
    the luck of the seed too. Two seeds tell little of that luck, so five or more are advisable.

    Args:
        reports: One report for each seed, two or more: as a list, or as a dict by seed. Give
            every run, and not only the best ones.
        name: The method's name. By default, that of the reports, if they share one.

    Returns:
        A `SeedMean`, which maps each metric's name to an `Estimate`.

    >>> from honesteval import evaluate
    >>> y = [1, 0] * 50
    >>> runs = [evaluate(y, [0] * lost + y[lost:]) for lost in (10, 20, 30)]
    >>> round(over_seeds(runs)["recall"].value, 3)
    0.8
    """
    if isinstance(reports, Shown | str) or not isinstance(reports, Iterable):
        raise InputError(
            f"reports is of type {type(reports).__name__}; give a list of reports, one for each "
            "of two or more seeds."
        )
    runs = dict(reports) if isinstance(reports, Mapping) else dict(enumerate(reports))
    titled = {f"reports[{quote(key)}]": run for key, run in runs.items()}
    for title, run in titled.items():
        if not isinstance(run, Report):
            raise InputError(
                f"{title} is of type {type(run).__name__}; give the Report of one fitted model. "
                "Average the seeds of each data set first, and then the data sets. A "
                "cross-validation already allows for the luck of fitting."
            )
    if len(runs) < 2:
        raise InputError(
            f"reports holds {len(runs)}, and it takes two or more to see the luck of the seed. "
            "Train again with other seeds. A method with no seed needs only its report."
        )
    _check_distinct(titled, "Train once for each seed, and evaluate each model.")
    check_paired(titled)
    return SeedMean(
        name=_read_name(name, runs.values()),
        findings=_findings_of_runs(runs),
        estimates=Means([list(runs.values())]),
        _parts=runs,
    )


def over_datasets(
    results: Mapping[str, Result | SeedMean], *, name: str | None = None
) -> DatasetMean:
    """Average one method over several data sets, each of which counts equally.

    The intervals are for these data sets, and take them to be independent samples. If they share
    items, put their rows in one report, with `groups=` the item.

    Args:
        results: Two or more results, by the data set's name. Each is a report, a cross-validation
            or the result of `over_seeds`. If one fitted model was tested on several data sets,
            list the seeds in the same order for each.
        name: The method's name. By default, that of the results, if they share one.

    Returns:
        A `DatasetMean`, which maps each metric that all the data sets have to an `Estimate`.

    >>> from honesteval import evaluate
    >>> news, tweets = evaluate([1, 0] * 50, [1, 0] * 50), evaluate([1, 0] * 5, [1, 1] * 5)
    >>> over_datasets({"news": news, "tweets": tweets})["accuracy"].value
    0.75
    """
    is_dict = isinstance(results, Mapping) and not isinstance(results, Shown)
    parts = {str(key): own for key, own in results.items()} if is_dict else {}
    if len(parts) < 2 or len(parts) < len(results):
        found = f"has the keys [{quote_all(results)}]" if is_dict else "is no dict"
        raise InputError(
            f"results {found}; give a dict with the names of two or more data sets as its keys."
        )
    titled = {f"results[{quote(key)}]": own for key, own in parts.items()}
    for title, own in titled.items():
        if not isinstance(own, Result | SeedMean):
            raise InputError(
                f"{title} is of type {type(own).__name__}; give a Report, a CrossValidation or "
                "the result of over_seeds."
            )
    _check_distinct(titled, "Give each data set its own result.")
    if len(levels := {own.level for own in parts.values()}) > 1:
        raise InputError(
            f"The results have the levels {quote_all(sorted(levels))}. Evaluate all at one level."
        )
    findings = [
        concerning(f"On {key}", finding) for key, own in parts.items() for finding in own.findings
    ]
    means = Means([means_of(own).runs[0] for own in parts.values()], list(parts))
    if not means:
        raise InputError(
            "The results have no metric in common, as their tasks differ. Average the data sets "
            "of each task apart."
        )
    return DatasetMean(
        name=_read_name(name, parts.values()),
        findings=_warnings_first(findings),
        estimates=means,
        _parts=parts,
    )


def _check_distinct(results: Mapping[str, object], remedy: str) -> None:
    titles: dict[int, str] = {}
    for title, result in results.items():
        if (first := titles.setdefault(id(result), title)) != title:
            raise InputError(f"{first} and {title} are the very same object. {remedy}")


def _read_name(name: str | None, parts: Iterable[Result | SeedMean]) -> str:
    names = {own.name for own in parts}
    return str(name) if name is not None else names.pop() if len(names) == 1 else "model"


def _findings_of_runs(runs: Mapping[Any, Report]) -> tuple[Finding, ...]:
    """Each kind once, in the words of the first run that has it."""
    kinds: dict[tuple[str, str], dict[Any, list[Finding]]] = {}
    for key, run in runs.items():
        for finding in run.findings:
            kinds.setdefault((finding.code, finding.severity), {}).setdefault(key, []).append(
                finding
            )
    found = []
    for by_run in kinds.values():
        (key, first), *_ = by_run.items()
        is_shared = list(by_run.values()).count(first) == len(runs)
        where = "" if is_shared else f"In {len(by_run):,} of {len(runs):,} runs. In run {key}: "
        found += [replace(finding, message=where + finding.message) for finding in first]
    return _warnings_first(found)


def _warnings_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity != "warning"))
