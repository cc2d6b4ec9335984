"""Subtitles, STM, CTM, Whisper's JSON and icefall's recogs, as people and their tools write them."""

import json

import pytest

from hypref_server.formats.facts import Timing
from tests.formats.samples import CTM, RECOGS, SRT, STM, WEBVTT, WHISPER, read, side, texts
from tests.support.corpora import data_path, write_files
from tests.support.terminal import run, run_json

GOLD = ("the ferry leaves at nine", "please bring the long ladder", "we sail on saturday")
OUTPUT = ("the fairy leaves", "at nine please bring the ladder we", "sail on saturday")  # cut otherwise
CUES = "".join(f"{n + 1}\n00:00:0{2 * n},000 --> 00:00:0{2 * n + 1},900\n{{{n}}}\n\n" for n in range(3))


def as_whisper(lines, **more):
    segments = [{"start": 2 * n, "end": 2 * n + 1.9, "text": f" {line}"} for n, line in enumerate(lines)]
    return json.dumps({"text": "".join(each["text"] for each in segments), "segments": segments} | more)


WRITERS = {
    "srt": lambda lines: CUES.format(*lines),
    "vtt": lambda lines: "WEBVTT\n\n" + CUES.replace(",", ".").format(*lines),
    "stm": lambda lines: "".join(f"talk 1 ann {2 * n} {2 * n + 2} {line}\n" for n, line in enumerate(lines)),
    "whisper": as_whisper,
    "lines": lambda lines: "\n".join(lines),
}


def timings(reading, role="hypothesis"):
    own = side(reading, role)
    return [own.timing(index) for index in range(len(own.texts))]


@pytest.mark.parametrize("reference", WRITERS)
@pytest.mark.parametrize("hypothesis", ["srt", "vtt", "stm", "whisper"])
def test_any_two_are_known_by_their_text_and_need_not_be_cut_alike(tmp_path, hypothesis, reference):
    write_files(tmp_path, {"hyp.txt": WRITERS[hypothesis](OUTPUT), "ref.txt": WRITERS[reference](GOLD)})
    result = run_json(tmp_path, "score", "hyp.txt")
    wer = result["corpus"]["wer"]
    assert (wer["errors"], wer["reference_length"], result["segments"]) == (2, 14, 3)
    assert result["reading"]["hypothesis"]["format"] == hypothesis


def test_folders_are_cut_within_each_file(tmp_path):
    for folder, lines in (("hyp", OUTPUT), ("ref", GOLD)):
        write_files(tmp_path / folder, dict.fromkeys(["a.srt", "b.srt"], CUES.format(*lines)))
    assert run_json(tmp_path, "score", "hyp")["corpus"]["wer"]["errors"] == 4


@pytest.mark.parametrize("reference", ["ref.srt", "ref.ctm"])
def test_only_an_stm_takes_a_ctms_words_by_time(tmp_path, reference):
    def ctm(delay):
        return "".join(f"a 1 {n / 2 + delay} 0.5 {word}\n" for n, word in enumerate(" ".join(GOLD).split()))

    write_files(tmp_path, {"hyp.ctm": ctm(1), "ref.ctm": ctm(0), "ref.srt": CUES.format(*GOLD)})
    assert run_json(tmp_path, "score", "hyp.ctm", "-r", reference)["corpus"]["wer"]["errors"] == 0


def test_a_cue_is_its_text_without_markup_on_one_line():
    srt, vtt = read(SRT, "srt"), read(WEBVTT, "vtt")
    assert texts(srt) == {"hypothesis": ["One two three", "", "- Four 😀 five"]}
    assert timings(srt) == [Timing(1, 2.5), Timing(3, 4), Timing(4.5, 6)]
    assert texts(vtt) == {"hypothesis": ["Tom & Jo say so", "It rains"]}
    assert [side(vtt).speaker(index) for index in (0, 1)] == ["Ann", None]


@pytest.mark.parametrize(
    "saved",
    [
        CUES.replace("\n\n", "\n"),
        CUES.replace("\n\n", "\n \n\n\n"),
        CUES.replace("900\n", "900\n\n"),
        CUES.replace(" --> ", "-->").replace(",", "."),
        "".join(line for line in CUES.splitlines(keepends=True) if not line.strip().isdigit()),
    ],
)
def test_cues_need_no_exact_layout(saved):
    assert texts(read(saved.format(*GOLD), "srt")) == {"hypothesis": list(GOLD)}


def test_a_number_a_time_of_day_or_a_recognisers_tag_is_text():
    lines = "1984", "10:30 - 11:00", "<unk> 2 < 3"
    assert texts(read(CUES.format(*lines), "srt")) == {"hypothesis": list(lines)}


@pytest.mark.parametrize(
    ("format", "text", "line", "cause"),
    [
        ("srt", CUES.replace("02,000 -->", "02,000 ->"), 5, "stand alone on their line"),
        ("srt", CUES.replace("03,900\n", "03,900 "), 5, "stand alone on their line"),
        ("srt", CUES.replace("00:00:02,000 --> 00:00:03,900\n", ""), 4, "times is missing"),
        ("srt", "just some words\n", 0, "times is missing"),
        ("stm", "talk A ann 1 2 yes\ntalk A 2 3 no\n", 1, "speaker, start and end"),
        ("ctm", "talk A 1 2 yes\ntalk A 3 1 new york\n", 1, "one word"),
        ("ctm", "talk A * * <ALT_BEGIN>\ntalk A 3 1 so\n", 0, "no <ALT_END>"),
        ("whisper", '{"segments": [\n{"text": "so"}]}', 1, '"start"'),
        ("icefall", "a-1:\tref=['A']\na-2:\tref=['B']\na-2:\thyp=['B']\n", 0, "a-1 has no hyp="),
        ("icefall", "a-1:\tref=['A']\na-1:\thyp=['A", 1, "no list of words"),
    ],
)
def test_a_damaged_file_has_an_error_at_the_place(format, text, line, cause):
    error = read(text, format).parse_error
    assert error.place.line == line
    assert cause in error.message


def test_stm_and_ctm_leave_out_labels_tags_and_excluded_regions():
    stm, ctm = read(STM, "stm", "reference"), read(CTM, "ctm")
    assert texts(stm) == {"reference": ["one two { three / @ }", "", "four;five 😀"]}
    assert (timings(stm, "reference")[1], stm.excluded) == (
        Timing(3, 4.5, "talk A"),
        [Timing(2, 3, "talk A")],
    )
    assert texts(ctm) == {"hypothesis": ["one", "{", "two", "/", "", "}", "three"]}
    assert side(ctm).replacement(0, 0, 3, "")[2] == "@"


EXCLUDING = "a 1 ann 0 2 good day\na 1 - 2 4 ignore_time_segment_in_scoring\na 1 bo 4 6 bye\n"
EXCLUDING += "b 1 - 0 9 ignore_time_segment_in_scoring\na 2 jo 0 6 yes yes\n"
UNSORTED = "a 1 4.5 1 BYE\na 2 0 1 YES\na 1 0 1 GOOD\nb 1 0 1 AH\na 1 1 1 DAY\na 1 3 .5 ER\na 2 5 1 YES\n"


@pytest.mark.parametrize("flags", [(), ("--resegment",)])
def test_a_ctm_needs_no_sorting_and_words_in_excluded_regions_do_not_count(tmp_path, flags):
    write_files(tmp_path, {"call.ctm": UNSORTED, "call.stm": EXCLUDING})
    wer = run_json(tmp_path, "score", "call.ctm", *flags)["corpus"]["wer"]
    assert (wer["errors"], wer["reference_length"]) == (0, 5)


def test_the_users_settings_go_before_sclites(tmp_path):
    write_files(tmp_path, {"lm9.ctm": UNSORTED, "call.stm": EXCLUDING})
    flags = "--set", "lowercase=false", "--set", "wer.distance=levenshtein"
    wer = run_json(tmp_path, "score", "lm9.ctm", *flags)["corpus"]["wer"]
    assert wer["errors"] == 5
    assert "dist:" not in wer["signature"]


def test_a_channel_that_the_stm_lacks_is_refused(tmp_path):
    write_files(tmp_path, {"call.ctm": "a A 0 1 good\n", "call.stm": EXCLUDING})
    result = run(tmp_path, "score", "call.ctm")
    assert result.exit_code == 2
    assert "a a" in result.stderr


@pytest.mark.parametrize(
    "whole",
    [
        {"chunks": [{"timestamp": [1.0, 2.5], "text": "so"}, {"timestamp": [3, None], "text": "on"}]},
        {"transcription": [
            {"timestamps": {}, "offsets": {"from": 1000, "to": 2500}, "text": "so"},
            {"timestamps": {}, "offsets": {"from": 3000, "to": 3000}, "text": "on"},
        ]},
    ],
)  # fmt: skip
def test_the_json_of_whispers_relatives(tmp_path, whole):
    assert timings(read(json.dumps(whole), "whisper")) == [Timing(1, 2.5), Timing(3, 3)]
    write_files(tmp_path, {"hyp.json": json.dumps(whole, indent=1), "ref.txt": "so on\n"})
    assert run_json(tmp_path, "score", "hyp.json")["corpus"]["wer"]["errors"] == 0


def test_whisper_is_read_by_its_segments_however_long_the_text_before_them(tmp_path):
    write_files(
        tmp_path, {"hyp.json": as_whisper(GOLD, text=" stale" * 20_000), "ref.srt": CUES.format(*GOLD)}
    )
    assert run_json(tmp_path, "score", "hyp.json")["corpus"]["wer"]["errors"] == 0
    assert texts(read(WHISPER, "whisper")) == {"hypothesis": [' One "two".', " Three é"]}


def test_recogs_hold_both_sides_and_stay_lists_when_they_are_corrected(tmp_path):
    reading = read(RECOGS, "icefall")
    assert texts(reading) == {"hypothesis": ["ONE TWO \u200b", ""], "reference": ["ONE IT'S", "three four"]}
    assert side(reading).replacement(0, 4, 7, "IT'S SO")[2] == "IT\\'S', 'SO"
    assert side(reading).replacement(1, 0, 0, "A B")[2] == "'A', 'B'"
    write_files(tmp_path, {"recogs-test.txt": RECOGS})
    assert run_json(tmp_path, "score", "recogs-test.txt")["corpus"]["wer"]["errors"] == 4


def test_real_subtitles_are_read_through_a_pipe_too():
    folder = data_path("formats/srt")
    earlier = folder / "pipeline.en.earlier.srt"
    named = run_json(folder, "score", earlier.name, "-r", "pipeline.en.srt")["corpus"]["wer"]
    piped = run(folder, "score", "-", "-r", "pipeline.en.srt", stdin=earlier.read_bytes())
    assert 0.05 < named["score"] < 0.1
    assert f"WER {named['score']:.1%}" in piped.stdout


async def test_a_word_follows_its_time_and_an_excluded_region_as_they_are_typed(serve):
    client = await serve({"hyp.ctm": "a 1 0 1 good\na 1 4 1 day\na 1 5 1 bye\n", "ref.stm": EXCLUDING})

    async def errors():
        return (await client.scores("hyp.ctm"))["corpus"]["wer"]["errors"] - 2  # the silent channel's

    for name in ("hyp.ctm", "ref.stm"):
        client.open(name)
    assert await errors() == 2
    client.type("hyp.ctm", 1, 4, "1", end=5)
    assert await errors() == 0
    client.type("hyp.ctm", 1, 4, "2", end=5)
    assert await errors() == 1
    client.type("ref.stm", 1, 10, "day", end=40)
    assert await errors() == 1
    client.type("ref.stm", 0, 16, "", end=20)
    assert await errors() == 0
