"""Split rows for honest testing: stratified, by group, or by time.

A seed gives the same split on every Python version and in every release.
"""

from .parts import Folds, Split
from .splitting import by_time, holdout, kfold, take, time_folds

__all__ = ["Folds", "Split", "by_time", "holdout", "kfold", "take", "time_folds"]
