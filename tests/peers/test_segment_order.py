import pandas as pd

import honesteval as he


def test_segments_follow_a_declared_order():
    report = he.evaluate([1, 0] * 4, [1, 0] * 4)
    months = pd.Categorical([1, 12, None, 10] * 2, categories=[10, 11, 12, 1], ordered=True)
    assert list(report.by(months)) == list(report.by(pd.Series(months))) == [10, 12, 1, None]
    assert list(report.by(months.as_unordered())) == [1, 10, 12, None]
