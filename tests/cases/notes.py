"""A small result that is awkward to print."""

from honesteval._render.blocks import Heading, Paragraph
from honesteval._render.shown import Shown


class Note(Shown):
    def _blocks(self):
        return [Heading("_%$\\"), Paragraph("a@b.org")]

    def _lead(self):
        return [Paragraph("Plainly")]

    def to_records(self):
        return [{"label": "=1+1", "value": -1e-9, "rest": float("nan")}]
