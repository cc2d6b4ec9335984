"""The files of Marot, Pearmut, xCOMET and LLM judges, and those that judge another system."""

import json
from collections import defaultdict

import pytest

from hypref_server.annotations.mqm import OMISSION
from hypref_server.files.document import Place
from tests.annotations.commands import HEADER, annotations, imported, listed, row
from tests.annotations.drafts import DRAFT, REFERENCE, SOURCE, Desk, text_of
from tests.support.corpora import data_path, read_lines, write_files
from tests.support.terminal import run, run_json

EMOJI = "Our 🚃 food wagon is in the middle of the train."
LINES = [*DRAFT[:4], EMOJI, *DRAFT[5:]]


def take(folder, content, *flags, name="in.json"):
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    write_files(folder, {"hyp.txt": text_of(LINES), "src.txt": text_of(SOURCE), name: text})
    return run(folder, "annotations", "import", "hyp.txt", name, *flags)


def suggested(folder):
    found = run_json(folder, "annotations", "list", "hyp.txt").get("suggestions", [])
    return [(each["line"], each["start"], each["text"], each["category"], each["severity"]) for each in found]


def test_xcomets_spans_are_suggestions_that_count_for_nothing(tmp_path):
    spans = [
        {"text": "food wagon", "confidence": 0.4, "severity": "major", "start": 5, "end": 16},
        {"text": "<unk>", "confidence": 0.7, "severity": "critical", "start": 3, "end": 5},
    ]
    own = [{"src": source, "mt": text, "COMET": 0.9} for source, text in zip(SOURCE, LINES, strict=True)]
    own[4]["errors"] = spans
    other = [each | {"mt": text} for each, text in zip(own, REFERENCE, strict=True)]
    result = take(tmp_path, {"out/other.txt": other, "out/hyp.txt": own})
    assert result.stdout.startswith("Imported 2 suggestions.")
    assert "other systems, which are left out: 2." in result.stdout
    assert "A model's scores" in result.stderr
    assert suggested(tmp_path) == [
        (5, 4, "🚃", "Unspecified", "critical"),
        (5, 6, "food wagon", "Unspecified", "major"),
    ]
    assert listed(tmp_path) == []
    assert run_json(tmp_path, "annotations", "summary", "hyp.txt")["words"] == 0
    for kind in ("tsv", "csv", "marot", "pearmut"):
        assert "critical" not in annotations(tmp_path, "export", "hyp.txt", "--format", kind).stdout
    predicted = {"scores": [0.9] * 10, "metadata": {"error_spans": [each.get("errors", []) for each in own]}}
    take(tmp_path / "predicted", predicted)
    assert suggested(tmp_path / "predicted") == suggested(tmp_path)
    assert take(tmp_path, {"hyp.txt": own}, name="b").stdout == "Imported 0 suggestions; 2 already there.\n"


FINE = "Critical:\nno-error\nMajor:\nno-error\nMinor:\nno-error\n"
ANSWER = (
    'Critical:\nno-error\nMajor:\naccuracy/mistranslation - "Food  wagon"\nMinor:\nstyle/awkward - "the"\n'
)
ERRORS = [
    {"span": "food wagon", "category": "Mistranslation", "severity": "Major"},
    {"span": "the", "category": "Style", "severity": "low", "start": 22, "end": 25},
]
BY_SEVERITY = {
    "major": [{"type": "accuracy/mistranslation", "desc": "'food wagon' isn't a restaurant car"}],
    "minor": [{"type": "style/awkward", "desc": "“the” is one too many"}],
}


@pytest.mark.parametrize(
    "content",
    [
        FINE * 4 + ANSWER + FINE * 5,
        text_of(each.replace("\n", "\\n") for each in [*[FINE] * 4, ANSWER, *[FINE] * 5]),
        json.dumps([*[FINE] * 4, ANSWER, *[FINE] * 5]),
        json.dumps({"source_seg": SOURCE[4], "target_seg": EMOJI, "answer": ANSWER}),
        json.dumps([{"segment": 5, "errors": ERRORS}], indent=2),
        json.dumps({"id": 4, "errors": BY_SEVERITY}),
        json.dumps(
            {"Translation": EMOJI, "response": f"So:\n```json\n{json.dumps({'errors': ERRORS})}\n```"}
        ),
        text_of(json.dumps(each | {"segment": 5}) for each in ERRORS),
        text_of(json.dumps(ERRORS if index == 4 else []) for index in range(10)),
    ],
    ids=["gemba", "escaped", "answers", "records", "numbered", "from 0", "fenced", "flat", "lists"],
)
def test_a_judges_quotes_find_their_words(tmp_path, content):
    assert take(tmp_path, content, name="judge").stdout.startswith("Imported 2 suggestions.")
    assert suggested(tmp_path) == [
        (5, 6, "food wagon", "Accuracy/Mistranslation", "major"),
        (5, 23, "the", "Style", "minor"),
    ]


def test_what_a_judge_says_without_a_place_is_not_lost(tmp_path):
    answer = 'Major:\naccuracy/omission - "Speisewagen"\nfluency/grammar - "are"\nI hope that this helps\n'
    result = take(tmp_path, [{"mt": EMOJI, "answer": answer}, {"mt": DRAFT[0], "answer": None}])
    assert "lacks the words that are quoted: 1." in result.stderr
    assert "name no error and are left out: 2." in result.stderr
    found = {
        each["category"]: each for each in run_json(tmp_path, "annotations", "list", "hyp.txt")["suggestions"]
    }
    assert (found[OMISSION]["source_span"]["text"], found["Fluency/Grammar"]["comment"]) == (
        "Speisewagen",
        "“are”",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FINE + ANSWER, "has 2 answers, but the draft's segments are 10"),
        (json.dumps({"segment": 50, "errors": ERRORS}), "the segment 50, which the draft lacks"),
        (json.dumps({"segment": 5, "errors": [{"span": "x", "severity": "odd"}]}), "its severity is 'odd'"),
        (json.dumps({"segment": 5, "errors": ERRORS}) + '\n{"segment": 6, "err', "line 2: not valid JSON"),
        (json.dumps({"segment": 7, "errors": [{"span": "lorry"}, {"span": "bus"}]}), "another system"),
        (json.dumps([{"tgt": {"a": EMOJI}, "error_spans": {"a": [{"start_i": 1}]}}]), "it has no `end_i`"),
    ],
)
def test_a_judges_file_that_does_not_fit_is_refused(tmp_path, content, message):
    result = take(tmp_path, content, name="judge")
    assert (result.exit_code, suggested(tmp_path)) == (2, [])
    assert message in result.stderr


ITEM = {"item_id": "5", "src": SOURCE[4], "tgt": {"rail": EMOJI, "air": REFERENCE[4]}}
WAGON = {"start_i": 7, "end_i": 16, "severity": "major", "category": None}  # UTF-16, and the end included
MISSING = {"start_i": len(EMOJI) + 1, "end_i": len(EMOJI) + 1, "severity": "minor", "category": None}


def test_pearmuts_items_are_suggestions(tmp_path):
    task = [[ITEM | {"error_spans": {"rail": [WAGON, MISSING]}}]]
    campaign = {"info": {"assignment": "task-based"}, "campaign_id": "c", "data": [task, task]}
    assert "The draft is most like rail" in take(tmp_path, campaign).stderr
    assert "another system's" in take(tmp_path, campaign, "--system", "air").stderr
    take(tmp_path, campaign, "--system", "rail")
    assert suggested(tmp_path) == [
        (5, 6, "food wagon", "Unspecified", "major"),
        (5, 0, "", OMISSION, "minor"),
    ]


def test_pearmuts_log_gives_each_raters_last_word(tmp_path):
    def entry(user, score, *spans):
        said = {"rail": {"score": score, "error_spans": spans}, "air": {"score": 99, "error_spans": []}}
        return {"annotation": [said], "item": [ITEM], "user_id": user, "item_i": 0}

    reset = {"annotation": "__RESET__", "user_id": "c", "item_i": None}
    log = [entry("a", 10), entry("a", 40, WAGON), entry("b", 60, WAGON, MISSING), entry("c", 0, WAGON), reset]
    result = take(tmp_path, {"campaign": log}, "--system", "rail")
    assert "reset or given again in Pearmut, which are left out: 4." in result.stderr
    assert sorted((each["rater"], each["text"]) for each in listed(tmp_path)) == [
        ("a", "food wagon"),
        ("b", ""),
        ("b", "food wagon"),
    ]
    ratings = Desk(tmp_path, LINES).review.ratings()[4]
    assert {each.record.rater: each.record.score for each in ratings if each.record.score} == {
        "a": 40,
        "b": 60,
    }
    again = take(tmp_path, text_of(map(json.dumps, log)), "--system", "rail", name="log.jsonl")
    assert again.stdout.startswith("Imported 0 annotations; 5 already there.")


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path, LINES)
    desk.mark(4, "food wagon", comment='a\t"car"')
    desk.review.annotate(Place(3, 12), Place(3, 12), OMISSION, "minor")
    desk.review.score(0, 80)
    desk.save()
    return desk


def test_a_campaign_for_pearmut(desk, tmp_path):
    result = annotations(tmp_path, "export", "hyp.txt", "--format", "pearmut", "-o", ".")
    assert "Other marks and scores left out: 1." in result.stderr
    name = "hyp.txt.annotations.pearmut.json"
    [page] = json.loads((tmp_path / name).read_text(encoding="utf-8"))["data"]
    spans = [span for item in page for span in item.get("error_spans", {}).get("hyp.txt", ())]
    assert [(span["start_i"], span["end_i"]) for span in spans] == [(len(DRAFT[3]),) * 2, (7, 16)]
    assert "2 already there" in annotations(tmp_path, "import", "hyp.txt", name).stdout
    desk.review.sidecar.path.unlink()
    annotations(tmp_path, "import", "hyp.txt", name)
    assert [each[2] for each in suggested(tmp_path)] == ["food wagon", ""]


@pytest.mark.parametrize("first", [0, 1], ids=["with a header", "without"])
def test_marots_ten_columns_hold_the_whole_review(desk, tmp_path, first):
    before, lines = listed(tmp_path), annotations(tmp_path, "export", "hyp.txt", "--format", "marot").stdout
    rows = [line.split("\t") for line in lines.splitlines()]
    assert {len(cells) for cells in rows} == {10}
    assert (rows[0][2:4], json.loads(rows[-1][9])["note"]) == (["docSegId", "globalSegId"], 'a "car"')
    assert annotations(tmp_path, "import", "hyp.txt", "-", stdin=lines).stderr == ""
    desk.review.sidecar.path.unlink()
    annotations(tmp_path, "import", "hyp.txt", "-", stdin=text_of(lines.splitlines()[first:]))
    assert (listed(tmp_path), Desk(tmp_path, LINES).review.own_score(0)) == (before, 80)


@pytest.mark.parametrize("metadata", ['{"note": "too literal", "timestamp": 1}', "too literal"])
def test_marots_note_is_the_comment(tmp_path, metadata):
    line = row(5, DRAFT[4].replace("food", "<v>food</v>"), comment=metadata)
    imported(tmp_path, [line])
    assert [(each["text"], each["comment"]) for each in listed(tmp_path)] == [("food", "too literal")]
    for kind in ("tsv", "marot"):
        assert annotations(tmp_path, "export", "hyp.txt", "--format", kind).stdout.splitlines()[1:] == [line]


def test_a_raters_errors_as_suggestions(tmp_path):
    rows = [HEADER, row(5, EMOJI.replace("food", "<v>food</v>")), row(1, DRAFT[0], "No-error", "No-error")]
    assert (
        "suggest no new error, which are left out: 1."
        in take(tmp_path, text_of(rows), "--suggestions", name="in").stderr
    )
    assert (suggested(tmp_path), listed(tmp_path)) == ([(5, 6, "food", "Style", "minor")], [])


@pytest.mark.parametrize("kind", ["tsv", "jsonl", "csv", "marot", "pearmut"])
def test_an_export_is_named_for_its_draft_and_refused_by_another_system(tmp_path, kind):
    desk = Desk(tmp_path)
    desk.mark(0, "drives")
    desk.mark(4, "middle")
    desk.save()
    pairing = run(tmp_path, "score", "hyp.txt").stdout
    annotations(tmp_path, "export", "hyp.txt", "--format", kind, "-o", ".")
    [export] = set(tmp_path.glob("hyp.txt.annotations.*")) - {desk.review.sidecar.path}
    assert run(tmp_path, "score", "hyp.txt").stdout == pairing
    write_files(tmp_path, {"other.txt": text_of(REFERENCE)})
    result = run(tmp_path, "annotations", "import", "other.txt", export)
    assert (result.exit_code, list(tmp_path.glob("other.txt.*"))) == (2, [])
    assert "another system" in result.stderr
    annotations(tmp_path, "import", "other.txt", export, "--force")


def test_a_draft_that_was_corrected_at_its_errors_is_no_other_system(tmp_path):
    long = [text for text in DRAFT if len(text) > 20]
    rows = [row(n, f"<v>{text[:8]}</v>{text[8:]}") for n, text in enumerate(long, start=1)]
    imported(tmp_path, [HEADER, *rows], [f"Quite so{text[8:]}" for text in long])
    assert {each["state"] for each in listed(tmp_path)} == {"fixed"}


@pytest.mark.parametrize(("rewritten", "exit_code"), [(1, 0), (2, 2)])
def test_of_five_segments_two_that_differ_show_another_system(tmp_path, rewritten, exit_code):
    rows = [row(n + 1, DRAFT[n]) for n in (0, 2, 3, 4, 6)]
    draft = [*REFERENCE[: rewritten + 1], *DRAFT[rewritten + 1 :]]
    write_files(tmp_path, {"hyp.txt": text_of(draft), "in.tsv": text_of([HEADER, *rows])})
    assert run(tmp_path, "annotations", "import", "hyp.txt", "in.tsv").exit_code == exit_code


def test_wmts_systems_are_told_apart(tmp_path):
    texts = defaultdict(list)
    for each in map(json.loads, read_lines(data_path("human/mqm-ted21.en-de.jsonl"))):
        texts[each["system"]].append(each["hyp"])
    header, *rows = read_lines(data_path("formats/tsv/mqm-ted.en-de.tsv"))
    own = [line for line in rows if line.startswith("Nemo\t")]
    write_files(tmp_path, {"hyp.txt": text_of(texts["UEdin"]), "in.tsv": text_of([header, *own])})
    assert "another system" in run(tmp_path, "annotations", "import", "hyp.txt", "in.tsv").stderr
