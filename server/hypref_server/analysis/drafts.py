"""Which of a project's files are drafts to check, and which translations have to be passed over."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hypref.text.excerpts import plural
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, absolute
from hypref_server.formats.facts import base_language
from hypref_server.formats.key_values import is_prose
from hypref_server.formats.registry import STRUCTURED_EXTENSIONS
from hypref_server.project.pairing.by_content import is_bilingual, is_subtitles, sources_of_targets
from hypref_server.project.pairing.by_locale import (
    ONE_LOCALE_EXTENSIONS,
    catalogue_format,
    languages_by_path,
    locale_files,
)
from hypref_server.project.pairing.by_name import role_of
from hypref_server.project.pairing.by_rule import is_ruled
from hypref_server.project.pairing.finder import find_pair, pairs_using
from hypref_server.project.pairing.names import could_hold_segments
from hypref_server.project.settings.loading import Overrides, load_settings
from hypref_server.project.settings.schema import Settings
from hypref_server.project.walking import project_files

_UNREAD_EXTENSIONS = (".yml", ".yaml", ".properties", ".ftl", ".resx", ".strings", ".jsonc", ".json5")


class Drafts(NamedTuple):
    paths: list[Path]  # as the user would write them
    notices: Sequence[str] = ()  # on translations that were passed over
    unpaired: Sequence[Path] = ()  # files that the user has named, and that are no drafts nor partners


def find_drafts(paths: Sequence[Path], overrides: Overrides, source: Path | None) -> Drafts:
    """The drafts among some files and in some folders. Given a `source`, they are the files of its kind."""
    if missing := next((path for path in paths if not os.path.lexists(path)), None):
        raise InputError(f"Cannot read {missing}: no such file or directory.")
    found = (file for path in paths for file in (project_files(path) if path.is_dir() else [path]))
    files, disk = {absolute(file): file for file in found}, Disk()
    if source:
        alike = (
            file for path, file in files.items() if path.suffix == source.suffix and path != absolute(source)
        )
        return Drafts(list(alike))
    settings_in = cache(lambda folder: load_settings(folder, disk, overrides))
    drafts, partners = [], set[Path]()
    for path in files:
        settings, own = settings_in(path.parent), Disk()  # which would keep the start of every file
        if path in settings.glossaries or not _is_worth_reading(path, settings, own):
            continue
        if pair := find_pair(path, settings, own):
            drafts.append(path)
            partners.update(pair.partners)
        elif _holds_a_translation(path, own) and not pairs_using(path, own, overrides):
            drafts.append(path)
    known = partners.union(drafts)
    others = [file for path, file in files.items() if path not in known]
    kept = [files[path] for path in drafts if path not in partners]
    return Drafts(kept, list(_passed_over(others, disk)), sorted(set(paths).intersection(others)))


def _is_worth_reading(path: Path, settings: Settings, disk: Disk) -> bool:
    has_format = path.suffix[1:].lower() in (*STRUCTURED_EXTENSIONS, "txt") and could_hold_segments(path.name)
    return has_format or is_subtitles(path) or role_of(path, disk) == "hypothesis" or is_ruled(path, settings)


def _holds_a_translation(path: Path, disk: Disk) -> bool:
    """Whether a file that pairs with nothing is one all the same: a broken PO file, a table of targets."""
    return path.suffix.lower() == ".po" or is_bilingual(path) or is_prose(sources_of_targets(path, disk))


def _passed_over(files: Sequence[Path], disk: Disk) -> Iterator[str]:
    """What to say of the files that are named as translations are, and cannot be checked."""
    unread, unsourced = [], []
    for file in files:
        path, extension = absolute(file), file.suffix.lower()
        if extension in (*_UNREAD_EXTENSIONS, *ONE_LOCALE_EXTENSIONS):
            source, versions = locale_files(path, disk)
            is_foreign = base_language(languages_by_path(path, None).target) not in ("", "en")
            if extension in _UNREAD_EXTENSIONS and source != path and (versions or extension == ".strings"):
                unread.append(file)
            elif source is None and (is_foreign or versions) and catalogue_format(path, Disk()):
                unsourced.append(file)
    if unsourced:
        yield f"Found no source locale for {_some(unsourced)}. Name it with -s, or as a [[pair]]'s `source`."
    if unread:
        yield f"Passed over {_some(unread)}: hypref does not read such catalogues."


def _some(files: Sequence[Path]) -> str:
    return str(files[0]) + (f" and {plural(len(files) - 1, 'more file')}" if files[1:] else "")
