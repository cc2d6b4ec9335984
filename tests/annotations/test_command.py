"""`hypref annotations`, and the formats that it reads and writes."""

import csv
import io
import json
import shutil
from statistics import fmean

import pytest

from hypref_server.annotations.mqm import NO_ERROR, OMISSION, REFERENCE_ERROR, SOURCE_ERROR
from hypref_server.files.document import Place
from tests.annotations.commands import HEADER, annotations, imported, listed, row
from tests.annotations.drafts import DRAFT, Desk, text_of
from tests.support.corpora import data_path, read_lines, write_files
from tests.support.terminal import run, run_json


@pytest.fixture
def reviewed(tmp_path):
    """Every kind of annotation, in every state."""
    folder = tmp_path / "reviewed"
    folder.mkdir()
    desk = Desk(folder, [*DRAFT[:8], '=SUM(A1) <v>is</v>\t"quoted" \u2028 here', DRAFT[9]])
    desk.mark(0, "train", NO_ERROR)
    desk.mark(1, "Thank you", comment='tab\tand\nnew "line"\r\n \ud83d')
    desk.mark(2, " cat ", "House/Own", "neutral", "-1 from me", nth=1)
    desk.review.annotate(Place(2, 36), Place(4, 3), "Style", "minor")
    desk.review.annotate(Place(3, 12), Place(3, 12), OMISSION, "major")
    desk.mark(4, "food wagon")
    desk.mark(4, "food wagon")
    desk.mark(6, "rain", REFERENCE_ERROR)
    desk.mark(7, "coffer", comment="@you")
    desk.mark(8, "=SUM(A1) <v>is")
    desk.review.annotate(Place(9, 0), Place(10, 0), "Other", "minor")
    desk.rewrite(1, "Much obliged.")
    desk.replace(4, "food wagon", "restaurant car")
    desk.rewrite(6, "Rain is due.", "ref.txt")
    desk.remove(7, desk.documents)
    desk.save()
    return folder


def fresh_copy(folder):
    return shutil.copytree(folder, folder.with_name("copy"), ignore=shutil.ignore_patterns("*.annotations.*"))


def test_list(reviewed):
    found = listed(reviewed)
    said = [{key: each[key] for key in each.keys() - {"id", "rater"}} for each in (found[5], found[-1])]
    assert said == [
        {
            "segment": 5,
            "line": 5,
            "start": 4,
            "end_line": 5,
            "end": 18,
            "text": "food wagon",
            "state": "fixed",
        }
        | {"category": "Accuracy/Mistranslation", "severity": "major", "comment": ""},
        dict.fromkeys(["segment", "line", "start", "end_line", "end"])
        | {"text": "coffer", "state": "orphaned"}
        | {"category": "Accuracy/Mistranslation", "severity": "major", "comment": "@you"},
    ]
    result = annotations(reviewed, "list", "hyp.txt")
    assert len(result.stdout.splitlines()) == len(found) == 11
    assert "hyp.txt:5:5: changed major [Accuracy/Mistranslation] “food wagon”\n" in result.stdout
    assert "8 of 9 segments reviewed. Errors: 5 open, 4 changed, 0 fixed, 1 orphaned." in result.stderr


@pytest.mark.parametrize("reference", [None, "One line.\n", b"\xff"], ids=["none", "short", "unreadable"])
def test_a_draft_needs_no_usable_reference(reviewed, reference):
    expected = [(each["line"], each["text"]) for each in listed(reviewed)]
    for name in ("ref.txt", "src.txt"):
        (reviewed / name).unlink()
    write_files(reviewed, {"ref.txt": reference} if reference else {})
    assert [(each["line"], each["text"]) for each in listed(reviewed)] == expected


@pytest.mark.parametrize("name", ["out.tsv", "out.jsonl"])
def test_export_then_import_gives_the_same_list_and_the_same_export(reviewed, name):
    annotations(reviewed, "export", "hyp.txt", "-o", name)
    copy, exported = fresh_copy(reviewed), (reviewed / name).read_bytes()
    assert "Imported 11 annotations." in annotations(copy, "import", "hyp.txt", "-", stdin=exported).stdout
    assert listed(copy) == listed(reviewed)
    assert annotations(copy, "export", "hyp.txt", "--format", name[4:]).stdout_bytes == exported
    for folder in (copy, reviewed):
        assert "Imported 0 annotations; 11 already" in annotations(folder, "import", "hyp.txt", name).stdout


def test_the_standard_columns_of_an_export_stand_alone(reviewed):
    rows = [line.split("\t") for line in annotations(reviewed, "export", "hyp.txt").stdout.splitlines()]
    assert {len(cells) for cells in rows} == {11}
    assert rows[0] == [*HEADER.split("\t"), "hypref"]
    assert rows[1][6:9] == [DRAFT[0], "No-error", "No-error"]
    assert rows[2][3:9] == [
        "2",
        listed(reviewed)[1]["rater"],
        "Danke.",
        "<v>Thank you</v>.",
        "Accuracy/Mistranslation",
        "Major",
    ]
    plain = text_of("\t".join(cells[:10]) for cells in [*rows[:2], *rows[5:9]])
    assert "Imported 0 annotations" in annotations(reviewed, "import", "hyp.txt", "-", stdin=plain).stdout


def test_cells_edited_after_an_export_win(reviewed):
    exported = annotations(reviewed, "export", "hyp.txt").stdout.replace(
        "\tMajor\ttab and", "\tMinor\tTab and"
    )
    copy = fresh_copy(reviewed)
    annotations(copy, "import", "hyp.txt", "-", stdin=exported)
    assert (listed(copy)[1]["severity"], listed(copy)[1]["comment"][:11]) == ("minor", "Tab and new")
    before, result = listed(reviewed), annotations(reviewed, "import", "hyp.txt", "-", stdin=exported)
    assert "left as they are there: 1." in result.stderr
    assert listed(reviewed) == before


def test_a_colleagues_sidecar_can_be_imported(reviewed):
    copy = fresh_copy(reviewed)
    annotations(copy, "import", "hyp.txt", reviewed / "hyp.txt.annotations.jsonl")
    assert listed(copy) == listed(reviewed)


def test_json_lines_from_another_program(tmp_path):
    said = {"line": 5, "start": 4, "end": 8, "category": "Style", "severity": "Minor"}
    imported(
        tmp_path, map(json.dumps, [said, said | {"text": "something else"}, said | {"line": 99, "text": "x"}])
    )
    found = [(each["state"], each["text"]) for each in listed(tmp_path)]
    assert found == [("open", "food"), ("orphaned", "something else"), ("orphaned", "x")]


def test_csv_keeps_text_as_text(reviewed):
    data = annotations(reviewed, "export", "hyp.txt", "--format", "csv").stdout_bytes
    assert data.startswith(b"\xef\xbb\xbfsegment,")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert len(rows) == 11
    assert not [cell for cells in rows for cell in cells.values() if cell.lstrip().startswith(tuple("=+-@"))]
    assert {"'=SUM(A1) <v>is", "'-1 from me", "'@you"} <= {cell for cells in rows for cell in cells.values()}
    assert rows[1]["comment"] == 'tab\tand\nnew "line"\r\n \ufffd'


def test_the_oddities_of_wmt_rows_come_back_as_they_were(tmp_path):
    draft = [*DRAFT[:8], '"We reach the end, he said.', DRAFT[9]]
    lines = [
        f"{HEADER}\tmetadata",
        *(f'{line}\t{{"time": 1}}' for line in [
            row(1, DRAFT[0], "no-error", "no-error"),
            row(3, "The <v>cat</v> saw the <v>dog</v> and the cat ran away.", severity="Critical"),
            row(4, DRAFT[3], OMISSION, "Major", source="<v>Bitte</v> halten"),
            row(5, "Our food wagon is in the middle of <v>the train.", comment='"so" odd'),
            row(6, "<v>Thank</v> you."),
            row(6, "<v>Thank</v> you."),
            row(9, '<v>"We</v> reach the end, he said.', "Non-translation!", "Major"),
            row(40, "A sentence that <v>no draft</v> has."),
        ]),
    ]  # fmt: skip
    assert (
        "Kept as orphans, since they match no segment of the draft: 1."
        in imported(tmp_path, lines, draft).stderr
    )
    assert [(each["line"], each["text"], each["severity"]) for each in listed(tmp_path)] == [
        (1, "", "neutral"),
        (3, "cat saw the dog", "critical"),
        (4, "", "major"),
        (5, "the train.", "minor"),
        (6, "Thank", "minor"),
        (6, "Thank", "minor"),
        (9, '"We', "major"),
        (None, "no draft", "minor"),
    ]
    assert annotations(tmp_path, "export", "hyp.txt").stdout == text_of(lines)

    Desk(tmp_path, draft).review.amend(listed(tmp_path)[1]["id"], severity="minor")
    assert "\tStyle/Awkward\tMinor\t" in annotations(tmp_path, "export", "hyp.txt").stdout.splitlines()[2]
    assert "Imported 0 " in annotations(tmp_path, "import", "hyp.txt", "in.tsv").stdout


def test_rows_find_their_segments_when_numbered_otherwise_or_corrected_since(tmp_path):
    lines = [HEADER, *(row(200 + number, f"<v>{text}</v>") for number, text in enumerate(DRAFT))]
    result = imported(tmp_path, lines, [DRAFT[0], "Thank God.", *DRAFT[2:7], *DRAFT[8:]])
    assert [each["line"] for each in listed(tmp_path)] == [*range(1, 10), None]
    assert [each["state"] for each in listed(tmp_path)] == ["open", "fixed", *["open"] * 7, "orphaned"]
    assert "followed as through an edit: 1." in result.stderr


def test_a_table_that_a_spreadsheet_has_quoted(tmp_path):
    imported(tmp_path, ["Review", HEADER.upper(), row(1, '"Say ""<v>hi</v>"", then."')], ['Say "hi", then.'])
    assert [(each["start"], each["text"], each["state"]) for each in listed(tmp_path)] == [(5, "hi", "open")]


def test_the_score_averages_over_raters_and_then_segments(tmp_path):
    first = [row(1, DRAFT[0], severity="Major"), row(1, DRAFT[0]), row(1, DRAFT[0], NO_ERROR, NO_ERROR, "r2")]
    imported(tmp_path, [HEADER, *first, row(4, DRAFT[3], rater="r3")])
    assert Desk(tmp_path).review.progress().mqm == ((5 + 1 + 0) / 2 + 1) / 2


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ([], text_of([HEADER, row(1, DRAFT[0]), "other" + row(1, "x")]), "is most like rail"),
        (["--system", "air"], text_of([HEADER, row(1, "x")]), "has no system 'air'"),
        ([], text_of([HEADER, row(1, DRAFT[0]), "too\tshort"]), "in, line 3: 2 cells"),
        ([], text_of([HEADER, row(1, DRAFT[0], "")]), "in, line 2 cannot be read: it has no category"),
        ([], text_of([HEADER + "\thypref", row(1, "x") + "\t{"]), "in the column hypref, it is not JSON"),
        ([], "Dear colleague,\n", "neither JSON Lines nor an MQM table"),
        ([], '{"line": 1, "start": 0, "end": 1}\n', "in, line 1 cannot be read: it has no `category`"),
        ([], '{"version": 3, "record": {}}\n', "newer hypref"),
        ([], '{"format": "hypref-annotations", "version": 3}\n', "newer hypref"),
        ([], b"\0\1", "binary"),
    ],
)  # fmt: skip
def test_a_bad_file_is_refused_whole(tmp_path, arguments, content, message):
    write_files(tmp_path, {"hyp.txt": text_of(DRAFT), "in": content})
    result = run(tmp_path, "annotations", "import", "hyp.txt", "in", *arguments)
    assert (result.exit_code, listed(tmp_path)) == (2, [])
    assert message in result.stderr


@pytest.mark.parametrize("name", ["hyp.txt", "ref.txt", "hyp.txt.annotations.jsonl"])
def test_an_export_never_overwrites_the_reviews_own_files(reviewed, name):
    before = (reviewed / name).read_bytes()
    assert run(reviewed, "annotations", "export", "hyp.txt", "-o", name).exit_code == 2
    assert (reviewed / name).read_bytes() == before


def judged(pair, system):
    rows = map(json.loads, read_lines(data_path(f"human/mqm-ted21.{pair}.jsonl")))
    return [each for each in rows if each["system"] == system]


@pytest.mark.parametrize("system", ["UEdin", "Nemo"])
def test_wmts_own_file_comes_back_row_for_row(tmp_path, system):
    path = data_path("formats/tsv/mqm-ted.en-de.tsv")
    write_files(tmp_path, {"hyp.txt": text_of(each["hyp"] for each in judged("en-de", system))})
    assert annotations(tmp_path, "import", "hyp.txt", path, "--system", system).stderr == ""
    expected = [line for line in read_lines(path) if line.startswith(("system\t", f"{system}\t"))]
    assert annotations(tmp_path, "export", "hyp.txt").stdout == text_of(expected)


def as_rows(segment):
    """Without source errors, which this campaign charged to the draft."""
    text, number = segment["hyp"], segment["seg_id"]
    marked = [
        (f"{text[: e['start']]}<v>{text[e['start'] : e['end']]}</v>{text[e['end'] :]}", e)
        for e in segment["spans"]
    ]
    errors = [*marked, *((text, error) for error in segment["unplaced"])]
    if any(error["category"] == SOURCE_ERROR for _, error in errors):
        return []
    rows = [row(number, target, error["category"], error["severity"]) for target, error in errors]
    return rows or [row(number, text, NO_ERROR, NO_ERROR)]


@pytest.mark.parametrize(("pair", "system"), [("en-de", "Online-W"), ("zh-en", "Online-W")])
def test_the_score_equals_wmts(tmp_path, pair, system):
    segments = judged(pair, system)
    draft = [each["hyp"] for each in segments]
    imported(tmp_path, [HEADER, *(line for each in segments for line in as_rows(each))], draft)
    expected = [-each["human_score"] for each in segments if as_rows(each)]
    progress = Desk(tmp_path, draft, None, None).review.progress()
    assert (progress.reviewed, progress.fixed, progress.orphaned) == (len(expected), 0, 0)
    assert progress.mqm == pytest.approx(fmean(expected))


def test_texts_outvote_ids_that_count_from_elsewhere(tmp_path):
    texts = ["The ferry leaves at noon on Sundays.", "Dogs must stay on the lead.", "The café opens at nine."]
    draft = "".join(json.dumps({"id": n, "hyp": text, "ref": text}) + "\n" for n, text in enumerate(texts))
    rows = [row(1, texts[0].replace("noon", "<v>noon</v>")), row(2, texts[1].replace("lead", "<v>lead</v>"))]
    write_files(tmp_path, {"hyp.jsonl": draft, "in.tsv": text_of([HEADER, *rows])})
    annotations(tmp_path, "import", "hyp.jsonl", "in.tsv")
    found = run_json(tmp_path, "annotations", "list", "hyp.jsonl")["annotations"]
    assert [(each["segment"], each["state"]) for each in found] == [(1, "open"), (2, "open")]


def test_a_creative_reinterpretation_costs_nothing(tmp_path):
    rows = [row(1, DRAFT[0], "Accuracy/Creative Reinterpretation", "Major"), row(2, DRAFT[1])]
    imported(tmp_path, [HEADER, *rows])
    assert "0.50 as annotated" in annotations(tmp_path, "list", "hyp.txt").stderr
