"""`hypref annotations`."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hypref.text.excerpts import plural
from hypref_server.analysis.inputs import Inputs, input_name, open_pair, read_input_text
from hypref_server.analysis.reviewed import open_reviewed, refuse_standard_input
from hypref_server.annotations.exchange.exporting import (
    EXPORT_FORMATS,
    export_bytes,
    export_name,
    export_notices,
    write_export,
)
from hypref_server.annotations.exchange.json_lines import annotation_report, suggestion_report
from hypref_server.annotations.exchange.other_system import OtherSystemError
from hypref_server.annotations.exchange.reading import (
    JSON_SUFFIXES,
    ImportChoices,
    import_lines,
    lines_to_import,
)
from hypref_server.annotations.listing import Placed
from hypref_server.annotations.mqm import NO_ERROR
from hypref_server.annotations.review import Review, require_review
from hypref_server.annotations.scorecard import build_scorecard
from hypref_server.annotations.store.sidecar import draft_of, sidecars_of
from hypref_server.cli.flags import format_option, input_options
from hypref_server.cli.terminal import print_json, print_notices, refuse_document_name
from hypref_server.errors import InputError
from hypref_server.files.archives import extension_of, unpacked_name
from hypref_server.project.pairing.names import EXPORT_SUFFIXES
from hypref_server.views.review.annotation_text import byline, in_source
from hypref_server.views.review.import_text import import_notices, import_summary
from hypref_server.views.review.scorecard_files import SCORECARD_FORMATS, scorecard_bytes, write_scorecard
from hypref_server.views.review.scorecard_text import scorecard_text, verdict
from hypref_server.views.safe_text import printable

_COLOURS = {"open": "yellow", "changed": "cyan", "fixed": "green", "orphaned": "red"}
_OTHER_SUFFIXES = ("xls", "ods", "csv", "tsv", "html", "pdf")  # that would promise another kind of scorecard
_QUOTED_CHARACTERS = 60


@click.group()
def annotations() -> None:
    """List, score, export and import a review's annotations.

    They are kept beside the draft, in HYP.annotations.jsonl. The draft needs no reference.

    \b
    Example:
      hypref annotations summary hyp.de
    """


@annotations.command("list")
@click.argument("hypothesis", metavar="HYP")
@input_options
@format_option("text", "json")
def list_(output: str, **inputs: Any) -> None:
    """List the annotations, placed in the draft as it is now.

    \b
    Example:
      hypref annotations list hyp.de --format json
    """
    review = _open_review(Inputs(**inputs))
    if output == "json":
        reports = [annotation_report(placed) for placed in review.placed()]
        numbers = [index + 1 for index in review.changed()]
        listed = {"annotations": reports, "progress": review.progress().report(), "changed": numbers}
        suggested = list(map(suggestion_report, review.suggestions()))
        print_json(listed | ({"suggestions": suggested} if suggested else {}))
        return
    for placed in review.placed():
        changed = placed.segment is not None and review.is_changed(placed.segment)
        click.echo(_line(inputs["hypothesis"], placed, changed))
    click.echo(_summary(review) if review.raters() else "No annotations.", err=True)
    if pending := len(review.pending()):
        click.echo(f"Suggestions to accept or reject in the editor: {pending}.", err=True)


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
    hypref annotations summary locale/ -o scorecard.xlsx
    """
    path = None if file in (None, "-") else Path(file or "")
    suffix = extension_of(path.name) if path else ""
    if not output and suffix in _OTHER_SUFFIXES:
        raise InputError(
            f"A scorecard is text, JSON or xlsx, not {suffix}. Choose another name, or --format."
        )
    kind = output or (suffix if suffix in SCORECARD_FORMATS else "text")
    if kind == "xlsx" and not path and sys.stdout.isatty():
        raise InputError("A workbook needs a file. Add -o scorecard.xlsx.")
    reviews = _open_reviews(hypotheses, inputs)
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


def _open_reviews(names: Sequence[str], flags: dict[str, Any]) -> list[Review]:
    """Each draft's review once, for each --system. A sidecar, as from a wildcard, stands for its draft."""
    reviews = []
    for name, own in dict.fromkeys(draft_of(name) or (name, None) for name in names):
        if os.path.isdir(name) and not sidecars_of(Path(name)):  # a project, as `report` takes it
            drafts, passed_over = open_reviewed([name], Inputs(name, **flags))
            print_notices(passed_over)
            reviews += [draft.review for draft in drafts]
            continue
        for system in [own] if own else flags["systems"] or [None]:
            inputs = replace(Inputs(name, **flags), systems=(system,) if system else ())
            reviews.append(_open_review(inputs, warn=lambda notices: None))
    return list({os.path.realpath(review.sidecar.path): review for review in reviews}.values())


@annotations.command()
@click.argument("hypothesis", metavar="HYP")
@input_options
@click.option(
    "--format", "output", type=click.Choice(EXPORT_FORMATS),
    help="WMT's MQM TSV, JSON Lines, CSV for spreadsheets, Marot's TSV, or a campaign for Pearmut. "
    "[default: by the name of FILE, else tsv]",
)  # fmt: skip
@click.option(
    "-o", "--output", "file", metavar="FILE",
    help="Write here rather than to standard output. In a folder, the file is named for the draft.",
)  # fmt: skip
@click.option("--force", is_flag=True, help="Replace FILE even if it is no earlier export of this review.")
def export(output: str | None, file: str | None, force: bool, **inputs: Any) -> None:
    """Write the annotations in a format for other tools. --system names the draft there.

    \b
    hypref annotations export hyp.de --format csv -o .
    """
    review, system = _open_review(Inputs(**inputs)), next(iter(inputs["systems"]), None)
    path = None if file in (None, "-") else Path(file or "")
    if path and not path.is_dir():
        refuse_document_name(path, "For a spreadsheet export .csv; `annotations summary` writes a workbook.")
    kind = output or (_format_named(path) if path and not path.is_dir() else "tsv")
    data = export_bytes(review, kind, system)
    print_notices(export_notices(review, kind))
    if path is None:
        click.echo(data, nl=False)
        return
    path = path / export_name(review, kind) if path.is_dir() else path
    write_export(path, data, review, force)
    what = "a campaign" if kind == "pearmut" else plural(len(review.placed()), "annotation")
    click.echo(f"Wrote {what} to {printable(str(path))}.", err=True)


def _format_named(path: Path) -> str:
    name, suffix = unpacked_name(path.name).lower(), extension_of(path.name)
    usual = "jsonl" if suffix in JSON_SUFFIXES else "csv" if suffix == "csv" else "tsv"
    return next((kind for kind, ending in EXPORT_SUFFIXES.items() if name.endswith(ending)), usual)


@annotations.command("import")
@click.argument("hypothesis", metavar="HYP")
@click.argument("file", metavar="FILE")
@input_options
@click.option(
    "--rater", metavar="NAME", help="Whose the annotations are that name no rater. [default: one other rater]"
)
@click.option("--suggestions", is_flag=True, help="Take even a rater's errors only as suggestions.")
@click.option(
    "--delete-missing", is_flag=True, help="Delete the annotations whose rows a CSV export has lost."
)
@click.option("--force", is_flag=True, help="Import the rows even if they seem to be another system's.")
def import_(
    file: str, rater: str | None, suggestions: bool, delete_missing: bool, force: bool, **inputs: Any
) -> None:
    """Add the annotations or suggestions of FILE. --system chooses among several.

    FILE is an export, also one edited and saved as CSV or xlsx; a colleague's sidecar; WMT's, Marot's or
    Pearmut's file; or the error spans of xCOMET or an LLM judge, as suggestions.

    \b
    hypref annotations import hyp.de hyp.de.annotations.csv
    hypref annotations import hyp.de xcomet.json
    """
    review, system = _open_review(Inputs(**inputs)), next(iter(inputs["systems"]), None)
    name = input_name(Path(file))
    lines = lines_to_import(Path(file), review.evaluation.settings.encoding, read_input_text)
    choices = ImportChoices(system, (rater or "").strip(), suggestions, delete_missing, force)
    try:
        incoming, imported = import_lines(review, lines, name, choices)
    except OtherSystemError as error:
        raise InputError(f"{error} Nothing was imported. If it is this draft's, add --force.") from error
    print_notices(import_notices(review, incoming, imported))
    if incoming.missing and incoming.can_delete_missing and not delete_missing:
        print_notices(["To delete them here too, import it with --delete-missing."])
    click.echo("\n".join(import_summary(review, incoming, imported)))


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
    refuse_standard_input([inputs.hypothesis])
    _, evaluation = open_pair(inputs, needs="nothing", warn=print_notices)
    review = require_review(evaluation)
    warn(review.problems)
    return review


def _line(name: str, placed: Placed, changed: bool) -> str:
    place = f"{name}:{placed.start.line + 1}:{placed.start.column + 1}" if placed.start else name
    state = click.style(placed.status, fg=_COLOURS[placed.status])
    text = placed.text if len(placed.text) <= _QUOTED_CHARACTERS else placed.text[:_QUOTED_CHARACTERS] + "…"
    said = f"{placed.severity} [{placed.category}]" + (f" “{text}”" if text else "")
    if placed.is_approval:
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
