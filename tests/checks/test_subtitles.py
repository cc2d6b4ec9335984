"""Reading speed and line length."""

import pytest

from tests.support.corpora import write_files
from tests.support.terminal import run, run_json

CODES = ("reading-speed", "line-length")
LONG = "The last ferry to the island leaves at half past nine"


def cues(*timed):
    """SRT for texts, each with how many seconds it is shown."""
    return "".join(
        f"{n + 1}\n00:0{n}:00,000 --> 00:0{n}:{seconds:06.3f}\n{text}\n\n"
        for n, (text, seconds) in enumerate(timed)
    )


def found(folder, text, seconds, *flags):
    write_files(folder, {"talk.srt": cues((text, seconds))})
    findings = run_json(folder, "check", "talk.srt", *flags)["findings"]
    return [each["message"] for each in findings if each["code"] in CODES]


@pytest.mark.parametrize(
    ("text", "seconds", "messages"),
    [
        ("<i>" + "abcdef " * 5 + "abcdefg</i>", 2, []),
        ("e\u0301" * 42, 2, []),
        (LONG.replace(" leaves", "\nleaves"), 3, []),
        (LONG, 9, ["This line has 53 characters; the limit is 42."]),
        ("Mind the gap,\nplease.", 0.5, ["40 characters a second (20 in 0.50 s); the limit is 21."]),
        ("Mind the gap.", 0, ["This cue is never shown: it ends no later than it starts."]),
        (
            "末班渡轮九点半从这个码头开往小岛 OK",
            9,
            ["This line has 17.5 characters; the limit for Chinese is 16."],
        ),
        ("末班渡轮九点半出发\nThe ferry leaves at 9:30", 1.2, []),
        ("最終便\nは九時半です", 1, ["9 characters a second (9 in 1.00 s); the limit for Japanese is 7."]),
        ("마지막 배는 아홉 시", 0.5, ["19 characters a second (9.5 in 0.50 s); the limit for Korean is 12."]),
    ],
)
def test_the_limits_suit_the_script(tmp_path, text, seconds, messages):
    assert found(tmp_path, text, seconds) == messages


def test_settings_replace_the_limits(tmp_path):
    flags = "--set", "subtitles.line-length=60", "--set", "subtitles.reading-speed=12"
    assert found(tmp_path, LONG, 3, *flags) == ["17.7 characters a second (53 in 3.00 s); the limit is 12."]
    assert found(tmp_path, LONG, 3, "--set", "checks.line-length=off") == []
    assert "above 0" in run(tmp_path, "check", "talk.srt", "--set", "subtitles.line-length=0").stderr


def test_a_folders_subtitles_are_checked_but_not_its_references(tmp_path):
    write_files(tmp_path, dict.fromkeys(["film/a.srt", "film/ref.srt"], cues((LONG, 9))))
    report = run(tmp_path, "check", ".").stdout
    assert "a.srt:3:43" in report
    assert "ref.srt" not in report


async def test_findings_are_about_the_files_own_cues_and_follow_their_times_and_lines(serve):
    reference = cues(("Hurry. The last ferry", 2), ("to the island leaves at half past nine", 3))
    client = await serve({"hyp.srt": cues(("Hurry.", 1), (LONG, 2)), "ref.srt": reference})

    async def starts():
        marks = [each for each in await client.diagnostics("hyp.srt") if each["code"] in CODES]
        return {each["code"]: tuple(each["range"]["start"].values()) for each in marks}

    client.open("hyp.srt")
    assert await starts() == {"reading-speed": (6, 0), "line-length": (6, 42)}
    client.type("hyp.srt", 5, 24, "4", end=25)
    assert await starts() == {"line-length": (6, 42)}
    client.type("hyp.srt", 6, 28, "\n", end=29)
    assert await starts() == {}


def timed(*cues):
    return "".join(f"00:00:{start:02},000 --> 00:00:{end:02},000\n{text}\n\n" for start, end, text in cues)


async def test_a_source_is_paired_by_time_where_a_translator_has_split_a_cue(serve):
    source = timed((0, 8, "We leave at 9 and are back at 17."), (10, 14, "Bring 30 euros."))
    draft = timed(
        (0, 4, "Wir fahren um 9"), (4, 8, "und sind um 17 zurück."), (10, 14, "Bringt 40 Euro mit.")
    )
    client = await serve({"draft.de.srt": draft, "source.en.srt": source})

    async def marks():
        found = await client.diagnostics("draft.de.srt")
        return {(each["code"], each["range"]["start"]["line"]) for each in found}

    client.open("draft.de.srt")
    assert await marks() == {("number", 7)}
    notices = (await client.scores("draft.de.srt"))["notices"]
    assert any("2 cues of draft.de.srt and 1 cue of source.en.srt" in notice for notice in notices)
    client.type("draft.de.srt", 6, 6, "20,000 --> 00:00:24", end=25)
    assert await marks() == set()
