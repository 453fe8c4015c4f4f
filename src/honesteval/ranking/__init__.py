"""Scores in order: the counts at every threshold, with their curves and gains."""

from .curves import Curve, Sweep
from .gains import Gains
from .ranking import Ranking, rank

__all__ = ["Curve", "Gains", "Ranking", "Sweep", "rank"]
