"""Leaks that lie in the rows themselves: test rows that the training rows give away."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from operator import gt, or_

from .._assessment.evidence import Evidence
from .._figures import fraction, ratio
from .._inputs.arguments import quote
from .._stats.assignment import stream
from ..findings import Finding, note, warning
from .copies import Copies
from .flattery import UNSEARCHED, Flattery
from .near_copies import MOST_COMPARED, NearCopies
from .neighbours import Neighbours
from .samples import sample
from .setup import Setup
from .synthetic_rows import find_interpolated
from .texts import read_texts, text_columns

# Near-copies occur in most collections of text, so they warn only if accuracy gains this much.
_LEAST_GAIN = 0.01
# So many test texts, over all the splits, are enough to show such a gain.
_MOST_SEARCHED = 10_000


class RowLeaks:
    """Searches one table once, for all the splits that are made of it."""

    def __init__(self, setup: Setup, *, is_by_time: bool, splits: int = 1) -> None:
        columns = text_columns(setup.X)
        self._setup, self._copies = setup, Copies(setup.X, columns)
        texts = read_texts(setup.X, columns)
        self._near_copies = NearCopies(texts, most=MOST_COMPARED) if texts else None
        self._most_searched = ceil(_MOST_SEARCHED / splits)
        # A model that is tested on later rows will have the same neighbours in real use.
        self._neighbours = Neighbours(setup.X, () if is_by_time else setup.members.values())
        # For each split, a flag for each test row.
        self._copied: list[bytes] = []
        self._nearly_copied: list[bytes] = []

    def note_split(self, train: Sequence[int], test: Sequence[int]) -> None:
        test = self._setup.judged(test)
        self._copied.append(self._copies.flags(train, test))
        self._neighbours.note_split(train, test)
        if self._near_copies:
            places = sample(range(len(test)), self._most_searched, stream("near-copies"))
            found = dict(zip(places, self._near_copies.flags(train, [test[p] for p in places])))
            self._nearly_copied.append(bytes(found.get(p, UNSEARCHED) for p in range(len(test))))

    def findings(self, evidence: Evidence) -> list[Finding]:
        """`evidence` has one part for each split that was noted."""
        found = self._exact_duplicates(evidence)
        if not any(finding.severity == "warning" for finding in found):
            found = self._near_duplicates(evidence) or found
        return [*found, *self._synthetic_rows(evidence), *self._neighbouring_rows()]

    def _exact_duplicates(self, evidence: Evidence) -> list[Finding]:
        if not any(map(any, self._copied)):
            return []
        flattery, ids = Flattery(evidence, self._copied), self._copies.ids
        total, flattered = flattery.total, flattery.flattered_classes()
        opening = (
            f"{fraction(total.copies, total.rows)} test rows have the same features as a "
            f"training row{f', but for the column {ids}' if ids else ''}."
        )
        if not flattered or self._copies.come_by_chance(self._setup.rows.truth):
            advice = (
                "With few, coarse features that can be chance; if they are the same cases, drop "
                "the copies or pass groups=."
            )
            # Rows that differ in an id are no copies, unless they show it by flattering.
            return [] if ids else [note("duplicates", f"{opening} {advice}")]
        label, own = self._label(flattered[0]), flattery.by_class[flattered[0]]
        rest = (
            f"{fraction(own.other_right, own.others)} other rows"
            if own.others
            else "meets no other row"
        )
        message = (
            f"{opening} They flatter: in the class {label}, the model is right on "
            f"{fraction(own.right, own.copies)} copies and {rest}. In all classes, it is right on "
            f"{fraction(total.other_right, total.others)} other rows. Oversample only inside fit; "
            "if they are the same cases, drop the copies or pass groups=."
        )
        return [warning("duplicates", message)]

    def _near_duplicates(self, evidence: Evidence) -> list[Finding]:
        if not any(1 in flags for flags in self._nearly_copied):
            return []
        # Equal rows count among the near-copies, unless they repeat by chance.
        combine = gt if self._copies.come_by_chance(self._setup.rows.truth) else or_
        splits = list(zip(self._nearly_copied, self._copied))
        copied = [
            bytes(
                near if near == UNSEARCHED else combine(near, equal) for near, equal in zip(*split)
            )
            for split in splits
        ]
        flattery = Flattery(evidence, copied)
        total = flattery.total
        flatters = bool(flattery.flattered_classes()) or flattery.flatters_overall()
        is_warning = flatters and total.gain > _LEAST_GAIN
        if not is_warning and not any((1, 0) in zip(*split) for split in splits):
            return []
        rows = "sampled test rows" if any(UNSEARCHED in flags for flags in copied) else "test rows"
        message = (
            f"{fraction(total.copies, total.rows)} {rows} copy or nearly copy the text of a "
            f"training row. The model is right on {fraction(total.right, total.copies)} of them"
        )
        if total.others:
            message += (
                f" and on {fraction(total.other_right, total.others)} other rows: accuracy is "
                f"{ratio(total.accuracy)} with them and {ratio(total.other_accuracy)} without"
            )
        advice = (
            "They flatter. Augment texts only inside fit; if they are the same cases, drop the "
            "copies or pass groups=. "
        )
        message += (
            f". {advice if is_warning else ''}"
            "checks.overlap(X_train, X_test, similarity=0.8) lists them."
        )
        return [note("duplicates", message, is_warning=is_warning)]

    def _synthetic_rows(self, evidence: Evidence) -> list[Finding]:
        tested = bytearray(len(self._setup.truth))
        for part in evidence.parts:
            for row in part.positions:
                tested[row] = 1
        found = find_interpolated(self._setup.X, self._setup.members, bytes(tested))
        if found is None:
            return []
        message = (
            f"In the class {self._label(found.true)}, {fraction(found.hits, found.probes)} sampled "
            "test rows lie on a straight line with two other rows of that class; in the class "
            f"{self._label(found.control)}, none does. SMOTE and its kin make such rows. Made "
            "before the split, they give the test rows away, and even noise shows skill. Pass the "
            "original rows and oversample only inside fit, as imbalanced-learn's Pipeline does."
        )
        return [warning("synthetic-rows", message)]

    def _neighbouring_rows(self) -> list[Finding]:
        if (found := self._neighbours.flanked()) is None:
            return []
        message = (
            f"{fraction(found.rows, found.tested)} sampled test rows stand between two training "
            "rows of their class that are much like them: in the median column, neighbours have "
            f"a correlation of {ratio(found.correlation, 2)}. Overlapping windows of a recording "
            "look like this, and split at random, even noise shows skill. Pass each row's "
            "recording or subject as groups=, or split by time with split.by_time or "
            "split.time_folds and a gap."
        )
        return [warning("neighbouring-rows", message)]

    def _label(self, true: int) -> str:
        return quote(self._setup.classes.numbered[true])
