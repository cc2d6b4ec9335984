"""`hypref annotations`."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hypref.text.excerpts import plural
from hypref_server.analysis.inputs import STANDARD_INPUT, Inputs, input_name, open_pair, read_input_text
from hypref_server.annotations.anchoring.likeness import comparable
from hypref_server.annotations.exchange.exporting import EXPORT_FORMATS, export_text, write_export
from hypref_server.annotations.exchange.importing import ImportResult, import_records
from hypref_server.annotations.exchange.json_lines import annotation_report, read_json_lines
from hypref_server.annotations.exchange.wmt_tsv import read_tsv
from hypref_server.annotations.mqm import NO_ERROR
from hypref_server.annotations.review import Placed, Review, read_review
from hypref_server.annotations.scorecard import build_scorecard
from hypref_server.annotations.store.sidecar import draft_of
from hypref_server.cli.flags import format_option, input_options
from hypref_server.cli.terminal import print_json, print_notices
from hypref_server.errors import InputError
from hypref_server.files.archives import unpacked_name
from hypref_server.views.annotation_text import byline, in_source
from hypref_server.views.safe_text import printable
from hypref_server.views.scorecard_files import SCORECARD_FORMATS, scorecard_bytes, write_scorecard
from hypref_server.views.scorecard_text import scorecard_text, verdict

_JSON_SUFFIXES = ("jsonl", "ndjson", "json")
_COLOURS = {"open": "yellow", "changed": "cyan", "fixed": "green", "orphaned": "red"}
_OTHER_SUFFIXES = ("xls", "ods", "csv", "tsv", "html", "pdf")  # that would promise another kind of scorecard
_QUOTED_CHARACTERS = 60


@click.group()
def annotations() -> None:
    """List, score, export and import a review's annotations.

    They are kept beside the draft, in HYP.annotations.jsonl. The draft needs no reference.
    """


@annotations.command("list")
@click.argument("hypothesis", metavar="HYP")
@input_options
@format_option("text", "json")
def list_(output: str, **inputs: Any) -> None:
    """List the annotations, placed in the draft as it is now."""
    review = _open_review(Inputs(**inputs))
    if output == "json":
        reports = [annotation_report(placed) for placed in review.placed()]
        numbers = [index + 1 for index in review.changed()]
        print_json({"annotations": reports, "progress": review.progress().report(), "changed": numbers})
        return
    for placed in review.placed():
        changed = placed.segment is not None and review.is_changed(placed.segment)
        click.echo(_line(inputs["hypothesis"], placed, changed))
    click.echo(_summary(review) if review.raters() else "No annotations.", err=True)


@annotations.command()
@click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True)
@input_options
@click.option(
    "--format",
    "output",
    type=click.Choice(SCORECARD_FORMATS),
    help="[default: by the name of FILE, else text]",
)
@click.option("-o", "--output", "file", metavar="FILE", help="Write here rather than to standard output.")
@click.option(
    "--force", is_flag=True, help="Replace FILE even if it is no earlier scorecard of these drafts."
)
def summary(
    hypotheses: Sequence[str], output: str | None, file: str | None, force: bool, **inputs: Any
) -> None:
    """Give the scorecard: errors by category and severity, the penalty, pass or fail, and the raters.

    \b
    hypref annotations summary hyp.de --set review.pass-mark=20
    hypref annotations summary locale/*.po -o scorecard.xlsx
    """
    path = None if file in (None, "-") else Path(file or "")
    suffix = Path(unpacked_name(path.name)).suffix.lower().removeprefix(".") if path else ""
    if not output and suffix in _OTHER_SUFFIXES:
        raise InputError(
            f"A scorecard is text, JSON or xlsx, not {suffix}. Choose another name, or --format."
        )
    kind = output or (suffix if suffix in SCORECARD_FORMATS else "text")
    if kind == "xlsx" and not path and sys.stdout.isatty():
        raise InputError("A workbook needs a file. Add -o scorecard.xlsx.")
    reviews = [_open_review(each, warn=lambda notices: None) for each in _drafts(hypotheses, inputs)]
    card = build_scorecard(reviews)
    if path or kind != "text":  # the text says them itself
        print_notices(card.notices)
    if path:
        write_scorecard(path, scorecard_bytes(card, kind), reviews, force)
        click.echo(f"{verdict(card.totals)} Wrote {printable(str(path))}.", err=True)
    elif kind == "text":
        click.echo("\n".join(scorecard_text(card)))
    else:
        click.echo(scorecard_bytes(card, kind), nl=False)


def _drafts(names: Sequence[str], flags: dict[str, Any]) -> list[Inputs]:
    """Each draft once, with each --system. A sidecar, which a wildcard takes in too, stands for its draft."""
    drafts = {}
    for name, own in (draft_of(name) or (name, None) for name in names):
        for system in [own] if own else flags["systems"] or [None]:
            drafts[os.path.realpath(name), system] = replace(
                Inputs(name, **flags), systems=(system,) if system else ()
            )
    return list(drafts.values())


@annotations.command()
@click.argument("hypothesis", metavar="HYP")
@input_options
@click.option(
    "--format", "output", type=click.Choice(EXPORT_FORMATS),
    help="WMT's MQM TSV, JSON Lines, or CSV for spreadsheets. [default: by the name of FILE, else tsv]",
)  # fmt: skip
@click.option("-o", "--output", "file", metavar="FILE", help="Write here rather than to standard output.")
@click.option("--force", is_flag=True, help="Replace FILE even if it is no earlier export of this review.")
def export(output: str | None, file: str | None, force: bool, **inputs: Any) -> None:
    """Write the annotations in a format for other tools. --system fills the TSV's system column."""
    review, system = _open_review(Inputs(**inputs)), next(iter(inputs["systems"]), None)
    path = None if file in (None, "-") else Path(file or "")
    suffix = Path(unpacked_name(path.name)).suffix.lower().removeprefix(".") if path else ""
    text = export_text(review, output or ("jsonl" if suffix in _JSON_SUFFIXES else suffix), system)
    if path is None:
        click.echo(text.encode(), nl=False)
        return
    write_export(path, text, review, force)
    click.echo(f"Wrote {plural(len(review.placed()), 'annotation')} to {printable(str(path))}.", err=True)


@annotations.command("import")
@click.argument("hypothesis", metavar="HYP")
@click.argument("file", metavar="FILE")
@input_options
@click.option(
    "--rater", metavar="NAME", help="Whose the annotations are that name no rater. [default: one other rater]"
)
def import_(file: str, rater: str | None, **inputs: Any) -> None:
    """Add the annotations of FILE: WMT's MQM TSV, or JSON Lines. --system chooses among a TSV's."""
    review, system = _open_review(Inputs(**inputs)), next(iter(inputs["systems"]), None)
    encoding, draft = review.evaluation.settings.encoding, review.evaluation.sides.hypothesis
    name, text = input_name(STANDARD_INPUT) if file == "-" else file, read_input_text(Path(file), encoding)
    if text.lstrip()[:1] in ("{", "") or file.lower().rpartition(".")[2] in _JSON_SUFFIXES:
        incoming = read_json_lines(text, name, system, draft)
    else:
        incoming = read_tsv(text, name, system, {line.strip() for line in draft.segments.texts})
    imported = import_records(review, incoming.rows, name, (rater or "").strip())
    print_notices([*incoming.notices, *_import_notices(review, imported)])
    click.echo(_import_summary(review, imported, incoming.left_out))


@annotations.command()
@click.argument("hypothesis", metavar="HYP")
@input_options
@click.option("--rater", metavar="NAME", help="Who made them. [default: you]")
def claim(rater: str | None, **inputs: Any) -> None:
    """Say who made the annotations that name no rater, as old ones do not.

    \b
    hypref annotations claim hyp.de --rater client
    """
    review = _open_review(Inputs(**inputs), warn=lambda notices: None)
    count = len(review.sidecar.ledger.unnamed())
    if not count:
        raise InputError(f"{review.sidecar.path} has no annotation that lacks a rater.")
    review.claim((rater or "").strip())
    click.echo(f"The rater of {plural(count, 'annotation')} is now {printable(review.sidecar.ledger.owner)}.")


def _open_review(inputs: Inputs, warn: Callable[[Sequence[str]], None] = print_notices) -> Review:
    if Path(inputs.hypothesis) == STANDARD_INPUT:
        raise InputError("Annotations are kept beside the draft, so HYP must be a file, not standard input.")
    _, evaluation = open_pair(inputs, needs="nothing", warn=print_notices)
    review = read_review(evaluation)
    if review.sidecar.unreadable:
        raise InputError(review.problems[0])
    warn(review.problems)
    return review


def _line(name: str, placed: Placed, changed: bool) -> str:
    place = f"{name}:{placed.start.line + 1}:{placed.start.column + 1}" if placed.start else name
    state = click.style(placed.status, fg=_COLOURS[placed.status])
    text = placed.text if len(placed.text) <= _QUOTED_CHARACTERS else placed.text[:_QUOTED_CHARACTERS] + "…"
    said = f"{placed.severity} [{placed.category}]" + (f" “{text}”" if text else "")
    if placed.category == NO_ERROR:
        edited = "reviewed" if changed else "reviewed, then edited"
        state = {"open": "reviewed", "fixed": edited}.get(placed.state, state)
        said = f"[{NO_ERROR}]"
    said += in_source(placed) + byline(placed)
    said += f": {placed.comment}" if placed.comment else ""
    return f"{printable(place)}: {state} {printable(said)}{' (changed since review)' if changed else ''}"


def _summary(review: Review) -> str:
    progress, raters = review.progress(), len(review.raters())
    reviewed = f"{progress.reviewed} of {plural(progress.segments, 'segment')} reviewed"
    changed = f", {progress.changed} changed since review" if progress.changed else ""
    statuses = progress.statuses().items()
    counts = ", ".join(f"{count} {status}" for status, count in statuses if count or status != "changed")
    summary = f"{reviewed}{changed}. Errors: {counts}."
    if progress.mqm is None:
        return summary
    left = "" if progress.mqm_open is None else f", {progress.mqm_open:.2f} still open"
    left += f" in the {progress.reviewed} that still count as reviewed" if left and changed else ""
    mean = f" It is the mean over {raters} raters." if raters > 1 else ""
    return f"{summary}\nMQM penalty per reviewed segment: {progress.mqm:.2f} as annotated{left}.{mean}"


def _import_summary(review: Review, imported: ImportResult, left_out: int) -> str:
    """What an import did with every row of its file."""
    kinds = Counter(review.sidecar.records[identity].kind for identity in imported.added)
    already = f"; {imported.present} already there" if imported.present else ""
    lines = [f"Imported {plural(kinds['annotation'], 'annotation')}{already}."]
    if imported.rater:
        lines.append(f"Rater of those that name none: {printable(imported.rater)}.")
    others = {
        "Scores of segments": kinds["score"],
        "Suggestions, which count for nothing until they are accepted": kinds["suggestion"],
        "Dismissed findings": kinds["dismissal"],
        "Attention checks, which are no errors and are kept for the export": kinds["attention check"],
        "Rows without a judgement, which are kept for the export": kinds["metadata"],
        "Rows of other systems, which are left out": left_out,
    }
    return "\n".join([*lines, *(f"{what}: {count}." for what, count in others.items() if count)])


def _import_notices(review: Review, imported: ImportResult) -> Sequence[str]:
    added = [record for identity in imported.added if (record := review.sidecar.records[identity]).is_rating]
    texts = review.evaluation.sides.hypothesis.segments.texts
    found = [(record, spot) for record in added if (spot := review.spot(record))]
    edited = sum(
        comparable(record.anchor.texts[0]) != comparable(texts[spot.first]) for record, spot in found
    )
    counted = {
        "Kept as orphans, since they match no segment of the draft": len(added) - len(found),
        "Made on a text that differs from the draft's, and followed as through an edit": edited,
        "Judged otherwise in the sidecar, and left as they are there": imported.differing,
        "No-errors withdrawn or left out, since their rater has marked an error there": imported.withdrawn,
    }
    return [f"{what}: {count}." for what, count in counted.items() if count]
