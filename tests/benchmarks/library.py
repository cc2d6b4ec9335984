"""`hypref.score` against the reference tools' functions: `python -m tests.benchmarks.library [TEXT...]`.

Each figure is the CPU time of one call in a running process, the least of a few that take turns with the
peer's. Both sides cache what they have tokenised, so each call has a process of its own, in which it has
scored only a few other lines before. Needs a Unix.
"""

import json
import subprocess
import sys
import time
from functools import partial
from itertools import cycle, islice

from tests.benchmarks.terminal import verdict
from tests.support.corpora import DATA, ROOT, read_lines

SEGMENTS = 12_000
RUNS, ENOUGH_SECONDS = 4, 2
TARGETS = {"bleu": 6, "chrf": 20, "wer": 3}
# The folders, their references, and whether a number in front makes each line distinct. Without it, a
# reference comes again with each system, and sacreBLEU tokenises it once.
TEXTS = {
    "distinct": (["wmt22.ja-en", "wmt22.en-de"], "A", True),
    "as-written": (["wmt22.ja-en", "wmt22.en-de"], "A", False),
    "chinese": (["wmt22.en-zh"], "A", True),
    "two-references": (["wmt22.en-de", "wmt23.en-he"], "AB", True),
}


def columns_of(text):
    """The hypotheses, then each reference."""
    folders, letters, numbered = TEXTS[text]
    rows = []
    for folder in (DATA / "mt" / name for name in folders):
        references = [read_lines(next(folder.glob(f"ref.{letter}.*"))) for letter in letters]
        for system in sorted(folder.glob("hyp.*")):
            rows += zip(read_lines(system), *references, strict=True)
    columns = zip(*islice(cycle(rows), SEGMENTS), strict=True)
    return [[f"{at} {line}" if numbered else line for at, line in enumerate(own)] for own in columns]


def ours(metric, text, hypotheses, *references):
    import hypref

    by_segment = references[0] if len(references) == 1 else list(zip(*references, strict=True))
    return hypref.score(hypotheses, by_segment, metric).corpus[metric].score


def theirs(metric, text, hypotheses, *references):
    if metric == "wer":
        import jiwer

        return jiwer.process_words(references[0], hypotheses).wer
    import sacrebleu

    if metric == "chrf":
        return sacrebleu.corpus_chrf(hypotheses, references).score
    return sacrebleu.corpus_bleu(hypotheses, references, tokenize="zh" if text == "chinese" else "13a").score


def time_one_call(side, metric, text):
    score, columns = partial(globals()[side], metric, text), columns_of(text)
    score(*([line[::-1] for line in column[:50]] for column in columns))  # loads what is needed
    started = time.process_time()
    result = score(*columns)
    print(json.dumps([time.process_time() - started, result]))


def compare(metric, text):
    runs = {"ours": [], "theirs": []}
    for _ in range(RUNS):
        for side, own in runs.items():
            if sum(seconds for seconds, _ in own) < ENOUGH_SECONDS:
                command = [sys.executable, "-m", __spec__.name, "--one", side, metric, text]
                own.append(json.loads(subprocess.check_output(command, cwd=ROOT)))
    (seconds, score), (peer_seconds, peer_score) = map(min, runs.values())
    ratio, target = peer_seconds / seconds, TARGETS[metric]
    print(
        f"{text:16}{metric:5}{seconds:6.3f} s  {'jiwer' if metric == 'wer' else 'sacreBLEU':10}"
        f"{peer_seconds:6.3f} s  {ratio:5.1f} times, target {target:<3}{verdict(ratio >= target):7}"
        f"scores {score:.4f} and {peer_score:.4f}"
    )


def main(texts):
    if not DATA.is_dir():
        sys.exit("This needs the evaluation data; point HYPREF_TEST_DATA at its folder.")
    if unknown := set(texts) - TEXTS.keys():
        sys.exit(f"Unknown: {', '.join(sorted(unknown))}. Choose from {', '.join(TEXTS)}.")
    for text in texts or TEXTS:
        for metric in TARGETS:
            # jiwer takes one reference, and a Chinese clause for a word.
            if metric != "wer" or text in ("distinct", "as-written"):
                compare(metric, text)


if __name__ == "__main__":
    time_one_call(*sys.argv[2:]) if sys.argv[1:2] == ["--one"] else main(sys.argv[1:])
