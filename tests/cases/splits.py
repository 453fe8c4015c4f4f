"""The parts of a split."""


def parts_of(made):
    return made.train, made.validation, made.test


def assert_partition(parts, rows):
    assert sorted(row for part in parts for row in part) == list(range(rows))
    assert all(part == sorted(part) for part in parts)
