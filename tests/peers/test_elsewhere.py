"""The library in a real kernel, on a real cluster, and installed as users install it."""

import shutil
import subprocess
import sys
import venv

import nbclient
import nbformat
import pytest
from support import ROOT

EXAMPLES = ROOT / "examples"


def run(*command, **settings):
    return subprocess.check_output(command, text=True, **settings)


@pytest.mark.filterwarnings("ignore")  # Jupyter's own
def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    shown = [
        out["data"] for cell in notebook.cells for out in cell.get("outputs", ()) if "data" in out
    ]
    pages = [data["text/html"] for data in shown if "text/html" in data]
    assert len(pages) >= 13 and sum(page.count("<svg") for page in pages) >= 25


def test_dask_equals_the_serial_result():
    printed = run(sys.executable, EXAMPLES / "dask_cluster.py", "--rows", "200000", "--check")
    assert "All equal to the serial results." in printed


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_example(tmp_path, source):
    venv.create(tmp_path / "env", with_pip=True)
    python = tmp_path / "env" / "bin" / "python"
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(python, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT)
        target = next(tmp_path.glob("*.whl"))
    run(python, "-m", "pip", "install", "-q", target)
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    assert "beats every trivial rule" in run(python, "-I", folder / "thyroid.py", cwd=tmp_path)
    assert len(list((tmp_path / "env").rglob("honesteval/py.typed"))) >= 1
