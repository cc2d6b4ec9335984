"""Where a segment's audio is: by a manifest, by Kaldi's `wav.scp`, or in a media file beside the text."""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from hypref.text.excerpts import quote
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.sides import Side
from hypref_server.errors import InputError, cause_of
from hypref_server.files.audio import AudioClip
from hypref_server.files.disk import Disk, absolute
from hypref_server.formats.facts import Timing
from hypref_server.formats.key_names import RECORDINGS, plain
from hypref_server.project.pairing.names import read_name

# Of several with one name, the first plays: sound before film.
_MEDIA = (
    *("wav", "flac", "sph", "mp3", "ogg", "opus", "aiff", "m4a", "aac"),
    *("mp4", "mkv", "webm", "mov", "m4v", "avi"),
)
_CHANNELS = {"a": 0, "1": 0, "b": 1, "2": 1}
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]+://|[/\\]{2}")  # a URL, or a share of Windows's
_LEVELS_UP = 4  # a recipe's paths are relative to its top: `data/test/wav.scp`


def find_audio(evaluation: Evaluation, index: int) -> Callable[[], AudioClip] | None:
    """If a segment seems to have audio, a function that finds it or raises `InputError`, and may be slow."""
    sides, disk = evaluation.sides, Disk()
    places = [(sides.hypothesis, index)]
    for side in filter(None, (*sides.references, sides.source)):
        if (at := evaluation.matching.partner_index(side, index)) is not None:
            places.append((side, at))
    for side, at in places:
        if not side.recut and (key := _key(side, *RECORDINGS)):
            return partial(_in_manifest, side, at, key)
    timing = next(filter(None, (side.segments.timing(at) for side, at in places)), None)
    ids = [side.segments.ids[at] for side, at in places if side.segments.ids is not None]
    if not timing and not (ids and sides.profile == "transcript"):
        return None
    paths = [absolute(side.path) for side, _ in places]
    file, _, channel = timing.recording.partition(" ") if timing else (ids[0], "", "")
    stretch = AudioClip(Path())
    if timing:
        stretch = AudioClip(Path(), timing.start, timing.end, _CHANNELS.get(channel.lower()))
    for folder in dict.fromkeys(path.parent for path in paths) if file else ():
        if disk.has_file(folder / "wav.scp"):
            return partial(_in_kaldi_folder, folder, file, stretch)
    media = next(_media_beside(paths, file, timing, disk), None)
    return partial(stretch._replace, path=media) if media else None


def _key(side: Side, *wanted: str) -> str | None:
    return next((key for name in wanted for key in side.reading.key_names if plain(key) == name), None)


def _in_manifest(side: Side, index: int, key: str) -> AudioClip:
    def seconds(*names: str) -> float | None:
        found = _key(side, *names)
        written = side.reading.values(found)[index].strip() if found else ""
        return _seconds(written, side.path) if written else None

    path = _local(side.reading.values(key)[index], absolute(side.path))
    if (offset := seconds("offset")) is not None:
        duration = seconds("duration")
        return AudioClip(path, offset, offset + duration if duration else None)
    start = seconds("start", "starttime", "begintime")
    return AudioClip(path) if start is None else AudioClip(path, start, seconds("end", "endtime"))


def _in_kaldi_folder(folder: Path, name: str, stretch: AudioClip) -> AudioClip:
    """The audio of an utterance, which `segments` may place in a recording, or of a recording's stretch."""
    segments, listing = folder / "segments", folder / "wav.scp"
    placed = (_entry(segments, name) or "").split() if stretch.end is None and segments.is_file() else []
    if len(placed) >= 3:
        name, start, end = placed[0], _seconds(placed[1], segments), _seconds(placed[2], segments)
        stretch = stretch._replace(start=start, end=end if end >= 0 else None)
    if not (written := _entry(listing, name)):
        raise InputError(f"wav.scp has no line for {name}.")
    if written.endswith("|"):
        raise InputError(
            f"wav.scp gives a command for {name}, and hypref runs none. Give the path of a file."
        )
    return stretch._replace(path=_local(written, listing))


def _entry(path: Path, key: str) -> str | None:
    """What follows a key on its line of one of Kaldi's tables."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            rows = (line.split(None, 1) for line in lines if key in line)
            return next((row[1].strip() for row in rows if row[0] == key and row[1:]), None)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause_of(error)}.") from error


def _seconds(written: str, path: Path) -> float:
    with suppress(ValueError):
        if math.isfinite(seconds := float(written)):
            return seconds
    raise InputError(f"{path.name} has {quote(written)} where a number of seconds should be.")


def _local(written: str, named_in: Path) -> Path:
    """The file that a path names, from the folder of the file that has it, or from one above."""
    if not (written := written.strip()):
        raise InputError(f"{named_in.name} names no audio for this segment.")
    if _ELSEWHERE.match(written):
        raise InputError("This segment's audio is on the network, and hypref fetches nothing.")
    candidates = [folder / written for folder in named_in.parents[:_LEVELS_UP]]
    return next(filter(os.path.isfile, candidates), candidates[0])


def _media_beside(paths: Sequence[Path], recording: str, timing: Timing | None, disk: Disk) -> Iterator[Path]:
    """Media files with a recording's name, or else a text's: `talk.mp4` for `talk.de.srt`."""
    for path in paths:
        fields, files = path.name.split("."), disk.listing(path.parent).files
        stems = [recording] if recording else [".".join(fields[:n]) for n in range(len(fields) - 1, 0, -1)]
        names = (f"{stem}.{case}" for stem in stems for each in _MEDIA for case in (each, each.upper()))
        yield from (path.parent / name for name in names if name in files)
    # `hyp.srt` says nothing of its recording, so it is of the only one there is.
    if timing and not recording and read_name(paths[0].name).role and not read_name(paths[0].name).numbers:
        files = disk.listing(paths[0].parent).files
        media = [name for name in files if name.rpartition(".")[2].lower() in _MEDIA]
        yield from [paths[0].parent / media[0]] if len(media) == 1 else ()
