"""What makes the folder safe to copy, and the promises that a release makes."""

import ast
import os
import shutil
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from hashlib import sha256
from random import Random
from unittest import mock

import pytest
from support import ROOT

import honesteval as he
from honesteval import split
from honesteval._folders import FOLDERS

SOURCE = ROOT / "src" / "honesteval"
FILES = sorted(SOURCE.rglob("*.py"))


@cache
def parsed(path):
    return ast.parse(path.read_text("utf-8"))


@cache
def imports(path, on_loading=False):
    """The outside modules, and the package's files, that a file imports."""
    outside, inside = set(), set()
    for node in parsed(path).body if on_loading else ast.walk(parsed(path)):
        if isinstance(node, ast.Import):
            outside.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            outside.add(node.module)
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                places = (base / alias.name, base)
                files = [f for p in places for f in (p.with_suffix(".py"), p / "__init__.py")]
                inside.add(next(file for file in files if file in FILES))
    return {name.split(".")[0] for name in outside}, inside


def test_only_the_standard_library_is_imported():
    assert set().union(*(imports(path)[0] for path in FILES)) <= sys.stdlib_module_names


def test_imports_never_run_in_a_circle():
    graph = {path: imports(path, on_loading=True)[1] for path in FILES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)


def part_of(path):
    return path.relative_to(SOURCE).parts[0].removesuffix(".py")


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(SOURCE)))
def test_a_file_loads_only_the_folders_that_its_own_folder_declares(path):
    part = part_of(path)
    loaded = set(map(part_of, imports(path, on_loading=True)[1]))
    assert loaded & set(FOLDERS) <= {part, *FOLDERS.get(part, ())}


@pytest.mark.parametrize(
    "path", sorted(SOURCE.glob("*/__init__.py")), ids=lambda path: path.parent.name
)
def test_a_folders_own_file_is_one_docstring(path):
    """So two threads that import its modules never wait on each other."""
    assert len(parsed(path).body) == 1


def test_no_file_shadows_a_standard_module():
    assert not {path.stem for path in SOURCE.iterdir()} & sys.stdlib_module_names


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(SOURCE)))
def test_underscores_stay_at_home_and_arguments_are_few(path):
    nodes = list(ast.walk(parsed(path)))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {f.name for f in functions} | {node.id for node in nodes if isinstance(node, ast.Name)}
    own |= {node.attr for node in attributes if getattr(node.value, "id", "") == "self"}
    used = {node.attr for node in attributes} - {"_replace", "_asdict", "_fields"}
    used |= {node.name for node in nodes if isinstance(node, ast.alias)}
    used -= {module.stem for module in FILES}
    assert not {name for name in used - own if name[0] == "_" != name[-1]}
    imported = [
        a.name for n in nodes if isinstance(n, ast.ImportFrom) and n.module for a in n.names
    ]
    assert not [name for name in imported if name[0] == "_"]
    for function in functions:
        assert len([arg for arg in function.args.args if arg.arg != "self"]) <= 6, function.name


def test_the_folder_is_all_there_is():
    others = {p.name for p in SOURCE.rglob("*") if p.is_file() and p.suffix not in (".py", ".pyc")}
    assert others == {"LICENSE", "py.typed"}
    assert (SOURCE / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert all(path.read_bytes().isascii() for path in FILES)


USE_A_COPY = """
import pickle, random, sys
sys.path.insert(0, sys.argv[1])
state = random.getstate()
from app.third_party import judge as he
y = [0, 1] * 30
study = he.Study(y, y)
study.add("random", he.baselines.Random())
for result in (study.test(), he.rank(y, y), he.cross_validate(he.baselines.Majority, y, y)):
    assert pickle.loads(pickle.dumps(result)).to_html() == result.to_html()
assert "honesteval" not in sys.modules and random.getstate() == state
print(he.count(y, y))
"""


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.slow
def test_a_renamed_copy_works_alone(tmp_path, is_zipped):
    home = tmp_path / "project"
    copy = home / "app" / "third_party" / "judge"
    shutil.copytree(SOURCE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for package in copy.parents[0], copy.parents[1]:
        (package / "__init__.py").touch()
    place = shutil.make_archive(str(home), "zip", home) if is_zipped else home
    printed = subprocess.check_output([sys.executable, "-I", "-S", "-c", USE_A_COPY, place])
    assert printed.strip() == b"Counts(tp=30, fp=0, fn=0, tn=30)"


def test_every_public_name_exists():
    for module in (he, he.counts, he.metrics, he.baselines, he.split, he.checks):
        assert all(hasattr(module, name) for name in module.__all__)


FIRST_USE = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
sys.path.insert(0, sys.argv[1])
import honesteval as he
assert he.metrics.recall(he.count([1], [1])) == 1
str(he.evaluate([0, 1] * 9, scores=[0.2, 0.7] * 9))
assert not {"honesteval.split", "honesteval.fitting", "honesteval.analyses"} & set(sys.modules)
names = "Study cross_validate split Audit baselines checks rows_needed document rank".split()
assert set(names) <= set(dir(he)) and not hasattr(he, "Stduy")
names += ["compare", "over_seeds"]
sys.setswitchinterval(1e-6)
start = threading.Barrier(len(names))
def use(name):
    start.wait()
    return getattr(he, name).__name__.split(".")[-1]
print(list(ThreadPoolExecutor(len(names)).map(use, names)) == names)
"""


def test_fitting_loads_on_first_use_even_from_many_threads():
    printed = subprocess.check_output([sys.executable, "-I", "-S", "-c", FIRST_USE, SOURCE.parent])
    assert printed.strip() == b"True"


def test_a_patch_of_what_loads_later_ends_with_its_block():
    with (
        mock.patch("honesteval.analyses.planning.rows_needed"),
        mock.patch("honesteval.rows_needed"),
    ):
        assert isinstance(he.rows_needed, mock.Mock)
    assert he.rows_needed.__name__ == "rows_needed" and "rows_needed" not in vars(he)


def split_digests():
    def digest(*parts):
        return sha256(repr(parts).encode()).hexdigest()[:12]

    found = []
    for rows, classes in ((60, 2), (5000, 2), (5000, 7)):
        y = [f"class {row % classes * (row % 3 == 0)}" for row in range(rows)]
        for groups in (None, [f"id {row * row % (rows // 2 + 1)}" for row in range(rows)]):
            parts = split.holdout(y, validation=0.25, groups=groups, seed=7)
            folds = split.kfold(y, 3, repeats=2, groups=groups, seed=7)
            held_out = parts.train, parts.validation, parts.test
            found += [digest(*held_out), digest(*folds)] if groups else [digest(*held_out, *folds)]
    return found


def awkward_splits(is_grouped):
    """Tiny classes, lopsided shares and few groups, where rounding and retries decide."""
    draw = Random(0).random
    for seed in range(400):
        sizes = [3 + int(draw() ** 3 * 40) for _ in range(2 + int(draw() * 6))]
        y = [label for label, size in enumerate(sizes) for _ in range(size)]
        test, validation = (round(0.01 + 0.43 * draw(), 1 + seed % 2) or 0.05 for _ in "tv")
        count = 4 + int(draw() ** 3 * 60)
        groups = [int(draw() ** 2 * count) if row > 3 else row for row in range(len(y))]
        if not is_grouped or seed % 4 == 0:
            ids = groups if is_grouped else None
            parts = split.holdout(y, test=test, validation=validation, groups=ids, seed=seed)
            yield parts.validation, parts.test


# These are promised to users. If this test fails, mend the code, never the figures.
PINNED = [
    "22d24fc4ff8a",
    "2d9b9373bcf7",  # a grouped holdout, which differs up to 0.3.0
    "1df972112cac",
    "b172bc676548",
    "73a744f67e0b",  # a grouped holdout, which differs up to 0.3.0
    "3aba01454f33",
    "7f2dce92133d",
    "081bc8bfdd99",  # a grouped holdout, which differs up to 0.3.0
    "d863b0b9cd19",
]


def test_seeded_splits_are_pinned():
    y = [0] * 16 + [1] * 4
    assert split.holdout(y, test=0.25).test == [2, 9, 11, 15, 19]
    assert split.kfold(y, 4, seed=1)[0][1] == [1, 4, 7, 9, 16]
    assert split_digests() == PINNED


@pytest.mark.filterwarnings("ignore:As groups")
@pytest.mark.parametrize("is_grouped, pinned", [(False, "2bc059ae8a7b"), (True, "b1109aa22d26")])
def test_awkward_splits_are_pinned(is_grouped, pinned):
    assert sha256(repr([*awkward_splits(is_grouped)]).encode()).hexdigest()[:12] == pinned


@pytest.mark.parametrize("hash_seed", ["1", "2"])
@pytest.mark.slow
def test_splits_ignore_the_hash_seed(hash_seed):
    paths = os.pathsep.join(str(ROOT / folder) for folder in ("src", "tests"))
    settings = {**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": paths}
    script = "import test_package; print(*test_package.split_digests())"
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=settings, text=True).split()
        == PINNED
    )
