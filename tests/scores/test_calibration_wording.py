import pytest
from cases.probabilities import drawn
from support import flat

import honesteval as he


@pytest.mark.parametrize(
    "distort, words",
    [
        (lambda p: p, "do not show the scores to be miscalibrated"),
        (lambda p: p**0.4, "too high"),
        (lambda p: p**2.5, "too low"),
        (lambda p: p**3 / (p**3 + (1 - p) ** 3), "too extreme"),
        (lambda p: 0.4 + p / 5, "too timid"),
    ],
)
def test_the_first_sentence_says_which_way(distort, words):
    found = he.rank(*drawn(3000, distort)).calibration()
    assert words in flat(found) and found.is_miscalibrated == words.startswith("too")
    assert [b.rows for b in found.bins] == [300] * 10
