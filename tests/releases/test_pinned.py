"""An exempted figure is still held to something."""

from dataclasses import replace

import moved
import pytest
from pinned import hold, hold_estimate, hold_p_value
from support import FRAUD, counts

import honesteval as he

PINNED = [0.5, 0.4, 0.6]


def estimate(value, low, high):
    return replace(he.evaluate_counts(FRAUD)["recall"], value=value, low=low, high=high)


@pytest.fixture(autouse=True)
def exemptions(monkeypatch):
    monkeypatch.setattr(moved, "LIMITS", {"moved*": "a reason"})
    monkeypatch.setattr(moved, "LARGER_MOVES", {"moved far": (3, "a reason")})
    monkeypatch.setattr(moved, "CONCLUSIONS", {"moved*": ("b", "a reason")})
    monkeypatch.setattr(moved, "PLANS_AND_PROMISES", {"*": "a reason"})
    monkeypatch.setattr(moved, "SPLITS", {"moved": "a reason"})


def test_what_an_exemption_allows():
    hold_estimate("moved", estimate(0.5, 0.38, 0.65), PINNED)
    hold_estimate("moved far", estimate(0.5, 0.46, 0.54), PINNED)
    hold_estimate("promise", estimate(0.55, 0.45, 0.65), PINNED)
    hold_p_value("moved", 0.02, 0.05)
    hold("moved", "b", "a")
    hold("plan", 120, 100)
    hold("promise", counts(2, 2, 2, 4), [1, 2, 3, 4])
    hold("moved", he.Split(train=[1, 2], test=[0]), [[0, 1], [], [2]])


FAULTS = {
    "not named": lambda: hold_estimate("other", estimate(0.5, 0.39, 0.6), PINNED),
    "exact": lambda: hold_estimate("moved", estimate(0.5, 0.39, 0.6), PINNED, is_exact=True),
    "value": lambda: hold_estimate("moved", estimate(0.51, 0.4, 0.6), PINNED),
    "too wide": lambda: hold_estimate("moved", estimate(0.5, 0.34, 0.66), PINNED),
    "too narrow": lambda: hold_estimate("moved", estimate(0.5, 0.44, 0.56), PINNED),
    "too far": lambda: hold_estimate("moved far", estimate(0.5, 0.1, 0.9), PINNED),
    "off its value": lambda: hold_estimate("moved", estimate(0.5, 0.51, 0.71), PINNED),
    "promised value": lambda: hold_estimate("promise", estimate(0.65, 0.55, 0.75), PINNED),
    "p-value": lambda: hold_p_value("moved", 0.5, 0.01),
    "exact p-value": lambda: hold_p_value("moved", 0.011, 0.01, is_exact=True),
    "conclusion": lambda: hold("moved", "c", "a"),
    "counts": lambda: hold("moved", counts(2, 2, 2, 4), [1, 2, 3, 4]),
    "plan": lambda: hold("plan", 160, 100),
    "lost row": lambda: hold("moved", he.Split(train=[1], test=[0]), [[0, 1], [], [2]]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_no_exemption_allows(fault):
    with pytest.raises(AssertionError):
        FAULTS[fault]()
