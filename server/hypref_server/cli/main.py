"""The commands and their flags. Each imports its code when it runs, so that `--help` is instant."""

import io
import os
import sys
from collections.abc import Callable
from typing import Any

import click

from hypref_server.errors import InputError

_INPUT_OPTIONS = [
    click.argument("hypothesis", metavar="HYP"),
    click.option(
        "-r", "--reference", "references", multiple=True, metavar="REF",
        help="A reference file; repeatable. Without it HYP is paired as in the editor.",
    ),
    click.option("-s", "--source", metavar="SRC", help="The source text."),
    click.option("-m", "--metrics", metavar="LIST", help="Comma-separated. [default: wer,bleu,pet,pef]"),
    click.option("--tokenize", metavar="NAME", help="auto, 13a, intl, zh, char or none. [default: auto]"),
    click.option("--lowercase", is_flag=True, default=None, help="Ignore case."),
    click.option("--normalize", metavar="LIST", help="Any of nfc, nfkc, punctuation, subwords."),
    click.option("--input-format", metavar="NAME", help="auto or lines. [default: auto]"),
    click.option("--encoding", metavar="NAME", help="For files that are neither UTF-8 nor marked by a BOM."),
    click.option(
        "--set", "assignments", multiple=True, metavar="KEY=VALUE",
        help="Any key of hypref.toml, such as bleu.smooth=floor; repeatable.",
    ),
]  # fmt: skip


def _input_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_INPUT_OPTIONS):
        command = option(command)
    return command


def _format_option(*formats: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("--format", "output", type=click.Choice(formats), default="text", show_default=True)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # a narrow locale is no reason to fail
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"hypref: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hypref", message="hypref %(version)s")
def main() -> None:
    """Score system output against references, and see why it scores so.

    HYP is a file with one segment on each line, or - for standard input.
    """


@main.command()
@_input_options
@click.option("--lines", is_flag=True, help="Also give each line's scores.")
@_format_option("text", "json", "tsv")
def score(lines: bool, output: str, **inputs: Any) -> None:
    """Print the corpus scores and their signatures."""
    from hypref_server.cli.inputs import Inputs
    from hypref_server.cli.score import print_scores

    print_scores(Inputs(**inputs), lines, output)


@main.command()
@_input_options
@click.option(
    "--fail-on", type=click.Choice(["error", "warning", "information"]), default="error", show_default=True,
    help="Exit with 1 if there is a finding of this severity or worse.",
)  # fmt: skip
@_format_option("text", "json")
def check(fail_on: str, output: str, **inputs: Any) -> None:
    """List the findings that the editor would show."""
    from hypref_server.cli.check import print_findings
    from hypref_server.cli.inputs import Inputs

    sys.exit(1 if print_findings(Inputs(**inputs), fail_on, output) else 0)


@main.command()
@_input_options
@click.option("--line", type=click.IntRange(min=1), metavar="N", help="The line of HYP, from 1.")
@click.option("--id", "segment_id", metavar="ID", help="The segment's id, in a format that has ids.")
def explain(line: int | None, segment_id: str | None, **inputs: Any) -> None:
    """Explain one line's scores, as the hover does."""
    if (line is None) == (segment_id is None):
        raise click.UsageError("Give either --line N or --id ID.")
    from hypref_server.cli.explain import print_explanation
    from hypref_server.cli.inputs import Inputs

    print_explanation(Inputs(**inputs), line, segment_id)


@main.command()
@click.option("--stdio", is_flag=True, help="Accepted because editors pass it; there is no other transport.")
def serve(stdio: bool) -> None:
    """Run the language server on standard input and output."""
    # One stray print would break the connection, so standard output is taken away before any import.
    wire = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    from hypref_server.lsp.serve import serve as run_server

    run_server(wire)


@main.command()
def demo() -> None:
    """Watch the real server follow a correction to an example."""
    from hypref_server.cli.demo import run_demo

    run_demo()
