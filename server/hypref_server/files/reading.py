"""Bytes to text, without guessing."""

import codecs
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from hypref_server.errors import InputError, cause_of

LARGEST_FILE = 1 << 30  # bytes

# UTF-32 comes first because its little-endian mark begins like UTF-16's.
_BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
# What these encode is also valid UTF-8, with another meaning.
_SEVEN_BIT_CODECS = ("iso2022", "hz", "utf-7")
_ISO_2022_ESCAPE = re.compile(rb"\x1b\$(?:[@AB]|[()][A-Q])")
_ARCHIVES = {
    "a gzip file": rb"\x1f\x8b",
    "a bzip2 file": rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    "an xz file": rb"\xfd7zXZ\x00",
    "a Zstandard file": rb"\x28\xb5\x2f\xfd",
    "an LZ4 file": rb"\x04\x22\x4d\x18",
    "a zip archive or an Office document": rb"PK(?:\x03\x04|\x05\x06)",
    "a 7z archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
    "a tar archive": rb"(?s).{257}ustar(?:\x00|  \x00)",
}
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding or the `encoding` setting."


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        with path.open("rb") as file:
            data = read_limited(file, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause_of(error)}.") from error
    return decode(data, str(path), encoding)


def read_file(path: Path, encoding: str | None = None) -> str:
    """For a path that the user has not typed: a pipe or a device there could keep us waiting for ever."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(
            f"Cannot read {path}: it is {'a folder' if path.is_dir() else 'not a regular file'}."
        )
    return read_text(path, encoding)


def read_limited(file: BinaryIO, name: str) -> bytes:
    """A pipe does not tell its size beforehand."""
    too_large = InputError(f"{name} is larger than the limit of {LARGEST_FILE >> 30} GiB. Split it.")
    with suppress(OSError):
        if os.fstat(file.fileno()).st_size > LARGEST_FILE:
            raise too_large
    data = bytearray()
    while chunk := file.read(1 << 24):
        data += chunk
        if len(data) > LARGEST_FILE:
            raise too_large
    return bytes(data)


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """`encoding` is for what is neither UTF-8 nor marked, so that one pair can mix both."""
    for kind, signature in _ARCHIVES.items():
        if re.match(signature, data):
            raise InputError(f"{name} is {kind}, not text. Take the text out of it first.")
    marked = _marked_codec(data)
    if data.isascii():
        if encoding and codecs.lookup(encoding).name.startswith(_SEVEN_BIT_CODECS):
            return _decode_as(data, name, encoding)
        if b"\0" not in data and (escape := _ISO_2022_ESCAPE.search(data)):
            line = data.count(b"\n", 0, escape.start()) + 1
            raise InputError(f"{name}, line {line}: an escape of an encoding such as iso-2022-jp. {_ADVICE}")
    try:
        return _decode_as(data, name, marked or "utf-8")
    except InputError:
        if marked or not encoding:
            raise
    return _decode_as(data, name, encoding)


def is_plain_utf8(data: bytes, encoding: str | None) -> bool:
    """Whether `decode` reads as UTF-8, without complaint, any file that is made of such pieces."""
    seven_bit = encoding and codecs.lookup(encoding).name.startswith(_SEVEN_BIT_CODECS)
    if seven_bit or _marked_codec(data) not in (None, "utf-8-sig") or _ISO_2022_ESCAPE.search(data):
        return False
    try:
        decode(data, "")
    except InputError:
        return False
    return True


def decode_roughly(data: bytes) -> str:
    """For a glance at the start of a file, which may end within a character."""
    return data.decode(_marked_codec(data) or "utf-8", "ignore")


def _marked_codec(data: bytes) -> str | None:
    return next((codec for mark, codec in _BYTE_ORDER_MARKS if data.startswith(mark)), None)


def _decode_as(data: bytes, name: str, codec: str) -> str:
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(codec, "replace").count("\n") + 1
        byte = error.object[error.start]
        label = codec.removesuffix("-sig").upper()
        raise InputError(
            f"{name}, line {line}: the byte 0x{byte:02X} is not {label} text. {_ADVICE}"
        ) from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{name}, line {line}: a NUL byte, so this is a binary file or unmarked UTF-16. {_ADVICE}"
        )
    return text
