"""Nothing in an import is dropped in silence."""

import json

import pytest

from tests.annotations.commands import HEADER, annotations, imported, listed, row
from tests.annotations.drafts import DRAFT, Desk, text_of
from tests.support.corpora import write_files
from tests.support.terminal import run, run_json

MAROT = "system\tdoc\tdocSegId\tglobalSegId\trater\tsource\ttarget\tcategory\tseverity\tmetadata"


def marot(number, target, category="", severity="", rater="r1", document="talk", overall=None):
    overall = number if overall is None else overall
    return f"rail\t{document}\t{number}\t{overall}\t{rater}\tQuelle\t{target}\t{category}\t{severity}\t{{}}"


def progress(folder):
    return run_json(folder, "annotations", "list", "hyp.txt")["progress"]


@pytest.mark.parametrize("through", ["tsv", "jsonl"])
def test_attention_checks_and_metadata_are_no_errors_and_survive_an_export(tmp_path, through):
    lines = [
        MAROT,
        marot(1, DRAFT[0], rater=""),
        marot(2, DRAFT[1], "Missed", "HOTW-test"),
        marot(5, DRAFT[4], rater=""),
        marot(5, DRAFT[4].replace("food", "<v>food</v>"), "Style", "Major"),
        marot(5, DRAFT[4], "Found", "hotw_test"),
    ]
    said = imported(tmp_path, lines).stdout
    assert "Imported 1 annotation.\nAttention checks" in said
    assert said.count("kept for the export: 2.") == 2
    assert [each["text"] for each in listed(tmp_path)] == ["food"]
    # As in Marot, a rater who took a check has rated its segment, and metadata has no rater.
    assert [progress(tmp_path)[key] for key in ("reviewed", "open", "mqm")] == [2, 1, 2.5]
    exported = annotations(tmp_path, "export", "hyp.txt", "--format", through).stdout
    (tmp_path / "hyp.txt.annotations.jsonl").unlink()
    for _ in range(2):
        annotations(tmp_path, "import", "hyp.txt", "-", stdin=exported)
    assert sorted(annotations(tmp_path, "export", "hyp.txt").stdout.splitlines()) == sorted(lines)


def test_spaces_that_a_tool_has_padded_the_text_with_fix_nothing(tmp_path):
    targets = [f"{DRAFT[0]}<v> </v>", "Thank <v>you. </v>", f"<v> The</v>{DRAFT[2][3:]} "]
    lines = [MAROT, *(marot(n, target, "Style", "Minor") for n, target in enumerate(targets, start=1))]
    assert imported(tmp_path, lines).stderr == ""
    desk = Desk(tmp_path)
    assert desk.seen() == [("open", 0, ""), ("open", 1, "you."), ("open", 2, "The")]
    assert annotations(tmp_path, "export", "hyp.txt").stdout == text_of(lines)
    desk.replace(1, "you", "God")
    assert desk.seen()[1] == ("fixed", 1, "God.")
    assert desk.review.changed() == []


def test_a_space_that_the_draft_does_have_is_fixed_by_deleting_it(tmp_path):
    imported(
        tmp_path, [MAROT, marot(1, f"{DRAFT[0]}<v> </v>", "Style", "Minor")], [f"{DRAFT[0]} ", *DRAFT[1:]]
    )
    assert listed(tmp_path)[0]["state"] == "open"
    assert Desk(tmp_path).seen() == [("fixed", 0, "")]


@pytest.mark.parametrize("overall", [0, None], ids=["constant", "restarting"])
def test_documents_tell_the_segments_where_the_overall_id_does_not(tmp_path, overall):
    draft = ["Thank you.", "Thank him.", "Thank you.", "Thank him."]
    places = [("a", 1), ("a", 2), ("b", 1), ("b", 2)]
    rows = [
        marot(number, f"<v>{text}</v>", "Style", "Minor", document=document, overall=overall)
        for text, (document, number) in zip(draft, places, strict=True)
    ]
    imported(tmp_path, [MAROT, *rows], draft)
    assert [(each["line"], each["state"]) for each in listed(tmp_path)] == [(n, "open") for n in (1, 2, 3, 4)]


def test_a_rows_unique_text_outweighs_its_id(tmp_path):
    order = [0, 2, 4, 3, 6]
    draft = [json.dumps({"id": n, "hyp": DRAFT[at], "ref": "x"}) for n, at in enumerate(order, start=1)]
    rows = [row(n, f"<v>{DRAFT[at]}</v>") for n, at in enumerate(sorted(order), start=1)]
    write_files(tmp_path, {"hyp.jsonl": text_of(draft), "in.tsv": text_of([HEADER, *rows])})
    annotations(tmp_path, "import", "hyp.jsonl", "in.tsv")
    found = run_json(tmp_path, "annotations", "list", "hyp.jsonl")["annotations"]
    assert [(each["text"], each["state"]) for each in found] == [(DRAFT[at], "open") for at in order]


@pytest.mark.parametrize("through", ["tsv", "jsonl"])
def test_further_keys_are_kept(tmp_path, through):
    said = {"line": 5, "start": 4, "end": 8, "category": "Style", "severity": "major", "rater": 7}
    imported(
        tmp_path,
        map(json.dumps, [said | {"score": 35, "type": "span"}, said | {"line": 2, "start": 40, "end": 44}]),
    )
    exported = annotations(tmp_path, "export", "hyp.txt", "--format", through).stdout
    (tmp_path / "hyp.txt.annotations.jsonl").unlink()
    annotations(tmp_path, "import", "hyp.txt", "-", stdin=exported)
    lines = annotations(tmp_path, "export", "hyp.txt", "--format", "jsonl").stdout.splitlines()
    placed, lost = map(json.loads, lines)
    assert [placed["record"][key] for key in ("score", "imported_type", "rater")] == [35, "span", "7"]
    assert (lost["state"], lost["record"]["imported_start"]) == ("orphaned", 40)


@pytest.mark.parametrize("kind", ["table", "json"])
def test_rows_of_other_systems_are_counted(tmp_path, kind):
    said = {"line": 5, "start": 4, "end": 8, "category": "Style", "severity": "major"}
    objects = [json.dumps(said | {"system": system}) for system in ("rail", "air", "air")]
    table = [HEADER, row(5, DRAFT[4]), *["air" + row(5, "Other.")] * 2]
    write_files(tmp_path, {"hyp.txt": text_of(DRAFT), "in": text_of(objects if kind == "json" else table)})
    assert "holds 2 systems" in run(tmp_path, "annotations", "import", "hyp.txt", "in").stderr
    said = annotations(tmp_path, "import", "hyp.txt", "in", "--system", "rail").stdout
    assert said.startswith("Imported 1 annotation.")
    assert "other systems, which are left out: 2." in said


@pytest.mark.parametrize(
    ("category", "severity", "message"),
    [
        ("Style", "Majr", "its severity is 'Majr'"),
        ("Style", "", "it has no severity"),
        ("", "", "it has no category"),
    ],
)
def test_half_a_judgement_is_refused_and_not_taken_for_harmless(tmp_path, category, severity, message):
    lines = [HEADER, row(1, DRAFT[0]), row(2, "<v>Thank</v> you.", category, severity)]
    write_files(tmp_path, {"hyp.txt": text_of(DRAFT), "in.tsv": text_of(lines)})
    assert (
        f"line 3 cannot be read: {message}"
        in run(tmp_path, "annotations", "import", "hyp.txt", "in.tsv").stderr
    )
    assert listed(tmp_path) == []
