"""`overlong`: a model's refusal or commentary."""

import pytest

from tests.benchmarks.checks import text_findings
from tests.benchmarks.faults import Line
from tests.support.corpora import data_path, read_lines

SOURCE = "The ferry leaves at noon."
NOTE = " Dabei habe ich ein neutrales Wort gewählt, weil der Satz nicht sagt, um welches Schiff es geht."
PARAGRAPH = (
    "The ferry leaves at noon, and those who miss it must wait on the quay until the evening tide comes in."
)


def overlong(hypothesis, references=(), source=None, **keys):
    findings = text_findings(Line(hypothesis, tuple(references), source), keys)
    return [finding.message for finding in findings if finding.code == "overlong"]


@pytest.mark.parametrize(
    ("hypothesis", "reference"),
    [
        ("Die Fähre geht mittags." + NOTE, "Die Fähre legt mittags ab."),
        ("Паром уходит в полдень. Перевод зависит от контекста этой фразы.", "Паром отходит в полдень."),
        (
            "渡轮中午出发。这句话没有上下文，所以我选择了比较中性的说法，如果需要更正式的语气请告诉我。",
            "渡轮中午出发。",
        ),
        ("Die Fähre geht mittags.``` or ```Die Fähre legt um zwölf ab.", "Die Fähre legt mittags ab."),
    ],
)
def test_commentary_is_found_with_a_reference_or_a_source(hypothesis, reference):
    assert len(overlong(hypothesis, [reference])) == len(overlong(hypothesis, source=SOURCE)) == 1
    assert not overlong(reference, source=SOURCE)


def test_a_refusal_need_not_be_long():
    (message,) = overlong("I'm sorry, but I cannot translate this passage.", source=PARAGRAPH)
    assert message.startswith("Reads like a model's refusal")
    assert not overlong(
        "I'm sorry, but I cannot translate this.", source="Leider kann ich das nicht übersetzen."
    )


@pytest.mark.parametrize(
    ("hypothesis", "source"),
    [
        ("Häufig gestellte Fragen und ihre Antworten", "FAQ"),
        ("Afficher la traduction automatique du message", "Show translation"),
        (
            "The ferry to the island leaves at noon, so please be at the quay in good time.",
            "去岛上的渡轮中午出发，请提前到码头。",
        ),
    ],
)
def test_a_label_may_grow_and_a_script_may_be_longer(hypothesis, source):
    assert not overlong(hypothesis, source=source)


def test_one_long_partner_or_a_loop_accounts_for_it():
    long = "Die Fähre geht mittags." + NOTE
    assert not overlong(long, ["Die Fähre geht.", long[:-20]])
    assert not overlong(long, ["Die Fähre geht."], PARAGRAPH)
    assert not overlong("Die Fähre geht " + "immer wieder " * 20, ["Die Fähre geht."])


@pytest.mark.parametrize("with_reference", [True, False])
def test_on_wmt24_it_finds_the_refusals_and_spares_a_sound_system(with_reference):
    folder = data_path("wmt24-checkout/txt")
    sources, references = (
        read_lines(folder / name) for name in ("sources/en-es.txt", "references/en-es.refA.txt")
    )

    def found(system, chosen):
        lines = zip(
            read_lines(folder / f"system-outputs/en-es/{system}.txt"), references, sources, strict=True
        )
        return [bool(overlong(h, [r] * with_reference, s)) for h, r, s in lines if chosen(h, r)]

    refusals = found("Claude-3.5", lambda output, _: output.startswith(("I apologize", "I will not")))
    assert (len(refusals) > 10, all(refusals)) == (True, True)
    longer = found("GPT-4", lambda output, reference: len(output) > 1.2 * len(reference))
    assert (len(longer) > 20, any(longer)) == (True, False)
