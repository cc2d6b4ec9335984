"""Batch BERTScore against the bert-score package: `python -m tests.benchmarks.bertscore [MODEL] [LINES]`.

Both have their model loaded before the clock starts, and hypref starts with no reference encoded.
"""

import sys
import time

import bert_score
import torch

import hypref
from hypref.inference.running import load_runner
from hypref.metrics.bertscore import known_layer
from tests.support.corpora import DATA, read_lines

ROUNDS = 2


def timed(run):
    started = time.process_time(), time.perf_counter()
    result = run()
    return time.process_time() - started[0], time.perf_counter() - started[1], result


def main(model="distilbert/distilbert-base-uncased", lines="200"):
    hypotheses, references = (
        read_lines(DATA / "mt/wmt22.ja-en" / name)[: int(lines)]
        for name in ("hyp.NT5.en.txt", "ref.A.en.txt")
    )
    # Under transformers 5 the package loses RoBERTa's leading space.
    options = {"model": model, "leading-space": False}
    package = bert_score.BERTScorer(model_type=model, num_layers=known_layer(model))

    def ours(hypotheses, references):
        scores = hypref.score(hypotheses, references, "bertscore", bertscore=options)
        return torch.tensor([line.scores["bertscore"].score for line in scores.lines])

    def theirs(hypotheses, references):
        return package.score(hypotheses, references)[2]

    runs = {"hypref": [], "bert-score": []}
    for _ in range(ROUNDS):
        load_runner.cache_clear()
        for name, run in zip(runs, (ours, theirs), strict=True):
            run(["warm"], ["up"])
            runs[name].append(timed(lambda run=run: run(hypotheses, references)))

    print(f"{model}, {len(hypotheses)} lines, {torch.get_num_threads()} threads, best of {ROUNDS}")
    for column, clock in enumerate(["CPU", "wall"]):
        own, other = (min(result[column] for result in results) for results in runs.values())
        print(f"{clock:>4}: hypref {own:.1f} s, bert-score {other:.1f} s: {other / own:.2f} times as fast")
    print(f"largest difference in F: {(runs['hypref'][0][2] - runs['bert-score'][0][2]).abs().max():.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
