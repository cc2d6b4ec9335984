"""The marks as `hypref check` gives them, and the budget against its plain definition."""

import json
import random
from xml.sax.saxutils import escape

import pytest

from hypref.segment import Segment
from hypref_server.checks.error_spans.budget import MarkBudget
from hypref_server.checks.error_spans.features import shipped_model
from hypref_server.checks.error_spans.ranking import candidates_of
from hypref_server.checks.error_spans.vocabulary import Vocabulary, WordCounts
from hypref_server.files.document import Splice
from tests.support.corpora import data_path, read_lines, write_files, write_lines
from tests.support.terminal import run_json

RIGHT = "The ferry leaves the harbour at dawn."
WRONG = "The ferry leaves the gearbox at dawn."


@pytest.fixture
def marks(tmp_path):
    """Each side is a list of lines. Gives the marks as pairs of the marked text and the finding."""

    def check(hypothesis, references, peers=(), *settings):
        arguments = [part for setting in settings for part in ("--set", setting)]
        files = {"draft.txt": hypothesis}
        for flag, name, sides in (("-r", "gold", references), ("--peer", "rival", peers)):
            for number, lines in enumerate(sides):
                files[f"{name}{number}.txt"] = lines
                arguments += [flag, f"{name}{number}.txt"]
        if not references:
            files["original.txt"] = ["Die Fähre legt im Morgengrauen ab."] * len(hypothesis)
            arguments += ["-s", "original.txt"]
        write_lines(tmp_path, files)
        return marked_in(tmp_path, "draft.txt", *arguments)

    return check


def marked_in(folder, name, *arguments):
    lines, findings = read_lines(folder / name), run_json(folder, "check", name, *arguments)["findings"]
    return [(lines[f["line"] - 1][f["start"] : f["end"]], f) for f in findings if f["code"] == "likely-error"]


def share(amount):
    return f"likely-error.share={amount}"


def texts(found):
    return [text for text, _ in found]


def test_they_are_on_with_peers_and_off_without(marks):
    draft, right = [WRONG, *[RIGHT] * 9], [RIGHT] * 10
    assert texts(marks(draft, [right], [right])) == ["gearbox"]
    assert marks(draft, [right]) == []
    assert texts(marks(draft, [right], [], share(0.02))) == ["gearbox"]
    assert marks(draft, [right], [right], share(0)) == []
    assert marks(draft, [right], [right], "checks.likely-error=off") == []


@pytest.mark.parametrize(
    ("references", "peers", "reason"),
    [
        ([RIGHT], [], "not in the reference"),
        ([RIGHT, RIGHT], [], "not in the references"),
        ([RIGHT], [RIGHT], "in neither the reference nor the other system"),
        ([RIGHT], [RIGHT] * 9, "in neither the reference nor any of 9 other systems"),
        ([RIGHT, ""], [RIGHT, "", " ", RIGHT], "in neither the reference nor any of 2 other systems"),
        ([RIGHT], [RIGHT, RIGHT, WRONG], "not in the reference, and in 1 of 3 other systems"),
        ([""], [RIGHT, RIGHT], "in none of 2 other systems"),
        ([], [RIGHT, RIGHT], "in none of 2 other systems"),
    ],
)
def test_the_reason_counts_those_that_have_a_line(marks, references, peers, reason):
    sides = ([[line, RIGHT] for line in side] for side in (references, peers))
    [(_, finding)] = marks([WRONG, RIGHT], *sides, share(0.1))
    assert finding["message"] == f"“gearbox” is {reason} (confidence {finding['confidence']:.0%})."
    assert 0 < finding["confidence"] < 1


def test_more_witnesses_give_more_confidence(marks):
    [(_, alone)], [(_, backed)] = (marks([WRONG], [[RIGHT]], [[RIGHT]] * n, share(0.2)) for n in (0, 9))
    assert alone["confidence"] < backed["confidence"]


@pytest.mark.parametrize(
    ("frame", "right", "wrong"),
    [
        ("Паром выходит из {} на рассвете.", "гавани", "коробки"),
        ("המעבורת יוצאת {} עם שחר.", "מהנמל", "מהקופסה"),
        ("नौका सुबह {} से निकलती है।", "बंदरगाह", "डिब्बों"),
        ("여객선은 새벽에 {} 떠난다.", "항구를", "변속기를"),
        ("渡轮在黎明时离开{}。", "港口", "齿箱"),
        ("フェリーは夜明けに{}を出る。", "港", "ギアボックス"),
        ("เรือออกจาก{}ตอนเช้า", "ท่า", "กุ้ง"),
        ("😀 The ferry leaves the {} at dawn.", "harbour", "cafe\u0301"),
    ],
)
def test_the_odd_word_is_marked_whole_in_any_script(marks, frame, right, wrong):
    draft, others = [frame.format(wrong), frame.format(right)], [frame.format(right)] * 2
    [(text, _)] = marks(draft, [others], [others], share(1))
    assert wrong in text
    assert len(text) < len(draft[0])


def test_characters_that_form_a_word_elsewhere_are_marked_together(marks):
    reference = ["他明天来", "今天下雨", "今天很冷"]
    assert texts(marks(["他今天来", *reference[1:]], [reference], [], share(0.17))) == ["今天"]


def test_a_word_that_the_reference_file_has_elsewhere_is_less_suspect(marks):
    draft = [WRONG, WRONG.replace("gearbox", "lantern")]
    for known, strange in (("gearbox", "lantern"), ("lantern", "gearbox")):
        assert texts(marks([*draft, known], [[RIGHT, RIGHT, known]], [], share(0.09))) == [strange]


@pytest.mark.parametrize(
    "draft", [RIGHT, RIGHT.upper(), "", "  ", "…", "\u200b", RIGHT.replace("ferry", "ｆｅｒｒｙ")]
)
def test_nothing_is_marked_only_to_fill_the_share(marks, draft):
    assert marks([draft], [[RIGHT]], [[WRONG]], share(1)) == []


def test_a_share_that_is_smaller_than_the_worst_word_marks_nothing(marks):
    assert marks([WRONG], [[RIGHT]], [[RIGHT]]) == []


def test_punctuation_is_marked_only_inside_a_span(marks):
    draft = "The ferry leaves the “gearbox”, lantern at dawn!"
    assert texts(marks([draft], [[RIGHT]], [], share(0.4))) == ["gearbox”, lantern"]


def as_xliff(lines):
    units = "".join(
        f'<trans-unit id="{n}"><source>Die Fähre</source><target>{escape(line)}</target></trans-unit>\n'
        for n, line in enumerate(lines)
    )
    return f'<xliff version="1.2"><file><body>\n{units}</body></file></xliff>\n'


@pytest.mark.parametrize(
    ("ending", "write"),
    [
        ("xlf", as_xliff),
        ("jsonl", lambda lines: "".join(json.dumps({"text": line}) + "\n" for line in lines)),
        ("po", lambda lines: "".join(f'msgid "{n}"\nmsgstr "{line}"\n\n' for n, line in enumerate(lines))),
    ],
)
def test_marks_land_on_the_word_in_other_formats(tmp_path, ending, write):
    right, draft = (write([RIGHT, f"Fähre & Co: {line}"]) for line in (RIGHT, WRONG))
    own, gold, rival = (f"{name}.{ending}" for name in ("hyp", "ref", "rival"))
    write_files(tmp_path, {own: draft, gold: right, rival: right})
    [(text, finding)] = marked_in(tmp_path, own, "-r", gold, "--peer", rival, "--set", share(0.09))
    assert text == "gearbox"
    assert "nor the other system" in finding["message"]


@pytest.mark.parametrize("corpus", ["wmt22.en-de", "wmt22.en-zh"])
def test_real_output_is_marked_up_to_the_share(marks, corpus):
    folder = data_path(f"mt/{corpus}")
    draft, *peers = (read_lines(path)[:150] for path in sorted(folder.glob("hyp.*")))
    reference = read_lines(next(folder.glob("ref.A.*")))[:150]
    marked = sum(map(len, texts(marks(draft, [reference], peers, share(0.05)))))
    assert 0.047 < marked / sum(map(len, draft)) <= 0.05


@pytest.mark.parametrize("length", [255, 256, 65_535, 65_536])
@pytest.mark.parametrize("peers", [1, 300])
def test_a_candidate_keeps_its_place_and_its_evidence_in_a_line_of_any_length(length, peers):
    line = "the harbour zqxj".rjust(length)
    segment = Segment(line, ["the harbour lights"], peers=["the harbour"] * peers)
    worst, next_worst = candidates_of(segment, Vocabulary(), shipped_model()).first(2)
    assert (worst.start, worst.end, worst.own) == (length - 4, length, 0)
    assert next_worst.own == 2 * peers + 1


def plainly_marked(lines, amount):
    queue = sorted(
        (-level, index, turn, cost)
        for index, (_, candidates) in enumerate(lines)
        for turn, (level, cost) in enumerate(candidates.costs() if candidates else ())
    )
    room, marked = int(amount * sum(length for length, _ in lines)), [0] * len(lines)
    for _, index, _, cost in queue:
        room -= cost
        marked[index] += room >= 0
    return marked


@pytest.mark.parametrize("amount", [0.02, 0.3, 1])
def test_the_budget_follows_edits_as_a_fresh_sorting_would(amount):
    rng, words = random.Random(0), [*WRONG.split(), "lantern"]
    drafts = [" ".join(rng.choices(words, k=rng.randrange(9))) for _ in range(12)]  # few, so that many tie
    kinds = [(len(d), candidates_of(Segment(d, [RIGHT]), Vocabulary(), shipped_model())) for d in drafts]
    budget, lines = MarkBudget(0, amount), []
    for _ in range(300):
        start = rng.randint(0, len(lines))
        removed, new = min(rng.randrange(3), len(lines) - start), rng.choices(kinds, k=rng.randrange(4))
        budget.apply_edit(Splice(start, removed, len(new)))
        lines[start : start + removed] = new
        for index, line in enumerate(new, start):
            budget.put(index, *line)
        before = list(map(budget.marked, range(len(lines))))
        changed, expected = set(budget.balance()), plainly_marked(lines, amount)
        assert list(map(budget.marked, range(len(lines)))) == expected
        assert changed >= {index for index, count in enumerate(before) if count != expected[index]}


def test_a_recount_equals_a_fresh_count():
    rng, counts = random.Random(0), WordCounts()
    lines = ["".join(rng.choices(["今", "天", "雨", " ferry ", " dawn "], k=4)) for _ in range(20)]
    for _ in range(50):
        chosen, fresh = rng.choices(lines, k=rng.randrange(6)), WordCounts()
        counts.recount(chosen)
        fresh.recount(chosen)
        assert counts.vocabulary() == fresh.vocabulary()
