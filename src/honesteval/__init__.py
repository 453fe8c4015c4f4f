"""Does your classifier beat a trivial rule, and how sure can you be?

Start with `evaluate(y_true, y_pred)`, or with `Study` to fit and choose models.

Copyright (c) 2026 The honesteval authors. MIT licence: see LICENSE in this folder.
"""

from . import baselines, checks, counts, metrics, split
from .audit import Audit
from .calibration import Calibration
from .comparison import Comparison, compare, compare_results
from .counts import ConfusionMatrix, Counts, confusion_matrix, count
from .crossval import CrossValidation, Fold, cross_validate
from .errors import HonestEvalError, InputError, LeakError
from .evaluation import evaluate, evaluate_counts
from .findings import Finding
from .goals import MaxFlagged, MinPrecision, MinRecall, MinSpecificity
from .intervals import Estimate
from .metrics import Costs
from .planning import rows_needed
from .ranking import Curve, Ranking, Sweep, rank
from .report import Report
from .segments import Segments
from .study import Study
from .thresholds import Threshold, choose_threshold
from .verdict import Verdict

__version__ = "0.2.0"

__all__ = [
    "Audit",
    "Calibration",
    "Comparison",
    "ConfusionMatrix",
    "Costs",
    "Counts",
    "CrossValidation",
    "Curve",
    "Estimate",
    "Finding",
    "Fold",
    "HonestEvalError",
    "InputError",
    "LeakError",
    "MaxFlagged",
    "MinPrecision",
    "MinRecall",
    "MinSpecificity",
    "Ranking",
    "Report",
    "Segments",
    "Study",
    "Sweep",
    "Threshold",
    "Verdict",
    "baselines",
    "checks",
    "choose_threshold",
    "compare",
    "compare_results",
    "confusion_matrix",
    "count",
    "counts",
    "cross_validate",
    "evaluate",
    "evaluate_counts",
    "metrics",
    "rank",
    "rows_needed",
    "split",
]
