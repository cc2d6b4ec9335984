"""The format of each file of a pair."""

from collections.abc import Callable, Sequence
from pathlib import Path

from hypref_server.formats import detect_format
from hypref_server.pairing.model import Pair

# These hold one side and look alike, so naming one for a hypothesis names it for its references too.
_LINE_LIKE = ("lines", "kaldi", "trn")


def formats_of(pair: Pair, head: Callable[[Path], Sequence[str]]) -> dict[Path, str]:
    """`head` gives a file's first lines."""
    heads = {path: head(path) for path in (pair.hypothesis, *pair.references, pair.source) if path}

    def detected(path: Path) -> str:
        return detect_format(
            path.name, heads[path], [lines for other, lines in heads.items() if other != path]
        )

    named = pair.input_format
    formats = {path: detected(path) for path in heads}
    if named != "auto":
        found = formats[pair.hypothesis]
        for path in pair.references:
            # A reference that looks as the hypothesis does is in its format; but fairseq's are plain.
            if named in _LINE_LIKE or (
                formats[path] == found and not (found == "lines" and named == "fairseq")
            ):
                formats[path] = named
        if pair.source and named == "lines":
            formats[pair.source] = named
        formats[pair.hypothesis] = named
    return formats
