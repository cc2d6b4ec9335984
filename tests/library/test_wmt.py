"""The same numbers as the reference tools, on real shared-task submissions."""

import jiwer
import pytest
from sacrebleu.metrics import BLEU

import hypref
from tests.support.corpora import data_path, read_lines


@pytest.mark.parametrize(
    ("name", "tokenize"),
    [("wmt22.en-de", "13a"), ("wmt22.en-zh", "zh"), ("wmt22.en-ja", "char"), ("wmt22.ja-en", "13a")],
)
def test_published_bleu_and_every_line(name, tokenize):
    folder = data_path(f"mt/{name}")
    rows = [line.split("\t") for line in read_lines(folder / "published-scores.tsv")]
    published = {system: float(score) for system, metric, score in rows if metric == "bleu-all"}
    references = list(zip(*map(read_lines, sorted(folder.glob("ref.*"))), strict=True))
    oracle = BLEU(tokenize=tokenize, effective_order=True)
    words = str.split if tokenize == "13a" else lambda text: oracle.tokenizer(text).split()

    assert len(published) >= 3
    for system, expected in published.items():
        hypotheses = read_lines(next(folder.glob(f"hyp.{system}.*")))
        scores = hypref.score(
            hypotheses, references, ["bleu", "wer"], wer={} if tokenize == "13a" else {"tokenize": tokenize}
        )
        assert scores.corpus["bleu"].score == pytest.approx(expected, abs=1e-9)
        for line, hypothesis, own in zip(scores.lines, hypotheses, references, strict=True):
            assert abs(line.scores["bleu"].score - oracle.sentence_score(hypothesis, own).score) < 1e-9
            outputs = [
                jiwer.process_words(" ".join(words(text)), " ".join(words(hypothesis))) for text in own
            ]
            best = min(outputs, key=lambda out: out.substitutions + out.deletions + out.insertions)
            wer = line.scores["wer"]
            assert wer.score == best.wer
            assert (wer.substitutions, wer.deletions, wer.insertions) == (
                best.substitutions,
                best.deletions,
                best.insertions,
            )


@pytest.mark.parametrize("name", ["wmt23.en-he", "wmt24.en-hi"])
def test_the_international_tokenizer_in_other_scripts(name):
    folder = data_path(f"mt/{name}")
    hypotheses, references = (read_lines(min(folder.glob(pattern))) for pattern in ("hyp.*", "ref.*"))
    score = hypref.score(hypotheses, references, "bleu", tokenize="intl").corpus["bleu"]
    expected = BLEU(tokenize="intl").corpus_score(hypotheses, [references])
    assert (list(score.matches), list(score.totals)) == (expected.counts, expected.totals)
