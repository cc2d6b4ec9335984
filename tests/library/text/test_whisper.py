import subprocess
import sys

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st
from whisper_normalizer import __version__
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

import hypref
from hypref.text.rules import TokenRules
from tests.support.corpora import data_path

ENGLISH = EnglishTextNormalizer()
WRITTEN = "forty two hundred and a half one 1 40 3.5 1,000 $ dollars percent % point minus - . , won't I'm"
ODD = "Mr. colour um [noise] (a laugh) <unk> [ ) 's café ﬁne ½ हिंदी 北京 …"
PIECES = [*WRITTEN.split(), *ODD.split(), *[" "] * 30]


def origins(text, name="whisper-english", tokenize="none"):
    tokens = TokenRules(tokenize, normalize=(name,)).placed_tokens(text)
    return [(token.text, text[token.start : token.end]) for token in tokens]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_the_words_are_the_packages_and_stand_in_order_within_the_text(text):
    for name, normalizer in (
        ("english", ENGLISH),
        ("multilingual", BasicTextNormalizer(preserve_marks=True)),
    ):
        tokens = TokenRules("none", normalize=(f"whisper-{name}",)).placed_tokens(text)
        assert [token.text for token in tokens] == normalizer(text).split()
        assert all(0 <= token.start < token.end <= len(text) for token in tokens)
        assert [token.start for token in tokens] == sorted(token.start for token in tokens)


def test_each_word_lands_on_what_was_written():
    assert origins("Um, Mr. Grey won't pay forty [cough] for twenty five colours, or ten dollars.") == [
        ("mister", "Mr"),
        ("gray", "Grey"),
        ("will", "won't"),
        ("not", "won't"),
        ("pay", "pay"),
        ("40", "forty"),
        ("for", "for"),
        ("25", "twenty five"),
        ("colors", "colours"),
        ("or", "or"),
        ("$10", "ten dollars"),
    ]
    assert origins("A listen-only call, up 5%.")[1:] == [
        *[(word, word) for word in ("listen", "only", "call", "up", "5%")]
    ]


def test_the_multilingual_one_keeps_vowel_signs_and_the_places_of_characters():
    assert origins("नमस्ते, दुनिया!", "whisper-multilingual") == [("नमस्ते",) * 2, ("दुनिया",) * 2]
    assert origins("你好，世界。", "whisper-multilingual", "zh") == [(each, each) for each in "你好世界"]


def test_the_signature_names_the_packages_version():
    wer = hypref.score(["40 trees"], ["Forty trees."], "wer", normalize="whisper-english").corpus["wer"]
    assert wer.errors == 0
    assert f"norm:whisper-english-{__version__}|" in wer.signature


def test_a_number_that_the_package_fails_on_stays_as_it_is():
    assert [word for word, _ in origins(f"Forty {'7' * 5000} Trees")] == ["40", "7" * 5000, "trees"]


@pytest.mark.parametrize("system", ["amazon", "google"])
def test_an_earnings_call_equals_jiwer_after_the_normaliser(system):
    folder = data_path("asr/earnings21-4387332")
    hypothesis, reference = (
        (folder / name).read_text("utf-8").strip() for name in (f"hyp.{system}.txt", "ref.txt")
    )
    theirs = jiwer.process_words(ENGLISH(reference), ENGLISH(hypothesis))
    ours = hypref.score([hypothesis], [reference], "wer", normalize="whisper-english").corpus["wer"]
    assert (ours.score, ours.substitutions, ours.deletions) == (
        theirs.wer,
        theirs.substitutions,
        theirs.deletions,
    )


def test_the_package_is_compiled_without_a_warning(tmp_path):
    program = "from hypref.text import whisper; print(whisper.normalized(whisper.ENGLISH, 'Forty.'))"
    uncompiled = "-X", f"pycache_prefix={tmp_path}"
    done = subprocess.run(
        [sys.executable, *uncompiled, "-W", "always", "-c", program], capture_output=True, encoding="utf-8"
    )
    assert done.stdout == "40\n"
    assert "whisper_normalizer" not in done.stderr
