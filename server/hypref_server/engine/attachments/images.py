"""Finds each segment's image in a folder."""

import os
import re
from pathlib import Path
from unicodedata import normalize

from hypref_server.errors import InputError

# Of two files with one stem, the earlier here is taken.
_EXTENSIONS = (".jpg", ".jpeg", ".png", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff")
_NUMBERED = re.compile(r"(?:COCO_[a-z]+\d{4}_)?0*(\d+)", re.ASCII | re.IGNORECASE)


class ImageFolder:
    """A folder of images. Ids are looked up in its listing, never joined to its path: none leads out."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._by_name: dict[str, str] = {}
        self._loosely: dict[str, str] = {}
        names = sorted(_image_names(folder), key=lambda name: (_EXTENSIONS.index(_extension(name)), name))
        for name in names:
            for key in (name, _stem(name)):
                self._by_name.setdefault(key, name)
            self._loosely.setdefault(_loose(_stem(name)), name)
        self._first = 0 if "0" in self._loosely else 1

    def lacks_both_ends(self, count: int) -> bool:
        """Whether it has numbered images, but none that shows where the numbers of so many segments start."""
        numbers = {int(stem) for stem in self._loosely if stem.isdecimal()}
        return bool(numbers) and min(numbers) > 0 and max(numbers) < count

    def find(self, id: str | None, number: int) -> str:
        """The image's path, or "". Only a segment without an id goes by its `number`, which counts from 1.

        If there is an image 0, that is the first segment's.
        """
        name = re.split(r"[/\\]", id.strip())[-1] if id else str(number - 1 + self._first)
        stem = _stem(name) if _extension(name) in _EXTENSIONS else name
        found = self._by_name.get(name) or self._by_name.get(stem) or self._loosely.get(_loose(stem))
        return str(self._folder / found) if found else ""


def _image_names(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            images = (entry for entry in entries if _extension(entry.name) in _EXTENSIONS)
            return [entry.name for entry in images if not entry.is_dir()]
    except OSError as error:
        raise InputError(
            f"{folder}: clipscore.images must name a folder of images ({error.strerror})."
        ) from None


def _extension(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]


def _loose(stem: str) -> str:
    """A stem without COCO's prefix and zeros, whichever case and Unicode form the file system keeps."""
    return found[1] if (found := _NUMBERED.fullmatch(stem)) else normalize("NFC", stem).casefold()
