"""`Accumulator`: a corpus that comes in batches, as in a training loop, and perhaps in several processes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple, Self

from hypref.api import Scores
from hypref.arguments import Texts, attached_texts, listed_peers, pair_up, scored_batches, scorer_of
from hypref.metrics import DEFAULT_METRICS
from hypref.metrics.base import Setup
from hypref.options import OPTION_PARSERS, merge
from hypref.scorer import Scorer, Totals
from hypref.text.words import SAMPLE_SEGMENTS
from hypref.validation import OptionError, is_list, table


class _Sums(NamedTuple):
    """The statistics of some segments, whose texts are no longer needed, and how they were scored."""

    setup: Setup
    totals: Totals
    segments: int

    def join(self, other: "_Sums") -> "_Sums":
        references = self.setup.references if self.setup.references == other.setup.references else "var"
        setup = replace(self.setup, references=references, peers=max(self.setup.peers, other.setup.peers))
        return _Sums(setup, self.totals + other.totals, self.segments + other.segments)


class Accumulator:
    """Takes a corpus in batches, and gives the corpus scores that `score` would for all of it.

    It keeps only sums, once it has seen the 1,000 segments that choose the tokeniser, unless a metric such
    as CIDEr weighs by the whole corpus. It can be pickled, and those of several processes can be merged.
    `metrics` and `options` are those of `score`.
    """

    def __init__(self, metrics: str | Sequence[str] | None = DEFAULT_METRICS, **options: Any) -> None:
        named = {"metrics": DEFAULT_METRICS if metrics is None else metrics}
        self._metrics: tuple[str, ...] = table(OPTION_PARSERS)("", merge(options, named))["metrics"]
        self._options = options
        self._needs_corpus = False
        self.reset()

    def reset(self) -> None:
        """Forgets all segments, as for the next epoch."""
        self._sums: _Sums | None = None
        # The segments that are not in the sums.
        self._texts: Texts = []
        self._peers: list[tuple[str, ...]] = []
        self._by_segment: dict[str, list[Any]] = {}  # by the option's dotted key
        self._has_references = True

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
        batch._texts, batch._has_references = pair_up(hypotheses, references), references is not None
        batch._peers = listed_peers(peers, len(batch))
        for name, options in merge(by_segment).items():
            if not isinstance(options, Mapping) or not all(map(is_list, options.values())):
                raise OptionError(
                    f"add() takes only lists with an item for each segment; give {name} to Accumulator()"
                )
            batch._by_segment |= {f"{name}.{key}": list(items) for key, items in options.items()}
        if not batch._texts:
            return
        # A mistake must not wait for the end of the epoch.
        if len(self) and (odd := batch._by_segment.keys() ^ self._by_segment.keys()):
            raise OptionError(f"{min(odd)} must come with every batch, or with none")
        if not len(self) or references is None or batch._by_segment:
            scorer = batch._scorer()
            attached_texts(scorer, len(batch))
            batch._needs_corpus = scorer.needs_corpus
        self._extend(batch)

    def merge(self, *others: "Accumulator") -> Self:
        """Adds the segments of other accumulators to its own, and returns itself."""
        if not all(isinstance(other, Accumulator) for other in others):
            raise TypeError("merge() takes accumulators; for a list of them, write merge(*others)")
        parts: list[Accumulator] = [self, *others]
        summed = [each._sums for each in parts if each._sums]
        # One that is still empty lacks the items for each segment, and takes those of the others.
        items = merge(*(each._by_segment for each in parts))
        scorers = [scorer_of([], [], each._metrics, merge(each._options, items), True) for each in parts]
        _refuse_unlike(scorers, "")
        guessed = (replace(each.setup, references="1", peers=0) for each in summed)
        _refuse_unlike(
            [Scorer(scorers[0].options, setup) for setup in guessed],
            ". Each has guessed from its own first segments, so set the options in which they differ",
        )
        self._sums = reduce(_Sums.join, summed) if summed else None
        for other in others:
            self._extend(other)
        return self

    def compute(self) -> Scores:
        """The corpus scores of all segments so far. Their `lines` are empty."""
        if self._sums and self._texts:
            self._sum_up()
        setup, totals, segments = self._sums or self._sums_of_texts()
        scorer, sums = Scorer(self._scorer().options, setup), totals.values()
        return Scores(segments, scorer.corpus_scores(sums), [], scorer.notices(sums))

    def __len__(self) -> int:
        return len(self._texts) + (self._sums.segments if self._sums else 0)

    def _extend(self, other: "Accumulator") -> None:
        """Takes over the segments that are not in another's sums."""
        self._texts += other._texts
        self._peers += other._peers
        self._has_references &= other._has_references
        self._needs_corpus |= other._needs_corpus
        for key, items in other._by_segment.items():
            self._by_segment.setdefault(key, []).extend(items)
        if len(self._texts) >= SAMPLE_SEGMENTS and not self._needs_corpus:
            self._sum_up()

    def _sum_up(self) -> None:
        """Exchanges the texts for their sums."""
        more = self._sums_of_texts()
        self._sums = self._sums.join(more) if self._sums else more
        self._texts, self._peers, self._by_segment = [], [], {key: [] for key in self._by_segment}

    def _sums_of_texts(self) -> _Sums:
        scorer = self._scorer()
        if self._sums:  # what was guessed from the first segments stays
            counts = scorer.setup
            setup = replace(self._sums.setup, references=counts.references, peers=counts.peers)
            scorer = Scorer(scorer.options, setup)
        totals = Totals(scorer.width)
        for _, rows in scored_batches(scorer, self._texts, self._peers):
            totals.add(rows)
        return _Sums(scorer.setup, totals, len(self._texts))

    def _scorer(self) -> Scorer:
        options = merge(self._options, self._by_segment)
        return scorer_of(self._texts, self._peers, self._metrics, options, self._has_references)


def _refuse_unlike(scorers: Iterable[Scorer], advice: str) -> None:
    """Refuses scorers whose statistics do not add: those of other signatures, or in another order."""
    signatures = dict.fromkeys(" ".join(each.signatures().values()) for each in scorers)
    if len(signatures) > 1:
        listed = "; ".join(signatures)
        raise ValueError(f"accumulators that score differently cannot be merged: {listed}{advice}")
