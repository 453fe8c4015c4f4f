"""What has changed since an earlier report on other rows, and whether the model got worse."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from math import isnan
from typing import Any

from .._assessment.groups import too_few_groups
from .._assessment.metric import Metric
from .._assessment.tables import describe_rows, describe_weights, flat_counts, weights_beside
from .._figures import listed, percent, ratio, span
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label
from .._storage import needs_test_of_false_alarms
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..errors import InputError, UnknownName
from ..findings import Finding, concerning, paragraphs
from ..intervals import Estimate
from ..metrics import POSITIVE_SHARE, RECALL, SPECIFICITY
from ..report import Evaluation
from ..result import Measured, defined, jsonable
from .change_tests import (
    MEAN_OF_LIMITS,
    SUM_OF_MARGINS,
    Line,
    are_columns,
    cost_line,
    mean_line,
    price_moves,
    share_lines,
)

AT_EARLIER_SHARES = "cost_at_earlier_shares"
_MOST_NAMED = 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Change(Measured):
    """What `since` returns. It maps each metric's name to an `Estimate` of now minus then.

    Of two classes it also has "positive_share", and with costs "cost_at_earlier_shares". If a
    class has rows in only one report, it has "shared_recall", the mean over the other classes.
    If the shares of multilabel rows have moved, it has "macro_specificity".

    Its JSON holds the answer, each change, each class's share, and the warnings.

    Attributes:
        worse: The names of the tested metrics that are shown to have worsened. It is empty, and
            so false, if there is none. "cost" is tested at the earlier class shares and prices.
        tested: The names of the metrics that were tested, as the class shares cannot move them.
        shares_moved: Whether the class shares are shown to have changed.
        shares: By class, the change in its share. Of two classes, only the positive one is listed.
        now: The later report.
        then: The earlier one.
        findings: The warnings of both.
    """

    _kind = "change"

    now: Evaluation
    then: Evaluation

    def __getitem__(self, name: str | Metric) -> Estimate:
        return self._line(name).change

    def __iter__(self) -> Iterator[str]:
        earlier = set(self.then)
        return iter([*(name for name in self.now if name in earlier), *self._unlisted])

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __contains__(self, name: Any) -> bool:
        return Mapping.__contains__(self, name)

    def _line(self, name: str | Metric) -> Line:
        if isinstance(name, str) and name in self._unlisted:
            return self._unlisted[name]
        if name == POSITIVE_SHARE.name:
            raise UnknownName("There is no one positive class here. Read .shares, by class.")
        metric = self.now.estimates.metric(name)
        try:
            then = self.then[name]
        except UnknownName as error:
            raise UnknownName(f"The earlier report has no {metric.title}. {error}") from None
        return Line(metric, then, self.now[name], (self.then.counts, self.now.counts))

    @cached_property
    def _unlisted(self) -> dict[str, Line]:
        """The figures that neither report lists."""
        lines = {}
        if self.now.costs and self.then.costs:
            lines[AT_EARLIER_SHARES] = cost_line(self.then, self.now)
        if self._shares and not self.now.per_class:
            lines[POSITIVE_SHARE.name] = self._shares[self.now.positive]
        return lines | self._stand_ins

    @cached_property
    def _stand_ins(self) -> dict[str, Line]:
        """Means over classes, in place of the tests that a move in the class shares spoils."""
        lines, shares = {}, self._shares.items() if self.now.per_class else ()
        shared = [label for label, share in shares if min(share.then.value, share.now.value) > 0]
        if shared and self._lacking:
            metric = RECALL.titled("mean recall of the shared classes")
            lines["shared_recall"] = mean_line(self.then, self.now, shared, metric)
        with_negatives = [c for c, share in shares if max(share.then.value, share.now.value) < 1]
        if with_negatives and self.shares_moved and needs_test_of_false_alarms(self.now.estimates):
            metric = SPECIFICITY.titled("macro specificity")
            lines["macro_specificity"] = mean_line(self.then, self.now, with_negatives, metric)
        return lines

    @cached_property
    def _shares(self) -> dict[Label, Line]:
        return share_lines(self.then, self.now)

    @cached_property
    def _lacking(self) -> list[Label]:
        """The classes that have rows in only one of the reports."""
        shares = self._shares.items()
        return [label for label, share in shares if bool(share.then.value) != bool(share.now.value)]

    @cached_property
    def _too_few_groups(self) -> str:
        return too_few_groups(self.now.estimates) or too_few_groups(self.then.estimates)

    @cached_property
    def _moved(self) -> list[Line]:
        shares = [] if self._too_few_groups else list(self._shares.values())
        tests = 2 * len(shares)
        return [share for share in shares if share.is_shown(1, tests) or share.is_shown(-1, tests)]

    def _steady_names(self) -> list[str]:
        """The listed metrics that the class shares cannot have moved."""
        main = list(self.now.estimates.task.tested_by_segment)
        if not self.now.per_class:
            return [*main, "roc_auc"]
        is_balanced = not needs_test_of_false_alarms(self.now.estimates)
        # A mean over the classes that have rows is another figure when those classes differ.
        names = [] if self._lacking else ["balanced_accuracy" if is_balanced else "macro_recall"]
        if not (self.shares_moved or any(isnan(share.low) for share in self.shares.values())):
            # Each class's ROC AUC is against the rest, whose make-up follows the shares.
            names += [] if self._lacking else ["roc_auc"]
            names += [] if is_balanced else main
        return names

    @cached_property
    def _tested(self) -> dict[str, Line]:
        if self._too_few_groups:
            return {}
        names = (name for name in self._steady_names() if name in self.now and name in self.then)
        lines = {name: self._line(name) for name in names} | self._stand_ins
        if AT_EARLIER_SHARES in self._unlisted:
            lines["cost"] = self._unlisted[AT_EARLIER_SHARES]
        return {name: line for name, line in lines.items() if not isnan(line.change.low)}

    @property
    def shares(self) -> dict[Label, Estimate]:
        return {label: line.change for label, line in self._shares.items()}

    @property
    def shares_moved(self) -> bool:
        return bool(self._moved)

    @property
    def tested(self) -> tuple[str, ...]:
        return tuple(self._tested)

    @property
    def worse(self) -> tuple[str, ...]:
        return tuple(
            name
            for name, line in self._tested.items()
            if line.is_shown(1 if line.metric.lower_is_better else -1, len(self._tested))
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(
            concerning(f"In the {when} report", finding)
            for when, result in (("later", self.now), ("earlier", self.then))
            for finding in result.findings
            if finding.severity == "warning"
        )

    def _selected(self, asked: Mapping[str, Any]) -> tuple[list[Block], list[str]]:
        lines = {key: self._line(name) for key, name in asked.items()}
        return [self._heading(), *paragraphs(self.findings), *self._tables(lines)], self._methods()

    def _methods(self) -> list[str]:
        sentences = [
            f"A report on {describe_rows(self.now.counts)} was set against an earlier one on "
            f"{describe_rows(self.then.counts)} with honesteval, taking the rows as separate.",
            f"Intervals are two-sided, at {percent(self.now.level)}.",
            SUM_OF_MARGINS.after("For a change, they come from each report's own interval by"),
        ]
        if titles := [line.metric.title for line in self._tested.values()]:
            sentences.append(
                f"Worsening of {listed(titles)} was tested one-sided, with Bonferroni's correction."
            )
        sentences += [
            f"For {line.metric.title}, we average the classes' own limits."
            for line in self._stand_ins.values()
            if MEAN_OF_LIMITS in (line.then.method, line.now.method)
        ]
        if AT_EARLIER_SHARES in self._unlisted:
            sentences.append(
                "The later cost was standardised directly to the earlier class shares and prices. "
                "We scale its margins by the growth of its standard error."
            )
        return sentences

    def _counts(self) -> dict[str, float]:
        sides = {"then": flat_counts(self.then.counts), "now": flat_counts(self.now.counts)}
        return {f"{cell}_{when}": n for when, cells in sides.items() for cell, n in cells.items()}

    def _bad_news(self) -> Iterable[str]:
        return [self._sentence()] if self.worse or not self.tested else []

    def _figures(self) -> dict[str, float]:
        return {"worse": len(self.worse), "shares_moved": self.shares_moved, **self._counts()}

    def to_records(self) -> list[dict[str, Any]]:
        """For each metric: then, now, the change, whether it is tested and worse, and the counts.

        >>> import honesteval as he
        >>> change = he.evaluate([1, 1, 0], [1, 0, 0]).since(he.evaluate([1, 0], [1, 0]))
        >>> [(row["then"], row["now"]) for row in change.to_records() if row["metric"] == "recall"]
        [(1.0, 0.5)]
        """
        tested, worse = _keys_of(self.tested), _keys_of(self.worse)
        return [
            {"metric": name, "then": defined(line.then.value), "now": defined(line.now.value)}
            | {end: defined(getattr(line.change, end)) for end in ("value", "low", "high")}
            | {"is_tested": name in tested, "is_worse": name in worse, **self._counts()}
            for name, line in zip(self, map(self._line, self))
        ]

    def _stored(self) -> dict[str, Any]:
        return {
            "sentence": self._sentence(),
            "level": self.now.level,
            "worse": list(self.worse),
            "shares_moved": self.shares_moved,
            "metrics": self.to_records(),
            "shares": [{"label": label, **asdict(share)} for label, share in self.shares.items()],
        }

    def _heading(self) -> Heading:
        now, then = describe_rows(self.now.counts), describe_rows(self.then.counts)
        return Heading(f"{self.now.name}: {now}, since {then}")

    def _sentence(self) -> str:
        titles = [line.metric.title for line in self._tested.values()]
        if self.worse:
            clauses = "; ".join(_clause(self._tested[name]) for name in self.worse)
            answer = f"The model is shown to have worsened: {clauses}."
        elif titles:
            answer = (
                f"No worsening is shown on {listed(titles)}. That does not rule it out: see the "
                "intervals."
            )
        else:
            answer = f"Nothing could be tested for worsening on these rows. {self._too_few_groups}"
        answer = answer.strip()
        if moves := price_moves(self.then, self.now):
            answer += (
                f" The prices have moved: {'; '.join(moves)}. Cost is judged at the earlier prices."
            )
        if not self._moved:
            return answer
        clauses = "; ".join(f"the {_clause(line)}" for line in self._moved[:_MOST_NAMED])
        more = len(self._moved) - _MOST_NAMED
        return (
            f"{answer} The class shares have moved: {clauses}"
            f"{f'; and {more:,} more in .shares' if more > 0 else ''}."
        )

    def _remarks(self) -> Iterator[str]:
        yield "Only figures that the class shares cannot explain are tested for worsening."
        if len(self._tested) > 2:
            yield (
                f"As {len(self._tested)} are tested, one whose interval only just leaves out 0 is "
                "not called worse."
            )
        if self.now.per_class and (lacking := self._lacking):
            yield f"Only one report has rows of {quote_all(lacking)}, so means over classes differ."
        is_gone = any(self._shares[label].then.value for label in self._lacking)
        if is_gone and AT_EARLIER_SHARES in self._unlisted:
            yield "A class with no rows now is taken to cost what it did."
        if bool(self.now.costs) != bool(self.then.costs):
            yield "Only one report has costs, so cost is left out."
        for when, counts in (("Then", self.then.counts), ("Now", self.now.counts)):
            yield from (f"{when}: {sentence}" for sentence in describe_weights(counts))

    def _tables(self, lines: Mapping[str, Line]) -> list[Block]:
        tested, worse = _keys_of(self.tested), _keys_of(self.worse)
        rows = [
            [
                line.metric.title,
                *(ratio(figure.value) for figure in (line.then, line.now, line.change)),
                span(line.change.low, line.change.high),
                "shown" if name in worse else "not shown" if name in tested else "",
            ]
            for name, line in lines.items()
        ]
        interval = f"{percent(self.now.level)} interval"
        counts = [[line.metric.title, *_rows_beside(line)] for line in lines.values()]
        weights = [[line.metric.title, *_weights_beside(line)] for line in lines.values()]
        weights = [row for row in weights if any(row[1:])]
        is_weighted = self.then.counts.is_weighted or self.now.counts.is_weighted
        return [
            Table(["", "then", "now", "change", interval, "worse"], rows),
            Table(["rows" if is_weighted else "counts", "then", "now"], counts),
            *([Table(["by weight", "then", "now"], weights)] if weights else []),
        ]

    def _blocks(self) -> list[Block]:
        keys, main = set(self), (*self.now.estimates.task.columns, "cost")
        names = [*_keys_of(self.tested), *(n for n in main if n in keys), *self._unlisted]
        return [
            self._heading(),
            Paragraph(self._sentence()),
            *paragraphs(self.findings),
            *self._tables({name: self._line(name) for name in names}),
            Paragraph(" ".join(self._remarks())),
        ]

    def _charts(self) -> list[Chart]:
        """Money has a scale of its own."""
        shares = [line for name, line in self._tested.items() if name != "cost"]
        money = [line for name, line in self._tested.items() if name == "cost"]
        titled = ("Change", shares), ("Change in cost", money)
        return [self._chart(title, lines) for title, lines in titled if lines]

    def _chart(self, title: str, lines: list[Line]) -> Chart:
        rows, nought = [], [("no change", 0.0)]
        for line in lines:
            figures = line.change.value, line.change.low, line.change.high
            rows.append(Range(line.metric.title, _from_to(line), *figures, nought))
        about = "; ".join(f"{row.label} {row.caption}" for row in rows)
        interval = f"change, with its {percent(self.now.level)} interval"
        return Ranges(title, about, "now minus then", interval, rows)


def _rows_beside(line: Line) -> Sequence[str]:
    return line.printed_counts or list(map(line.metric.counts_beside, line.counts))


def _weights_beside(line: Line) -> list[str]:
    """The weights that give each value, where the raw rows do not."""
    return ["" if line.printed_counts else weights_beside(line.metric, c) for c in line.counts]


def _from_to(line: Line) -> str:
    return " to ".join(
        f"{ratio(side.value)} ({f'{weights} by weight' if weights else rows})"
        for side, weights, rows in zip(
            (line.then, line.now), _weights_beside(line), _rows_beside(line)
        )
    )


def _clause(line: Line) -> str:
    verb = "rose" if line.now.value > line.then.value else "fell"
    return f"{line.metric.title} {verb} from {_from_to(line)}"


def _keys_of(tested: Iterable[str]) -> list[str]:
    return [AT_EARLIER_SHARES if name == "cost" else name for name in tested]


def change_of(now: Evaluation, then: object) -> Change:
    if not isinstance(then, Evaluation):
        raise InputError(
            f"earlier is of type {type(then).__name__}; give a Report. To open a saved one, pass "
            "what json.load reads to Report.from_dict."
        )
    check_alike(now, then)
    return Change(now=now, then=then)


def check_alike(now: Evaluation, then: Evaluation) -> None:
    if now.estimates.task is not then.estimates.task:
        raise InputError(
            f"The reports are of different kinds or classes: this one has "
            f"{describe_rows(now.counts)}, and the earlier one {describe_rows(then.counts)}. "
            "Evaluate both in the same way, with the same labels=."
        )
    # JSON keeps an unusual label as text.
    if unshared := set(map(jsonable, now.per_class)) ^ set(map(jsonable, then.per_class)):
        raise InputError(
            f"The reports have different classes: only one of them has "
            f"{quote_all(sorted(unshared, key=repr))}. If a class merely has no rows, declare "
            "the same labels= for both."
        )
    positives = [jsonable(result.positive) for result in (now, then)]
    if None not in positives and positives[0] != positives[1]:
        raise InputError(
            f"The reports have different positive classes: {quote(now.positive)} here, and "
            f"{quote(then.positive)} in the earlier one. Use the same labels and positive=."
        )
    if now.level != then.level:
        raise InputError(
            f"The earlier report's intervals are at {percent(then.level)}, and this one's at "
            f"{percent(now.level)}. Evaluate these rows with level={then.level!r}."
        )
    if now.costs and then.costs and are_columns(now.costs) != are_columns(then.costs):
        raise InputError(
            f"In the earlier report {then.costs}, but in this one {now.costs}. A price for each "
            "row cannot be set against a fixed one. Give prices in the earlier form, or none."
        )
