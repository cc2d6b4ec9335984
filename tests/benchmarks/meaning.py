"""How often `meaning` marks a translation, and how often the MQM raters had found an error on such a line.

python -m tests.benchmarks.meaning [MODEL]
"""

import json
import random
import sys

import hypref
from tests.support.corpora import DATA, read_lines

SAMPLE = 500
ERRORS = {
    "any error": lambda span: True,
    "an accuracy error": lambda span: span["category"].startswith("Accuracy"),
    "a major accuracy error": lambda span: (
        span["category"].startswith("Accuracy") and span["severity"] == "major"
    ),
}


def main(model=None):
    rows = list(map(json.loads, read_lines(DATA / "human" / "mqm-ted21.zh-en.jsonl")))
    rows = random.Random(0).sample(rows, SAMPLE)
    hypotheses, references = ([row[key] for row in rows] for key in ("hyp", "ref"))
    scores = hypref.score(hypotheses, references, "entailment", entailment={"model": model} if model else {})
    print(scores.corpus["entailment"].signature)
    marked = [
        row for row, line in zip(rows, scores.lines, strict=True) if line.scores["entailment"].passed == 0
    ]
    print(f"marked: {len(marked)} of {len(rows)} lines")
    for name, counts in ERRORS.items():
        among, anywhere = (
            sum(any(map(counts, row["spans"] + row["unplaced"])) for row in some) for some in (marked, rows)
        )
        print(
            f"{name}: on {among / len(marked):.0%} of marked lines and {anywhere / len(rows):.0%} of all; "
            f"{among / anywhere:.0%} of such lines are marked"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
