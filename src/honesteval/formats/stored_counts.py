"""The counts of each task, read back from a report's JSON."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._folders import needs
from .._inputs.arguments import MAX_COUNT
from .._inputs.classes import read_declared
from .._inputs.columns import read_prevalence
from ..counts import (
    CELL_NAMES,
    ConfusionCounts,
    ConfusionMatrix,
    Counts,
    MatrixCells,
    at_prevalence,
    make_counts,
    make_matrix,
    with_prices,
)


def load_counts(data: Mapping[str, Any]) -> ConfusionCounts:
    for load in (load_two_classes, load_matrix, load_label_counts, load_marks):
        if (counts := load(data)) is not None:
            return counts
    raise ValueError("its counts are of no known kind")


def load_two_classes(data: Mapping[str, Any]) -> Counts | None:
    if "tp" not in data:
        return None
    if "sample" in data and (sample := load_two_classes(data["sample"])):
        return at_prevalence(sample, read_prevalence(data["prevalence"]))
    layers = [data, data["rows"], data["squares"]] if "rows" in data else [data]
    counts = make_counts(*([load_total(own[name]) for name in CELL_NAMES] for own in layers))
    priced = data.get("priced")
    return with_prices(counts, priced and [load_total(priced[name]) for name in CELL_NAMES])


def load_matrix(data: Mapping[str, Any]) -> ConfusionMatrix | None:
    if "cells" not in data:
        return None
    is_weighted = any("weight" in cell for cell in data["cells"])
    layers: list[MatrixCells] = [
        {(cell["true"], cell["predicted"]): load_total(cell[key]) for cell in data["cells"]}
        for key in (["weight", "rows", "squares"] if is_weighted else ["rows"])
    ]
    return make_matrix(layers, read_declared(data["labels"]))


def load_label_counts(data: Mapping[str, Any]) -> ConfusionCounts | None:
    if "by_label" not in data:
        return None
    needs("multilabel")
    from ..multilabel.counts import LabelCounts

    labels, shapes = read_declared(data["labels"]) or (), data["shapes"]
    by_label = tuple(filter(None, map(load_two_classes, data["by_label"])))
    if len(by_label) != len(labels) or not shapes:
        raise ValueError("its labels and their counts do not match")
    layers = tuple(
        {(own["tp"], own["fp"], own["fn"]): load_total(own[key]) for own in shapes}
        for key in (("weight", "rows", "squares") if "weight" in shapes[0] else ("rows",))
    )
    return LabelCounts(labels=labels, by_label=by_label, layers=layers)


def load_marks(data: Mapping[str, Any]) -> ConfusionCounts | None:
    if "chance" not in data:
        return None
    needs("analyses")
    from ..analyses.right_or_wrong import RightWrong, read_chance

    layers = [data, data["rows"], data["squares"]] if "rows" in data else [data]
    cells = ([load_total(own["right"]), 0, load_total(own["wrong"]), 0] for own in layers)
    return RightWrong(make_counts(*cells), read_chance(data["chance"]))


def load_total(value: float) -> float:
    if isinstance(value, bool) or not 0 <= value <= MAX_COUNT**3:
        raise ValueError("a count is out of range")
    return value
