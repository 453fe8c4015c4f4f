"""For whom does the model work?"""

from .segments import Segments

__all__ = ["Segments"]
