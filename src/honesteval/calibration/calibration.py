"""Can the scores be read as probabilities? The answer, beside always saying the class shares."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import pairwise
from math import fsum, inf, log
from typing import Any

from .._inference.estimates import Estimates
from .._inference.forecasts import ClassGap, Forecasts, largest_class_gap
from .._inputs.arguments import quote, quote_all
from .._metrics.metric import Metric
from .._numerics.class_scores import ClassScores
from .._numerics.equality import Value
from .._numerics.influence import Influence, Pull
from .._numerics.limits import Cells
from .._numerics.reliability import mean_deviation, worst_stretch
from .._numerics.tallies import dot
from .._render.blocks import MODEL, Block, Chart
from .._render.shown import Shown, jsonable
from .._sampling.evidence import Evidence, Settings
from .._tasks.registry import task_of
from .._tasks.tables import defined
from ..counts import Counts
from ..counts.confusion import per_class
from ..errors import UnknownName
from ..findings import Finding, paragraphs
from ..intervals import Estimate, EstimateMapping, HasMethods, estimate
from ..selection import Selection, select
from . import wording
from .figures import Bin, Figures
from .isotonic import isotonic_curve

# Of the rate of false alarms, the parts for Cox's test and for the classes' totals.
_COX_SHARE, _CLASS_SHARE = 0.7, 0.25


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Calibration(Shown, Value, Figures, EstimateMapping, HasMethods):
    """Whether scores can be read as probabilities.

    It maps "brier", "log_loss", "observed_over_expected", "slope", "intercept" and "ece" to
    `Estimate`s. Of many classes, all but the two losses are for the top answer.

    Attributes:
        is_miscalibrated: Whether the test shows a fault. False is no proof that there is none.
        p_value: Of Cox's and Kuiper's tests together, and of each class's total among many.
        baseline: The "brier" and "log_loss" of always giving the class shares.
        beats_baseline: Whether the scores are shown to beat that on Brier loss.
        bins: The `Bin`s of the reliability chart, from the lowest scores.
        isotonic: The chart's isotonic regression of outcomes on scores, as (score, share) at the
            ends of each level stretch. Over 1,000 distinct scores in a class, near ones are merged.
        ece_by_chance: The mean ECE of perfectly calibrated scores on these rows.
        impossible_rows: The rows whose true class was given a probability of 0.
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.
    """

    findings: tuple[Finding, ...] = ()
    name: str = field(default=MODEL, compare=False)
    _sentences: tuple[str, ...] = ()

    def __getitem__(self, name: str | Metric) -> Estimate:
        by_name, key = dict(self.measured), getattr(name, "name", name)
        if not isinstance(key, str) or key not in by_name:
            raise UnknownName(f"The name is {quote(name)}; choose from {quote_all(by_name)}.")
        return by_name[key]

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self.measured)

    def __len__(self) -> int:
        return len(self.measured)

    def select(self, *names: str) -> Selection:
        """Make a table of some of its estimates.

        Args:
            *names: One or more of its keys.

        Returns:
            A `Selection`, which prints and saves in every format.

        >>> import honesteval as he
        >>> list(he.rank([0, 1], [0.2, 0.7]).calibration().select("brier"))
        ['brier']
        """
        chosen = {name: self[name] for name in names or [""]}
        blocks: list[Block] = [wording.heading(self), *paragraphs(self.findings)]
        blocks.append(wording.table(self, chosen))
        sizes = task_of(self.sizes).sizes(self.sizes)
        return select(self, chosen, blocks, self.method_sentences(), counts=sizes)

    def method_sentences(self) -> list[str]:
        return list(self._sentences)

    def _further_figures(self) -> dict[str, float]:
        claims = "p_value", "is_miscalibrated", "beats_baseline", "baseline_brier"
        return {"rows": self.sizes.rows.total, **{name: getattr(self, name) for name in claims}}

    def to_records(self) -> list[dict[str, Any]]:
        """The bins, for a data frame or a CSV file.

        Returns:
            One flat dict for each bin, with its rows and its predicted and observed shares.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> [own["rows"] for own in ranking.calibration().to_records()]
        [2, 2]
        """
        return [
            {"lowest": b.lowest, "rows": b.rows, "positives": b.positives, "predicted": b.predicted}
            | {
                "observed": defined(b.observed.value),
                "low": defined(b.observed.low),
                "high": defined(b.observed.high),
            }
            for b in self.bins
        ]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as strict JSON.

        Returns:
            The answer, the estimates, the bins and the warnings.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.calibration().to_dict()["is_miscalibrated"]
        False
        """
        names = "baseline beats_baseline p_value is_miscalibrated ece_by_chance impossible_rows"
        data: dict[str, Any] = {"kind": "calibration", "sentence": wording.sentence(self)}
        data |= {name: getattr(self, name) for name in names.split()}
        data["findings"] = list(map(asdict, self.findings))
        metrics = {name: asdict(own) for name, own in self.measured}
        return dict(jsonable({**data, "metrics": metrics, "bins": self.to_records()}))

    def _blocks(self) -> list[Block]:
        heading, *rest = wording.blocks(self)
        return [heading, *paragraphs(self.findings), *rest]

    def _charts(self) -> list[Chart]:
        return [wording.reliability_chart(self)]


def calibrate(evidence: Evidence, level: float) -> Calibration:
    evidence.check_probabilities("Calibration")
    estimates, top = Estimates(evidence, Settings(level=level)), evidence.of_top_answers()
    forecasts, bins, error, by_chance = Forecasts(top, level), [], 0.0, 0.0
    for above, lowest in list(pairwise([inf, *forecasts.edges]))[::-1]:
        strands = [strand for strand in forecasts.strands if lowest <= strand.lowest < above]
        weight = fsum(strand.weight for strand in strands)
        predicted = fsum(strand.weight * strand.score for strand in strands) / weight
        band = top.band(lowest, above)
        rows = band.counts.rows
        assert isinstance(rows, Counts)
        observed = Estimates(band, estimates.settings)["precision"]
        bins.append(
            Bin(
                lowest=lowest,
                rows=rows.tp + rows.fp,
                positives=rows.tp,
                predicted=predicted,
                observed=observed,
            )
        )
        error += abs(fsum(s.weight * (s.label - s.score) for s in strands)) / forecasts.total
        noise = forecasts.null_variance(strands) / weight**2
        by_chance += mean_deviation(predicted, noise) * weight / forecasts.total
    shares = [counts.positives / counts.total for counts in per_class(evidence.counts)]
    brier = (1 - fsum(share**2 for share in shares)) / (2 if evidence.ranks else 1)
    gap, lead = largest_class_gap(evidence, level), _lead_on_brier(evidence, forecasts, shares)
    p_value, least = _joint_p(forecasts, gap), evidence.design.least_p
    losses = estimates.task.losses
    measured = {
        **{loss.name: estimates.measure(loss) for loss in losses},
        "observed_over_expected": forecasts.observed_over_expected(),
        "slope": forecasts.fitted(has_slope=True),
        "intercept": forecasts.fitted(has_slope=False),
        "ece": estimate(error, None, level, "bins of equal rows"),
    }
    return Calibration(
        sizes=evidence.counts,
        measured=tuple(measured.items()),
        baseline_brier=brier,
        baseline_log_loss=-fsum(share * log(share) for share in shares if share),
        beats_baseline=lead > 0 and least <= (1 - level) / 2,
        p_value=p_value,
        is_miscalibrated=p_value <= 1 - level,
        bins=tuple(bins),
        ece_by_chance=by_chance,
        worst=worst_stretch(forecasts.strands, evidence.repeats),
        impossible_rows=_impossible_rows(evidence, forecasts),
        class_gap=gap,
        isotonic=isotonic_curve(forecasts.strands),
        _sentences=(*estimates.interval_sentences(losses), *wording.methods(gap is not None)),
    )


def _joint_p(forecasts: Forecasts, gap: ClassGap | None) -> float:
    """Bonferroni's correction with unequal shares, as most faults are of level or slope."""
    p = min(forecasts.cox_p() / _COX_SHARE, forecasts.kuiper_p() / (1 - _COX_SHARE))
    if gap is not None:
        p = min(p / (1 - _CLASS_SHARE), gap.p_value / _CLASS_SHARE)
    return min(max(p, 2 * forecasts.evidence.design.least_p), 1.0)


def _lead_on_brier(evidence: Evidence, forecasts: Forecasts, shares: list[float]) -> float:
    """The lower limit of the baseline's Brier loss less the model's, row by row."""
    design = evidence.design
    if evidence.ranks:

        def lead(label: int, score: float) -> float:
            return (label - shares[1]) ** 2 - (label - score) ** 2

        _, _, weights, squares, _ = zip(*forecasts.strands)
        leads = [lead(strand.label, strand.score) for strand in forecasts.strands]
        weight, worst = fsum(weights), 1
        mean = dot(leads, weights) / weight
        cells, typical = [Cells(leads, squares, mean, 1 / weight)], fsum(squares) / weight
        effect = forecasts.design_effect(lambda label, score: lead(label, score) - mean)
    else:
        constant, (size,) = 1 + fsum(share**2 for share in shares), design.strata
        leads = [
            constant - 2 * shares[true] - loss
            for part in evidence.parts
            for true, loss in zip(part.truth, part.class_scores.row_losses(ClassScores.brier_under))
        ]
        (mean,), cells = design.centres([leads]), design.cells_of_mean([leads])
        weight, typical, worst = size.weight, size.typical, 2
        by_row = Influence(mean, partial(design.deviations, [leads]), [typical / weight])
        effect = design.effect(by_row, forecasts.level, of_scores=True)
    pulls = Pull(worst * typical * effect / weight), Pull(0)
    influence = Influence(mean, list, (), pulls, cells=lambda: cells)
    return design.limits(influence, (-worst, worst), forecasts.level, effect)[0]


def _impossible_rows(evidence: Evidence, forecasts: Forecasts) -> float:
    """The rows whose true class was given no chance at all."""
    if not evidence.ranks:
        return (
            sum(
                part.class_scores.row_losses(ClassScores.log_loss_under).count(inf)
                for part in evidence.parts
            )
            / evidence.repeats
        )
    ranks = forecasts.ranks
    at_zero = ranks.positives.rows[ranks.positives.first_flagged(5e-324)]
    at_one = ranks.negatives.rows[-1] - ranks.negatives.rows[ranks.negatives.first_flagged(1)]
    return (at_zero + at_one) / evidence.repeats
