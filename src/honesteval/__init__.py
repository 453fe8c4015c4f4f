"""Does your classifier beat a trivial rule, and how sure can you be?

Start with `evaluate(y_true, y_pred)`, or with `Study` to fit and choose models.

Copyright (c) 2026 The honesteval authors. MIT licence: see LICENSE in this folder.
"""

from typing import TYPE_CHECKING

from . import _folders
from .costs import Costs
from .counts import ConfusionMatrix, Counts, confusion_matrix, count
from .errors import HonestEvalError, InputError, LeakError, MissingFolder
from .evaluation import evaluate, evaluate_counts
from .findings import Finding, Verdict
from .intervals import Estimate
from .report import Report
from .result import Selection

# What a report on labels does not need is loaded on first use, from these modules.
_NAMES_BY_HOME = {
    "baselines": ["baselines"],
    "checks": ["checks"],
    "metrics": ["metrics"],
    "split": ["split", "Folds", "Split"],
    "scores.calibration": ["Bin", "Calibration"],
    "scores.curves": ["Curve", "DecisionCurve", "Point", "Row", "Sweep"],
    "scores.gains": ["ConfidentRows", "Gain", "Gains", "MostConfident", "TopK"],
    "scores.goals": ["MaxFlagged", "MinPrecision", "MinRecall", "MinSpecificity"],
    "scores.prices": ["CostMatrix"],
    "scores.ranking": ["Ranking", "rank"],
    "scores.thresholds": ["Threshold", "choose_threshold"],
    "analyses.change": ["Change"],
    "analyses.comparing": ["compare"],
    "analyses.comparing_results": ["compare_results"],
    "analyses.comparison": ["Comparison", "ReleaseCheck"],
    "analyses.gate": ["Condition", "Gate"],
    "analyses.labelling": ["RowsToLabel"],
    "analyses.means": ["DatasetMean", "SeedMean", "over_datasets", "over_seeds"],
    "analyses.monitoring": ["Monitoring", "monitor"],
    "analyses.planning": ["Plan", "rows_needed"],
    "analyses.results_table": ["ResultsTable", "table"],
    "analyses.right_or_wrong": ["RightWrong", "evaluate_correct"],
    "analyses.row_changes": ["RowChanges"],
    "analyses.segment_differences": ["SegmentDifferences"],
    "analyses.segments": ["Segments"],
    "analyses.weak_spots": ["WeakSpots"],
    "analyses.wrong_rows": ["Errors", "WrongRow"],
    "multilabel.counts": ["LabelCounts"],
    "multilabel.evaluation": ["evaluate_multilabel"],
    "fitting.audit": ["Audit", "AuditedColumn"],
    "fitting.cross_validation": ["CrossValidation", "Fold", "cross_validate"],
    "fitting.models": ["FittedModel", "GivenThreshold"],
    "fitting.scoring": ["Scorer", "scorer"],
    "fitting.study": ["Study"],
    "formats.document": ["Document", "document"],
}

if TYPE_CHECKING:
    from . import baselines, checks, metrics, split
    from .analyses.change import Change
    from .analyses.comparing import compare
    from .analyses.comparing_results import compare_results
    from .analyses.comparison import Comparison, ReleaseCheck
    from .analyses.gate import Condition, Gate
    from .analyses.labelling import RowsToLabel
    from .analyses.means import DatasetMean, SeedMean, over_datasets, over_seeds
    from .analyses.monitoring import Monitoring, monitor
    from .analyses.planning import Plan, rows_needed
    from .analyses.results_table import ResultsTable, table
    from .analyses.right_or_wrong import RightWrong, evaluate_correct
    from .analyses.row_changes import RowChanges
    from .analyses.segment_differences import SegmentDifferences
    from .analyses.segments import Segments
    from .analyses.weak_spots import WeakSpots
    from .analyses.wrong_rows import Errors, WrongRow
    from .fitting.audit import Audit, AuditedColumn
    from .fitting.cross_validation import CrossValidation, Fold, cross_validate
    from .fitting.models import FittedModel, GivenThreshold
    from .fitting.scoring import Scorer, scorer
    from .fitting.study import Study
    from .formats.document import Document, document
    from .multilabel.counts import LabelCounts
    from .multilabel.evaluation import evaluate_multilabel
    from .scores.calibration import Bin, Calibration
    from .scores.curves import Curve, DecisionCurve, Point, Row, Sweep
    from .scores.gains import ConfidentRows, Gain, Gains, MostConfident, TopK
    from .scores.goals import MaxFlagged, MinPrecision, MinRecall, MinSpecificity
    from .scores.prices import CostMatrix
    from .scores.ranking import Ranking, rank
    from .scores.thresholds import Threshold, choose_threshold
    from .split import Folds, Split
else:
    __getattr__ = _folders.from_folders(
        __name__, {name: home for home, names in _NAMES_BY_HOME.items() for name in names}
    )

    def __dir__() -> list[str]:
        # `help` fetches every name listed here, so those of a missing folder are left out.
        homes = (home for home in _NAMES_BY_HOME if _folders.has_folder(home.partition(".")[0]))
        later = (name for home in homes for name in _NAMES_BY_HOME[home])
        return sorted({*globals(), *later} - {"TYPE_CHECKING"})


__version__ = "0.4.0"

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
    "Errors",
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
    "MissingFolder",
    "Monitoring",
    "MostConfident",
    "Plan",
    "Point",
    "Ranking",
    "ReleaseCheck",
    "Report",
    "ResultsTable",
    "RightWrong",
    "Row",
    "RowChanges",
    "RowsToLabel",
    "Scorer",
    "SeedMean",
    "SegmentDifferences",
    "Segments",
    "Selection",
    "Split",
    "Study",
    "Sweep",
    "Threshold",
    "TopK",
    "Verdict",
    "WeakSpots",
    "WrongRow",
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
    "monitor",
    "over_datasets",
    "over_seeds",
    "rank",
    "rows_needed",
    "scorer",
    "split",
    "table",
]
