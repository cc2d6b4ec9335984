import json
import subprocess
import sys

import pytest

import hypref
from tests.support.corpora import data_path, read_lines, write_files
from tests.support.programs import HYPREF
from tests.support.sentences import sentences, text
from tests.support.terminal import run, run_json

HYPOTHESES = ["At dawn we take the boat", "Café is closed", "same"]
REFERENCES = ["We take the boat at dawn", "The café is closed", "same"]


@pytest.fixture
def pair(tmp_path):
    write_files(tmp_path, {"hyp.txt": text(HYPOTHESES), "ref.txt": text(REFERENCES), "src.txt": "a\nb\nc\n"})
    return tmp_path


def test_score_json_is_the_librarys_result(pair):
    report = run_json(pair, "score", "hyp.txt", "--lines")
    expected = hypref.score(HYPOTHESES, REFERENCES).to_dict()
    assert report.pop("reading")["summary"] == ["Read as plain lines, paired by position."]
    assert report == expected | {
        "doubtful": False,
        "hypothesis": "hyp.txt",
        "references": ["ref.txt"],
        "source": "src.txt",
        "complete": True,
        "pending": [],
        "lines": [line | {"line": line["segment"], "id": None} for line in expected["lines"]],
    }
    assert "lines" not in run_json(pair, "score", "hyp.txt")


def test_score_as_text_and_as_a_table(pair):
    output = run(pair, "score", "hyp.txt", "-m", "wer,pet", "--lines").stdout
    assert "2  WER 50% · PET 1.00, 3/4 linked" in output
    assert "wer|nrefs:1|case:mixed" in output
    rows = [
        line.split("\t")
        for line in run(pair, "score", "hyp.txt", "--lines", "--format", "tsv").stdout.splitlines()
    ]
    assert rows[0] == ["segment", "line", "id", "wer", "bleu", "pet", "pet_combined", "pef", "pef_combined"]
    assert rows[2][:4] == ["2", "2", "", "0.5"]
    assert run(pair, "score", "hyp.txt", "--format", "tsv").stdout.splitlines()[2].startswith("bleu\t")


def test_an_id_stays_one_cell_of_text(tmp_path):
    records = [json.dumps({"id": id, "hyp": "a", "ref": "a"}) + "\n" for id in ("=1+1", "a\tb\nc")]
    write_files(tmp_path, {"out.jsonl": "".join(records)})
    output = run(tmp_path, "score", "out.jsonl", "-m", "wer", "--lines", "--format", "tsv").stdout
    assert [row.split("\t")[2] for row in output.splitlines()] == ["id", "'=1+1", "a b c"]


def test_flags_override_the_settings_key_by_key(pair):
    write_files(
        pair, {"hypref.toml": "lowercase = true\ntokenize = 'char'\n[bleu]\nsmooth = 'floor'\nmax-order = 3"}
    )
    flags = [
        "--tokenize",
        "intl",
        "--set",
        "bleu.max_order=2",
        "--set",
        "bleu.weights=3,1",
        "--normalize",
        "nfc",
    ]
    signature = run_json(pair, "score", "hyp.txt", *flags)["corpus"]["bleu"]["signature"]
    assert "case:lc|tok:intl|norm:nfc|smooth:floor[0.1]|order:2|weights:3.0,1.0" in signature


def test_the_hypothesis_can_come_from_standard_input(pair):
    result = run(pair, "score", "-", "-r", "ref.txt", "--format", "json", stdin=text(REFERENCES))
    assert json.loads(result.stdout)["corpus"]["wer"]["score"] == 0


@pytest.mark.parametrize(
    "saved",
    [
        text(HYPOTHESES).encode("utf-8-sig"),
        text(HYPOTHESES).encode("utf-16"),
        text(HYPOTHESES).encode("utf-32"),
        "\r\n".join(HYPOTHESES) + "\r\n",
        "\r".join(HYPOTHESES),
        "\n".join(HYPOTHESES),
        text(HYPOTHESES) + "\n \n",
        text(HYPOTHESES).replace(" we ", "\u2028we\x85").replace(" is ", "\ris\f"),
    ],
)
def test_the_way_a_file_is_saved_does_not_change_its_scores(pair, saved):
    write_files(pair, {"other.txt": saved})
    assert (
        run_json(pair, "score", "other.txt", "-r", "ref.txt")["corpus"]
        == run_json(pair, "score", "hyp.txt")["corpus"]
    )


def test_blank_lines_at_the_end_are_segments_where_the_other_side_has_text(pair):
    write_files(pair, {"hyp.txt": f"{REFERENCES[0]}\n\n\n\n\n"})
    report = run_json(pair, "score", "hyp.txt")
    assert (report["segments"], report["corpus"]["wer"]["deletions"]) == (3, 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score short.txt -r long.txt", "short.txt has 5 lines and long.txt has 6. They part at line 3"),
        ("score nowhere.txt", "Cannot read nowhere.txt: no such file"),
        ("score hyp.txt -r .", "Cannot read ."),
        ("score short.txt", "Found no reference for short.txt"),
        ("check short.txt", "and no source. Name one with -r or -s"),
        ("report hyp.txt -o report.PDF", "A report is HTML"),
        ("annotations export hyp.txt -o review.xlsx", "For a spreadsheet export .csv"),
        ("score tie/hyp.txt", "Choose with -r tie/ref.de.txt; or -r tie/ref.fr.txt"),
        ("score -", "Name its reference with -r"),
        ("score latin.txt -r ref.txt", "latin.txt, line 2: the byte 0xE9 is not UTF-8"),
        ("check binary.txt -r ref.txt", "binary.txt, line 1: a NUL byte"),
        ("score hyp.txt --encoding rot13", "unknown encoding 'rot13'"),
        ("score hyp.txt -m blue", "did you mean 'bleu'"),
        ("score hyp.txt --tokenize 13b", "did you mean '13a'"),
        ("score hyp.txt --set bleu.smooth", "--set takes KEY=VALUE"),
        ("score broken/hyp.txt", "hypref.toml, line 1: this is not valid TOML"),
        ("explain hyp.txt --line 9", "no segment on line 9; it has 3 segments"),
        ("explain hyp.txt --id 1", "use --line"),
        ("explain long.txt -r short.txt --line 3", "That segment has no reference"),
    ],
)
def test_bad_input_gets_one_message_and_exit_status_2(pair, arguments, message):
    lines = sentences(6)
    files = {"short.txt": text(lines[:2] + lines[3:]), "long.txt": text(lines), "binary.txt": b"a\0b"}
    files |= {"latin.txt": text(HYPOTHESES).encode("latin-1"), "broken/hypref.toml": "metrics = ["}
    write_files(pair, files | dict.fromkeys(["tie/hyp.txt", "tie/ref.de.txt", "tie/ref.fr.txt"], ""))
    result = run(pair, *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("scor hyp.txt", "Did you mean 'score'?"),
        ("hyp.txt ref.txt", "A command, such as score or check, goes before the files."),
        ("score hyp.txt ref.txt", "ref.txt is another. Put -r before each reference"),
        ("score hyp.txt -r ref.txt src.txt", "src.txt is another"),
    ],
)
def test_a_usual_slip_in_the_command_line_gets_advice(pair, arguments, advice):
    result = run(pair, *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert advice in result.stderr


@pytest.mark.parametrize(
    ("arguments", "doubt"),
    [
        ("score ref.txt -r hyp.txt", "Are they swapped?"),
        ("score hyp.txt -r src.txt", "src.txt is named like a source"),
        ("rank hyp.txt other.hyp -r src.txt", "src.txt is named like a source"),
        ("score other.hyp -r hyp.txt", None),
        ("score hyp.txt -r open-source.txt", None),
    ],
)
def test_a_reference_that_is_named_for_another_role_is_scored_with_a_note(pair, arguments, doubt):
    write_files(pair, dict.fromkeys(["other.hyp", "open-source.txt"], text(REFERENCES)))
    result = run(pair, *arguments.split())
    assert result.exit_code == 0
    assert doubt in result.stderr if doubt else not result.stderr


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ("[review]\npass-mark = 30\nterms = 'glossary.csv'", "move it above the table review"),
        ("pass-mark = 30", "it belongs in the table review"),
        ("[tool.hypref]\nlowercase = true", "[tool.hypref] is for pyproject.toml"),
        ("[checks]\nterms = 'off'", "did you mean 'checks.term'?"),
        ("[review]\nrules = 1", "choose from review."),
    ],
)
def test_a_setting_in_the_wrong_table_is_told_where_it_belongs(pair, settings, advice):
    write_files(pair, {"hypref.toml": settings})
    assert advice in run(pair, "score", "hyp.txt").stderr


def test_explain_shows_a_draft_that_has_no_reference(tmp_path):
    write_files(tmp_path, {"draft.txt": "The ferry is late.\n", "source.txt": "Die Fähre ist spät.\n"})
    lines = run(tmp_path, "explain", "draft.txt", "--line", 1).stdout.splitlines()
    assert lines[1:] == ["Draft   The ferry is late.", "Source  Die Fähre ist spät."]


def test_a_named_encoding_is_for_the_files_that_need_it(pair):
    write_files(pair, {"hyp.txt": text(REFERENCES).encode("cp1252")})
    assert run_json(pair, "score", "hyp.txt", "--encoding", "cp1252")["corpus"]["wer"]["score"] == 0


def test_check_lists_findings_and_fails_on_the_chosen_severity(pair):
    assert run_json(pair, "check", "hyp.txt")["findings"][0] == {
        "file": "hyp.txt",
        "segment": 1,
        "id": None,
        "line": 1,
        "start": 0,
        "end_line": 1,
        "end": 7,
        "code": "reordering",
        "severity": "information",
        "message": "The reference has “at dawn” later, after “the boat”.",
    }
    statuses = [
        run(pair, "check", "hyp.txt", "--fail-on", level).exit_code
        for level in ("error", "warning", "information")
    ]
    assert statuses == [0, 0, 1]


@pytest.mark.parametrize(
    ("reference", "code"), [(text([*REFERENCES, "more"]), "line-count"), (b"\xff", "unreadable")]
)
def test_a_broken_pairing_is_a_finding_for_check(pair, reference, code):
    write_files(pair, {"ref.txt": reference})
    result = run(pair, "check", "hyp.txt")
    assert result.exit_code == 1
    assert f"error [{code}]" in result.stdout


def test_explain_prints_the_hover_and_takes_no_text_for_markup(pair):
    write_files(pair, {"src.txt": "[bold]a[/bold] :smile: \x1b[31m\nb\nc\n"})
    output = run(pair, "explain", "hyp.txt", "--line", "1").stdout
    assert "[bold]a[/bold] :smile: \ufffd[31m" in output
    assert "├─ 5–6 At dawn  (moved)" in output


@pytest.mark.parametrize("command", ["score hyp.txt", "check hyp.txt", "explain hyp.txt --line 1", "--help"])
def test_only_serve_and_demo_import_pygls(pair, command):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *HYPREF[1:], *command.split()],
        cwd=pair,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "hypref_server.cli" in result.stderr
    assert "pygls" not in result.stderr
    assert "lsprotocol" not in result.stderr


def test_the_demo_shows_a_correction_taking_effect(tmp_path):
    write_files(tmp_path, {"tokenize.py": "raise SystemExit('a file of the user was run')"})
    output = subprocess.run(
        [*HYPREF, "demo"], cwd=tmp_path, capture_output=True, encoding="utf-8", check=True
    ).stdout
    before, after = output.split("After")
    assert "[reordering]" in before
    assert "swapped" in before
    assert "[reordering]" not in after
    assert "WER 0% · BLEU 100.0" in after


@pytest.mark.parametrize("name", ["wmt22.en-de", "wmt22.en-zh", "wmt22.en-ja", "wmt22.ja-en"])
def test_wmt_files_pair_by_name_and_give_the_published_bleu(name):
    folder = data_path(f"mt/{name}")
    for system, metric, score in (line.split("\t") for line in read_lines(folder / "published-scores.tsv")):
        if metric == "bleu-all":
            report = run_json(folder, "score", next(folder.glob(f"hyp.{system}.*")).name, "-m", "bleu")
            assert report["corpus"]["bleu"]["score"] == pytest.approx(float(score), abs=1e-9)
            assert report["source"].startswith("source.")
