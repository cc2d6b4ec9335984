"""Fits the weights and limits of `omission`, `addition` and `mismatch`, and writes them into the package.

    HYPREF_TEST_DATA=DATA python -m scripts.train_coverage [MODEL]

It needs the `models` extra. It also prints the words' weights, by which the gaps are proposed. If those of
the default model differ from `alignment.gaps.WORD_WEIGHTS`, put them there and run it again.
"""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hypref.alignment.gaps import LinkedWord, WordFeatures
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
from tests.support.planted_faults import LABELS, TUNING, clause_to_drop, good_labels, trials

# The share of the good lines of `TUNING` that each code may mark. Some of those do have the fault.
ALLOWED = {"omission": 0.006, "addition": 0.001, "mismatch": 0.0025}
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


def regress(examples: Examples) -> list[float]:
    """The weights of a logistic regression, and lastly its bias."""
    mean, spread = examples.inputs.mean(axis=0), examples.inputs.std(axis=0)
    standard = np.c_[(examples.inputs - mean) / spread, np.ones(len(examples.inputs))]
    found = fit(examples._replace(inputs=standard), np.r_[np.full(len(spread), PENALTY), 0.0])
    slopes = found[:-1] / spread
    return [round(float(each), 2) for each in (*slopes, found[-1] - slopes @ mean)]


def weights(faulty: Sequence[Features], good: Sequence[Features]) -> dict[str, float]:
    """Each feature's. The limits take the place of the bias."""
    wrong = np.repeat([1.0, 0.0], [len(faulty), len(good)])
    found = regress(Examples(np.array([*faulty, *good]), wrong, np.where(wrong, 1.0, FALSE_ALARM_COST)))
    return dict(zip(faulty[0]._fields, found[:-1], strict=True))


def labelled_words(good: ScoredSegment, shortened: ScoredSegment) -> Iterator[tuple[LinkedWord, bool]]:
    """The source's words in both lines, and whether each is dropped: as the nearest linked word is."""
    links, (start, end) = source_links(good), clause_to_drop(good.segment.hypothesis)
    if links and links.links:
        in_clause = {j: start <= links.hypothesis_tokens[i].start < end for i, j in links.links}
        for line, evidence in zip((good, shortened), evidence_of((good, shortened)), strict=True):
            for word in evidence.prose[SIDE_OF["omission"]]:
                _, nearest = min((abs(token - word.token), token) for token in in_clause)
                yield word, line is shortened and in_clause[nearest]


def word_weights(good: Iterable[ScoredSegment], dropped: Iterable[ScoredSegment]) -> WordFeatures:
    pairs = zip((line for line in good if clause_to_drop(line.segment.hypothesis)), dropped, strict=True)
    words, labels = zip(*(each for pair in pairs for each in labelled_words(*pair)), strict=True)
    features, letters = [word.features[:-1] for word in words], [word.letters for word in words]
    return WordFeatures(*regress(Examples(np.array(features), np.array(labels, float), np.array(letters))))


def train(model: str) -> Judge:
    languages = [trials(pairs(), model) for name, pairs in TUNING.items() if (name, model) != UNKNOWN]
    lines = [
        [line for kinds in languages for line in kinds[kind]] for kind in ("good", "omission", "mismatch")
    ]
    sys.stdout.write(f"{word_weights(*lines[:2])}\n")
    good, dropped, wrong = map(evidence_of, lines)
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
