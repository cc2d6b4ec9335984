"""trn, STM and CTM are scored as sclite scores them."""

import random
import re
import subprocess

import pytest

from tests.support.corpora import data_path
from tests.support.programs import require
from tests.support.terminal import run_json

WORDS = ("boat", "sail", "wind", "tide", "rope", "mast", "deck")
AS_SCLITE = ("--set", "wer.distance=sclite", "-m", "wer")


def sclite(folder, reference, hypothesis, *flags):
    """The substitutions, deletions, insertions and reference length of each utterance, by its id."""
    files = "-r", reference, reference[-3:], "-h", hypothesis, hypothesis[-3:]
    command = [require("sctk"), "sclite", *files, *flags, "-o", "pra", "stdout"]
    report = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout
    found = re.findall(r"id: \((\S+)\)\n(?:.*\n)*?Scores: \(.*\) (\d+) (\d+) (\d+) (\d+)", report)
    return {id: (int(s), int(d), int(i), int(c) + int(s) + int(d)) for id, c, s, d, i in found}


def counts(wer):
    return wer["substitutions"], wer["deletions"], wer["insertions"], wer["reference_length"]


def cost(counts):
    return 4 * counts[0] + 3 * (counts[1] + counts[2])


def utterance(rng, marks):
    def item():
        word, mark = rng.choice(WORDS), rng.choice(marks) if rng.random() < 0.25 else ""
        if mark == "{":
            choices = [" ".join(rng.choices(WORDS, k=rng.randint(1, 2))) for _ in range(rng.randint(2, 3))]
            return "{ " + " / ".join([*choices, *["@"] * ("@" in marks and rng.random() < 0.5)]) + " }"
        return {"": word, "(": f"({word})", "@": "@"}[mark]

    return " ".join(item() for _ in range(rng.randint(0, 9)))


def scored_trn(folder, marks, *flags):
    """Our counts and sclite's for each of some random utterances."""
    rng = random.Random(marks)
    for name in ("hyp.trn", "ref.trn"):
        lines = (f"{utterance(rng, marks)} (ann_{number})\n" for number in range(400))
        (folder / name).write_text("".join(lines), encoding="utf-8")
    theirs = sclite(folder, "ref.trn", "hyp.trn", "-i", "spu_id", *["-D"] * bool(flags))
    lines = run_json(folder, "score", "hyp.trn", "--lines", *AS_SCLITE, *flags)["lines"]
    assert len(lines) == len(theirs) == 400
    return [(counts(line["scores"]["wer"]), theirs[line["id"]]) for line in lines]


@pytest.mark.parametrize("marks", ["{", "{("])
def test_random_trn_with_alternatives_on_both_sides_has_sclites_counts(tmp_path, marks):
    ours, theirs = zip(*scored_trn(tmp_path, marks), strict=True)
    assert ours == theirs


def test_with_empty_words_only_ties_go_otherwise(tmp_path):
    pairs = scored_trn(tmp_path, "{@")
    assert all(cost(ours) == cost(theirs) for ours, theirs in pairs)
    assert sum(ours != theirs for ours, theirs in pairs) <= len(pairs) / 50


def test_optional_words_are_those_of_sclite_with_its_flag(tmp_path):
    pairs = scored_trn(tmp_path, "(", "--set", "optional-words=true")
    assert all(sum(ours[:3]) - sum(theirs[:3]) in (-1, 0, 1) for ours, theirs in pairs)
    assert sum(ours != theirs for ours, theirs in pairs) <= len(pairs) / 50


def random_recordings(rng):
    """An STM and a CTM. Times are on a coarse grid, so that many a word's middle is a segment's end."""
    segments, words = [], []
    for recording in ("call1 A", "call1 B", "call2 A", "talk 1"):
        time = 0
        for _ in range(25):
            start = time + rng.choice([0, 0, 0, 7, -2 if time else 0])
            time = start + rng.randint(3, 30)
            text = "IGNORE_TIME_SEGMENT_IN_SCORING" if rng.random() < 0.15 else utterance(rng, "{")
            segments.append(f"{recording} speaker{len(segments)} {start / 10} {time / 10} <O> {text}\n")
        start = 0
        while (start := start + rng.randint(1, 5)) < time + 20:
            lines = [f"{recording} {start / 10} {rng.randint(1, 9) / 10} {word.upper()}\n" for word in WORDS]
            said = rng.choices(lines, k=2)
            marks = [f"{recording} * * <ALT{part}>\n" for part in ("_BEGIN", "", "_END")]
            words += [marks[0], said[0], marks[1], said[1], marks[2]] if rng.random() < 0.05 else said[:1]
    return segments, words


@pytest.mark.parametrize("seed", range(3))
def test_random_ctm_against_stm_has_sclites_counts_in_each_segment(tmp_path, seed):
    for name, lines in zip(("ref.stm", "hyp.ctm"), random_recordings(random.Random(seed)), strict=True):
        (tmp_path / name).write_text("".join(lines), encoding="utf-8")
    theirs = {id.partition("-")[0]: each for id, each in sclite(tmp_path, "ref.stm", "hyp.ctm").items()}
    groups = run_json(tmp_path, "score", "hyp.ctm", "--by", "speaker")["groups"]
    assert {name: counts(group["corpus"]["wer"]) for name, group in groups.items()} == theirs
    assert len(theirs) > 70


def test_nists_own_example_has_its_published_counts_by_speaker():
    folder = data_path("asr/sclite")
    report = (folder / "lvc.published-counts.txt").read_text("utf-8")
    rows = re.findall(r"\| (\d+-[ab]) +\| +\d+ +(\d+) \| +\d+ +(\d+) +(\d+) +(\d+)", report)
    result = run_json(folder, "score", "lvc.hyp.ctm", "--by", "speaker")
    assert counts(result["corpus"]["wer"]) == (540, 226, 171, 1779)
    assert {name: counts(group["corpus"]["wer"]) for name, group in result["groups"].items()} == {
        speaker: (*map(int, errors), int(words)) for speaker, words, *errors in rows
    }
