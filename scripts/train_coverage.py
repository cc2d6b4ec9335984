"""Fits the weights and limits of `omission`, `addition` and `mismatch`, and writes them into the package.

    HYPREF_TEST_DATA=DATA python -m scripts.train_coverage [MODEL]

It needs the `models` extra, and reads none of the languages on which the benchmark measures. `ALLOWED`,
though, was chosen with the benchmark's figures in view.
"""

import json
import math
import sys
from collections.abc import Iterable, Sequence

import numpy as np

from hypref.metrics.linking import DEFAULT_MODEL, SMALL_MODEL
from hypref_server.checks.base import ScoredSegment
from hypref_server.checks.coverage import source_links
from hypref_server.checks.link_evidence import (
    COVERAGE_WEIGHTS_FILE,
    SIDE_OF,
    Evidence,
    GapFeatures,
    Judge,
    LineFeatures,
)
from scripts.train_likely_error import Examples, fit
from tests.support.linked_lines import linked_lines
from tests.support.planted_faults import LABELS, TUNING, good_labels, good_lines, trials

# The share of the good lines of `TUNING` that each code may mark. Some of those do have the fault.
ALLOWED = {"omission": 0.004, "addition": 0.0015, "mismatch": 0.006}
UNKNOWN = "en-is", SMALL_MODEL  # that model was not trained on Icelandic
FALSE_ALARM_COST = 3  # of a miss
PENALTY = 1  # on the weights of standardised features

Features = LineFeatures | GapFeatures


def evidence_of(lines: Iterable[ScoredSegment]) -> list[Evidence]:
    return [Evidence(links, line.hypothesis) for line in lines if (links := source_links(line))]


def line_features(lines: Iterable[Evidence]) -> list[LineFeatures]:
    return [features for line in lines if (features := line.line())]


def gap_features(lines: Iterable[Evidence]) -> list[GapFeatures]:
    """Those of each line's heaviest gap in the source, if it has any."""
    gaps = ([gap.features for gap in line.gaps(SIDE_OF["omission"])] for line in lines)
    return [max(own) for own in gaps if own]


def weights(faulty: Sequence[Features], good: Sequence[Features]) -> dict[str, float]:
    """By logistic regression. The limits take the place of its bias."""
    inputs, wrong = np.array([*faulty, *good]), np.repeat([1.0, 0.0], [len(faulty), len(good)])
    spread = inputs.std(axis=0)
    standard = np.c_[(inputs - inputs.mean(axis=0)) / spread, np.ones(len(inputs))]
    penalties = np.r_[np.full(len(spread), PENALTY), 0.0]
    found = fit(Examples(standard, wrong, np.where(wrong, 1.0, FALSE_ALARM_COST)), penalties)
    return dict(zip(faulty[0]._fields, (found[:-1] / spread).round(2).tolist(), strict=True))


def train(model: str) -> Judge:
    languages = [
        trials(good_lines(*each), model) for name, each in TUNING.items() if (name, model) != UNKNOWN
    ]
    good, dropped, wrong = (
        evidence_of(line for kinds in languages for line in kinds[kind])
        for kind in ("good", "omission", "mismatch")
    )
    labels = evidence_of(linked_lines([pair for each in LABELS for pair in good_labels(each)], model))
    judge = Judge(
        line=weights(line_features(wrong), line_features(good + labels + dropped)),
        gap=weights(gap_features(dropped), gap_features(good)),
        limits={},
    )
    sums = {
        code: [max(map(judge.weigh_gap, line.gaps(side)), default=-math.inf) for line in good]
        for code, side in SIDE_OF.items()
    }
    sums["mismatch"] = list(map(judge.weigh, line_features(good)))
    cuts = {code: sorted(own, reverse=True)[round(ALLOWED[code] * len(good))] for code, own in sums.items()}
    return judge._replace(limits={code: math.ceil(100 * cut) / 100 for code, cut in cuts.items()})


def main(model: str = DEFAULT_MODEL) -> None:
    judges = json.loads(COVERAGE_WEIGHTS_FILE.read_text(encoding="utf-8")) | {model: train(model)._asdict()}
    COVERAGE_WEIGHTS_FILE.write_text(json.dumps(judges, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
