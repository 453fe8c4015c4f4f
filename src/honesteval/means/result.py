"""The results of `over_seeds` and `over_datasets`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from .._inference.estimates import IndexedByMetric
from .._inference.means import Averaged, means_of
from .._metrics.metric import Metric
from .._numerics.equality import Value
from .._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from .._render.figures import counted, percent, ratio, span
from .._render.shown import Shown, jsonable
from .._tasks.tables import describe_rows, describe_weights, flat_counts, flat_estimate, scoreboard
from ..comparison import first_notes
from ..findings import paragraphs
from ..intervals import HasMethods
from ..report import Report
from ..report.result import Result
from ..report.sections import printed_metrics
from ..selection import Selection, select

# Metrics as they were asked for, by name or as objects.
_Names = Sequence[Any]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Mean(Shown, Value, Averaged, IndexedByMetric, HasMethods):
    """What the two kinds of mean have in common."""

    _parts: Mapping[Any, Any]

    @property
    def level(self) -> float:
        return self.estimates.level

    def select(self, *names: str | Metric) -> Selection:
        """Make a table of some metrics, with each run's or data set's values.

        Args:
            *names: One or more metrics, each as a name or an object.

        Returns:
            A `Selection`, which keeps the warnings, and prints and saves in every format.

        >>> from honesteval import evaluate
        >>> from honesteval.means import over_seeds
        >>> runs = [evaluate([1, 1, 0], guess) for guess in ([1, 0, 0], [1, 1, 0])]
        >>> over_seeds(runs).select("macro_f1").names
        ('macro_f1',)
        """
        asked: dict[str, Any] = {getattr(n, "name", str(n)): n for n in names or [None]}
        chosen, wanted = {key: self[name] for key, name in asked.items()}, list(asked.values())
        blocks, sentences = self._blocks_of(wanted), self._sentences_on(wanted)
        counts = self._further_figures()
        return select(self, chosen, blocks, sentences, counts=counts, model=self.name)

    def method_sentences(self) -> list[str]:
        return self._sentences_on(list(self))

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each metric."""
        sizes = self._further_figures()
        return [
            {"model": self.name, "metric": name, **flat_estimate(own), **sizes}
            for name, own in self.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, with those of each run or data set, as strict JSON."""
        data = {
            "kind": "over_datasets" if self.estimates.datasets else "over_seeds",
            "name": self.name,
            "level": self.level,
            **self._further_figures(),
            "metrics": {name: asdict(own) for name, own in self.items()},
            "findings": list(map(asdict, self.findings)),
            "methods": self.method_sentences(),
            "parts": [{"key": key, **self._dump(own)} for key, own in self._parts.items()],
        }
        return dict(jsonable(data))

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)

    def _printed(self) -> list[str]:
        """Those that the runs' own reports print."""
        runs = (seeds[0] for seeds in self.estimates.runs)
        names = (m.name for run in runs if isinstance(run, Result) for m in printed_metrics(run))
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

    def _further_figures(self) -> dict[str, float]:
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
    def parts(self) -> dict[str, Result | SeedMean]:
        return dict(self._parts)

    def _further_figures(self) -> dict[str, float]:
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
