"""What errors cost: two prices, a price for each row, or one for each pair of classes."""

from .column import PriceColumn as PriceColumn
from .column import gives_class_away as gives_class_away
from .matrix import CostMatrix
from .pricing import Pricing as Pricing
from .pricing import dump_costs as dump_costs
from .pricing import load_costs as load_costs
from .pricing import read_costs as read_costs
from .two_prices import Costs
from .two_prices import are_probabilities as are_probabilities
from .two_prices import price_columns as price_columns
from .two_prices import without_rows as without_rows
from .two_prices import worth_flagging as worth_flagging

__all__ = ["CostMatrix", "Costs"]
