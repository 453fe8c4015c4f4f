"""The one path from checked rows to a verdict: `Predictions`, `Metric` and `assess`."""
