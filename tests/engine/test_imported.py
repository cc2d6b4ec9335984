"""Numbers that were worked out elsewhere: imported scores, and a system's own log-probabilities."""

import math
import os
import shutil

import pytest

from tests.support.corpora import data_path, read_lines, write_files
from tests.support.lsp import area
from tests.support.terminal import run, run_json

FILES = {
    "hyp.txt": "the ferry left\nrain fell all day\nwe row home\n",
    "ref.txt": "the ferry leaves\nit rained all day\nwe rowed home\n",
    "comet.txt": "0.5\n0.25\n0.75\n",
    "hypref.toml": "[imported.comet]\nfile = 'comet.txt'\nlabel = 'COMET'\n",
}


def by_line(report, name="comet", field="score"):
    return [line["scores"][name][field] for line in report["lines"]]


@pytest.mark.parametrize(
    "written",
    [
        "0.5\n\n-0.75\n",
        "\ufeffscore\r\n0,5\r\nNone\r\n-7.5e-1\r\n\r\n",
        "segment,comet\n1,0.5\n2,\n3,-0.75",
        "A\t0.5\nA\tnan\nA\t-0.75\n",
        "Ferry scores\n\nscore;id;note;\n0,5;1;fine;\n;2;;\n\n-0,75;3;odd;\n",
        ",bleurt,comet\n0,9,0.5\n1,9,\n2,9,-0.75\n",
        "a 0.5\nb NA\nc -0.75\n",
        "h\tSegment 0\tscore: 0.5\nh\tSegment 1\tscore: nan\nh\tSegment 2\tscore: -0.75\nh\tscore: 0.1\n",
    ],
)
def test_the_usual_forms_are_read(tmp_path, written):
    write_files(tmp_path, FILES | {"comet.txt": written})
    report = run_json(tmp_path, "score", "hyp.txt", "--lines")
    assert list(report["corpus"]) == ["wer", "bleu", "pet", "pef", "comet"]
    assert (by_line(report), report["corpus"]["comet"]["score"]) == ([0.5, None, -0.75], -0.125)
    assert any("2 of 3" in notice for notice in report["notices"])


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("0.5\n0.25\n", "2 lines for 3 segments"),
        ("0.5\ngood\n0.1\n", "line 2: the score “good” is not a number"),
        ("id,fluency,adequacy\n1,4,5\n2,3,3\n3,1,2\n", "Call the one with the scores comet"),
        ("segment\n1\n2\n3\n", "Call the one with the scores comet"),
        ("2\t0.5\n1\t0.2\n3\t0.1\n", "out of order"),
    ],
)
def test_a_file_that_does_not_fit_gives_no_numbers(tmp_path, written, cause):
    write_files(tmp_path, FILES | {"comet.txt": written})
    report = run_json(tmp_path, "score", "hyp.txt", "-m", "comet")
    assert [score["score"] for score in report["corpus"].values()] == [None]
    assert any(cause in notice for notice in report["notices"])


@pytest.mark.parametrize(
    ("written", "scores"),
    [
        ("line,rating\n1,4\n2,5\n3,1\n", [4, 5, 1]),
        ("1,4\n2,5\n3,1\n", [4, 5, 1]),
        ("rating\n1,4\n2,5\n3,1\n", [1.4, 2.5, 3.1]),
        ("4,5\n2\n3,25\n", [4.5, 2, 3.25]),
    ],
)
def test_the_whole_file_says_whether_a_comma_is_a_decimal_one(tmp_path, written, scores):
    write_files(tmp_path, FILES | {"comet.txt": written})
    assert by_line(run_json(tmp_path, "score", "hyp.txt", "--lines")) == scores


def test_scores_are_joined_by_id_and_need_no_reference(tmp_path):
    files = {"pred.txt": "utt-1 a b\nutt-2 c\n", "wins.tsv": "utt-2\tfalse\nutt-1\ttrue\n"}
    write_files(tmp_path, files)
    flags = "--input-format", "kaldi", "--set", "imported.task_success=wins.tsv", "-m", "task_success"
    assert by_line(run_json(tmp_path, "score", "pred.txt", "--lines", *flags), "task-success") == [1, 0]


async def test_an_edit_makes_its_line_stale_until_it_is_undone_or_scored_again(serve):
    client = await serve(
        FILES | {"hypref.toml": FILES["hypref.toml"] + "[thresholds]\ncomet = { warning = 0.3 }"}
    )
    client.open("hyp.txt")

    async def now(field):
        return by_line(await client.scores("hyp.txt", lines=True), field=field)

    assert [each["severity"] for each in await client.diagnostics("hyp.txt", "score")] == [4, 2, 4]
    client.type("hyp.txt", 1, 0, "x")
    assert (await now("score"), await now("stale")) == ([0.5, 0.25, 0.75], [False, True, False])
    assert "COMET 0.25 (stale)" in (await client.hints("hyp.txt"))[1]["label"]
    assert "stale" in await client.hover("hyp.txt", 1)
    client.type("hyp.txt", 1, 0, "", end=1)
    assert await now("stale") == [False] * 3

    client.change("hyp.txt", {"range": area(1, 0, 1, 0), "text": "a stray line\n"})
    assert await now("score") == [0.5, None, 0.25, 0.75]
    client.change("hyp.txt", {"range": area(1, 0, 2, 0), "text": "heavy "})

    write_files(client.folder, {"hyp.txt": FILES["hyp.txt"].replace("rain", "heavy rain")})
    assert by_line(run_json(client.folder, "score", "hyp.txt", "--lines"), field="stale") == [
        False,
        True,
        False,
    ]
    write_files(client.folder, {"comet.txt": "0.5\n1\n0.75\n"})
    await client.wait(lambda: client.status("hyp.txt")["corpus"]["comet"]["score"] == 0.75)
    assert await now("stale") == [False] * 3


def test_each_system_has_its_own_scores_in_a_comparison(tmp_path):
    files = {
        "old/hyp.txt": "a\nb\nc\n",
        "old/hyp.txt.comet": "0\n0\n0.3\n",
        "hyp.txt.comet": FILES["comet.txt"],
    }
    write_files(tmp_path, FILES | files)
    arguments = "compare", "old/hyp.txt", "hyp.txt", "-r", "ref.txt"
    assert "right for only one" in run(tmp_path, *arguments).stderr
    write_files(tmp_path, {"hypref.toml": "imported.comet = '{folder}/{file}.comet'"})
    assert run_json(tmp_path, *arguments)["systems"][1]["corpus"]["comet"]["delta"] == pytest.approx(0.4)
    assert run(tmp_path, "report", *arguments[1:], "-o", "out.html").exit_code == 0
    assert "comet" in (tmp_path / "out.html").read_text("utf-8")


def test_systems_compare_without_any_reference(tmp_path):
    files = {
        "a.txt": "we row\nrain\n",
        "b.txt": "we row\nsun\n",
        "a.txt.wins": "1\n0\n",
        "b.txt.wins": "1\n1\n",
    }
    write_files(tmp_path, files | {"hypref.toml": "imported.wins = '{file}.wins'"})
    assert run_json(tmp_path, "compare", "a.txt", "b.txt")["systems"][1]["corpus"]["wins"]["delta"] == 0.5
    write_files(tmp_path, {"b.txt": "we row\n", "b.txt.wins": "1\n"})
    assert run(tmp_path, "compare", "a.txt", "b.txt").exit_code == 2


FAIRSEQ = """S-1\tes regnet
T-1\tit rains
H-1\t-1.0\tit ra@@ ins
D-1\t-1.0\tit rains
P-1\t-1.0 -2.0 -0.5 -0.5
S-0\tja
T-0\tyes
H-0\t-3.0\tyes
D-0\t-3.0\tyes
P-0\t-4.0 -2.0
"""


async def test_fairseqs_own_log_probabilities_are_in_base_two_and_go_stale(serve):
    client = await serve({"generate-test.txt": FAIRSEQ, "hypref.toml": "metrics = ['perplexity']"})
    client.open("generate-test.txt")
    report = await client.scores("generate-test.txt", lines=True)
    assert by_line(report, "perplexity") == pytest.approx([2, 8])
    assert report["corpus"]["perplexity"]["score"] == pytest.approx(4)
    assert report["corpus"]["perplexity"]["token_weighted"] == pytest.approx(2 ** (10 / 6))
    client.type("generate-test.txt", 3, 9, "so ")
    assert by_line(await client.scores("generate-test.txt", lines=True), "perplexity", "stale") == [
        True,
        False,
    ]
    compared = run(client.folder, "compare", "generate-test.txt", "generate-test.txt")
    assert "only if the tokeniser" in compared.stderr


def test_real_log_probabilities_need_neither_model_nor_reference(tmp_path):
    values, tokens = (data_path(f"logprobs/mlqe.ro-en.{name}.txt") for name in ("logprobs", "tokens"))
    write_files(tmp_path, {"out.txt": tokens.read_text("utf-8").replace("@@ ", "")})
    flags = (
        "-m",
        "perplexity",
        "--set",
        f"perplexity.logprobs={values}",
        "--set",
        f"perplexity.tokens={tokens}",
    )
    means = [-sum(map(float, line.split())) / len(line.split()) for line in read_lines(values)]
    score = run_json(tmp_path, "score", "out.txt", *flags)["corpus"]["perplexity"]["score"]
    assert score == pytest.approx(math.exp(sum(means) / len(means)))
    assert "gambling" in run(tmp_path, "explain", "out.txt", "--line", 1, *flags).stdout


@pytest.mark.parametrize(
    "written",
    [
        'id,remark,score\n1,"fog,\n\nthen ""rain""",0.5\n2,dry,0.25\n3,,0.75\n',
        'id;remark;score\n1;"fog\nand\nmore\nfog\nand\nrain";0,5\n2;dry;0,25\n3;;0,75\n',
        'id\tremark\tscore\n1\t"fog\nrain"\t0.5\n2\t"dry, he said\t0.25\n3\t\t"0.75"\n',
    ],
)
def test_a_quoted_cell_may_span_lines(tmp_path, written):
    write_files(tmp_path, FILES | {"comet.txt": written})
    assert by_line(run_json(tmp_path, "score", "hyp.txt", "--lines")) == [0.5, 0.25, 0.75]


def test_a_score_stays_stale_when_its_file_is_saved_again_or_copied(tmp_path):
    def stale(folder):
        return by_line(run_json(folder, "score", "hyp.txt", "--lines"), field="stale")

    own, copy = tmp_path / "own", tmp_path / "copy"
    write_files(own, FILES | {"comet.txt": "0.11\n0.22\n0.33\n"})
    assert stale(own) == [False] * 3
    write_files(own, {"hyp.txt": FILES["hyp.txt"].replace("rain", "snow")})
    os.utime(own / "comet.txt", (2e9, 2e9))
    assert stale(own) == [False, True, False]
    write_files(own, {"comet.txt": "score\r\n0,110\r\n0,22\r\n0,33\r\n\r\n"})
    shutil.copytree(own, copy)
    assert stale(own) == stale(copy) == [False, True, False]


def test_ids_from_zero_are_not_joined_to_ids_from_one(tmp_path):
    records = "".join(f'{{"id": {n}, "hyp": "we row", "ref": "we sail"}}\n' for n in (1, 2, 3))
    write_files(tmp_path, {"out.jsonl": records, "qe.csv": ",score\n0,0.1\n1,0.2\n2,0.3\n"})
    report = run_json(tmp_path, "score", "out.jsonl", "--set", "imported.qe=qe.csv")
    assert report["corpus"]["qe"]["score"] is None
    assert "from different starts" in str(report["notices"])


def test_word_alignments_go_stale_too_and_must_have_a_line_for_each_segment(tmp_path):
    settings = "metrics = ['lrscore']\n[lrscore]\nhypothesis-alignment = 'h'\nreference-alignment = 'r'"
    write_files(tmp_path, FILES | {"hypref.toml": settings, "h": "0-0 1-1\n" * 3, "r": "0-1 1-0\n" * 3})
    assert by_line(run_json(tmp_path, "score", "hyp.txt", "--lines"), "lrscore", "stale") == [False] * 3
    write_files(tmp_path, {"hyp.txt": FILES["hyp.txt"].replace("we row", "row we")})
    assert by_line(run_json(tmp_path, "score", "hyp.txt", "--lines"), "lrscore", "stale") == [
        False,
        False,
        True,
    ]
    write_files(tmp_path, {"r": "0-1 1-0\n" * 4})
    report = run_json(tmp_path, "score", "hyp.txt")
    assert report["corpus"]["lrscore"]["score"] is None
    assert "4 lines for 3 segments" in str(report["notices"])
