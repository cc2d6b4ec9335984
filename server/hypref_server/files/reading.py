"""Bytes to text, without guessing."""

import codecs
from pathlib import Path

from hypref_server.errors import InputError

# UTF-32 comes first because its little-endian mark begins like UTF-16's.
_BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding or the `encoding` setting."


def read_text(path: Path, encoding: str | None = None) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {(error.strerror or str(error)).lower()}.") from error
    return decode(data, str(path), encoding)


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """`encoding` is for what is neither UTF-8 nor marked, so that one pair can mix both."""
    marked = next((codec for mark, codec in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    try:
        return _decode_as(data, name, marked or "utf-8")
    except InputError:
        if marked or not encoding:
            raise
    return _decode_as(data, name, encoding)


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
