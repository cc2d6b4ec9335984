"""The work of `hypref score`: plain files stream, and all else goes through the editor's engine."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import StringIO
from pathlib import Path
from typing import IO

from hypref.metrics.base import Score
from hypref.results import plain_scores
from hypref_server.analysis.inputs import STANDARD_INPUT, Inputs, choose_pair, flag_overrides, open_pair
from hypref_server.analysis.streaming.plain_file import NotPlainError
from hypref_server.analysis.streaming.plain_pair import PlainPair, open_plain_pair
from hypref_server.analysis.streaming.run import Run
from hypref_server.cli.score_output import Results, line_writer, print_results
from hypref_server.cli.terminal import follow, settle
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, absolute
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.loading import load_settings
from hypref_server.views.report import corpus_report, reading_report, unscored_report

_KEPT_IN_MEMORY = 1 << 24  # of the lines' scores, which are printed after the corpus's are known


def print_scores(inputs: Inputs, lines: bool, output: str, jobs: int | None) -> None:
    if plain := _open_plain(inputs):
        _stream(*plain, lines, output, jobs)
    else:
        _evaluate(inputs, lines, output)


def _open_plain(inputs: Inputs) -> tuple[Pair, PlainPair] | None:
    """Says nothing of what is wrong: the engine meets the same fault, and words all refusals."""
    named = list(map(Path, filter(None, (inputs.hypothesis, *inputs.references, inputs.source))))
    with suppress(InputError, NotPlainError, OSError):
        if STANDARD_INPUT not in named and all(path.is_file() for path in named):
            disk = Disk()
            settings = load_settings(absolute(inputs.hypothesis).parent, disk, flag_overrides(inputs))
            pair = choose_pair(inputs, settings, disk, strict=True)
            return pair, open_plain_pair(pair, settings)
    return None


def _stream(pair: Pair, plain: PlainPair, lines: bool, output: str, jobs: int | None) -> None:
    write_line = line_writer(output, plain.files[0].line_ends + 1) if lines else None
    run = Run(plain)
    with _spool() if lines else StringIO() as kept:
        follow(run.steps(jobs, write_line, kept.write))
        scores = run.corpus_scores()
        report = unscored_report(pair, run.notices())
        report |= {"segments": plain.count, "complete": True, "corpus": plain_scores(scores)}
        report |= {"reading": reading_report(plain.heads), "doubtful": run.slipped}
        kept.seek(0)
        texts = iter(partial(kept.read, 1 << 20), "")
        print_results(Results(report, plain.scorer, scores, texts if lines else None), output)


def _spool() -> IO[str]:
    from tempfile import SpooledTemporaryFile

    return SpooledTemporaryFile(_KEPT_IN_MEMORY, "w+", encoding="utf-8", newline="")


def _evaluate(inputs: Inputs, lines: bool, output: str) -> None:
    pair, evaluation = open_pair(inputs)
    evaluation.pairing.finish()
    if problem := evaluation.pairing_problem():
        raise InputError(problem)
    settle(evaluation)
    scores, hypothesis = evaluation.corpus_scores(), evaluation.sides.hypothesis

    def texts() -> Iterator[str]:
        write_line = line_writer(output, len(hypothesis.document.lines))
        unpaired = {name: Score(None, score.signature) for name, score in scores.items()}
        for index, row in enumerate(evaluation.rows[: evaluation.matching.count]):
            if row or output != "text":
                own = evaluation.maker.line_scores(row) if row else unpaired
                line = hypothesis.segments.place(index, 0).line + 1
                yield write_line(evaluation.scorer, index + 1, line, hypothesis.segments.id(index), own)

    report = corpus_report(pair, evaluation)
    print_results(Results(report, evaluation.scorer, scores, texts() if lines else None), output)
