"""Split once, choose on validation, and look at the test rows once."""

from .._fitting.models import GivenThreshold
from .fitted_model import FittedModel
from .study import Study

__all__ = ["FittedModel", "GivenThreshold", "Study"]
