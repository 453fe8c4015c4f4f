"""Cross-validation in which no fold's test rows can shape its model or threshold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, compress
from numbers import Real
from operator import not_
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from .._assessment.assess import assess
from .._assessment.evidence import of_rows
from .._inputs.arguments import quote, read_whole
from .._inputs.containers import has_method
from .._inputs.labels import Coded, Label
from .._inputs.tables import read_positions
from .._stats.assignment import (
    assign_groups,
    assign_rows,
    assign_times,
    part_sizes,
    plan_parts,
    stream,
)
from ..costs import Costs
from ..errors import InputError
from ..scores.columns import MAX_CELLS
from ..scores.goals import Goal
from ..scores.prices import CostMatrix
from ..split import Folds, Origin, TrainTest, check_parts, kfold, leave_gap
from . import leaks
from .fold_results import CrossValidation, Fold
from .models import Fitted, blamed_on, fresh_copy, has_scores
from .one_class_folds import one_class_folds
from .parts import tag
from .prefitted import Kept, SharedParts, read_pretrained
from .progress import Progress
from .recipe import Attempt, Recipe
from .row_leaks import RowLeaks
from .setup import Setup
from .setup_reader import read_setup

if TYPE_CHECKING:
    from concurrent.futures import Executor


# Of a fold's training rows, the shares for fitting and for tuning the threshold.
_INNER_SHARES = (0.75, 0.25)


class _Done(NamedTuple):
    fold: Fold
    kept: Kept
    has_unread_scores: bool


class Splitter(Protocol):
    """scikit-learn's kind of splitter, such as `StratifiedKFold`."""

    def split(self, X: Any, y: Any, groups: Any, /) -> Iterable[tuple[Any, Any]]: ...


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    *,
    folds: int | Splitter | Iterable[tuple[Any, Any]] | None = None,
    groups: Any = None,
    goal: Goal | None = None,
    costs: Costs | CostMatrix | None = None,
    positive: Label = None,
    labels: Iterable[Label] | None = None,
    level: float = 0.95,
    executor: Executor | None = None,
    progress: bool | None = None,
    fit_params: Mapping[str, Any] | None = None,
    weights: Any = None,
    prevalence: float | None = None,
    pretrained: Any = None,
    invalid: Literal["refuse", "wrong"] = "refuse",
) -> CrossValidation:
    """Fit a fresh copy of the model on each fold, and judge the pooled result.

    Args:
        model: An object with `fit(X, y)` and `predict(X)`, or a class or function that makes
            one. Scores come from its `predict_proba` or `decision_function`.
        X: The rows of features: a list, an array, a frame or a sparse matrix.
        y: Each row's true class.
        folds: A number of stratified folds (by default 5), `Folds` from `split`, a
            scikit-learn splitter, or (train, test) pairs of positions.
        groups: Each row's patient or customer. A group may not span a fold's train and test,
            unless the folds were made with `recurring_groups=True`.
        goal: What each fold tunes its threshold for, on a quarter of its training rows. It
            defaults to `costs`. With neither, the model's own `predict` is used. Where the folds
            move forward in time, that quarter is the latest.
        costs: The price of each kind of error.
        positive: The positive class, if the labels do not make it plain.
        labels: All the classes, in the order to show them.
        level: The confidence level of the intervals.
        executor: A `concurrent.futures.Executor` that runs the folds side by side.
        progress: Whether to count the folds on standard error. By default a run of over a
            second does, on a terminal or in a notebook.
        fit_params: Arguments for `fit`. A value as long as y is cut to the training rows.
        weights: How much each row matters in tuning and judging. They never reach `fit`.
        prevalence: The positives' real share, if these rows have another.
        pretrained: A part of the model, or a list of parts, that learnt from other data, such
            as a text encoder. These earn a note in place of the `prefitted` warning.
        invalid: What to do with an answer of `predict` that is missing or is none of the
            classes: "refuse" it, or count it as "wrong".

    Returns:
        A `CrossValidation`, with the pooled estimates, the verdict and each fold.

    >>> from honesteval.baselines import Majority
    >>> cv = cross_validate(Majority(), range(100), [0] * 90 + [1] * 10)
    >>> cv.mean("accuracy"), cv.verdict.has_skill
    (0.9, False)
    """
    setup = read_setup(
        X,
        y,
        groups=groups,
        parts=folds,
        goal=goal,
        costs=costs,
        positive=positive,
        labels=labels,
        level=level,
        weights=weights,
        prevalence=prevalence,
        invalid=invalid,
    )
    pairs = _read_folds(_make_folds(folds, setup), setup)
    origin = folds.origin if isinstance(folds, Folds) else Origin()
    params, declared = setup.read_fit_params(fit_params), read_pretrained(pretrained)
    recipe, shared = Recipe(model, params, declared), SharedParts()
    row_leaks = RowLeaks(setup, is_by_time=origin.times is not None, splits=len(pairs))
    is_forward = origin.times is None and _move_forward(pairs)
    made: Any = None

    def jobs() -> Iterator[Callable[[], _Done]]:
        nonlocal made
        for number, (train, test) in enumerate(pairs, 1):
            row_leaks.note_split(train, test)
            attempt = recipe.attempt(f"fold {number}", [made])
            made = attempt.model
            shared.note(made)
            who = f"fold {number}"
            yield partial(_run_fold, setup, attempt, who, (train, test), origin, is_forward)

    done, kept, are_unread = zip(*_run(jobs(), executor, Progress(progress, len(pairs))))
    if any(are_unread):
        done = tuple(replace(fold, rows=replace(fold.rows, scores=None)) for fold in done)
    evidence = of_rows(*(f.rows for f in done), trained=[f.train for f in done], is_folds=True)
    is_kernel = bool(tag(made, "input_tags", "pairwise"))
    tested = chain.from_iterable(fold.rows.positions for fold in done)
    noted = [
        *leaks.prefitted(kept, shared.carried_over(declared, executor is None)),
        *leaks.fitted_on_test_rows(setup.find_test_rows(params, tested)),
        *leaks.too_good(evidence, setup, range(len(setup.truth)), is_kernel=is_kernel),
        *row_leaks.findings(evidence),
        *leaks.unread_scores(any(are_unread)),
        *one_class_folds(evidence),
    ]
    assessed = assess(evidence, setup.settings, recipe.name, noted)
    return CrossValidation(
        **vars(assessed),
        models=((recipe.name, recipe.settings),),
        folds=tuple(done),
        repeats=evidence.repeats,
        goal=stated.given if (stated := assessed.estimates.settings.goal) else None,
    )


def _make_folds(folds: Any, setup: Setup) -> Any:
    """The folds that a number or a splitter stands for. Anything else is passed on."""
    if folds is None or isinstance(folds, Real):
        k = 5 if folds is None else read_whole(folds, "folds", 2)
        return kfold(setup.truth, k, groups=setup.groups)
    if has_method(folds, "split") and not isinstance(folds, (Iterable, type)):
        with blamed_on("the splitter given as folds"):
            return list(folds.split(setup.X, setup.y, setup.groups and _ids(setup.groups, folds)))
    return folds


def _ids(groups: Coded, splitter: Splitter) -> list[Any]:
    """Each row's group. scikit-learn sorts the ids in one array, so it gets numbers for some."""
    if any(kind.__module__.startswith("sklearn.") for kind in type(splitter).__mro__):
        with suppress(TypeError):  # they have no order
            if not isinstance(sorted(groups.values)[0], (tuple, frozenset)):
                return groups.rows()
        return list(groups.codes)
    return groups.rows()


def _move_forward(pairs: Sequence[TrainTest]) -> bool:
    """Whether every fold trains on earlier rows than it tests, as `TimeSeriesSplit`'s do."""
    return len(pairs) > 1 and all(max(train) < min(test) for train, test in pairs)


def _read_folds(folds: Any, setup: Setup) -> Sequence[TrainTest]:
    """Check every fold before any model is fitted."""
    if isinstance(folds, Folds) and folds.origin.classes == setup.truth and setup.groups is None:
        return folds  # stratified on these very labels, so sound as made
    if not isinstance(folds, Iterable) or isinstance(folds, str):
        raise InputError(
            f"folds is {quote(folds)}; give a number, a scikit-learn splitter such as KFold(5), "
            "or (train, test) positions such as split.kfold(y, 5)."
        )
    may_recur = isinstance(folds, Folds) and folds.origin.recurring_groups
    pairs = []
    for number, pair in enumerate(folds, 1):
        names = f"the train of fold {number}", f"the test of fold {number}"
        if not isinstance(pair, Sequence) or len(pair) != 2:
            raise InputError(f"Fold {number} of folds is {quote(pair)}; give a (train, test) pair.")
        train, test = (
            read_positions(rows, name, len(setup.truth)) for rows, name in zip(pair, names)
        )
        check_parts(dict(zip(names, (train, test))), None if may_recur else setup.groups)
        setup.check_trainable(train, f"fold {number}")
        pairs.append(None if isinstance(folds, Folds) else (train, test))
    if not pairs:
        raise InputError("folds holds no fold. Check that no generator was already used up.")
    return folds if isinstance(folds, Folds) else list(filter(None, pairs))


def _run(
    jobs: Iterable[Callable[[], _Done]], executor: Executor | None, progress: Progress
) -> list[_Done]:
    futures, done = [], []
    try:
        if executor is not None:
            for job in jobs:
                futures.append(executor.submit(job))
            jobs = [future.result for future in futures]
        for job in jobs:
            done.append(job())
            progress.update(len(done))
    finally:
        progress.close()
        for future in futures[len(done) :]:
            future.cancel()
    return done


def _run_fold(
    setup: Setup, attempt: Attempt, who: str, rows: TrainTest, origin: Origin, is_forward: bool
) -> _Done:
    model, goal, test = attempt.model, setup.settings.goal, rows[1]

    def fit(model: Any, tunes: bool) -> tuple[Fitted, list[int], list[int]]:
        train: list[int] = rows[0]
        tuning: list[int] = []
        if tunes:
            latest = _set_latest_aside(setup, *rows) if is_forward else None
            train, tuning = latest or _set_aside(setup, train, origin, who)
        return setup.fit(attempt._replace(model=model), who, who, train), train, tuning

    # A stack or a search shows its methods only once it is fitted.
    is_hidden = setup.classes.is_binary and not hasattr(model, "predict")
    fitted, train, tuning = fit(
        model, goal is not None and (is_hidden or has_scores(model, setup.classes))
    )
    kept = fitted.kept
    # Some models show only once they are fitted whether they have scores.
    if goal is not None and has_scores(model, setup.classes) != bool(tuning):
        fitted, train, tuning = fit(fresh_copy(model, who, ()), not tuning)
    if goal is not None and tuning and has_scores(fitted.model, setup.classes):
        fitted = setup.tuned(fitted, tuning, goal.given)
    fits_limit = len(setup.truth) * len(setup.classes.labels) <= MAX_CELLS
    fold = Fold(
        rows=setup.predictions(fitted, test, with_scores=fits_limit),
        train=setup.predictions(fitted, train, with_scores=False).counts,
        threshold=fitted.threshold.value if fitted.threshold else None,
    )
    return _Done(fold, kept, fitted.has_probabilities and fold.rows.scores is None)


def _set_latest_aside(setup: Setup, rows: list[int], test: list[int]) -> TrainTest | None:
    """The last quarter for tuning, after the fold's own gap; None if a part would lack a class."""
    rows, gap = sorted(rows), min(test) - max(rows) - 1
    fitting_rows = part_sizes(len(rows), _INNER_SHARES)[0]
    fitting, tuning = rows[: max(fitting_rows - gap, 0)], rows[fitting_rows:]
    if setup.groups:
        tuned_on = set(map(setup.groups.codes.__getitem__, tuning))
        fitting = [row for row in fitting if setup.groups.codes[row] not in tuned_on]
    has_classes = all(len(setup.by_class(setup.judged(part))) > 1 for part in (fitting, tuning))
    return (fitting, tuning) if has_classes else None


def _set_aside(setup: Setup, rows: list[int], origin: Origin, who: str) -> TrainTest:
    """Divide a fold's training rows into those for fitting and those for tuning."""
    truth, draw = setup.truth.take(rows), stream("tuning")
    groups = None if origin.recurring_groups else setup.groups and setup.groups.take(rows)
    ranks = origin.times and [origin.times[row] for row in rows]
    if (
        min(truth.sizes()) < 2
        or (groups and len(groups.values) < 2)
        or (ranks and len(set(ranks)) < 2)
    ):
        raise InputError(
            f"The training rows of {who} are too few to set some aside for tuning a "
            "threshold: it takes two rows of each class, and two groups or times. Use "
            "other folds, or no goal and no costs."
        )
    if ranks:
        assigned = assign_times(ranks, part_sizes(len(rows), _INNER_SHARES))
    elif groups:
        assigned = assign_groups(truth, groups, _INNER_SHARES, draw)
    else:
        assigned = assign_rows(truth, plan_parts(truth.sizes(), _INNER_SHARES), draw)
    fitting, tuning = list(compress(rows, map(not_, assigned))), list(compress(rows, assigned))
    return leave_gap(origin.gap, fitting, tuning, f"fitting in {who}"), tuning
