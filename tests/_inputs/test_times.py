from datetime import date, datetime, timedelta, timezone, tzinfo

import pytest

from honesteval import split


class Autumn(tzinfo):
    def utcoffset(self, time):
        return timedelta(hours=-4 - time.fold)


def test_a_repeated_hour_and_the_last_year():
    hour = [datetime(2024, 11, 3, 1, minute, tzinfo=Autumn()) for minute in (0, 15, 30, 45)]
    assert split.by_time(hour + [t.replace(fold=1) for t in hour], test=0.5).test == [4, 5, 6, 7]
    last = datetime(9999, 12, 31, 23, tzinfo=timezone(timedelta(hours=-5)))
    assert split.by_time([last, "9999-12-31T23:59Z"], test=0.5).test == [0]


@pytest.mark.parametrize(
    "early, late",
    [
        (9.5, 10),
        (date(2024, 1, 1), datetime(2024, 1, 1, 0, 1)),
        ("2024-01-01T09:00", "2024-01-01 10:00"),
        ("2024-01-01T12:00+05:30", "2024-01-01T07:00Z"),
        ("2024-01-01T00:00:00.0000001", "2024-01-01T00:00:00.0000002"),
        ("20231231", "2024-01"),
    ],
)
def test_kinds_of_time(early, late):
    assert split.by_time([late, early], test=0.5).test == [0]
