"""Why a system scores otherwise than its baseline, by whole lines: their length, speakers and findings."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hypref.metrics.base import Score
from hypref.metrics.wording import signed_change
from hypref.scorer import Scorer
from hypref.text.excerpts import plural
from hypref_server.checks.base import Finding
from hypref_server.checks.registry import TITLES
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row
from hypref_server.engine.segment_findings import is_notable
from hypref_server.steps import Steps, in_steps

_SUMMED_AT_ONCE = 500  # lines; not sized by time, or the sums' last digits would vary
_WORD_BANDS = [0, 10, 20, 30, 40]
_CHARACTER_BANDS = [0, 20, 40, 60, 80]  # for scripts without spaces
_METRICS_BY_LENGTH = 2  # as many as fit in a row
_FAR_SHORTER = 0.7  # of the shortest reference, in characters
_LONG_ENOUGH = 20  # characters in that reference; below it one word decides
_FAR_LONGER = 1.5  # times the longest reference
_LEAST_SURPLUS = 30  # characters

_Figures = dict[str, tuple[float | None, float | None]]  # by metric: the baseline's, and the system's

LINES_LOST, LINES_WON = "Lines lost", "Lines won"


class Cause(NamedTuple):
    """One reason why a system differs from its baseline, with the segments that show it."""

    label: str
    summary: str  # the evidence in a few words
    baseline: float | None
    system: float | None
    segments: Sequence[int]  # indexes in the system's file that show it, the most telling first


class CauseGroup(NamedTuple):
    """Causes of one kind, under a title."""

    key: str
    title: str
    causes: Sequence[Cause]


class PairedLine(NamedTuple):
    """A segment as the system and the baseline have it."""

    segment: int  # its index in the system's file
    baseline: Row
    system: Row

    @property
    def loss(self) -> int:
        """How many more word edits the system needs than the baseline."""
        return self.system.edits - self.baseline.edits

    def size(self) -> int:
        """The line's weight for `in_steps`."""
        return 50 + self.system.texts.size


class Snapshot(NamedTuple):
    """One of the two systems, as it was when the comparison began. `rows` and `findings` go by segment."""

    scorer: Scorer
    corpus: Mapping[str, Score]
    rows: Sequence[Row | None]
    findings: Sequence[Sequence[Finding]]


def largest_first(causes: Sequence[Cause]) -> list[Cause]:
    """The causes in order of how far the system is from the baseline."""
    return sorted(causes, key=lambda cause: -abs((cause.system or 0) - (cause.baseline or 0)))


def most_telling(segments: ArrayLike, amounts: ArrayLike) -> list[int]:
    """The segments whose amounts are above 0, the largest first."""
    order = np.argsort(np.negative(amounts), kind="stable")[: np.count_nonzero(np.greater(amounts, 0))]
    telling: list[int] = np.asarray(segments)[order].tolist()
    return telling


def all_by_weight(segments: Sequence[int], amounts: ArrayLike) -> list[int]:
    """All these segments, those with the largest amounts first."""
    return [segments[at] for at in np.argsort(np.negative(amounts), kind="stable").tolist()]


class _Sizes(NamedTuple):
    """Lengths and losses, with an item for each line. Lengths leave out spaces, to suit any script."""

    segment: NDArray[np.int64]
    loss: NDArray[np.int64]
    baseline: NDArray[np.int64]
    system: NDArray[np.int64]
    shortest_reference: NDArray[np.int64]
    longest_reference: NDArray[np.int64]
    mean_reference: NDArray[np.int64]

    def most_changed(self, longer: bool) -> list[int]:
        """The segments that are longer, or else shorter, than the baseline's, by how much."""
        return most_telling(self.segment, (self.system - self.baseline) * (1 if longer else -1))


def overall(lines: Sequence[PairedLine], baseline: Snapshot, system: Snapshot) -> Steps[CauseGroup]:
    """Whether the metrics disagree, how many lines are won and lost, and how long the output is."""
    parts = yield from in_steps(lambda batch: np.array(list(map(_sizes, batch))), lines, PairedLine.size)
    sizes = _Sizes(*np.concatenate([np.empty((0, len(_Sizes._fields)), dtype=np.int64), *parts]).T)
    figures = yield from _shared_figures(lines, baseline.scorer, system.scorer)
    causes = [*_disagreement(figures, system.scorer), *_lost_and_won(sizes)]
    yield
    causes += [
        *_length(sizes),
        *_brevity_penalty(sizes, baseline, system),
        *_far_shorter(sizes),
        *_far_longer(sizes),
    ]
    return CauseGroup("overall", "Overall", causes)


def _sizes(line: PairedLine) -> tuple[int, ...]:
    references = list(filter(None, map(_characters, line.system.texts.references))) or [0]
    outputs = (_characters(row.texts.hypothesis) for row in (line.baseline, line.system))
    mean = round(sum(references) / len(references))
    return line.segment, line.loss, *outputs, min(references), max(references), mean


def _characters(text: str) -> int:
    return len("".join(text.split()))


def _disagreement(figures: _Figures, scorer: Scorer) -> Iterator[Cause]:
    sides: dict[bool, list[str]] = {True: [], False: []}
    for name, (before, now) in figures.items():
        metric = scorer.metrics[name]
        if before is not None and now is not None and before != now:
            sides[(now > before) == metric.higher_is_better].append(metric.label)
    if all(sides.values()):
        summary = f"better by {', '.join(sides[True])}; worse by {', '.join(sides[False])}"
        yield Cause("Metrics disagree", summary, None, None, [])


def _lost_and_won(sizes: _Sizes) -> Iterator[Cause]:
    for label, amounts, word in [(LINES_LOST, sizes.loss, "more"), (LINES_WON, -sizes.loss, "fewer")]:
        if segments := most_telling(sizes.segment, amounts):
            edits = int(amounts.clip(0).sum())
            summary = f"{len(segments)} of {len(amounts)}, with {plural(edits, f'{word} edit')}"
            yield Cause(label, summary, None, len(segments), segments)


def _length(sizes: _Sizes) -> Iterator[Cause]:
    if wanted := int(sizes.mean_reference.sum()):
        before, now = int(sizes.baseline.sum()) / wanted, int(sizes.system.sum()) / wanted
        summary = f"{now:.1%} of the reference, baseline {before:.1%}"
        yield Cause("Output length", summary, before, now, sizes.most_changed(longer=now > before))


def _brevity_penalty(sizes: _Sizes, baseline: Snapshot, system: Snapshot) -> Iterator[Cause]:
    for name, metric in system.scorer.metrics.items():
        was = metric.length_penalty(baseline.corpus[name]) if name in baseline.corpus else None
        penalty = metric.length_penalty(system.corpus[name])
        if was is not None and penalty is not None and f"{was:.3f}" != f"{penalty:.3f}":
            segments = sizes.most_changed(longer=penalty > was)
            yield Cause("Brevity penalty", f"{penalty:.3f}, baseline {was:.3f}", was, penalty, segments)


def _far_shorter(sizes: _Sizes) -> Iterator[Cause]:
    least = np.where(sizes.shortest_reference >= _LONG_ENOUGH, _FAR_SHORTER * sizes.shortest_reference, 0)
    before, now = int((sizes.baseline < least).sum()), int((sizes.system < least).sum())
    if before != now:
        # The lines that the other system has at full length show best what is missing.
        lacking = (sizes.baseline - sizes.system).clip(1)
        segments = most_telling(sizes.segment, (sizes.system < least) * lacking)
        label = f"Under {_FAR_SHORTER:.0%} of the length"
        yield Cause(label, f"{plural(now, 'line')}, baseline {before}", before, now, segments)


def _far_longer(sizes: _Sizes) -> Iterator[Cause]:
    most = np.maximum(_FAR_LONGER * sizes.longest_reference, sizes.longest_reference + _LEAST_SURPLUS)
    too_long = sizes.system > most
    before, now = int((sizes.baseline > most).sum()), int(too_long.sum())
    if before != now:
        summary = f"{plural(now, 'line')}, baseline {before}"
        if (cost := int(sizes.loss[too_long].sum())) > 0:
            deficit = int(sizes.loss.sum())
            share = "all" if cost >= deficit else f"{cost / deficit:.0%}"
            summary += f"; {plural(cost, 'more edit')}" + f", {share} of the deficit" * (deficit > 0)
        segments = most_telling(sizes.segment, too_long * (sizes.system - sizes.baseline).clip(1))
        yield Cause(f"Over {_FAR_LONGER:.0%} of the length", summary, before, now, segments)


def by_length(lines: Sequence[PairedLine], baseline: Snapshot, system: Snapshot) -> Steps[CauseGroup]:
    """The scores of the lines in each band of the reference's length."""
    unspaced = system.scorer.setup.unspaced
    floors, unit = (_CHARACTER_BANDS, "characters") if unspaced else (_WORD_BANDS, "words")
    bands: list[list[PairedLine]] = [[] for _ in floors]
    for line in lines:
        reference = next(filter(str.strip, line.system.texts.references), "")
        length = _characters(reference) if unspaced else len(reference.split())
        bands[bisect_right(floors, length) - 1].append(line)
        yield
    causes = []
    for band, floor, ceiling in zip(bands, floors, [*floors[1:], None], strict=True):
        if band:
            span = (
                f"{floor}+" if ceiling is None else f"{floor}–{ceiling - 1}" if floor else f"under {ceiling}"
            )
            causes.append((yield from _band(f"{span} {unit}", band, baseline.scorer, system.scorer)))
    return CauseGroup("length", "Score by the reference's length", causes)


def _band(label: str, lines: Sequence[PairedLine], baseline: Scorer, system: Scorer) -> Steps[Cause]:
    shared = yield from _shared_figures(lines, baseline, system)
    said, figures = [plural(len(lines), "line")], []
    for metric in [metric for metric in system.headline if metric.name in shared][:_METRICS_BY_LENGTH]:
        was, figure = shared[metric.name]
        change = signed_change(was, figure, metric.wording.scale, [metric.wording.digits])
        written = metric.wording.write_figure(figure) + f" ({change})" * bool(change)
        said.append(f"{metric.wording.figure_label} {written}")
        figures.append((was, figure))
    losses = np.array([line.loss for line in lines])
    yield
    telling = all_by_weight([line.segment for line in lines], losses if losses.sum() >= 0 else -losses)
    was, figure = figures[0] if figures else (None, None)
    return Cause(label, ", ".join(said), was, figure, telling)


def _shared_figures(lines: Sequence[PairedLine], baseline: Scorer, system: Scorer) -> Steps[_Figures]:
    """Each metric's two corpus figures, from the lines that both systems have a score for."""
    names = [name for name in system.metrics if name in baseline.metrics]
    totals = {name: (np.zeros(baseline.width), np.zeros(system.width)) for name in names}
    for start in range(0, len(lines), _SUMMED_AT_ONCE):
        batch = lines[start : start + _SUMMED_AT_ONCE]
        before = np.frombuffer(b"".join(line.baseline.statistics for line in batch)).reshape(len(batch), -1)
        now = np.frombuffer(b"".join(line.system.statistics for line in batch)).reshape(len(batch), -1)
        for name, (earlier, own) in totals.items():
            both = baseline.has_scores(name, before) & system.has_scores(name, now)
            earlier += before[both].sum(axis=0)
            own += now[both].sum(axis=0)
        yield
    return {
        name: (baseline.corpus_figure(name, earlier.tolist()), system.corpus_figure(name, own.tolist()))
        for name, (earlier, own) in totals.items()
    }


def segment_findings(evaluation: Evaluation) -> list[tuple[Finding, ...]]:
    """For each segment, its own findings and those about the file that stand on it."""
    findings = list(map(evaluation.findings, range(evaluation.matching.count)))
    for index, finding in evaluation.file_findings(drafting=False):
        if index is not None and index < len(findings):
            findings[index] += (finding,)
    return findings


def finding_causes(baseline: Snapshot, system: Snapshot, partners: Sequence[int | None]) -> Steps[CauseGroup]:
    """How often each check fires on the two. `partners` has the baseline's index for each segment."""
    before, capped_before = yield from _segments_by_code(baseline)
    now, capped_now = yield from _segments_by_code(system)
    causes = []
    for code in sorted(before.keys() | now.keys()):
        shared = set(before[code])
        segments = sorted(now[code], key=lambda segment: partners[segment] in shared)  # the new ones first
        # Two systems that both reach the cap would seem to be tied.
        caveat = " (not all are listed)" if code in capped_before | capped_now else ""
        summary = f"{plural(len(segments), 'line')}, baseline {len(shared)}{caveat}"
        causes.append(Cause(TITLES.get(code, code), summary, len(shared), len(segments), segments))
        yield
    return CauseGroup("findings", "Findings", largest_first(causes))


def _segments_by_code(system: Snapshot) -> Steps[tuple[defaultdict[str, list[int]], set[str]]]:
    """The segments of each finding's code, and the rationed codes of which some findings are left out."""
    segments, capped = defaultdict(list), set[str]()
    for segment, listed in enumerate(system.findings):
        for code in {finding.code for finding in listed if is_notable(finding)}:
            segments[code].append(segment)
        if (row := system.rows[segment]) and listed is not row.findings:
            capped.update(finding.code for finding in row.findings if finding.rank and finding not in listed)
        yield
    return segments, capped


def by_speaker(lines: Sequence[PairedLine], speakers: Sequence[str | None]) -> Steps[CauseGroup]:
    """A transcript's WER for each speaker, those who differ most first. `speakers` goes by segment."""
    spoken: dict[str, list[PairedLine]] = defaultdict(list)
    for line in lines:
        if speaker := speakers[line.segment]:
            spoken[speaker].append(line)
        yield
    causes = []
    for speaker in sorted(spoken, key=lambda name: (-abs(sum(line.loss for line in spoken[name])), name)):
        own = spoken[speaker]
        before, now = (
            sum(row.edits for row in rows) / max(1, sum(row.words for row in rows))
            for rows in ([line.baseline for line in own], [line.system for line in own])
        )
        sign = 1 if now >= before else -1
        telling = all_by_weight([line.segment for line in own], [line.loss * sign for line in own])
        summary = f"WER {now:.1%}, baseline {before:.1%}, in {plural(len(own), 'segment')}"
        causes.append(Cause(speaker, summary, before, now, telling))
        yield
    return CauseGroup("speakers", "Errors by speaker", causes)
