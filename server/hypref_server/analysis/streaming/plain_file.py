"""A file of lines that stays on the disk, and from which any stretch of lines can be read."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref_server.engine.opening import LONGEST_SEGMENT
from hypref_server.errors import InputError
from hypref_server.files.reading import LARGEST_FILE, is_plain_utf8

_BLOCK_BYTES = 1 << 20
_BLOCK_LINES = 512


class NotPlainError(Exception):
    """The input needs the engine, which reads it in another way or says what is wrong with it."""


class ByteRange(NamedTuple):
    """Some whole lines of a file, by their bytes. Small enough to send to another process."""

    path: Path
    start: int
    stop: int
    lines: int

    def read(self) -> list[str]:
        changed = InputError(f"{self.path} changed while it was being scored. Run the command again.")
        try:
            with self.path.open("rb") as file:
                file.seek(self.start)
                data = file.read(self.stop - self.start)
            lines = _lines(data)
        except (OSError, UnicodeDecodeError) as error:
            raise changed from error
        if len(lines) != self.lines or len(data) != self.stop - self.start:
            raise changed
        return lines


@dataclass(frozen=True)
class PlainFile:
    """A file of plain lines in UTF-8, and where each begins."""

    path: Path
    bounds: NDArray[np.uint32]  # the byte at which each line starts, and the end of the last
    line_ends: int
    written: int  # lines, without the blank ones at the end

    @property
    def count(self) -> int:
        return len(self.bounds) - 1

    def stretch(self, start: int, stop: int) -> ByteRange:
        return ByteRange(self.path, int(self.bounds[start]), int(self.bounds[stop]), stop - start)


class FileLines(Sequence[str]):
    """A file's lines by number, read again when they are needed. Only the latest blocks are kept."""

    def __init__(self, file: PlainFile) -> None:
        self._file = file
        self._block = lru_cache(maxsize=4)(self._read)

    def __len__(self) -> int:
        return self._file.count

    def __getitem__(self, index: Any) -> Any:
        return self._block(index // _BLOCK_LINES)[index % _BLOCK_LINES]

    def _read(self, block: int) -> list[str]:
        return self._file.stretch(block * _BLOCK_LINES, min(len(self), (block + 1) * _BLOCK_LINES)).read()


def scan(path: Path, encoding: str | None) -> PlainFile:
    """Reads the file once, to find its lines and to make sure that they hold no surprise."""
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_FILE:  # a pipe can be read only once
            raise NotPlainError
        with path.open("rb") as file:
            return _scan(path, file, encoding)
    except (OSError, ValueError) as error:
        raise NotPlainError from error


def _scan(path: Path, file: BinaryIO, encoding: str | None) -> PlainFile:
    offset = file.seek(len(codecs.BOM_UTF8) if file.read(3) == codecs.BOM_UTF8 else 0)
    bounds = [np.array([offset], dtype=np.uint32)]
    count = line_ends = written = 0
    for block in _blocks(file):
        ends = np.flatnonzero(np.frombuffer(block, dtype=np.uint8) == ord("\n")) + 1
        line_ends += len(ends)
        ends = ends if block.endswith(b"\n") else np.append(ends, len(block))
        has_lone_cr = b"\r" in block and block.count(b"\r") != block.count(b"\r\n")
        has_long_line = np.diff(ends, prepend=0).max() > LONGEST_SEGMENT
        if has_lone_cr or has_long_line or not is_plain_utf8(block, encoding):
            raise NotPlainError
        if own := _written(block, [0, *ends.tolist()]):
            written = count + own
        bounds.append((offset + ends).astype(np.uint32))
        offset, count = offset + len(block), count + len(ends)
    return PlainFile(path, np.concatenate(bounds), line_ends, written)


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """A file's bytes in blocks of whole lines, unless one is too long to be a segment."""
    while block := file.read(_BLOCK_BYTES):
        yield block + file.readline(LONGEST_SEGMENT + 1)


def _written(block: bytes, bounds: list[int]) -> int:
    backwards = range(len(bounds) - 1, 0, -1)
    return next((n for n in backwards if _lines(block[bounds[n - 1] : bounds[n]])[0].strip()), 0)


def _lines(data: bytes) -> list[str]:
    """The segments that the `lines` format would find in these bytes."""
    text = data.decode()
    lines = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
    if not lines[-1]:
        lines.pop()
    return [line.lstrip("\ufeff") for line in lines] if "\ufeff" in text else lines
