"""From a position anywhere in a record to its segment of the hypothesis."""

from lsprotocol import types

from hypref_server.annotations.anchoring.placing import locate
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer, Spot


def record_spot(ls: HyprefServer, uri: str, position: types.Position) -> Spot | None:
    """Unlike `HyprefServer.spot`, also from the source or the reference in a file that holds those too."""
    evaluation = ls.evaluation(path_of(uri))
    if evaluation is None:
        return None
    side = evaluation.sides.hypothesis
    found = locate(side, ls.editor.positions.place(side.document, position))
    return Spot(evaluation, *found) if found else None
