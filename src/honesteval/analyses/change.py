"""What has changed since an earlier report on other rows, and whether the model got worse."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from math import isnan
from typing import Any, NamedTuple

from .._assessment.groups import too_few_groups
from .._assessment.metric import Metric
from .._assessment.tables import describe_rows, describe_weights, flat_counts, weights_beside
from .._assessment.task import loss_of
from .._figures import amount, counted, fraction, listed, percent, ratio, span
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label
from .._storage import needs_test_of_false_alarms, positive_share
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..costs import Costs, Pricing
from ..counts import ConfusionCounts
from ..errors import InputError, UnknownName
from ..findings import Finding, concerning, paragraphs
from ..intervals import Estimate
from ..metrics import POSITIVE_SHARE, RECALL, SPECIFICITY
from ..report import Evaluation
from ..result import Measured, defined, jsonable
from ..scores.prices import PriceColumn
from .change_tests import (
    MEAN_OF_LIMITS,
    SUM_OF_MARGINS,
    cost_at_shares,
    independent_difference,
    is_shown,
    mean_over_classes,
    mean_prices,
    steady_metrics,
)

AT_EARLIER_SHARES = "cost_at_earlier_shares"
_MOST_NAMED = 4
# A column's mean price is never quite the same twice, so a smaller move goes unsaid.
_PRICE_MOVE = 1.1


class Line(NamedTuple):
    """One figure in both reports, with the counts that it rests on in each."""

    metric: Metric
    then: Estimate
    now: Estimate
    beside: Sequence[str]
    # The weights that give each value, where the raw rows do not.
    weights: Sequence[str] = ("", "")

    @property
    def change(self) -> Estimate:
        return independent_difference(self.now, self.then, self.metric.bounds)

    def from_to(self) -> str:
        behind = (f"{w} by weight" if w else rows for w, rows in zip(self.weights, self.beside))
        sides = zip((self.then, self.now), behind)
        return " to ".join(f"{ratio(own.value)} ({counts})" for own, counts in sides)

    def clause(self) -> str:
        verb = "rose" if self.now.value > self.then.value else "fell"
        return f"{self.metric.title} {verb} from {self.from_to()}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Change(Measured):
    """What `since` returns. It maps each metric's name to an `Estimate` of now minus then.

    Of two classes it also has "positive_share", and with costs "cost_at_earlier_shares". If a
    class has rows in only one report, it has "shared_recall", the mean over the other classes.
    If the shares of multilabel rows have moved, it has "macro_specificity".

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

    now: Evaluation
    then: Evaluation

    def __getitem__(self, name: str | Metric) -> Estimate:
        return self._line(name).change

    def __iter__(self) -> Iterator[str]:
        in_both = set(self.then)
        return iter([*(name for name in self.now if name in in_both), *self._own_lines])

    def __len__(self) -> int:
        return len(list(iter(self)))

    def _line(self, name: str | Metric) -> Line:
        if isinstance(name, str) and name in self._own_lines:
            return self._own_lines[name]
        if name == POSITIVE_SHARE.name:
            raise UnknownName("There is no one positive class here. Read .shares, by class.")
        metric = self.now.estimates.metric(name)
        try:
            then = self.then[name]
        except UnknownName as error:
            raise UnknownName(f"The earlier report has no {metric.title}. {error}") from None
        return Line(metric, then, self.now[name], *_behind(metric, self._both_counts))

    @cached_property
    def _own_lines(self) -> dict[str, Line]:
        """The figures that neither report lists."""
        lines = {}
        if self.now.costs and self.then.costs:
            cost = cost_at_shares(self.now.estimates, self.then.estimates)
            title = "cost at the earlier shares" + " and prices" * bool(self._price_moves)
            metric = self.now.estimates.metric("cost").titled(title)
            beside = [
                f"{fraction(own.value * counts.total, counts.total)} from "
                + counted(loss_of(counts.rows), "error")
                for own, counts in zip((self.then["cost"], cost), self._both_counts)
            ]
            lines[AT_EARLIER_SHARES] = Line(metric, self.then["cost"], cost, beside)
        if self._shares and not self.now.per_class:
            lines[POSITIVE_SHARE.name] = self._shares[self.now.positive]
        return lines | self._stand_ins

    @cached_property
    def _stand_ins(self) -> dict[str, Line]:
        """Means over classes, in place of the tests that a move in the class shares spoils."""
        if not self.now.per_class:
            return {}
        lines, shares = {}, {c: (own.then.value, own.now.value) for c, own in self._shares.items()}
        if self._one_sided_classes() and (shared := [c for c in shares if min(shares[c]) > 0]):
            metric = RECALL.titled("mean recall of the shared classes")
            lines["shared_recall"] = self._class_mean(shared, metric)
        with_negatives = [c for c in shares if max(shares[c]) < 1]
        if with_negatives and self.shares_moved and needs_test_of_false_alarms(self.now.estimates):
            metric = SPECIFICITY.titled("macro specificity")
            lines["macro_specificity"] = self._class_mean(with_negatives, metric)
        return lines

    def _class_mean(self, labels: Sequence[Label], metric: Metric) -> Line:
        wanted, means, beside = set(map(jsonable, labels)), [], []
        for result in self._both:
            classes = {c: own for c, own in result.per_class.items() if jsonable(c) in wanted}
            means.append(mean_over_classes(result.estimates, list(classes), metric.name))
            each = (metric.plain_fraction(own.evidence.counts.rows) for own in classes.values())
            hits, rows = map(sum, zip(*filter(None, each)))
            beside.append(f"{fraction(hits, rows)} in all")
        return Line(metric, means[0], means[1], beside)

    @property
    def _both(self) -> tuple[Evaluation, Evaluation]:
        return self.then, self.now

    @property
    def _both_counts(self) -> tuple[ConfusionCounts, ConfusionCounts]:
        return self.then.counts, self.now.counts

    @cached_property
    def _shares(self) -> dict[Label, Line]:
        earlier = {jsonable(label): own for label, own in self.then.per_class.items()}
        pairs = {
            label: (earlier[jsonable(label)], own) for label, own in self.now.per_class.items()
        }
        if not pairs and "positives" in self.now.estimates.task.sizes(self.now.counts):
            pairs = {self.now.positive: (self.then.estimates, self.now.estimates)}
        return {
            label: Line(
                POSITIVE_SHARE.titled(f"share of {label}") if earlier else POSITIVE_SHARE,
                positive_share(then),
                positive_share(now),
                *_behind(POSITIVE_SHARE, [own.evidence.counts for own in (then, now)]),
            )
            for label, (then, now) in pairs.items()
        }

    @property
    def shares(self) -> dict[Label, Estimate]:
        return {label: line.change for label, line in self._shares.items()}

    def _is_shown(self, line: Line, direction: int, tests: int) -> bool:
        return not self._too_few_groups and is_shown(line.change, direction, tests)

    @cached_property
    def _too_few_groups(self) -> str:
        return too_few_groups(self.now.estimates) or too_few_groups(self.then.estimates)

    @cached_property
    def _price_moves(self) -> list[str]:
        """A clause on each price that is not what it was."""
        then, now = self.then.costs, self.now.costs
        if not (then and now):
            return []
        if not (isinstance(then, Costs) and then.is_by_row):
            return [] if then.stored() == now.stored() else [f"then {then}, and now {now}"]
        assert isinstance(now, Costs)
        both = mean_prices(self.then.counts, then), mean_prices(self.now.counts, now)
        return [
            f"{error} cost {amount(before)} on average, and now {amount(after)}"
            for error, before, after in zip(("a miss", "a false alarm"), *both)
            if max(before, after) > _PRICE_MOVE * min(before, after) > 0
        ]

    @cached_property
    def _moved(self) -> list[Line]:
        lines = self._shares.values()
        return [
            own for own in lines if any(self._is_shown(own, d, 2 * len(lines)) for d in (1, -1))
        ]

    @property
    def shares_moved(self) -> bool:
        return bool(self._moved)

    @cached_property
    def _tested(self) -> dict[str, Line]:
        if self._too_few_groups:
            return {}
        are_known = not any(isnan(share.low) for share in self.shares.values())
        same_shares = are_known and not self.shares_moved
        metrics = steady_metrics(
            self.now.estimates, same_shares=same_shares, same_classes=not self._one_sided_classes()
        )
        lines = {m.name: self._line(m.name) for m in metrics if m.name in self.then}
        lines |= self._stand_ins
        if AT_EARLIER_SHARES in self._own_lines:
            lines["cost"] = self._own_lines[AT_EARLIER_SHARES]
        return {name: line for name, line in lines.items() if not isnan(line.change.low)}

    def _one_sided_classes(self) -> list[Label]:
        """Those that have rows in only one of the reports."""
        return [c for c, own in self._shares.items() if bool(own.then.value) != bool(own.now.value)]

    @property
    def tested(self) -> tuple[str, ...]:
        return tuple(self._tested)

    @property
    def worse(self) -> tuple[str, ...]:
        return tuple(
            name
            for name, line in self._tested.items()
            if self._is_shown(line, 1 if line.metric.lower_is_better else -1, len(self._tested))
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(
            concerning(f"In the {when} report", finding)
            for when, result in (("later", self.now), ("earlier", self.then))
            for finding in result.findings
            if finding.severity == "warning"
        )

    def __contains__(self, name: Any) -> bool:
        return Mapping.__contains__(self, name)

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
        if AT_EARLIER_SHARES in self._own_lines:
            sentences.append(
                "The later cost was standardised directly to the earlier class shares and prices. "
                "We scale its margins by the growth of its standard error."
            )
        return sentences

    def _counts(self) -> dict[str, float]:
        sides = zip(("then", "now"), map(flat_counts, self._both_counts))
        return {f"{name}_{when}": count for when, own in sides for name, count in own.items()}

    def _bad_news(self) -> Iterable[str]:
        return [self.to_dict()["sentence"]] if self.worse or not self.tested else []

    def _figures(self) -> dict[str, float]:
        return {"worse": len(self.worse), "shares_moved": self.shares_moved, **self._counts()}

    def to_records(self) -> list[dict[str, Any]]:
        """The changes, for a data frame or a CSV file.

        Returns:
            One flat dict for each metric: its value then and now, the change with its limits,
            whether it was tested and is worse, and both reports' counts.

        >>> import honesteval as he
        >>> change = he.evaluate([1, 1, 0], [1, 0, 0]).since(he.evaluate([1, 0], [1, 0]))
        >>> [(own["then"], own["now"]) for own in change.to_records() if own["metric"] == "recall"]
        [(1.0, 0.5)]
        """
        tested, worse = (set(map(_key_of, names)) for names in (self.tested, self.worse))
        return [
            {"metric": name, "then": defined(line.then.value), "now": defined(line.now.value)}
            | {end: defined(getattr(line.change, end)) for end in ("value", "low", "high")}
            | {"is_tested": name in tested, "is_worse": name in worse, **self._counts()}
            for name, line in zip(self, map(self._line, self))
        ]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as strict JSON.

        Returns:
            The answer, each change, each class's share, and the warnings.

        >>> import honesteval as he
        >>> he.evaluate([1, 1, 0], [1, 0, 0]).since(he.evaluate([1, 0], [1, 0])).to_dict()["worse"]
        []
        """
        data = {
            "kind": "change",
            "sentence": self._sentence(),
            "level": self.now.level,
            "worse": list(self.worse),
            "shares_moved": self.shares_moved,
            "metrics": self.to_records(),
            "shares": [{"label": label, **asdict(own)} for label, own in self.shares.items()],
            "findings": list(map(asdict, self.findings)),
        }
        return dict(jsonable(data))

    def _heading(self) -> Heading:
        now, then = (describe_rows(own.counts) for own in (self.now, self.then))
        return Heading(f"{self.now.name}: {now}, since {then}")

    def _sentence(self) -> str:
        titles = [line.metric.title for line in self._tested.values()]
        if self.worse:
            clauses = "; ".join(self._tested[name].clause() for name in self.worse)
            answer = f"The model is shown to have worsened: {clauses}."
        elif titles:
            answer = (
                f"No worsening is shown on {listed(titles)}. That does not rule it out: see the "
                "intervals."
            )
        else:
            answer = f"Nothing could be tested for worsening on these rows. {self._too_few_groups}"
        answer = answer.strip()
        if self._price_moves:
            answer += (
                f" The prices have moved: {'; '.join(self._price_moves)}. Cost is judged at the "
                "earlier prices."
            )
        if not self._moved:
            return answer
        clauses = "; ".join(f"the {line.clause()}" for line in self._moved[:_MOST_NAMED])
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
        if self.now.per_class and (lacking := self._one_sided_classes()):
            yield f"Only one report has rows of {quote_all(lacking)}, so means over classes differ."
        is_gone = any(own.then.value and not own.now.value for own in self._shares.values())
        if is_gone and AT_EARLIER_SHARES in self._own_lines:
            yield "A class with no rows now is taken to cost what it did."
        if bool(self.now.costs) != bool(self.then.costs):
            yield "Only one report has costs, so cost is left out."
        for when, counts in zip(("Then", "Now"), self._both_counts):
            yield from (f"{when}: {sentence}" for sentence in describe_weights(counts))

    def _tables(self, lines: Mapping[str, Line]) -> list[Block]:
        tested, worse = (set(map(_key_of, names)) for names in (self.tested, self.worse))
        rows = [
            [
                line.metric.title,
                *(ratio(own.value) for own in (line.then, line.now, line.change)),
                span(line.change.low, line.change.high),
                "shown" if name in worse else "not shown" if name in tested else "",
            ]
            for name, line in lines.items()
        ]
        interval = f"{percent(self.now.level)} interval"
        counts = [[line.metric.title, *line.beside] for line in lines.values()]
        weights = [[own.metric.title, *own.weights] for own in lines.values() if any(own.weights)]
        is_weighted = any(own.is_weighted for own in self._both_counts)
        return [
            Table(["", "then", "now", "change", interval, "worse"], rows),
            Table(["rows" if is_weighted else "counts", "then", "now"], counts),
            *([Table(["by weight", "then", "now"], weights)] if weights else []),
        ]

    def _blocks(self) -> list[Block]:
        keys, main = set(self), (*self.now.estimates.task.columns, "cost")
        names = [*map(_key_of, self.tested), *(n for n in main if n in keys), *self._own_lines]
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
        rows = [
            Range(
                line.metric.title,
                line.from_to(),
                line.change.value,
                line.change.low,
                line.change.high,
                [("no change", 0.0)],
            )
            for line in lines
        ]
        about = "; ".join(f"{row.label} {row.caption}" for row in rows)
        interval = f"change, with its {percent(self.now.level)} interval"
        return Ranges(title, about, "now minus then", interval, rows)


def _behind(metric: Metric, both: Sequence[ConfusionCounts]) -> tuple[list[str], list[str]]:
    return list(map(metric.counts_beside, both)), [weights_beside(metric, own) for own in both]


def _key_of(tested: str) -> str:
    return AT_EARLIER_SHARES if tested == "cost" else tested


def change_of(now: Evaluation, then: object) -> Change:
    if not isinstance(then, Evaluation):
        raise InputError(
            f"earlier is of type {type(then).__name__}; give a Report. To open a saved one, pass "
            "what json.load reads to Report.from_dict."
        )
    _check_classes(now, then)
    if now.level != then.level:
        raise InputError(
            f"The earlier report's intervals are at {percent(then.level)}, and this one's at "
            f"{percent(now.level)}. Evaluate these rows with level={then.level!r}."
        )
    if now.costs and then.costs and _columns(now.costs) != _columns(then.costs):
        raise InputError(
            f"In the earlier report {then.costs}, but in this one {now.costs}. A price for each "
            "row cannot be set against a fixed one. Give prices in the earlier form, or none."
        )
    return Change(now=now, then=then)


def _check_classes(now: Evaluation, then: Evaluation) -> None:
    if now.estimates.task is not then.estimates.task:
        raise InputError(
            f"The reports are of different kinds or classes: this one has "
            f"{describe_rows(now.counts)}, and the earlier one {describe_rows(then.counts)}. "
            "Evaluate both in the same way, with the same labels=."
        )
    # JSON keeps an unusual label as text.
    own, earlier = ({jsonable(label) for label in result.per_class} for result in (now, then))
    if own != earlier:
        raise InputError(
            f"The reports have different classes: only one of them has "
            f"{quote_all(sorted(own ^ earlier, key=repr))}. If a class merely has no rows, declare "
            "the same labels= for both."
        )
    positives = [jsonable(result.positive) for result in (now, then)]
    if None not in positives and positives[0] != positives[1]:
        raise InputError(
            f"The reports have different positive classes: {quote(now.positive)} here, and "
            f"{quote(then.positive)} in the earlier one. Use the same labels and positive=."
        )


def _columns(costs: Pricing) -> list[bool]:
    """Whether each of two prices is a column."""
    prices = (costs.fn, costs.fp) if isinstance(costs, Costs) else ()
    return [isinstance(price, PriceColumn) for price in prices]
