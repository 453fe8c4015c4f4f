from support import Echo, Memoriser, Rule, codes, flat, scored_rows

import honesteval as he

Y, X = scored_rows(0, 600)


def test_duplicates():
    Y, X = scored_rows(0)
    assert "duplicates" not in codes(he.cross_validate(Echo, X, Y))
    halves = [(range(200), range(200, 210)), (range(200, 210), range(200))]
    cv = he.cross_validate(Echo, X + X[:3] + [0.5] * 7, Y + Y[:10], folds=halves)
    assert "6/210 test rows" in flat(cv)


def test_copies_that_flatter_and_copies_that_do_not():
    rare = [row for row in range(600) if Y[row]]
    rows = [*range(600), *rare * 7]
    oversampled = he.cross_validate(Memoriser(), [X[row] for row in rows], [Y[row] for row in rows])
    assert codes(oversampled)["duplicates"] == "warning" and "other rows" in flat(oversampled)
    coarse = he.cross_validate(Echo(), [round(x, 2) for x in X], Y)
    assert codes(coarse)["duplicates"] == "note"


def summing():
    return Rule(lambda row: int(sum(row) > 0))


def test_rows_that_repeat_of_themselves_get_a_note():
    # Most negatives are all zeros and easy; each other row is unique, and hard.
    rows = [[0, 0]] * 300 + [[x, 1] for x in X]
    for zeros in ([0] * 300, [1] * 3 + [0] * 297):
        assert codes(he.cross_validate(summing(), rows, zeros + Y))["duplicates"] == "note"
    copies = [[x, 1] for x, y in zip(X, Y) if y] * 7
    oversampled = he.cross_validate(summing(), rows + copies, [0] * 300 + Y + [1] * len(copies))
    assert codes(oversampled)["duplicates"] == "warning"


def test_one_mixed_row_among_many_that_repeat_by_chance():
    rows = [[0, 0]] * 60 + [[-n, 0] for n in range(1, 151)] * 2 + [[x, 1] for x in X]
    found = he.cross_validate(summing(), rows, [1] + [0] * 359 + Y)
    assert codes(found)["duplicates"] == "note"
