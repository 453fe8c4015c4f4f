"""One result of every kind, and a reader of their pages."""

from html.parser import HTMLParser

import pytest
from support import COSTS, Echo, Rule, scored_rows

import honesteval as he
from honesteval import split

Y, X = scored_rows(0)
RUNS = [X[: 200 - mixed] + X[:mixed] for mixed in (0, 20, 60, 100)]
MARKUP = "<b>a|b</b>"


def every_result(name, positive):
    y = [positive if label else "other" for label in Y]
    three = [(positive, "b", "c")[row % 3] for row in range(60)]
    ranking = he.rank(y, X, positive=positive)
    study = he.Study(X, y, positive=positive, costs=COSTS)
    study.add(name, Echo(positive))
    scores = {name: X, "other": X[::-1]}
    runs = [he.evaluate(y, scores=x, threshold=0.5, positive=positive, name=name) for x in RUNS]
    seeds, weaker = he.over_seeds(runs[:2], name=name), he.over_seeds(runs[2:], name="other")
    tags = [[tag for tag in (positive, "b") if row % (2 + (tag == "b"))] for row in range(60)]
    cut = he.compare(y, scores=scores, thresholds=dict.fromkeys(scores, 0.5), positive=positive)
    return {
        "report": study.test(),
        "many classes": he.evaluate(three, three[1:] + three[:1], name=name),
        "matrix": he.confusion_matrix(three, three),
        "split": split.holdout(y),
        "folds": split.kfold(y),
        "rows to label": split.to_label(y, 20),
        "ranking": ranking,
        "sweep": ranking.sweep(costs=COSTS),
        "roc": ranking.roc_curve(),
        "pr": ranking.pr_curve(),
        "threshold": he.choose_threshold(y, X, COSTS, positive=positive),
        "comparison": he.compare(y, scores=scores, positive=positive),
        "cut comparison": cut,
        "changes": cut.changes(),
        "comparison by segment": cut.by([(name, "b", None)[row % 3] for row in range(200)]),
        "cv": he.cross_validate(Echo(positive), X, y, positive=positive, costs=COSTS),
        "cv of many": he.cross_validate(Rule(str), three, three),
        "leaderboard": study,
        "audit": he.Study([{name: x} for x in X], y, positive=positive).audit(),
        "calibration": ranking.calibration(),
        "gains": ranking.gains(),
        "decision curve": ranking.decision_curve(),
        "selection": study.test().select("ppv", "lr_positive"),
        "segments": study.test().by([(name, "b", None)[row % 3] for row in range(200)]),
        "weak spots": runs[0].weak_spots({name: [name if x > 0.5 else None for x in X]}),
        "errors": runs[0].errors(),
        "five models": he.compare(Y, scores={**scores, **dict.fromkeys("abc", X)}),
        "weighted": he.evaluate(Y, scores=X, weights=X, prevalence=0.01, costs=COSTS, name=name),
        "multilabel": he.evaluate_multilabel(tags, tags[:40] + tags[41:] + tags[:1], name=name),
        "right or wrong": he.evaluate_correct(Y, chance=0.1, name=name),
        "change": runs[3].since(runs[0]),
        "monitoring": he.monitor(runs[0], {name: runs[1], "other": runs[3]}),
        "most confident": runs[0].most_confident(),
        "seeds": seeds,
        "data sets": he.over_datasets({name: seeds, "other": weaker}, name=name),
        "table": he.table({name: seeds, "other": weaker}),
        "comparison of means": he.compare_results({name: seeds, "other": weaker}),
    }


PLAIN, MARKED = every_result("mine", "yes"), every_result(MARKUP, MARKUP)
each_result = pytest.mark.parametrize("kind", PLAIN)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += f" {data} "
