"""A set of metrics, set up for one pair. The library, the terminal and the editor all score through it."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import compress, islice
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from hypref.garbage import keep_freed_pages
from hypref.inference.queries import Query
from hypref.metrics.base import Metric, Score, Setup, Statistics
from hypref.options import Options
from hypref.segment import Batch, Segment
from hypref.text.excerpts import plural
from hypref.text.rewrites import WITHOUT_INLINE_TAGS
from hypref.text.rules import TokenRules, all_composed, other_forms
from hypref.text.token_ids import MOST_CHARACTERS
from hypref.text.words import SAMPLE_SEGMENTS, choose_tokenizer, mixes_in_unspaced

if TYPE_CHECKING:
    from hypref.metrics.order import OrderMetric
    from hypref.metrics.wer import Wer

KERNEL_SEGMENTS = 16  # the fewest that repay numpy's cost for each call
BATCH_CHARACTERS = 120_000  # more would push the kernels' arrays out of the processor's cache
_LONGEST_IN_A_BATCH = 100_000  # characters of a segment


_FRACTION_BITS = 50
_ROWS_AT_ONCE = 1 << (62 - _FRACTION_BITS)  # as many as int64 can sum


@dataclass(frozen=True)
class Explanation:
    """One segment's scores and, for each metric, the detail that they come from. Print it for a summary."""

    hypothesis: str
    references: tuple[str, ...]
    scores: dict[str, Score]
    details: dict[str, Any]
    descriptions: dict[str, str]

    def __str__(self) -> str:
        return "\n".join(self.descriptions.values())


def plain_scores(scores: Mapping[str, Score]) -> dict[str, dict[str, Any]]:
    """Scores by metric as plain data for JSON."""
    return {
        name: {item.name: _plain(getattr(score, item.name)) for item in fields(score)}
        for name, score in scores.items()
    }


def _plain(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


def leading_references(segments: Iterable[Sequence[str]]) -> list[str]:
    """What `choose_setup` looks at: of each segment's references, the first that is not blank."""
    return [next(filter(str.strip, references), "") for references in islice(segments, SAMPLE_SEGMENTS)]


def choose_setup(options: Options, first_reference: Sequence[str], references: str, peers: int = 0) -> Setup:
    """Chooses the tokeniser and the language for a pair, from its `leading_references`."""
    if options.inline_tags:
        first_reference = list(map(WITHOUT_INLINE_TAGS.apply, first_reference))
    fitting = choose_tokenizer(first_reference)
    tokenize = fitting if options.tokenize == "auto" else options.tokenize
    rules = TokenRules(
        tokenize,
        options.lowercase,
        options.normalize,
        options.equivalent,
        inline_tags=options.inline_tags,
        functions=options.functions,
    )
    unspaced = fitting != "13a"
    mixed = options.tokenize == "auto" and (unspaced or mixes_in_unspaced(first_reference))
    optional = options.optional_words
    alternatives = options.alternatives or optional
    setup = Setup(
        rules, unspaced, references, alternatives, peers, mixed_words=mixed, optional_words=optional
    )
    if not any(options.metric_class(name).needs_language for name in options.metrics):
        return setup
    from hypref.text.language import guess_language, has_decimal_comma, has_turkish_case

    language, turkish = guess_language(first_reference), has_turkish_case(first_reference)
    comma = turkish or has_decimal_comma(first_reference, language)
    return replace(setup, language=language, turkish_case=turkish, decimal_comma=comma)


def in_batches(segments: Iterable[Segment]) -> Iterator[list[Segment]]:
    """The segments in lists that repay the kernels, yet fit in memory with all that is derived."""
    batch, size = [], 0
    for segment in segments:
        batch.append(segment)
        size += segment.size + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Scorer:
    """Turns segments into rows of statistics, and rows or their sums into scores, for a set of metrics.

    A row holds whether the segment lacks a reference, whether it has words in another normal form than
    the reference's, and then each metric's columns.
    """

    def __init__(self, options: Options, setup: Setup) -> None:
        self.options = options
        self.setup = setup
        self.metrics = {name: options.build_metric(name, setup) for name in options.metrics}
        self.headline = [metric for metric in self.metrics.values() if metric.variant_of not in self.metrics]
        # The first draws the tree and marks what has moved, which is what links by meaning are asked for.
        ordering = cast("list[OrderMetric]", [m for m in self.metrics.values() if m.judges_order])
        self.order_metrics = sorted(ordering, key=lambda metric: not metric.runs_model)
        self._corpus_metrics = [metric for metric in self.metrics.values() if metric.needs_corpus]
        self.needs_corpus = bool(self._corpus_metrics)
        kinds = [type(metric) for metric in self.metrics.values()]
        self.needs_models = any(metric.runs_model for metric in self.metrics.values())
        self._has_kernels = any(kind.batch_statistics is not Metric.batch_statistics for kind in kinds)
        self.reads_peers = any(metric.reads_peers for metric in self.metrics.values())
        self.attachments = {
            key: value for metric in self.metrics.values() for key, value in metric.attachments().items()
        }
        self.left_out: Sequence[str] = ()  # groups of segments that the corpus lacks, for its signatures
        self.resegmented = ""  # how the hypotheses were cut to fit the references, for the same
        self.width = 2
        self.columns: dict[str, slice] = {}
        for name, metric in self.metrics.items():
            self.columns[name] = slice(self.width, self.width + metric.width)
            self.width += metric.width

    def __reduce__(self) -> tuple[object, ...]:
        """Another process builds its own scorer, which has yet to be told of any corpus."""
        return Scorer, (self.options, self.setup)

    @cached_property
    def wer(self) -> "Wer":
        """The WER metric, even if it is not chosen: word differences and alternatives rest on it."""
        return cast("Wer", self.metrics.get("wer") or self.options.build_metric("wer", self.setup))

    def resolve(self, hypothesis: str, references: Sequence[str]) -> tuple[str, tuple[str, ...]]:
        """The hypothesis and references to score: with `alternatives`, the readings that WER likes best."""
        if not (self.setup.alternatives and references):
            return hypothesis, tuple(references)
        from hypref.alignment.alternatives import Resolver

        resolver = Resolver(self.wer.rules, self.setup.optional_words, self.wer.has_sclite_costs)
        resolved, *fitting = resolver.resolve(hypothesis, references)
        return resolved, tuple(fitting)

    def update_corpus(self, joining: Iterable[Segment], leaving: Iterable[Segment] = ()) -> bool:
        """Tells the metrics that `needs_corpus`, such as CIDEr, which segments have come and gone.

        Returns whether that changes anything, in which case all earlier statistics are out of date.
        """
        if not self.needs_corpus:
            return False
        net = Counter(map(self._corpus_entries, joining))
        net.subtract(map(self._corpus_entries, leaving))
        for entries, count in net.items():
            for metric, entry in list(zip(self._corpus_metrics, entries, strict=True)) * abs(count):
                metric.update_corpus(entry, 1 if count > 0 else -1)
        return any(net.values())

    def _corpus_entries(self, segment: Segment) -> tuple[Hashable, ...]:
        return tuple(metric.corpus_entry(segment) for metric in self._corpus_metrics)

    def queries(self, segment: Segment) -> list[Query]:
        return list(dict.fromkeys(q for metric in self.metrics.values() for q in metric.queries(segment)))

    def statistics(self, segments: Sequence[Segment], without: Collection[str] = ()) -> Statistics:
        """A row for each segment: from the batch kernels where they pay, and the same to the last bit.

        The columns of the metrics that it is to do `without` are left at 0.
        """
        rows = np.zeros((len(segments), self.width))
        metrics = [metric for name, metric in self.metrics.items() if name not in without]
        left = np.ones(len(segments), dtype=np.bool_)
        for places, batch in self._kernel_batches(segments):
            left[places] = False
            if not all(map(all_composed, batch.columns)):
                rows[places, 1] = list(map(self._has_other_forms, batch.segments))
            for metric in metrics:
                rows[places, self.columns[metric.name]] = metric.batch_statistics(batch)
        if others := list(compress(segments, left.tolist())):
            chosen = slice(None) if len(others) == len(segments) else left  # a mask would slow a keystroke
            rows[chosen, 0] = list(map(self._lacks_a_reference, others))
            rows[chosen, 1] = list(map(self._has_other_forms, others))
            for metric in metrics:
                rows[chosen, self.columns[metric.name]] = metric.statistics(others)
        return rows

    def _kernel_batches(self, segments: Sequence[Segment]) -> Iterator[tuple[NDArray[np.intp], Batch]]:
        """Batches that repay a kernel, with their segments' indexes. In each, every reference counts."""
        if not self._has_kernels or len(segments) < KERNEL_SEGMENTS:
            return
        keep_freed_pages()
        counts = np.array([len(segment.references) for segment in segments])
        sizes = np.array([segment.size for segment in segments])
        for count in set(counts.tolist()) - {0}:
            alike = np.flatnonzero((counts == count) & (sizes <= _LONGEST_IN_A_BATCH))
            parts = -(-sizes[alike].sum() // (MOST_CHARACTERS - _LONGEST_IN_A_BATCH)) or 1
            # Of equal shares of the characters, so that the last is not left too small.
            shares = sizes[alike].cumsum() * parts // (sizes[alike].sum() + 1)
            for places in np.split(alike, np.flatnonzero(np.diff(shares)) + 1):
                if len(places) >= KERNEL_SEGMENTS:
                    batch = Batch([segments[index] for index in places.tolist()])
                    yield from self._with_all_references(places, batch)

    def _with_all_references(
        self, places: NDArray[np.intp], batch: Batch
    ) -> Iterator[tuple[NDArray[np.intp], Batch]]:
        whole = np.ones(len(batch), dtype=np.bool_)
        for rules in {metric.rules for metric in self.metrics.values()} if batch.references > 1 else ():
            whole &= np.fromiter(map(all, zip(*batch.encoded(rules)[1:], strict=True)), np.bool_)
        if whole.any():
            yield places[whole], batch if whole.all() else Batch(list(compress(batch.segments, whole)))

    def _has_other_forms(self, segment: Segment) -> bool:
        return bool(other_forms(segment.hypothesis, segment.references, self.setup.rules))

    def _lacks_a_reference(self, segment: Segment) -> bool:
        count = len(segment.references)
        return count > 1 and any(
            len(segment.counted(metric.rules)) < count for metric in self.metrics.values()
        )

    def corpus_scores(self, totals: Sequence[float]) -> dict[str, Score]:
        scores = {name: each.corpus_score(totals[self.columns[name]]) for name, each in self.metrics.items()}
        has_more = self.left_out or self.resegmented
        return {name: self._signed(score) for name, score in scores.items()} if has_more else scores

    def signatures(self) -> dict[str, str]:
        return {name: score.signature for name, score in self.corpus_scores([0] * self.width).items()}

    def _signed(self, score: Score) -> Score:
        choices, _, version = score.signature.rpartition("|")
        groups = ",".join(name.replace("|", "%7C").replace(",", "%2C") for name in self.left_out)
        more = (
            f"{key}:{value}" for key, value in (("reseg", self.resegmented), ("without", groups)) if value
        )
        return replace(score, signature="|".join([choices, *more, version]))

    def has_scores(self, name: str, rows: Statistics, stale_too: bool = False) -> NDArray[np.bool_]:
        """For each row, whether this metric has a score for it. A stale one is another text's."""
        metric = self.metrics[name]
        if not metric.may_lack_lines:
            return np.ones(len(rows), dtype=np.bool_)
        own = rows[:, self.columns[name]].tolist()
        scores = map(metric.corpus_score, own)
        return np.array(
            [each.score is not None and (stale_too or not getattr(each, "stale", False)) for each in scores],
            np.bool_,
        )

    def corpus_figure(self, name: str, totals: Sequence[float]) -> float | None:
        metric = self.metrics[name]
        return metric.figure(metric.corpus_score(totals[self.columns[name]]))

    def line_scores(self, row: Sequence[float], segment: Segment) -> dict[str, Score]:
        return {name: self.line_score(name, row, segment) for name in self.metrics}

    def batch_line_scores(self, rows: Statistics, segments: Sequence[Segment]) -> list[dict[str, Score]]:
        """The `line_scores` of each row: from the kernels where they pay, and the same to the last bit."""
        lines: list[dict[str, Score]] = [{} for _ in segments]
        for name in self.metrics:
            for line, score in zip(lines, self.scores_by(name, rows, segments), strict=True):
                line[name] = score
        return lines

    def scores_by(self, name: str, rows: Statistics, segments: Sequence[Segment]) -> Iterable[Score]:
        """One metric's part of `batch_line_scores`."""
        metric, own = self.metrics[name], rows[:, self.columns[name]]
        if len(segments) < KERNEL_SEGMENTS:
            return map(metric.line_score, own.tolist(), segments)
        return metric.batch_line_scores(own, segments)

    def line_score(self, name: str, row: Sequence[float], segment: Segment) -> Score:
        score: Score = self.metrics[name].line_score(row[self.columns[name]], segment)
        return score

    def notices(self, totals: Sequence[float]) -> list[str]:
        notices = [notice for metric in self.metrics.values() for notice in metric.notices()]
        for name, metric in self.metrics.items():
            notices += metric.corpus_notices(totals[self.columns[name]])
        notices = list(dict.fromkeys(notices))
        if lacking := int(totals[0]):
            notices.append(
                f"In {plural(lacking, 'segment')} a reference is missing or blank, "
                "so only the others count there."
            )
        if odd := int(totals[1]):
            notices.append(
                f"In {plural(odd, 'segment')} words differ from the reference only in Unicode normal form, "
                "and count as errors. Normalising with nfc makes them match."
            )
        return notices

    def explain(self, segment: Segment) -> Explanation:
        scores = self.line_scores(self.statistics([segment])[0].tolist(), segment)
        details = {name: metric.explain(segment) for name, metric in self.metrics.items()}
        descriptions = {
            name: f"{metric.wording.summary(scores[name])}: "
            + metric.wording.describe(scores[name], details[name])
            for name, metric in self.metrics.items()
        }
        return Explanation(segment.hypothesis, segment.references, scores, details, descriptions)


class Totals:
    """The sums of rows of statistics, in fixed point: floats would round differently for each order."""

    def __init__(self, width: int) -> None:
        self._sums = [0] * width

    def add(self, rows: Statistics) -> None:
        """Adds rows. Adding their negatives takes them out again, exactly."""
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            fractions, wholes = np.modf(rows[start : start + _ROWS_AT_ONCE])
            whole_sums = wholes.astype(np.int64).sum(axis=0).tolist()
            fraction_sums = np.rint(np.ldexp(fractions, _FRACTION_BITS)).astype(np.int64).sum(axis=0).tolist()
            self._sums = [
                total + (whole << _FRACTION_BITS) + fraction
                for total, whole, fraction in zip(self._sums, whole_sums, fraction_sums, strict=True)
            ]

    def __add__(self, other: "Totals") -> "Totals":
        both = Totals(0)
        both._sums = [own + theirs for own, theirs in zip(self._sums, other._sums, strict=True)]
        return both

    def values(self) -> list[float]:
        return [total / (1 << _FRACTION_BITS) for total in self._sums]
