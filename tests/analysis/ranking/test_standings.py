"""The rankings behind the Systems view."""

import json
import os
import time

import pytest

from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.ranking.standings import Standings
from hypref_server.engine.rows import RowMaker
from hypref_server.views.systems.systems_list import systems_list
from tests.support.corpora import write_files, write_finished
from tests.support.terminal import run_json

REFERENCE = [f"the ferry number {n} leaves the old harbour at noon" for n in range(30)]
NO_FLAGS = Inputs("")


def output(wrong):
    return [" ".join(["um"] * wrong + line.split()[wrong:]) for line in REFERENCE]


@pytest.fixture
def look(tmp_path):
    """Updates the standings of `tmp_path`, and returns each test set's rows by name."""
    standings = Standings()
    write_finished(tmp_path, {"ref.txt": REFERENCE, "hyp.a.txt": output(3), "hyp.b.txt": output(1)})

    def look():
        for _ in standings.update([tmp_path], NO_FLAGS):
            systems_list(standings.sets)  # it can be shown at any time
        return {
            each["name"]: {row["name"]: row for row in each["systems"]}
            for each in systems_list(standings.sets)
        }

    look.standings = standings
    return look


def test_scores_and_ranks_are_those_of_rank(tmp_path, look):
    (rows,) = look().values()
    ranked = run_json(tmp_path, "rank", ".")["systems"]
    assert list(rows) == [system["name"] for system in ranked] == ["b", "a"]
    for system in ranked:
        assert rows[system["name"]]["corpus"] == {key: own["score"] for key, own in system["corpus"].items()}
        assert list(rows[system["name"]]["rank"]) == system["corpus"]["chrf"]["rank"]


def test_only_what_has_changed_is_scored_again(tmp_path, look, monkeypatch):
    scored, make = [], RowMaker.make
    monkeypatch.setattr(RowMaker, "make", lambda self, texts: scored.extend(texts) or make(self, texts))

    def rescored(files):
        write_finished(tmp_path, files)
        assert look.standings.is_outdated()
        scored.clear()
        look()
        return len(scored) // len(REFERENCE)

    assert rescored({}) == 2
    assert rescored({"hyp.c.txt": output(2)}) == 1
    assert rescored({"hyp.a.txt": output(3)}) == 0
    assert rescored({"hyp.a.txt": output(4)}) == 1
    assert rescored({"ref.txt": output(1)}) == 3
    assert rescored({"hypref.toml": ['metrics = ["wer"]']}) == 3
    assert look()["ref"]["b"]["corpus"] == {"wer": 0}


def test_a_new_folder_deep_down_is_noticed(tmp_path, look):
    (tmp_path / "runs/long").mkdir(parents=True)
    for folder in (tmp_path, tmp_path / "runs", tmp_path / "runs/long"):
        os.utime(folder, (time.time() - 60,) * 2)
    look()
    write_finished(tmp_path, {"runs/long/de/ref.txt": REFERENCE[:12], "runs/long/de/hyp.txt": output(1)[:12]})
    assert look.standings.is_outdated()
    assert len(look()) == 2


WHOLE = "\n".join(output(2))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (WHOLE[: len(WHOLE) // 2], "unfinished: 16 of 30"),
        (WHOLE[:-30], "unfinished: 29 of 30"),
        ("", "unfinished: 0 of 30"),
        (WHOLE + "\none too many\n", "cannot be scored"),
    ],
    ids=["half", "in-the-last-line", "empty", "too-long"],
)
def test_a_checkpoint_that_does_not_fit_has_no_score(tmp_path, look, text, said):
    before = look()["ref"]
    write_files(tmp_path, {"hyp.c.txt": text})
    os.utime(tmp_path / "hyp.c.txt", (time.time() - 60,) * 2)
    rows = look()["ref"]
    assert (rows["c"]["description"], rows.pop("c")["corpus"]) == (said, None)
    assert rows == before


def test_a_file_that_is_still_growing_waits(tmp_path, look, monkeypatch):
    monkeypatch.setattr("hypref_server.files.disk._COARSEST_CLOCK_NS", 50e9)
    write_files(tmp_path, {"hyp.c.txt": WHOLE})
    assert look()["ref"]["c"]["description"] == "being written…"
    os.utime(tmp_path / "hyp.c.txt", (time.time() - 60,) * 2)
    assert look()["ref"]["c"]["description"].endswith("rank 2")


def test_half_a_file_of_records_does_not_shrink_the_test_set_even_where_ids_may_be_skipped(tmp_path, look):
    def records(wrong):
        pairs = enumerate(zip(output(wrong), REFERENCE[::-1], strict=True))
        return [json.dumps({"id": n, "hypothesis": own, "reference": wanted}) for n, (own, wanted) in pairs]

    files = {
        "dev/one.jsonl": records(1),
        "dev/two.jsonl": records(0)[:20],
        "hypref.toml": ['missing-ids = "skip"'],
    }
    write_finished(tmp_path, files)
    rows = [row for own in look().values() for row in own.values() if "/dev/" in row["uri"]]
    alone = run_json(tmp_path, "score", "dev/one.jsonl")["corpus"]["bleu"]["score"]
    assert (rows[0]["corpus"]["bleu"], rows[1]["description"]) == (alone, "unfinished: 20 of 30")


def test_no_model_is_asked_and_bad_settings_are_told(tmp_path, look):
    write_finished(tmp_path, {"hypref.toml": ['metrics = ["bertscore", "bleu"]']})
    assert list(look()["ref"]["a"]["corpus"]) == ["bleu"]
    write_finished(tmp_path, {"hypref.toml": ['metrics = ["blue"]']})
    assert look() == {}
    assert "blue" in look.standings.problems[0]
