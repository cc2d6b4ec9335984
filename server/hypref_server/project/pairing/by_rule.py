"""Pairing by the `[[pair]]` entries of the settings. `{name}` and `*` match within one part of a path."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from hypref_server.files.disk import Disk
from hypref_server.project.pairing.names import REVIEW_SUFFIXES
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import PairRule, Settings

_WILDCARD = re.compile(r"(\{[A-Za-z_]\w*\}|\*)", re.ASCII)


class _PathPattern:
    """A path with wildcards, as a rule writes it."""

    def __init__(self, written: str, settings: Settings) -> None:
        folder = settings.path.parent if settings.path else Path.cwd()
        # Kept apart from the folder, whose own name may hold braces or stars.
        relative = Path(os.path.normpath(os.path.expanduser(written)))
        self._folder = Path(relative.anchor) if relative.anchor else folder
        self._parts = relative.parts[bool(relative.anchor) :]
        while self._parts[:1] == ("..",):
            self._folder, self._parts = self._folder.parent, self._parts[1:]

    def match(self, path: Path) -> dict[str, str] | None:
        if not path.is_relative_to(self._folder):
            return None
        match = _compile("/".join(self._parts), {}).fullmatch(path.relative_to(self._folder).as_posix())
        return match.groupdict() if match else None

    def expand(self, values: Mapping[str, str], disk: Disk) -> list[Path]:
        """The paths that match. One without open wildcards is given even if missing, so as to be reported."""
        paths = [self._folder]
        for depth, part in enumerate(self._parts, start=1):
            if all(wildcard[1:-1] in values for wildcard in _WILDCARD.findall(part)):
                paths = [path / _fill(part, values) for path in paths]
            else:
                matches, last = _compile(part, values).fullmatch, depth == len(self._parts)
                listings = ((path, disk.listing(path)) for path in paths)
                paths = [
                    path / name
                    for path, listing in listings
                    for name in sorted(filter(matches, listing.files if last else listing.folders))
                ]
        return paths

    def partners(self, values: Mapping[str, str], disk: Disk) -> list[Path]:
        """The files that match or, if none does, the pattern itself, which is then reported as missing.

        A `{name}` that the hypothesis does not give matches nothing: mistyped, it would match every test set.
        """
        names = {wildcard[1:-1] for part in self._parts for wildcard in _WILDCARD.findall(part)} - {""}
        found = self.expand(values, disk) if names <= values.keys() else []
        return found or [self.filled(values)]

    def filled(self, values: Mapping[str, str]) -> Path:
        return self._folder.joinpath(*(_fill(part, values) for part in self._parts))


def _fill(part: str, values: Mapping[str, str]) -> str:
    return _WILDCARD.sub(lambda wildcard: values.get(wildcard[0][1:-1], wildcard[0]), part)


def _compile(pattern: str, values: Mapping[str, str]) -> re.Pattern[str]:
    pieces: list[str] = []
    for index, piece in enumerate(_WILDCARD.split(pattern)):
        name = piece[1:-1]
        if index % 2 == 0 or name in values:
            pieces.append(re.escape(values[name] if index % 2 else piece))
        elif piece == "*":
            pieces.append("[^/]*")
        else:
            group = f"(?P<{name}>[^/]+)"
            pieces.append(f"(?P={name})" if group in pieces else group)
    return re.compile("".join(pieces), re.IGNORECASE if os.name == "nt" else 0)


def pair_by_rule(path: Path, settings: Settings, disk: Disk) -> Pair | None:
    """The references and the source that the first rule with references gives a hypothesis."""
    for rule, values in _rules_for(path, settings):
        if rule.references:
            references = _partners(rule.references, values, settings, disk)
            sources = _partners([rule.source] if rule.source else [], values, settings, disk)
            if path not in references and path not in sources:
                return Pair(path, references, sources[0] if len(sources) == 1 else None)
    return None


def lone_pair(path: Path, settings: Settings, disk: Disk) -> Pair:
    """A hypothesis with all that the settings choose for it except references. The first rule wins."""
    rules = list(_rules_for(path, settings))

    def file(pattern_of: Callable[[PairRule], str | None]) -> Path | None:
        """The first rule's file, unless it is the hypothesis: a pattern may cover all systems."""
        for rule, values in rules:
            if written := pattern_of(rule):
                pattern = _PathPattern(written, settings)
                found = pattern.partners(values, disk)
                chosen = found[0] if len(found) == 1 else pattern.filled(values)
                return None if chosen == path else chosen
        return None

    peers = next((_partners(rule.peers, values, settings, disk) for rule, values in rules if rule.peers), ())
    input_format = next((rule.input_format for rule, _ in rules if rule.input_format), "auto")
    return Pair(
        path,
        (),
        file(lambda rule: None if rule.references else rule.source),
        settings.input_format if input_format == "auto" else input_format,
        baseline=file(lambda rule: rule.baseline),
        system=next((rule.system for rule, _ in rules if rule.system), settings.system),
        profile=next((rule.profile for rule, _ in rules if rule.profile), settings.profile),
        keys=tuple({side: names for rule, _ in reversed(rules) for side, names in rule.keys.items()}.items()),
        # One pattern may cover all systems, and none is its own peer.
        peers=tuple(peer for peer in peers if peer != path and not peer.name.endswith(REVIEW_SUFFIXES)),
    )


def _partners(
    patterns: Iterable[str], values: Mapping[str, str], settings: Settings, disk: Disk
) -> tuple[Path, ...]:
    found = (file for written in patterns for file in _PathPattern(written, settings).partners(values, disk))
    return tuple(dict.fromkeys(found))


def is_ruled(path: Path, settings: Settings) -> bool:
    return any(_rules_for(path, settings))


def has_ruled_source(path: Path, settings: Settings) -> bool:
    """Whether a rule gives a file its source, or says that it is the source itself."""
    return any(rule.source for rule, _ in _rules_for(path, settings))


def _rules_for(path: Path, settings: Settings) -> Iterator[tuple[PairRule, dict[str, str]]]:
    """The rules that match a hypothesis, in their order, but those that name it before the patterns."""
    for rule in sorted(settings.pairs, key=lambda rule: bool(_WILDCARD.search(rule.hypothesis))):
        values = _PathPattern(rule.hypothesis, settings).match(path)
        if values is not None:
            yield rule, values


def hypotheses_by_rule(partner: Path, settings: Settings, disk: Disk) -> Iterator[Path]:
    for rule in settings.pairs:
        for written in filter(None, (*rule.references, rule.source)):
            values = _PathPattern(written, settings).match(partner)
            if values is not None:
                yield from filter(disk.watch, _PathPattern(rule.hypothesis, settings).expand(values, disk))
