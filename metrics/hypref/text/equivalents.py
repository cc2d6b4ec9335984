"""Words and phrases that the user declares to be the same, such as "okay" and "ok"."""

import zlib
from collections.abc import Callable, Iterator

from hypref.text.rewrites import Change, Rewrite
from hypref.text.scripts import UNSPACED_SCRIPTS, unicode_pattern
from hypref.validation import OptionError, list_of, text

Groups = tuple[tuple[str, ...], ...]
_Phrase = tuple[str, ...]

# Phrases are matched unit by unit, so that none is found inside "can't", "well-known" or "3.5".
_LETTERS = rf"[\w--[{UNSPACED_SCRIPTS}]]+"
_UNIT = rf"(?V1){_LETTERS}(?:(?:['’-]|(?<=\d)[.,](?=\d)){_LETTERS})*|\S\p{{M}}*"


def parse_groups(name: str, value: object) -> Groups:
    groups = list_of(list_of(text))(name, value)
    for group in groups:
        if len(group) < 2 or not all(map(str.strip, group)):
            raise OptionError(
                f"{name} must be a list of groups of two or more words or phrases, "
                f'such as [["okay", "ok"]]; {list(group)!r} is no such group'
            )
    return groups


def fingerprint(groups: Groups) -> str:
    return f"{len(groups)}[{zlib.crc32(ascii(groups).encode()):08x}]"


def equating(groups: Groups, prepare: Callable[[str], str]) -> Rewrite:
    """Reads each phrase as the first of its group. `prepare` does to it what was done to the text."""
    readings = _readings(groups, prepare)
    first_units = {phrase[0] for phrase in readings}
    lengths = sorted({len(phrase) for phrase in readings}, reverse=True)

    def found(line: str) -> Iterator[tuple[int, int, str]]:
        units = unicode_pattern(_UNIT).findall(line)
        if first_units.isdisjoint(units):
            return
        spans = [match.span() for match in unicode_pattern(_UNIT).finditer(line)]
        done = 0
        for index, unit in enumerate(units):
            for length in lengths if index >= done and unit in first_units else ():
                phrase = tuple(units[index : index + length])
                if phrase in readings:
                    done = index + len(phrase)
                    yield spans[index][0], spans[done - 1][1], readings[phrase]
                    break

    def apply(line: str) -> str:
        parts, done = [], 0
        for start, end, reading in found(line):
            parts += [line[done:start], reading]
            done = end
        return "".join([*parts, line[done:]])

    def changes(line: str) -> Iterator[Change]:
        return ((start, end, len(reading)) for start, end, reading in found(line))

    return Rewrite(apply, changes)


def _readings(groups: Groups, prepare: Callable[[str], str]) -> dict[_Phrase, str]:
    """Groups that share a phrase are one group, read as the earliest of them is."""
    merged: dict[_Phrase, tuple[int, str, set[_Phrase]]] = {}
    for number, group in enumerate(groups):
        texts = [" ".join(words) for phrase in group if (words := prepare(phrase).split())]
        phrases = {tuple(unicode_pattern(_UNIT).findall(phrase)) for phrase in texts}
        if phrases:
            joined = [(number, texts[0], phrases), *(merged[phrase] for phrase in phrases & merged.keys())]
            earliest, reading, _ = min(joined, key=lambda entry: entry[0])
            members = {phrase for _, _, own in joined for phrase in own}
            merged.update(dict.fromkeys(members, (earliest, reading, members)))
    return {phrase: reading for phrase, (_, reading, _) in merged.items()}
