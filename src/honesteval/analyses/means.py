"""The results of `over_seeds` and `over_datasets`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from .._assessment.tables import describe_rows, describe_weights, flat_counts, scoreboard
from .._figures import counted, percent, ratio, span
from .._inputs.arguments import quote, quote_all
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..errors import InputError
from ..findings import Finding, concerning, paragraphs
from ..report import Evaluation, Report, printed_metrics
from ..result import Measured, Result, jsonable
from .comparing import check_paired
from .comparison_of_means import first_notes
from .mean_estimates import Averaged, Means, means_of

# Metrics as they were asked for, by name or as objects.
_Names = Sequence[Any]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Mean(Measured, Averaged):
    """What the two kinds of mean have in common."""

    _parts: Mapping[Any, Any]

    @property
    def level(self) -> float:
        return self.estimates.level

    def _selected(self, asked: Mapping[str, Any]) -> tuple[list[Block], list[str]]:
        names = list(asked.values())
        return self._blocks_of(names), self._sentences_on(names)

    def _methods(self) -> list[str]:
        return self._sentences_on(list(self))

    def to_dict(self) -> dict[str, Any]:
        """Every figure, with those of each run or data set, as strict JSON."""
        data = {
            "kind": "over_datasets" if self.estimates.datasets else "over_seeds",
            "name": self.name,
            "level": self.level,
            **self._counts(),
            "metrics": {name: asdict(own) for name, own in self.items()},
            "findings": list(map(asdict, self.findings)),
            "methods": self._methods(),
            "parts": [{"key": key, **self._dump(own)} for key, own in self._parts.items()],
        }
        return dict(jsonable(data))

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)

    def _printed(self) -> list[str]:
        """Those that the runs' own reports print."""
        runs = (seeds[0] for seeds in self.estimates.runs)
        names = (
            m.name for run in runs if isinstance(run, Evaluation) for m in printed_metrics(run)
        )
        return [name for name in dict.fromkeys(names) if name in self] or list(self)

    def _blocks(self) -> list[Block]:
        return [*self._blocks_of(self._printed()), *self._closing(), *first_notes(self.findings)]

    def _blocks_of(self, names: _Names) -> list[Block]:
        titles = [self.estimates.metric(name).title for name in names]
        means = [
            [title, ratio(own.value), span(own.low, own.high)]
            for title, own in zip(titles, map(self.__getitem__, names))
        ]
        each = [
            [str(key), *(ratio(own[name].value) for name in names), *self._beside(own).values()]
            for key, own in self._parts.items()
        ]
        return [
            Heading(f"{self.name}: mean of {self._scope()}"),
            *paragraphs(self.findings, only="warning"),
            Table(["", "mean", f"{percent(self.level)} interval"], means),
            Paragraph(self._meaning()),
            Table(
                [self._part_noun, *titles, *self._beside(next(iter(self._parts.values())))], each
            ),
        ]

    def _charts(self) -> list[Chart]:
        """Metrics that are no shares would need axes of their own."""
        metrics = map(self.estimates.metric, self._printed())
        rows = [
            Range(metric.title, ratio(own.value), own.value, own.low, own.high, parts)
            for metric in metrics
            if metric.bounds[1] == 1
            for own in [self[metric.name]]
            for parts in [self._marks(metric.name)]
        ]
        title, axis = f"Spread over {self._part_noun}s", f"with its {percent(self.level)} interval"
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        return [Ranges(title, description, f"mean, {axis}", "mean", rows, name="spread")]

    def _marks(self, name: str) -> list[tuple[str, float]]:
        return [(f"one {self._part_noun}", own[name].value) for own in self._parts.values()]

    def _sentences_on(self, names: _Names) -> list[str]:
        opening = f"{self.name} was evaluated with honesteval, as the mean of {self._scope()}."
        return list(dict.fromkeys([opening, *self.estimates.interval_sentences(names)]))

    @property
    def _part_noun(self) -> str:
        return "data set" if self.estimates.datasets else "run"

    def _scope(self) -> str:
        raise NotImplementedError

    def _meaning(self) -> str:
        raise NotImplementedError

    def _beside(self, part: Any) -> dict[str, str]:
        """The columns that follow a part's values."""
        return {}

    def _closing(self) -> list[Block]:
        return []

    def _dump(self, part: Any) -> dict[str, Any]:
        return {"metrics": {name: asdict(part[name]) for name in self}}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SeedMean(Mean):
    """What `over_seeds` returns. `mean["f1"]` is an `Estimate` for the method.

    Attributes:
        name: The method's name.
        level: The level of the intervals.
        parts: Each run's `Report`, by its position in the list or its key in the dict.
        findings: The runs' warnings and notes, each kind once.
    """

    @property
    def parts(self) -> dict[Any, Report]:
        return dict(self._parts)

    def _counts(self) -> dict[str, float]:
        return {"rows": self.estimates.rows, "seeds": len(self._parts)}

    def _scope(self) -> str:
        return f"{counted(len(self._parts), 'seed')} on {self.estimates.describe_rows()}"

    def _meaning(self) -> str:
        runs = self.parts.values()
        first, *others = runs
        sentences = ["The intervals allow for the luck of the test rows and of the seeds."]
        if all(run[name].value == first[name].value for run in others for name in self._varying()):
            sentences.append(
                "Every run has the same figures: check that the seed reaches the model."
            )
        elif len(runs) < 4:
            sentences.append("So few seeds leave them wide, and five or more would narrow them.")
        return " ".join([*sentences, *describe_weights(first.counts)])

    def _varying(self) -> list[str]:
        """An undefined figure equals nothing, so it cannot show that runs agree."""
        return [name for name in self._printed() if self[name].value == self[name].value]

    def _closing(self) -> list[Block]:
        runs = self.parts
        first, *_ = runs.values()
        rules = first.baselines.standings() if first.is_judged else []
        counts = scoreboard(
            [*rules, *((f"run {k}", r.counts) for k, r in runs.items())], first.costs
        )
        if not rules:
            return [counts]
        skilled = sum(run.verdict.has_skill for run in runs.values())
        ahead = sum(run.verdict.beats_baselines for run in runs.values())
        return [
            counts,
            Paragraph(
                f"Skill is shown in {skilled:,} of {len(runs):,} runs, and a lead over every "
                f"trivial rule on {first.verdict.criterion} in {ahead:,}."
            ),
        ]

    def _dump(self, part: Any) -> dict[str, Any]:
        return {"counts": flat_counts(part.counts), **super()._dump(part)}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DatasetMean(Mean):
    """What `over_datasets` returns. `mean["accuracy"]` is an `Estimate` for these data sets.

    Attributes:
        name: The method's name.
        level: The level of the intervals.
        parts: Each data set's own result, by its name.
        findings: Their warnings and notes, each naming its data set.
    """

    @property
    def parts(self) -> dict[str, Evaluation | SeedMean]:
        return dict(self._parts)

    def _counts(self) -> dict[str, float]:
        return {"rows": self.estimates.rows, "datasets": len(self._parts)}

    def _scope(self) -> str:
        return self.estimates.describe_rows()

    def _meaning(self) -> str:
        means = self.estimates
        luck = "test rows and seeds" if means.has_seeds else "test rows"
        single = " Where a model was fitted once, the luck of its seed is left out."
        return (
            f"Each data set counts equally. The intervals allow for the luck of their {luck}, and "
            f"claim nothing for other data sets.{single if means.has_single_fits else ''}"
        )

    def _beside(self, part: Any) -> dict[str, str]:
        (seeds,) = means_of(part).runs
        runs = {"seeds": f"{len(seeds):,}"} if self.estimates.has_seeds else {}
        return runs | {"tested on": describe_rows(seeds[0].counts)}

    def _dump(self, part: Any) -> dict[str, Any]:
        return {"result": part.to_dict()}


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
    if isinstance(reports, Result | str) or not isinstance(reports, Iterable):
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
    results: Mapping[str, Evaluation | SeedMean], *, name: str | None = None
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
    is_dict = isinstance(results, Mapping) and not isinstance(results, Result)
    parts = {str(key): own for key, own in results.items()} if is_dict else {}
    if len(parts) < 2 or len(parts) < len(results):
        found = f"has the keys [{quote_all(results)}]" if is_dict else "is no dict"
        raise InputError(
            f"results {found}; give a dict with the names of two or more data sets as its keys."
        )
    titled = {f"results[{quote(key)}]": own for key, own in parts.items()}
    for title, own in titled.items():
        if not isinstance(own, Evaluation | SeedMean):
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


def _read_name(name: str | None, parts: Iterable[Evaluation | SeedMean]) -> str:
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
