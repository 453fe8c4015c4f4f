"""What has changed since an earlier report on other rows, and whether the model got worse."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from math import isclose, isnan
from typing import Any

from .._assessment.groups import too_few_groups
from .._assessment.metric import Metric
from .._assessment.tables import describe_rows, describe_weights, flat_counts, weights_beside
from .._figures import amount, counted, fraction, listed, opened, percent, ratio, span, tally
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label
from .._storage import needs_test_of_false_alarms
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..counts import ConfusionCounts, Counts
from ..errors import InputError, UnknownName
from ..findings import Finding, concerning, only_warnings, paragraphs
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
# What a model did, by a metric that is a share of rows. The blank takes "80 of 100".
_DEEDS = {
    "recall": "it caught {} positives",
    "specificity": "it raised a false alarm on {} negatives",
    "accuracy": "it got {} rows right",
    "subset_accuracy": "it got {} rows wholly right",
}
# The same for other metrics, where the blank takes the figure.
_FIGURES = {
    "cost": "its errors cost {} a row",
    "roc_auc": "its scores put {} of pairs of rows in the right order",
    "balanced_accuracy": "with every class counting equally, it got {} of rows right",
    "shared_recall": "with every class counting equally, it got {} of rows right",
    "macro_recall": "with every label counting equally, it caught {} of positives",
    "macro_specificity": "with every label counting equally, it flagged {} of negatives",
}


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
        findings: The warnings of both, but for those that only say the later rows were quiet.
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
    def _moved(self) -> list[Label]:
        shares, tests = () if self._too_few_groups else self._shares.items(), 2 * len(self._shares)
        return [c for c, share in shares if share.is_shown(1, tests) or share.is_shown(-1, tests)]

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
            if line.is_shown(line.worsening, len(self._tested))
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(
            concerning(f"In the {when} report", finding)
            for when, warnings in (
                ("later", later_warnings(self.now)),
                ("earlier", only_warnings(self.then.findings)),
            )
            for finding in warnings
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
        return Heading(f"{self.now.name} now: {now}. Before: {then}")

    def _answer(self) -> str:
        if self.worse:
            evidence = " ".join(_evidence(name, self._tested[name]) for name in self.worse)
            return f"The model has got worse. {evidence} That is too much to be luck."
        if not (lines := self._tested):
            return f"Nothing could be tested on these rows. {self._too_few_groups}".strip()
        adverse = [name for name, line in lines.items() if line.worsening * line.change.value > 0]
        name = (adverse or list(lines))[0]
        reading = "That could be luck" if adverse else "No tested figure is worse on these rows"
        return (
            f"The model is not shown to have got worse. {_evidence(name, lines[name])} {reading}. "
            "The intervals below say how much worse it could still be."
        )

    def _sentence(self) -> str:
        sentences = [self._answer()]
        if self._tested and not self.now.per_class:
            for name, rows in (("recall", "positives"), ("specificity", "negatives")):
                if name in self.now and isnan(self.now[name].value):
                    sentences.append(f"There are no {rows} now, so {name} could not be tested.")
        sentences += describe_prices(self.then, self.now, "on these rows")
        if self._moved:
            sentences.append("The class shares have moved.")
        for label in self._moved[:_MOST_NAMED]:
            sentences.append(_evidence(share_name(self.now, label), self._shares[label]))
        if (more := len(self._moved) - _MOST_NAMED) > 0:
            sentences.append(f"{counted(more, 'more class', 'more classes')} moved too.")
        return " ".join(sentences)

    def _remarks(self) -> Iterator[str]:
        titles = [line.metric.title for line in self._tested.values()]
        if titles and self._shares:
            yield (
                f"The answer goes by {listed(titles)}. The other figures can move just because "
                "a class gets more or less common, so they are not tested."
            )
        if len(titles) > 2:
            yield (
                f"With {len(titles)} figures, luck has {len(titles)} chances, so an interval that "
                "only just leaves out 0 is not enough."
            )
        if self.now.per_class and (lacking := self._lacking):
            yield (
                f"Only one report has rows of {quote_all(lacking)}, so the answer goes by the "
                "classes that both have."
            )
        is_gone = any(self._shares[label].then.value for label in self._lacking)
        if is_gone and AT_EARLIER_SHARES in self._unlisted:
            yield "A class with no rows now is taken to cost what it did."
        if bool(self.now.costs) != bool(self.then.costs):
            yield "Only one report has costs, so cost is left out."
        for when, counts in (("Before", self.then.counts), ("Now", self.now.counts)):
            yield from (f"{when}: {sentence}" for sentence in describe_weights(counts))

    def _tables(self, lines: Mapping[str, Line]) -> list[Block]:
        tested, worse = _keys_of(self.tested), _keys_of(self.worse)
        rows = [
            [
                line.metric.title,
                *(ratio(figure.value) for figure in (line.then, line.now, line.change)),
                span(line.change.low, line.change.high),
                "yes" if name in worse else "not shown" if name in tested else "",
            ]
            for name, line in lines.items()
        ]
        interval = f"{percent(self.now.level)} interval"
        counts = [[line.metric.title, *_rows_beside(line)] for line in lines.values()]
        weights = [[line.metric.title, *_weights_beside(line)] for line in lines.values()]
        weights = [row for row in weights if any(row[1:])]
        is_weighted = self.then.counts.is_weighted or self.now.counts.is_weighted
        is_estimated = self.then.counts.is_estimated or self.now.counts.is_estimated
        raw, weighted = ("labelled", "estimated") if is_estimated else ("rows", "by weight")
        return [
            Table(["", "before", "now", "change", interval, "worse"], rows),
            Table([raw if is_weighted else "counts", "before", "now"], counts),
            *([Table([weighted, "before", "now"], weights)] if weights else []),
        ]

    def _blocks(self) -> list[Block]:
        keys, main = set(self), (*self.now.estimates.task.columns, "cost")
        names = [*_keys_of(self.tested), *(n for n in main if n in keys), *self._unlisted]
        return [
            self._heading(),
            Paragraph(self._sentence()),
            *paragraphs(self.findings),
            *self._tables({name: self._line(name) for name in names}),
            *(Paragraph(remarks) for remarks in [" ".join(self._remarks())] if remarks),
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
        return Ranges(title, about, "now minus before", interval, rows)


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


def _evidence(name: str, line: Line) -> str:
    clause = in_words(name, [line], line.now.value, "before")
    return f"{opened(clause)}."


def describe_prices(then: Evaluation, now: Evaluation, where: str) -> list[str]:
    """A column's mean over a few skewed amounts swings widely, and no test is made of it."""
    if not (moves := "; ".join(price_moves(then, now))):
        return []
    if now.costs and now.costs.is_by_row:
        return [f"The prices differ {where}: {moves}. That is not tested against luck."]
    return [f"The prices have moved {where}: {moves}."]


def share_name(report: Evaluation, label: Label) -> str:
    """What `in_words` takes for a class's share."""
    return quote(label) if report.per_class else "positive"


def in_words(name: str, lines: Sequence[Line], value: float, when: str) -> str:
    """A clause on the `value` of one or more later reports, with the statistics in brackets."""
    metric, earlier = lines[0].metric, lines[0].then.value
    sides = [line.counts[1].rows for line in lines], [lines[0].counts[0].rows]
    is_estimated = any(counts.is_estimated for line in lines for counts in line.counts)
    row = "labelled row" if is_estimated else "row"
    statistics = f"{metric.title} {ratio(value)} against {ratio(earlier)}"

    def plain(share: float) -> str:
        bad_share = 1 - share if name.endswith("specificity") else share
        return f"{amount(100 * bad_share)}%"

    if name not in _DEEDS and metric.name != POSITIVE_SHARE.name:
        now, then = map(amount if metric.is_money else plain, (value, earlier))
        # Errors are made at a threshold, of which ROC AUC knows nothing.
        is_ranking = name == "roc_auc" and isinstance(sides[1][0], Counts)
        noun, cells = ("positive", ("tp", "fn")) if is_ranking else ("error", ("fp", "fn", "wrong"))
        behind = " against ".join(
            f"{counted(_total_of(cells, tables), noun)} in "
            + counted(sum(table.total for table in tables), row)
            for tables in sides
        )
        figure = _FIGURES.get(name, f"its {metric.title} was {{}}").format(now)
        basis = "at the same class shares and prices" if metric.is_money else statistics
        return f"{figure}, against {then} {when} ({basis}; {behind})"
    fractions = [
        [sum(terms) for terms in zip(*filter(None, map(metric.plain_fraction, tables)))]
        for tables in sides
    ]
    deed = _DEEDS.get(name, "{} rows were " + name)
    if all(isclose(n, share * size) for (n, size), share in zip(fractions, (value, earlier))):
        now, then = (
            f"{tally(size - n if name == 'specificity' else n)} of {tally(size)}"
            for n, size in fractions
        )
        return f"{deed.replace('{}', now, 1)}, against {then} {when} ({statistics})"
    rows = " against ".join(fraction(*terms) for terms in fractions)
    if is_estimated:
        now = deed.replace("{}", f"an estimated {plain(value)} of", 1)
    else:
        now = deed.replace("{}", f"{plain(value)} of", 1) + " by weight"
    return f"{now}, against {plain(earlier)} {when} ({statistics}; in {row}s, {rows})"


def _total_of(cells: Sequence[str], tables: Iterable[ConfusionCounts]) -> float:
    return float(sum(flat.get(cell, 0) for flat in map(flat_counts, tables) for cell in cells))


def later_warnings(report: Evaluation) -> list[Finding]:
    """A quiet period cannot show skill by itself, and need not: it is set against earlier rows."""
    warnings, needless = only_warnings(report.findings), {"one-class", "accuracy-paradox"}
    if any(finding.code == "one-class" for finding in warnings):
        needless |= {"never-fires", "always-fires"}
    return [finding for finding in warnings if finding.code not in needless]


def _keys_of(tested: Iterable[str]) -> list[str]:
    return [AT_EARLIER_SHARES if name == "cost" else name for name in tested]


def check_is_report(report: object, name: str) -> None:
    if not isinstance(report, Evaluation):
        raise InputError(
            f"{name} is of type {type(report).__name__}; give a Report. To open a saved one, use "
            "Report.load, or pass what json.load reads to Report.from_dict."
        )


def change_of(now: Evaluation, then: Evaluation) -> Change:
    check_is_report(then, "earlier")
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
