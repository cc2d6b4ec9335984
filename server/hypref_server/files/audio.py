"""Cuts a clip out of a recording, as a WAV file that any editor can play."""

import io
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from hypref_server.errors import InputError

LONGEST_CLIP = 300  # seconds
_FFMPEG_RATE = 24_000
_FFMPEG_SECONDS = 60


class AudioClip(NamedTuple):
    """A stretch of a recording, in seconds."""

    path: Path
    start: float = 0
    end: float | None = None  # None for the recording's end
    channel: int | None = None  # from 0. Without it, or if the recording lacks it, all are mixed


def cut_clip(clip: AudioClip) -> tuple[bytes, float]:
    """A clip as a WAV file of one channel, and its length in seconds."""
    import soundfile

    if not clip.path.is_file():
        raise InputError(f"There is no file {clip.path}.")
    too_long = InputError(
        f"This segment lasts over {LONGEST_CLIP // 60} minutes, which is the limit for playing."
    )
    start = max(0, clip.start)
    seconds = LONGEST_CLIP + 1 if clip.end is None else clip.end - start
    if clip.end is not None and seconds > LONGEST_CLIP:
        raise too_long
    if seconds <= 0:
        raise InputError("This segment ends no later than it starts.")
    try:
        with soundfile.SoundFile(clip.path) as sound:
            rate = sound.samplerate
            sound.seek(min(round(start * rate), sound.frames))
            samples = sound.read(round(seconds * rate), "float32", always_2d=True)
    except (soundfile.SoundFileError, TypeError):  # the latter for `.raw`, which has no header
        samples, rate = soundfile.read(
            io.BytesIO(_decoded(clip.path, start, seconds)), dtype="float32", always_2d=True
        )
    if len(samples) > LONGEST_CLIP * rate:
        raise too_long
    if not len(samples):
        raise InputError(f"{clip.path.name} ends before this segment starts.")
    has_channel = clip.channel is not None and clip.channel < samples.shape[1]
    wave = io.BytesIO()
    soundfile.write(
        wave, samples[:, clip.channel] if has_channel else samples.mean(axis=1), rate, format="WAV"
    )
    return wave.getvalue(), len(samples) / rate


def _decoded(path: Path, start: float, seconds: float) -> bytes:
    """A stretch of a film, or of other sound that libsndfile does not read, as an AU file."""
    ffmpeg = shutil.which("ffmpeg")
    if not ffmpeg or not Path(ffmpeg).is_absolute():  # Windows looks in the project's folder first
        raise InputError(f"To play {path.name}, install ffmpeg. WAV, FLAC, MP3 and Ogg play without it.")
    # A file may be a playlist, whatever its name, so only local files may be opened.
    source = "-protocol_whitelist", "file", "-ss", f"{start:f}", "-t", f"{seconds:f}", "-i", f"file:{path}"
    command = [ffmpeg, "-v", "error", *source, "-vn", "-ar", str(_FFMPEG_RATE), "-f", "au", "-"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_FFMPEG_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"ffmpeg could not be run to its end on {path.name}.") from error
    if done.returncode:
        raise InputError(f"{path.name} holds no sound that ffmpeg can read.")
    return done.stdout
