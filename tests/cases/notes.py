"""A small result that is awkward to print."""

from honesteval._text import Heading, Paragraph
from honesteval.result import Result


class Note(Result):
    def _blocks(self):
        return [Heading("_%$\\"), Paragraph("a@b.org")]

    def _lead(self):
        return [Paragraph("Plainly")]

    def to_records(self):
        return [{"label": "=1+1", "value": -1e-9, "rest": float("nan")}]
