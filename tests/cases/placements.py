"""ROC AUC by every pair of rows."""

from statistics import mean


def placements(y, scores):
    """Each positive's and each negative's share of pairs in the right order."""
    positives, negatives = ([s for s, label in zip(scores, y) if label == c] for c in (1, 0))
    wins = [[(p > n) + (p == n) / 2 for n in negatives] for p in positives]
    return list(map(mean, wins)), list(map(mean, zip(*wins)))
