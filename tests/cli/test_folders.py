"""A folder with a file for each document is one corpus."""

import gzip
import json

import pytest

from tests.support.corpora import write_files
from tests.support.terminal import run, run_json

HYP = {
    "a.txt": "the ferry leaves at noon\nbring a coat",
    "b.txt": "prices rose\n\n",
    "news/c.txt": "it rains\n",
}
REF = {
    "a.txt": "the ferry leaves at ten\r\nbring a warm coat\r\n\r\n",
    "b.txt": "prices rose again\nshares fell\n",
    "news/c.txt": "it is raining\n",
}
JOINED = {
    "all.hyp": "the ferry leaves at noon\nbring a coat\nprices rose\n\nit rains\n",
    "all.ref": "the ferry leaves at ten\nbring a warm coat\nprices rose again\nshares fell\nit is raining\n",
}


def folder(name, files):
    return {f"{name}/{file}": text for file, text in files.items()}


@pytest.fixture
def corpus(tmp_path):
    write_files(tmp_path, folder("hyp", HYP) | folder("ref", REF) | JOINED)
    return tmp_path


@pytest.mark.parametrize("flags", [["-r", "ref/"], []])
def test_it_scores_as_its_files_do_when_joined(corpus, flags):
    write_files(corpus, {"hyp/.DS_Store": b"\0", "hyp/a.txt.annotations.jsonl": "", "hyp/a.txt~": "old"})
    report = run_json(corpus, "score", "hyp", *flags, "--lines")
    assert (report["corpus"], report["notices"]) == (run_json(corpus, "score", "all.hyp")["corpus"], [])
    assert report["reading"]["summary"] == [
        "Read as plain lines in 3 files, paired by file name and position."
    ]
    assert [line["id"] for line in report["lines"]] == [
        "a.txt:1",
        "a.txt:2",
        "b.txt:1",
        "b.txt:2",
        "news/c.txt:1",
    ]


def test_compare_and_report_take_folders(corpus):
    write_files(
        corpus, folder("new", {name: text.strip() for name, text in REF.items()}) | folder("src", REF)
    )
    compared = run_json(corpus, "compare", "hyp", "new", "-r", "ref", "-s", "src", "-m", "wer")
    assert [system["corpus"]["wer"]["score"] for system in compared["systems"]] == [7 / 17, 0]
    assert run(corpus, "report", "hyp", "new", "-r", "ref", "-o", "out.html").exit_code == 0
    assert "news/c.txt:1" in (corpus / "out.html").read_text("utf-8")
    assert "inputs" in run(corpus, "report", "hyp", "-o", "ref/a.txt", "--force").stderr


@pytest.mark.parametrize(("lacking", "other"), [("hyp", "ref"), ("ref", "hyp")])
def test_a_missing_file_is_named(corpus, lacking, other):
    (corpus / lacking / "b.txt").unlink()
    result = run(corpus, "score", "hyp", "-r", "ref")
    assert (result.exit_code, f'{lacking} has no file for "b.txt" of {other}.' in result.stderr) == (2, True)


def test_lines_that_add_up_only_across_documents_are_refused(corpus):
    write_files(corpus, {"hyp/a.txt": "one\n", "hyp/news/c.txt": "two\nthree\n"})
    result = run(corpus, "score", "hyp", "-r", "ref")
    assert result.exit_code == 2
    assert "a.txt has 1 line and " in result.stderr


def test_extensions_may_differ_and_other_files_are_told(tmp_path):
    files = {"out/a.de": "eins zwei", "out/b.de": "", "out/README.md": "x", "gold/a.ref": "eins drei"}
    write_files(tmp_path, files | {"gold/b.ref.gz": gzip.compress(b"vier"), "in/a.en": "1", "in/b.en": "4"})
    report = run_json(tmp_path, "score", "out", "-r", "gold", "-s", "in", "-m", "wer")
    assert report["corpus"]["wer"]["score"] == 2 / 3
    assert report["notices"] == ["out: By their names these are no documents: README.md."]


def test_ids_are_joined_within_each_file(tmp_path):
    def records(key, *rows):
        return "".join(json.dumps({"id": id, key: text}) + "\n" for id, text in rows)

    hypotheses = {"a.jsonl": records("hyp", (2, "b"), (1, "a")), "b.jsonl": records("hyp", (1, "c x"))}
    references = {"a.jsonl": records("ref", (1, "a"), (2, "b")), "b.jsonl": records("ref", (1, "c d"))}
    write_files(tmp_path, folder("hyp", hypotheses) | folder("ref", references))
    assert run_json(tmp_path, "score", "hyp", "-r", "ref")["corpus"]["wer"]["score"] == 1 / 4


def test_each_file_can_be_one_segment(tmp_path):
    files = {"hyp/1.txt": "prices rose\nshares fell\n", "ref/1.txt": "shares fell prices rose\n"}
    write_files(tmp_path, files | {"src/1.txt": "a\nb\nc\n"})
    assert "--input-format whole" in run(tmp_path, "score", "hyp").stderr
    report = run_json(tmp_path, "score", "hyp", "--input-format", "whole", "-m", "rougeL,rougeLsum")
    assert (report["segments"], [each["score"] for each in report["corpus"].values()]) == (1, [0.5, 1])


@pytest.mark.parametrize("flags", [["-r", "ref.txt"], []])
def test_a_folder_of_systems_is_sent_to_rank(tmp_path, flags):
    write_files(tmp_path, {"runs/big.txt": "a\n", "runs/small.txt": "b\n", "ref.txt": "a\n"})
    result = run(tmp_path, "score", "runs", *flags)
    assert (result.exit_code, "hypref rank" in result.stderr) == (2, True)


def test_rank_takes_folders_and_documents_are_groups(corpus):
    write_files(corpus, folder("new", {name: text.strip() for name, text in REF.items()}))
    ranked = run_json(corpus, "rank", "hyp", "new", "-r", "ref", "-m", "wer")
    assert [system["hypothesis"] for system in ranked["systems"]] == ["new", "hyp"]
    groups = run_json(corpus, "score", "hyp", "--by", "document", "-m", "wer")["groups"]
    scores = {name: group["corpus"]["wer"]["score"] for name, group in groups.items()}
    assert scores == {"a.txt": 2 / 9, "b.txt": 3 / 5, "news/c.txt": 2 / 3}
