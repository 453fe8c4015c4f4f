"""The arguments of a cross-validation or a study, checked and kept as a `Setup`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from .._assessment.evidence import Settings
from .._assessment.rows import make_classes, true_rows
from .._inputs.aligned import read_aligned
from .._inputs.arguments import read_choice, read_level
from .._inputs.classes import read_declared, read_scales, settle_classes
from .._inputs.columns import check_lengths, read_prevalence
from .._inputs.containers import index_keys, is_reordered
from .._inputs.labels import Coded, Label
from .._inputs.tables import as_table
from ..costs import Pricing, read_costs
from ..errors import InputError
from ..scores.goals import Goal, as_objective, read_goal
from ..split import Folds, Split
from .setup import Setup


def read_setup(
    X: Any,
    y: Any,
    *,
    groups: Any,
    parts: object,
    goal: Goal | None,
    costs: Pricing | None,
    positive: Label,
    labels: Iterable[Label] | None,
    level: float,
    weights: Any,
    prevalence: float | None,
    invalid: str,
) -> Setup:
    """`parts` is a split or folds, which may remember groups."""
    level, declared = read_level(level), read_declared(labels)
    is_lenient = read_choice(invalid, "invalid", ("refuse", "wrong")) == "wrong"
    y = as_table(y, "y")  # a model is fitted on the user's own container
    columns = read_aligned({"X": X, "y": y}, groups=groups, weights=weights)
    others = groups, weights
    X, truth, ids, weights = (columns[name] for name in ("X", "y", "groups", "weights"))
    if isinstance(parts, (Split, Folds)):
        _check_same_rows(parts, truth, index_keys(X, y), ids is None)
        ids = parts.origin.groups if ids is None else ids
    known_labels = settle_classes(declared, y=truth.values)
    if len(known_labels) > max(len(truth) / 2, 20) and declared is None:
        raise InputError(
            f"y has {len(known_labels):,} distinct labels in {len(truth):,} rows. These look like "
            "continuous values or ids. Pass each row's class."
        )
    classes = replace(
        make_classes(known_labels, positive),
        is_declared=declared is not None,
        scales=read_scales(y),
    )
    share = read_prevalence(prevalence, classes.is_binary)
    rows = true_rows(classes, truth, ids, (X, y), others, weights=weights, prevalence=share)
    if costs is None and isinstance(goal, Pricing):
        costs, goal = goal, None
    elif isinstance(goal, Pricing):
        # The rows carry one set of prices, so other costs to tune for must be two numbers.
        goal = None if goal == costs else read_costs(goal, classes.numbered)
    rows, costs = rows.priced(costs)
    goal = costs if goal is None else read_goal(goal, costs, len(known_labels))
    return Setup(
        X=X,
        y=y,
        truth=truth,
        groups=ids,
        rows=rows,
        settings=Settings(level=level, costs=costs, goal=as_objective(goal) if goal else None),
        is_lenient=is_lenient,
    )


def _check_same_rows(parts: Split | Folds, truth: Coded, index: Any, uses_groups: bool) -> None:
    """A split holds positions, which mean other rows once the data is reordered."""
    check_lengths(**{"y": len(truth), "the data that was split": parts.origin.rows or len(truth)})
    if is_reordered(index, parts.origin.index):
        raise InputError(
            "The split was made from these index keys in another order, so its positions "
            "would pick other rows. Split again, from the rows in the order of X and y."
        )
    if (
        uses_groups
        and parts.origin.groups
        and parts.origin.classes
        and parts.origin.classes.codes != truth.codes
    ):
        raise InputError(
            "The split was made from other labels than y, or from y in another order, so its "
            "groups may not be these rows'. Split again, or pass groups= to have it checked."
        )
