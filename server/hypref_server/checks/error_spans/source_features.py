"""What speaks against each word of a line by its links to the source, and how much."""

import json
import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import cache
from operator import mul
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hypref.text.words import MARKABLE_WORDS, is_word, latin_length
from hypref_server.checks.error_spans.features import LogisticModel, moving_mean
from hypref_server.checks.reading.text import TokenizedText

if TYPE_CHECKING:
    from hypref.metrics.coverage import SourceLinks

SOURCE_WEIGHTS_FILE = Path(__file__).with_name("source_weights.json")

_USUAL_LIKENESS, _SPREAD = 0.75, 0.3  # of cosines, so that the features share a scale
_LONG_WORD = 12
_SMOOTHING = 2  # so many usual words are added to a line, lest a short one seem wholly wrong


class SourceFeatures(NamedTuple):
    """The features of a line against its source. Each has a value for each of its `MARKABLE_WORDS`."""

    unlike: Sequence[float]  # how far the word is from its nearest in the source
    unlinked: Sequence[float]
    unlike_nearby: Sequence[float]
    line_unlike: Sequence[float]
    word_length: Sequence[float]
    bias: Sequence[float]


class SourceEvidence(NamedTuple):
    """What the links say of each of a line's `MARKABLE_WORDS`."""

    log_odds: Sequence[float]  # that a judge marks it, if nothing else is known
    shifts: Sequence[float]  # what to add to the log-odds from references and peers
    linked: Sequence[bool]
    is_prose: Sequence[bool]  # no punctuation, and no code


def source_features_of(text: str, links: "SourceLinks") -> SourceFeatures:
    tokens, linked, matches = links.hypothesis_tokens, links.linked(0), links.meaning.matches[0]
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    spans = MARKABLE_WORDS.spans(text)
    parts = [range(bisect_right(ends, start), bisect_left(starts, end)) for start, end in spans]
    unlike = [
        (_USUAL_LIKENESS - sum(matches[at].likeness for at in own) / len(own)) / _SPREAD if own else 0.0
        for own in parts
    ]
    return SourceFeatures(
        unlike=unlike,
        unlinked=[float(linked.isdisjoint(own)) for own in parts],
        unlike_nearby=moving_mean(unlike),
        line_unlike=[sum(unlike) / (len(spans) + _SMOOTHING)] * len(spans),
        word_length=[min(math.log(latin_length(text[a:b]), _LONG_WORD), 1.0) for a, b in spans],
        bias=[1.0] * len(spans),
    )


class SourceModel:
    """From a word's links to the odds that a judge marks it: alone, and beside references or peers."""

    def __init__(self, alone: Mapping[str, float], beside: Mapping[str, float]) -> None:
        self._models = [LogisticModel(weights, SourceFeatures._fields) for weights in (alone, beside)]

    def evidence(self, hypothesis: TokenizedText, links: "SourceLinks") -> SourceEvidence:
        features, prose = source_features_of(hypothesis.text, links), hypothesis.prose.text
        log_odds, shifts = (model.log_odds(features) for model in self._models)
        is_prose = [is_word(prose[start:end]) for start, end in MARKABLE_WORDS.spans(hypothesis.text)]
        linked = [not each for each in features.unlinked]
        return SourceEvidence(log_odds, list(map(mul, shifts, is_prose)), linked, is_prose)


@cache
def shipped_source_model() -> SourceModel:
    shipped = json.loads(SOURCE_WEIGHTS_FILE.read_text(encoding="utf-8"))
    return SourceModel(shipped["alone"], shipped["beside"])
