import random

import pytest

from hypref_server.findings.slips import SlipSearch
from tests.support.corpora import write_files
from tests.support.sentences import sentences, text
from tests.support.terminal import run, run_json

LINES = sentences(60)
DOWN = [*LINES[:10], "", *LINES[10:30], *LINES[31:]]


def slips(folder, lines, *references, flags=()):
    names = {f"ref{number}.txt": text(each) for number, each in enumerate(references or [LINES])}
    write_files(folder, {"hyp.txt": text(lines), **names})
    named = [part for name in names for part in ("-r", name)]
    findings = run_json(folder, "check", "hyp.txt", *named, *flags)["findings"]
    return [f"{f['line']} {f['severity']}: {f['message']}" for f in findings if f["code"] == "shifted"]


def settled(search):
    while not search.settled:
        search.step()
    return search.slips


def test_one_error_for_one_slip_however_many_references(tmp_path):
    expected = [
        "11 error: Lines 12 to 31 have slipped down by 1 line: "
        "line 12 matches line 11 of ref0.txt, and so on."
    ]
    assert slips(tmp_path, DOWN) == slips(tmp_path, DOWN, LINES, LINES) == expected


def test_a_slip_that_runs_to_the_end(tmp_path):
    assert slips(tmp_path, [*LINES[:20], *LINES[23:], "", "", "x"]) == [
        "21 error: Lines 21 to 57 have slipped up by 3 lines: line 21 matches line 24 of ref0.txt, and so on."
    ]


def test_the_reference_that_slipped_is_named(tmp_path):
    (message,) = slips(tmp_path, LINES, LINES, DOWN)
    assert "ref1.txt" in message


def test_a_slip_is_one_slip_across_lines_that_match_nothing(tmp_path):
    assert len(slips(tmp_path, [*DOWN[:16], *["no idea"] * 9, *DOWN[25:]])) == 1


@pytest.mark.parametrize(
    "lines",
    [LINES, [LINES[7]] * 60, LINES[::-1], [*LINES[:10], *LINES[11:]], [LINES[1], LINES[0], *LINES[2:]]],
    ids=["clean", "repetitive", "bad", "a line short", "two lines swapped"],
)
def test_what_is_no_slip(tmp_path, lines):
    assert slips(tmp_path, lines) == []


def test_it_can_be_turned_off_and_score_only_gives_a_notice(tmp_path):
    assert slips(tmp_path, DOWN, flags=["--set", "checks.shifted=off"]) == []
    result = run(tmp_path, "score", "hyp.txt", "-r", "ref0.txt")
    assert (result.exit_code, "have slipped down" in result.stderr) == (0, True)


def test_edits_leave_the_result_of_a_fresh_search():
    rng = random.Random(1)
    own, reference = list(DOWN), list(LINES)
    search, seen = SlipSearch(own, reference, 60), set()
    for _ in range(300):
        side, index = rng.choice([own, own, reference]), rng.randrange(60)
        words = (
            LINES[max(0, index - rng.choice([index // 20 % 2] * 5 + [2]))].split()
            if side is own
            else LINES[index].split()
        )
        side[index] = " ".join(rng.sample(words, rng.choice([0, 1, 2, 9, 9, 9])))
        search.forget(index)
        if rng.random() < 0.6:
            assert settled(search) == settled(SlipSearch(own, reference, 60))
            seen.add(tuple(search.slips))
    assert len(seen) > 5


def test_a_keystroke_reads_only_the_lines_around_it():
    class Counting(list):
        reads = 0

        def __getitem__(self, index):
            self.reads += 1
            return super().__getitem__(index)

    own = Counting(sentences(2000))
    search = SlipSearch(own, sentences(2000), 2000)
    settled(search)
    own[1000], own.reads = f"{own[1000]} x", 0
    search.forget(1000)
    search.step()
    assert search.settled
    assert own.reads < 20
