"""Annotations as a CSV file for people to read in a spreadsheet."""

import csv
import io
import re

from hypref_server.annotations.exchange.json_lines import annotation_report
from hypref_server.annotations.mqm import penalty
from hypref_server.annotations.review import Review

_COLUMNS = (
    *("segment", "line", "start", "end_line", "end", "state", "category", "severity", "penalty"),
    *("text", "comment", "source", "annotated_segment", "current_segment", "rater", "id"),
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_LONGEST_CELL = 32_000  # Excel spills a cell of over 32,767 UTF-16 units into the next rows


def write_csv(review: Review) -> str:
    output = io.StringIO()
    output.write("\ufeff")  # without the mark, Excel reads the file in a legacy code page
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(output).writerow(_COLUMNS)
    evaluation = review.evaluation
    for placed in review.placed():
        record, index = review.sidecar.records[placed.id], placed.segment
        row = annotation_report(placed) | {
            "penalty": penalty(placed.category, placed.severity),
            "source": None if index is None else evaluation.matching.source_text(index),
            "annotated_segment": record.anchor.text,
            "current_segment": None if index is None else evaluation.sides.hypothesis.segments.texts[index],
            "rater": record.rater,
        }
        writer.writerow(_inert(cell) if isinstance(cell, str) else cell for cell in map(row.get, _COLUMNS))
    return output.getvalue()


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from taking text for a formula."""
    text = _UNWRITABLE.sub("\ufffd", text)
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        text = units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "…"
    return "'" + text if _FORMULA.match(text) else text
