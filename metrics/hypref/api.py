"""The library's entry points for one system, `score` and `explain`, which take strings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from hypref.arguments import ask_models, attached_texts, listed_peers, pair_up, scored_batches, scorer_of
from hypref.garbage import collecting_rarely
from hypref.metrics import DEFAULT_METRICS
from hypref.metrics.base import Score
from hypref.scorer import Explanation, Totals, plain_scores
from hypref.segment import Segment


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
    with collecting_rarely():
        texts = pair_up(hypotheses, references)
        others = listed_peers(peers, len(texts))
        scorer = scorer_of(texts, others, metrics, options, has_references=references is not None)
        totals, lines = Totals(scorer.width), list[LineScores]()
        for segments, rows in scored_batches(scorer, texts, others):
            totals.add(rows)
            lines += map(LineScores, count(len(lines) + 1), scorer.batch_line_scores(rows, segments))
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
    texts = pair_up([hypothesis], None if references is None else [references])
    others = listed_peers(None if peers is None else [peers], 1)
    scorer = scorer_of(texts, others, metrics, options, has_references=references is not None)
    (attached,) = attached_texts(scorer, None)
    segment = Segment(*scorer.resolve(*texts[0]), attached, others[0])
    segment.answers = ask_models(scorer, [segment])
    return scorer.explain(segment)
