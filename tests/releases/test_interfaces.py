"""Every documented name and argument. If a test here fails, mend the code and never the samples."""

import inspect
import re
from functools import reduce
from math import inf, nan

import pytest
from support import ROOT

import honesteval as he

FILES = sorted((ROOT / "tests" / "samples").glob("interface-*.txt"))
# Earlier samples also name the module that held a name. No user doc shows any but these five.
UNDOCUMENTED_MODULE = r"^honesteval\.(?!(counts|metrics|baselines|split|checks)\.)[a-z]+\.(?=\w)"
RELEASED = [line for file in FILES for line in file.read_text().splitlines()]
LINES = sorted({re.sub(UNDOCUMENTED_MODULE, "honesteval.", line) for line in RELEASED})


@pytest.mark.parametrize("line", LINES)
def test_names_and_signatures(line):
    """A later release may add optional arguments after these, and nothing else."""
    path, _, arguments = line.partition("(")
    found = reduce(getattr, path.split(".")[1:], he)
    if path.count(".") == 1 and not path.endswith("__"):
        assert path.split(".")[1] in he.__all__
    if not arguments:
        return
    released = inspect.signature(eval(f"lambda {arguments[:-1]}: 0", {"nan": nan, "inf": inf}))
    now = inspect.signature(found).parameters
    for position, old in enumerate(released.parameters.values()):
        assert now[old.name].kind == old.kind
        assert old.default is old.empty or repr(now[old.name].default) == repr(old.default)
        assert old.kind == old.KEYWORD_ONLY or list(now).index(old.name) == position
    added = [now[name] for name in now if name not in released.parameters]
    assert all(parameter.default is not parameter.empty for parameter in added)
