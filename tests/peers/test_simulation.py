"""The simulation's own judging, on made-up scenarios whose true rates are known."""

import json
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest


@pytest.fixture
def harness(monkeypatch, tmp_path, capsys):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    command, parts, verdicts = (
        import_module(f"bench.simulation.{name}") for name in ("__main__", "scenario", "verdicts")
    )
    listed, written = tmp_path / "shortfalls.jsonl", tmp_path / "figures.jsonl"
    listed.touch()
    monkeypatch.setattr(verdicts, "SHORTFALLS", listed)

    def run(simulate, *options, kind="ordinary", runs=400):
        """The exit code, and each figure by its measure."""
        simulate.__name__, simulate.__doc__ = "made_up", "A made-up scenario."
        cells = {"development": [parts.Cell(kind, {})], "confirmation": []}
        monkeypatch.setitem(parts.SCENARIOS, "made_up", parts.Scenario(simulate, runs, 0, cells))
        code = command.main(["made_up", "--json", str(written), *options])
        return code, {f["measure"]: f for f in map(json.loads, written.read_text().splitlines())}

    def normal(margin, truth=0, usual_margin=1.96):
        """A standard normal estimate of a difference, plus or minus these margins."""

        def simulate(rng, runs):
            for value in rng.normal(truth, 1, runs):
                ours, usual = ((value - m, value + m) for m in (margin, usual_margin))
                yield parts.Interval("mean", ours, truth, usual, is_difference=True)

        return simulate

    return SimpleNamespace(
        run=run,
        normal=normal,
        parts=parts,
        main=command.main,
        written=written,
        list=lambda figure: listed.write_text(json.dumps(figure)),
        output=lambda: capsys.readouterr().out,
    )


def verdicts_of(figures):
    return {name: f["verdict"] for name, f in figures.items() if f["verdict"] != "no bound"}


def test_a_right_interval_holds(harness):
    code, figures = harness.run(harness.normal(2.1))
    assert code == 0
    assert verdicts_of(figures) == dict.fromkeys(
        ["coverage", "false winners", "median width / usual"], "holds"
    )
    assert figures["coverage"]["value"] == pytest.approx(0.964, abs=0.03)
    assert figures["median width / usual"]["value"] == pytest.approx(2.1 / 1.96)


def test_a_narrow_interval_fails_on_fresh_runs(harness):
    code, figures = harness.run(harness.normal(1.44))  # it covers 0.85
    assert code == 1
    assert figures["coverage"]["verdict"] == figures["false winners"]["verdict"] == "FAILS"
    assert figures["coverage"]["runs"] == 1600
    assert "FAILS: made_up" in harness.output()


def test_a_wide_interval_fails_on_width_and_power(harness):
    code, figures = harness.run(harness.normal(3, truth=2.5))  # power 0.31, against 0.71
    assert code == 1
    assert verdicts_of(figures) == {
        "coverage": "holds",
        "power / usual": "FAILS",
        "median width / usual": "FAILS",
    }


def test_only_coverage_counts_where_the_usual_method_does_not_cover(harness):
    code, figures = harness.run(harness.normal(3, truth=2.5, usual_margin=1))
    assert (code, verdicts_of(figures)) == (0, {"coverage": "holds"})


@pytest.mark.parametrize(("kind", "floor"), [("ordinary", 0.92), ("hard", 0.9), ("unseen", None)])
def test_the_kind_sets_the_floor(harness, kind, floor):
    code, figures = harness.run(harness.normal(1), kind=kind)
    assert (code, figures["coverage"]["least"]) == (floor is not None, floor)


@pytest.mark.parametrize(
    ("margin", "code", "verdict"),
    [
        (1.44, 0, "known shortfall"),
        (1.15, 1, "FAILS: worse than listed"),
        (2.1, 0, "holds, though listed"),
    ],
)
def test_a_listed_figure_fails_only_if_it_gets_worse(harness, margin, code, verdict):
    harness.list(harness.run(harness.normal(1.44, truth=1), kind="hard")[1]["coverage"])
    found, figures = harness.run(harness.normal(margin, truth=1), "--seed", "1", kind="hard")
    assert (found, figures["coverage"]["verdict"]) == (code, verdict)


def test_a_listing_excuses_only_its_own_figure(harness):
    harness.list(harness.run(harness.normal(1.44))[1]["coverage"])
    code, figures = harness.run(harness.normal(1.44))
    assert (code, figures["false winners"]["verdict"]) == (1, "FAILS")


@pytest.mark.parametrize(("value", "code"), [(1.5, 0), (1.4, 0), (1.51, 1)])
def test_an_exact_figure_over_its_ceiling_may_not_rise(harness, value, code):
    def exact(value):
        return lambda rng, runs: [harness.parts.Reading("amount", value, most=1)]

    failed, figures = harness.run(exact(1.5), runs=0)
    harness.list(figures[""])
    assert (failed, harness.run(exact(value), runs=0)[0]) == (1, code)


def test_a_short_run_says_that_it_cannot_tell_but_catches_a_gross_miss(harness):
    code, figures = harness.run(harness.normal(2.1), "--runs", "0.03")
    assert (code, figures["coverage"]["verdict"]) == (0, "too few runs to tell")
    assert "too few runs to tell" in harness.output()
    assert harness.run(harness.normal(0.5), "--runs", "0.03")[0] == 1


def test_bad_luck_in_the_first_runs_is_thrown_away(harness):
    rates = iter([0.2, 0.02])

    def simulate(rng, runs):
        claims = np.arange(runs) < next(rates) * runs
        return [harness.parts.Reading("claim", claim, most=0.06) for claim in claims]

    code, figures = harness.run(simulate)
    assert (code, figures[""]["value"], figures[""]["runs"]) == (0, 0.02, 1600)


def test_a_miss_within_chance_never_holds(harness):
    def simulate(rng, runs):
        return [harness.parts.Reading("claim", run % 16 == 0, most=0.06) for run in range(runs)]

    figure = harness.run(simulate)[1][""]
    assert (figure["verdict"], figure["runs"]) == ("too few runs to tell", 4800)


@pytest.mark.parametrize("simulate", [lambda rng, runs: 1 / 0, lambda rng, runs: []])
def test_a_cell_that_raises_or_measures_nothing_fails(harness, simulate):
    assert harness.run(simulate)[0] == 1


def test_a_seed_repeats_its_draws_and_another_gives_fresh_ones(harness):
    first, again, other = (harness.run(harness.normal(1), "--seed", s)[1] for s in "112")
    assert first == again != other


def test_saved_figures_print_as_tables_with_their_shortfalls(harness):
    coverage = harness.run(harness.normal(1.44, truth=1), kind="hard")[1]["coverage"]
    harness.list(coverage)
    harness.output()
    assert harness.main(["made_up", "--read", str(harness.written), "--markdown"]) == 0
    table, shortfalls = harness.output().split("### Known shortfalls")
    assert f"| mean | hard | **{coverage['value']:.3f} ± " in table
    assert f"| mean: coverage | {coverage['value']:.3f} ± " in shortfalls


def test_a_width_is_not_failed_while_the_usual_methods_coverage_is_in_doubt(harness):
    def simulate(rng, runs):
        return [harness.parts.Interval("mean", (-2, 2), 0, (-1, 1))] * runs

    assert harness.run(simulate, runs=200)[1]["median width / usual"]["verdict"] == "FAILS"
    code, figures = harness.run(simulate, "--small", runs=200)
    assert (code, figures["median width / usual"]["verdict"]) == (0, "too few runs to tell")


def test_cells_have_names_of_their_own_and_every_shortfall_names_one(harness):
    verdicts = import_module("bench.simulation.verdicts")
    cells = [
        (name, cell.name)
        for name, scenario in harness.parts.SCENARIOS.items()
        for cell_set in scenario.cells.values()
        for cell in cell_set
    ]
    assert len(set(cells)) == len(cells)
    for listed in verdicts.read_figures(Path(verdicts.__file__).with_name("shortfalls.jsonl")):
        assert (listed.scenario, listed.cell) in cells or listed.measure.startswith("median")
        assert verdicts.excess(listed, listed.value, listed.value) > 0
