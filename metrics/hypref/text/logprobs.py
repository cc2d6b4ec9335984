"""The log-probabilities that a system wrote for its own output, and the tokens that they belong to."""

import codecs
import html
import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

from hypref.text.excerpts import quote
from hypref.validation import OptionError, Parser, is_list

Lines = str | tuple[str, ...]  # a file's name, or a text for each segment

_BASES = {"e": 1.0, "2": math.log(2), "10": math.log(10)}
_ROUNDING = 1e-4  # half precision can put a sure token's value just above 0
_MOST_LOSS = 700  # in nats; e to any more is too large for a float
_END_TOKENS = ("</s>", "<eos>", "<EOS>", "<|endoftext|>", "<|im_end|>", "<|eot_id|>", "<|end_of_text|>")
_ENTITY = re.compile(r"&#?\w+;")
_ONE_BYTE = re.compile(r"<0x([0-9A-F]{2})>")

# Byte-level tokenisers write the bytes that do not print as the characters from U+0100 on.
_PRINTING = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTES = {chr(byte): byte for byte in _PRINTING} | {
    chr(256 + number): byte for number, byte in enumerate(sorted(set(range(256)) - set(_PRINTING)))
}


class LogprobError(ValueError):
    """One line's log-probabilities cannot be used; the message says why."""


def parse_base(name: str, value: object) -> str:
    base = {2: "2", 10: "10", math.e: "e"}.get(float(value)) if isinstance(value, Real) else value
    if not isinstance(base, str) or base not in _BASES:
        raise OptionError(f'{name} must be "e", 2 or 10, not {value!r}')
    return base


def _lines_of(kind: type, noun: str) -> Parser[Lines]:
    def parse(name: str, value: object) -> Lines:
        if isinstance(value, str) and value:
            return value
        items = _listed(value)
        if items and all(isinstance(item, Real) for item in items):
            items = [items]  # of a lone segment
        lines = [_line_of(item, kind) for item in items or []]
        if items is None or None in lines:
            raise OptionError(
                f"{name} must be a file's name or, in Python, a list that has for each segment "
                f"a list of {noun} or a string of them"
            )
        return tuple(line or "" for line in lines)

    return parse


def _listed(value: Any) -> list[Any] | None:
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if is_list(value) else None


def _line_of(item: object, kind: type) -> str | None:
    if isinstance(item, str):
        return item
    parts = _listed(item)
    if parts is None or not all(isinstance(part, kind) for part in parts):
        return None
    return " ".join(re.sub(r"\s", "▁", str(part)) for part in parts)


parse_logprobs = _lines_of(Real, "numbers")
parse_tokens = _lines_of(str, "tokens")


def read_losses(line: str, base: str) -> list[float]:
    """Each token's loss in nats, from a line of log-probabilities, which may be a JSON list."""
    # A comma before a digit could be a decimal one, unless the line has points for that.
    fields = re.sub("," if "." in line else r",(?!\d)", " ", line.strip().removeprefix("[").removesuffix("]"))
    losses = [_loss(field) * _BASES[base] for field in fields.split()]
    if not losses:
        raise LogprobError("it has no log-probabilities")
    if sum(losses) > _MOST_LOSS * len(losses):
        raise LogprobError("its log-probabilities are too low for a perplexity that can be written")
    return losses


def _loss(field: str) -> float:
    try:
        value = float(field.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise LogprobError(f"{quote(field, 20)} among its log-probabilities is not a finite number")
    if value > _ROUNDING:
        raise LogprobError(f"{quote(field, 20)} is above 0, so it is not a log-probability")
    return max(0.0, -value)


def fitting_tokens(line: str, values: int) -> list[str] | None:
    """The tokens of the text, if there is a value for each and at most one more, for its end."""
    tokens = line.split()
    if tokens and tokens[-1] in _END_TOKENS and len(tokens) == values:
        return tokens[:-1]
    return tokens if values - len(tokens) in (0, 1) else None


def spell_out(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text that these tokens stand for, and where each is in it."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    text, spans = "", []
    for piece in _as_bytes(tokens):
        start = len(text)
        text += decoder.decode(piece)
        unfinished = bool(decoder.getstate()[0])  # its last character ends in the next token
        spans.append((start, len(text) + unfinished))
    return text, spans


def _as_bytes(tokens: Sequence[str]) -> list[bytes]:
    joined = "".join(tokens)
    if "Ġ" in joined and all(character in _BYTES for character in joined):
        return [bytes(map(_BYTES.__getitem__, token)) for token in tokens]
    if "▁" in joined:
        return [
            bytes.fromhex(byte[1]) if (byte := _ONE_BYTE.fullmatch(token)) else _utf8(token.replace("▁", " "))
            for token in tokens
        ]
    pieces = []
    for before, token in zip(["", *tokens], tokens, strict=False):
        continues = token.startswith("##") and len(token) > 2
        bare = token[2:] if continues else token.removesuffix("@@").replace("@-@", "-")
        pieces.append(_utf8(bare if continues or before.endswith("@@") else f" {bare}"))
    return pieces


def _utf8(token: str) -> bytes:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), token).encode(errors="replace")
