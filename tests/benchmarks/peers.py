"""The reference tools as a user's script would call them: `python -m tests.benchmarks.peers TOOL HYP REF`.

Each prints its corpus score on hypref's scale, and imports nothing but its own tool.
"""

import sys


def sacrebleu_bleu(hypotheses, references):
    from sacrebleu import corpus_bleu

    return corpus_bleu(hypotheses, [references]).score


def sacrebleu_chrf(hypotheses, references):
    from sacrebleu import corpus_chrf

    return corpus_chrf(hypotheses, [references]).score


def sacrebleu_ter(hypotheses, references):
    from sacrebleu import corpus_ter

    return corpus_ter(hypotheses, [references]).score


def bleuscore(hypotheses, references):
    from bleuscore import compute

    return 100 * compute([[text] for text in references], hypotheses)["bleu"]


def fastchrf(hypotheses, references):
    """It has no corpus score, so this is the mean of the lines."""
    from fastchrf import pairwise_chrf

    scores = pairwise_chrf([[text] for text in hypotheses], [[text] for text in references])
    return sum(line[0][0] for line in scores) / len(scores)


def jiwer(hypotheses, references):
    from jiwer import process_words

    return process_words(references, hypotheses).wer


def rouge_score(hypotheses, references):
    from rouge_score.rouge_scorer import RougeScorer

    scores = list(map(RougeScorer(["rouge1", "rouge2", "rougeL"]).score, references, hypotheses))
    return sum(line["rouge1"].fmeasure for line in scores) / len(scores)


def nltk(hypotheses, references):
    from nltk.translate.meteor_score import single_meteor_score
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

    from tests.support.overlap_peers import nltk_wordnet

    tokenize, wordnet = Tokenizer13a(), nltk_wordnet()
    scores = [
        single_meteor_score(tokenize(reference).split(), tokenize(hypothesis).split(), wordnet=wordnet)
        for hypothesis, reference in zip(hypotheses, references, strict=True)
    ]
    return sum(scores) / len(scores)


def pycocoevalcap(hypotheses, references):
    """Without its tokeniser, which needs Java."""
    from pycocoevalcap.cider.cider import Cider

    sides = ({index: [text.lower()] for index, text in enumerate(side)} for side in (references, hypotheses))
    return Cider().compute_score(*sides)[0]


def _lines(path):
    with open(path, encoding="utf-8", newline="\n") as file:
        return [line.removesuffix("\n") for line in file]


if __name__ == "__main__":
    tool, *paths = sys.argv[1:]
    print(globals()[tool](*map(_lines, paths)))
