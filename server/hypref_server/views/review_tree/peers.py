"""The switch for likely errors, and the peers that sharpen them."""

from hypref.text.excerpts import plural
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.sides import Sides
from hypref_server.views.review_tree.rows import Listing, TreeRow, listing

_PEERS = "Other systems' outputs for the same segments. Words that few of them share are more often wrong."


def likely_error_switch(evaluation: Evaluation) -> TreeRow:
    share, peers = evaluation.checks.likely_share, len(evaluation.sides.peers)
    basis = plural(peers, "peer") if peers else "no peers"
    amount = f"{share * 100:g}% of the text" if share else "off"
    tooltip = "Marks the few spans that are most worth a look. They are guesses, and better ones with peers."
    kind = "likely-on" if share else "likely-off"
    return TreeRow("likely-error", "Likely errors", f"{amount}, {basis}", kind, tooltip)


def peers_row(sides: Sides) -> TreeRow:
    if not sides.peers and not sides.left_out:
        return TreeRow("no-peers", "Peers", "take the other outputs", "no-peers", _PEERS)
    return TreeRow("peers", "Peers", f"{len(sides.peers):,}", "peers", _PEERS, "collapsed")


def peer_rows(sides: Sides, limit: int) -> Listing:
    rows = [TreeRow(problem, "", problem, "warning", problem) for problem in sides.left_out]
    rows += [TreeRow(str(peer.path), sides.name(peer), tooltip=str(peer.path)) for peer in sides.peers]
    return listing(rows, lambda row: row, limit)
