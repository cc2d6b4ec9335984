"""Pairing a translated catalogue with its source locale, by the locale in its name or in a folder's."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.files.document import Document
from hypref_server.formats import ReadOptions, detect_format, read_document, traits_of
from hypref_server.formats.facts import Languages, base_language
from hypref_server.formats.locales import LOCALE, is_locale, normal_locale
from hypref_server.formats.message_keys import has_keys_as_sources
from hypref_server.formats.registry import presumed_catalogue

ONE_LOCALE_EXTENSIONS = (".json", ".arb", ".xml")
_BILINGUAL_EXTENSIONS = (".xlf", ".xliff", ".po")
_FOLDER_LEVELS = 3
_IN_NAME = re.compile(rf"(?<![^._-])(?=({LOCALE})(?![^._-]))")
_ANDROID_FOLDER = re.compile(r"values(?:-m[cn]c\d+)*(?:-([a-z]{2,3}(?:-r[A-Z]{2})?)|-b\+([\w+]+))?((?:-.+)?)")
_DEFAULT_FOLDERS = ("default", "base", "source", "templates")
# Files that name the source locale, in a folder above the catalogues: Chrome's and Flutter's.
_DECLARATIONS = {
    "manifest.json": re.compile(r'"default_locale"\s*:\s*"([\w-]+)"'),
    "l10n.yaml": re.compile(r"template-arb-file:\s*\S*?_([a-z]{2,3}(?:_[A-Z]\w+)?)\.arb"),
}


class _Slot(NamedTuple):
    """Where a path names a locale: within one name in `folder`, between `before` and `after`."""

    folder: Path
    before: str
    locale: str  # blank in Android's default folder
    after: str
    below: tuple[str, ...]  # the rest of the path

    def locale_in(self, name: str) -> str | None:
        """The locale that another name in the folder has here: blank for the default one, None for none."""
        if self.before == "values":
            locale, qualifiers = _android_locale(name)
            return locale if qualifiers == self.after else None
        # `app.json` for `app.de.json`.
        if self.before.endswith(".") and name == self.before[:-1] + self.after:
            return ""
        if not (name.startswith(self.before) and name.endswith(self.after)):
            return None
        written = name[len(self.before) : len(name) - len(self.after)]
        return written if written.lower() in _DEFAULT_FOLDERS or is_locale(written) else None

    def files(self, disk: Disk) -> dict[str, Path]:
        """The same file in each locale that has it."""
        listing = disk.listing(self.folder)
        named = (
            (self.locale_in(name), name) for name in sorted(listing.folders if self.below else listing.files)
        )
        paths = (
            (locale, self.folder.joinpath(name, *self.below)) for locale, name in named if locale is not None
        )
        return {locale: path for locale, path in paths if not self.below or disk.has_file(path)}


def _android_locale(folder: str) -> tuple[str | None, str]:
    """The locale and the other qualifiers in a name such as `values-pt-rBR-night`."""
    found = _ANDROID_FOLDER.fullmatch(folder)
    if not found:
        return None, ""
    locale = (found[1] or "").replace("-r", "-") or (found[2] or "").replace("+", "-")
    locale = re.sub(r"^in\b", "id", locale)  # Android keeps Indonesian's former code
    return (locale, found[3]) if not locale or is_locale(base_language(locale)) else (None, "")


def _slots(path: Path) -> Iterator[_Slot]:
    """The places where a path may name a locale, the surest first: the `my` of `de/my_files.json` is last."""
    locale, qualifiers = _android_locale(path.parent.name)
    if locale is not None:
        yield _Slot(path.parent.parent, "values", locale, qualifiers, (path.name,))
        return
    in_name, name, reached = [], path.name, 0
    for start, end in [(0, len(path.stem)), *(found.span(1) for found in _IN_NAME.finditer(path.stem))]:
        if start >= reached and is_locale(name[start:end]):  # not the `br` of `pt-br`
            in_name.append(_Slot(path.parent, name[:start], name[start:end], name[end:], ()))
            reached = end
    yield from (slot for slot in in_name if _is_whole_field(slot))
    for folder in path.parents[:_FOLDER_LEVELS]:
        if is_locale(folder.name):
            yield _Slot(folder.parent, "", folder.name, "", path.relative_to(folder).parts)
    yield from (slot for slot in in_name if not _is_whole_field(slot))


def _is_whole_field(slot: _Slot) -> bool:
    return slot.before[-1:] in ("", ".") and slot.after.startswith(".")


def _source_among(files: dict[str, Path], folder: Path, disk: Disk) -> Path | None:
    """The source locale's file: the one that the project declares, else the default one, else English."""
    spelt = {normal_locale(locale): path for locale, path in files.items()}
    preferred = (*_declared(folder, disk), "", *_DEFAULT_FOLDERS, "en", "en-us", "en-gb")
    return next(filter(None, map(spelt.get, preferred)), None)


def _declared(folder: Path, disk: Disk) -> Iterator[str]:
    for above in folder.parents[:_FOLDER_LEVELS]:
        for name, pattern in _DECLARATIONS.items():
            if disk.watch(above / name) and (found := pattern.search("\n".join(disk.head(above / name)))):
                yield normal_locale(found[1])


def locale_files(path: Path, disk: Disk) -> tuple[Path | None, list[Path]]:
    """The source locale's version of a file, which may be that file, and its versions in all locales."""
    others: list[Path] = []
    for slot in _slots(path):
        files = slot.files(disk)
        if len(files) > 1 and (source := _source_among(files, slot.folder, disk)):
            return source, list(files.values())
        others = others or (list(files.values()) if len(files) > 1 else [])
    return None, others


def source_catalogue(path: Path, disk: Disk) -> tuple[Path, str] | None:
    """The source locale's file for a catalogue that holds one locale, and the format of both."""
    source = locale_files(path, disk)[0] if path.suffix.lower() in ONE_LOCALE_EXTENSIONS else None
    if source is None or source == path:
        return None
    format = catalogue_format(source, disk) or catalogue_format(path, disk)  # one may be broken
    format = format or presumed_catalogue(disk.head(path))
    return (source, format) if format else None


def source_of_keys(path: Path, disk: Disk) -> Path | None:
    """The source locale's file for an XLIFF or PO file that has keys where its sources should be."""
    source = locale_files(path, disk)[0] if path.suffix.lower() in _BILINGUAL_EXTENSIONS else None
    return source if source and source != path and has_keys_as_sources(disk.head(source)) else None


def likely_translations(source: Path, disk: Disk) -> list[Path]:
    """The files that this one may be the source locale of; pairing them tells which it is."""
    if source.suffix.lower() not in (*ONE_LOCALE_EXTENSIONS, *_BILINGUAL_EXTENSIONS):
        return []
    found, files = locale_files(source, disk)
    if found is None:  # its own name may have no locale
        files = list(_Slot(source.parent, f"{source.stem}.", "", source.suffix, ()).files(disk).values())
    return [file for file in files if file != source] if found in (None, source) else []


def catalogue_format(path: Path, disk: Disk) -> str | None:
    """A file's format, if it holds the messages of one locale and is no other data in the same syntax."""
    return _catalogue_format(path.name, tuple(disk.head(path)))


@lru_cache(maxsize=16)  # every translation asks about the same source
def _catalogue_format(name: str, head: tuple[str, ...]) -> str | None:
    format = detect_format(name, head)
    if traits_of(format).one_locale:
        with suppress(InputError):
            read_document(Document("\n".join(head)), format, "source", ReadOptions())
            return format
    return None


def languages_by_path(path: Path, source: Path | None) -> Languages:
    """The languages that the paths of a catalogue and of its source locale's file name."""
    slots = list(_slots(path))
    for slot in slots:
        if source and len(source.parts) == len(path.parts):
            theirs = slot.locale_in(source.parts[-1 - len(slot.below)])
            if theirs is not None and theirs != slot.locale:
                return Languages(theirs if is_locale(theirs) else "", slot.locale)
    # Alone, only the file's own name is sure enough, or its folder's.
    sure = (slot.locale for slot in slots if (len(slot.below) == 1 or _is_whole_field(slot)))
    return Languages(languages_by_path(source, None).target if source else "", next(sure, ""))
