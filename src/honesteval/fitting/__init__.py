"""Studies, cross-validation, the scorer, the ledger and the leak checks."""
