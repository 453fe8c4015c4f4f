"""The metrics from their definitions, in NumPy and with nothing from the library.

`weights` has a row for each resample, so one call serves a whole bootstrap.
"""

import numpy as np

MISS_COST, MAX_FPR = 10, 0.1
RANKED = ("roc_auc", "average_precision", "partial_auc")
LOSSES = ("log_loss", "brier")


@np.errstate(all="ignore")
def of_counts(tp, fp, fn, tn):
    rows = tp + fp + fn + tn
    accuracy, recall, specificity = (tp + tn) / rows, tp / (tp + fn), tn / (tn + fp)
    chance = ((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)) / rows**2
    return {
        "accuracy": accuracy,
        "precision": tp / (tp + fp),
        "recall": recall,
        "specificity": specificity,
        "npv": tn / (tn + fn),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "balanced_accuracy": (recall + specificity) / 2,
        "mcc": (tp * tn - fp * fn) / np.sqrt(1.0 * (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        "kappa": (accuracy - chance) / (1 - chance),
        "cost": (MISS_COST * fn + fp) / rows,
        "lr_positive": recall / (1 - specificity),
        "lr_negative": (1 - recall) / specificity,
    }


@np.errstate(all="ignore")
def of_classes(right, true, said):
    """From each class's or label's hits, rows and predictions, along the last axis."""
    rows, hits = true.sum(-1), right.sum(-1)
    by_chance = (true * said).sum(-1)
    spread = 1.0 * (rows**2 - (true**2).sum(-1)) * (rows**2 - (said**2).sum(-1))

    def macro(top, bottom):
        return np.where(bottom > 0, top / bottom, 0).sum(-1) / (bottom > 0).sum(-1)

    return {
        "accuracy": hits / rows,
        "balanced_accuracy": macro(right, true),
        "macro_recall": macro(right, true),
        "macro_precision": macro(right, said),
        "macro_f1": macro(2 * right, true + said),
        "micro_f1": 2 * hits / (rows + said.sum(-1)),
        "weighted_f1": np.nansum(true * 2 * right / (true + said), -1) / rows,
        "mcc": (hits * rows - by_chance) / np.sqrt(spread),
        "kappa": (hits * rows - by_chance) / (rows**2 - by_chance),
    }


@np.errstate(all="ignore")
def of_ranks(y, scores, weights, max_fpr=MAX_FPR):
    """Each is a mean over the positives, of something about the rows that score higher."""
    order = np.argsort(-scores)
    positives, negatives = order[y[order] == 1], order[y[order] == 0]
    masses, cuts = weights[:, positives], -scores[positives]
    tp = masses.cumsum(1)[:, np.searchsorted(cuts, cuts, "right") - 1]
    fp = np.c_[np.zeros(len(weights)), weights[:, negatives].cumsum(1)]
    above, level = (fp[:, np.searchsorted(-scores[negatives], cuts, s)] for s in ("left", "right"))
    # Among tied rows the curve is a straight line.
    start, run = above / fp[:, -1:], (level - above) / fp[:, -1:]
    room = np.maximum(max_fpr - start, 0)
    inside = np.where(run <= room, room - run / 2, room**2 / (2 * run))
    auc, precision, area = (
        np.einsum("ij,ij->i", masses, term) / tp[:, -1]
        for term in (1 - start - run / 2, tp / (tp + level + 1e-300), inside)
    )
    partial = (1 + (area - max_fpr**2 / 2) / (max_fpr - max_fpr**2 / 2)) / 2
    return {"roc_auc": auc, "average_precision": precision, "partial_auc": partial}


def row_losses(name, y, scores):
    if scores.ndim == 1:
        given = np.where(y, scores, 1 - scores)
        return -np.log(given) if name == "log_loss" else (1 - given) ** 2
    given = scores[np.arange(len(y)), y]
    return -np.log(given) if name == "log_loss" else (scores**2).sum(1) - 2 * given + 1


def of_labels(true, said, scores, names, weights):
    """From tables of 0 and 1, with a column for each class or label."""
    found = of_classes(weights @ (true * said), weights @ true, weights @ said)
    total = weights.sum(1)
    if "hamming_loss" in names:
        found["hamming_loss"] = weights @ (true != said).mean(1) / total
    if "samples_f1" in names:  # a row with no label, true or predicted, scores 1
        by_row = np.nan_to_num(2 * (true * said).sum(1) / (true + said).sum(1), nan=1)
        found["samples_f1"] = weights @ by_row / total
    if "subset_accuracy" in names:
        found["subset_accuracy"] = weights @ (true == said).all(1) / total
    if set(names) & set(RANKED):
        by_label = [of_ranks(*column, weights) for column in zip(true.T, scores.T)]
        found |= {name: np.mean([label[name] for label in by_label], 0) for name in RANKED}
    return found


@np.errstate(all="ignore")
def of_model(y, said, scores, names, weights):
    if y.ndim == 2:
        return of_labels(y * 1.0, said * 1.0, scores, names, weights)
    if scores.ndim == 2:
        found = of_labels(*np.eye(scores.shape[1])[[y, said]], scores, names, weights)
    else:
        found = of_counts(*(weights @ np.eye(4)[3 - y - 2 * said]).T)
        found |= of_ranks(y, scores, weights) if set(names) & set(RANKED) else {}
    losses = set(names) & set(LOSSES)
    return found | {name: weights @ row_losses(name, y, scores) / weights.sum(1) for name in losses}
