"""Which of several models is best, and is the difference more than luck?"""

from ..verdict import ReleaseCheck
from .comparing import compare, compare_results
from .comparison import Comparison
from .of_means import first_notes as first_notes
from .pairing import check_paired as check_paired

__all__ = ["Comparison", "ReleaseCheck", "compare", "compare_results"]
