import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from hypref.text.rewrites import NORMALIZERS
from hypref.text.rules import TokenRules
from hypref.text.tokenizers import TOKENIZERS
from hypref.text.words import choose_tokenizer

PIECES = [
    *"aB7 .,-'\"&;<>()$€%…—“。，的カก😀İΣ²½٣\t\n\u00a0\u3000\u2028\u200b",
    *[
        "&amp;",
        "&quot;",
        "&lt;",
        "&gt;",
        "<skipped>",
        "1,000.5",
        "e\u0301",
        "ﬁ",
        "@@ ",
        "▁",
        " ##",
        "ㄱㅏ",
        "\U00020000",
    ],
]
odd_text = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@pytest.mark.parametrize("name", sorted(TOKENIZERS.keys() - {"mixed"}))
@given(text=odd_text)
def test_tokens_equal_sacrebleus(name, text):
    assert TokenRules(name).tokens(text) == BLEU(tokenize=name).tokenizer(text.rstrip()).split()


@pytest.mark.parametrize("name", ["13a", "intl", "zh"])
def test_every_character_is_split_as_sacrebleu_does(name):
    text = " ".join(
        f"a{chr(code)}1" for code in [*range(32, 0x3400), *range(0x4D00, 0x4E10), *range(0x9F00, 0xA010)]
    )
    text += " ".join(f"a{chr(code)}1" for code in [*range(0xF8F0, 0x10010), 0x20000, 0x2F800])
    assert TokenRules(name).tokens(text) == BLEU(tokenize=name).tokenizer(text).split()


@given(
    odd_text, st.sampled_from(list(TOKENIZERS)), st.booleans(), st.sets(st.sampled_from(list(NORMALIZERS)))
)
def test_placed_tokens_are_the_tokens_and_lie_in_order_in_the_text(text, name, lowercase, normalize):
    rules = TokenRules(name, lowercase, tuple(step for step in NORMALIZERS if step in normalize))
    placed = rules.placed_tokens(text)
    assert [token.text for token in placed] == rules.tokens(text)
    assert all(0 <= token.start < token.end <= len(text) for token in placed)
    assert [token.start for token in placed] == sorted(token.start for token in placed)


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        (
            TokenRules("13a"),
            "R&amp;D, 3-4",
            {"R": "R", "&": "&amp;", "D": "D", ",": ",", "3": "3", "-": "-", "4": "4"},
        ),
        (TokenRules("none", lowercase=True), "İz Top", {"i\u0307z": "İz", "top": "Top"}),
        (TokenRules("none", normalize=("nfc",)), "Tu\u0308r zu", {"Tür": "Tu\u0308r", "zu": "zu"}),
        (TokenRules("none", normalize=("nfkc",)), "ﬁne ２", {"fine": "ﬁne", "2": "２"}),
        (
            TokenRules("none", normalize=("subwords",)),
            "fer@@ ry play ##ing",
            {"ferry": "fer@@ ry", "playing": "play ##ing"},
        ),
        (TokenRules("none", normalize=("subwords",)), "▁fer ry ▁go", {"ferry": "fer ry", "go": "go"}),
        (TokenRules("none", normalize=("punctuation",)), "“it's” किताब।", {"its": "it's", "किताब": "किताब"}),
    ],
)
def test_tokens_point_at_the_text_they_came_from(rules, text, expected):
    assert {token.text: text[token.start : token.end] for token in rules.placed_tokens(text)} == expected


@given(odd_text)
def test_normal_forms_are_unicodes(text):
    for form in ("nfc", "nfkc"):
        assert (
            TokenRules("none", normalize=(form,)).tokens(text)
            == unicodedata.normalize(form.upper(), text).split()
        )


@pytest.mark.parametrize(
    ("references", "expected"),
    [
        (["The ferry is late."], "13a"),
        (["渡轮晚点了。"], "zh"),
        (["新款 Pixel Watch Pro 今天发布了"], "zh"),
        (["連絡船は遅れています。"], "char"),
        (["เรือข้ามฟากมาช้า"], "char"),
        (["배가 늦게 도착했다"], "13a"),
        (["नाव देर से आई"], "13a"),
        (["The sign said 港 and nothing else."], "13a"),
        (["", "12"], "13a"),
        (["ok"] * 1000 + ["渡轮晚点了"] * 5000, "13a"),
    ],
)
def test_auto_follows_the_script(references, expected):
    assert choose_tokenizer(references) == expected
