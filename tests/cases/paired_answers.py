"""Two models' answers, with a known count of each joint outcome."""

# Positives that both, only a, only b and neither got right; then negatives.
CELLS = [20, 9, 2, 4, 50, 7, 3, 5]
OUTCOMES = [(1, 1, 1), (1, 1, 0), (1, 0, 1), (1, 0, 0), (0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1)]
PAIRED_Y, A, B = zip(*(outcome for outcome, rows in zip(OUTCOMES, CELLS) for _ in range(rows)))
