"""Which part each row goes to: within its class, with its group, or by its time.

A seed's result is promised to users: change none of it.
"""

from __future__ import annotations

import struct
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from io import BytesIO
from itertools import accumulate, chain, count, pairwise, permutations, product
from math import ceil, floor, fsum
from operator import itemgetter
from random import Random
from typing import Any
from warnings import warn

from .. import _figures as figures
from .._inputs.arguments import quote, read_share
from .._inputs.labels import Coded, Label, pack
from .._inputs.times import Times
from ..errors import InputError

# How far a part may be from its share of the rows, as a fraction of that share.
_TOLERANCE = 0.25

# More bins at once would only be slower.
_MOST_BINS = 10
# How often a hold-out is drawn, while some part lacks a class that it could hold.
_MOST_DRAWS = 10

# A group's rows of each class that it holds, and its share of each. _ALL stands for all rows.
Content = dict[int, int]
Profile = list[tuple[int, float]]
_ALL = -1
# Rows by class, then by part.
Allocation = list[list[int]]


Draw = Callable[[], float]


def stream(purpose: str, *seeds: int) -> Draw:
    """Uniform draws, unrelated to those of data made with `random.seed(seed)`."""
    return Random(f"{purpose} {seeds}").random


def shuffle(items: list[Any], draw: Draw) -> None:
    """Fisher-Yates, in place."""
    for last in range(len(items) - 1, 0, -1):
        other = floor(draw() * (last + 1))
        items[last], items[other] = items[other], items[last]


def deal(sizes: Sequence[int], draw: Draw) -> Sequence[int]:
    """Each number `part`, `sizes[part]` times, in a uniformly random order."""
    rows = sum(sizes)
    if rows < 1000 or len(sizes) > 32:
        parts = [part for part, size in enumerate(sizes) for _ in range(size)]
        shuffle(parts, draw)
        return parts
    # One draw feeds five rows, which land in about the right shares.
    edges = [256 * total // rows for total in accumulate(sizes)]
    table = bytes(sum(byte >= edge for edge in edges) for byte in range(256))
    # Between 1 and 2, a float's bytes 1 to 5 are uniform; byte 0 is biased by rounding.
    words = [draw() + 1.0 for _ in range(rows // 5 + 1)]
    noise = bytearray(struct.pack(f"<{len(words)}d", *words))
    del noise[7::8], noise[6::7], noise[0::6]
    dealt = noise[:rows].translate(table)
    # Rows picked at random then move until the sizes are exact. No position is
    # treated differently from another, so every order stays equally likely.
    surplus = [dealt.count(part) - size for part, size in enumerate(sizes)]
    for short in range(len(sizes)):
        while surplus[short] < 0:
            row = floor(draw() * rows)
            if surplus[dealt[row]] > 0:
                surplus[dealt[row]] -= 1
                surplus[short] += 1
                dealt[row] = short
    return dealt


class SeveralLabels(Coded):
    """Multilabel rows. Each value is a tuple of labels."""


def labels_in(classes: Coded) -> list[tuple[Label, ...]]:
    """What each value counts towards: its class, or each of its labels."""
    return classes.values if isinstance(classes, SeveralLabels) else list(zip(classes.values))


def rows_by_label(classes: Coded, rows: Iterable[int]) -> dict[Label, int]:
    """How many of these rows hold each class or label."""
    members = labels_in(classes)
    held = dict.fromkeys(chain.from_iterable(members), 0)
    for code, size in Counter(map(classes.codes.__getitem__, rows)).items():
        for label in members[code]:
            held[label] += size
    return held


def noun_of(classes: Coded | None) -> str:
    return "label" if isinstance(classes, SeveralLabels) else "class"


def nearest(rows: float) -> int:
    """Round half up, forgiving float noise such as 100 * 0.07."""
    return floor(round(rows, 9) + 0.5)


def part_sizes(rows: int, shares: Sequence[float]) -> list[int]:
    """The nearest whole number for each part but the first, which takes the rest."""
    held_out = [nearest(rows * share) for share in shares[1:]]
    return [rows - sum(held_out), *held_out]


def plan_parts(sizes: Sequence[int], shares: Sequence[float]) -> Allocation:
    """Round each class's shares so that the parts' totals come out right too."""
    quotas = [[round(size * share, 9) for share in shares] for size in sizes]
    plan = list(map(_round_class, sizes, quotas))
    wanted = part_sizes(sum(sizes), shares)
    surplus = [sum(column) - size for column, size in zip(zip(*plan), wanted)]

    def movable(source: int, target: int, slack: float) -> list[list[int]]:
        """The classes that can move a row and stay near their shares, best first."""
        candidates = [
            (quota[source] - rows[source] + rows[target] - quota[target], index)
            for index, (rows, quota) in enumerate(zip(plan, quotas))
            if rows[source] > max(1, floor(quota[source] - slack))
            and rows[target] < ceil(quota[target] + slack)
        ]
        return [plan[index] for _, index in sorted(candidates)]

    parts = range(len(shares))
    # Directly where possible, else through the third part. A whole quota gives way
    # by a row only as a last resort.
    for slack in (0, 1e-6):
        for path in (*permutations(parts, 2), *permutations(parts, 3)):
            steps = list(pairwise(path))
            moves = min(surplus[path[0]], -surplus[path[-1]])
            moves = min(moves, *(len(movable(*step, slack)) for step in steps))
            for source, target in steps if moves > 0 else ():
                for rows in movable(source, target, slack)[:moves]:
                    rows[source], rows[target] = rows[source] - 1, rows[target] + 1
                    surplus[source] -= 1
                    surplus[target] += 1
    return plan


def _round_class(size: int, quota: Sequence[float]) -> list[int]:
    rows = [max(1, floor(share)) for share in quota]
    parts = range(len(rows))
    while sum(rows) < size:
        rows[max(parts, key=lambda part: quota[part] - rows[part])] += 1
    while sum(rows) > size:
        spare = (part for part in parts if rows[part] > 1)
        rows[max(spare, key=lambda part: rows[part] - quota[part])] -= 1
    return rows


def plan_folds(sizes: Sequence[int], k: int) -> Allocation:
    """Equal folds. The classes' leftover rows go round the folds in turn."""
    plan, start = [], 0
    for size in sizes:
        plan.append([size // k + ((fold - start) % k < size % k) for fold in range(k)])
        start += size
    return plan


def assign_rows(classes: Coded, plan: Allocation, draw: Draw) -> Sequence[int]:
    """Each row's part, at random within its class."""
    dealt = [deal(sizes, draw) for sizes in plan]
    codes, parts = classes.codes, len(plan[0])
    rare = min(range(len(dealt)), key=lambda code: len(dealt[code]))
    if len(dealt) == 2 and parts < ord("%") and len(dealt[rare]) < len(codes) / 5:
        # The same result, from one step for each rare row and not for each row.
        runs = map(len, bytes(codes).split(bytes([rare])))
        common = BytesIO(bytes(dealt[1 - rare]))
        return b"%c".join(map(common.read, runs)) % tuple(dealt[rare])
    readers = list(map(iter, dealt))
    return pack(map(next, map(readers.__getitem__, codes)), parts)


def assign_times(ranks: Sequence[int], sizes: Sequence[int]) -> Sequence[int]:
    """Each row's block, earliest first, with the blocks as near `sizes` as can be."""
    rows_at = Counter(ranks)
    times = sorted(rows_at)
    if len(times) < len(sizes):
        raise InputError(
            f"times holds {len(times)} distinct times, too few for {len(sizes)} parts, "
            "as equal times are never divided. Ask for fewer parts, or use finer times."
        )
    before = [0, *accumulate(map(rows_at.__getitem__, times))]
    block_of: dict[int, int] = {}
    start = 0
    for block, wanted in enumerate(accumulate(sizes)):
        end = bisect_left(before, wanted)
        if end > 0 and wanted - before[end - 1] < before[end] - wanted:
            end -= 1
        # Every block gets at least one time.
        end = min(max(end, start + 1), len(times) - (len(sizes) - block - 1))
        block_of.update(dict.fromkeys(times[start:end], block))
        start = end
    return pack(map(block_of.__getitem__, ranks), len(sizes))


def assign_from_cut_offs(
    line: Times, starts: dict[str, float], given: dict[str, Any]
) -> tuple[Sequence[int], dict[str, float]]:
    """Each row's part, and the parts' shares, where `starts` gives some part a first time."""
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


def fold_groups(classes: Coded, groups: Coded, k: int, draw: Draw) -> Sequence[int]:
    """Each row's fold, with every class as evenly spread as the groups allow."""
    placed = _balance(_contents(classes, groups, k), k, draw)
    return pack(map(placed.__getitem__, groups.codes), k)


def assign_groups(
    classes: Coded, groups: Coded, shares: Sequence[float], draw: Draw
) -> Sequence[int]:
    """Each row's part. A group's chance of a part is that part's share, whatever it holds."""
    contents = _contents(classes, groups, len(shares))
    attempts = []
    for _ in range(min(_attempts(len(contents)), _MOST_DRAWS)):
        placed, left = [0] * len(contents), list(range(len(contents)))
        for part in range(len(shares) - 1, 0, -1):
            chance = shares[part] / fsum(shares[: part + 1])
            for group in _sample(contents, left, chance, draw):
                placed[group] = part
            left = [group for group in left if not placed[group]]
        missing = _supply_classes(contents, placed, len(shares), draw)
        attempts.append((missing, placed))
        if not missing:
            break
    _, placed = min(attempts, key=itemgetter(0))
    return pack(map(placed.__getitem__, groups.codes), len(shares))


def _contents(classes: Coded, groups: Coded, parts: int) -> list[Content]:
    if len(groups.values) < parts:
        raise InputError(
            f"groups holds {len(groups.values)} distinct ids, too few for "
            f"{parts} parts, as a group is never divided. Ask for fewer parts."
        )
    contents = [{_ALL: rows} for rows in groups.sizes()]
    number: dict[Label, int] = defaultdict(count().__next__)
    members = [list(map(number.__getitem__, labels)) for labels in labels_in(classes)]
    for (group, code), rows in Counter(zip(groups.codes, classes.codes)).items():
        for label in members[code]:
            contents[group][label] = contents[group].get(label, 0) + rows
    return contents


def _attempts(groups: int) -> int:
    """Luck matters only among few groups, where more attempts are cheap."""
    return min(1 + 2000 // groups, 50)


def _sample(contents: Sequence[Content], groups: list[int], chance: float, draw: Draw) -> list[int]:
    """A balanced sample that takes each of these groups with exactly this chance.

    One of some equal bins is drawn, which is fair however they were filled. A bin that is too
    large is sampled in turn: 0.3 is one bin of three, less one bin of ten of that.
    """
    if not groups or round(chance, 9) == 0:
        return []
    if chance > 0.5:
        left_out = set(_sample(contents, groups, 1 - chance, draw))
        return [group for group in groups if group not in left_out]
    bins = min(floor(round(1 / chance, 9)), _MOST_BINS)
    placed = _balance([contents[group] for group in groups], bins, draw)
    drawn = floor(draw() * bins)
    in_bin = [group for group, number in zip(groups, placed) if number == drawn]
    return _sample(contents, in_bin, chance * bins, draw)


def _supply_classes(contents: Sequence[Content], placed: list[int], parts: int, draw: Draw) -> int:
    """Move groups to the parts that lack a class. Returns how many gaps better luck may fill."""
    holders: dict[int, list[int]] = defaultdict(list)
    held: list[Counter[int]] = [Counter() for _ in range(parts)]
    for group, content in enumerate(contents):
        for code in content:
            holders[code].append(group)
            held[placed[group]][code] += 1

    def loss(group: int) -> int:
        """How many classes its part holds in no other group."""
        return sum(held[placed[group]][code] == 1 for code in contents[group])

    for part, code in product(range(parts), sorted(holders, reverse=True)):  # _ALL comes last
        if held[part][code]:
            continue
        if code == _ALL:  # no part stays empty
            spare = [group for group in holders[code] if held[placed[group]][_ALL] > 1]
        else:  # training needs the class, even at another part's expense
            spare = [group for group in holders[code] if part == 0 or not loss(group)]
        if spare:
            group = min(spare, key=lambda group: (loss(group), draw()))
            held[placed[group]].subtract(contents[group].keys())
            held[part].update(contents[group].keys())
            placed[group] = part
    return sum(
        min(len(groups), parts) - sum(in_part[code] > 0 for in_part in held)
        for code, groups in holders.items()
    )


def _balance(contents: Sequence[Content], bins: int, draw: Draw) -> list[int]:
    """Each group's bin, with the bins as alike in their rows of each class as can be."""
    totals: dict[int, int] = defaultdict(int)
    for content in contents:
        for code, rows in content.items():
            totals[code] += rows
    profiles = [[(code, rows / totals[code]) for code, rows in c.items()] for c in contents]
    attempts = []
    for attempt in range(_attempts(len(profiles))):
        placed, filled = _place(profiles, bins, draw, noise=1 + attempt % 2 * 9)
        missing = sum(not share for held in filled for share in held.values())
        error = max(abs(held[_ALL] / (1 / bins) - 1) for held in filled)
        attempts.append((missing, error, placed))
        if not missing and error <= _TOLERANCE:
            break
    return min(attempts)[2]


def _place(
    profiles: Sequence[Profile], bins: int, draw: Draw, noise: float
) -> tuple[list[int], list[dict[int, float]]]:
    """Put each group, larger ones first, where it adds least squared imbalance."""
    parts, share = range(bins), 1 / bins
    # Groups too small to upset a part come in purely random order.
    small = share / 10
    keys = [max(small, *(w for _, w in p)) * (0.5 + noise * draw()) for p in profiles]
    waiting = Counter(code for profile in profiles for code, _ in profile)
    filled = [dict.fromkeys(waiting, 0.0) for _ in parts]
    lacking = {code: set(parts) for code in waiting}
    placed = [0] * len(profiles)
    for group in sorted(range(len(profiles)), key=keys.__getitem__, reverse=True):
        profile, first = profiles[group], floor(draw() * bins)
        allowed = [*parts[first:], *parts[:first]]
        for code, _ in profile:
            if waiting[code] <= len(lacking[code]):  # the last chance to supply it
                allowed = [part for part in allowed if part in lacking[code]] or allowed
        harm = [
            fsum([w * (2 * filled[part][code] + w) for code, w in profile]) / share
            for part in allowed
        ]
        part = placed[group] = allowed[harm.index(min(harm))]
        for code, weight in profile:
            filled[part][code] += weight
            waiting[code] -= 1
            lacking[code].discard(part)
    return placed, filled


def warn_if_uneven(
    assignments: Iterable[Sequence[int]],
    shares: dict[str, float],
    cause: str,
    classes: Coded | None = None,
) -> None:
    """Warn the caller of a split if a part is far from its share, or lacks a class."""
    members = labels_in(classes) if classes else []
    labels = dict.fromkeys(chain.from_iterable(members))
    for assigned in assignments:
        sizes, faults = Counter(assigned), []
        pairs = set(zip(assigned, classes.codes)) if classes else ()
        held = {(part, label) for part, code in pairs for label in members[code]}
        for part, (name, share) in enumerate(shares.items()):
            wanted = share * len(assigned)
            # Less than a row is rounding, which no split can avoid.
            if abs(sizes[part] - wanted) > max(_TOLERANCE * wanted, 0.999):
                rows = figures.counted(sizes[part], "row")
                faults.append(f"{name} has {rows} in place of {nearest(wanted):,}")
            for label in labels:
                if (part, label) not in held:
                    faults.append(f"{name} has no row of {noun_of(classes)} {quote(label)}")
        if faults:
            more = f" (and {len(faults) - 3} more)" if len(faults) > 3 else ""
            message = f"As {cause}, {'; '.join(faults[:3])}{more}."
            warn(message, UserWarning, stacklevel=3)
            return
