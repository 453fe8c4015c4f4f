"""Split rows for honest testing: stratified, by group, or by time.

A seed gives the same split on every Python version and in every release. The one exception
is a `holdout` with groups, which differs up to release 0.3.0.
"""

from .parts import Folds, Split
from .splitting import by_time, holdout, kfold, take, time_folds

__all__ = ["Folds", "Split", "by_time", "holdout", "kfold", "take", "time_folds"]
