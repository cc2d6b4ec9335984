"""`hypref align`."""

from dataclasses import replace
from typing import Any, cast

import click

from hypref.metrics.base import Attachment
from hypref.metrics.coverage import Coverage
from hypref.segment import Segment
from hypref.text.rules import TokenRules
from hypref_server.analysis.inputs import Inputs, open_pair, require_source, settings_for
from hypref_server.cli.flags import source_options
from hypref_server.cli.terminal import ask_models, print_notices
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.file_findings import reading_notices
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk

_WHITE_SPACE = TokenRules("none")


@click.command()
@click.argument("hypothesis", metavar="HYP")
@source_options
def align(**flags: Any) -> None:
    """Print the links between the source's words and HYP's, in Pharaoh format.

    Each segment gets a line. 2-0 links the source's third word to HYP's first; words end at white space.
    This runs the model of `coverage`, and needs the extra hypref[models].

    \b
    Example:
      hypref align draft.de.txt -s source.en.txt > draft.align
    """
    evaluation = _beside_its_source(Inputs(metrics="coverage", **flags))
    model = cast(Coverage, evaluation.scorer.metrics["coverage"]).model
    texts, matching = evaluation.sides.hypothesis.segments.texts, evaluation.matching
    pairs = [(texts[index], matching.source_text(index) or "") for index in range(matching.count)]
    answers = ask_models(model.query(*pair) for pair in pairs)
    print_notices(reading_notices(evaluation.sides))
    for text, source in pairs:
        words = map(_WHITE_SPACE.placed_tokens, (text, source))
        found = model.links(Segment(text, (), answers=answers), model.query(text, source), *words)
        points = sorted((word, token) for token, word in found.links) if found else []
        click.echo(" ".join(f"{word}-{token}" for word, token in points))


def _beside_its_source(inputs: Inputs) -> Evaluation:
    """The hypothesis paired with its source alone, segment for segment."""
    if own := settings_for(inputs, Disk()).attachments.get(Attachment("coverage.source")):
        inputs = replace(inputs, source=inputs.source or str(own))
    _, whole = open_pair(inputs, needs="nothing")
    # Imported scores that are named `coverage` would else take the metric's place.
    settings = replace(whole.settings, options=replace(whole.settings.options, imported={}))
    evaluation = Evaluation(replace(whole.sides, references=(), peers=(), attachments={}), settings, ())
    require_source(evaluation)
    evaluation.pairing.finish()
    if problem := evaluation.pairing_problem():
        raise InputError(problem)
    return evaluation
