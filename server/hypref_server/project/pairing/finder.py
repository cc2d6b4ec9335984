"""The one place that decides on pairing: settings first, then what the file holds, then names."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.formats.key_values import has_sentence, is_prose
from hypref_server.formats.locales import is_locale
from hypref_server.project.pairing.by_content import (
    is_bilingual,
    is_other_data,
    is_subtitles,
    references_by_content,
    roles_in,
    sources_of_targets,
)
from hypref_server.project.pairing.by_locale import (
    catalogue_format,
    likely_translations,
    source_catalogue,
    source_of_keys,
)
from hypref_server.project.pairing.by_name import (
    likely_hypotheses,
    references_by_name,
    role_of,
    source_by_name,
)
from hypref_server.project.pairing.by_rule import (
    has_ruled_source,
    hypotheses_by_rule,
    is_ruled,
    lone_pair,
    pair_by_rule,
)
from hypref_server.project.pairing.choosing import agree
from hypref_server.project.pairing.content import is_code, unrelated, written_length
from hypref_server.project.pairing.folders import document_files, is_corpus
from hypref_server.project.pairing.names import could_hold_segments, has_other_labels, read_name
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.loading import Overrides, load_settings
from hypref_server.project.settings.schema import Settings

_MOST_HYPOTHESES = 256  # that are tried for one partner
_MOST_NAMES = 400_000  # each try looks through the partner's folder, so a large one allows fewer
_MOST_FOLDERS, _MOST_REPLACEMENTS = 100, 6


def find_pair(path: Path, settings: Settings, disk: Disk) -> Pair | None:
    """The pair in which `path` is the hypothesis."""
    if path in settings.glossaries:
        return None
    alone = lone_pair(path, settings, disk)
    if ruled := pair_by_rule(path, settings, disk):
        return replace(alone, references=ruled.references, source=ruled.source or alone.source)
    if os.path.isdir(path):
        return _folder_pair(alone, settings, disk)
    return _catalogue_pair(alone, settings, disk) or _file_pair(alone, settings, disk)


def _catalogue_pair(alone: Pair, settings: Settings, disk: Disk) -> Pair | None:
    """The pair of a catalogue that holds one locale, if its path leads to the source locale's."""
    path = alone.hypothesis
    found = None if has_ruled_source(path, settings) else source_catalogue(path, disk)
    if found is None or _is_in_a_test_set(path, disk):
        return None
    source, format = found
    return replace(
        alone, source=source, input_format=format if alone.input_format == "auto" else alone.input_format
    )


def _file_pair(alone: Pair, settings: Settings, disk: Disk) -> Pair | None:
    """The pair of a file, by what it holds and by the roles in its name."""
    path = alone.hypothesis
    options = alone.read_options(settings)
    format_named = alone.input_format != "auto"
    held = roles_in(path, options, disk)
    if not held and _is_table_of_translations(path, settings, disk):
        held = frozenset({"hypothesis", "source"})
    if {"hypothesis", "reference"} <= held:
        return alone
    is_known = format_named or alone.keys or (alone.source and catalogue_format(alone.source, disk))
    if not (is_known or "hypothesis" in held) and is_other_data(path, options, disk):
        return None
    role, source = role_of(path, disk), alone.source
    if role == "reference" and "source" in held and not _is_in_a_test_set(path, disk):
        role = None  # such as `reference/intro.po` in a manual
    if "source" in held and not has_ruled_source(path, settings):
        source = source_of_keys(path, disk)
    if source is None and role == "hypothesis" and "source" not in held:
        source = source_by_name(path, disk)
    pair = replace(alone, source=source)
    if groups := references_by_name(path, disk) or references_by_content(path, disk):
        return replace(pair, candidates=tuple(groups)) if groups[1:] else replace(pair, references=groups[0])

    # With no reference, a draft needs a source, or settings that say what the file holds.
    holds_source = ({"source", "hypothesis"} <= held or is_bilingual(path)) and role != "reference"
    has_source = alone.source or (source and _belongs(source, path, disk))
    # Some metrics need neither.
    scorable = settings.options.without_reference() and (
        (read_name(path.name).clear and role == "hypothesis") or is_ruled(path, settings)
    )
    is_described = (format_named and is_ruled(path, settings)) or alone.keys
    is_checked_alone = is_subtitles(path) and role not in ("reference", "source")
    return pair if holds_source or has_source or scorable or is_described or is_checked_alone else None


def _is_table_of_translations(path: Path, settings: Settings, disk: Disk) -> bool:
    """Whether a table of sources and targets is a draft, and not a glossary, a graph or another's partner."""
    sources = sources_of_targets(path, disk)
    if not sources or any(hypotheses_by_rule(path, settings, disk)):
        return False
    role = role_of(path, disk)
    if role == "hypothesis":
        return is_prose(sources)
    return has_sentence(sources) and not (role and _is_in_a_test_set(path, disk))


def _folder_pair(alone: Pair, settings: Settings, disk: Disk) -> Pair | None:
    """The pair of a folder of documents: the folders that hold its first file's partners."""
    folder = alone.hypothesis
    first = next(iter(document_files(folder).paths.values()), None)
    pair = first and find_pair(first, settings, disk)
    if not (first and pair):
        return None
    depth = len(first.relative_to(folder).parts)

    def folder_of(file: Path | None) -> Path | None:
        other = file.parents[depth - 1] if file and len(file.parents) >= depth else folder
        return other if other != folder and is_corpus(folder, other) else None

    references = tuple(filter(None, map(folder_of, pair.references)))
    if len(references) < len(pair.references) or pair.candidates:
        return None
    return replace(alone, references=references, source=alone.source or folder_of(pair.source))


def _is_in_a_test_set(path: Path, disk: Disk) -> bool:
    """Whether a catalogue is an output or a reference, whose other languages are not its source."""
    name = read_name(path.name)
    # `de/references.json` is a part of a program, and `ref.de.json` is not.
    is_named_so = name.role and not name.phrase and (name.clear or name.role == "reference")
    is_named_so = is_named_so and not is_locale(path.parent.name)
    return bool(is_named_so or references_by_name(path, disk) or any(likely_hypotheses(path, disk)))


def _belongs(source: Path, path: Path, disk: Disk) -> bool:
    """Whether a source is a lone draft's: `sources.txt` beside `output.txt` seldom does."""
    name, lines, source_lines = read_name(path.name), disk.head(path), disk.head(source)
    as_long = written_length(lines) <= written_length(source_lines) <= len(lines)
    in_two_languages = all("language" in each.facets for each in (name, read_name(source.name)))
    return not is_code(path, disk) and (name.clear or as_long or in_two_languages)


def find_source(path: Path, references: Sequence[Path], settings: Settings, disk: Disk) -> Path | None:
    """The source of a hypothesis whose references the user has chosen, unless they put it in doubt."""
    pair = find_pair(path, settings, disk)
    if pair and pair.references:
        own = pair.references[0]
        chosen = set(references) <= set(pair.references)
        heads = (disk.head(reference) for reference in references)
        same_text = chosen or all(any(head) and not unrelated(head, disk.head(own)) for head in heads)
        return pair.source if same_text else None
    source = source_by_name(path, disk) if role_of(path, disk) == "hypothesis" else None
    return source if source and all(_named_for(source, path, file) for file in references) else None


def _named_for(source: Path, hypothesis: Path, reference: Path) -> bool:
    own, other = read_name(source.name), read_name(reference.name)
    words = other.words | read_name(hypothesis.name).words
    return (
        reference.parent.parent == source.parent.parent  # the same folder, or the next
        and agree(own, other, ignoring=("language", "region"))
        and not has_other_labels(own, words)
    )


def replacements_for(lost: Path, pair: Pair, disk: Disk) -> list[Path]:
    """Files that a reference which has gone may be now: namesakes nearby, then others beside the draft."""
    own = pair.hypothesis.parent
    homes = dict.fromkeys([own, lost.parent, lost.parent.parent])
    below = [home / name for home in homes for name in sorted(disk.listing(home).folders)[:_MOST_FOLDERS]]
    namesakes = [folder / lost.name for folder in (*homes, *below) if disk.has_file(folder / lost.name)]
    beside = [folder / name for folder in (lost.parent, own) for name in sorted(disk.listing(folder).files)]
    roles = {file: read_name(file.name).role for file in beside if could_hold_segments(file.name)}
    others = [file for role in ("reference", None) for file in roles if roles[file] == role]
    taken = {pair.hypothesis, *pair.partners}
    return [file for file in dict.fromkeys([*namesakes, *others]) if file not in taken][:_MOST_REPLACEMENTS]


def pairs_using(partner: Path, disk: Disk, overrides: Overrides) -> list[Pair]:
    """The pairs in which `partner` is a reference or the source."""
    settings: dict[Path, Settings] = {}

    def settings_for(path: Path) -> Settings:
        if path.parent not in settings:
            settings[path.parent] = Settings()
            with suppress(InputError):  # reported on the hypothesis, when that is opened
                settings[path.parent] = load_settings(path.parent, disk, overrides)
        return settings[path.parent]

    ruled = hypotheses_by_rule(partner, settings_for(partner), disk)
    likely = chain(ruled, likely_hypotheses(partner, disk), likely_translations(partner, disk))
    tried = list(dict.fromkeys(islice(likely, _MOST_HYPOTHESES)))
    if len(tried) > 1:
        del tried[1 + _MOST_NAMES // (1 + len(disk.listing(partner.parent).files)) :]
    pairs = [find_pair(path, settings_for(path), disk) for path in tried]
    return [pair for pair in pairs if pair and partner in pair.partners]
