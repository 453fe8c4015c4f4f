"""`help()` explains every public call and result."""

import dataclasses
import inspect
import re

import pytest

import honesteval as he
from honesteval.scores.goals import Objective

MODULES = he, he.metrics, he.split, he.baselines, he.checks
PUBLIC = {
    name: own
    for module in MODULES
    for name in module.__all__
    if callable(own := getattr(module, name))
}
# What metrics and results offer to the library itself, and not to its users.
INTERNAL = {"of_each_answer", *vars(Objective)}
INTERNAL |= {"cheapest_numbers", "for_classes", "labels_of_totals", "stored", "terms_per_row"}


def is_method(member):
    """Not `inspect.isroutine`, which takes in a cached property too."""
    return inspect.isfunction(member) or inspect.ismethod(member)


def calls():
    """Each function, constructor and method once, by its own name."""
    found = {}
    for own in PUBLIC.values():
        if inspect.isfunction(own):
            found[own.__qualname__] = own
        elif not issubclass(own, he.metrics.Metric):
            for name, method in inspect.getmembers(own, is_method):
                is_ours = getattr(method, "__module__", "") or ""
                if name[0] != "_" and name not in INTERNAL and is_ours.startswith("honesteval"):
                    found[method.__qualname__] = method
    return found


CALLS = calls()


def is_explained(name, text):
    return re.search(rf"^ +(\w+, )*\**{name}(, \w+)*: ", text, re.MULTILINE)


@pytest.mark.parametrize("name", CALLS)
def test_a_call_explains_its_arguments_and_what_it_returns(name):
    text, signature = inspect.getdoc(CALLS[name]) or "", inspect.signature(CALLS[name])
    arguments = [own for own in signature.parameters if own != "self"]
    assert text and [own for own in arguments if not is_explained(own, text)] == []
    if arguments:
        assert "Returns:" in text or signature.return_annotation == "None"
    if "." not in name:
        assert ">>>" in text


@pytest.mark.parametrize("name", [n for n, own in PUBLIC.items() if inspect.isclass(own)])
def test_a_class_explains_its_arguments_or_lists_its_attributes(name):
    own = PUBLIC[name]
    text = inspect.getdoc(own) or ""
    if dataclasses.is_dataclass(own) or own is he.FittedModel:  # the library makes these
        assert "Attributes:" in text
    elif "__init__" in vars(own) and not issubclass(own, Exception):
        arguments = inspect.signature(own).parameters
        assert [argument for argument in arguments if not is_explained(argument, text)] == []
    assert text
