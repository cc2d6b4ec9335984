"""The format of each file of a pair."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from hypref_server.formats import detect_format, traits_of
from hypref_server.formats.registry import reference_shares
from hypref_server.project.pairing.pair import Pair


def formats_of(pair: Pair, head: Callable[[Path], Sequence[str]]) -> dict[Path, str]:
    """The format of each file of a pair, its peers too. `head` gives a file's first lines."""
    formats = _formats_of_partners(pair, head)
    for peer in set(pair.peers) - formats.keys():
        formats[peer] = _formats_of_partners(replace(pair, hypothesis=peer, input_format="auto"), head)[peer]
    return formats


def _formats_of_partners(pair: Pair, head: Callable[[Path], Sequence[str]]) -> dict[Path, str]:
    heads = {path: head(path) for path in (pair.hypothesis, *pair.references, pair.source) if path}
    formats = {
        path: detect_format(path.name, own, [lines for other, lines in heads.items() if other != path])
        for path, own in heads.items()
    }
    named = pair.input_format
    if traits_of(named).plain:
        return dict.fromkeys(formats, named)
    if named != "auto":
        looks = formats[pair.hypothesis]
        alike = [
            path for path in pair.references if reference_shares(named, looks, formats[path], heads[path])
        ]
        formats |= dict.fromkeys([pair.hypothesis, *alike], named)
    return formats
