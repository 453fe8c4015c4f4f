"""The sentences of `methods()`: how the intervals were made and the claims tested."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .._figures import listed, percent
from ..costs import Pricing, prices_of
from ..counts import Counts, is_even
from ..intervals import Method
from .assess import Assessment
from .estimates import Estimates
from .evidence import Evidence
from .groups import describe_groups
from .metric import Metric
from .tables import describe_rows

_GROUPS = Method(
    "design effect",
    "a design effect (Kish, 1965) from the cluster-robust variance of its influence values, with "
    "Korn and Graubard's correction for few groups (1998)",
    "up to three pseudo-errors in each class are taken to come a group at a time, and they fade as "
    "independent errors are seen",
)


def method_sentences(
    result: Assessment, setting: list[str], metrics: Iterable[Metric], *, is_selection: bool
) -> list[str]:
    """`setting` is what the kind of result adds, such as how its rows were set aside."""
    estimates, goal = result.estimates, result.estimates.settings.goal
    of_intervals = _stored_intervals if estimates.is_stored else interval_sentences
    return [
        f"The model was evaluated with honesteval on {describe_rows(result.counts)}.",
        *setting,
        *on_design(result, is_selection=is_selection),
        *([f"The goal was {goal.describe()}."] if goal else []),
        *of_intervals(estimates, metrics),
    ]


def on_design(result: Assessment, *, is_selection: bool = False) -> list[str]:
    """What a reader must know of the rows, wherever their figures go."""
    told = {f.code: f.message for f in result.findings}
    evidence = result.estimates.evidence
    # The finding gives the widths of metrics that a selection may not hold.
    if is_selection and evidence.is_grouped and evidence.parts:
        told["grouped-rows"] = describe_groups(evidence)
    return [
        told[code] for code in ("invalid-answers", "sampled-labels", "grouped-rows") if code in told
    ]


def interval_sentences(estimates: Estimates, metrics: Iterable[Metric]) -> list[str]:
    """How the intervals of these metrics are made, with each method once."""
    titles = defaultdict(list)
    for metric in metrics:
        titles[estimates.method(metric)].append(metric.title)
    groups, source = [], "the intervals come from"
    if estimates.evidence.is_grouped:
        groups = [_GROUPS.after("For the groups, each metric's evidence is divided by")]
        source = "the intervals are approximate, and come from that design effect with"
    return [
        f"Intervals are two-sided, at {percent(estimates.settings.level)}.",
        *groups,
        *(method.after(f"For {listed(names)}, {source}") for method, names in titles.items()),
        *design_sentences(estimates.evidence),
    ]


def _stored_intervals(estimates: Estimates, metrics: Iterable[Metric]) -> list[str]:
    """The methods that a stored report names, as it keeps the limits that they gave."""
    titles = defaultdict(list)
    for metric in metrics:
        titles[estimates.measure(metric).method].append(metric.title)
    return [
        f"Intervals are two-sided, at {percent(estimates.settings.level)}.",
        *(f"For {listed(names)}, the stored method is: {name}." for name, names in titles.items()),
    ]


def design_sentences(evidence: Evidence) -> list[str]:
    """How weights and folds enter every interval."""
    sentences, share = [], evidence.prevalence
    if evidence.counts.is_weighted and not evidence.counts.is_estimated:
        known = f", to a prevalence of {percent(share)} taken as known" if share else ""
        sentences.append(
            f"Rows were weighted{known}. Each weighted count is taken as a Gamma with its mean "
            "and variance (Fay and Feuer, 1997). Our own pseudo-observation weighs what the rows "
            "of its cell do, where theirs takes the largest weight."
        )
    if evidence.design.has_folds and evidence.scored:
        sentences.append(
            "Rank statistics such as ROC AUC are means over the folds. As folds share training "
            "rows, we double the variance of every metric of scores."
        )
    return sentences


def one_label_tests(evidence: Evidence, costs: Pricing | None, *, has_classes: bool) -> list[str]:
    lead = "the lead on accuracy over always giving one class by a sign test on the rows in dispute"
    if costs:
        lead = f"the lead on cost ({costs}) over {prices_of(costs).lead_test}"
    each = " of each class, with Bonferroni's correction" if has_classes else ""
    return describe_tests(evidence, each, lead)


def describe_tests(evidence: Evidence, skill: str, baselines: str) -> list[str]:
    """`skill` says what is set against the truth, and `baselines` names the second test."""
    has_folds = evidence.design.has_folds
    test = "Fisher's exact test (1935)"
    if has_folds:
        test = "Cochran, Mantel and Haenszel's test within the folds (Mantel and Haenszel, 1959)"
    sentences = [f"Skill was tested by {test}{skill}, and {baselines}. Both are one-sided."]
    if not is_even(
        evidence.counts.sample if isinstance(evidence.counts, Counts) else evidence.counts
    ):
        sentences.append(
            "We adapt the tests of skill and of the baselines to weights, by taking each weighted "
            "count as a Gamma."
        )
    if evidence.is_grouped:
        sentences.append(
            "Each claim must also hold by a t test on the groups' totals and, where errors are "
            "few, on counts that are divided by the design effect."
        )
    if has_folds:
        sentences.append(
            "As folds share training rows, we ask each p-value to be under a fifth of 1 - level, "
            "and not the usual half."
        )
    return sentences
