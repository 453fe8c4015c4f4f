"""This name lives in `tables`; import it from there."""

from . import tables

row_keys = tables.row_keys
