"""The library's entry points, `score`, `explain` and `Accumulator`, which take strings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np

from hypref.inference.queries import Query
from hypref.metrics import DEFAULT_METRICS
from hypref.metrics.base import Score, Setup, Statistics
from hypref.options import OPTION_PARSERS, build_options, merge
from hypref.scorer import (
    Explanation,
    Scorer,
    Totals,
    choose_setup,
    in_batches,
    leading_references,
    plain_scores,
)
from hypref.segment import Segment
from hypref.text.excerpts import plural
from hypref.validation import OptionError, is_list, table


@dataclass(frozen=True)
class LineScores:
    """The scores of one segment; `segment` counts from 1."""

    segment: int
    scores: dict[str, Score]


@dataclass(frozen=True)
class Scores:
    """The scores of a corpus and of each of its segments, by metric name."""

    segments: int
    corpus: dict[str, Score]
    lines: list[LineScores] = field(repr=False)
    notices: list[str]

    def __str__(self) -> str:
        """One line for a log, with each corpus score."""
        return ", ".join(score._figure() for score in self.corpus.values())

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, under the keys that `hypref score --format json` uses."""
        lines = [{"segment": line.segment, "scores": plain_scores(line.scores)} for line in self.lines]
        return {
            "segments": self.segments,
            "corpus": plain_scores(self.corpus),
            "lines": lines,
            "notices": list(self.notices),
        }


def score(
    hypotheses: Iterable[str],
    references: Iterable[str | Sequence[str]] | None,
    metrics: str | Sequence[str] | None = DEFAULT_METRICS,
    *,
    peers: Iterable[Sequence[str]] | None = None,
    **options: Any,
) -> Scores:
    """Score a corpus. `references[i]` is the reference, or the list of references, of `hypotheses[i]`.

    `references` may be None if no metric needs any. `peers[i]` lists other systems' outputs for segment i.
    `options` are the keys of `hypref.toml`, such as `lowercase=True` or `bleu={"smooth": "floor"}`.
    """
    texts = _pair_up(hypotheses, references)
    others = _peers(peers, len(texts))
    scorer = _scorer(texts, others, metrics, options, has_references=references is not None)
    return _score_rest(scorer, texts, others, Totals(scorer.width), [])


def _score_rest(
    scorer: Scorer, texts: "_Texts", peers: Sequence[Sequence[str]], totals: Totals, lines: list[LineScores]
) -> Scores:
    """Scores the segments that `lines` does not have yet, and adds them to it and to `totals`."""
    for segments, rows in _scored_batches(scorer, texts, peers, range(len(lines), len(texts))):
        totals.add(rows)
        scores = map(scorer.line_scores, rows.tolist(), segments)
        lines += map(LineScores, count(len(lines) + 1), scores)
    sums = totals.values()
    return Scores(len(texts), scorer.corpus_scores(sums), list(lines), scorer.notices(sums))


def _scored_batches(
    scorer: Scorer, texts: "_Texts", peers: Sequence[Sequence[str]], rest: range
) -> Iterator[tuple[list[Segment], Statistics]]:
    """These segments of a corpus in batches, each with its statistics."""
    resolved = {index: scorer.resolve(*texts[index]) for index in rest}
    attached = _attached(scorer, len(texts))
    answers: dict[Query, str] = {}

    def segment_at(index: int) -> Segment:
        return Segment(*resolved[index], attached[index], peers[index], answers)

    answers |= _ask_models(scorer, map(segment_at, rest))
    scorer.update_corpus(map(segment_at, rest))
    for segments in in_batches(map(segment_at, rest)):
        yield segments, scorer.statistics(segments)


def explain(
    hypothesis: str,
    references: str | Sequence[str] | None,
    metrics: str | Sequence[str] | None = DEFAULT_METRICS,
    *,
    peers: Sequence[str] | None = None,
    **options: Any,
) -> Explanation:
    """Score one segment and keep the reasons: the edits, the matching n-grams, the permutation tree."""
    texts = _pair_up([hypothesis], None if references is None else [references])
    others = _peers(None if peers is None else [peers], 1)
    scorer = _scorer(texts, others, metrics, options, has_references=references is not None)
    (attached,) = _attached(scorer, None)
    segment = Segment(*scorer.resolve(*texts[0]), attached, others[0])
    segment.answers = _ask_models(scorer, [segment])
    return scorer.explain(segment)


class _Scored(NamedTuple):
    """What an accumulator has scored so far, and with which choices."""

    setup: Setup
    totals: Totals
    lines: list[LineScores]


class Accumulator:
    """Takes a corpus in batches, as in a training loop, and gives what `score` would for all of it.

    It keeps the texts, since the tokeniser and some metrics depend on the whole corpus. It can be pickled,
    and those of several processes can be merged. `metrics` and `options` are those of `score`.
    """

    def __init__(self, metrics: str | Sequence[str] | None = DEFAULT_METRICS, **options: Any) -> None:
        parsed = table(OPTION_PARSERS)(
            "", merge(options, {"metrics": DEFAULT_METRICS if metrics is None else metrics})
        )
        self._metrics: tuple[str, ...] = parsed["metrics"]
        self._options = options
        self.reset()

    def reset(self) -> None:
        """Forgets all segments, as for the next epoch."""
        self._texts: _Texts = []
        self._peers: list[tuple[str, ...]] = []
        self._by_segment: dict[str, list[Any]] = {}  # by the option's dotted key
        self._has_references = True
        self._scored: _Scored | None = None

    def add(
        self,
        hypotheses: Iterable[str],
        references: Iterable[str | Sequence[str]] | None,
        *,
        peers: Iterable[Sequence[str]] | None = None,
        **by_segment: Mapping[str, Iterable[Any]],
    ) -> None:
        """Adds a batch. Options that have an item for each segment, such as images, are given here."""
        batch = Accumulator(self._metrics, **self._options)
        batch._texts, batch._has_references = _pair_up(hypotheses, references), references is not None
        batch._peers = _peers(peers, len(batch))
        for name, options in merge(by_segment).items():
            if not isinstance(options, Mapping) or not all(map(is_list, options.values())):
                raise OptionError(
                    f"add() takes only lists with an item for each segment; give {name} to Accumulator()"
                )
            batch._by_segment |= {f"{name}.{key}": list(items) for key, items in options.items()}
        if batch._texts and (not self._texts or references is None or batch._by_segment):
            _attached(batch._scorer(), len(batch))  # a mistake must not wait for the end of the epoch
        self._extend(batch)

    def merge(self, *others: "Accumulator") -> Self:
        """Adds the segments of other accumulators after its own, and returns itself."""
        if not all(isinstance(other, Accumulator) for other in others):
            raise TypeError("merge() takes accumulators; for a list of them, write merge(*others)")
        # One that is still empty may lack the items for each segment, and takes those of the others.
        parts: list[Accumulator] = [self, *others]
        items = merge(*(each._by_segment for each in parts))
        signatures = list(dict.fromkeys(each._signatures(items) for each in parts))
        if len(signatures) > 1:
            raise ValueError(f"accumulators that score differently cannot be merged: {'; '.join(signatures)}")
        for other in others:
            self._extend(other)
        return self

    def compute(self) -> Scores:
        """The scores of all segments so far. A segment is scored again only if later ones bear on it."""
        scorer, scored = self._scorer(), self._scored
        if scored is None or scored.setup != scorer.setup or scorer.needs_corpus:
            scored = _Scored(scorer.setup, Totals(scorer.width), [])
        self._scored = None  # an interruption must not leave it half counted
        scores = _score_rest(scorer, self._texts, self._peers, scored.totals, scored.lines)
        self._scored = scored
        return scores

    def __len__(self) -> int:
        return len(self._texts)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_scored": None}

    def _extend(self, other: "Accumulator") -> None:
        self._texts += other._texts
        self._peers += other._peers
        self._has_references &= other._has_references
        for key, items in other._by_segment.items():
            self._by_segment.setdefault(key, []).extend(items)

    def _scorer(self) -> Scorer:
        options = merge(self._options, self._by_segment)
        return _scorer(self._texts, self._peers, self._metrics, options, self._has_references)

    def _signatures(self, by_segment: Mapping[str, Any]) -> str:
        """The signatures that the options give, whatever the texts."""
        scorer = _scorer([], [], self._metrics, merge(self._options, by_segment), has_references=True)
        return " ".join(sorted(metric.signature for metric in scorer.metrics.values()))


def system_statistics(
    systems: Mapping[str, Iterable[str]],
    references: Iterable[str | Sequence[str]] | None,
    metrics: str | Sequence[str] | None,
    options: dict[str, Any],
) -> tuple[Scorer, list[Statistics]]:
    """A scorer for these references, and a table of its statistics for each of several named systems."""
    references = list(references) if isinstance(references, Iterator) else references
    tables, corpora = [], []
    for name, hypotheses in systems.items():
        try:
            corpora.append(_pair_up(hypotheses, references))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}: {error}") from None
    if len(set(map(len, corpora))) > 1:
        raise ValueError("the systems have different numbers of segments")
    for texts in corpora:
        scorer = _scorer(corpora[0], (), metrics, options, has_references=references is not None)
        if own := [each.key for each in scorer.attachments if each.per_system]:
            raise OptionError(f"{own[0]} belongs to one system, so several cannot be compared by it")
        batches = _scored_batches(scorer, texts, [()] * len(texts), range(len(texts)))
        tables.append(np.vstack([np.empty((0, scorer.width)), *(rows for _, rows in batches)]))
    return scorer, tables


def _ask_models(scorer: Scorer, segments: Iterable[Segment]) -> dict[Query, str]:
    if not scorer.needs_models:
        return {}
    from hypref.inference.running import answer_all

    return answer_all(query for segment in segments for query in scorer.queries(segment))


_Texts = list[tuple[str, tuple[str, ...]]]


def _pair_up(hypotheses: Iterable[str], references: Iterable[str | Sequence[str]] | None) -> _Texts:
    if references is None:
        hypotheses = list(hypotheses) if isinstance(hypotheses, Iterator) else hypotheses
        references = [""] * len(hypotheses) if isinstance(hypotheses, Sized) else []
    if isinstance(hypotheses, str) or isinstance(references, str):
        raise TypeError("score() takes lists with one item for each segment; for one segment use explain()")
    for name, segments in (("hypotheses", hypotheses), ("references", references)):
        _refuse_keyed(name, segments)
        if isinstance(segments, set | frozenset) or not isinstance(segments, Iterable):
            raise TypeError(
                f"{name} must be a list, in the order of the segments, not a {type(segments).__name__}"
            )
    hypotheses, references = list(hypotheses), list(references)
    if len(hypotheses) != len(references):
        raise ValueError(
            f"{plural(len(hypotheses), 'hypothesis segment')} but references for {len(references)}: "
            "references[i] holds the references of segment i (the transpose of sacreBLEU's argument)"
        )
    texts: _Texts = []
    for index, (hypothesis, given) in enumerate(zip(hypotheses, references, strict=True)):
        _refuse_keyed(f"references[{index}]", given)
        own = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else (given,)
        if not own:
            raise ValueError(f"references[{index}] is an empty list; each segment needs a reference")
        for text in (hypothesis, *own):
            if not isinstance(text, str):
                raise TypeError(f"the segment at index {index} holds {text!r}, which is not a string")
        texts.append((hypothesis, own))
    return texts


def _peers(peers: Iterable[Sequence[str]] | None, size: int) -> list[tuple[str, ...]]:
    if peers is None:
        return [()] * size
    _refuse_keyed("peers", peers)
    listed = [(own,) if isinstance(own, str) else tuple(own) for own in peers]
    if isinstance(peers, str) or not all(isinstance(text, str) for own in listed for text in own):
        raise TypeError("peers must hold, for each segment, a list of the other systems' outputs")
    if len(listed) != size:
        raise ValueError(
            f"{plural(size, 'hypothesis segment')} but peers for {len(listed)}: "
            "peers[i] holds the other systems' outputs for segment i"
        )
    return listed


def _refuse_keyed(name: str, value: object) -> None:
    """Refuses a dictionary or a data frame, whose keys would pass for texts."""
    if isinstance(value, Mapping) or hasattr(value, "columns"):
        raise TypeError(
            f"{name} is a {type(value).__name__}, whose keys would be scored; pass a list of its texts"
        )


def _attached(scorer: Scorer, size: int | None) -> list[dict[str, str]]:
    """Each segment's further texts. `size` is None for a lone segment, whose text needs no list."""
    attached: list[dict[str, str]] = [{} for _ in range(1 if size is None else size)]
    for (key, *_), given in scorer.attachments.items():
        texts = (given,) if size is None and isinstance(given, str) else given
        if not isinstance(texts, tuple):
            raise OptionError(
                f"{key} must be a list with a text for each segment; the library reads no files"
            )
        if len(texts) != len(attached):
            raise OptionError(
                f"{key} has {plural(len(texts), 'item')} for {plural(len(attached), 'segment')}"
            )
        for own, text in zip(attached, texts, strict=True):
            own[key] = text
    return attached


def _scorer(
    texts: _Texts,
    peers: Sequence[Sequence[str]],
    metrics: str | Sequence[str] | None,
    options: dict[str, Any],
    has_references: bool,
) -> Scorer:
    names = DEFAULT_METRICS if metrics is None else metrics
    parsed = build_options(table(OPTION_PARSERS)("", merge(options, {"metrics": names})))
    counts = {len(own) for _, own in texts}
    references = "var" if len(counts) > 1 else str(max(counts, default=1))
    needing = [name for name in parsed.metrics if parsed.metric_class(name).needs_reference]
    if needing and not has_references:
        raise TypeError(f"references is None, but {', '.join(needing)} cannot do without")
    sample = leading_references(own if has_references else [hypothesis] for hypothesis, own in texts)
    return Scorer(parsed, choose_setup(parsed, sample, references, max(map(len, peers), default=0)))
