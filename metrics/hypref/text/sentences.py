"""Where the sentences of a text begin, by its punctuation alone."""

from collections.abc import Iterator

from hypref.text.words import unicode_pattern

# Tokenised text has a space before its closing quotes. A bare " is taken to close only if it is attached.
_CLOSERS = r"""(?:["'’”“»«)\]]| ?(?:''|[”)\]])(?!\w))*+"""
_END = rf"(?<![.!?…])(?P<stop>[.!?…]++){_CLOSERS}\s++(?=\S)|[。！？।॥؟۔։።။។]++[」』）”’]*+\s*+(?=\S)"
# Titles and the like, which a name or a number follows; an initial; and u.s. or z.B.
_ABBREVIATION = (
    r"(?i)(?<![\w'’])(?:mrs?|ms|dr|dra|prof|st|mt|ft|jr|sr|sra|mme|gen|lt|col|sgt|capt|gov|sen|rep|rev|vs|nr|ca|bzw"
    r"|fig|vol|pp|approx|jan|feb|aug|sept?|oct|nov|dec|(?:\p{L}\.)*\p{L})$"
)
_LONGEST_ABBREVIATION = 12


def sentence_starts(text: str) -> Iterator[int]:
    """The offset of each sentence but the first. A text that has capitals begins its sentences with one."""
    is_cased = text != text.lower()
    for end in unicode_pattern(_END).finditer(text):
        if end["stop"]:
            before = text[max(0, end.start() - _LONGEST_ABBREVIATION) : end.start()]
            following = text[end.end()]
            goes_on = following in ",;:" or (is_cased and following.islower() and not before.endswith(" "))
            if goes_on or (end["stop"] == "." and unicode_pattern(_ABBREVIATION).search(before)):
                continue
        yield end.end()
