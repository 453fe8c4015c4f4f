"""The metrics, one file for each family. Each knows its value and its influence values."""
