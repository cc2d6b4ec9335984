"""The registry of commands. A new one is a module here, with a command of its name, and a line below."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from hypref_server.errors import InputError

# A command's module is imported only when it runs, so that `--help` is instant.
_COMMANDS = {
    "score": "Print the corpus scores and their signatures.",
    "check": "Find the faults in a draft, or in a project's translations.",
    "explain": "Explain one line's scores, as the hover does.",
    "compare": "Compare systems with a baseline, and say why they differ.",
    "rank": "Rank systems in one table, with paired tests between all.",
    "report": "Write a ranking or a review as one HTML file.",
    "annotations": "List, score, export and import a review's annotations.",
    "correlate": "Say which metric agrees best with human judgements.",
    "align": "Print the word links to the source, in Pharaoh format.",
    "serve": "Run the language server on standard input and output.",
    "demo": "Watch the real server follow a correction to an example.",
}
_METRIC_FLAGS = ("-m", "--metrics")
_EXAMPLES = """\b
Examples:
  hypref score hyp.txt -r ref.txt
  hypref check locale/
  hypref rank --help"""


class _Commands(click.Group):
    """The commands, each loaded when it is asked for. Bad input ends one with a message and status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before numpy loads: its threads would only spin
        known = cmd_name in _COMMANDS
        return getattr(import_module(f"{__package__}.{cmd_name}"), cmd_name) if known else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing and (advice := _advice(args[0])):
            ctx.fail(f"No such command {args[0]!r}. {advice}")
        name, command, rest = super().resolve_command(ctx, args)
        return name, command, _with_one_list_of_metrics(rest)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                _choose_encoding(stream)
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"hypref: {error}", err=True)
            ctx.exit(2)


def _advice(word: str) -> str | None:
    """What was probably meant by a word that stands in the place of a command."""
    from difflib import get_close_matches

    if os.path.exists(word):
        return "A command, such as score or check, goes before the files."
    close = get_close_matches(word.lower(), _COMMANDS, n=1, cutoff=0.7)
    return f"Did you mean {close[0]!r}?" if close else None


def _with_one_list_of_metrics(arguments: list[str]) -> list[str]:
    """Reads sacreBLEU's `-m bleu chrf`, and `-m bleu -m chrf`, as `-m bleu,chrf`."""
    joined: list[str] = []
    place, is_open = 0, False  # of the list, and whether a further name would continue it
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if before in _METRIC_FLAGS and not place:
            place, is_open = len(joined), True
            joined.append(argument)
        elif before in _METRIC_FLAGS:
            joined[place:] = [f"{joined[place]},{argument}", *joined[place + 1 : -1]]
            is_open = True
        elif is_open := is_open and _is_metric(argument):
            joined[place] += f",{argument}"
        else:
            joined.append(argument)
    return joined


def _is_metric(argument: str) -> bool:
    if argument.startswith("-") or os.path.exists(argument):
        return False
    from hypref.metrics import METRICS
    from hypref.options import metric_name

    return metric_name(argument) in METRICS


def _choose_encoding(stream: io.TextIOWrapper) -> None:
    """Gives files and pipes UTF-8, not Windows's code page, and a terminal escapes for what it lacks."""
    chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
    stream.reconfigure(encoding=stream.encoding if chosen else "utf-8", errors="backslashreplace")


@click.group(cls=_Commands, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hypref", message="hypref %(version)s")
def main() -> None:
    """Score system output and see why it scores so, or check and review a translation.

    HYP is a system's output or a draft: plain lines, or a format such as Kaldi, JSON Lines, XLIFF or PO.
    For standard input, write -.
    """
