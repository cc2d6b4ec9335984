"""VS Code makes a lone CR a line break before it sends the text, so only the disk shows it."""

from collections.abc import Container
from pathlib import Path

from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.document import Document
from hypref_server.files.reading import read_text


def carriage_return_remark(evaluation: Evaluation | None, open_files: Container[Path]) -> str:
    """What to add to a `line-count` finding."""
    if evaluation is None or evaluation.complete:
        return ""
    for side in evaluation.sides:
        if side.path in open_files and not side.document.carriage_returns:
            try:
                found = Document(read_text(side.path)).carriage_returns
            except InputError:
                continue
            if found:
                return (
                    f" On disk, line {found[0].line + 1} of {evaluation.sides.name(side)} holds a lone "
                    "carriage return (CR). This editor starts a new line there and scorers do not: "
                    "join the two lines."
                )
    return ""
