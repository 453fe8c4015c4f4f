import honesteval as he


def test_a_large_matrix_shows_its_commonest_errors():
    labels = [f"c{n:02}" for n in range(14)]
    errors = {(label, labels[n - 1]): n + 1 for n, label in enumerate(labels)}
    matrix = he.ConfusionMatrix({**{(label, label): 100 for label in labels}, **errors})
    printed = " ".join(str(matrix).split())
    assert printed.startswith("Confusion matrix: 1,505 rows, 14 classes 1,400/1,505 rows are right")
    assert printed.endswith(" ".join(f"c{n:02} c{n - 1:02} {n + 1}" for n in range(13, 3, -1)))
    chart = matrix.to_html().split("<svg")[1]
    assert "12 worst classes. 1,400/1,505 rows" in chart
    assert [label for label in labels if label not in chart] == ["c00", "c01"]
