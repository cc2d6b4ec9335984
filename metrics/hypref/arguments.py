"""From the arguments of the library's entry points to a scorer and its statistics, or to a clear error."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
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
    texts: Texts = []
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
    resolved = [scorer.resolve(*own) for own in texts]
    attached = attached_texts(scorer, len(texts))
    answers: dict[Query, str] = {}

    def segments() -> Iterator[Segment]:
        return (Segment(*own, attached[at], peers[at], answers) for at, own in enumerate(resolved))

    answers |= ask_models(scorer, segments())
    scorer.update_corpus(segments())
    for batch in in_batches(segments()):
        yield batch, scorer.statistics(batch)


def ask_models(scorer: Scorer, segments: Iterable[Segment]) -> dict[Query, str]:
    if not scorer.needs_models:
        return {}
    from hypref.inference.running import answer_all

    return answer_all(query for segment in segments for query in scorer.queries(segment))
