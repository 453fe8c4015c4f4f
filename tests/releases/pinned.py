"""Holds a figure to the one that a release gave, but for what `moved.py` names."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import chain
from math import isfinite, isnan
from statistics import NormalDist

import moved
from support import ROOT

import honesteval as he

SAMPLES = ROOT / "tests" / "samples"
SMALL_MOVE = 3 / 2


def plain(figure):
    """A figure as the samples hold it, in strict JSON."""
    if isinstance(figure, he.Estimate):
        return plain([figure.value, figure.low, figure.high])
    if isinstance(figure, he.Counts):
        return plain([figure.tp, figure.fp, figure.fn, figure.tn])
    if isinstance(figure, he.RightWrong):
        return plain([figure.right, figure.wrong])
    if isinstance(figure, he.LabelCounts):
        return plain(figure.by_label)
    if isinstance(figure, he.ConfusionMatrix):
        labels = figure.labels
        return plain([[figure.cells.get((true, said), 0) for said in labels] for true in labels])
    if isinstance(figure, he.Split):
        return plain([figure.train, figure.validation, figure.test])
    if isinstance(figure, float) and not isfinite(figure):
        return None if isnan(figure) else str(figure)
    if isinstance(figure, float):
        return float(f"{figure:.12g}")
    if isinstance(figure, Sequence) and not isinstance(figure, str):
        return list(map(plain, figure))
    return figure


def is_same(now, then, tolerance=1e-12):
    if isinstance(now, list) and isinstance(then, list):
        return len(now) == len(then) and all(is_same(*pair, tolerance) for pair in zip(now, then))
    if isinstance(now, int | float) and isinstance(then, int | float):
        return abs(now - then) <= max(1e-8 * abs(then), tolerance)
    return now == then


def entry_for(name, table):
    """The last entry that covers the name, so that a later release can narrow an earlier one."""
    for pattern in reversed(table):
        if fnmatchcase(name, pattern):
            return table[pattern]
    return None


def allowed_factor(name):
    if larger := entry_for(name, moved.LARGER_MOVES):
        return larger[0]
    return SMALL_MOVE if entry_for(name, moved.LIMITS) else None


def is_within(factor, now, then):
    return factor is not None and (now == then or then / factor <= now <= then * factor)


def follows_a_plan_or_promise(name):
    return ("plan" in name or "promise" in name) and entry_for(name, moved.PLANS_AND_PROMISES)


def hold_estimate(name, estimate, pinned, is_exact=False, tolerance=1e-12):
    """`pinned` is a value and its limits, or a value alone. `tolerance` is for the limits."""
    now = plain(estimate)
    complaint = f"{name} is {now}, and was {pinned}"
    if not is_same(now[0], pinned[0]):
        assert follows_a_plan_or_promise(name), complaint
        assert float(pinned[1]) <= estimate.value <= float(pinned[2]), complaint
    elif len(pinned) > 1 and not is_same(now[1:], pinned[1:], tolerance):
        assert not is_exact and None not in (*now, *pinned), complaint
        assert estimate.low <= estimate.value <= estimate.high, complaint
        value, low, high = map(float, pinned)
        widths = estimate.high - estimate.low, high - low
        if high == estimate.high == float("inf"):
            widths = (value - estimate.low, value - low) if isfinite(value) else (estimate.low, low)
        assert is_within(allowed_factor(name), *widths), complaint


def hold_limit(name, value, now, pinned):
    """Where a limit was pinned alone, its distance from the value stands for the width."""
    if not is_same(now, pinned):
        reach = (now - value) / (pinned - value)
        assert is_within(allowed_factor(name), reach, 1), f"{name} is {now}, and was {pinned}"


def hold_p_value(name, now, pinned, is_exact=False):
    if is_same(plain(now), pinned, tolerance=1e-7 * (pinned or 0)):
        return
    complaint = f"{name} is {now}, and was {pinned}"
    assert not is_exact and None not in (plain(now), pinned) and 0 <= now <= 1, complaint
    # The half keeps the ratio steady where p is near 1, and so z near 0.
    z_scores = [0.5 - NormalDist().inv_cdf(max(p, 1e-300) / 2) for p in (now, pinned)]
    factor = allowed_factor(name) or (SMALL_MOVE if follows_a_plan_or_promise(name) else None)
    assert is_within(factor, *z_scores), complaint


def hold(name, figure, pinned):
    """For any figure but an estimate or a p-value."""
    now = plain(figure)
    if is_same(now, pinned):
        return
    complaint = f"{name} is {now}, and was {pinned}"
    if isinstance(figure, he.Split):
        assert entry_for(name, moved.SPLITS), complaint
        assert sorted(chain(*now)) == sorted(chain(*pinned)), complaint
        assert list(map(bool, now)) == list(map(bool, pinned)), complaint
    elif isinstance(figure, he.Counts):
        assert follows_a_plan_or_promise(name) and is_same(sum(now), sum(pinned)), complaint
    elif type(now) in (int, float) and follows_a_plan_or_promise(name):
        assert is_within(SMALL_MOVE, now, pinned), complaint
    else:
        conclusion = not hasattr(figure, "total") and entry_for(name, moved.CONCLUSIONS)
        assert conclusion and is_same(now, conclusion[0]), complaint


def hold_findings(name, result, pinned, released_codes):
    """A later release may add findings, under new codes."""
    found = {f.code: f.severity for f in result.findings if f.code in released_codes}
    hold(f"{name}.findings", found, pinned)


def hold_verdict(name, report, pinned):
    fields = "has_skill", "skill_p", "beats_baselines", "baseline_p", "criterion"
    steps = {f".{field}": then for field, then in zip(fields, pinned, strict=True)}
    hold_all(f"{name}.verdict", report.verdict, steps, released_codes=())


def items_of(result):
    """What `result[key]` gives, by the key's text."""
    keys = result.keys() if hasattr(result, "keys") else range(len(result))
    return {str(key): result[key] for key in keys}


def hold_all(name, result, pinned, released_codes):
    """Follows each step of `pinned`, which is "/key", ".attribute" or a method's keys."""
    for step, then in pinned.items():
        is_exact, step = step.endswith("!"), step.removesuffix("!")
        if step == ".findings":
            hold_findings(name, result, then, released_codes)
            continue
        if step.endswith("()"):
            assert set(then) <= set(getattr(result, step[1:-2])()), name + step
            continue
        now = getattr(result, step[1:]) if step[0] == "." else items_of(result)[step[1:]]
        if isinstance(then, dict):
            hold_all(name + step, now, then, released_codes)
        elif isinstance(now, he.Estimate):
            hold_estimate(name + step, now, then, is_exact)
        elif step in (".low", ".high"):  # of a point on a decision curve
            hold_limit(name + step, result.y, now, then)
        elif step.endswith(("_p", "p_value")) or name.endswith("p_values"):
            hold_p_value(name + step, now, then, is_exact)
        else:
            hold(name + step, now, then)
    if isinstance(result, Sequence):
        assert len(result) == sum(step[0] == "/" for step in pinned), name
    elif isinstance(result, Mapping):
        keys = [step[1:].removesuffix("!") for step in pinned if step[0] == "/"]
        assert [key for key in map(str, result) if key in keys] == keys, name


def without_format(stored):
    """A report is written in the current format, whichever it was read from."""
    return {key: held for key, held in stored.items() if key != "format"}
