"""Importing a module registers its scenarios."""

from . import (  # noqa: F401
    claims,
    classes,
    counts,
    differences,
    folds,
    means,
    monitoring,
    one_model,
    plans,
    prices,
    probabilities,
    release,
    sampled_labels,
    weak_spots,
)
