"""BLEU on the pieces of a SentencePiece model, which is trained here."""

import hashlib
import random
import shutil

import pytest
import sentencepiece
from sacrebleu.metrics import BLEU
from sacrebleu.tokenizers import tokenizer_spm

import hypref
from tests.support.corpora import write_files, write_lines
from tests.support.terminal import run_json

WORDS = [
    "the",
    "ferry",
    "Ferries",
    "leave",
    "leaves",
    "harbour",
    "at",
    "noon,",
    "größer",
    "ﬁve",
    "２",
    "渡轮",
    "出发。",
    "&amp;",
    "don't",
]


def lines(seed, count, words=WORDS):
    rng = random.Random(seed)
    return [" ".join(rng.choices(words, k=rng.randint(0, 12))) for _ in range(count)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("sacrebleu") / "models" / "flores200sacrebleuspm"
    path.parent.mkdir()
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines(0, 300)),
            model_writer=file,
            model_type="bpe",
            vocab_size=50,
            num_threads=1,
            minloglevel=2,
        )
    return path


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("count", [3, 60])  # line by line, and in the kernel
def test_it_equals_sacrebleu_with_the_same_model(model, monkeypatch, lowercase, count):
    monkeypatch.setattr(tokenizer_spm, "SACREBLEU_DIR", str(model.parents[1]))
    words = [*WORDS, "😀", "\t", "", "Ωμέγα", "\u00a0", "\u200b"]
    hypotheses, references = lines(1, count, words), lines(2, count, words)
    expected = BLEU(tokenize="flores200", lowercase=lowercase).corpus_score(hypotheses, [references])
    score = hypref.score(hypotheses, references, "bleu", lowercase=lowercase, bleu={"model": model}).corpus[
        "bleu"
    ]
    assert (list(score.matches), list(score.totals)) == (expected.counts, expected.totals)
    assert score.score == pytest.approx(expected.score)
    assert f"|tok:spm[{hashlib.sha256(model.read_bytes()).hexdigest()[:12]}]|" in score.signature


def test_pieces_keep_their_places(model):
    text = "ﬁve  Ferries leave"
    tokens = [
        match.token for match in hypref.explain(text, "a", "bleu", bleu={"model": model}).details["bleu"]
    ]
    assert "".join(token.text for token in tokens) == "▁five▁Ferries▁leave"
    assert all(
        text[each.start : each.end].strip() == each.text.strip("▁") for each in tokens if each.start > 4
    )


def test_a_path_in_the_settings_is_relative_to_them(model, tmp_path):
    write_lines(tmp_path, {"run/hyp.txt": lines(1, 5), "run/ref.txt": lines(2, 5)})
    write_files(tmp_path, {"run/hypref.toml": "bleu.model = 'pieces.model'"})
    shutil.copy(model, tmp_path / "run" / "pieces.model")
    expected = hypref.score(lines(1, 5), lines(2, 5), "bleu", bleu={"model": model}).to_dict()
    assert run_json(tmp_path, "score", "run/hyp.txt", "-m", "bleu")["corpus"] == expected["corpus"]


@pytest.mark.parametrize(("content", "said"), [(None, "cannot read"), (b"", "is no"), (b"words", "is no")])
def test_what_is_no_model_is_refused(tmp_path, content, said):
    write_files(tmp_path, {} if content is None else {"a.model": content})
    with pytest.raises(hypref.OptionError, match=said):
        hypref.score(["a"], ["a"], "bleu", bleu={"model": tmp_path / "a.model"})
    with pytest.raises(hypref.OptionError, match=r"with bleu\.model"):
        hypref.score(["a"], ["a"], "bleu", tokenize="flores200")
