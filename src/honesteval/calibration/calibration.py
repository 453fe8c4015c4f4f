"""Can the scores be read as probabilities? The answer, beside always saying the class shares."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import pairwise
from math import fsum, inf, log
from typing import Any

from .._inference.estimates import Estimates
from .._inference.forecasts import Forecasts
from .._inputs.arguments import read_choice
from .._metrics.catalogue import kind_of
from .._numerics.equality import Value
from .._numerics.losses import pool_losses, sum_losses
from .._numerics.matched_limits import effect_limits
from .._numerics.reliability import mean_deviation, worst_stretch
from .._render.blocks import Block, Chart
from .._render.shown import Shown, jsonable
from .._sampling.evidence import Evidence, Settings
from .._tasks.records import defined
from ..counts import Counts
from ..counts.confusion import per_class
from ..findings import Finding, paragraphs
from ..intervals import Estimate, estimate
from . import wording
from .figures import Bin, Figures


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Calibration(Shown, Value, Figures):
    """`c["brier"]` is an `Estimate`. Of many classes, the bins and test are for the top answer."""

    findings: tuple[Finding, ...] = ()

    def __getitem__(self, name: str) -> Estimate:
        by_name = dict(self.measured)
        return by_name[read_choice(name, "The measure's name", by_name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def keys(self) -> list[str]:
        return [name for name, _ in self.measured]

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each bin."""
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
        """Every figure, as strict JSON."""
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
    estimates, outcomes = Estimates(evidence, Settings(level=level)), evidence.of_top_answers()
    forecasts, bins, error, by_chance = Forecasts(outcomes, level), [], 0.0, 0.0
    for above, lowest in list(pairwise([inf, *forecasts.edges]))[::-1]:
        strands = [strand for strand in forecasts.strands if lowest <= strand.lowest < above]
        weight = fsum(strand.weight for strand in strands)
        predicted = fsum(strand.weight * strand.score for strand in strands) / weight
        band = outcomes.band(lowest, above)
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
    p_value, lead = forecasts.p_value(), _lead_on_brier(evidence, forecasts, shares)
    measured = {
        **{loss.name: estimates.measure(loss) for loss in kind_of(evidence.counts).losses},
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
        beats_baseline=lead > 0,
        p_value=p_value,
        is_miscalibrated=p_value <= 1 - level,
        bins=tuple(bins),
        ece_by_chance=by_chance,
        worst=worst_stretch(forecasts.strands, evidence.repeats),
        impossible_rows=_impossible_rows(evidence, forecasts),
    )


def _lead_on_brier(evidence: Evidence, forecasts: Forecasts, shares: list[float]) -> float:
    """The lower limit of the baseline's Brier loss less the model's, row by row."""
    if evidence.ranks:

        def lead(label: int, score: float) -> float:
            return (label - shares[1]) ** 2 - (label - score) ** 2

        _, _, weights, squares, _ = zip(*forecasts.strands)
        summed = sum_losses([lead(s.label, s.score) for s in forecasts.strands], weights, squares)
        design_effect, worst = forecasts.design_effect(lambda y, p: lead(y, p) - summed.mean), 1
    else:
        constant = 1 + fsum(share**2 for share in shares)
        leads = [
            [
                constant - 2 * shares[true] - own
                for true, own in zip(p.truth, p.class_scores.row_brier)
            ]
            for p in evidence.parts
        ]
        summed = pool_losses(
            part.class_scores.summed(own) for part, own in zip(evidence.parts, leads)
        )
        slopes = [own - summed.mean for fold in leads for own in fold]
        design, worst = evidence.design, 2
        influence = design.influence([slopes], [design.strata[0].typical])
        design_effect = evidence.fold_effect * design.effect(forecasts.level, influence)
    new_row = worst * summed.squares / summed.weight**2 * design_effect
    variance = summed.variance(summed.mean) * design_effect
    return effect_limits(summed.mean, variance, (new_row, 0), (-worst, worst), forecasts.level)[0]


def _impossible_rows(evidence: Evidence, forecasts: Forecasts) -> float:
    """The rows whose true class was given no chance at all."""
    if not evidence.ranks:
        return (
            sum(part.class_scores.row_log_loss.count(inf) for part in evidence.parts)
            / evidence.repeats
        )
    ranks = forecasts.ranks
    at_zero = ranks.positives.rows[ranks.positives.first_flagged(5e-324)]
    at_one = ranks.negatives.rows[-1] - ranks.negatives.rows[ranks.negatives.first_flagged(1)]
    return (at_zero + at_one) / evidence.repeats
