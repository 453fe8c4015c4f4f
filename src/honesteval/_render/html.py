"""Blocks as HTML: a fragment for notebooks, or a page that stands alone."""

from __future__ import annotations

from collections.abc import Sequence

from .blocks import Block, Chart, Heading, Paragraph, Table
from .svg import escape, to_svg

# Every rule is scoped and every colour is inherited or translucent, so the host
# page keeps its styles and its theme shows through.
_STYLE = """\
.honesteval{font:14px/1.5 system-ui,sans-serif;max-width:760px}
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
.honesteval svg{max-width:100%;height:auto}"""


def to_fragment(
    blocks: Sequence[Block], charts: Sequence[Chart], lead: Sequence[Block] = ()
) -> str:
    opening = f'<div class="he-lead">{"".join(map(_block, lead))}</div>' if lead else ""
    body = "\n".join(map(_block, blocks)).replace("</h3>", f"</h3>{opening}", 1)
    if charts:
        body += f'\n<div class="he-charts">{"".join(map(to_svg, charts))}</div>'
    # The last two classes stop notebooks from reading "$" in a label as maths.
    return (
        '<div class="honesteval tex2jax_ignore mathjax_ignore">'
        f"<style>{_STYLE}</style>\n{body}\n</div>"
    )


def to_page(blocks: Sequence[Block], charts: Sequence[Chart], lead: Sequence[Block] = ()) -> str:
    title = next(block.text for block in blocks if isinstance(block, Heading))
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
        f"<title>{escape(title)}</title></head>\n"
        '<body style="max-width:760px;margin:24px auto;padding:0 14px">'
        f"{to_fragment(blocks, charts, lead)}</body></html>\n"
    )


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h3>{escape(block.text)}</h3>"
    if isinstance(block, Paragraph):
        kind = ' class="he-warning"' if block.is_warning else ""
        return f"<p{kind}>{escape(block.text)}</p>"
    return _table(block)


def _table(table: Table) -> str:
    header = "".join(_header_cell(text, "col") for text in table.header)
    rows = "\n".join(
        f"<tr>{_header_cell(name, 'row')}"
        + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        + "</tr>"
        for name, *cells in table.rows
    )
    return (
        f'<div class="he-scroll"><table><thead><tr>{header}</tr></thead>\n'
        f"<tbody>{rows}</tbody></table></div>"
    )


def _header_cell(text: str, scope: str) -> str:
    kind = ' class="he-long"' if len(text) > 24 else ""
    # On a narrow screen a long name may wrap between its words, so that figures stay in view.
    shown = escape(text).replace("_", "_<wbr>") if kind else escape(text)
    return f'<th scope="{scope}"{kind}>{shown}</th>'
