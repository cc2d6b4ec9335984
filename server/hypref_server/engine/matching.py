"""Which segment of each partner goes with which segment of the hypothesis."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial

from hypref_server.checks.file_check import Cues, FileTexts, PairTexts
from hypref_server.checks.messages.syntaxes import syntaxes_used
from hypref_server.engine.joins.by_id import Ids, Join, can_join
from hypref_server.engine.joins.by_locale_key import LocaleJoin, join_locales
from hypref_server.engine.joins.by_time import TimeJoin, join_times
from hypref_server.engine.joins.gap import Gap
from hypref_server.engine.rows import Texts
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.document import Splice
from hypref_server.formats import Reading
from hypref_server.formats.facts import Languages, SegmentFacts
from hypref_server.project.pairing.content import written_length

_NO_REFERENCE = ("",)


class Matching:
    """Pairs segments: across files by id if both have ids, else by position; within one file as they stand.

    `count` is the number of hypothesis segments. `gaps` and `joins` have an entry for each other file,
    under the first of its sides, but for a catalogue's source locale, which has the `locale_join`,
    and the source of subtitles, which has the `time_join`.
    """

    def __init__(
        self,
        sides: Sides,
        resolve: Callable[[str, Sequence[str]], tuple[str, Sequence[str]]] | None = None,
        complete: Callable[[int, Texts], Texts] | None = None,
        syntaxes: Collection[str] | None = None,
    ) -> None:
        """`resolve` chooses among the alternatives in a hypothesis and its references.

        `complete` adds what is not in the pair's own files: attachments, and the answers of models.
        With the `syntaxes` of the settings, each segment's facts get those of the file's messages.
        """
        self._complete = complete
        self._sides = sides
        self._resolve = resolve
        self._languages = sides.languages
        self._configured_syntaxes = syntaxes
        self._syntaxes = self._choose_syntaxes()
        self._facts_revision = sides.hypothesis.reading.facts_revision
        self.left_out: Collection[int] = ()  # segments that are paired, but not to be scored
        own = sides.hypothesis
        partners = [side for side in sides.files() if side.reading is not own.reading]
        partners = [side for side in partners if side in (*sides.references, sides.source, *sides.peers)]
        self.locale_join, self.time_join = join_locales(sides), join_times(sides)
        own_join = self.locale_join or self.time_join
        by_key = own_join and own_join.source
        partners = [side for side in partners if side is not by_key]
        self.joins = {side: Join(own, side) for side in partners if can_join(own, side)}
        # A source has too few words in common with the hypothesis to find a gap by, if a reference will do.
        # So it keeps step with the reference, as peers do.
        others = filter(None, (sides.source, *sides.peers))
        self._secondary = [side for side in others if side.reading is not own.reading and side is not by_key]
        primary = [side for side in partners if side in sides.references or side is sides.primary_side]
        self._by_position = [side for side in primary if side not in self.joins]
        self.count, *counts = self._counts()
        self.gaps = {
            side: self._gap(side, count, guess=self.count)
            for side, count in zip(self._by_position, counts, strict=True)
        }
        self.ids = Ids(own, own.reading.traits.ids_ignore_case) if own.segments.ids is not None else None
        self._firsts: dict[Reading, Side] = {side.reading: side for side in partners}
        self._fitting = self._fitting_counts()

    @property
    def source_fits(self) -> bool:
        return self._sides.source is not None and self.fits(self._sides.source)

    @property
    def has_gap(self) -> bool:
        """Whether a file that is paired by position has more segments than the hypothesis, or fewer."""
        return any(gap.surplus for gap in self.gaps.values())

    def fits(self, side: Side) -> bool:
        """Whether a source or a peer has ids or a length by which it can be paired."""
        return self._link(side) is not None or self._in_step(side)

    def texts(self, index: int) -> Texts | None:
        """A segment with its partners' texts. A reference that lacks it is blank; None if all do."""
        sides = self._sides
        partners = [self.partner_index(side, index) for side in sides.references or (sides.primary_side,)]
        may_be_alone = self.time_join and not sides.references
        if (partners.count(None) == len(partners) and not may_be_alone) or index in self.left_out:
            return None
        hypothesis = sides.hypothesis.segments.texts[index]
        references: Sequence[str] = [
            "" if at is None else side.segments.texts[at]
            for side, at in zip(sides.references, partners, strict=False)
        ]
        if self._resolve:
            hypothesis, references = self._resolve(hypothesis, references)
        peers = tuple([self._text(peer, index) or "" for peer in sides.peers])
        source, facts = self.source_text(index), self.facts(index)
        texts = Texts(hypothesis, tuple(references) or _NO_REFERENCE, source, (), peers, (), facts)
        return self._complete(index, texts) if self._complete else texts

    def facts(self, index: int) -> SegmentFacts:
        """What the draft says of a segment, completed by what the pair and its source locale say."""
        facts = self._sides.hypothesis.segments.facts(index)
        if self.locale_join:
            facts = self.locale_join.completed(index, facts)
        if facts.languages == self._languages and not self._syntaxes:
            return facts
        return _completed(facts, self._languages, self._syntaxes)

    def renew_facts(self, splices: Mapping[Side, Splice]) -> bool:
        """Catches `facts` up with an edit. Returns whether those of any segment may have changed."""
        sides, earlier = self._sides, (self._syntaxes, self._facts_revision)
        if any(any(splice[1:]) for side, splice in splices.items() if side is sides.worded_source):
            self._syntaxes = self._choose_syntaxes()
        self._facts_revision = sides.hypothesis.reading.facts_revision
        return earlier != (self._syntaxes, self._facts_revision)

    def source_text(self, index: int) -> str | None:
        source = None if self._sides.source_is_output else self._sides.source
        meant = self._sides.source_locale and self._text(self._sides.source_locale, index)
        return meant or (self._text(source, index) if source else None)

    def around(self, index: int, reach: int) -> list[int]:
        """The other segments up to so many each way, within the same document of a folder."""
        from hypref_server.engine.folders import document_names  # few pairs ask, so start-up is spared it

        near = range(max(index - reach, 0), min(index + reach + 1, self.count))
        names = document_names(self._sides.hypothesis)
        return [at for at in near if at != index and (not names or names[at] == names[index])]

    def _text(self, side: Side, index: int) -> str | None:
        partner = self.partner_index(side, index)
        return None if partner is None else side.segments.texts[partner]

    def partner_index(self, side: Side, index: int) -> int | None:
        """The segment of `side` that goes with this one of the hypothesis."""
        link = self._link(side)
        return link.reference_index(index) if link else self._same_index(side, index)

    def hypothesis_index(self, side: Side, index: int) -> int | None:
        link = self._link(side)
        return link.hypothesis_index(index) if link else self._same_index(side, index)

    def apply_edit(self, side: Side, splice: Splice) -> bool:
        """Pairs anew what an edit has touched. Returns whether segments may now have other partners."""
        own, in_place = self._sides.hypothesis, splice.removed == splice.added
        earlier, self._fitting = self._fitting, self._fitting_counts()
        moved = earlier != self._fitting or not in_place
        if self.ids and side is own and not self.ids.unchanged_by(splice):
            self.ids, moved = Ids(own, own.reading.traits.ids_ignore_case), True
        for partner, join in self.joins.items():
            if not join.unchanged_by(side, splice):
                self.joins[partner], moved = Join(own, partner), True
        if self.locale_join and not self.locale_join.unchanged_by(side, splice):
            self.locale_join, moved = join_locales(self._sides), True
        if self.time_join and self.time_join.is_outdated:
            self.time_join, moved = join_times(self._sides), True
        self.count, *counts = self._counts()
        for (partner, gap), count in zip(self.gaps.items(), counts, strict=True):
            touched = side in (own, partner)
            if gap.counts != (self.count, count) or (touched and not in_place):
                # Most likely the new gap is where the user has just added or removed lines.
                edited = splice.start + min(splice.removed, splice.added)
                guess = self.count if gap.stops_early else gap.at if gap.surplus else edited
                seen = gap.seen_after(splice, own.document.was_enter) if side is own else None
                guess = guess if seen is None else seen
                self.gaps[partner], moved = self._gap(partner, count, guess, seen is not None), True
            elif touched:
                gap.invalidate(range(splice.start, splice.start + splice.added))
        return moved

    def pair_texts(self) -> PairTexts:
        """The pair as a file check sees it, until segments change place or partner."""
        sides = self._sides

        def texts_of(side: Side) -> FileTexts:
            link = self._link(side)
            return FileTexts(
                sides.name(side),
                side.segments.texts,
                side.segments.line_number,
                partial(self.partner_index, side),
                by_id=isinstance(link, Join | LocaleJoin | TimeJoin),
                uneven=isinstance(link, Gap) and link.surplus != 0,
            )

        source = texts_of(sides.worded_source) if sides.worded_source else None
        references, peers = (list(map(texts_of, each)) for each in (sides.references, sides.peers))
        own = texts_of(sides.hypothesis)
        return PairTexts(
            self.count, own, references, source, peers, self._languages, self.facts, _cues(sides.hypothesis)
        )

    def _choose_syntaxes(self) -> frozenset[str]:
        if self._configured_syntaxes is None:
            return frozenset()
        source = self._sides.worded_source
        return syntaxes_used(source.segments.texts if source else (), self._configured_syntaxes)

    def _counts(self) -> list[int]:
        """How many segments each side has. Blank last lines are dropped only beyond the others' count."""
        texts = [side.segments.texts for side in (self._sides.hypothesis, *self._by_position)]
        lengths = [len(own) for own in texts]
        if len(set(lengths)) == 1:
            return lengths
        wanted = max(min(lengths), *map(written_length, texts))
        return [min(length, wanted) for length in lengths]

    def _gap(self, partner: Side, count: int, guess: int, seen: bool = False) -> Gap:
        texts = self._sides.hypothesis.segments.texts, partner.segments.texts
        return Gap(*texts, (self.count, count), guess, seen)

    def _link(self, side: Side) -> Gap | Join | LocaleJoin | TimeJoin | None:
        if (own_join := self.locale_join or self.time_join) and side is own_join.source:
            return own_join
        first = self._firsts.get(side.reading)
        if first is None:
            return None
        link = self.gaps.get(first) or self.joins.get(first)
        if link or side not in self._fitting:
            return link
        reference = self._sides.primary_side
        primary_link = self._link(reference)
        length = primary_link.counts[1] if isinstance(primary_link, Gap) else len(reference.segments.texts)
        return primary_link if length in self._fitting[side] else None

    def _same_index(self, side: Side, index: int) -> int | None:
        return index if self._in_step(side) and index < self.count else None

    def _in_step(self, side: Side) -> bool:
        return side not in self._fitting or self.count in self._fitting[side]

    def _fitting_counts(self) -> dict[Side, range]:
        """The numbers of segments that a source or a peer can be said to have: last lines may be blank."""
        return {
            side: range(written_length(side.segments.texts), len(side.segments.texts) + 1)
            for side in self._secondary
        }


def _cues(side: Side) -> Cues | None:
    if not side.reading.traits.subtitles:
        return None
    if side.recut:
        return Cues(side.recut.written, side.recut.from_written)
    return Cues(side.segments, lambda index, offset: (index, offset))


@lru_cache(maxsize=256)  # so that segments share their facts
def _completed(facts: SegmentFacts, languages: Languages, syntaxes: frozenset[str]) -> SegmentFacts:
    return facts._replace(languages=facts.languages.completed(languages), syntaxes=syntaxes)
