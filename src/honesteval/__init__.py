"""Does your classifier beat a trivial rule, and how sure can you be?

Start with `evaluate(y_true, y_pred)`, or with `Study` to fit and choose models.

Copyright (c) 2026 The honesteval authors. MIT licence: see LICENSE in this folder.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from . import counts, metrics
from .benchmarks import evaluate_correct, evaluate_multilabel
from .calibration import Bin, Calibration
from .costs import CostMatrix, Costs
from .counts import ConfusionMatrix, Counts, LabelCounts, RightWrong, confusion_matrix, count
from .document import Document, document
from .errors import HonestEvalError, InputError, LeakError
from .evaluation import evaluate, evaluate_counts
from .findings import Finding
from .goals import MaxFlagged, MinPrecision, MinRecall, MinSpecificity
from .intervals import Estimate, TopK
from .ranking import Curve, Gains, Ranking, Sweep, rank
from .ranking.curves import Point, Row
from .ranking.decision_curve import DecisionCurve
from .ranking.gains import Gain
from .ranking.most_confident import ConfidentRows, MostConfident
from .report import Report
from .report.change import Change
from .report.gate import Condition, Gate
from .segments import Segments
from .selection import Selection
from .thresholds import Threshold, choose_threshold
from .verdict import Plan, ReleaseCheck, Verdict

# What splits, fits, compares, plans or averages loads on first use, as no report needs it.
_LATER = {
    "audit": ["Audit", "AuditedColumn"],
    "baselines": [],
    "checks": [],
    "comparison": ["Comparison", "compare", "compare_results"],
    "crossval": ["CrossValidation", "Fold", "cross_validate"],
    "means": ["DatasetMean", "ResultsTable", "SeedMean", "over_datasets", "over_seeds", "table"],
    "planning": ["rows_needed"],
    "scoring": ["Scorer", "scorer"],
    "split": ["Folds", "Split"],
    "study": ["FittedModel", "GivenThreshold", "Study"],
}

if TYPE_CHECKING:
    from . import baselines, checks, split
    from .audit import Audit, AuditedColumn
    from .comparison import Comparison, compare, compare_results
    from .crossval import CrossValidation, Fold, cross_validate
    from .means import DatasetMean, ResultsTable, SeedMean, over_datasets, over_seeds, table
    from .planning import rows_needed
    from .scoring import Scorer, scorer
    from .split import Folds, Split
    from .study import FittedModel, GivenThreshold, Study
else:

    def __getattr__(name: str) -> object:
        for home, names in _LATER.items():
            if name in (home, *names):
                module = _import_module(f".{home}", __name__)
                # Not kept, or a mock that was in place at first use would stay for good.
                return module if name == home else getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, *_LATER} - {"TYPE_CHECKING"})


__version__ = "0.3.0"

__all__ = [
    "Audit",
    "AuditedColumn",
    "Bin",
    "Calibration",
    "Change",
    "Comparison",
    "Condition",
    "ConfidentRows",
    "ConfusionMatrix",
    "CostMatrix",
    "Costs",
    "Counts",
    "CrossValidation",
    "Curve",
    "DatasetMean",
    "DecisionCurve",
    "Document",
    "Estimate",
    "Finding",
    "FittedModel",
    "Fold",
    "Folds",
    "Gain",
    "Gains",
    "Gate",
    "GivenThreshold",
    "HonestEvalError",
    "InputError",
    "LabelCounts",
    "LeakError",
    "MaxFlagged",
    "MinPrecision",
    "MinRecall",
    "MinSpecificity",
    "MostConfident",
    "Plan",
    "Point",
    "Ranking",
    "ReleaseCheck",
    "Report",
    "ResultsTable",
    "RightWrong",
    "Row",
    "Scorer",
    "SeedMean",
    "Segments",
    "Selection",
    "Split",
    "Study",
    "Sweep",
    "Threshold",
    "TopK",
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
    "document",
    "evaluate",
    "evaluate_correct",
    "evaluate_counts",
    "evaluate_multilabel",
    "metrics",
    "over_datasets",
    "over_seeds",
    "rank",
    "rows_needed",
    "scorer",
    "split",
    "table",
]
