"""Can the scores be read as probabilities?"""

from .calibration import Calibration
from .figures import Bin

__all__ = ["Bin", "Calibration"]
