"""Figures as lines of text and as Markdown tables."""

from collections import defaultdict

from .figures import RELATIVE_POWER, RELATIVE_WIDTH
from .scenario import SCENARIOS
from .verdicts import LISTED, WORSE, WORST_FIRST, excess, verdict


def _value(figure):
    error = f" ± {figure.error:.3f}" if figure.error >= 0.0005 else ""
    usual = "" if figure.usual is None else f" ({figure.usual:.3f})"
    return f"{figure.value:.3f}{error}{usual}"


def _bound(figure):
    bounds = ("≥", figure.least), ("≤", figure.most)
    return ", ".join(f"{sign} {bound:.3g}" for sign, bound in bounds if bound is not None)


def _label(name, figure):
    return f"{name}: {figure.measure}" if figure.measure else name


def line(figure, shortfalls):
    runs = "exact" if figure.runs is None else f"{figure.runs} runs"
    place = f"{figure.scenario}, {figure.kind} [{figure.cell}] {_label(figure.series, figure)}"
    parts = (f"{place} {_value(figure)}", _bound(figure), runs)
    return f"{verdict(figure, shortfalls)}: {'; '.join(filter(None, parts))}"


def _table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _typical(figures):
    """The worst cell, by its bound or else by its coverage. Of other figures, the middle one."""
    if bounded := [figure for figure in figures if _bound(figure)]:
        return max(bounded, key=lambda figure: excess(figure, figure.value, figure.value))
    ordered = sorted(figures, key=lambda figure: figure.value)
    return ordered[0 if ordered[0].measure == "coverage" else len(ordered) // 2]


def _summary(figures, shortfalls):
    if not figures:
        return ""
    worst = min((verdict(figure, shortfalls) for figure in figures), key=WORST_FIRST.index)
    shown = _typical(figures)
    text = " ".join(filter(None, (_value(shown), _bound(shown) and f"[{_bound(shown)}]")))
    if worst == LISTED or worst.startswith("FAILS"):
        return f"**{text}**, {worst}"
    return f"{text}, {worst}" if worst.startswith("too few") else text


def scenario_tables(name, figures, shortfalls):
    """A row for each family of intervals, and then one for each reading."""
    families, readings = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for figure in figures:
        if figure.measure:
            measure = figure.measure.removeprefix("median ")
            families[figure.family, figure.kind][measure].append(figure)
        else:
            # Readings with no bound, such as power, mean nothing apart from their cell.
            readings[figure.series, "the worst" if _bound(figure) else figure.cell].append(figure)
    order = ("coverage", "width", RELATIVE_WIDTH, "power", "power / usual", "false winners")
    measures = [m for m in order if any(m in found for found in families.values())]
    parts = [f"### `{name}`", SCENARIOS[name].simulate.__doc__.splitlines()[0]]
    if families:
        rows = [
            [*key, *(_summary(found[measure], shortfalls) for measure in measures)]
            for key, found in families.items()
        ]
        parts.append(_table(["Interval", "Cells", *map(str.capitalize, measures)], rows))
    if readings:
        rows = [[*key, _summary(found, shortfalls)] for key, found in readings.items()]
        parts.append(_table(["Reading", "Cell", "Figure"], rows))
    return "\n\n".join(parts)


def shortfall_table(figures, shortfalls):
    rows = [
        [f"`{f.scenario}`", f.cell, _label(f.series, f), _value(f), _bound(f)]
        for f in figures
        if verdict(f, shortfalls) in (LISTED, WORSE)
    ]
    header = ["Scenario", "Cell", "What", "Figure", "Bound"]
    return f"### Known shortfalls\n\n{_table(header, rows)}" if rows else ""


def overview(figures, shortfalls):
    """One row for each scenario of intervals, with its worst figure of each kind."""

    def worst(pick, found, measure, kind=None):
        kept = (f for f in found if f.measure == measure and kind in (None, f.kind))
        bounded = [f for f in kept if f.least is not None or f.most is not None]
        return f"{pick(f.value for f in bounded):.3f}" if bounded else ""

    by_scenario = defaultdict(list)
    for figure in figures:
        by_scenario[figure.scenario].append(figure)
    rows = [
        [
            f"`{name}`",
            worst(min, found, "coverage", "ordinary"),
            worst(min, found, "coverage", "hard"),
            worst(max, found, f"median {RELATIVE_WIDTH}"),
            worst(min, found, RELATIVE_POWER),
            worst(max, found, "false winners"),
            str(sum(verdict(figure, shortfalls) in (LISTED, WORSE) for figure in found) or ""),
        ]
        for name, found in by_scenario.items()
    ]
    header = ["Scenario", "Coverage", "In hard cells", RELATIVE_WIDTH, RELATIVE_POWER]
    rows = [row for row in rows if row[1] or row[2]]
    return _table([*map(str.capitalize, header), "False winners", "Shortfalls"], rows)
