from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix


class Fix(NamedTuple):
    title: str
    text: str  # the whole segment afterwards
    code: str  # of the finding that it answers

    def edit(self, before: str) -> tuple[int, int, str]:
        """The stretch of `before` that changes, and its new text. The rest keeps its marks and the cursor."""
        head = Prefix.similarity(before, self.text)
        tail = Postfix.similarity(before[head:], self.text[head:])
        return head, len(before) - tail, self.text[head : len(self.text) - tail]
