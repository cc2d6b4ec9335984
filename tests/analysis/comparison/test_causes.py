from pathlib import Path

from hypref_server.analysis.comparison.comparing import gather_causes
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import open_sides
from hypref_server.files.document import Document
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings
from hypref_server.steps import finish


def evaluate(hypothesis, *references):
    texts = {Path(f"{n}.txt"): "\n".join(lines) + "\n" for n, lines in enumerate([hypothesis, *references])}
    own, *others = texts
    sides = open_sides(
        Pair(own, tuple(others), None, "lines"), Settings(), lambda path: Document(texts[path])
    )
    evaluation = Evaluation(sides, Settings())
    evaluation.work.finish()
    return evaluation


def causes(baseline, system, *references):
    groups = finish(gather_causes(evaluate(baseline, *references), evaluate(system, *references)))
    return {group.key: {cause.label: cause for cause in group.causes} for group in groups}


REFERENCE = [
    "Wir können morgen fahren.",
    "Das Boot ist „voll“.",
    "Sie können, wenn sie können.",
    "Gute Reise!",
]
BASELINE = [*REFERENCE[:3], "Gute Fahrt!"]
SYSTEM = ["Wir kann morgen fahren.", 'Das Boot ist "voll".', "Sie kann, wenn sie kann.", "Gute Reise!"]


def test_words_lost_gained_and_confused():
    found = causes(BASELINE, SYSTEM, REFERENCE)
    assert list(found["lost-words"].values()) == [("“können”", "matched 0 of 3, baseline 3", 3, 0, [2, 0])]
    assert list(found["gained-words"]) == ["“Reise”"]
    assert list(found["stray-words"].values()) == [("“kann”", "stray on 2 lines, baseline 0", 0, 2, [0, 2])]
    assert list(found["confusions"].values()) == [("“können” → “kann”", "3 times, baseline 0", 0, 3, [2, 0])]
    assert list(found["avoided"]) == ["“Reise” → “Fahrt”"]
    assert set(found["punctuation"]) == {"“„”", "““”", '“"”'}


def test_lines_are_won_and_lost_by_their_edits():
    overall = causes(BASELINE, SYSTEM, REFERENCE)["overall"]
    assert overall["Lines lost"].summary == "3 of 4, with 4 more edits"
    assert overall["Lines lost"].segments == [2, 0, 1]
    assert overall["Lines won"].segments == [3]


def test_accuracy_by_frequency():
    bands = causes(BASELINE, SYSTEM, REFERENCE)["frequency"]
    assert bands["seen once"][2:] == (11 / 12, 1.0, [3])
    assert bands["2–4 times"][2:] == (1.0, 0.0, [2, 0])


def test_a_system_that_cuts_long_lines_short():
    reference = [
        "the tide is out",
        " ".join(f"word{letter}{other}" for letter in "abcde" for other in "abcdefghi"),
    ]
    found = causes(reference, [reference[0], reference[1][:69]], reference)
    assert found["length"]["under 10 words"].summary == "1 line, WER 0.0%, BLEU 100.0"
    assert found["length"]["40+ words"][2:] == (0.0, 35 / 45, [1])
    for label in ("Output length", "Brevity penalty"):
        assert found["overall"][label].system < 0.5 < found["overall"][label].baseline
    assert found["overall"]["Under 70% of the length"][2:] == (0, 1, [1])


def test_findings_are_counted_with_the_new_ones_first():
    reference = ["we sail tonight and the others follow by train"] * 3
    moved = "and the others follow by train we sail tonight"
    found = causes([moved, *reference[1:]], [moved, reference[1], moved], reference)["findings"]
    assert list(found.values()) == [("Word order differs", "2 lines, baseline 1", 1, 2, [2, 0])]


def test_rationed_findings_do_not_pass_for_a_tie():
    reference = ["we sail tonight and the others follow by train"] * 120
    moved = ["and the others follow by train we sail tonight"] * 120
    found = causes(moved[:60] + reference[60:], moved, reference)["findings"]
    assert found["Word order differs"].summary == "12 lines, baseline 12 (not all are listed)"


def test_metrics_that_disagree_are_named():
    reference = ["one two three four five six seven eight"]
    found = causes(
        ["one two x four five y seven eight"], ["five six seven eight one two three four"], reference
    )
    summary = found["overall"]["Metrics disagree"].summary
    assert summary.startswith("better by BLEU")
    assert "worse by WER" in summary


def test_a_word_of_any_reference_is_neither_stray_nor_confused():
    found = causes(["the ferry is late"], ["the boat is late"], ["the ferry is late"], ["a boat was delayed"])
    assert list(found["gained-words"]) == ["“boat”"]
    assert not {"stray-words", "confusions"} & set(found)


def test_a_word_lost_as_often_as_gained_is_no_cause():
    reference, without = ["on the quay"] * 41, ["on quay"] * 41
    assert "lost-words" not in causes(reference[:22] + without[22:], without[:22] + reference[22:], reference)


def test_chinese_and_japanese_phrases():
    chinese = ["请点击这里，然后等待。"]
    assert list(causes(chinese, ["请轻按这里，然后等待。"], chinese)["confusions"]) == ["“点击” → “轻按”"]
    japanese = ["フェリーは正午に出発します。"]
    found = causes(japanese, ["Ferryは正午に出航します。"], japanese)
    assert list(found["confusions"]) == ["“フェリー” → “Ferry”", "“出発” → “出航”"]
    assert list(found["length"]) == ["under 20 characters"]


def test_right_to_left_words_are_isolated():
    reference = ["המעבורת יוצאת היום"]
    found = causes(reference, ["הסירה יוצאת היום"], reference)
    assert list(found["confusions"]) == ["“\u2068המעבורת\u2069” → “\u2068הסירה\u2069”"]


def test_a_stray_line_in_the_baseline_does_not_put_the_files_out_of_step():
    assert (
        causes(["Hier ist die Übersetzung:", *BASELINE], SYSTEM, REFERENCE)["confusions"]
        == (causes(BASELINE, SYSTEM, REFERENCE)["confusions"])
    )


def test_edits_between_steps_change_nothing():
    baseline, system = evaluate(BASELINE, REFERENCE), evaluate(SYSTEM, REFERENCE)
    expected = finish(gather_causes(baseline, system))
    steps = gather_causes(baseline, system)
    for evaluation in (baseline, system):
        for side in evaluation.sides:
            evaluation.apply_edit(side.document, side.document.replace("etwas anderes\n"))
        evaluation.work.finish()
    assert finish(steps) == expected


def test_output_that_is_far_too_long_has_its_share_of_the_deficit():
    system = [
        *REFERENCE[:2],
        "Sie kann, wenn sie können.",
        "Gute Reise! Das ist die übliche Wendung für einen Abschied.",
    ]
    cause = causes(REFERENCE, system, REFERENCE)["overall"]["Over 150% of the length"]
    assert (cause.summary, cause.segments) == ("1 line, baseline 0; 8 more edits, 89% of the deficit", [3])


def test_words_lost_are_not_the_commonest_of_the_language():
    reference = [f"der w{n} der x{n} der {'Hafen' if n < 6 else n}" for n in range(60)]
    system = [line.replace("Hafen", "Port").replace("der w", "ein w") for line in reference]
    assert list(causes(reference, system, reference)["lost-words"]) == ["“Hafen”"]
    without = [line.replace("der ", "") for line in reference]
    assert list(causes(reference, without, reference)["lost-words"]) == ["“der”"]


def test_chinese_words_are_lost_as_pairs_of_characters():
    reference = [f"{start}，渡轮。" for start in ("今天", "明早", "现在")]
    system = [line.replace("渡轮", "小船") for line in reference]
    assert list(causes(reference, system, reference)["lost-words"]) == ["“渡轮”"]


def test_a_count_of_lines_has_those_lines_behind_it():
    found = causes(["a b x", "c d", "e f"], ["a b x", "c d x", "e f"], ["a b", "c d", "e f"])
    stray, (band,) = found["stray-words"]["“x”"], found["length"].values()
    assert (stray.summary, stray.segments) == ("stray on 2 lines, baseline 1", [1, 0])
    assert (band.summary[:7], band.segments) == ("3 lines", [1, 0, 2])
