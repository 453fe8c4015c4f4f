"""Every finding that the source can make is known to the gate, the page and the reference."""

import ast
from functools import cache

from support import ROOT

from honesteval.findings import _INHERITED_WARNINGS, CODES
from honesteval.formats.plain_words import _MEANINGS


@cache
def made():
    """Each call that makes a finding, as its code and whether it can be a warning."""
    sources = (path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    return {
        (
            ast.literal_eval(node.args[0]),
            node.func.id == "warning" or any(own.arg == "is_warning" for own in node.keywords),
        )
        for source in sources
        if "findings import" in source and ("note(" in source or "warning(" in source)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("note", "warning")
    }


def test_the_codes_are_those_that_are_made():
    assert sorted(CODES) == sorted({code for code, _ in made()})


def test_every_warning_has_a_meaning_in_plain_words():
    warnings = {code for code, can_warn in made() if can_warn}
    assert set(_MEANINGS) == warnings >= set(_INHERITED_WARNINGS)


def test_every_code_is_in_the_reference():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [code for code in CODES if f"`{code}`" not in reference] == []
