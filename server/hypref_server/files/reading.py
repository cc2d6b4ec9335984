"""Bytes to text, without guessing."""

import codecs
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from hypref_server.errors import InputError, cause_of
from hypref_server.files.archives import refuse_archive, refuse_parquet, unpack

LARGEST_FILE = 1 << 30  # bytes

# UTF-32 comes first because its little-endian mark begins like UTF-16's.
_BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    # XML needs no mark: its declaration shows the order.
    ("<?xml".encode("utf-16-le"), "utf-16-le"),
    ("<?xml".encode("utf-16-be"), "utf-16-be"),
]
# What these encode is also valid UTF-8, with another meaning.
_SEVEN_BIT_CODECS = ("iso2022", "hz", "utf-7")
_ISO_2022_ESCAPE = re.compile(r"\x1b\$(?:[@AB]|[()][A-Q])")
_DECLARATION = re.compile(
    r"""\s*<\?xml\s[^>]*?\bencoding\s*=\s*["']([\w.:-]+)"""  # XML's
    r"""|(?:\s*#.*\n)*+\s*msgid\s*""\s*msgstr\s*(?:"(?:[^"\\\n]|\\.)*+"\s*)*?"[^"\n]*?charset=([\w.:-]+)"""
)
_DECLARATION_BYTES = 1 << 16
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding or the `encoding` setting."


def read_text(path: Path, encoding: str | None = None) -> str:
    refuse_parquet(path)
    try:
        with path.open("rb") as file:
            data = read_limited(file, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause_of(error)}.") from error
    return decode(data, str(path), encoding)


def read_file(path: Path, encoding: str | None = None) -> str:
    """The text at a path that the user has not typed, where a pipe or a device could block for ever."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(
            f"Cannot read {path}: it is {'a folder' if path.is_dir() else 'not a regular file'}."
        )
    return read_text(path, encoding)


def read_limited(file: BinaryIO, name: str) -> bytes:
    """A file's bytes, unpacked. They are refused once they pass the limit, since a pipe tells no size."""
    too_large = InputError(f"{name} is larger than the limit of {LARGEST_FILE >> 30} GiB. Split it.")
    with suppress(OSError):
        if os.fstat(file.fileno()).st_size > LARGEST_FILE:
            raise too_large
    data = bytearray()
    while chunk := file.read(1 << 18):  # each read sets aside its whole size, however small the file
        data += chunk
        if len(data) > LARGEST_FILE:
            raise too_large
    return unpack(bytes(data), name, LARGEST_FILE)


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """A file's text, in the encoding that `_codec` finds for it."""
    refuse_archive(data, name)
    codec = _codec(data, encoding)
    advice = "The file itself gives that as its encoding. Save it so." if _own_codec(data) else _ADVICE
    try:
        text = data.decode(codec)
    except LookupError as error:
        raise InputError(f"{name} declares the encoding {codec}, which is not known. Correct it.") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(codec, "replace").count("\n") + 1
        byte, label = error.object[error.start], codec.removesuffix("-sig").upper()
        raise InputError(
            f"{name}, line {line}: the byte 0x{byte:02X} is not {label} text. {advice}"
        ) from error
    if b"\0" in data and (found := text.find("\0")) >= 0:  # bytes are far quicker to search
        cause = "a NUL byte, so this is a binary file or unmarked UTF-16"
    elif text.isascii() and (escape := _ISO_2022_ESCAPE.search(text)):
        found, cause = escape.start(), "an escape of an encoding such as iso-2022-jp"
    else:
        return text
    line = text.count("\n", 0, found) + 1
    raise InputError(f"{name}, line {line}: {cause}. {advice}")


def is_plain_utf8(data: bytes, encoding: str | None) -> bool:
    """Whether `decode` reads as UTF-8, without complaint, any file that is made of such pieces."""
    if _is_seven_bit(encoding) or _own_codec(data) not in (None, "utf-8-sig"):
        return False
    try:
        return not _ISO_2022_ESCAPE.search(decode(data, ""))
    except InputError:
        return False


def decode_roughly(data: bytes) -> str:
    """The start of a file as text, for a glance. It may end within a character."""
    return data.decode(_marked_codec(data) or "utf-8", "ignore")


def declared_encoding(start: str) -> str | None:
    """The encoding other than UTF-8 that an XML declaration or a PO header names, from a file's start."""
    found = _DECLARATION.match(start[:_DECLARATION_BYTES])
    name = found[1] or found[2] if found else "utf-8"
    # A template says CHARSET. A declaration that can be read byte by byte is not in UTF-16, whatever it says.
    return None if re.fullmatch(r"(?i)utf-?(8|16|32).*|(us-)?ascii|charset|.*escape", name) else name


def is_utf8(data: bytes) -> bool:
    try:
        return b"\0" not in data and (data.isascii() or bool(data.decode()))
    except UnicodeDecodeError:
        return False


def is_legacy_encoded(path: Path) -> bool:
    """Whether a file on disk is neither UTF-8 nor marked as another form of Unicode."""
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError:
        return False
    return not (is_utf8(data) or _marked_codec(data))


def _codec(data: bytes, encoding: str | None) -> str:
    """A file's encoding: its own; else the setting, which spares UTF-8, so that a pair can mix the two."""
    if own := _own_codec(data):
        return own
    if encoding and (not is_utf8(data) or (data.isascii() and _is_seven_bit(encoding))):
        return encoding
    return "utf-8"


def _own_codec(data: bytes) -> str | None:
    return _marked_codec(data) or declared_encoding(data[:_DECLARATION_BYTES].decode("latin-1"))


def _marked_codec(data: bytes) -> str | None:
    return next((codec for mark, codec in _BYTE_ORDER_MARKS if data.startswith(mark)), None)


def _is_seven_bit(encoding: str | None) -> bool:
    return encoding is not None and codecs.lookup(encoding).name.startswith(_SEVEN_BIT_CODECS)
