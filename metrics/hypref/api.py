"""The library's entry points, `score` and `explain`, which take strings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from hypref.inference.queries import Query
from hypref.metrics import DEFAULT_METRICS
from hypref.metrics.base import Score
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
from hypref.validation import OptionError, table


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
    texts = [(hypothesis, scorer.resolve(hypothesis, own)) for hypothesis, own in texts]
    attached = _attached(scorer, len(texts))
    answers: dict[Query, str] = {}

    def segment_at(index: int) -> Segment:
        return Segment(*texts[index], attached[index], others[index], answers)

    answers |= _ask_models(scorer, map(segment_at, range(len(texts))))
    scorer.update_corpus(map(segment_at, range(len(texts))))
    totals = Totals(scorer.width)
    lines: list[LineScores] = []
    for segments in in_batches(map(segment_at, range(len(texts)))):
        rows = scorer.statistics(segments)
        totals.add(rows)
        scores = map(scorer.line_scores, rows.tolist(), segments)
        lines += map(LineScores, count(len(lines) + 1), scores)
    sums = totals.values()
    return Scores(len(texts), scorer.corpus_scores(sums), lines, scorer.notices(sums))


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
    segment = Segment(hypothesis, scorer.resolve(*texts[0]), attached, others[0])
    segment.answers = _ask_models(scorer, [segment])
    return scorer.explain(segment)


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
