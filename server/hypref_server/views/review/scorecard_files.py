"""A scorecard as a file: a workbook for a client, text or JSON."""

import io
import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

import click
from rich.cells import cell_len

from hypref_server.annotations.review import Review
from hypref_server.annotations.scorecard import DraftCard, MarkedError, RatedSegment, Scorecard
from hypref_server.annotations.store.sidecar import output_for
from hypref_server.views.review.scorecard_text import (
    ScoreCell,
    ScoreTable,
    figure_tables,
    notes,
    scorecard_json,
    scorecard_text,
    title,
    verdict,
    without_empty_columns,
)
from hypref_server.views.safe_text import printable

if TYPE_CHECKING:  # openpyxl is slow to load
    from openpyxl.worksheet.worksheet import Worksheet

SCORECARD_FORMATS = ("text", "json", "xlsx")
_LONGEST_CELL = 16_000  # characters: Excel holds 32,767 UTF-16 units
_LINE_POINTS, _TALLEST_ROW = 15, 409
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x0041_ as A
_WIDTHS = {"Source": 44, "Before": 44, "After": 44, "Text": 60, "Comment": 32, "Category": 27, "Marked": 24}
_WIDTHS |= {"Draft": 20, "Rater": 16, "Raters": 24, "Marked in the source": 20}
_RED, _GREEN, _NAVY, _WHITE = "FFB42318", "FF1A7F37", "FF24405E", "FFFFFFFF"
_GAP = "[…]"  # stands where something is missing


def scorecard_bytes(card: Scorecard, kind: str) -> bytes:
    if kind == "xlsx":
        return _workbook(card)
    lines = [json.dumps(scorecard_json(card), allow_nan=False)] if kind == "json" else scorecard_text(card)
    return "".join(f"{click.unstyle(line)}\n" for line in lines).encode()


def write_scorecard(path: Path, content: bytes, reviews: Sequence[Review], force: bool) -> None:
    pairs = [review.evaluation.sides for review in reviews]
    # Only one that is as we wrote it is replaced unasked: a client may have answered in it.
    output_for(path, "scorecard", pairs, lambda _: False, force).write(content)


def _workbook(card: Scorecard) -> bytes:
    from openpyxl import Workbook

    book, written = Workbook(), io.BytesIO()
    book.remove(book.worksheets[0])
    book.properties.creator, book.properties.title = "hypref", printable(title(card))
    _summary_sheet(book.create_sheet("Scorecard"), card)
    _error_sheet(book.create_sheet("Errors"), card)
    _list_sheet(book.create_sheet("Segments"), _segment_table(card))
    for sheet in book:
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.page_setup.fitToPage = True
    book.save(written)
    return written.getvalue()


def _summary_sheet(sheet: "Worksheet", card: Scorecard) -> None:
    from openpyxl.styles import Font

    colour = {True: _GREEN, False: _RED, None: None}[card.totals.passed]
    _put(sheet, 1, 1, title(card)).font = Font(name="Calibri", size=16, bold=True)
    _put(sheet, 2, 1, verdict(card.totals)).font = Font(name="Calibri", size=12, bold=True, color=colour)
    top = 4
    for table in figure_tables(card):
        _put_table(sheet, top, table, flush_right=True)
        top += len(table.rows) + 2
    for row, note in enumerate(notes(card), start=top):
        _put(sheet, row, 1, note)
    for letter in "ABCDEFGH":
        sheet.column_dimensions[letter].width = 36 if letter == "A" else 19
    sheet.sheet_view.showGridLines = False


def _error_sheet(sheet: "Worksheet", card: Scorecard) -> None:
    """Every error, with its marked text standing out in its segment."""
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont
    from openpyxl.styles import Color

    errors = [
        (draft, segment, error)
        for draft in card.drafts
        for segment, error in [
            *((segment, error) for segment in draft.segments for error in segment.errors),
            *((None, error) for error in draft.orphans),
        ]
    ]
    header = ["Draft", "Line", "Category", "Severity", "Penalty", "Status", "Marked", "Marked in the source"]
    header += ["Source", "Before", "After", "Comment", "Rater"]
    table = _list_sheet(sheet, ScoreTable("Errors", header, [_error_row(card, *each) for each in errors]))
    font = InlineFont(rFont="Calibri", sz=11, b=True, u="single", color=Color(_RED))
    for row, (_, _, error) in enumerate(errors, start=2):
        text, (start, end) = error.before, error.span or (0, 0)
        if error.span and text.strip() and len(text) <= _LONGEST_CELL:
            # A run of nothing but spaces makes Excel call the file damaged.
            start, end = start if text[:start].strip() else 0, end if text[end:].strip() else len(text)
            marked = text[start:end] if text[start:end].strip() else f"{text[start:end]}{_GAP}"
            runs = _inert(text[:start]), TextBlock(font, _inert(marked)), _inert(text[end:])
            sheet.cell(row, table.header.index("Before") + 1).value = CellRichText(
                [run for run in runs if run]
            )


def _error_row(
    card: Scorecard, draft: DraftCard, segment: RatedSegment | None, error: MarkedError
) -> list[ScoreCell]:
    placed = error.placed
    is_edited = segment and segment.text.strip() not in map(
        str.strip, [error.before, *error.before.split("\n")]
    )
    return [
        *(draft.name if len(card.drafts) > 1 else None, segment.line if segment else None),
        *(placed.category, placed.severity, error.penalty, placed.status),
        *(placed.text, placed.source.text if placed.source else None, segment.source if segment else None),
        *(error.before, segment.text if segment and is_edited else None, placed.comment, placed.rater),
    ]


def _segment_table(card: Scorecard) -> ScoreTable:
    rows: list[list[ScoreCell]] = [
        [
            *(draft.name if len(card.drafts) > 1 else None, each.line, each.source, each.text),
            *(
                each.words,
                len(each.errors),
                each.penalty,
                each.score,
                ", ".join(filter(None, sorted(each.raters))),
            ),
        ]
        for draft in card.drafts
        for each in draft.segments
    ]
    return ScoreTable(
        "Segments", ["Draft", "Line", "Source", "Text", "Words", "Errors", "Penalty", "Score", "Raters"], rows
    )


def _list_sheet(sheet: "Worksheet", table: ScoreTable) -> ScoreTable:
    """Fills a sheet with a table that can be sorted and filtered. Returns it as it stands there."""
    table = without_empty_columns(table)
    _put_table(sheet, 1, table, flush_right=False)
    widths = [_WIDTHS.get(name, 12) for name in table.header]
    for letter, width in zip(ascii_uppercase, widths, strict=False):
        sheet.column_dimensions[letter].width = width
    for row, values in enumerate(table.rows, start=2):  # not every program fits a row to its wrapped text
        lines = max(map(_wrapped_lines, values, widths))
        sheet.row_dimensions[row].height = min(_LINE_POINTS * lines + 3, _TALLEST_ROW)
    sheet.freeze_panes, sheet.auto_filter.ref, sheet.print_title_rows = "A2", sheet.dimensions, "1:1"
    return table


def _wrapped_lines(value: ScoreCell, width: int) -> int:
    """About how many lines a cell takes. Words that move down whole leave some of each unused."""
    parts = value.split("\n") if isinstance(value, str) else [""]
    return sum(
        1 if cell_len(part) <= width - 2 else math.ceil(cell_len(part) / (0.85 * width)) for part in parts
    )


def _put_table(sheet: "Worksheet", top: int, table: ScoreTable, flush_right: bool) -> None:
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

    left, right = (
        Alignment(horizontal=side, vertical="top", wrap_text=True, indent=1) for side in ("left", "right")
    )
    rule = Border(bottom=Side("thin", color="D0D7DE"))
    for row, values in enumerate([table.header, *table.rows], start=top):
        for column, value in enumerate(values, start=1):
            cell = _put(sheet, row, column, value)
            cell.alignment, cell.border = right if flush_right and column > 1 else left, rule
            if row == top:
                cell.font = Font(name="Calibri", bold=True, color=_WHITE)
                cell.fill = PatternFill("solid", _NAVY)


def _put(sheet: "Worksheet", row: int, column: int, value: ScoreCell) -> Any:
    """Fills a cell. Text stays text, even if it starts with `=` and is edited later."""
    cell = sheet.cell(row, column)
    if isinstance(value, str) and value:
        cell.value = _inert(value if len(value) <= _LONGEST_CELL else value[:_LONGEST_CELL] + "…")
        cell.data_type, cell.quotePrefix = "s", value.lstrip()[:1] in "=+-@"
    elif isinstance(value, int | float):
        cell.value, cell.number_format = value, "#,##0.00" if isinstance(value, float) else "#,##0"
    return cell


def _inert(text: str) -> str:
    return _ESCAPE.sub("_x005F_", "\n".join(map(printable, text.split("\n"))))
