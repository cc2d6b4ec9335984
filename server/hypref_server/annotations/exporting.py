"""Writing a review for other tools."""

from pathlib import Path

from hypref_server.annotations.json_lines import write_json_lines
from hypref_server.annotations.review import Review
from hypref_server.annotations.spreadsheet import write_csv
from hypref_server.annotations.wmt_tsv import write_tsv
from hypref_server.errors import InputError, cause_of
from hypref_server.files.writing import write_atomically

EXPORT_FORMATS = ("tsv", "jsonl", "csv")


def export_text(review: Review, kind: str, system: str | None = None) -> str:
    if kind == "jsonl":
        return write_json_lines(review)
    return write_csv(review) if kind == "csv" else write_tsv(review, system)


def write_export(path: Path, text: str, review: Review) -> None:
    own = [review.sidecar.path, *(side.path for side in review.evaluation.sides)]
    if any(_is_same_file(path, each) for each in own):
        raise InputError(f"{path} is one of the review's own files. Export to another name.")
    if not path.exists() or path.is_file():
        write_atomically(path, text)
        return
    try:  # a pipe or a device cannot be replaced
        path.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {cause_of(error)}.") from error


def _is_same_file(one: Path, other: Path) -> bool:
    """Paths alone do not tell: on macOS, HYP.txt is hyp.txt."""
    try:
        return one.samefile(other)
    except OSError:  # a sidecar need not exist yet
        return one.resolve() == other.resolve()
