"""Which of several models is best, and is the difference more than luck?"""

from .comparing import compare, compare_results
from .comparison import Comparison, ReleaseCheck

__all__ = ["Comparison", "ReleaseCheck", "compare", "compare_results"]
