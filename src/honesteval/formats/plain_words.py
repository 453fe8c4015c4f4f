"""A report for someone who will decide on the model, and has not seen the code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from math import fsum, isnan
from typing import Any

from .._assessment.assess import Assessment, describe_invalid
from .._assessment.task import holds_one_class, weighting
from .._figures import amount, counted, percent, tally
from .._inputs.arguments import quote
from .._inputs.labels import Label
from .._text import Block, Paragraph
from ..counts import ConfusionCounts, ConfusionMatrix, Counts, per_class, rows_right
from ..findings import in_other_words, only_warnings
from ..metrics import RECALL
from ..report import warnings_on_champion

_MOST_CASES = 10**12

# What each warning means, without advice on what to call.
_MEANINGS = {
    "accuracy-paradox": "Accuracy looks high, but always giving the commonest answer does as well.",
    "always-fires": "The model flags every case.",
    "duplicates": "Some test cases copy ones that the model learnt from, which flatters it.",
    "goal-missed": "Too few cases were checked to promise the limit that was set for the model.",
    "hard-labels": "The scores are only yes or no, so they cannot put the cases in order.",
    "leaky-column": "One input almost gives the answer away, and may be unknown in real use.",
    "neighbouring-rows": "The model learnt from close neighbours of test cases, which flatters it.",
    "never-fires": "The model flags no case at all.",
    "odd-labels": "Some true labels do not look like classes, so the figures may be wrong.",
    "one-class": "Every test case is of one class, so only accuracy means anything here.",
    "one-class-folds": "Some folds hold one class only, which flatters average precision.",
    "overfit": "The model does much better on the cases that it learnt from than on new ones.",
    "prefitted": "Part of the model may have seen the test cases, which would flatter it.",
    "reused-rows": "The test cases were used before, so the figures may be too good.",
    "revealing-prices": "The prices give the true class away, and the answers use them.",
    "reversed-scores": "The scores run backwards: positive cases get the lower ones.",
    "scores-disagree": "The scores do not match the answers, so some figures may be wrong.",
    "stray-labels": "Some of the model's answers are no real class, which pulls averages down.",
    "synthetic-rows": "Some cases look made up from other cases, which flatters the model.",
    "underfit": "Even on cases that it learnt from, the model is not shown to beat guessing.",
    "unrepresentative-labels": (
        "The labelled cases do not look like a random sample, so the figures may be biased."
    ),
    "verification-bias": "It seems that only flagged cases were checked, so misses go uncounted.",
}


def meaning_of(code: str) -> str:
    return _MEANINGS.get(code, "")


def plain_warning(paragraph: Paragraph) -> str:
    """The paragraph without advice on arguments, or "" if it has no other words."""
    finding = paragraph.finding
    if finding is None or finding.severity != "warning" or finding.code not in _MEANINGS:
        return paragraph.plain
    return paragraph.subject + in_other_words(finding, _MEANINGS[finding.code])


def money(value: float) -> str:
    """As `amount`, but a small sum is written out, without an exponent."""
    return format(Decimal(amount(value + 0.0)), "f") if abs(value) < 0.001 else amount(value)


def lead(result: Assessment) -> list[Block]:
    """What a page opens with: any money saved, the answer, and the result in whole cases."""
    cases = among_cases(result.counts, (result.negative, result.positive))
    if result.invalid:
        cases += f" In the test, {describe_invalid(result.invalid)}."
    if result.counts.is_estimated:
        cases += f" That is estimated from labels on {counted(result.counts.rows.total, 'case')}."
    saved, answer = _money_saved(result), _plain_answer(result)
    if warnings := len(only_warnings(result.findings)):
        answer += f" Read the {counted(warnings, 'warning')} below before you use any figure."
    has_rules = result.estimates.task.has_trivial_rules(result.counts)
    texts = (saved, answer, cases) if has_rules else (cases, answer)
    return [Paragraph(text) for text in texts if text]


def _money_saved(result: Assessment) -> str:
    if not (result.costs and result.is_judged and "saving" in result.estimates):
        return ""
    counts, saving = result.counts, result.estimates["saving"]
    rule = result.estimates.task.cheapest_rule(counts, result.costs, result.baselines)
    mean, total = (money(abs(saving.value) * weight) for weight in (1, counts.total))
    unit = "per unit of weight" if getattr(counts, "sample", counts).is_weighted else "per case"
    weighted = f", {weighting(counts)}" if counts.is_weighted else ""
    text = (
        f"In the test, the model {'loses' if saving.value < 0 else 'saves'} {mean} {unit} against "
        f"the cheapest trivial rule, which is to {rule}. That is {total} over the "
        f"{counted(counts.rows.total, 'case')}{weighted}."
    )
    if isnan(saving.low):
        return text
    low, high = money(abs(saving.low)), money(abs(saving.high))
    limits = f"between a loss of {low} and a saving of {high}"
    if saving.low >= 0:
        limits = f"a saving of {low} to {high}"
    elif saving.high <= 0:
        limits = f"a loss of {high} to {low}"
    level = percent(result.level)
    text += f" Allowing for luck, the true figure is {limits} {unit} ({level} interval)."
    if saving.value > 0 >= saving.low and not result.verdict.beats_baselines:
        return f"{text} So the saving could be luck."
    # The verdict has a test of its own, which can fall on the other side of a close call.
    if result.verdict.has_skill and (saving.low > 0) != result.verdict.beats_baselines:
        text += " It is a close call whether the saving could be luck."
    return text


def _plain_answer(result: Assessment) -> str:
    verdict, goal, counts = result.verdict, result.estimates.settings.goal, result.counts
    task = result.estimates.task
    if not task.has_trivial_rules(counts):
        return "The model is not compared with guessing, as nobody said how well guessing does."
    if not result.is_judged:
        return "Every case is of one class, so the model cannot be compared with guessing."
    if not verdict.has_skill:
        # Scores can have skill that the threshold wastes.
        is_ranked = "roc_auc" in list(result.estimates) and result.estimates["roc_auc"].low > 0.5
        subject = "the model's answers are" if is_ranked else "the model does"
        ending = ", although its scores do put the cases in a useful order" if is_ranked else ""
        return f"These cases do not show that {subject} better than guessing{ending}."
    if goal and (is_met := goal.is_met(counts)) is not None:
        kept = "and here it keeps" if is_met else "but here it does not keep"
        return f"The model does better than guessing, {kept} to the limit set for it."
    claim = "cost less" if verdict.criterion == "cost" else task.beating
    claim += f", {weighting(counts)}," if counts.is_weighted else ""
    shown, rules = ("and is", "every") if verdict.beats_baselines else ("but is not", "the best")
    return (
        f"The model does better than guessing, {shown} shown to {claim} than {rules} trivial "
        "rule, such as always giving the same answer."
    )


def against_champion(compared: Mapping[str, Any], title: str) -> str:
    """`compared` is a comparison as JSON has it."""
    champion, winner = compared["reference"], compared["winner"]
    answer = f"On {title}, it is shown to be {'worse' if winner == champion else 'better'} than"
    if winner is None:
        answer = "These cases do not show whether it is better than"
    caution = ", but see the warning on that model" if warnings_on_champion(compared) else ""
    return compared["sentence"] if compared.get("over_limit") else f"{answer} {champion}{caution}."


def among_cases(counts: ConfusionCounts, labels: Sequence[Label]) -> str:
    """`labels` are the negative and the positive one, if known."""
    if isinstance(counts, Counts):
        return _of_two_classes(counts, labels)
    if isinstance(counts, ConfusionMatrix):
        return _of_many_classes(counts)
    return counts.task.among_cases(counts)


def _of_two_classes(counts: Counts, labels: Sequence[Label]) -> str:
    negative, positive = labels
    if holds_one_class(counts):
        return _right_among_cases(counts)
    cases = 1000
    rarer = min(counts.positives, counts.negatives) / counts.total
    while cases * rarer < 5 and cases < _MOST_CASES:  # too rare to round
        cases *= 10
    positives = round(cases * counts.positives / counts.total)
    negatives = cases - positives
    caught, missed = in_whole_cases(counts.tp, counts.fn, positives)
    flagged, _ = in_whole_cases(counts.fp, counts.tn, negatives)
    name, others = "positive", f"the other {negatives:,}"
    if positive not in (None, 1):  # 1 and True say no more than "positive" does
        name = quote(positive)
        others = others if negative is None else f"the {negatives:,} that are {quote(negative)}"
    return (
        f"Of {cases:,} cases like these,{_aside(counts)} {positives:,} are {name}. It catches "
        f"{caught} of them and misses {missed}. It raises a false alarm on {flagged} of {others}."
    )


def _of_many_classes(counts: ConfusionMatrix) -> str:
    held = {label: table for label, table in counts.task.classes(counts).items() if table.positives}
    label = min(held, key=lambda name: RECALL.of_counts(held[name]))
    if len(held) < 2 or not (worst := held[label]).fn:
        return _right_among_cases(counts)
    result = f"{tally(worst.rows.tp)} right of the {tally(worst.rows.positives)} tested"
    if counts.is_weighted:
        result = f"{in_whole_cases(worst.tp, worst.fn, 100)[0]} of 100 right by weight ({result})"
    return f"{_right_among_cases(counts)} It does worst on {quote(label)}, with {result}."


def _aside(counts: ConfusionCounts) -> str:
    """How the cases are weighted, if they are, to follow a comma."""
    return f" {weighting(counts)}," if counts.is_weighted else ""


def _right_among_cases(counts: ConfusionCounts) -> str:
    errors = fsum(table.fn for table in per_class(counts))
    return right_and_wrong_cases(counts, rows_right(counts), errors)


def right_and_wrong_cases(counts: ConfusionCounts, hits: float, errors: float) -> str:
    right, wrong = in_whole_cases(hits, errors, 1000)
    return f"Of 1,000 cases like these,{_aside(counts)} it gets {right} right and {wrong} wrong."


def in_whole_cases(first: float, second: float, cases: int) -> tuple[str, str]:
    """Two parts of some cases. Rounding never claims none, or all, where that is not so."""
    whole = round(cases * first / (first + second or 1))
    if first and second and whole in (0, cases):
        few, most = "fewer than 1", "nearly all"
        return (most, few) if whole else (few, most)
    return f"{whole:,}", f"{cases - whole:,}"
