"""The flags that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from hypref_server.formats import FORMATS

_FEWEST_RESAMPLES = 40  # fewer have no 95% interval
_MOST_RESAMPLES = 1_000_000
_INPUT_OPTIONS = [
    click.option(
        "-r", "--reference", "references", multiple=True, metavar="REF",
        help="A reference file; repeatable. Without it HYP is paired as in the editor.",
    ),
    click.option("-s", "--source", metavar="SRC", help="The source text."),
    click.option(
        "--peer", "peers", multiple=True, metavar="FILE",
        help="Another system's output for the same segments, for learned and likely-error; repeatable.",
    ),
    click.option("-m", "--metrics", metavar="LIST", help="Comma-separated. [default: by the profile]"),
    click.option(
        "--tokenize", metavar="NAME",
        help="auto, 13a, intl, zh, char, mixed, none, ja-mecab or ko-mecab. [default: auto]",
    ),
    click.option("--lowercase", is_flag=True, default=None, help="Ignore case."),
    click.option("--normalize", metavar="LIST", help="Any of nfc, nfkc, punctuation, subwords."),
    click.option("--input-format", metavar="NAME", help=f"auto, {', '.join(FORMATS)}. [default: auto]"),
    click.option(
        "--system", "systems", multiple=True, metavar="NAME", help="One system of a file that holds several."
    ),
    click.option(
        "--profile", metavar="NAME",
        help="translation, transcript, summary or caption. [default: by the format]",
    ),
    click.option("--encoding", metavar="NAME", help="For files that are neither UTF-8 nor marked by a BOM."),
    click.option(
        "--set", "assignments", multiple=True, metavar="KEY=VALUE",
        help="Any key of hypref.toml, such as bleu.smooth=floor; repeatable.",
    ),
]  # fmt: skip


def input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags for files and settings, which a command receives under the names of `Inputs`' fields."""
    for option in reversed(_INPUT_OPTIONS):
        command = option(command)
    return command


since_option = click.option(
    "--since", metavar="REV|FILE",
    help="Set the draft against its earlier self: a git revision, a file, or a copy of the project's folder.",
)  # fmt: skip


def format_option(*formats: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("--format", "output", type=click.Choice(formats), default="text", show_default=True)


def resampling_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --seed and --resamples, which a command receives together as `resampling`."""
    from hypref.significance.bootstrap import Resampling  # not before `score` has set numpy's threads

    seed = click.option(
        "--seed", type=click.IntRange(min=0), default=Resampling().seed, show_default=True, metavar="N",
        help="Of the bootstrap's random draws.",
    )  # fmt: skip
    resamples = click.option(
        "--resamples", type=click.IntRange(_FEWEST_RESAMPLES, _MOST_RESAMPLES), metavar="N",
        default=Resampling().resamples, show_default=True, help="How many the bootstrap draws.",
    )  # fmt: skip

    @wraps(command)
    def with_resampling(seed: int, resamples: int, **flags: Any) -> None:
        command(resampling=Resampling(seed, resamples), **flags)

    return seed(resamples(with_resampling))
