"""Files that hold their text in another form. gzip is read and written; the others are refused by name."""

import io
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from hypref.shell import shell_word
from hypref_server.errors import InputError

_GZIP_MARK = b"\x1f\x8b"
_PIECE = 1 << 22  # bytes
_PARQUET = "a Parquet file"
_SIGNATURES = {
    "a gzip file": _GZIP_MARK,  # within another
    "a bzip2 file": rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    "an xz file": rb"\xfd7zXZ\x00",
    "a Zstandard file": rb"\x28\xb5\x2f\xfd",
    "an LZ4 file": rb"\x04\x22\x4d\x18",
    "a zip archive or an Office document": rb"PK(?:\x03\x04|\x05\x06)",
    "a 7z archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
    "a tar archive": rb"(?s).{257}ustar(?:\x00|  \x00)",
    _PARQUET: rb"PAR1\x15",
}
_TO_JSON_LINES = (
    'python -c "import sys, pandas; pandas.read_parquet(sys.argv[1])'
    ".to_json(sys.argv[2], orient='records', lines=True, force_ascii=False)\""
)


def unpacked_name(name: str) -> str:
    """A file's name without `.gz`. This is what tells its role and its format."""
    return name[:-3] if name[-3:].lower() == ".gz" and name[:-3] else name


def extension_of(name: str) -> str:
    """A name's extension, in lower case and without its dot; that before `.gz`."""
    stem, _, extension = unpacked_name(name).rpartition(".")
    return extension.lower() if stem else ""


def without_packed_copies(names: Iterable[str]) -> list[str]:
    """The names, sorted, without `ref.txt.gz` where there is `ref.txt`: it is no second file."""
    given = set(names)
    return sorted(name for name in given if (plain := unpacked_name(name)) == name or plain not in given)


def is_packed(path: Path) -> bool:
    """Whether a file is named as gzip's."""
    return unpacked_name(path.name) != path.name


def unpack(data: bytes, name: str, limit: int) -> bytes:
    """What gzip's bytes hold, if that is within `limit`. Any other bytes are returned as they are."""
    if not data.startswith(_GZIP_MARK):
        return data
    import gzip

    try:
        with gzip.open(io.BytesIO(data)) as file:
            while file.read(_PIECE):  # only measured at first: a megabyte can hold a gigabyte
                if file.tell() > limit:
                    raise InputError(f"{name} unpacks to more than the limit of {limit >> 30} GiB. Split it.")
            file.seek(0)
            return file.read()
    except (EOFError, OSError, zlib.error) as error:
        state = "cut short" if isinstance(error, EOFError) else "damaged"
        raise InputError(f"{name} is a gzip file that is {state}. Copy or compress it again.") from error


def unpack_start(start: bytes, size: int) -> bytes:
    """Up to `size` bytes of what a file holds, from its first ones. Damage leaves none."""
    if not start.startswith(_GZIP_MARK):
        return start
    import gzip

    held = bytearray()
    try:
        with gzip.open(io.BytesIO(start)) as file:
            while piece := file.read1(size - len(held)):
                held += piece
    except EOFError:  # the rest of the file was not given
        pass
    except (OSError, zlib.error):
        return b""
    return bytes(held)


def pack(data: bytes) -> bytes:
    """Bytes as gzip's, without a date, so that the same text gives the same file."""
    import gzip

    return gzip.compress(data, mtime=0)


def refuse_archive(data: bytes, name: str) -> None:
    """Refuses bytes that begin as an archive's or a binary table's do."""
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, data):
            if kind == _PARQUET:
                raise _parquet_error(name)
            raise InputError(f"{name} is {kind}, not text. Take the text out of it first.")


def refuse_parquet(path: Path) -> None:
    """Refuses a file that is named as Parquet's, without a look at it, since it may be very large."""
    if unpacked_name(path.name).lower().endswith((".parquet", ".pq")):
        raise _parquet_error(str(path))


def _parquet_error(name: str) -> InputError:
    path = Path(name) if Path(name).exists() else Path("FILE.parquet")  # a pipe has no name to give
    target = path.with_suffix(".jsonl")
    while target.exists():  # the advice must overwrite nothing
        target = target.with_suffix(".new.jsonl")
    return InputError(
        f"{name} is {_PARQUET}, which hypref does not read. Convert it to JSON Lines, with pandas and "
        f"pyarrow, and name that instead: {_TO_JSON_LINES} {shell_word(str(path))} {shell_word(str(target))}"
    )
