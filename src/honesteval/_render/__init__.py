"""Blocks of plain text to every output format, with all the escaping."""
