"""A file that is one segment, such as a summary or a recording's transcript. It is never guessed."""

from hypref_server.formats.base import HYPOTHESIS, Field, Format, Parsed
from hypref_server.formats.codec import Codec
from hypref_server.formats.segments import ReadOptions, Role, Traits


class _Lines(Codec):
    def fits(self, raw: str) -> bool:
        return not raw.endswith("\n") and not raw.startswith("\ufeff")


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    text = text.rstrip("\n")
    return Parsed([{HYPOTHESIS: Field(0, len(text), text, _Lines())}], (HYPOTHESIS,))


WHOLE = Format(_parse, traits=Traits(undivided=True))
