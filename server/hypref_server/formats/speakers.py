"""The speaker that an utterance's id names."""

import re

# The Wall Street Journal corpus: three characters for the speaker, then the kind of speech and four digits.
_WALL_STREET_JOURNAL = re.compile(r"(\d[0-9a-z]{2})[a-z][0-9a-z]{4}", re.IGNORECASE)
_LEADING_PART = re.compile(r"([^-_]+)[-_].")
_NO_SPEAKERS = frozenset({"utt", "utterance", "seg", "segment", "sample", "line", "id", "audio", "common"})
_COUNTED_SPEAKER = re.compile(r"((?:spk|spkr|speaker)[-_]\d+)[-_].", re.IGNORECASE)


def speaker_of(utterance: str) -> str | None:
    name = utterance.replace("\\", "/").rpartition("/")[2]  # the id may be the path of a recording
    if found := _WALL_STREET_JOURNAL.fullmatch(name):
        return found[1].lower()
    found = _COUNTED_SPEAKER.match(name) or _LEADING_PART.match(name)
    return found[1] if found and found[1].lower() not in _NO_SPEAKERS else None
