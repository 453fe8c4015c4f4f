"""A headline is read alone, so it must say what the figures under it say."""

from html import escape
from random import Random

import pytest
from pytest import approx
from support import Echo, counts, flat

import honesteval as he
from honesteval._figures import amount, ratio, tally
from honesteval.formats.plain_words import in_whole_cases, money

NAMES = "stay", "churn", "move"


def assert_opens_with(report, phrases):
    """The page up to its first table."""
    opening = report.to_html().partition("<table")[0].replace("&#x27;", "'")
    assert [phrase for phrase in phrases if escape(phrase, quote=False) not in opening] == []


def draw(seed):
    """Rows and settings of a random kind, with each row's price for each (true, given) pair."""
    rng, rows = Random(seed), 120
    labels = NAMES[: rng.choice([2, 2, 3])]
    shares, skill = [rng.uniform(1, 5) for _ in labels], rng.choice([0, 0.5, 0.9])
    y = [*labels, *rng.choices(labels, shares, k=rows - len(labels))]
    answers = [*labels, None] if rng.random() < 0.3 else labels
    said = [true if rng.random() < skill else rng.choice(answers) for true in y]
    settings = {
        "labels": labels,
        "invalid": "wrong",
        "positive": "churn" if len(labels) == 2 else None,
    }
    if rng.random() < 0.4:
        settings["weights"] = [rng.choice([1, 2, 20]) for _ in y]
    if rng.random() < 0.3:
        settings["groups"] = [row // 3 for row in range(rows)]
    if len(labels) == 2 and rng.random() < 0.3:
        settings["prevalence"] = rng.choice([0.02, 0.6])
    dear, form = [rng.choice([0.2, 7])] * rows, rng.choice(["none", "matrix", "two", "column"])
    if form == "none":
        dear = [1] * rows
    elif form == "matrix" or len(labels) > 2:
        prices = {("churn", given): dear[0] for given in labels if given != "churn"}
        settings["costs"] = he.CostMatrix(prices, other=1)
    elif form == "two":
        settings["costs"] = he.Costs(fn=dear[0], fp=1)
    else:
        dear = [rng.choice([0, 0.5, 30]) for _ in y]
        settings["costs"] = he.Costs(fn=dear, fp=1)
    return y, said, settings, dear


def weights_of(y, settings):
    weights = settings.get("weights", [1] * len(y))
    if share := settings.get("prevalence"):
        now = sum(w for w, true in zip(weights, y) if true == "churn") / sum(weights)
        factors = {"churn": share / now, "stay": (1 - share) / (1 - now)}
        weights = [w * factors[true] for w, true in zip(weights, y)]
    return weights


def rule_losses(y, settings, dear):
    """Each trivial rule's loss, row by row."""
    weights, is_binary = weights_of(y, settings), bool(settings["positive"])
    rules = {f"always answer {label!r}": [label] * len(y) for label in settings["labels"]}
    if is_binary:
        rules = dict(zip(("flag no case", "flag every case"), rules.values()))
    if getattr(settings.get("costs"), "is_by_row", False):
        share = sum(w for w, true in zip(weights, y) if true == "churn") / sum(weights)
        rules["flag cases by their prices alone"] = [NAMES[share * p > 1 - share] for p in dear]
    prices = [w * (p if true == "churn" else 1) for w, p, true in zip(weights, dear, y)]
    return {
        name: sum(price for price, true, given in zip(prices, y, answers) if true != given)
        for name, answers in rules.items()
    }


def verdict_phrases(report, invalid):
    table, rows = report.counts, report.counts.rows
    if isinstance(table, he.Counts):
        said = f"it catches {rows.tp} of {rows.positives} positives, with {rows.fp} false alarm"
        names = "recall is {} and precision {}", "recall", "precision"
    else:
        right = sum(rows.one_vs_rest(label).tp for label in rows.labels)
        said, names = f"it gets {right} of {rows.total} rows right", ("accuracy is {}", "accuracy")
    if table.is_weighted:
        figures = names[0].format(*(ratio(report[name].value) for name in names[1:]))
        said = f"{figures} (in rows, {said}"
    yield said[1:]  # it may open the sentence
    yield "That beats guessing" if report.verdict.has_skill else "uessing "
    yield from ["It beats every trivial rule"] if report.verdict else []
    yield from [f"{invalid} invalid answer"] if invalid else []


def lead_phrases(report):
    verdict, table = report.verdict, report.counts
    if verdict.has_skill:
        claim = "cost less" if report.costs else "make fewer errors"
        yield f"{'and is' if verdict else 'but is not'} shown to {claim}"
    else:
        yield "do not show that the model does better than guessing"
    if not isinstance(table, he.Counts):
        yield f"it gets {round(1000 * report['accuracy'].value):,} right"
        recalls = {label: scores["recall"].value for label, scores in report.per_class.items()}
        yield f"It does worst on {min(recalls, key=recalls.get)!r}"
        return
    positives = round(1000 * table.positives / table.total)
    yield f"{positives} are 'churn'"
    yield f"of the {1000 - positives} that are 'stay'"
    if 0 < (caught := round(positives * report["recall"].value)) < positives:
        yield f"It catches {caught} of them and misses {positives - caught}."


@pytest.mark.parametrize("seed", range(60))
def test_the_opening_agrees_with_the_table(seed):
    y, said, settings, dear = draw(seed)
    report, losses = he.evaluate(y, said, **settings), rule_losses(y, settings, dear)
    best, weight = min(losses, key=losses.get), sum(weights_of(y, settings))
    phrases = [*verdict_phrases(report, said.count(None)), *lead_phrases(report)]
    is_amount = report.costs or report.counts.is_weighted
    phrases.append(f"against {(amount if is_amount else tally)(losses[best])}")
    if share := settings.get("prevalence"):
        phrases.append(f"a prevalence of {share:.0%}, recall is")
    if report.costs:
        saving = report["saving"]
        assert saving.value == approx(losses[best] / weight - report["cost"].value)
        ends = sorted((saving.low, saving.high), key=abs)
        low, high = (money(abs(end)) for end in ends)
        phrases += [
            f"{'loses' if saving.value < 0 else 'saves'} {money(abs(saving.value))} per",
            f"which is to {best}. That is {money(abs(saving.value) * report.counts.total)} over",
            f"a loss of {money(-saving.low)} and a saving of {money(saving.high)} per"
            if saving.low < 0 < saving.high
            else f"a {'saving' if saving.high > 0 else 'loss'} of {low} to {high} per",
        ]
    for shown in (report, he.Report.from_dict(report.to_dict())):
        assert_opens_with(shown, phrases)
    assert ("cheapest trivial rule" in report.to_html()) == bool(report.costs)


def test_folds_studies_and_segments_open_in_the_same_way():
    rng = Random(0)
    p = [rng.random() for _ in range(400)]
    y = [NAMES[rng.random() < chance] for chance in p]
    settings = {"positive": "churn", "costs": he.Costs(fn=3, fp=2), "weights": [1, 3] * 200}
    study = he.Study(p, y, **settings)
    study.add("echo", Echo("churn"))
    cv = he.cross_validate(Echo("churn"), p, y, **settings)
    for result in (cv, study.test(), cv.by([row % 3 for row in range(400)])[0]):
        saved = f"saves {money(result['saving'].value)} per unit of weight"
        assert_opens_with(result, [*verdict_phrases(result, 0), *lead_phrases(result), saved])


def test_the_weighted_figure_comes_first():
    y, said = [1] * 105 + [0] * 595, [1] * 100 + [0] * 600
    report = he.evaluate(y, said, weights=[1] * 100 + [20] * 5 + [1] * 100 + [20] * 495)
    assert "By weight, recall is 0.500 and precision 1.000 (in rows, it catches 100 of 105" in flat(
        report.verdict
    )


def test_money_by_hand():
    # Flagging nobody costs 1,000. The model costs 20 x 10 + 40, and so saves 760.
    report = he.evaluate_counts(counts(80, 40, 20, 9860), costs=he.Costs(fn=10, fp=1))
    assert_opens_with(report, ["saves 0.076 per case", "flag no case. That is 760 over the 10,000"])
    assert money(0.0000123) == "0.0000123"


def test_a_saving_on_twenty_rows_could_be_luck():
    # Flagging everybody costs 18, and the model's two false alarms cost 2.
    report = he.evaluate_counts(counts(2, 2, 0, 16), costs=he.Costs(fn=10, fp=1))
    assert_opens_with(report, ["That is 16 over the 20 cases", "So the saving could be luck."])
    larger = he.evaluate_counts(counts(200, 200, 0, 1600), costs=he.Costs(fn=10, fp=1))
    assert "could be luck" not in larger.to_html()


def test_a_best_rule_that_the_table_lacks_is_named():
    table, named = counts(50, 2, 20, 28), "The best trivial rule on these rows is to flag no case."
    assert named in str(he.evaluate_counts(table, costs=he.Costs(fn=1, fp=10)).verdict)
    assert "on these rows is to" not in str(he.evaluate_counts(table).verdict)


def test_totals_name_their_classes():
    y, said = ["churn", "stay"] * 50, ["churn"] * 30 + ["stay"] * 70
    ranking = he.rank(y, [answer == "churn" for answer in said], positive="churn")
    for table in (he.confusion_matrix(y, said), ranking):
        report = he.evaluate_counts(table, positive="churn")
        assert_opens_with(report, ["500 are 'churn'", "the 500 that are 'stay'"])


def test_rounding_hides_no_error():
    assert in_whole_cases(9999, 1, 1000) == ("nearly all", "fewer than 1")
    assert in_whole_cases(1, 9999, 1000) == ("fewer than 1", "nearly all")
    assert in_whole_cases(7, 0, 1000) == ("1,000", "0")


def test_a_page_opens_without_advice_on_arguments():
    y = list("abc") * 20
    report = he.evaluate(y, ["N/A", *y[1:]], groups=[row % 3 for row in range(60)])
    opening, _, rest = report.to_html().partition("<table")
    assert "Warning (stray-labels)" in opening and "no model could rule out luck" in opening
    for advice in ("labels=", "groups="):
        assert advice not in opening and advice in rest and advice in flat(report)


def test_benchmarks_put_the_weighted_figure_first_too():
    weights = [1] * 9 + [9]
    marks = he.evaluate_correct([1] * 9 + [0], weights=weights, chance=0.25)
    assert_opens_with(marks, ["accuracy is 0.500 (in rows, it gets 9 of 10", "500 right and 500"])
    y = [{"a"}, {"b"}] * 5
    labels = he.evaluate_multilabel(y, [*y[:9], set()], weights=weights)
    assert_opens_with(labels, ["recall is 0.500 and micro precision 1.000 (in rows, it finds 9 of"])
