"""Pairing by the role words (hyp, ref, src) in the names of files and folders."""

from collections.abc import Iterator
from pathlib import Path

from hypref_server.files.disk import Disk
from hypref_server.project.pairing.choosing import Group
from hypref_server.project.pairing.content import is_code
from hypref_server.project.pairing.layouts import LAYOUTS, role_of


def references_by_name(path: Path, disk: Disk) -> list[Group]:
    """The references that names give a hypothesis. More than one group is a tie."""
    if role_of(path, disk) != "hypothesis":
        return []
    groups = next(filter(None, (layout.references(path, disk) for layout in LAYOUTS)), None)
    if not groups or is_code(path, disk) or is_code(groups[0][0], disk):
        return []
    return groups


def source_by_name(path: Path, disk: Disk) -> Path | None:
    return next(filter(None, (layout.source(path, disk) for layout in LAYOUTS)), None)


def likely_hypotheses(partner: Path, disk: Disk) -> Iterator[Path]:
    """Files that this reference or source may belong to; pairing them tells which it does."""
    if role_of(partner, disk) in ("reference", "source"):
        for layout in LAYOUTS:
            yield from (
                path for path in layout.hypotheses(partner, disk) if role_of(path, disk) == "hypothesis"
            )
