"""The rows of an editor's tree views, as plain data."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from hypref_server.files.document import Place


class TreeRow(NamedTuple):
    """A row of the view. `key` tells it from its siblings; the keys from the top down make a node's path."""

    key: str
    label: str
    description: str = ""
    kind: str = ""  # decides the icon, and what can be done with the row
    tooltip: str = ""
    children: Literal["none", "collapsed", "expanded"] = "none"
    span: tuple[Place, Place] | None = None


class Children(NamedTuple):
    """The rows under a node, and how many more it has."""

    rows: Sequence[TreeRow]
    more: int = 0
