"""Seven ways to fool yourself, each beside its honest version. Standard library only."""

from random import Random
from textwrap import fill

import honesteval as he
from honesteval import split

draw = Random(0).random


def coins(rows, chance=0.5):
    return [int(draw() < chance) for _ in range(rows)]


def show(title, flattering, honest):
    print(title)
    for name, text in (("  flattering: ", flattering), ("  honest:     ", honest)):
        print(fill(str(text), 79, initial_indent=name, subsequent_indent=" " * len(name)))
    print()


def accuracy_paradox():
    report = he.evaluate([1] * 100 + [0] * 9900, [0] * 10_000)
    show("1. The accuracy paradox", f"accuracy {report['accuracy']}", report.verdict)


class Memoriser:
    def fit(self, X, y):
        self.answers = dict(zip(X, y))
        return self

    def predict(self, X):
        return [self.answers.get(row, 0) for row in X]


def memoriser():
    ids, y = range(1000), coins(1000)
    seen = he.evaluate(y, Memoriser().fit(ids, y).predict(ids))
    study = he.Study(ids, y)
    study.add("memoriser", Memoriser())
    report = study.test()
    show(
        "2. The memoriser, on coin tosses",
        f"accuracy on its training rows {seen['accuracy']}",
        f"accuracy on test rows {report['accuracy']}. {warning(report, 'overfit')}",
    )


def sorted_export():
    y = [1] * 50 + [0] * 950
    tail, stratified = y[800:], split.take(y, split.holdout(y).test)
    on_tail, on_sample = (he.evaluate(part, [0] * len(part)) for part in (tail, stratified))
    show(
        "3. The tail of a sorted export, and a model that never flags",
        f"the last fifth holds {sum(tail)} positives; accuracy {on_tail['accuracy']}",
        f"a stratified fifth holds {sum(stratified)}; recall {on_sample['recall']}",
    )


def threshold_tuned_on_test():
    tuned = fresh = he.Counts(tp=0, fp=0, fn=0, tn=0)
    y = [1] * 10 + [0] * 50
    for _ in range(100):
        first, second = ([draw() + 0.2 * label for label in y] for _ in range(2))
        threshold = he.choose_threshold(y, first, "balanced_accuracy")
        tuned += threshold.counts
        fresh += he.count(y, threshold.apply(second))
    try:
        he.evaluate(y, scores=first, threshold=threshold)
    except he.LeakError as error:
        refusal = f"LeakError: {error}"
    flattering, honest = (
        f"balanced accuracy {he.metrics.balanced_accuracy(counts):.3f} from {counts}"
        for counts in (tuned, fresh)
    )
    show(
        "4. A threshold tuned on the test rows, summed over 100 small tests",
        f"on the rows that chose it, {flattering}",
        f"on new rows, {honest}. The flattering way is refused. {refusal}",
    )


def best_features(X, y, wanted=25):
    agreement = [sum(cell == label for cell, label in zip(column, y)) for column in zip(*X)]
    return sorted(range(len(agreement)), key=agreement.__getitem__)[-wanted:]


class Vote:
    """The majority of the best features. Unless given them, it picks them in `fit`."""

    def __init__(self, features=None):
        self.features = features

    def fit(self, X, y):
        self.features = self.features or best_features(X, y)
        return self

    def predict(self, X):
        return [int(2 * sum(row[f] for f in self.features) > len(self.features)) for row in X]


def features_selected_first():
    X, y = [coins(2000) for _ in range(100)], coins(100)
    leaky = he.cross_validate(Vote(best_features(X, y)), X, y)
    honest = he.cross_validate(Vote(), X, y)
    show(
        "5. Features selected before splitting, on pure noise",
        f"selected on all rows, accuracy {leaky['accuracy']}",
        f"selected inside each fold, accuracy {honest['accuracy']}. {honest.verdict}",
    )


def warning(result, code):
    return next(finding for finding in result.findings if finding.code == code)


def leaky_column():
    y = coins(1000, 0.2)
    X = [{"spend": draw() + 0.3 * left, "closing fee": left * 25} for left in y]
    leaky = he.cross_validate(he.baselines.OneRule(), X, y)
    honest = he.cross_validate(he.baselines.OneRule(), [{"spend": row["spend"]} for row in X], y)
    show(
        "6. A column that is filled in only once a customer has left",
        f"with it, ROC AUC {leaky['roc_auc']}. {warning(leaky, 'leaky-column')}",
        f"without it, ROC AUC {honest['roc_auc']}",
    )


def oversampled(X, y):
    rows = [*range(len(y)), *[row for row, label in enumerate(y) if label] * 7]
    return split.take(X, rows), split.take(y, rows)


class Nearest:
    def __init__(self, prepare=lambda X, y: (X, y)):
        self.prepare = prepare

    def fit(self, X, y):
        self.known = list(zip(*self.prepare(X, y)))

    def predict(self, X):
        return [min(self.known, key=lambda row: abs(row[0] - x))[1] for x in X]


def oversampled_first():
    y = coins(300, 0.1)
    X = [draw() + 0.3 * label for label in y]
    leaky = he.cross_validate(Nearest(), *oversampled(X, y))
    honest = he.cross_validate(Nearest(oversampled), X, y)
    show(
        "7. The rare class copied before splitting",
        f"copied first, recall {leaky['recall']}. {warning(leaky, 'duplicates')}",
        f"copied inside each fold, recall {honest['recall']}",
    )


if __name__ == "__main__":
    accuracy_paradox()
    memoriser()
    sorted_export()
    threshold_tuned_on_test()
    features_selected_first()
    leaky_column()
    oversampled_first()
