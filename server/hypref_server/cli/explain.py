"""`hypref explain`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from hypref.text.excerpts import plural
from hypref_server.analysis.inputs import Inputs, open_pair, read_input
from hypref_server.annotations.review import read_review
from hypref_server.cli.flags import input_options
from hypref_server.cli.terminal import print_notices, settle, settle_segments
from hypref_server.engine.evaluation import Evaluation, baseline_index, baseline_row
from hypref_server.engine.opening import open_sides
from hypref_server.engine.rows import Row
from hypref_server.errors import InputError
from hypref_server.project.pairing.pair import Pair
from hypref_server.views.segment.card import CardLine, build_card
from hypref_server.views.segment.card_markup import card_text
from hypref_server.views.segment.difference import Span

_UNLIMITED = 1 << 20  # columns, when the output goes to another program


@click.command()
@click.argument("hypothesis", metavar="HYP")
@input_options
@click.option("--line", type=click.IntRange(min=1), metavar="N", help="The line of HYP, from 1.")
@click.option("--id", "segment_id", metavar="ID", help="The segment's id, in a format that has ids.")
def explain(line: int | None, segment_id: str | None, **inputs: Any) -> None:
    """Explain one line's scores.

    \b
    Example:
      hypref explain hyp.txt --line 3
    """
    if (line is None) == (segment_id is None):
        raise click.UsageError("Give either --line N or --id ID.")
    pair, evaluation = open_pair(Inputs(**inputs), needs="partner")
    review = read_review(evaluation)
    if evaluation.scorer.needs_corpus:
        settle(evaluation)
    index = _segment(evaluation, line, segment_id)
    settle_segments(evaluation, range(index, index + 1))
    baseline = _baseline_row(evaluation, pair, pair.baseline, index) if pair.baseline else None
    card = build_card(evaluation, index, annotations=review.on_segment(index), baseline=baseline)
    if card is None:
        raise InputError(" ".join(["That segment has no reference.", *evaluation.notices()]))
    if not evaluation.sides.references:  # else the difference shows the draft
        draft = evaluation.sides.hypothesis.segments.texts[index]
        card = replace(card, lines=[CardLine("Draft", [Span(draft)]), *card.lines])
    print_notices(evaluation.notices())
    console = Console(highlight=False, soft_wrap=True)
    for text in card_text(card, console.width if console.is_terminal else _UNLIMITED):
        console.print(text)


def _baseline_row(evaluation: Evaluation, pair: Pair, path: Path, index: int) -> Row | None:
    settings, documents = evaluation.settings, {side.path: side.document for side in evaluation.sides}
    try:
        other = pair.for_output(path, bool(evaluation.sides.references), bool(evaluation.sides.source))
        sides = open_sides(other, settings, lambda path: documents.get(path) or read_input(path, settings))
    except InputError as error:
        print_notices([f"{error} The baseline is left out."])
        return None
    baseline = Evaluation(sides, settings, ())
    baseline.pairing.finish()
    if baseline.scorer.needs_corpus:
        settle(baseline)
    if (there := baseline_index(evaluation, baseline, index)) is not None:
        settle_segments(baseline, range(there, there + 1))
    return baseline_row(evaluation, baseline, index)


def _segment(evaluation: Evaluation, line: int | None, segment_id: str | None) -> int:
    side = evaluation.sides.hypothesis
    count = evaluation.matching.count
    if line is not None:
        found = side.segments.on_lines(range(line - 1, line))
        if not found or found.start >= count:
            raise InputError(f"{side.path} has no segment on line {line}; it has {plural(count, 'segment')}.")
        return found.start
    # A line of a resegmented file may hold many segments, so those without ids go by their numbers.
    ids = (side.segments.id(index) or (side.recut and str(index + 1)) for index in range(count))
    index = next((index for index, id in enumerate(ids) if id == segment_id), None)
    if index is None:
        raise InputError(
            f"{side.path} has no segment with the id {segment_id!r}. For plain lines, use --line."
        )
    return index
