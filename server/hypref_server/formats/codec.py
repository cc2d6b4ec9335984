"""How a field's text is written in its file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable


class Codec:
    """How a field is written: by default without escapes, on one line. A format overrides what differs."""

    # The stretches of raw text that do not stand for themselves: escapes, entities, tags, line wraps.
    marks: re.Pattern[str] | None = None

    def meaning(self, mark: str) -> str:
        """The text that a mark stands for, which may be none."""
        return ""

    def fits(self, raw: str) -> bool:
        """Whether a parse with this as the field's raw text would find this field and change nothing else.

        No is always safe: the file is then parsed again.
        """
        return "\n" not in raw

    def escape(self, text: str) -> str:
        return text

    def may_drop(self, mark: str) -> bool:
        """Whether a replacement may take this mark away with the text around it."""
        return self.meaning(mark) != ""

    def enclose(self, raw: str) -> str | None:
        """What to write in place of the whole field for raw text that does not fit, such as it in quotes."""
        return None

    def decode(self, raw: str) -> str:
        return self.marks.sub(lambda mark: self.meaning(mark[0]), raw) if self.marks else raw

    def decode_marks(self, raw: str, marks: Iterable[re.Match[str]]) -> str:
        """`decode`, for a codec whose marks no one pattern can find."""
        parts: list[str] = []
        offset = 0
        for mark in marks:
            parts += raw[offset : mark.start()], self.meaning(mark[0])
            offset = mark.end()
        return "".join([*parts, raw[offset:]])


class Reparsed(Codec):
    """Reads as another codec does, for a field on which more depends than its own text."""

    def __init__(self, codec: Codec) -> None:
        self.marks, self._codec = codec.marks, codec

    def meaning(self, mark: str) -> str:
        return self._codec.meaning(mark)

    def fits(self, raw: str) -> bool:
        return False


class Guarded(Codec):
    """Reads and writes as another codec does, but raw text that fails a test is parsed again."""

    def __init__(self, codec: Codec, holds: Callable[[str], bool]) -> None:
        self.marks, self._codec, self._holds = codec.marks, codec, holds

    def meaning(self, mark: str) -> str:
        return self._codec.meaning(mark)

    def fits(self, raw: str) -> bool:
        return self._codec.fits(raw) and self._holds(raw)

    def escape(self, text: str) -> str:
        return self._codec.escape(text)

    def may_drop(self, mark: str) -> bool:
        return self._codec.may_drop(mark)

    def enclose(self, raw: str) -> str | None:
        return self._codec.enclose(raw)

    def decode(self, raw: str) -> str:
        return self._codec.decode(raw)


class Absent(Codec):
    """The codec of an empty field that lacks the syntax which text would need, such as `<target/>`.

    The field covers `written`. Text put there comes between `before` and `after`, as `content` writes it.
    """

    def __init__(self, content: Codec, before: str = "", after: str = "", written: str = "") -> None:
        self._content, self._before, self._after, self._written = content, before, after, written
        self.marks = re.compile(re.escape(written) + r"\Z") if written else None

    def fits(self, raw: str) -> bool:
        return raw == self._written

    def escape(self, text: str) -> str:
        return self._content.escape(text)

    def enclose(self, raw: str) -> str | None:
        raw, codec = raw.removesuffix(self._written), self._content
        reads_back = codec.fits(raw) and codec.escape(codec.decode(raw)) == raw
        return self._before + raw + self._after if reads_back else None


PLAIN = Codec()
FIXED = Reparsed(PLAIN)  # for ids, and whatever else cannot be edited in place or given a quick fix


class OffsetMap:
    """A map between offsets in a field's raw text and in its decoded text."""

    def __init__(self, raw: str, codec: Codec) -> None:
        self._raw = raw
        self._codec = codec
        # Each mark's extent in both texts, after an empty one that spares a special case.
        self._raw_starts, self._raw_ends, self._starts, self._ends = [0], [0], [0], [0]
        for mark in codec.marks.finditer(raw) if codec.marks else ():
            start = self._ends[-1] + mark.start() - self._raw_ends[-1]
            self._raw_starts.append(mark.start())
            self._raw_ends.append(mark.end())
            self._starts.append(start)
            self._ends.append(start + len(codec.meaning(mark[0])))

    def raw_start(self, offset: int) -> int:
        """Where text that starts here does so: after any marks that stand for nothing."""
        mark = bisect_right(self._ends, offset) - 1
        following = self._raw_starts[mark + 1] if mark + 1 < len(self._starts) else len(self._raw)
        return min(self._raw_ends[mark] + offset - self._ends[mark], following)

    def raw_end(self, offset: int) -> int:
        """Where text that ends here does so: before any marks that stand for nothing."""
        if offset == 0:
            return 0
        mark = bisect_left(self._starts, offset) - 1
        return min(self._raw_ends[mark] + max(0, offset - self._ends[mark]), len(self._raw))

    def text_offset(self, raw_offset: int) -> int:
        mark = bisect_right(self._raw_starts, raw_offset) - 1
        if raw_offset < self._raw_ends[mark]:
            return self._starts[mark]
        return self._ends[mark] + raw_offset - self._raw_ends[mark]

    def markup(self) -> list[tuple[int, int]]:
        """The stretches of the decoded text, perhaps empty, that stand for marks which must stay."""
        marks = zip(self._raw_starts[1:], self._raw_ends[1:], self._starts[1:], self._ends[1:], strict=True)
        return [
            (start, end)
            for first, last, start, end in marks
            if not self._codec.may_drop(self._raw[first:last])
        ]

    def rewrite(self, start: int, end: int, text: str) -> tuple[int, int, str] | None:
        """The change to the raw text that puts `text` in place of this stretch of the decoded text."""
        raw, codec = self._raw, self._codec
        last = self.raw_end(end)
        first = min(self.raw_start(start), last)
        covered = range(bisect_left(self._raw_starts, first, 1), bisect_left(self._raw_starts, last, 1))
        if not all(codec.may_drop(raw[self._raw_starts[mark] : self._raw_ends[mark]]) for mark in covered):
            return None
        escaped = codec.escape(text)
        changed = raw[:first] + escaped + raw[last:]
        if "\r" in escaped:  # whether it ends a line depends on the rest of the file
            return None
        if not codec.fits(changed):
            enclosed = codec.enclose(changed)
            return None if enclosed is None else (0, len(raw), enclosed)
        before = codec.decode(raw)
        reads_back = codec.decode(changed) == before[:start] + text + before[end:]
        return (first, last, escaped) if reads_back else None


def end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset
