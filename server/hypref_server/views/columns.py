"""Rows of cells as aligned text."""

from collections.abc import Container, Iterator, Sequence

import click
from rich.cells import cell_len

from hypref_server.views.safe_text import printable, without_isolates

_LABEL_WIDTH = 44  # after a longer label, the rest of its row stands on the next line


def aligned(
    rows: Sequence[Sequence[str]], right: Container[int] = (), narrow: int | None = None
) -> Iterator[str]:
    """Rows as lines, the first as a heading. Columns in `right` are flush right; `narrow` is capped."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    if narrow is not None:
        widths[narrow] = min(widths[narrow], _LABEL_WIDTH)
    for row in rows:
        text, edge = "", 0
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            if _width(text) > max(0, edge - 2):
                yield text
                text = ""
            start = edge + (width - _width(cell) if column in right else 0)
            text += " " * (start - _width(text)) + cell
            edge += width + 2
        yield click.style(text.rstrip(), dim=True) if row is rows[0] else text.rstrip()


def dim(text: str) -> str:
    """Small print, such as a signature. It may quote users' text."""
    return click.style(printable(text), dim=True)


def _width(text: str) -> int:
    return cell_len(without_isolates(click.unstyle(text)))
