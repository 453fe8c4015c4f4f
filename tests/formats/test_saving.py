import csv
import io
import json
import os
import pickle
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from cases.notes import Note
from cases.results import MARKED, MARKUP, PLAIN, Page, each_result
from support import FRAUD, refuses

import honesteval as he
from honesteval.formats.saving import _WRITERS


def test_text_stays_text(tmp_path):
    assert r"\_\%\$\textbackslash{}" in Note().to_latex()
    assert r"a<!---->\@b.org" in Note().to_markdown()
    Note().save(path := tmp_path / f"{'n' * 244}.csv")
    assert list(csv.reader(path.read_text().splitlines()))[1] == ["'=1+1", "-1e-09", ""]


def test_a_read_only_file_stays(tmp_path):
    (path := tmp_path / "a.tex").write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        Note().save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@each_result
def test_every_format_holds_the_same_figures(kind):
    result = PLAIN[kind]
    text = str(result)
    assert text == repr(result) and text.isascii() and max(map(len, text.splitlines())) <= 80
    assert not re.search(r"\bnan\b", text + result.to_html())

    def figures(text):
        return set(re.findall(r"\d+(?:[,./]\d+)*", text))

    assert (
        figures(text) == figures(result.to_markdown()) <= figures(Page(result._repr_html_()).text)
    )
    assert str(pickle.loads(pickle.dumps(result))) == text


@each_result
def test_users_text_stays_text(kind):
    result = MARKED[kind]
    page = Page(result.to_html())
    assert not page.tags & {"b", "script", "link", "img"} and not page.attributes & {
        "src",
        "href",
        "id",
    }
    assert (MARKUP in page.text) == (MARKUP in str(result))
    assert "<b>" not in result.to_markdown() and "a|b" not in result.to_markdown()
    for svg in re.findall("<svg.*?</svg>", result.to_html()):
        chart = ElementTree.fromstring(svg)
        assert chart.get("aria-label") and chart.find("desc").text


@each_result
def test_records_go_into_a_csv_file(kind):
    records = PLAIN[kind].to_records()
    assert all(list(record) == list(records[0]) for record in records)
    assert {type(value) for r in records for value in r.values()} <= {
        str,
        int,
        float,
        bool,
        type(None),
    }
    file = io.StringIO()
    csv.DictWriter(file, records[0]).writerows(records)
    assert len(file.getvalue().splitlines()) == len(records)


def test_save(tmp_path):
    report = he.evaluate_counts(FRAUD, name="mod\u00e8le")
    for suffix, expected in {
        ".html": report.to_html(),
        ".MD": report.to_markdown(),
        ".txt": f"{report}\n",
    }.items():
        report.save(tmp_path / f"r{suffix}")
        assert (tmp_path / f"r{suffix}").read_text("utf-8") == expected
    report.save(str(tmp_path / "r.json"))
    assert json.loads((tmp_path / "r.json").read_bytes()) == report.to_dict()
    PLAIN["roc"].save(tmp_path / "a.svg")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag == "{http://www.w3.org/2000/svg}svg"
    refuses(lambda: report.save(tmp_path / "r.pdf"), ".html", ".md", ".txt", ".json")
    assert len(os.listdir(tmp_path)) == 5


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "r.txt").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"r\.txt'"):
        PLAIN["report"].save(tmp_path / "r.txt")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("suffix", _WRITERS)
def test_every_format_keeps_control_characters_as_text(tmp_path, suffix):
    name = "start\x1b[2J\x07\u202e\r\nend"
    he.evaluate_counts(FRAUD, name=name).save(path := tmp_path / f"r{suffix}")
    text = path.read_bytes().decode()
    if suffix == ".csv":  # it holds data, so the name comes back whole in its cell
        assert next(csv.DictReader(io.StringIO(text, newline="")))["model"] == name
    else:
        assert "start" in text and "\nend" not in text
        assert text.replace("\r\n", "").replace("\n", "").isprintable()


@pytest.mark.parametrize("suffix", _WRITERS)
def test_a_lone_surrogate_is_spelled_out(tmp_path, suffix):
    he.evaluate_counts(FRAUD, name="a\udc80").save(path := tmp_path / f"r{suffix}")
    assert re.search(r"\\\S*udc80", path.read_text("utf-8"))


def test_save_offers_only_the_formats_that_a_result_has(tmp_path):
    with pytest.raises(he.InputError) as refusal:
        Note().save(tmp_path / "a.pdf")
    offered = {suffix for suffix in _WRITERS if suffix in str(refusal.value).partition("End it")[2]}
    assert offered >= {".html", ".md", ".tex", ".txt", ".csv"} and not offered & {".json", ".svg"}
    refuses(lambda: Note().save(tmp_path / "a.svg"), "no format of this Note")
    refuses(lambda: Note().save(None), "path is None")


def test_the_names_of_charts():
    names = {"baselines", "confusion_matrix", "roc", "pr", "threshold", "cost"}
    assert names <= set(PLAIN["report"].charts)
    assert PLAIN["calibration"].charts == ["reliability"] and PLAIN["split"].charts == []


@each_result
def test_every_chart_on_a_page_has_a_name(kind):
    assert len(set(PLAIN[kind].charts)) == PLAIN[kind].to_html().count("<svg")


def test_plot_refuses_before_it_draws():
    class Axes:
        set_xlabel = None

    refuses(lambda: PLAIN["report"].plot(Axes(), "auc"), "'auc'", "'roc', 'pr'")
    refuses(lambda: PLAIN["report"].plot(Axes(), ["roc"]), "['roc']", "'roc', 'pr'")
    refuses(lambda: PLAIN["report"].plot("roc"), "type str", "plt.subplots()")
    refuses(lambda: PLAIN["split"].plot(Axes()), "Split has no chart")


@pytest.mark.parametrize("suffix", [".csv", ".svg", ".json", ".txt", ".md", ".html"])
def test_every_file_carries_the_warnings(suffix, tmp_path):
    report, path = he.evaluate([1, 0] * 20, [0] * 40), tmp_path / f"saved{suffix}"
    for result in [report] if suffix == ".svg" else [report, report.select("recall")]:
        result.save(path)
        assert "never-fires" in path.read_text("utf-8")


def test_the_flat_figures_of_derived_results_count_the_warnings():
    sound = he.evaluate([1, 0] * 20, scores=[0.8, 0.3, 0.4, 0.6] * 10)
    leaky = replace(sound, findings=(he.Finding("duplicates", "warning", "Rows repeat."),))
    derived = [leaky.calibration(), leaky.by([0] * 20 + [1] * 20), leaky.select("recall")]
    derived += [leaky.since(sound), he.compare_results({"leaky": leaky, "sound": sound})]
    assert all(result.to_flat()["warnings"] >= 1 for result in derived)
