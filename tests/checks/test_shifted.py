import json
import random

import pytest

from hypref_server.checks.slips import far
from hypref_server.checks.slips.search import SlipSearch
from hypref_server.steps import finish
from tests.support.corpora import data_path, read_lines, write_files
from tests.support.sentences import sentences, text
from tests.support.terminal import run, run_json

LINES = sentences(60)
DOWN = [*LINES[:10], "", *LINES[10:30], *LINES[31:]]
ADVICE = "Look for lines that were lost, added or moved there; until then the scores are wrong."


def slips(folder, lines, *references, flags=()):
    names = {f"ref{number}.txt": text(each) for number, each in enumerate(references or [LINES])}
    write_files(folder, {"hyp.txt": text(lines), **names})
    named = [part for name in names for part in ("-r", name)]
    findings = run_json(folder, "check", "hyp.txt", *named, *flags)["findings"]
    return [f"{f['line']} {f['severity']}: {f['message']}" for f in findings if f["code"] == "shifted"]


def settled(search):
    finish(search.update())
    return search.slips


def test_one_error_for_one_slip_however_many_references(tmp_path):
    expected = [
        "11 error: Lines 12 to 31 have slipped down by 1 line: "
        f"line 12 matches line 11 of ref0.txt, and so on. {ADVICE}"
    ]
    assert slips(tmp_path, DOWN) == slips(tmp_path, DOWN, LINES, LINES) == expected


def test_a_slip_that_runs_to_the_end(tmp_path):
    assert slips(tmp_path, [*LINES[:20], *LINES[23:], "", "", "x"]) == [
        "21 error: Lines 21 to 57 have slipped up by 3 lines: "
        f"line 21 matches line 24 of ref0.txt, and so on. {ADVICE}"
    ]


def test_the_reference_that_slipped_is_named(tmp_path):
    (message,) = slips(tmp_path, LINES, LINES, DOWN)
    assert "ref1.txt" in message


def test_a_slip_is_one_slip_across_lines_that_match_nothing(tmp_path):
    assert len(slips(tmp_path, [*DOWN[:16], *["no idea"] * 9, *DOWN[25:]])) == 1


@pytest.mark.parametrize(
    "lines",
    [
        LINES,
        [LINES[7]] * 60,
        sentences(120)[60:],
        [*LINES[:10], *LINES[11:]],
        [LINES[1], LINES[0], *LINES[2:]],
    ],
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
        search.invalidate(index)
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
    search.invalidate(1000)
    assert list(search.update()) == []  # it is settled without a pause
    assert own.reads < 20


ORDERS = {
    "shuffled": lambda lines: random.Random(1).sample(lines, len(lines)),
    "reversed": lambda lines: lines[::-1],
    "by length": lambda lines: sorted(lines, key=lambda line: (len(line), line[::-1])),
    "shards": lambda lines: (
        [line for n in (0, 2, 1, 3) for line in lines[n * len(lines) // 4 :][: len(lines) // 4]]
        + lines[len(lines) // 4 * 4 :]
    ),
    "dealt to two workers": lambda lines: lines[::2] + lines[1::2],
}


@pytest.mark.parametrize("by", [4, 9, 25])
def test_a_slip_of_any_distance(tmp_path, by):
    assert slips(tmp_path, [*LINES[:20], *LINES[20 + by :], *[""] * by]) == [
        f"21 error: Lines 21 to {60 - by} have slipped up by {by} lines: "
        f"line 21 matches line {21 + by} of ref0.txt, and so on. {ADVICE}"
    ]
    (down,) = slips(tmp_path, [*["a line of the log"] * by, *LINES[:-by]])
    assert f"Lines {by + 1} to 60 have slipped down by {by} lines: line {by + 1} matches line 1 " in down


@pytest.mark.parametrize("order", ORDERS)
def test_another_order_is_one_error_and_a_notice_of_score(tmp_path, order):
    (found,) = slips(tmp_path, ORDERS[order](LINES))
    message = found.partition(": ")[2]
    assert "are in another order than the reference" in message
    arguments = "score", "hyp.txt", "-r", "ref0.txt"
    assert message in run_json(tmp_path, *arguments)["notices"]
    assert message in run(tmp_path, *arguments).stderr
    piped = run(tmp_path, "score", "-", "-r", "ref0.txt", stdin=text(ORDERS[order](LINES)))
    assert message in piped.stderr


def test_a_shard_that_was_joined_twice(tmp_path):
    (found,) = slips(tmp_path, [*LINES[:20], *LINES[:20], *LINES[40:]])
    assert "Lines 21 to 40 have slipped down by 20 lines: line 21 matches line 1 " in found


@pytest.mark.parametrize("most_lookups", [8000, 100])
def test_a_long_second_copy_is_found_also_in_a_sample(monkeypatch, most_lookups):
    monkeypatch.setattr(far, "_MOST_LOOKUPS", most_lookups)
    lines = sentences(2000)
    (slip,) = settled(SlipSearch([*lines[:1000], *lines[100:900], *lines[1800:]], lines, 2000))
    assert (slip.first, slip.last, slip.offset) == (1000, 1799, -900)


def test_a_short_second_copy_is_found_amid_nonsense():
    lines = sentences(3000)
    nonsense = [f"qq{number} zz{number}" for number in range(2000)]
    own = [*lines[:1000], *nonsense[:1000], *lines[100:120], *nonsense[1020:]]
    (slip,) = settled(SlipSearch(own, lines, 3000))
    assert (slip.first, slip.last, slip.offset) == (2000, 2019, -1900)


def test_lines_without_a_word_are_no_slip():
    assert settled(SlipSearch(["." * n for n in range(1, 61)], LINES, 60)) == []


def test_the_message_on_another_order(tmp_path):
    assert slips(tmp_path, [*LINES[:10], *LINES[30:50], *LINES[10:30], *LINES[50:]]) == [
        "11 error: Lines 11 to 50 are in another order than the reference: "
        "line 11 matches line 31 of ref0.txt, and line 31 matches line 11. "
        "Put the output back in the order of its input; until then the scores are wrong."
    ]


def test_texts_under_the_wrong_ids_and_ids_in_another_order(tmp_path):
    def found(records):
        for name, own in {"hyp.jsonl": records, "ref.jsonl": enumerate(LINES)}.items():
            lines = (json.dumps({"id": f"u{n}", name[:3]: line.replace(" ", "\n", 1)}) for n, line in own)
            write_files(tmp_path, {name: text(lines)})
        findings = run_json(tmp_path, "check", "hyp.jsonl", "-r", "ref.jsonl")["findings"]
        return [finding["message"] for finding in findings if finding["code"] == "shifted"]

    assert found(list(enumerate(LINES))[::-1]) == []
    (message,) = found(list(enumerate(LINES[::-1]))[::-1])
    assert "line 1 matches line 1 of ref.jsonl" in message
    assert "Give each text its own id" in message


def test_a_column_that_was_sorted_by_itself(tmp_path):
    write_files(tmp_path, {"run.tsv": text(["hyp\tref", *map("{}\t{}".format, LINES[::-1], LINES)])})
    assert any(
        "Lines 2 to 61 are in another order" in each
        for each in run_json(tmp_path, "score", "run.tsv")["notices"]
    )


def test_a_long_file_is_sampled_and_its_slip_still_has_exact_ends(monkeypatch):
    monkeypatch.setattr(far, "_MOST_LOOKUPS", 50)
    lines = sentences(1000)
    (slip,) = settled(SlipSearch([*lines[:333], *lines[383:900], *[""] * 50, *lines[900:]], lines, 1000))
    assert (slip.first, slip.last, slip.offset) == (333, 849, 50)


def test_wrong_lines_of_monotonous_text_are_right_elsewhere_by_chance():
    rng, digits = random.Random(1), "zero one two three four five six seven eight nine".split()  # noqa: SIM905
    spoken = [rng.choices(digits, k=rng.randint(1, 7)) for _ in range(3000)]
    heard = [" ".join(word if rng.random() < 0.7 else rng.choice(digits) for word in line) for line in spoken]
    assert settled(SlipSearch(heard, list(map(" ".join, spoken)), 3000)) == []


def test_far_slips_follow_edits():
    rng = random.Random(2)
    own = list(LINES)
    search, seen = SlipSearch(own, LINES, 60), set()
    for _ in range(150):
        start, by = rng.randrange(60), rng.choice([0, 0, 0, 7, 31, None])
        for index in range(start, min(60, start + rng.choice([1, 1, 9]))):
            own[index] = rng.choice(LINES) if by is None else LINES[(index + by) % 60]
            search.invalidate(index)
        for _ in range(rng.randrange(6)):  # the next edit may come in the middle of a search
            next(search.update(), None)
        if rng.random() < 0.5:
            assert settled(search) == settled(SlipSearch(own, LINES, 60))
            seen |= {bool(slip.examples) for slip in search.slips}
    assert seen == {False, True}


@pytest.mark.parametrize(
    "corpus", ["wmt22.en-de", "wmt22.en-zh", "wmt22.en-ja", "wmt22.ja-en", "wmt23.en-he", "wmt24.en-hi"]
)
def test_real_outputs_raise_no_alarm_until_they_are_out_of_order(corpus):
    folder = data_path(f"mt/{corpus}")
    reference = read_lines(next(folder.glob("ref.A.*")))
    for path in folder.glob("hyp.*"):
        lines = read_lines(path)
        assert settled(SlipSearch(lines, reference, len(lines))) == []
        # Two of the submissions are noise, in any order.
        for order in () if "AIST" in path.name or "empty" in path.name else ORDERS.values():
            assert [
                bool(slip.examples) for slip in settled(SlipSearch(order(lines), reference, len(lines)))
            ] == [True]
