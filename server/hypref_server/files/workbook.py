"""An Excel workbook's sheets as text, for the table reader."""

import csv
import io
import warnings
import zipfile
from pathlib import Path

from hypref_server.errors import InputError, cause_of

WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm")
SHEET_DELIMITER = "\t"

_LARGEST = 1 << 28  # bytes, unpacked


def read_sheets(path: Path, line_breaks: bool = False) -> dict[str, str]:
    """Each visible sheet by its name, as rows of cells. A formula gives the value that was saved.

    Unless cells keep their `line_breaks`, a line of the text is a row of the sheet.
    """
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST:
                raise InputError(f"{path} unpacks to more than the limit of {_LARGEST >> 20} MiB. Split it.")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # of styles that it drops
            sheets, texts = load_workbook(file, read_only=True, data_only=True).worksheets, {}
            for sheet in (sheet for sheet in sheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # which some programs state wrongly
                writer = csv.writer(text := io.StringIO(), delimiter=SHEET_DELIMITER, lineterminator="\n")
                writer.writerows(row if line_breaks else map(_on_one_line, row) for row in sheet.values)
                texts[sheet.title] = text.getvalue()
            return texts
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause_of(error)}.") from error
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError) as error:
        raise InputError(
            f"{path} is no Excel workbook, or is damaged or locked. Save it as .xlsx again."
        ) from error


def _on_one_line(cell: object) -> str:
    return "" if cell is None else " ".join(str(cell).splitlines())
