"""Seeded rows with weights, scores and answers."""

from random import Random

from support import scored_rows


def sample(seed, rows=90):
    rng = Random(seed)
    y, scores = scored_rows(seed, rows, digits=1 + seed % 3, shift=(0.4, 1.2)[seed % 2])
    pets = [rng.choice("aaabbc") for _ in y]
    return {
        "y": y,
        "scores": scores,
        "rival": [score + rng.gauss(0, 0.3) for score in scores],
        "pets": pets,
        "said": [pet if rng.random() < 0.7 else rng.choice("abc") for pet in pets],
        "weights": [rng.lognormvariate(0, 1) for _ in y],
    }
