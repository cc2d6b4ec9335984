"""`hypref score` prints the same, whether the files stream or go through the editor's engine."""

import concurrent.futures
import random
import subprocess
import sys

import numpy as np
import pytest

from hypref_server.analysis.streaming import jobs, plain_file, plain_pair
from hypref_server.checks.slips.overlap import measure_likeness, pair_likeness
from hypref_server.cli import scoring
from hypref_server.codes import CODES, Code
from hypref_server.errors import InputError
from tests.support.corpora import write_files
from tests.support.odd_text import odd_columns
from tests.support.sentences import sentences, text
from tests.support.terminal import run

LINES = sentences(60)
PLAIN = text(LINES)
SLIPPED = text([*LINES[:10], "", *LINES[10:30], *LINES[31:]])
ODD = [text(column) for column in odd_columns(random.Random(1), 80, 2)]
TWO = {"hyp.txt": ODD[0], "ref.txt": ODD[1], "other.txt": ODD[2]}
BOTH = ["-r", "ref.txt", "-r", "other.txt"]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(plain_pair, "CHUNK_BYTES", 700)
    monkeypatch.setattr(plain_file, "_BLOCK_BYTES", 300)


@pytest.fixture
def streams(tmp_path, monkeypatch):
    """Compares the two ways, and tells whether the engine was spared."""

    def compare(files, *flags):
        write_files(tmp_path, {"hyp.txt": PLAIN, "ref.txt": PLAIN} | files)
        evaluate, evaluated = scoring._evaluate, []
        with monkeypatch.context() as patch:
            patch.setattr(scoring, "_evaluate", lambda *given: evaluated.append(1) or evaluate(*given))
            fast = run(tmp_path, "score", "hyp.txt", *flags)
        with monkeypatch.context() as patch:
            patch.setattr(scoring, "_open_plain", lambda inputs: None)
            slow = run(tmp_path, "score", "hyp.txt", *flags)
        assert (fast.exit_code, fast.stderr, fast.stdout) == (slow.exit_code, slow.stderr, slow.stdout)
        return not evaluated

    return compare


@pytest.mark.parametrize("output", ["text", "json", "tsv"])
@pytest.mark.parametrize("lines", [[], ["--lines"]])
def test_each_output(streams, output, lines):
    assert streams(TWO, *BOTH, "--format", output, *lines)


@pytest.mark.parametrize(
    "flags",
    [
        ["-m", "cider-d,ter,meteor,ribes,rougeLsum,chrf++,cer"],
        ["--profile", "transcript", "--lowercase"],
        ["--set", "alternatives=true", "-m", "wer,chrf,cider"],
        ["--normalize", "nfc", "--tokenize", "intl", "-r", "ref.txt"],
    ],
    ids=lambda flags: flags[1],
)
def test_options(streams, flags):
    assert streams(TWO, *BOTH, *flags, "--format", "json", "--lines")


def test_a_file_check_without_a_streaming_form_needs_the_engine(streams, monkeypatch):
    monkeypatch.setitem(CODES, "twin", Code("Twin", file_check="shifted.ShiftedLines", casts_doubt=True))
    assert not streams({"hyp.txt": SLIPPED}, "-r", "ref.txt")


STREAMED = {
    "crlf": {"hyp.txt": ODD[0].replace("\n", "\r\n"), "ref.txt": ODD[1]},
    "marks": {"hyp.txt": "\ufeff" + PLAIN.replace("\n", "\n\ufeff", 9)},
    "a last line that is only a mark": {"hyp.txt": "a\n\ufeff", "ref.txt": "a\nb"},
    "no final line end": {"hyp.txt": text(LINES[:9]).rstrip(), "ref.txt": text(LINES[:9])},
    "blank lines at the end": {"hyp.txt": PLAIN + " \n" * 200, "ref.txt": PLAIN + "\n"},
    "all blank": {"hyp.txt": "\n\n", "ref.txt": "\n\n"},
    "slipped": {"hyp.txt": SLIPPED},
    "slipped far": {"hyp.txt": text([*LINES[:10], *LINES[25:], *[""] * 14, "x"])},
    "in another order": {"hyp.txt": text(LINES[::-1])},
    "slips turned off": {"hyp.txt": SLIPPED, "hypref.toml": '[checks]\nshifted = "off"'},
    "a source": {"src.txt": PLAIN + "\n"},
    "Chinese": {"hyp.txt": "渡轮中午开。\n", "ref.txt": "渡轮十点开。\n"},
    "an encoding that is not needed": {"hypref.toml": 'encoding = "cp1252"'},
}
LEFT_TO_THE_ENGINE = {
    "a line short": {"hyp.txt": text(LINES[1:])},
    "a line after blank ones": {"hyp.txt": PLAIN + "\n" * 400 + "x"},
    "empty": {"hyp.txt": "", "ref.txt": ""},
    "only a mark": {"hyp.txt": "\ufeff", "ref.txt": "a"},
    "a lone CR": {"hyp.txt": PLAIN[:-9] + "\r" + PLAIN[-9:]},
    "CR as line ends": {"hyp.txt": PLAIN.replace("\n", "\r")},
    "a late bad byte": {"ref.txt": PLAIN.encode()[:-3] + b"\xff\n"},
    "a late NUL": {"hyp.txt": PLAIN[:-3] + "\0\n"},
    "an escape": {"hyp.txt": PLAIN[:-3] + "\x1b$B\n"},
    "UTF-16": {"hyp.txt": PLAIN.encode("utf-16")},
    "seven bits": {"hyp.txt": "+AOk-\n", "ref.txt": "é\n", "hypref.toml": 'encoding = "utf-7"'},
    "too long": {"hyp.txt": "a" * 1_000_001, "ref.txt": "a"},
    "a short source": {"src.txt": text(LINES[1:])},
    "ids": dict.fromkeys(["hyp.txt", "ref.txt"], text(f"{line} (spk_{n})" for n, line in enumerate(LINES))),
    "bad settings": {"hypref.toml": "metrics = 3"},
}


@pytest.mark.parametrize("name", STREAMED | LEFT_TO_THE_ENGINE)
def test_odd_files(streams, name):
    files = (STREAMED | LEFT_TO_THE_ENGINE)[name]
    assert streams(files, "--lines") == (name in STREAMED)
    assert streams(files, "-r", "ref.txt", "--format", "json") == (name in STREAMED)


def test_one_slip_against_two_references(streams, tmp_path):
    assert streams({"hyp.txt": SLIPPED, "other.txt": PLAIN}, *BOTH)
    assert run(tmp_path, "score", "hyp.txt", *BOTH).stderr.count("slipped") == 1


@pytest.mark.parametrize(("start", "stop"), [(0, 300), (0, 1), (1, 40), (150, 299), (299, 300)])
def test_likeness_in_bulk_is_that_of_each_pair(start, stop):
    hypotheses, references = odd_columns(random.Random(2), 300, 1)
    hypotheses[20] = references[22] = "İİİ word " * 100 + "beyond the first characters"
    padded = ["", "", "", *references, "", "", ""]
    by_pairs = np.column_stack([pair_likeness(hypotheses, padded[n : n + 300]) for n in range(7)])
    assert pair_likeness(["Ferries sail, 渡轮开"], ["ferried 渡轮 boats"]) == [200 * 2 // (4 + 3 + 2)]
    first = max(0, start - 3)
    likeness = measure_likeness(hypotheses[start:stop], references[first : stop + 3], start - first)
    np.testing.assert_array_equal(likeness, by_pairs[start:stop])


def test_other_processes_do_the_work(streams, monkeypatch):
    monkeypatch.delattr(jobs.ChunkScorer, "_write")  # in this process, and so not in those that are spawned
    assert streams(TWO, *BOTH, "--jobs", "2", "--lines", "--set", "wer.distance=spelling")


def test_all_cores_join_in_once_it_pays(streams, monkeypatch):
    started = []
    monkeypatch.setattr(jobs, "cores", lambda: 3)
    monkeypatch.setattr(jobs, "_in_processes", lambda worker, left, count: started.append(count) or ())
    assert streams(TWO, "-m", "wer")
    assert started == []
    monkeypatch.setattr(jobs, "_SECONDS_A_JOB", 1e-9)
    assert streams(TWO)
    assert started == [3]


def test_where_processes_cannot_be_had(streams, monkeypatch):
    def refuse(*arguments):
        raise NotImplementedError

    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", refuse)
    assert streams(TWO, "--jobs", "2")


def test_jobs_from_a_real_command(tmp_path):
    write_files(tmp_path, {"hyp.txt": SLIPPED * 60, "ref.txt": PLAIN * 60})
    command = [sys.executable, "-m", "hypref_server", "score", "hyp.txt", "-m", "wer", "--jobs"]
    one, two = (subprocess.run([*command, n], cwd=tmp_path, capture_output=True, check=True) for n in "12")
    assert (one.stdout, one.stderr) == (two.stdout, two.stderr)


def test_a_file_that_changes_meanwhile_is_refused(tmp_path):
    write_files(tmp_path, {"hyp.txt": PLAIN})
    stretch = plain_file.scan(tmp_path / "hyp.txt", None).stretch(50, 60)
    write_files(tmp_path, {"hyp.txt": text(LINES[:55])})
    with pytest.raises(InputError, match="changed while it was being scored"):
        stretch.read()
