"""These names live in `containers` and `tables`; import them from there."""

from . import containers, tables

column_names, read_column = tables.column_names, tables.read_column
is_whole_or_text = tables.is_whole_or_text
own_rows, snapshot = containers.own_rows, containers.snapshot
