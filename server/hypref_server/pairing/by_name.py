"""Pairing by the role words (hyp, ref, src) in the names of files and folders."""

from collections.abc import Iterator
from pathlib import Path

from hypref_server.files.disk import Disk
from hypref_server.pairing.layouts import LAYOUTS, role_of
from hypref_server.pairing.model import Pair
from hypref_server.pairing.partners import is_code


def pair_by_name(path: Path, input_format: str, disk: Disk) -> Pair | None:
    if role_of(path, disk) != "hypothesis":
        return None
    groups = next(filter(None, (layout.references(path, disk) for layout in LAYOUTS)), None)
    if not groups or is_code(path, disk) or is_code(groups[0][0], disk):
        return None
    if len(groups) > 1:
        return Pair(path, (), source_by_name(path, disk), input_format, tuple(groups))
    return Pair(path, groups[0], source_by_name(path, disk), input_format)


def source_by_name(path: Path, disk: Disk) -> Path | None:
    return next(filter(None, (layout.source(path, disk) for layout in LAYOUTS)), None)


def likely_hypotheses(partner: Path, disk: Disk) -> Iterator[Path]:
    """Files that this reference or source may belong to; pairing them tells which it does."""
    if role_of(partner, disk) in ("reference", "source"):
        for layout in LAYOUTS:
            yield from (
                path for path in layout.hypotheses(partner, disk) if role_of(path, disk) == "hypothesis"
            )
