"""Users' text, made fit to be drawn."""

import regex

# Control characters steer terminals, and with lone surrogates and non-characters they break XML.
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\ufffe\uffff]")
_LINE_BREAKS = regex.compile(r"[\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029]")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", _LINE_BREAKS.sub(" ", text))


def is_right_to_left(text: str) -> bool:
    return len(_RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text))
