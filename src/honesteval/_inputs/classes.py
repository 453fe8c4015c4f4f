"""Rules about sets of labels: their order, their spelling, and which is positive."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import Any
from unicodedata import normalize

from ..errors import InputError
from .arguments import quote, quote_all
from .columns import as_column, is_missing
from .containers import declared_order
from .labels import Coded, Label, clean, is_fraction, read_labels

# Grades from the lowest. There are several scales only if columns disagree.
Scales = frozenset[tuple[Label, ...]]

_MISSING_WORDS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "?"}
# For rows that hold only the negative class, as a shard may.
_TEXT_POSITIVES = {"0.0": "1.0", "-1.0": "1.0", "False": "True", "false": "true", "FALSE": "TRUE"}
_DECLARE = (
    "If they really are different classes, recode them, or declare them all with "
    "labels= where the call takes it."
)


def in_order(labels: Iterable[Label]) -> tuple[Label, ...]:
    """Sorted, or in order of repr where they do not sort."""
    # Starting from repr order makes partly ordered labels, such as sets, stable.
    by_repr = sorted(labels, key=repr)
    try:
        return tuple(sorted(by_repr))
    except TypeError:
        return tuple(by_repr)


def read_declared(labels: Any) -> tuple[Label, ...] | None:
    """The `labels=` argument."""
    if labels is None:
        return None
    coded = read_labels(labels, "labels")
    if not coded.values or len(coded.values) < len(coded):
        raise InputError(f"labels is [{quote_all(coded.rows())}]; list each class once.")
    return tuple(coded.values)


def read_scales(*columns: Any) -> Scales:
    """The orders that these columns declare for their labels."""
    return frozenset(tuple(map(clean, order)) for order in map(declared_order, columns) if order)


def read_classes(y: Any, name: str = "y") -> Coded:
    """A column of true labels, checked for classes that are spelled two ways."""
    if isinstance(y, Coded):
        return y
    coded = read_labels(as_column(y, name), name)
    check_spelling(coded.values, name)
    return coded


def settle_classes(
    declared: tuple[Label, ...] | None, **columns: Collection[Label]
) -> tuple[Label, ...]:
    """The classes of a true column and perhaps a predicted one, from their labels."""
    if declared is not None:
        known = set(declared)
        for name, labels in columns.items():
            for label in labels:
                if label not in known:
                    hint = " Pass scores as scores=." if is_fraction(label) else ""
                    raise InputError(
                        f"{name} holds {quote(label)}, which is not in labels= "
                        f"({quote_all(declared)}). Add it there, or correct it.{hint}"
                    )
        return declared
    for name, labels in columns.items():
        _check_no_gaps(labels, name)
    if len(columns) == 2:
        _check_not_scores(**columns)
    classes = dict.fromkeys(label for labels in columns.values() for label in labels)
    check_spelling(classes, " and ".join(columns))
    if len(columns) == 2:
        _check_same_coding(**columns)
    if any(type(label) is int for label in classes):
        return in_order(int(c) if isinstance(c, bool) else c for c in classes)
    return in_order(classes)


def check_spelling(labels: Iterable[Label], name: str, way_out: str = _DECLARE) -> None:
    """Refuse labels that differ only in case, padding or type."""
    seen: dict[object, Label] = {}
    for label in labels:
        twin = seen.setdefault(meaning_of(label), label)
        if twin is not label:
            raise InputError(
                f"The labels of {name} include both {quote(twin)} and {quote(label)}, "
                f"which look like one class. Give it one type and spelling. {way_out}"
            )


def meaning_of(label: Label) -> object:
    """What a label stands for, whatever its case, padding or type."""
    if type(label) is date:
        return datetime(label.year, label.month, label.day)
    if isinstance(label, bytes):
        label = label.decode(errors="backslashreplace")
    if not isinstance(label, str):
        return label
    text = normalize("NFKC", label).strip("\ufeff\u200b").strip().casefold()
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"true": 1, "false": 0}.get(text, text)


def _is_score(label: Label, truth: Collection[Label]) -> bool:
    """A fraction; or the text of one, where the true labels are whole numbers."""
    if not isinstance(label, str):
        return is_fraction(label)
    return is_fraction(meaning_of(label)) and all(isinstance(meaning_of(c), int) for c in truth)


def looks_missing(label: Label) -> bool:
    return isinstance(label, str) and label.strip().casefold() in _MISSING_WORDS


def _check_no_gaps(labels: Collection[Label], name: str) -> None:
    """Refuse text such as "n/a" among numbers: it is a missing value, just as NaN would be."""
    gaps = list(filter(looks_missing, labels))
    others = (meaning_of(label) for label in labels if label not in gaps)
    if gaps and len(gaps) < len(labels) and all(isinstance(c, (int, float)) for c in others):
        raise InputError(
            f"{name} holds {quote(gaps[0])} among numbers, which looks like a missing value. Fill "
            'it in; or, in predictions, count it as an error with invalid="wrong". If it is a '
            "class, declare them all with labels=."
        )


def check_answers(classes: Collection[Label], answers: Collection[Label], name: str) -> None:
    """Where invalid answers count as wrong, refuse those that are a class in another spelling."""
    known, meant = set(classes), {meaning_of(label): label for label in classes}
    for answer in answers:
        if answer not in known and meaning_of(answer) in meant:
            raise InputError(
                f"{name} holds {quote(answer)}, which differs from the class "
                f"{quote(meant[meaning_of(answer)])} only in case, spaces or type. Tidy the "
                "answers first, so that it is not counted as wrong."
            )
    if len(classes) < 2 and any(a is not None and a not in known for a in answers):
        raise InputError(f"The truth holds one class, so {name} may hold the other. Pass labels=.")
    if known.isdisjoint(answers) and any(answer is not None for answer in answers):
        raise coding_error(y_true=classes, **{name: [a for a in answers if a is not None]})


def _check_not_scores(**columns: Collection[Label]) -> None:
    (true_name, truth), (name, predicted) = columns.items()
    known = set(truth)
    for label in predicted:
        if label not in known and _is_score(label, truth):
            raise InputError(
                f"{name} holds {quote(label)}, which looks like a score and not a "
                "label. Pass scores to evaluate or compare as scores=, or cut them at "
                "a threshold first."
            )
    fractions = list(filter(is_fraction, truth))
    if fractions and len(truth) > 2 and not any(map(is_fraction, predicted)):
        raise InputError(
            f"{true_name} holds {quote(fractions[0])}, which looks like a score and "
            "not a label. The true labels come first, and scores go in scores=."
        )


def _check_same_coding(**columns: Collection[Label]) -> None:
    truth, predicted = map(set, columns.values())
    either = truth | predicted
    true, given = (
        set(map(meaning_of, c)) if len(either) < 4 else set() for c in (truth, predicted)
    )
    zero_against_minus_one = (
        true | given <= {-1, 0, 1} and {0, -1} <= true ^ given and ((0 in true) != (-1 in true))
    )
    is_mixed = len({isinstance(label, str) for label in either}) == 2
    unrelated = truth.isdisjoint(predicted) and (is_mixed or min(len(truth), len(predicted)) > 1)
    if zero_against_minus_one or unrelated:
        raise coding_error(**columns)


def check_looks_predicted(
    truth: Collection[Label], predicted: Collection[Label], name: str
) -> None:
    """Refuse predictions for two classes that look like scores, or like another coding."""
    strays = set(predicted) - set(truth)
    if (
        len(truth) != 2
        or not strays
        or not all(type(meaning_of(c)) in (int, bool) for c in (*truth, *strays))
    ):
        return
    if len(predicted) == 2:
        raise coding_error(y_true=truth, **{name: predicted})
    if len(strays) > 2:
        raise InputError(
            f"y_true has two classes, but {name} has {len(predicted)} different numbers, which "
            "look like scores. Pass them as scores=, or declare the classes with labels=."
        )


def coding_error(**columns: Collection[Label]) -> InputError:
    first, second = (
        f"{name} has the labels {quote_all(in_order(labels))}" for name, labels in columns.items()
    )
    return InputError(f"{first}, but {second}. Use one coding for both. {_DECLARE}")


def find_positive(classes: Collection[Label], positive: Label) -> tuple[Label, Label]:
    """The positive label and the other one, which is None if it was not seen."""
    listed = quote_all(in_order(classes))
    if len(classes) > 2:
        order = " The true labels come first, then the scores." * any(map(is_fraction, classes))
        raise InputError(
            f"This needs two classes, but the labels are {listed}.{order} Correct any stray "
            "label, or take one class against the rest, as in y == label. To judge all the "
            "classes, use predictions and no positive=, with evaluate or confusion_matrix."
        )
    if positive is None:
        positive = _usual_positive(classes)
    positive = clean(positive)
    if not isinstance(positive, Hashable) or is_missing(positive):
        raise InputError(f"positive is {quote(positive)}; name one of {listed}.")
    others = [label for label in classes if label != positive]
    if len(others) == len(classes) and (
        len(others) == 2 or any(_is_slip(label, positive) for label in others)
    ):
        raise InputError(
            f"positive is {quote(positive)}, but the labels are {listed}. Name the "
            "positive class exactly as the rows hold it."
        )
    as_held = next((label for label in classes if label == positive), positive)
    return as_held, others[0] if others else None


def _usual_positive(classes: Collection[Label]) -> Label:
    """The 1 of 0/1, -1/1 or False/True, spelled as the rows spell it. They may hold text."""
    meant = {meaning_of(label): label for label in classes}
    if not (set(meant) <= {0, 1} or set(meant) <= {-1, 1}):
        raise InputError(
            f"The labels are {quote_all(in_order(classes))}, and which is the positive class "
            "cannot be guessed. Name it with positive=."
        )
    if any(label is False for label in classes):
        return True
    if 1 in meant:
        return meant[1]
    negative = next(iter(classes), 0)
    return _TEXT_POSITIVES.get(negative, "1") if isinstance(negative, str) else 1


def _is_slip(label: Label, positive: Label) -> bool:
    """Whether the only label seen shows that `positive` is misspelt or of the wrong type."""
    differ_in_kind = isinstance(label, str) != isinstance(positive, str)
    return differ_in_kind or meaning_of(label) == meaning_of(positive)
