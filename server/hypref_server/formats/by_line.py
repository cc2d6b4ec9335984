"""For formats whose records stand on lines of their own."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from hypref_server.formats.base import Record, Stretch

# A line and its offset give a record, or none.
LineReader = Callable[[str, int], Record | None]


def with_offsets(lines: Iterable[str], offset: int = 0) -> Iterator[tuple[str, int]]:
    """Each line and where it starts, less the byte-order marks that joining files leaves."""
    for line in lines:
        bare = line.lstrip("\ufeff")
        yield bare, offset + len(line) - len(bare)
        offset += len(line) + 1


def records_of(lines: Iterable[str], read: LineReader) -> Iterator[Record]:
    return filter(None, (read(line, offset) for line, offset in with_offsets(lines)))


def rereader(read: LineReader) -> Callable[[Sequence[str], range], Stretch]:
    return lambda lines, edited: Stretch(edited, records_of(lines[edited.start : edited.stop], read))


def filled(lines: Iterable[str]) -> list[str]:
    return list(filter(str.strip, lines))
