"""chrF, TER and CER against the reference tools, on lines of real systems' output in five scripts."""

import jiwer
import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

import hypref
from tests.support.corpora import data_path, read_lines

SETS = ["wmt22.en-de", "wmt22.en-zh", "wmt22.en-ja", "wmt23.en-he", "wmt24.en-hi"]


def sample(name, step):
    folder = data_path(f"mt/{name}")
    references = list(zip(*map(read_lines, sorted(folder.glob("ref.*"))), strict=True))
    return read_lines(min(folder.glob("hyp.*")))[5::step], references[5::step]


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize(
    ("metric", "options", "oracle", "step"),
    [
        ("chrf", {}, CHRF(), 20),
        ("chrf++", {"tokenize": "none"}, CHRF(word_order=2), 20),
        ("ter", {"tokenize": "none"}, TER(), 150),
        ("ter", {"normalized": True, "asian_support": True}, TER(normalized=True, asian_support=True), 300),
    ],
)
def test_lines_equal_sacrebleu(name, metric, options, oracle, step):
    hypotheses, references = sample(name, step)
    lines = hypref.score(hypotheses, references, metric, **{metric: options}).lines
    expected = [oracle.sentence_score(*texts).score for texts in zip(hypotheses, references, strict=True)]
    assert [line.scores[metric].score for line in lines] == pytest.approx(expected, abs=1e-9)


def test_ter_counts_the_pairs_tokens_in_chinese():
    hypotheses, references = sample("wmt22.en-zh", 300)
    split = BLEU(tokenize="zh").tokenizer
    expected = TER().corpus_score(
        list(map(split, hypotheses)), [list(map(split, side)) for side in zip(*references, strict=True)]
    )
    assert hypref.score(hypotheses, references, "ter").corpus["ter"].score == pytest.approx(expected.score)


@pytest.mark.parametrize("name", SETS)
def test_cer_equals_jiwer(name):
    hypotheses, references = sample(name, 10)
    first = [own[0] for own in references]
    options = {"whitespace": True} if name.endswith(("zh", "ja")) else {}
    assert hypref.score(hypotheses, first, "cer", cer=options).corpus["cer"].score == jiwer.cer(
        first, hypotheses
    )


@pytest.mark.parametrize("name", ["wmt22.en-de", "wmt22.ja-en"])
def test_published_chrf(name):
    folder = data_path(f"mt/{name}")
    rows = [line.split("\t") for line in read_lines(folder / "published-scores.tsv")]
    system, _, published = next(row for row in rows if row[1] == "chrf-all")
    references = zip(*map(read_lines, sorted(folder.glob("ref.*"))), strict=True)
    scores = hypref.score(read_lines(next(folder.glob(f"hyp.{system}.*"))), references, "chrf")
    assert scores.corpus["chrf"].score == pytest.approx(float(published), abs=1e-9)
