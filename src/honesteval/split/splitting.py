"""The calls that make splits and folds."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import accumulate, pairwise
from typing import Any
from warnings import warn

from .._inputs.aligned import read_aligned
from .._inputs.arguments import quote, read_share, read_whole
from .._inputs.classes import read_classes
from .._inputs.columns import check_has_rows
from .._inputs.containers import index_keys, plain, row_count, take_rows
from .._inputs.labels import Coded, is_fraction
from .._inputs.tables import as_table, read_positions
from .._inputs.times import Times, read_times
from .._numerics.draws import stream
from .._render import figures
from ..errors import InputError
from .assignment import (
    TOLERANCE,
    assign_groups,
    assign_rows,
    assign_times,
    fold_groups,
    nearest,
    part_sizes,
    plan_parts,
)
from .parts import PART_NAMES, Folds, Gap, Origin, Split, make_split


def holdout(
    y: Any, *, test: float = 0.2, validation: float = 0.0, groups: Any = None, seed: int = 0
) -> Split:
    """Set rows aside at random, with every class in every part at its share.

    Args:
        y: Each row's true class.
        test: The share of the rows for testing.
        validation: The share for choosing models and thresholds. A `Study` needs some.
        groups: Each row's patient or customer. A group stays in one part, and every group has
            the same chance of each part, unless a part would then lack a class. The shares of
            rows are approximate, and a `UserWarning` says if they are far off.
        seed: The same seed gives the same split in every release; with `groups`, in every
            release after 0.3.0.

    Returns:
        A `Split` of row positions, which unpacks as `train, test` or `train, validation, test`.

    >>> y = [0] * 16 + [1] * 4
    >>> sorted(take(y, holdout(y, test=0.25).test))
    [0, 0, 0, 0, 1]
    """
    shares = _read_shares(test, validation)
    draw = stream("holdout", read_whole(seed, "seed"))
    classes, ids = _read_rows(y, groups, len(shares), "parts")
    wanted = list(shares.values())
    if ids is None:
        assigned = assign_rows(classes, plan_parts(classes.sizes(), wanted), draw)
    else:
        assigned = assign_groups(classes, ids, wanted, draw)
        _warn_if_uneven([assigned], shares, "groups", classes)
    origin = Origin(rows=len(classes), classes=classes, groups=ids, index=index_keys(y, groups))
    return make_split(assigned, len(shares), origin)


def kfold(y: Any, k: int = 5, *, repeats: int = 1, groups: Any = None, seed: int = 0) -> Folds:
    """Stratified folds: in each repeat, every row is tested once.

    Args:
        y: Each row's true class.
        k: The number of folds.
        repeats: How often to divide the rows anew.
        groups: Each row's patient or customer. A group stays in one fold.
        seed: The same seed gives the same folds in every release.

    Returns:
        `Folds`, a sequence of `k * repeats` (train, test) pairs.

    >>> [len(test) for train, test in kfold([0, 1] * 6, k=3)]
    [4, 4, 4]
    """
    k, repeats = read_whole(k, "k", 2), read_whole(repeats, "repeats", 1)
    seed = read_whole(seed, "seed")
    classes, ids = _read_rows(y, groups, k, "folds")
    assigned = []
    if ids is not None:
        draws = (stream("kfold", seed, repeat) for repeat in range(repeats))
        assigned = [fold_groups(classes, ids, k, draw) for draw in draws]
        shares = {f"fold {fold + 1}": 1 / k for fold in range(k)}
        _warn_if_uneven(assigned, shares, "groups", classes)
    origin = Origin(rows=len(classes), classes=classes, groups=ids, index=index_keys(y, groups))
    return Folds(k=k, repeats=repeats, origin=origin, seed=seed, assigned=assigned)


def by_time(
    times: Any,
    *,
    test: float | str | date = 0.2,
    validation: float | str | date = 0.0,
    gap: timedelta | float | None = None,
    recurring_groups: bool = False,
) -> Split:
    """Train on the earliest rows and test on the latest.

    Args:
        times: Each row's date, time, ISO text, number or ordered category. Equal times stay
            in one part.
        test: The share of the rows for testing, or the first time of that part.
        validation: Likewise, for the part between train and test.
        gap: For labels that arrive late, how long before a later part the earlier rows must
            end. It is a `timedelta`, or a number if the times are numbers.
        recurring_groups: Whether the model will meet the same customers again. If so, the
            `groups=` of a study or a cross-validation may span the parts, and still counts in
            every interval.

    Returns:
        A `Split` of row positions. The rows in a gap are in no part.

    >>> days = ["2024-03-01", "2024-01-01", "2024-02-01"]
    >>> by_time(days, test=1 / 3).test
    [0]
    >>> by_time(days, test="2024-02-15", gap=timedelta(days=30)).train
    [1]
    """
    line, origin = _read_timeline(times, gap, recurring_groups)
    given: dict[str, Any] = {"validation": validation, "test": test}
    timed = (name for name in given if isinstance(plain(given[name]), (str, date, timedelta)))
    starts = {name: line.read_cut_off(given[name], name) for name in timed}
    if starts:
        assigned, shares = _assign_from(line, starts, given)
    else:
        shares = _read_shares(given["test"], given["validation"])
        assigned = assign_times(line.ranks, part_sizes(origin.rows, list(shares.values())))
    _warn_if_uneven([assigned], shares, "equal times")
    return make_split(assigned, len(shares), origin, starts)


def time_folds(
    times: Any, k: int = 5, *, gap: timedelta | float | None = None, recurring_groups: bool = False
) -> Folds:
    """Cut time into k + 1 blocks, and test each but the first on a model of those before it.

    Args:
        times: Each row's date, time, ISO text, number or ordered category. Equal times stay
            in one part.
        k: The number of folds.
        gap: For labels that arrive late, how long before a test block the earlier rows must
            end. It is a `timedelta`, or a number if the times are numbers.
        recurring_groups: Whether the model will meet the same customers again. If so, the
            `groups=` of a study or a cross-validation may span the parts, and still counts in
            every interval.

    Returns:
        `Folds`, a sequence of k (train, test) pairs, earliest first.

    >>> list(time_folds([1, 2, 3], k=2))
    [([0], [1]), ([0, 1], [2])]
    """
    blocks = read_whole(k, "k", 2) + 1
    line, origin = _read_timeline(times, gap, recurring_groups)
    ranks = line.ranks
    if blocks > len(ranks):
        raise InputError(f"k is {k}, but times has {len(ranks)} rows. Use a smaller k.")
    size, leftover = divmod(len(ranks), blocks)
    assigned = assign_times(ranks, [size + (block < leftover) for block in range(blocks)])
    shares = {f"block {block + 1}": 1 / blocks for block in range(blocks)}
    _warn_if_uneven([assigned], shares, "equal times")
    folds = Folds(k=blocks - 1, repeats=1, origin=origin, assigned=[assigned])
    if origin.gap:
        folds[0]  # refuses now, if the gap leaves the first fold no training rows
    return folds


def take(rows: Any, positions: Iterable[int]) -> Any:
    """The rows at these positions, in the same kind of list, array or table.

    Args:
        rows: A list, an array, a frame or a sparse matrix.
        positions: Row positions, counted from 0, such as a split's `.test`. They are never
            index keys.

    Returns:
        A copy of those rows, in the order of `positions`.

    >>> take(["a", "b", "c"], [2, 0])
    ['c', 'a']
    """
    table = as_table(rows, "rows")
    return take_rows(table, read_positions(positions, "positions", row_count(table)))


def _read_shares(test: float, validation: float) -> dict[str, float]:
    test = read_share(test, "test", 0.2)
    validation = read_share(validation, "validation", 0.2, ends=(0,))
    train = round(1 - test - validation, 12)
    if train <= 0:
        raise InputError(
            f"test ({test}) and validation ({validation}) leave no rows for training. "
            "Give shares that sum to less than 1."
        )
    return {n: share for n, share in zip(PART_NAMES, (train, validation, test)) if share}


def _read_timeline(times: Any, gap: object, recurring_groups: object) -> tuple[Times, Origin]:
    if not isinstance(recurring_groups, bool):
        raise InputError(
            f"recurring_groups is {quote(recurring_groups)}; give True or False. The ids "
            "themselves go to Study or cross_validate, as groups=."
        )
    line = read_times(times)
    check_has_rows(len(line.ranks), "times")
    space = Gap(line, length) if (length := line.read_gap(gap)) else None
    return line, Origin(
        rows=len(line.ranks),
        times=line.ranks,
        gap=space,
        recurring_groups=recurring_groups,
        index=index_keys(times),
    )


def _assign_from(
    line: Times, starts: dict[str, float], given: dict[str, Any]
) -> tuple[Sequence[int], dict[str, float]]:
    """Each row's part, and the parts' shares, where some part has a first time."""
    ranks, rows = sorted(line.ranks), len(line.ranks)
    edges = {"end": rows}  # the rows before each part, from the last part back
    for name in ("test", "validation"):
        if name in starts:
            edges[name] = bisect_left(ranks, bisect_left(line.instants, starts[name]))
        elif share := read_share(given[name], name, 0.2, ends=(0,) if name != "test" else ()):
            edges[name] = min(edges.values()) - max(nearest(share * rows), 1)
    edges["train"] = 0
    sizes = {name: edges[after] - edges[name] for name, after in pairwise(reversed(edges))}
    empty = [name for name, size in sizes.items() if size <= 0]
    if not empty:
        assigned = assign_times(line.ranks, list(sizes.values()))
        # Equal times may move the edge of a share, but never a cut-off.
        before = dict(zip(sizes, accumulate(map(assigned.count, range(len(sizes))), initial=0)))
        if all(before[name] == edges[name] for name in starts):
            return assigned, {name: size / rows for name, size in sizes.items()}
    raise InputError(
        f"test={quote(given['test'])} and validation={quote(given['validation'])} leave no rows "
        f"for {empty[0] if empty else 'one part'}. Give first times that lie among the rows', "
        "with validation before test."
    )


def _read_rows(y: Any, groups: Any, parts: int, noun: str) -> tuple[Coded, Coded | None]:
    columns = read_aligned({"y": y}, {"y": lambda v, name, _: read_classes(v, name)}, groups=groups)
    classes = columns["y"]
    sizes = classes.sizes()
    if min(sizes) < parts:
        label = classes.values[sizes.index(min(sizes))]
        advice = f"Ask for fewer {noun}, add rows, or merge that class with another."
        if is_fraction(label) or sizes.count(1) > max(len(classes) / 2, 2):
            advice = "These look like continuous values or ids. Pass each row's class."
        raise InputError(
            f"y holds the class {quote(label)} in {figures.counted(min(sizes), 'row')}, "
            f"too few to put one in each of {parts} {noun}. {advice}"
        )
    return classes, columns["groups"]


def _warn_if_uneven(
    assignments: Iterable[Sequence[int]],
    shares: dict[str, float],
    cause: str,
    classes: Coded | None = None,
) -> None:
    for assigned in assignments:
        sizes, faults = Counter(assigned), []
        held = set(zip(assigned, classes.codes)) if classes else set()
        for part, (name, share) in enumerate(shares.items()):
            wanted = share * len(assigned)
            # Less than a row is rounding, which no split can avoid.
            if abs(sizes[part] - wanted) > max(TOLERANCE * wanted, 0.999):
                rows = figures.counted(sizes[part], "row")
                faults.append(f"{name} has {rows} in place of {nearest(wanted):,}")
            for code, label in enumerate(classes.values if classes else ()):
                if (part, code) not in held:
                    faults.append(f"{name} has no row of class {quote(label)}")
        if faults:
            more = f" (and {len(faults) - 3} more)" if len(faults) > 3 else ""
            message = f"As {cause} are never divided, {'; '.join(faults[:3])}{more}."
            warn(message, UserWarning, stacklevel=3)
            return
