"""Scores: ranking, curves, thresholds, calibration, gains, and prices for each row or pair."""
