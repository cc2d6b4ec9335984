"""gzip's files are read as they are, and Parquet is refused with a way out."""

import gzip
import json
import shlex

import pytest

from hypref_server.files import reading
from hypref_server.files.disk import Disk
from tests.formats.samples import SAMPLES
from tests.support.corpora import write_files
from tests.support.platforms import native
from tests.support.terminal import run, run_json

HYP, REF = "the ferry leaves at noon\nbring a coat\n", "the ferry leaves at ten\nbring a warm coat\n"
SOURCE = "die Fähre geht um zehn\nnimm einen warmen Mantel mit\n"
EXTENSIONS = {"coco": "json", "catalog": "json", "wmt-xml": "xml", "lines": "txt", "fairseq": "out"}


def packed(text):
    return gzip.compress(text.encode(), mtime=0)


@pytest.mark.parametrize(("format", "text"), [(f, text) for f, role, text in SAMPLES if role == "hypothesis"])
def test_every_format_reads_as_it_does_unpacked(tmp_path, format, text):
    name = f"a.{EXTENSIONS.get(format, format)}"
    write_files(tmp_path, {f"plain/{name}": text, f"packed/{name}.gz": packed(text)})
    plain = run(tmp_path / "plain", "score", name, "-r", name, "--lines")
    result = run(tmp_path / "packed", "score", f"{name}.gz", "-r", f"{name}.gz", "--lines")
    assert (result.exit_code, result.output.replace(".gz", "")) == (plain.exit_code, plain.output)


@pytest.mark.parametrize(
    "names",
    [
        ("hyp.txt.gz", "ref.txt.gz", "src.txt.gz"),
        ("hyp.txt", "ref.txt.gz", "src.txt"),
        ("test.hyp.de.GZ", "test.ref.de", "test.src.en.gz"),
        ("hyp/a.txt.gz", "ref/a.txt", "src/a.txt.gz"),
        ("system-outputs/de-en/X.txt.gz", "references/de-en.refA.txt.gz", "sources/de-en.txt.gz"),
        ("task/translation.txt.gz", "reference.txt.gz", "source.txt"),
    ],
)
def test_names_pair_without_the_gz(tmp_path, names):
    texts = dict(zip(names, (HYP, REF, SOURCE), strict=True))
    write_files(
        tmp_path, {n: packed(text) if n.lower().endswith("gz") else text for n, text in texts.items()}
    )
    report = run_json(tmp_path, "score", names[0])
    assert [*report["references"], report["source"]] == list(map(native, names[1:]))
    assert report["corpus"]["wer"]["score"] == 2 / 9


def test_a_packed_copy_is_no_second_reference(tmp_path):
    write_files(tmp_path, {"hyp.txt": HYP, "ref.txt": REF, "ref.txt.gz": packed(REF)})
    assert run_json(tmp_path, "score", "hyp.txt")["references"] == ["ref.txt"]


def test_pipes_joined_archives_and_side_files(tmp_path):
    first, second = HYP.splitlines(keepends=True)
    files = {
        "out.txt.gz": packed(first) + packed(second),
        "ref.txt": REF,
        "out.comet.gz": packed("0.5\n0.7\n"),
    }
    write_files(tmp_path, files)
    report = run_json(tmp_path, "score", "out.txt.gz", "--set", "imported.comet={stem}.comet.gz")
    assert (report["corpus"]["wer"]["score"], report["corpus"]["comet"]["score"]) == (
        2 / 9,
        pytest.approx(0.6),
    )
    piped = run(tmp_path, "score", "-", "-r", "ref.txt", "--format", "json", stdin=packed(HYP))
    assert json.loads(piped.stdout)["corpus"]["wer"]["score"] == 2 / 9


def test_a_glance_at_a_large_file_sees_its_first_lines(tmp_path):
    lines = [f"{number * 2654435761:x}" for number in range(40_000)]
    write_files(tmp_path, {"hyp.gz": packed("\n".join(lines))})
    assert Disk().head(tmp_path / "hyp.gz") == lines[:1000]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (packed(HYP)[:-12], "is a gzip file that is cut short"),
        (packed(HYP)[:-8] + bytes(8), "is a gzip file that is damaged"),
        (packed(HYP)[:10] + b"\xff" * 40, "is a gzip file that is damaged"),
        (packed(HYP) + b"a line that was appended\n", "is a gzip file that is damaged"),
        (packed("a\n" * 5000), "unpacks to more than the limit"),
    ],
)
def test_a_damaged_or_enormous_archive_is_refused(tmp_path, monkeypatch, data, said):
    monkeypatch.setattr(reading, "LARGEST_FILE", 5000)
    write_files(tmp_path, {"hyp.txt.gz": data, "ref.txt": REF})
    result = run(tmp_path, "score", "hyp.txt.gz")
    assert (result.exit_code, f"hyp.txt.gz {said}" in result.stderr) == (2, True)


def test_what_is_written_to_a_gz_is_packed_and_can_be_replaced(tmp_path):
    write_files(tmp_path, {"hyp.txt": HYP, "ref.txt": REF, "other.gz": packed("somebody's work")})
    for _ in range(2):
        assert run(tmp_path, "report", "hyp.txt", "-o", "report.html.gz").exit_code == 0
        assert b"<html" in gzip.decompress((tmp_path / "report.html.gz").read_bytes())
    assert run(tmp_path, "report", "hyp.txt", "-o", "other.gz").exit_code == 2


@pytest.mark.parametrize(
    ("name", "data", "target"),
    [("my run.parquet", b"", "my run.jsonl"), ("hyp.bin", b"PAR1\x15\x04", "hyp.new.jsonl")],
)
def test_parquet_is_refused_with_a_command_that_overwrites_nothing(tmp_path, name, data, target):
    write_files(tmp_path, {name: data, "ref.txt": REF, "hyp.jsonl": "{}"})
    result = run(tmp_path, "score", name, "-r", "ref.txt")
    assert (result.exit_code, f"{name} is a Parquet file" in result.stderr) == (2, True)
    _, _, program, *paths = shlex.split(result.stderr[result.stderr.index("python -c") :])
    compile(program, "advice", "exec")
    assert paths == [name, target]
