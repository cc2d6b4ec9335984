"""`hypref/audio` gives just a segment's sound, from wherever its file says that it is."""

import base64
import io
import json
import subprocess

import numpy as np
import pytest
import soundfile

from tests.support.programs import require

RATE = 8000
SRT = "1\n00:00:01,000 --> 00:00:02,000\nGood day\n\n2\n00:00:03,000 --> 00:00:04,500\nGood night\n"


def recording(format="WAV"):
    """Six seconds in which the left channel's level tells the second, and the right one's is its negative."""
    levels = np.repeat(np.arange(6) / 10, RATE)
    file = io.BytesIO()
    soundfile.write(file, np.column_stack([levels, -levels / 2]), RATE, format=format)
    return file.getvalue()


async def heard(client, name, line, character=0):
    """The file, the length and the first level of what is played, or the problem."""
    if name not in client.versions:
        client.open(name)
        await client.scores(name)
    audio = await client.at("hypref/audio", name, line, character)
    if "problem" in audio:
        return audio["problem"]
    samples, rate = soundfile.read(io.BytesIO(base64.b64decode(audio["wav"])))
    assert audio["end"] - audio["start"] == pytest.approx(len(samples) / rate)
    return audio["name"], round(len(samples) / rate, 1), round(samples[rate // 10], 3)


async def test_a_manifest_gives_the_path_and_the_offset(serve):
    places = [
        {"audio_filepath": "wav/a.flac", "offset": 2, "duration": 1.5},
        {"audio_filepath": "wav/a.flac", "duration": 6},
        {"audio_filepath": "wav/a.flac", "offset": 7},
        {"audio_filepath": "wav/a.flac", "offset": "soon"},
        {"audio_filepath": "wav/a.flac", "offset": 0, "duration": 400},
        {"audio_filepath": "wav/gone.wav"},
        {"audio_filepath": "https://example.invalid/a.wav"},
    ]
    said = {"text": "the ferry leaves at nine", "pred_text": "the fairy leaves at nine"}
    manifest = "".join(json.dumps(each | said) + "\n" for each in places)
    client = await serve({"out/manifest.json": manifest, "wav/a.flac": recording("FLAC")})
    first, whole, *problems = [await heard(client, "out/manifest.json", n, 5) for n in range(len(places))]
    assert (first, whole) == (("a.flac", 1.5, 0.05), ("a.flac", 6, 0))
    causes = "ends before", "number of seconds", "5 minutes", "no file", "fetches nothing"
    assert all(cause in problem for cause, problem in zip(causes, problems, strict=True))


async def test_kaldis_lists_give_plain_paths_and_no_command_is_run(serve, tmp_path):
    text = "ann_1 yes\nann_2 no\nbo_1 well\nbo_2 so\n"
    files = {
        "hypref.toml": '[[pair]]\nhypothesis = "hyp.text"\nreferences = ["data/test/text"]\n',
        "hyp.text": text,
        "data/test/text": text,
        "data/test/segments": "ann_1 call 4.0 5.0\nbo_1 piped 0 1\n",
        "data/test/wav.scp": f"ann_2 my wav/a.wav\ncall my wav/a.wav\npiped touch {tmp_path}/ran |\n",
        "my wav/a.wav": recording(),
    }
    client = await serve(files)
    placed, whole, piped, unlisted = [await heard(client, "hyp.text", line) for line in range(4)]
    assert (placed, whole) == (("a.wav", 1, 0.1), ("a.wav", 6, 0))
    assert "gives a command" in piped
    assert "no line for bo_2" in unlisted
    assert not (tmp_path / "ran").exists()


async def test_a_transcript_plays_its_own_channel_and_subtitles_their_own_film(serve, tmp_path):
    stm = "call A ann 1 2 yes\ncall B bo 4 5.5 no\n"
    files = {"hyp.ctm": "call A 1 1 yes\ncall B 4 1 no\n", "ref.stm": stm, "call.wav": recording()}
    client = await serve(files | dict.fromkeys(["film/one.de.srt", "film/two.de.srt"], SRT))
    assert await heard(client, "hyp.ctm", 0) == ("call.wav", 1, 0.1)
    assert await heard(client, "hyp.ctm", 1) == ("call.wav", 1.5, -0.2)

    command = [require("ffmpeg"), "-v", "error", "-i", "call.wav", "-c:a", "flac", "film/one.mkv"]
    subprocess.run(command, cwd=tmp_path, check=True)
    for line in (4, 5, 6):  # the cue's number, times and text
        assert await heard(client, "film/one.de.srt", line) == ("one.mkv", 1.5, 0.075)
    assert "No audio was found" in await heard(client, "film/two.de.srt", 2)
    cards = [await client.at("hypref/card", f"film/{name}.de.srt", 2, 0) for name in ("one", "two")]
    assert [bool(card and card.get("audio")) for card in cards] == [True, False]

    (tmp_path / "film/two.mp4").write_text("no film", "utf-8")
    assert "holds no sound" in await heard(client, "film/two.de.srt", 2)
