"""One draft has the same findings, whichever process makes its rows."""

import random

import pytest

from hypref_server.analysis import row_jobs
from hypref_server.engine.rows import RowMaker
from tests.support.corpora import write_files
from tests.support.terminal import run_json

TEXT = "the ferry leaves at noon from pier 12 and boat takes 40 minutes to cross %d bay (north) über"
TERMS = '[[term]]\nsource = "ferry"\ntarget = "boat"\n'


def lines(seed):
    rng = random.Random(seed)
    return [" ".join(rng.choices(TEXT.split(), k=rng.randrange(1, 14))) for _ in range(200)]


def plain(*names):
    return {name: "\n".join([*lines(name), "boat " * 3000, ""]) for name in names}


CATALOGUE = 'msgid ""\nmsgstr "Language: de\\n"\n\n' + "".join(
    f'#, c-format\nmsgid "{source} {number}"\nmsgstr "{text}"\n\n'
    for number, (source, text) in enumerate(zip(lines(1), lines(2), strict=True))
)
WITH_PEERS = TERMS + '[[pair]]\nhypothesis = "hyp.txt"\npeers = ["one.txt", "other.txt"]\n'
CASES = {
    "likely-error": plain("hyp.txt", "ref.txt", "src.txt", "one.txt", "other.txt")
    | {"hypref.toml": WITH_PEERS},
    "placeholder": {"de.po": CATALOGUE, "hypref.toml": TERMS},
}


@pytest.fixture
def made_here(monkeypatch):
    """The texts whose rows this process makes, with batches of a few lines."""
    made, make_new = [], RowMaker._make_new
    monkeypatch.setattr(row_jobs, "BATCH_CHARACTERS", 3000)
    monkeypatch.setattr(RowMaker, "_make_new", lambda self, new: made.extend(new) or make_new(self, new))
    return made


@pytest.mark.parametrize("code", CASES)
def test_processes_share_the_rows_and_find_the_same(tmp_path, made_here, code):
    write_files(tmp_path, CASES[code])
    draft = next(iter(CASES[code]))
    shared, own = run_json(tmp_path, "check", draft, "-j", 2), len(made_here)
    assert shared == run_json(tmp_path, "check", draft, "-j", 1)
    assert {finding["code"] for finding in shared["findings"]} >= {code, "term", "number"}
    assert own < len(made_here) - own


def test_without_processes_this_one_does_all(tmp_path, made_here, monkeypatch):
    def refuse(*arguments):
        raise OSError("no semaphores")

    write_files(tmp_path, plain("hyp.txt", "ref.txt"))
    monkeypatch.setattr(row_jobs, "process_pool", refuse)
    assert run_json(tmp_path, "check", "hyp.txt", "-j", 2) == run_json(tmp_path, "check", "hyp.txt", "-j", 1)
