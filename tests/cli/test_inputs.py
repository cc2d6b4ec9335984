import bz2
import lzma
import shutil

import pytest

from tests.support.corpora import write_files
from tests.support.platforms import WINDOWS
from tests.support.terminal import run, run_json

TEXT = "we sail at dawn\nthey row at dusk\n"
SOURCE = "wir segeln früh\nsie rudern spät\n"
RULE = "[[pair]]\nhypothesis = 'hyp.txt'\nreferences = ['ref.txt']\nsource = 'in.de'"


@pytest.mark.parametrize("encoding", ["iso-2022-jp", "iso-2022-kr", "hz", "utf-7"])
def test_an_encoding_of_seven_bits_is_heeded_beside_utf_8(tmp_path, encoding):
    write_files(tmp_path, {"hyp.txt": "山川\n".encode(encoding), "ref.txt": "山川\n"})
    assert run_json(tmp_path, "score", "hyp.txt", "--encoding", encoding)["corpus"]["wer"]["score"] == 0


def test_iso_2022_is_not_read_as_ascii_unasked(tmp_path):
    write_files(tmp_path, {"hyp.txt": "a\n山川\n".encode("iso-2022-jp"), "ref.txt": "a\n山川\n"})
    assert "line 2: an escape of an encoding such as iso-2022-jp" in run(tmp_path, "score", "hyp.txt").stderr


@pytest.mark.parametrize(("module", "kind"), [(bz2, "a bzip2"), (lzma, "an xz")])
def test_a_compressed_file_is_called_so(tmp_path, module, kind):
    write_files(tmp_path, {"hyp": module.compress(TEXT.encode()), "ref": TEXT})
    result = run(tmp_path, "score", "hyp", "--encoding", "latin-1")
    assert result.exit_code == 2
    assert f"hyp is {kind} file, not text" in result.stderr


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_an_archive_is_called_so(tmp_path, kind):
    write_files(tmp_path, {"in/ref.txt": TEXT})
    archive = shutil.make_archive(tmp_path / "hyp", kind, tmp_path / "in")
    assert f"is a {kind} archive" in run(tmp_path, "score", archive, "-r", "in/ref.txt").stderr


@pytest.mark.parametrize(
    ("files", "reference", "source"),
    [
        ({"ref.A.txt": TEXT, "ref.B.txt": TEXT, "src.txt": SOURCE}, "ref.B.txt", "src.txt"),
        ({"ref.txt": TEXT, "edited.txt": TEXT, "in.de": SOURCE, "hypref.toml": RULE}, "edited.txt", "in.de"),
        ({"human.txt": TEXT, "src.txt": SOURCE}, "human.txt", "src.txt"),
        ({"ref.dev.txt": TEXT, "ref.test.txt": TEXT, "src.test.txt": SOURCE}, "ref.dev.txt", None),
        ({"ref.txt": TEXT, "other.txt": "prices rose\nshares fell\n", "src.txt": SOURCE}, "other.txt", None),
        ({"ref.txt": TEXT, "src.txt": "one line\n"}, "ref.txt", None),
        ({"ref.txt": TEXT, "src.txt": SOURCE.encode("latin-1")}, "ref.txt", None),
        ({"ref.txt": TEXT, "hypref.toml": RULE}, "ref.txt", None),
    ],
)
def test_a_named_reference_keeps_the_source_if_that_belongs_and_is_sound(tmp_path, files, reference, source):
    write_files(tmp_path, {"hyp.txt": TEXT.replace("dusk", "noon")} | files)
    report = run_json(tmp_path, "score", "hyp.txt", "-r", reference)
    assert (report["source"], report["notices"]) == (source, [])


def test_tied_references_are_listed_ready_to_paste(tmp_path):
    write_files(tmp_path, dict.fromkeys(["hyp.txt", "ref (dev).txt", "ref (test).txt"], TEXT))
    advice = "-r 'ref (dev).txt'; or -r 'ref (test).txt'".replace("'", '"' if WINDOWS else "'")
    assert advice in run(tmp_path, "score", "hyp.txt").stderr


def test_the_corpus_order_score_is_not_rounded_up_to_perfect(tmp_path):
    words = [f"w{number}" for number in range(200)]
    write_files(tmp_path, {"hyp.txt": " ".join(["w1", "w0", *words[2:]]), "ref.txt": " ".join(words)})
    assert "words alone >0.999" in run(tmp_path, "score", "hyp.txt", "-m", "pet").stdout
    assert "words alone 1.000" in run(tmp_path, "score", "ref.txt", "-r", "ref.txt", "-m", "pet").stdout
