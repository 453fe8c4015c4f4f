"""Cross-validation in which no fold's test rows can shape its model or threshold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, compress
from math import fsum, isnan, nan, sqrt
from numbers import Real
from operator import not_
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from .. import _figures as figures
from .. import report as sections
from .._assessment.assess import assess
from .._assessment.evidence import Evidence, of_rows
from .._assessment.metric import Metric, as_counts
from .._assessment.rows import Predictions
from .._assessment.tables import estimate_table, flat_counts, flat_record, scoreboard
from .._assessment.task import holds_one_class, task_of
from .._inputs.arguments import quote, read_whole
from .._inputs.containers import has_method, plain
from .._inputs.labels import Coded, Label
from .._inputs.tables import read_positions
from .._progress import Progress
from .._stats.assignment import (
    assign_groups,
    assign_rows,
    assign_times,
    part_sizes,
    plan_parts,
    stream,
)
from .._storage import dump
from .._text import Block, Chart, Paragraph, Range, Ranges, Table
from .._values import Value
from ..analyses.segments import Segments, segments_of
from ..costs import Costs
from ..counts import ConfusionCounts, pool
from ..errors import InputError
from ..findings import Finding, note
from ..report import Evaluation, Report
from ..result import defined
from ..scores.columns import MAX_CELLS
from ..scores.goals import Goal, as_objective
from ..scores.prices import CostMatrix
from ..scores.score_metrics import AVERAGE_PRECISION
from ..scores.scored_rows import scored_of
from ..scores.vectors import mean_of
from ..split import Folds, Origin, TrainTest, check_parts, kfold, leave_gap
from .leaks import fitted_on_test_rows, leaks_in_rows
from .model_parts import tag
from .models import Attempt, Fitted, Recipe, blamed_on, fresh_copy, has_scores, unread_scores
from .prefitted import Kept, SharedParts, prefitted, read_pretrained
from .samples import out_of
from .setup import Setup, read_setup

if TYPE_CHECKING:
    from concurrent.futures import Executor

_MOST_FOLDS = 25

# Of a fold's training rows, the shares for fitting and for tuning the threshold.
_INNER_SHARES = (0.75, 0.25)
# Folds whose share of positives is so many times that of all rows flatter average precision.
_MUCH_RICHER = 1.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Fold(Value):
    """One fit of a cross-validation.

    Attributes:
        train: Its confusion counts on its training rows.
        test: Those on its test rows.
        threshold: The threshold that it tuned, or None.
        positions: Where its test rows stand in X and y.
        predictions: Its label for each of them.
        scores: Its scores for each of them, or None.
        roc_auc, average_precision: On those rows, or nan where undefined.
    """

    rows: Predictions
    train: ConfusionCounts
    threshold: float | None

    @property
    def test(self) -> ConfusionCounts:
        return self.rows.counts

    @property
    def positions(self) -> list[int]:
        return list(self.rows.positions)

    @property
    def predictions(self) -> list[Label]:
        return self.rows.labels_of(self.rows.predicted)

    @property
    def scores(self) -> list[Any] | None:
        return None if self.rows.scores is None else list(plain(self.rows.scores))

    @property
    def roc_auc(self) -> float:
        return nan if self.rows.scores is None else scored_of(self.rows).roc_auc

    @property
    def average_precision(self) -> float:
        return AVERAGE_PRECISION.value(of_rows(self.rows))

    def _key(self) -> tuple[object, ...]:
        columns = self.positions, self.predictions, map(repr, self.scores or ())
        return self.train, self.test, self.threshold, *map(tuple, columns)

    def __repr__(self) -> str:
        return f"Fold(test={flat_counts(self.test)}, threshold={self.threshold})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CrossValidation(Evaluation):
    """What `cross_validate` returns. `cv["f1"]` is an `Estimate` from the pooled counts.

    Attributes:
        name: The model's name.
        folds: Each `Fold`.
        repeats: How often a row was tested. The pooled counts are divided by it.
        goal: What each fold tuned its threshold for, or None.
        counts, train: The pooled confusion counts, and the mean of the folds' training counts.
        verdict, findings, baselines, per_class, positive, costs, level, prevalence, invalid: As a
            `Report` has them.
    """

    folds: tuple[Fold, ...]
    repeats: float
    goal: Goal | None

    def mean(self, name: str | Metric) -> float:
        """A metric's mean over the folds where it is defined.

        Args:
            name: The metric's name or object.

        Returns:
            The mean, or nan if no fold has it.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> cv.mean("recall")
        1.0
        """
        return mean_of(self._values(name))

    def std(self, name: str | Metric) -> float:
        """A metric's spread over the folds. They are related, so this is no standard error.

        Args:
            name: The metric's name or object.

        Returns:
            The sample standard deviation, or nan unless two folds have the metric.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> cv.std("recall")
        0.0
        """
        centre = self.mean(name)
        squares = [(v - centre) ** 2 for v in self._values(name) if not isnan(v)]
        return sqrt(fsum(squares) / (len(squares) - 1)) if len(squares) > 1 else nan

    def by(
        self, column: Any, *, metrics: Iterable[str | Metric] | None = None, against: Label = None
    ) -> Segments[Report]:
        """The pooled result for each value of a column, such as a region.

        Args:
            column: Each row's segment, as long as y.
            metrics: The metrics to show and test. By default, the main ones and any cost are
                shown, and only those that do not move with the class shares are tested.
            against: The segment that each other is set against. By default, the rest of the rows.

        Returns:
            `Segments`, which holds a `Report` for each and says which differ beyond chance.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> cv.by(["north"] * 10 + ["south"] * 10)["south"]["recall"].value
        1.0
        """
        return segments_of(self, column, Report, metrics, against)

    @cached_property
    def _each_fold(self) -> list[Evidence]:
        return self.estimates.evidence.folds()

    def _values(self, name: str | Metric) -> list[float]:
        return list(map(self.estimates.metric(name).value, self._each_fold))

    def _key(self) -> tuple[object, ...]:
        return *super()._key(), self.folds

    def to_records(self) -> list[dict[str, Any]]:
        """The folds, for a data frame or a CSV file.

        Returns:
            One flat dict for each fold, with its threshold, counts and metrics.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> [fold["tp"] for fold in cv.to_records()]
        [2, 2, 2, 2, 2]
        """
        of_scores = [
            metric for metric in task_of(self.counts).score_metrics() if metric.name in self
        ]
        return [
            {
                "fold": number,
                "threshold": fold.threshold,
                **flat_record(fold.test, self.costs),
                **{metric.name: defined(metric.value(of_rows(fold.rows))) for metric in of_scores},
                **{f"train_{key}": rows for key, rows in flat_counts(fold.train).items()},
            }
            for number, fold in enumerate(self.folds, 1)
        ]

    def to_dict(self) -> dict[str, Any]:
        """The pooled result and each fold's counts, as strict JSON.

        Returns:
            What a report stores, with "repeats" and "folds". It holds no rows.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> len(cv.to_dict()["folds"])
        5
        """
        return dump(self, "cross_validation", repeats=self.repeats, folds=self.to_records())

    def _setting(self) -> list[str]:
        setting = super()._setting()
        if self.goal is not None and self.folds[0].threshold is not None:
            aim = (
                "the lowest cost" if self.goal == self.costs else as_objective(self.goal).describe()
            )
            setting.append(
                f"Each fold tuned its threshold for {aim}, on a slice of its training rows."
            )
        elif self.goal is not None:
            setting.append("No threshold was tuned: the model is taken at its predictions.")
        return setting

    def _blocks(self) -> list[Block]:
        setting = [
            *self._setting(),
            "The train row below is the mean of the folds' training counts.",
        ]
        return [
            *sections.opening(self, setting),
            *self._metric_blocks(),
            *self._fold_blocks(),
            *sections.closing(self),
        ]

    def _metric_blocks(self) -> list[Block]:
        metrics = sections.printed_metrics(self)
        table = estimate_table([(metric, self[metric.name]) for metric in metrics], self.counts)
        rows = []
        for metric, cells in zip(metrics, table.rows):
            spread = map(figures.ratio, (self.mean(metric.name), self.std(metric.name)))
            rows.append([*cells, *spread])
        remark = (
            "Mean and sd (the spread) are over the folds. The intervals are approximate, and are "
            "for these fits: a model trained on other rows can fall outside them."
        )
        if means := [metric.title for metric in metrics if metric.uses_scores]:
            remark += (
                f" For {figures.listed(means)}, the value is the mean over the folds, as each fit "
                "scores on its own scale."
            )
        undefined = {m.title: sum(map(isnan, self._values(m.name))) for m in metrics}
        if gaps := [f"{name} in {folds:,}" for name, folds in undefined.items() if folds]:
            remark += (
                " A mean leaves out the folds where its metric is undefined: "
                f"{figures.listed(gaps)} of the {len(self.folds):,}."
            )
        return [Table([*table.header, "mean", "sd"], rows), Paragraph(remark)]

    def _fold_blocks(self) -> list[Block]:
        shown = self.folds[:_MOST_FOLDS]
        rules = [(f"fold {number}", fold.test) for number, fold in enumerate(shown, 1)]
        blocks: list[Block] = [scoreboard(rules, self.costs)]
        if len(shown) < len(self.folds):
            blocks.append(
                Paragraph(f"These are the first {len(shown)} folds; to_records() has all.")
            )
        if cuts := [fold.threshold for fold in self.folds if fold.threshold is not None]:
            low, high = map(figures.threshold, (min(cuts), max(cuts)))
            extent = f"are all {low}" if low == high else f"run from {low} to {high}"
            blocks.append(Paragraph(f"The folds' thresholds {extent}."))
        return blocks

    def _charts(self) -> list[Chart]:
        task, rows = task_of(self.counts), []
        for name in task.charted:
            pooled = self[name]
            caption = f"mean {figures.ratio(self.mean(name))}, sd {figures.ratio(self.std(name))}"
            folds = [("one fold", value) for value in self._values(name)[:200]]
            rows.append(
                Range(task[name].title, caption, pooled.value, pooled.low, pooled.high, folds)
            )
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        spread = Ranges(
            "Spread over folds", description, "value", "pooled, with its interval", rows
        )
        from ..formats.drawing import baseline_charts
        from ..formats.matrix_chart import count_charts

        return [spread, *baseline_charts(self), *count_charts(self.counts)]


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
    strata: None = None,
    judge: None = None,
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
        prevalence: The positives' real share. It is only for rows that were sampled by their
            true class, and never for rows chosen by a score or a prediction.
        pretrained: A part of the model, or a list of parts, that learnt from other data, such
            as a text encoder. These earn a note in place of the `prefitted` warning.
        invalid: What to do with an answer of `predict` that is missing or is none of the
            classes: "refuse" it, or count it as "wrong".
        strata: Only there to be refused, as is `judge`. A model is fitted and tested on labelled
            rows; to judge it from a sample of labels, pass its predictions to `evaluate`.
        judge: See `strata`.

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
        strata=strata,
        judge=judge,
    )
    pairs = _read_folds(_make_folds(folds, setup), setup)
    origin = folds.origin if isinstance(folds, Folds) else Origin()
    params, declared = setup.read_fit_params(fit_params), read_pretrained(pretrained)
    recipe, shared = Recipe(model, params, declared), SharedParts()
    is_by_time = origin.times is not None
    is_forward = not is_by_time and _move_forward(pairs)
    made: Any = None

    def jobs() -> Iterator[Callable[[], _Done]]:
        nonlocal made
        for number, (train, test) in enumerate(pairs, 1):
            who = f"fold {number}"
            attempt = recipe.attempt(who, [made])
            made = attempt.model
            shared.note(made)
            yield partial(_run_fold, setup, attempt, who, (train, test), origin, is_forward)

    shown = Progress(progress, len(pairs), "cross_validate: fold")
    done, kept, are_unread = zip(*_run(jobs(), executor, shown))
    if any(are_unread):
        done = tuple(replace(fold, rows=replace(fold.rows, scores=None)) for fold in done)
    evidence = of_rows(*(f.rows for f in done), trained=[f.train for f in done], is_folds=True)
    is_kernel = bool(tag(made, "input_tags", "pairwise"))
    tested = chain.from_iterable(fold.rows.positions for fold in done)
    noted = [
        *prefitted(kept, shared.carried_over(declared, executor is None)),
        *fitted_on_test_rows(setup, params, tested),
        *leaks_in_rows(
            setup,
            evidence,
            pairs,
            range(len(setup.truth)),
            is_by_time=is_by_time,
            is_kernel=is_kernel,
        ),
        *unread_scores(any(are_unread)),
        *_one_class_folds(evidence),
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


def _one_class_folds(evidence: Evidence) -> Iterator[Finding]:
    folds = evidence.fold_counts
    mixed = [fold for fold in folds if not holds_one_class(fold)]
    if len(mixed) == len(folds) or holds_one_class(evidence.counts):
        return
    text = [f"In {len(folds) - len(mixed):,} of {len(folds):,} folds, the rows hold one class."]
    flattery = _flattered_precision(evidence, mixed) if mixed else ""
    if evidence.scored:
        means = f"means over the other {len(mixed):,}" if mixed else "undefined"
        text += [f"Nothing can be ranked there, so ROC AUC and its kin are {means}.", flattery]
    text += [
        _why_baselines_fall(evidence),
        "Put every class in each fold: use fewer folds, as from split.kfold.",
    ]
    yield note("one-class-folds", " ".join(filter(None, text)), is_warning=bool(flattery))


def _why_baselines_fall(evidence: Evidence) -> str:
    if not evidence.trained or evidence.prevalence:
        return ""
    counts, folds = evidence.counts, list(zip(evidence.trained, evidence.fold_counts))
    errors = counts.task.loss(counts.task.baselines(folds, evidence.repeats).standings()[0][1])
    if errors <= (fewest := counts.task.best_constant_loss(counts, None)) * (1 + 1e-9):
        return ""
    right, best = (out_of(counts.total - wrong, counts.total) for wrong in (errors, fewest))
    return (
        "Holding out such a fold makes its class rarer in training, so the majority rule gets "
        f"{right} right, where always giving one class gets {best}. A model that learns the "
        "class shares falls too."
    )


def _flattered_precision(evidence: Evidence, mixed: Sequence[ConfusionCounts]) -> str:
    if not evidence.ranks:
        return ""
    whole, kept = (
        counts.positives / counts.total
        for counts in map(as_counts, (evidence.counts, pool(mixed, 1)))
    )
    if kept < _MUCH_RICHER * whole:
        return ""
    return (
        f"Positives are {kept:.1%} of those folds and {whole:.1%} of all, so average "
        "precision runs high."
    )
