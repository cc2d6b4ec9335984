"""The speaker that an utterance's id names."""

import re

# The Wall Street Journal corpus: three characters for the speaker, then the kind of speech and four digits.
_WALL_STREET_JOURNAL = re.compile(r"(\d[0-9a-z]{2})[a-z][0-9a-z]{4}", re.IGNORECASE)
_LEADING_PART = re.compile(r"([^-_]+)[-_].")
_NO_SPEAKERS = frozenset({"utt", "utterance", "seg", "segment", "sample", "line", "id", "audio", "common"})
_COUNTED_SPEAKER = re.compile(r"((?:spk|spkr|speaker)[-_]\d+)[-_].", re.IGNORECASE)
# Kaldi's recipes for telephone calls (`sw02001-A_000098-001156`), and for the AMI meetings.
_CALLER = re.compile(r"(.+-[AB])_\d+-\d+$")
_IN_A_MEETING = re.compile(r"AMI_[^_]+_[^_]+_([^_]+)_\d")


def speaker_of(utterance: str) -> str | None:
    name = utterance.replace("\\", "/").rpartition("/")[2]  # the id may be the path of a recording
    if found := _WALL_STREET_JOURNAL.fullmatch(name):
        return found[1].lower()
    shapes = _CALLER, _IN_A_MEETING, _COUNTED_SPEAKER, _LEADING_PART
    found = next(filter(None, (shape.match(name) for shape in shapes)), None)
    return found[1] if found and found[1].lower() not in _NO_SPEAKERS else None
