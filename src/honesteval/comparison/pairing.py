"""Whether results are on the same rows, in the same order, so that they can be paired."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._inference.assess import Assessment
from .._inputs.arguments import quote
from .._inputs.labels import Label
from .._numerics.vectors import Vector, as_list
from .._sampling.predictions import Predictions
from ..errors import InputError

_SORT = "Evaluate the same items in the same order: sort the rows of each by id."


def check_paired(results: Mapping[str, Any]) -> None:
    """Refuse results that are not on the same rows. Each key is how a message names one."""
    (first_title, first), *_ = results.items()
    for title, result in results.items():
        if not isinstance(result, Assessment) or not result.estimates.evidence.parts:
            raise InputError(
                f"{title} is no Report or CrossValidation that still holds its rows, as one from "
                "totals or from JSON does not. Evaluate the rows again."
            )
        if result is not first and (fault := _mismatch(first, result)):
            way_out = _SORT if fault == "groups" else "Give both the same."
            raise _unpaired(first_title, title, fault, way_out)
    for parts in zip(*(own.estimates.evidence.parts for own in results.values())):
        _check_ids(dict(zip(results, parts)))
        _check_indexes(dict(zip(results, parts)))


def _unpaired(first: str, second: str, fault: str, way_out: str) -> InputError:
    return InputError(
        f"{first} and {second} differ in their {fault}, so their rows cannot be paired. {way_out}"
    )


def _mismatch(first: Assessment, second: Assessment) -> str:
    ours, theirs = (result.estimates.evidence.parts for result in (first, second))
    if len(ours) != len(theirs) or not all(map(_same_rows, ours, theirs)):
        return "rows or folds"
    for own, other in zip(ours, theirs):
        if own.classes.numbered != other.classes.numbered:
            return "classes (labels= and positive= set them)"
        if getattr(own.classes, "chance", None) != getattr(other.classes, "chance", None):
            return "chance="
        if list(own.group_numbers) != list(other.group_numbers):
            return "groups"
        if (own.weights, own.prevalence) != (other.weights, other.prevalence):
            return "weights or prevalence"
        if not all(map(_are_equal, *((r.miss_prices, r.alarm_prices) for r in (own, other)))):
            return "prices"
    settings = {result.estimates.settings._replace(goal=None) for result in (first, second)}
    return "" if len(settings) == 1 else "level, costs or method"


def _are_equal(own: Vector | None, other: Vector | None) -> bool:
    return own is other or as_list(own) == as_list(other)


def _same_rows(own: Predictions, other: Predictions) -> bool:
    labels = (rows.labels_of(rows.truth) for rows in (own, other))
    return list(own.positions) == list(other.positions) and next(labels) == next(labels)


def _check_ids(parts: Mapping[str, Predictions]) -> None:
    """Other ids are taken as new names, if true labels vouch for the rows."""
    namings: dict[str, list[Label]] = {}
    for title, rows in parts.items():
        if not (ids := rows.held_ids()) or ids in namings.values():
            continue
        held = set(ids)
        for earlier, known in namings.items():
            if rows.classes.has_truth and held != set(known):
                continue
            own, other = next(pair for pair in zip(known, ids) if pair[0] != pair[1])
            what = "order of groups" if held == set(known) else "groups"
            fault = f"{what} (the first has {quote(own)} where the second has {quote(other)})"
            raise _unpaired(earlier, title, fault, _SORT)
        namings[title] = ids


def _check_indexes(parts: Mapping[str, Predictions]) -> None:
    indexed = [(title, rows.index) for title, rows in parts.items() if rows.index is not None]
    for title, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            way_out = f"{_SORT} If the index is no id, drop it with .reset_index(drop=True)."
            raise _unpaired(indexed[0][0], title, "rows or folds (by their pandas index)", way_out)
