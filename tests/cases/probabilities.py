"""Probabilities of two classes and of three, small enough to work by hand."""

from random import Random

# Scores of 0.2 and 0.8, where the real shares are 0.1 and 0.5.
COARSE_Y, COARSE_SCORES = [1] * 10 + [0] * 90 + [1, 0] * 50, [0.2] * 100 + [0.8] * 100


def drawn(rows, distort=lambda p: p, seed=0):
    rng = Random(seed)
    chances = [rng.uniform(0.02, 0.98) for _ in range(rows)]
    return [int(rng.random() < p) for p in chances], list(map(distort, chances))


TRUTH = list("aabbcc")
TABLE = [[0.6, 0.3, 0.1], [0.4, 0.4, 0.2], [0.4, 0.4, 0.2], [0.1, 0.8, 0.1], [0.5, 0.3, 0.2]]
TABLE += [[0.2, 0.1, 0.7]]
