"""From the arguments of the library's entry points to a scorer and its statistics, or to a clear error."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import count, starmap
from typing import Any

from hypref.inference.queries import Query
from hypref.metrics import DEFAULT_METRICS
from hypref.metrics.base import Statistics
from hypref.options import OPTION_PARSERS, build_options, merge
from hypref.scorer import Scorer, choose_setup, in_batches, leading_references
from hypref.segment import Segment
from hypref.text.excerpts import plural
from hypref.validation import OptionError, table

Texts = list[tuple[str, tuple[str, ...]]]  # each segment's hypothesis and references

_PLAIN_LISTS = (list, tuple)


def pair_up(hypotheses: Iterable[str], references: Iterable[str | Sequence[str]] | None) -> Texts:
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
    texts = list(zip(hypotheses, map(_own_references, count(), references), strict=True))
    for index, (hypothesis, own) in enumerate(texts):
        for text in (hypothesis, *own):
            if not isinstance(text, str):
                raise TypeError(f"the segment at index {index} holds {text!r}, which is not a string")
    return texts


def _own_references(index: int, given: str | Sequence[str]) -> tuple[str, ...]:
    if isinstance(given, str):
        return (given,)
    if not isinstance(given, _PLAIN_LISTS):
        _refuse_keyed(f"references[{index}]", given)
        if isinstance(given, bytes) or not isinstance(given, Iterable):
            return (given,)
    if not (own := tuple(given)):
        raise ValueError(f"references[{index}] is an empty list; each segment needs a reference")
    return own


def listed_peers(peers: Iterable[Sequence[str]] | None, size: int) -> list[tuple[str, ...]]:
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


def attached_texts(scorer: Scorer, size: int | None) -> list[dict[str, str]]:
    """Each segment's further texts. `size` is None for a lone segment, whose text needs no list."""
    attached: list[dict[str, str]] = [{} for _ in range(1 if size is None else size)]
    for name, metric in scorer.metrics.items():
        if metric.needs_source and attached:
            raise OptionError(f'{name} needs the source: add {name}={{"source": sources}}')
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


def scorer_of(
    texts: Texts,
    peers: Sequence[Sequence[str]],
    metrics: str | Sequence[str] | None,
    options: dict[str, Any],
    has_references: bool,
) -> Scorer:
    """A scorer with these metrics and options, whose tokeniser and language suit these texts."""
    names = DEFAULT_METRICS if metrics is None else metrics
    parsed = build_options(table(OPTION_PARSERS)("", merge(options, {"metrics": names})))
    counts = {len(own) for _, own in texts}
    references = "var" if len(counts) > 1 else str(max(counts, default=1))
    needing = [name for name in parsed.metrics if name not in parsed.without_reference()]
    if needing and not has_references:
        raise TypeError(f"references is None, but {', '.join(needing)} cannot do without")
    sample = leading_references(own if has_references else [hypothesis] for hypothesis, own in texts)
    return Scorer(parsed, choose_setup(parsed, sample, references, max(map(len, peers), default=0)))


def scored_batches(
    scorer: Scorer, texts: Texts, peers: Sequence[Sequence[str]]
) -> Iterator[tuple[list[Segment], Statistics]]:
    """The segments of a corpus in batches, each with its statistics."""
    resolved = list(starmap(scorer.resolve, texts)) if scorer.setup.alternatives else texts
    attached = attached_texts(scorer, len(texts))
    answers: dict[Query, str] = {}

    def segments() -> Iterator[Segment]:
        for (hypothesis, references), further, others in zip(resolved, attached, peers, strict=True):
            yield Segment(hypothesis, references, further, others, answers)

    answers |= ask_models(scorer, segments())
    scorer.update_corpus(segments())
    for batch in in_batches(segments()):
        yield batch, scorer.statistics(batch)


def ask_models(scorer: Scorer, segments: Iterable[Segment]) -> dict[Query, str]:
    if not scorer.needs_models:
        return {}
    from hypref.inference.running import answer_all

    return answer_all(query for segment in segments for query in scorer.queries(segment))
