"""The flags that several commands share."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from hypref_server.formats import FORMATS

if TYPE_CHECKING:
    from hypref.metrics import AnyMetric

_SOURCE_OPTION = click.option("-s", "--source", metavar="SRC", help="The source text.")
_READING_OPTIONS = [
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
_INPUT_OPTIONS = [
    click.option(
        "-r", "--reference", "references", multiple=True, metavar="REF",
        help="A reference file; repeatable. Without it HYP is paired as in the editor.",
    ),
    _SOURCE_OPTION,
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
    click.option(
        "--normalize", metavar="LIST",
        help="Any of nfc, nfkc, punctuation, subwords, whisper-english, whisper-multilingual.",
    ),
    click.option(
        "--words", metavar="FILE",
        help="A list of words, or one for each utterance: adds the WER on those words and on the rest.",
    ),
    click.option(
        "--resegment/--no-resegment", default=None,
        help="Cut the output to fit the reference's segments, with the fewest word errors. "
        "[default: for timed files]",
    ),
    *_READING_OPTIONS,
]  # fmt: skip


def input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags for files and settings, which a command receives under the names of `Inputs`' fields."""

    @wraps(command)
    def with_roles_checked(**flags: Any) -> None:
        _doubt_references(flags.get("hypothesis") or "", flags["references"])
        command(**flags)

    checked: Callable[..., None] = with_roles_checked
    for option in reversed(_INPUT_OPTIONS):
        checked = option(checked)
    return checked


def _doubt_references(hypothesis: str, references: Sequence[str]) -> None:
    """Says so if the names suggest that -r has the wrong file, which would be scored like any other."""
    from hypref_server.cli.terminal import print_notices
    from hypref_server.project.pairing.names import read_name

    def role(path: str) -> str | None:
        name = read_name(os.path.basename(path))
        return name.role if name.clear and not name.phrase else None

    for reference in references:
        if role(reference) == "source":
            print_notices([f"{reference} is named like a source, but -r makes it a reference. Is -s meant?"])
        elif (role(reference), role(hypothesis)) == ("hypothesis", "reference"):
            print_notices([f"{hypothesis} is scored, with {reference} as its reference. Are they swapped?"])


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds those of `input_options` that a command needs to read a hypothesis and its source."""
    for option in reversed([_SOURCE_OPTION, *_READING_OPTIONS]):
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
    # Here, since `--help` and `score` do not wait for it.
    from hypref.significance.bootstrap import FEWEST_RESAMPLES, MOST_RESAMPLES, Resampling

    seed = click.option(
        "--seed", type=click.IntRange(min=0), default=Resampling().seed, show_default=True, metavar="N",
        help="Of the bootstrap's random draws.",
    )  # fmt: skip
    resamples = click.option(
        "--resamples", type=click.IntRange(FEWEST_RESAMPLES, MOST_RESAMPLES), metavar="N",
        default=Resampling().resamples, show_default=True, help="How many the bootstrap draws.",
    )  # fmt: skip

    @wraps(command)
    def with_resampling(seed: int, resamples: int, **flags: Any) -> None:
        command(resampling=Resampling(seed, resamples), **flags)

    return seed(resamples(with_resampling))


def group_options(resamples: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds the flags for groups, which a command receives together as `grouping`: None if there are none."""
    by = click.option(
        "--by", metavar="KEY|speaker|FILE[:COLUMN]",
        help="Also score each group of segments: by a key, by speaker, or by a table's (first) column.",
    )  # fmt: skip
    exclude = click.option(
        "--exclude", multiple=True, metavar="[BY=]GROUP",
        help="Leave out a group's segments, such as canary; repeatable. [default BY: that of --by]",
    )  # fmt: skip
    resample_by = click.option(
        "--resample-by", metavar="BY",
        help="Have the bootstrap draw whole documents: `document`, or anything that --by takes.",
    )  # fmt: skip

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def grouped(
            by: str | None, exclude: tuple[str, ...], resample_by: str | None = None, **flags: Any
        ) -> None:
            if not (by or exclude or resample_by):
                return command(grouping=None, **flags)
            from hypref_server.analysis.groups import Grouping  # which loads the engine

            return command(grouping=Grouping(by, exclude, resample_by), **flags)

        return by(exclude(resample_by(grouped) if resamples else grouped))

    return decorate


class Figures(NamedTuple):
    """How the user wants the scores written."""

    bare: bool = False
    digits: int | None = None

    def apply(self, metrics: Mapping[str, "AnyMetric"]) -> None:
        for metric in metrics.values() if self.digits is not None else ():
            metric.wording.digits = self.digits or 0


def figure_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds -b and -w to a command that has --format. It receives them together as `figures`."""
    bare = click.option(
        "-b", "--bare", "--score-only", "bare", is_flag=True, help="Print the scores and no more."
    )
    width = click.option(
        "-w", "--width", type=click.IntRange(0, 15), metavar="N",
        help="Decimal places. JSON and TSV are never rounded. [default: by the metric]",
    )  # fmt: skip

    @wraps(command)
    def with_figures(bare: bool, width: int | None, **flags: Any) -> None:
        if bare and flags["output"] != "text":
            raise click.UsageError(
                f"-b prints bare numbers, so it cannot go with --format {flags['output']}."
            )
        command(figures=Figures(bare, width), **flags)

    return bare(width(with_figures))
