"""Blocks as HTML: a fragment for notebooks, or a page that stands alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from .._text import Block, Bold, Chart, Heading, Lead, Paragraph, Table, visible, width_of
from .svg import escape, to_svg

# In characters: the width of a printed page, and the longest cell that is kept on one line.
_PAPER_WIDTH, _LONG = 96, 24

# Every rule is scoped and every colour is inherited or translucent, so the host
# page keeps its styles and its theme shows through.
_STYLE = """\
.honesteval{font:14px/1.5 system-ui,sans-serif;max-width:760px}
.honesteval h1{font-size:26px;line-height:1.25;margin:0 0 10px;overflow-wrap:anywhere}
.honesteval h2{font-size:19px;line-height:1.3;margin:28px 0 10px;padding-top:14px;\
border-top:1px solid #8886;overflow-wrap:anywhere}
.honesteval h3{font-size:17px;margin:0 0 10px;overflow-wrap:anywhere}
.honesteval p{margin:10px 0;overflow-wrap:anywhere}
.honesteval .he-lead p{font-size:18px;line-height:1.4}
.honesteval p.he-warning{border:1px solid #e8590c;border-left-width:8px;border-radius:4px;\
padding:8px 12px;background:#e8590c2e;font-weight:600}
.honesteval .he-scroll{overflow-x:auto;margin:14px 0}
.honesteval table{border-collapse:collapse;table-layout:auto;margin:0;color:inherit;\
font-size:clamp(11px,3vw,13px);font-variant-numeric:tabular-nums}
.honesteval th,.honesteval td{padding:3px clamp(4px,1.2vw,9px);text-align:right;\
max-width:none;border-bottom:1px solid #8884}
.honesteval td{white-space:nowrap}
.honesteval thead th{border-bottom:1px solid #888}
.honesteval tr>:first-child{text-align:left}
.honesteval tbody th{min-width:5.5em}
.honesteval th.he-long{min-width:12em}
.honesteval .he-charts{display:flex;flex-wrap:wrap;gap:16px 24px;margin-top:18px;\
align-items:flex-start}
.honesteval .he-trusted{display:block!important}
.honesteval svg{max-width:100%;height:auto}
.honesteval .he-signature{display:flex;flex-wrap:wrap;gap:0 24px;margin:0 0 40px;max-width:760px}
.honesteval .he-signature span{flex:1 0 140px;margin-top:40px;border-top:1px solid;font-size:12px}
.honesteval.he-document{max-width:1128px}
.honesteval.he-document p{max-width:760px;box-sizing:border-box;margin:8px 0}
.honesteval.he-document .he-warning{margin:5px 0;padding:3px 10px;font-weight:inherit}
.honesteval.he-document h3{margin-top:18px}
.honesteval.he-document .he-lead p{font-size:inherit;line-height:inherit}
.honesteval.he-document .he-small{columns:26em;column-gap:24px;font-size:.86em}
.honesteval.he-document .he-small p{margin-top:0}
@media screen{
.honesteval.he-document .he-scroll,.honesteval.he-document .he-trusted\
{display:inline-block!important;vertical-align:top;max-width:100%}
.honesteval.he-document .he-scroll{margin:6px min(24px,max(0px,100vw - 760px)) 6px 0}
}
@media print{
.honesteval.he-document{font-size:12px}
.honesteval h1,.honesteval h2,.honesteval h3{break-after:avoid}
.honesteval svg,.honesteval tr,.honesteval .he-warning,.honesteval .he-short{break-inside:avoid}
.honesteval .he-charts{display:block;orphans:1;widows:1}
.honesteval svg{width:47%;max-height:95vh;margin:0 2% 14px 0;vertical-align:top}
.honesteval .he-scroll{overflow:visible}
.honesteval table{font-size:11px}
.honesteval th,.honesteval td{padding:2px 6px}
.honesteval .he-long{white-space:normal;overflow-wrap:anywhere}
.honesteval .he-wide{display:none}
.honesteval .he-panels{display:block!important}
.honesteval .he-signature{break-inside:avoid;break-before:avoid;break-after:page}
}"""
# An untrusted notebook strips SVG down to its words. It strips the style sheet too, and only that
# shows the charts.
_CHARTS = '<div class="he-trusted" style="display:none"><div class="he-charts">{}</div></div>'


class Signature(Paragraph):
    """Blanks to fill in by hand, each after its label and a colon. It ends a document's opening."""

    __slots__ = ()


class SmallPrint(Paragraph):
    __slots__ = ()


def to_fragment(blocks: Sequence[Block]) -> str:
    parts = []
    for wrapper, run in groupby(blocks, _wrapper):
        parts.append(wrapper.format("\n".join(map(_block, run))))
    body = "\n".join(parts)
    # These two classes stop notebooks from reading "$" in a label as maths.
    classes = "tex2jax_ignore mathjax_ignore" + " he-document" * _is_document(blocks)
    return f'<div class="honesteval {classes}"><style>{_STYLE}</style>\n{body}\n</div>'


def to_page(blocks: Sequence[Block]) -> str:
    title = next((block.text for block in blocks if isinstance(block, Heading)), "honesteval")
    width = 1128 if _is_document(blocks) else 760  # three charts across, or two
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
        f"<title>{escape(title)}</title></head>\n"
        f'<body style="max-width:{width}px;margin:24px auto;padding:0 14px">'
        f"{to_fragment(blocks)}</body></html>\n"
    )


def _is_document(blocks: Iterable[Block]) -> bool:
    return any(isinstance(block, Signature) for block in blocks)


def _wrapper(block: Block) -> str:
    """The element that holds a run of such blocks."""
    if isinstance(block, SmallPrint):
        return '<div class="he-small">{}</div>'
    return _CHARTS if isinstance(block, Chart) else "{}"


def _block(block: Block) -> str:
    if isinstance(block, Signature):
        blanks = (f"<span>{escape(label)}</span>" for label in re.findall(r"(\w+):", block.text))
        return f'<div class="he-signature">{" ".join(blanks)}</div>'
    if isinstance(block, Heading):
        return f"<h{block.level}>{escape(block.text)}</h{block.level}>"
    if isinstance(block, Paragraph):
        kind = ' class="he-warning"' if block.is_warning else ""
        return f"<p{kind}>{escape(block.text)}</p>"
    if isinstance(block, Lead):
        return f'<div class="he-lead">{"".join(map(_block, block.blocks))}</div>'
    if not isinstance(block, Table):
        return to_svg(block)
    if len(panels := _paper_panels(block)) == 1:
        return _table(block)
    # A screen scrolls a wide table. Paper cannot, and gets it a few columns at a time.
    return (
        f'<div class="he-wide">{_table(block)}</div>'
        f'<div class="he-panels" style="display:none">{"".join(map(_table, panels))}</div>'
    )


def _paper_panels(table: Table) -> list[Table]:
    """The table in parts that each fit a printed page, and each have the rows' names."""
    widths = []
    for title, *cells in zip(table.header, *table.rows):
        unbroken = [*title.split(), *cells]  # a column's title wraps between its words
        widths.append(2 + min(max((width_of(visible(s)) for s in unbroken), default=0), _LONG))
    groups, used = [[0]], widths[0]
    for column, width in enumerate(widths[1:], 1):
        if used + width > _PAPER_WIDTH:
            groups, used = [*groups, [0]], widths[0]
        groups[-1].append(column)
        used += width
    return [
        Table([table.header[c] for c in group], [[row[c] for c in group] for row in table.rows])
        for group in groups
    ]


def _table(table: Table) -> str:
    header = "".join(_cell(text, "th", "col") for text in table.header)
    rows = "\n".join(
        f"<tr>{_cell(name, 'th', 'row')}{''.join(_cell(cell, 'td') for cell in cells)}</tr>"
        for name, *cells in table.rows
    )
    kind = "he-scroll he-short" if len(table.rows) <= 15 else "he-scroll"
    return (
        f'<div class="{kind}"><table><thead><tr>{header}</tr></thead>\n'
        f"<tbody>{rows}</tbody></table></div>"
    )


def _cell(text: str, tag: str, scope: str = "") -> str:
    shown, attributes = escape(text), f' scope="{scope}"' if scope else ""
    if width_of(visible(text)) > _LONG:
        attributes += ' class="he-long"'
        # On a narrow screen a long name may wrap between its words, so that figures stay in view.
        shown = shown.replace("_", "_<wbr>") if scope else shown
    if isinstance(text, Bold):
        shown = f"<strong>{shown}</strong>"
    return f"<{tag}{attributes}>{shown}</{tag}>"
