"""Comparing methods by their means over seeds or data sets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from .._assessment.tables import describe_rows
from .._figures import listed, percent, ratio, span
from .._inputs.arguments import quote
from .._text import Block, Heading, Paragraph, Table
from ..errors import UnknownName
from ..findings import Finding, paragraphs
from ..result import defined
from ..scores.differences import Difference, basis_of, difference_sentences, judging_sentences
from . import comparison as wording
from .comparison import Comparison
from .contest import allowing_for_choice, decide, methods_over_limit, setting_aside
from .mean_estimates import SEED_DIFFERENCES, MeanRival, Means, mean_difference, row_differences

MOST_NOTES = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MeanComparison(Comparison):
    """A `Comparison` of means. Its `counts` are empty, as each run has its own."""

    _scope: str
    _rows: float
    # By model, how many seeds it has.
    _seeds: Mapping[str, str] = field(compare=False)
    # What lies behind the means: each data set's values, or each run's.
    _detail: Table = field(compare=False)
    _remarks: str

    def _methods(self) -> list[str]:
        opening = f"{len(self.entries)} methods were compared with honesteval, row by row"
        return [f"{opening}, on {self._scope}.", *self.interval_methods, *self.difference_methods]

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """As any comparison's, with the rows of all the data sets."""
        return super().to_flat(prefix) | self._output().flat([], [(("rows",), self._rows)], prefix)

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each method, then one for each difference."""
        return [
            {"model": name, "metric": self.metric}
            | {end: defined(getattr(estimate, end)) for end in ("value", "low", "high")}
            | {"rows": self._rows}
            for name, estimate in (*self.estimates.items(), *self.lines())
        ]

    def _blocks(self) -> list[Block]:
        estimates, level = self.estimates, percent(self.level)
        is_pair = len(estimates) == 2
        header = ["", self.measure.title, "seeds", f"{level} interval"]
        rows = [
            [name, ratio(own.value), self._seeds[name], span(own.low, own.high)]
            for name in (estimates if is_pair else self.ranked)
            for own in [estimates[name]]
        ]
        gaps = [[name, ratio(gap.value), span(gap.low, gap.high)] for name, gap in self.lines()]
        if is_pair:
            tables = [
                Table(header, [*rows, *([name, value, "", ends] for name, value, ends in gaps)])
            ]
        else:
            rows = [[*row, "yes" if row[0] in self.contenders else "no"] for row in rows]
            tables = [
                Table([*header, "in the running"], rows),
                Table(["", "difference", f"{level} for all together"], gaps),
            ]
        title = " against ".join(estimates) if is_pair else f"{len(estimates)} methods"
        return [
            Heading(f"{title}: {self._scope}"),
            *paragraphs(self.findings, only="warning"),
            Paragraph(wording.sentence(self)),
            *tables,
            self._detail,
            Paragraph(self._remarks),
            *first_notes(self.findings),
        ]


def first_notes(findings: Sequence[Finding]) -> list[Paragraph]:
    notes = paragraphs(findings, only="note")
    if (more := len(notes) - MOST_NOTES) > 1:
        notes[MOST_NOTES:] = [Paragraph(f"There are {more} more notes in .findings.")]
    return notes


def contest_of_means(
    means: Mapping[str, Means],
    findings: Mapping[Finding, str | None],
    metric: object,
    against: str | None,
) -> Comparison:
    """The methods must have been judged on the same rows of the same data sets."""
    first, *_ = means.values()
    chosen: Any = first.default_metric if metric is None else metric
    rivals = {name: _rival(name, own, chosen) for name, own in means.items()}
    measure = first.metric(chosen)

    @cache
    def on_rows(one: str, other: str) -> list[Difference]:
        return row_differences(rivals[one], rivals[other])

    @cache
    def paired(one: str, other: str) -> Difference:
        return mean_difference(rivals[one], rivals[other], on_rows(one, other))

    found = decide({name: own[chosen] for name, own in means.items()}, paired, measure, against)
    broken = methods_over_limit(rivals)
    found = allowing_for_choice(setting_aside(broken, found, paired, measure), means, chosen)
    found = found._replace(open_leads=())  # more test rows do not shrink the luck of the seeds
    pairs = list(zip(*(on_rows(name, found.reference) for name in found.paired)))
    described = _difference_sentences(first, pairs)
    described += [SEED_DIFFERENCES] * any(own.has_seeds for own in means.values())
    found = found._replace(difference_methods=(*described, *found.difference_methods))
    intervals = (text for own in means.values() for text in own.interval_sentences([chosen]))
    return MeanComparison(
        **found._asdict(),
        metric=measure.name,
        measure=measure,
        over_limit=broken,
        disputed=None,
        are_identical=False,
        findings=tuple(findings),
        finding_models=tuple(findings.values()),
        interval_methods=tuple(dict.fromkeys(intervals)),
        groups=None,
        costs=None if first.datasets else first.runs[0][0].costs,
        sizes=first.runs[0][0].counts,
        is_folds=False,
        _scope=first.describe_rows(),
        _rows=first.rows,
        _seeds={name: own.describe_seeds() for name, own in means.items()},
        _detail=_by_dataset(rivals) if first.datasets else _extreme_runs(rivals),
        _remarks=_remarks(means),
    )


def _difference_sentences(means: Means, by_dataset: Sequence[Sequence[Difference]]) -> list[str]:
    each = [(pairs, seeds[0].estimates.evidence) for pairs, seeds in zip(by_dataset, means.runs)]
    if not means.datasets:
        return difference_sentences(*each[0])
    sentences = means.merged([judging_sentences(*own) for own in each])
    bases = zip(means.datasets, (basis_of(pairs[0], evidence) for pairs, evidence in each))
    if limits := [f"{own.unseen} in {name} ({own.size})" for name, own in bases if own]:
        sentences.append(
            "A rare kind of case may be missing from a test set altogether, and no interval allows "
            f"for a gross failure there. For {by_dataset[0][0].metric.title}, that is a kind whose "
            f"share is under {listed(limits)}."
        )
    return sentences


def _rival(name: str, means: Means, metric: object) -> MeanRival:
    try:
        return MeanRival(means, metric)
    except UnknownName as error:
        raise UnknownName(f"In results[{quote(name)}]: {error}") from None


def _by_dataset(rivals: Mapping[str, MeanRival]) -> Table:
    first, *_ = rivals.values()
    each = zip(first.means.datasets, first.means.runs, *(own.by_dataset for own in rivals.values()))
    rows = [
        [dataset, *(ratio(own.value) for own in sides), describe_rows(seeds[0].counts)]
        for dataset, seeds, *sides in each
    ]
    return Table(["data set", *rivals, "tested on"], rows)


def _extreme_runs(rivals: Mapping[str, MeanRival]) -> Table:
    rows = []
    for name, rival in rivals.items():
        (side,), (seeds,), (metric,) = rival.by_dataset, rival.means.runs, rival.metrics
        cells = [name]
        for extreme in (min, max):
            run = extreme(range(len(seeds)), key=side.values.__getitem__)
            cells += [ratio(side.values[run]), metric.counts_beside(seeds[run].counts)]
        rows.append(cells)
    return Table(["", "lowest run", "counts", "highest run", "counts"], rows)


def _remarks(means: Mapping[str, Means]) -> str:
    luck = "the test rows" + " and of the seeds" * any(own.has_seeds for own in means.values())
    remarks = [f"The intervals allow for the luck of {luck}."]
    if single := [name for name, own in means.items() if own.has_single_fits]:
        remarks.append(
            f"For {listed(single)}, the claim is about models that were fitted once. To speak of "
            "a method that has a seed, use over_seeds."
        )
    if next(iter(means.values())).datasets:
        remarks.append("Each data set counts equally, and nothing is claimed for other data sets.")
    return " ".join(remarks)
