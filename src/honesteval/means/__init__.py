"""A paper's results: means over seeds and data sets, and the table that sets them side by side."""

from .averaging import over_datasets, over_seeds
from .result import DatasetMean, SeedMean
from .results_table import ResultsTable, table

__all__ = ["DatasetMean", "ResultsTable", "SeedMean", "over_datasets", "over_seeds", "table"]
