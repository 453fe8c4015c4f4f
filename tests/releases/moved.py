"""What a later release changed on purpose, as its changelog says.

A figure's name is its release, its case and the way to it, with "/" before a key and "." before
an attribute: "0.3.0/grouped/f1" or "0.3.0/grouped.verdict.skill_p". A test that fails prints the
name. Here `*` stands for any text. `pinned.py` applies these tables. Add an entry only
once its figure has moved.
"""

# name: reason. The value stays. The limits bracket it, and their width stays within a factor of 3/2
# of the pinned one, as does a p-value's z-score. This never reaches what 0.3.0 pinned as exact:
# Clopper-Pearson limits on plain rows, `method="delong"` and McNemar's test.
LIMITS = {
    **dict.fromkeys(
        [f"0.1.0/by {metric}.difference" for metric in ("F1", "accuracy", "cost", "AUC")]
        + [f"0.2.0/by {metric}.differences/*" for metric in ("F1", "recall", "log loss", "LR+")]
        + [f"0.2.0/of {kind}.differences/*" for kind in ("three", "classes", "folds")],
        "0.3.0 has one method for the limits of a difference",
    ),
    "0.2.0/grouped*": "0.3.0 has a new design effect for groups",
    "0.2.0/calibration of *.p_value": "0.3.0 has a stronger test of calibration",
    "0.3.0/by average precision.p_value": "its pseudo-observations fade as more rows differ",
    "0.3.0/priced folds.verdict.baseline_p": "an unseen error has a new price",
    "0.3.0/by prices by row.p_value": "an unseen error has a new price",
    **dict.fromkeys(
        [f"*/{metric}" for metric in ("balanced_accuracy", "mcc", "kappa", "youden", "lr_*")]
        + [f"*/{metric}" for metric in ("cost", "saving", "cost_at_earlier_shares")]
        + [f"*/{metric}" for metric in ("roc_auc", "average_precision", "partial_auc_*")]
        + [f"*/{metric}" for metric in ("brier", "log_loss", "observed_over_expected")]
        + [f"*/{metric}" for metric in ("macro_*", "micro_*", "weighted_f1", "samples_f1")]
        + ["*/hamming_loss", "*.estimates/*", "*calibration of *observed", "*prevalence/*"]
        + ["0.2.0/gap/1", "0.2.0/segments/1/1", "0.3.0/decision curve/*"],
        "every limit is now a quantile of a ratio of two Gammas",
    ),
    **dict.fromkeys(
        [
            "*/weight*",
            "0.3.0/grouped*",
            "0.3.0/since of groups*",
            "0.3.0/seeds/*",
            "0.3.0/data sets/*",
        ],
        "a pseudo-observation has a new weight and reach on weighted rows, groups and means",
    ),
    **dict.fromkeys(
        ["0.3.0/*.difference", "0.3.0/*.differences/*"]
        + [f"0.3.0/{case}.p_value" for case in ("by F1", "by LR+", "by cost", "of groups")],
        "derivatives are now exact, and differences of many classes and of ratios have new margins",
    ),
}

# name: (factor, reason). As above, with this factor in place of 3/2.
LARGER_MOVES = {
    "0.1.0/reversed/average_precision": (2, "its variance now comes from its rows' influence"),
    **dict.fromkeys(
        ["0.3.0/*prices by row/saving", "0.3.0/priced champion/saving"]
        + [f"0.3.0/priced champion.comparison.{step}" for step in ("difference*", "p_value")]
        + [f"0.3.0/{case}.verdict.baseline_p" for case in ("*prices by row", "priced champion")],
        (2.5, "an unseen error no longer costs the largest price of any row"),
    ),
    "0.3.0/promised specificity.verdict.skill_p": (2, "it is Fisher's p at the new threshold"),
}

# name: (what it is now, reason). For what limits and checks decide, such as a winner, a claim or
# the findings. It never reaches an estimate or a count.
CONCLUSIONS = {
    "0.2.0/by F1.winner": ("a", "the differences of 0.3.0 name a winner more often"),
    "0.3.0/prices by row.verdict.beats_baselines": (True, "an unseen error has a new price"),
    "0.3.0/promised specificity.findings": (
        {"few-positives": "note", "miscalibrated": "note"},
        "the new threshold catches more of the test rows",
    ),
}

# name: reason. For a plan, a threshold that a `confidence` picks, and what is counted at it: the
# cases with "plan" or "promise" in their name. An estimate stays inside its pinned interval, counts
# keep their total, and any other number stays within a factor of 3/2.
PLANS_AND_PROMISES = {
    "0.2.0/plans/1": "a plan now goes by the interval that the gate will use",
    "0.3.0/plan for a bar*": "a plan now goes by the interval that the gate will use",
    "0.3.0/*promised specificity*": "the cut is now at an order statistic of the negatives",
    "0.3.0/plan for AUC*": "a plan follows the new limits",
    "0.3.0/plan for groups*": "a plan follows the new limits",
}

# name: reason. A seed gives other parts, which still hold every row once.
SPLITS = {
    "0.3.0/grouped holdout": "every group now has the same chance of each part",
    "0.3.0/parts of a grouped study": "they come from the grouped holdout",
}
