"""The trained metric: its scale, what peers may do to it, and its reasons."""

import json
import random
import unicodedata

import pytest

import hypref
from hypref.metrics.learned.features import (
    PENALTIES,
    REWARDS,
    WEIGHTS_FILE,
    LinearModel,
    on_scale,
    shipped_model,
)
from hypref_server.analysis.correlation.judgements import JudgedOutput, Judgements
from hypref_server.engine.rows import Texts
from scripts import train_learned
from tests.library.metrics.test_every_metric import said_of_words
from tests.support.corpora import data_path, write_files
from tests.support.odd_text import odd_line
from tests.support.terminal import run, run_json

REFERENCE = "The ferry leaves the harbour at noon."
DRAFT = "The boat leaves the port at noon."
PEERS = [
    "The boat leaves the port at midday.",
    "The boat departs from the port at noon.",
    "At noon the boat leaves the port.",
    "The ship leaves the port at noon.",
]


def learned(hypothesis, references=REFERENCE, peers=None, **options):
    return hypref.explain(hypothesis, references, "learned", peers=peers, **options).scores["learned"].score


def said(hypothesis, references=REFERENCE, peers=None):
    return str(hypref.explain(hypothesis, references, "learned", peers=peers))


@pytest.mark.parametrize("text", [REFERENCE, "a", "?", "渡轮中午开。", "😀 😀", "e.g. this. and that", ""])
@pytest.mark.parametrize("peers", [None, PEERS, [REFERENCE]])
def test_a_copy_of_the_reference_has_1(text, peers):
    assert learned(text, text, peers) == 1


def test_an_empty_side_has_0():
    assert learned("", peers=["", *PEERS]) == learned(" \t") == learned(DRAFT, "", PEERS) == 0
    assert said("").endswith("the line is empty")
    assert said(DRAFT, "").endswith("the reference is empty")


@pytest.mark.parametrize(
    "texts",
    [
        (REFERENCE, "The ferry leaves the port at noon.", "A boat goes at noon.", "Whisk 2 eggs"),
        ("渡轮中午离开港口。", "渡轮中午离开码头。", "船在中午出发。", "请打两个鸡蛋"),
        ("フェリーは正午に港を出ます。", "フェリーは正午に港を出る。", "船は正午に行く。", "卵二個"),
        ("नौका दोपहर को बंदरगाह से निकलती है।", "नौका दोपहर में बंदरगाह से निकलती है।", "नाव दोपहर में जाती है।", "अंडे"),
        (
            "Паром уходит из гавани в полдень.",
            "Паром уходит из порта в полдень.",
            "Судно идёт в полдень.",
            "Яйца",
        ),
        ("เรือออกจากท่าตอนเที่ยง", "เรือออกจากท่าเวลาเที่ยง", "เรือไปกลางวัน", "ไข่"),
    ],
    ids=["en", "zh", "ja", "hi", "ru", "th"],
)
def test_worse_translations_score_lower_in_any_script(texts):
    reference, *drafts = texts
    close, loose, unrelated = (learned(draft, reference) for draft in drafts)
    assert 1 > close > loose > unrelated >= 0
    assert close > 0.6
    assert unrelated < 0.1


def test_odd_lines_stay_on_the_scale_and_their_effects_add_up():
    rng, added = random.Random(8), 0
    for _ in range(150):
        hypothesis, reference = odd_line(rng), odd_line(rng)
        peers = [rng.choice([hypothesis, reference, odd_line(rng)]) for _ in range(rng.randint(1, 15))]
        why = hypref.explain(hypothesis, reference, "learned", peers=peers)
        score, reasons = why.scores["learned"].score, why.details["learned"]
        assert 0 <= learned(hypothesis, reference) <= score <= 1
        assert learned(hypothesis, reference, peers[::-1]) == score
        if reasons.effects:
            total = reasons.base + sum(each.effect for each in reasons.effects)
            without = total - sum(each.from_peers for each in reasons.effects)
            assert on_scale(total) == pytest.approx(score)
            assert on_scale(without) == pytest.approx(learned(hypothesis, reference))
            added += 1
    assert added > 50


def test_peers_vouch_for_their_own_wording():
    other = "The raft leaves the dock at noon."
    assert learned(DRAFT, peers=PEERS) - learned(DRAFT) > learned(other, peers=PEERS) - learned(other) + 0.05
    assert learned(DRAFT) < learned(DRAFT, peers=PEERS[:1]) < learned(DRAFT, peers=PEERS)


def test_blank_and_unrelated_peers_count_for_nothing():
    assert learned(DRAFT, peers=["", " "]) == learned(DRAFT, peers=["请打两个鸡蛋"]) == learned(DRAFT)
    assert learned(DRAFT, peers=["", *PEERS, "\t"]) == learned(DRAFT, peers=PEERS)


@pytest.mark.parametrize("copies", [1, 3, 15])
def test_copies_of_the_hypothesis_cannot_overrule_the_reference(copies):
    wrong = "Whisk two eggs with the sugar."
    assert learned(wrong, peers=[wrong] * copies) < learned(DRAFT, peers=[wrong] * copies)
    assert learned(DRAFT) < learned(DRAFT, peers=[DRAFT] * copies) < 0.9


def test_the_best_reference_counts():
    references = ["Whisk two eggs.", "", REFERENCE]
    why = hypref.explain(DRAFT, references, "learned", peers=PEERS)
    assert (why.scores["learned"].score, why.details["learned"].reference) == (learned(DRAFT, peers=PEERS), 2)


def test_settings_for_case_apply_and_normal_forms_do_not_matter():
    assert learned(REFERENCE.upper()) < learned(REFERENCE.upper(), lowercase=True) == 1
    assert learned(unicodedata.normalize("NFD", "Die Fähre fährt."), "Die Fähre fährt.") == 1


def test_a_very_long_line_scores_much_as_its_parts():
    rng = random.Random(2)
    words = ["".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(6000)]
    draft = [word if index % 5 else word[::-1] for index, word in enumerate(words)]
    whole, start = (learned(" ".join(draft[:end]), " ".join(words[:end])) for end in (None, 100))
    assert whole == pytest.approx(start, abs=0.1)
    assert learned("noon " * 5000) < 0.01


@pytest.mark.parametrize(
    ("hypothesis", "cause"),
    [
        (DRAFT, "wording not in the reference (“boat”)"),
        ("The ferry", "being too short"),
        (f"{REFERENCE[:-1]}, as I am glad to be able to tell you today.", "being too long"),
        ("harbour noon The leaves at ferry the.", "another word order"),
        ("the ferry leaves the harbour at noon.", "a sentence that starts in lower case"),
        ("The ferry leaves the harbour. At noon.", "another number of sentences"),
        ("The Fähre leaves the harbour at noon.", "looks untranslated (“Fähre”)"),
    ],
)
def test_the_hover_names_what_lowered_the_score(hypothesis, cause):
    assert cause in said(hypothesis).partition("lowered by ")[2]


def test_the_hover_names_what_raised_it():
    raised = said(DRAFT, peers=["", *PEERS]).partition("lowered")[0]
    assert "shared characters" in raised
    assert "agreement with 4 peers" in raised
    assert "lowered" not in said(REFERENCE)


def test_a_line_that_shares_nothing_has_neither_merit_nor_word_order():
    assert said("Yes", "No").split(" · ")[1:] == [
        f"lowered by wording not in the reference (“Yes”) −{shipped_model().base:.2f}",
        "levels off near 0",
        "misses “No”",
    ]


@pytest.mark.parametrize(
    ("hypothesis", "reference"),
    [
        ("The U.S. ferry takes 3.5 hours... or so.", "The American ferry takes three hours or so."),
        ("Müller takes the ferry.", "Muller is on the ferry."),
        ("Die Fähre legt früh ab.", "Das Schiff legt am Morgen ab."),
    ],
)
def test_initials_names_and_other_languages_are_no_slips(hypothesis, reference):
    effects = hypref.explain(hypothesis, reference, "learned").details["learned"].effects
    assert [each.value for each in effects if each.feature in ("slips", "sentence-count")] == [0, 0]


def test_what_is_said_of_a_word():
    kept, changed = said_of_words("learned", DRAFT, [REFERENCE], [DRAFT.index("leaves"), DRAFT.index("boat")])
    assert (kept, changed[:31]) == ("raises it: in the reference", "lowers it: not in the reference")
    words = hypref.explain(DRAFT, REFERENCE, "learned", peers=PEERS).details["learned"].hypothesis_words
    assert [(word.token.text, word.peers) for word in words if not word.shared] == [("boat", 3), ("port", 4)]


def test_the_terminal_gives_the_same_and_signs_the_weights_and_peers(tmp_path):
    write_files(tmp_path, {"hyp.txt": DRAFT, "ref.txt": REFERENCE, "a.txt": PEERS[0], "b.txt": PEERS[1]})
    arguments = ("hyp.txt", "-r", "ref.txt", "--peer", "a.txt", "--peer", "b.txt", "-m", "learned")
    score = run_json(tmp_path, "score", *arguments)["corpus"]["learned"]
    assert score["score"] == pytest.approx(learned(DRAFT, peers=PEERS[:2]))
    assert f"|weights:{shipped_model().fingerprint}|peers:2|" in score["signature"]
    assert "agreement with 2 peers" in " ".join(
        run(tmp_path, "explain", *arguments, "--line", 1).stdout.split()
    )


def test_the_weights_have_their_signs_and_their_credit():
    content = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    weights = content["weights"]
    assert [name for name, weight in weights.items() if weight > 0] == list(REWARDS)
    assert [name for name, weight in weights.items() if weight < 0] == list(PENALTIES)
    assert content["credit"] == train_learned.CREDIT
    assert LinearModel.scaled(weights | {"words": 0.5}).fingerprint != shipped_model().fingerprint


def test_training_finds_what_the_judges_care_about_and_keeps_the_signs():
    rng = random.Random(1)
    rows = [{name: rng.random() for name in train_learned.NAMES} for _ in range(600)]
    scores = [row["words"] - row["too-short"] + row["slips"] for row in rows]
    texts = Texts("", (), None)
    outputs = [JudgedOutput(str(n % 6), n // 6, texts, [score]) for n, score in enumerate(scores)]
    judged = train_learned.JudgedSet(Judgements(outputs), dict.fromkeys(train_learned.TRAINED_WITH, rows))
    weights = train_learned.train([judged]).weights
    assert (max(weights, key=weights.get), min(weights, key=weights.get)) == ("words", "too-short")
    assert weights["slips"] == 0


def test_the_shipped_weights_still_fit_the_features(tmp_path):
    path = data_path("human/esa-wmt24.en-hi.jsonl")
    found = run_json(tmp_path, "correlate", path, "-m", "chrf,learned", "--resamples", 40)["metrics"]
    assert found["learned"]["segment_tau"]["value"] > found["chrf"]["segment_tau"]["value"] + 0.035
