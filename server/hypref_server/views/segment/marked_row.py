"""A segment's texts, marks, notes and tree as plain data, which `html_report/assets/row.js` draws.

Offsets count UTF-16 units, as JavaScript does, and spans are flat: start, end, start, end.
"""

import re
from collections.abc import Iterable, Sequence

from hypref.metrics.order import WordOrder
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref.text.excerpts import shorten
from hypref.text.rules import Token, span_of
from hypref.text.words import SAMPLE_SEGMENTS, choose_tokenizer, unicode_pattern
from hypref_server import Json
from hypref_server.checks.base import Finding
from hypref_server.checks.registry import TITLES
from hypref_server.engine.explaining import differing_runs
from hypref_server.files.utf16 import utf16_offsets
from hypref_server.views.safe_text import is_right_to_left
from hypref_server.views.segment.order_tree import Branch, outline
from hypref_server.views.segment.pieces import Cutter

_SAMPLE_CHARACTERS = 200  # of each segment
_LEAF_CHARACTERS = 120  # in a long segment, one leaf can hold thousands of words
# All the scripts that are written from right to left stand after U+058F. This leaves out the quotes.
_MAY_BE_RIGHT_TO_LEFT = re.compile("[\u0590-\u200f\u2028-\U0010ffff]")


class Direction:
    """Which of one file's texts read from right to left. In Hebrew, Latin names with one Hebrew word do."""

    def __init__(self, texts: Sequence[str]) -> None:
        sample = (text[:_SAMPLE_CHARACTERS] for text in texts[:SAMPLE_SEGMENTS])
        self._of_file = is_right_to_left("".join(sample))

    def directed(self, text: str) -> Json:
        """A row's `text`, with `rightToLeft` if it is."""
        leftward = _MAY_BE_RIGHT_TO_LEFT.search(text) and (
            any(map(is_right_to_left, text)) if self._of_file else is_right_to_left(text)
        )
        is_blank_in_such = self._of_file and not text  # where such text is yet to be typed
        return {"text": text, "rightToLeft": True} if leftward or is_blank_in_such else {"text": text}


def font_language(texts: Sequence[str]) -> str:
    """The `lang` of some texts, where it matters: Chinese and Japanese fonts draw a character differently."""
    sample = texts[:SAMPLE_SEGMENTS]
    tokenizer = choose_tokenizer(sample)
    if tokenizer == "char" and unicode_pattern(r"\p{Hiragana}").search("".join(sample)):
        return "ja"
    return "zh" if tokenizer == "zh" else ""


def with_cuts(text: Json, cutter: Cutter | None) -> Json:
    """A row's text, with its `cuts` if the segment is long enough to have a cutter."""
    return text | {"cuts": utf16_offsets(text["text"], cutter.cuts(text["text"]))} if cutter else text


def shown_id(id: str | None, source: str | None) -> str | None:
    """A segment's id, unless it only repeats the source, as in a PO file."""
    first_line = (source or "").strip().partition("\n")[0]
    return None if id and first_line and id.replace("\\n", "\n").strip().startswith(first_line) else id


def difference_marks(scorer: Scorer, segment: Segment) -> Json:
    """The `closest` reference's index, and the spans that differ: `own` here, and `wanted` there."""
    alignment = scorer.wer.explain(segment, only_matches=True)
    runs = differing_runs(alignment)
    reference = segment.references[alignment.reference]
    return {
        "closest": alignment.reference,
        "own": _spans(segment.hypothesis, alignment.hypothesis_tokens, (here for here, _ in runs)),
        "wanted": _spans(reference, alignment.reference_tokens, (there for _, there in runs)),
    }


def _spans(text: str, tokens: Sequence[Token], runs: Iterable[range]) -> list[int]:
    return utf16_offsets(text, [at for run in runs if run for at in span_of(tokens, run)])


def finding_note(text: str, finding: Finding) -> Json:
    """A finding on the hypothesis `text` as a note."""
    note: Json = {
        "title": TITLES.get(finding.code, finding.code),
        "tone": finding.severity,
        "message": finding.message,
    }
    # An underline from end to end points at nothing, and hides those that do.
    if 0 < finding.end - finding.start < len(text.strip()):
        note |= {"span": utf16_offsets(text, [finding.start, finding.end]), "mark": "found"}
    return note


def tree_of(scorer: Scorer, segment: Segment, reference_labels: Sequence[str]) -> Json | None:
    """A line's permutation tree, if something has moved: in order, it would be one row of the words."""
    orders = (metric.explain(segment) for metric in scorer.order_metrics if metric.moves(segment))
    return next(
        filter(None, (order_tree(each, segment.hypothesis, reference_labels) for each in orders)), None
    )


def order_tree(order: WordOrder, hypothesis: str, reference_labels: Sequence[str]) -> Json | None:
    if (root := outline(order, hypothesis)) is None:
        return None
    against = reference_labels[order.reference] if len(reference_labels) > 1 else "the reference"
    return {"summary": f"Word order: {len(order.moves)} moved against {against}", "root": _branch(root)}


def _branch(branch: Branch) -> list[object]:
    return [
        shorten(branch.label, _LEAF_CHARACTERS),
        int(branch.marked),
        list(map(_branch, branch.children)) or branch.ranks,
    ]
