"""`--since`: from the flag to a draft's settled revision."""

from pathlib import Path

from hypref_server.analysis.inputs import STANDARD_INPUT
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.revision.changes import Revision
from hypref_server.engine.revision.earlier import fetch_earlier
from hypref_server.errors import InputError
from hypref_server.project.pairing.pair import Pair


def open_revision(evaluation: Evaluation, since: str, among_others: bool = False) -> Revision:
    """Sets a draft against its earlier version. One draft `among_others` of a project may be new."""
    sides = evaluation.sides
    if sides.hypothesis.path.is_dir():
        raise InputError(
            f"{sides.hypothesis.path} is read as one corpus here. With --since, name one of its files."
        )
    if among_others and Path(since).is_file():
        raise InputError(
            f"{since} is one file. For several drafts, --since takes a git revision or a folder."
        )
    if Path(since) == STANDARD_INPUT or (
        sides.hypothesis.path == STANDARD_INPUT and not Path(since).exists()
    ):
        raise InputError("With standard input as the draft, --since takes a file; it cannot read - itself.")
    side = sides.worded_source
    source = side.path if side and side.path != sides.hypothesis.path else None
    pair = Pair(sides.hypothesis.path, (), source)
    revision = Revision(evaluation, fetch_earlier(pair, since, evaluation.settings.encoding, among_others))
    evaluation.pairing.finish()
    revision.rematching.finish()
    return revision
