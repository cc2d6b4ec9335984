"""Trains the part of `likely-error` that reads the links to the source, or measures it on left-out sets.

    python -m scripts.train_source_errors DATA/human          # writes the weights into the package
    python -m scripts.train_source_errors DATA/human --table  # prints a table for the manual

It needs the `models` extra. The sets are those of `train_likely_error`, whose lines also have a `src`.
Of each it reads a sample, which stands for one file.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hypref.metrics.coverage import SourceLinks
from hypref.text.words import MARKABLE_WORDS
from hypref_server.checks.coverage import source_links
from hypref_server.checks.error_spans.features import (
    LogisticModel,
    features_of,
    parallel_texts,
    shipped_model,
)
from hypref_server.checks.error_spans.ranking import candidates_of
from hypref_server.checks.error_spans.source_features import (
    SOURCE_WEIGHTS_FILE,
    SourceFeatures,
    SourceModel,
    source_features_of,
)
from hypref_server.checks.error_spans.vocabulary import words_of
from hypref_server.checks.reading.text import TokenizedText
from scripts import train_likely_error as base
from tests.support.linked_lines import linked_lines

LINES = 400  # of each set
OUTPUTS = 4  # of each segment
SETUPS = {"source alone": (False, True), "reference": (True, False), "reference and source": (True, True)}
ABOUT = (
    "Weights for the log-odds that a judge marks a word: by its links to the source alone, and to add beside "
    "references or peers. Written by scripts/train_source_errors.py."
)


class Sample(NamedTuple):
    file: base.File
    links: list[SourceLinks | None]


def sampled_rows(path: Path) -> list[dict[str, Any]]:
    """A seeded sample of a judged set: some of its segments, with a few systems' outputs for each."""
    segments = defaultdict(list)
    for row in map(json.loads, path.read_bytes().splitlines()):
        segments[row["seg_id"]].append(row)
    numbers, rows = sorted(segments), []
    random.Random(0).shuffle(numbers)
    for number in numbers:
        if len(rows) < LINES:
            rows += random.Random(number).sample(segments[number], min(OUTPUTS, len(segments[number])))
    return rows


def load_sample(path: Path) -> Sample:
    rows = sampled_rows(path)
    links = map(source_links, linked_lines((row["hyp"], row["src"]) for row in rows))
    return Sample([base.line_of(row, ()) for row in rows], list(links))


def examples_of(sample: Sample, model: LogisticModel) -> tuple[base.Examples, base.Array]:
    """A sample's words as examples, and the log-odds that `model` gives them by the reference."""
    vocabulary = base.vocabulary_of(sample.file, has_reference=True)
    rows, wrong, lengths, given = [], [], [], []
    for line, links in zip(*sample, strict=True):
        spans, parallel = MARKABLE_WORDS.spans(line.text), parallel_texts((line.reference,), ())
        if spans and links and parallel:
            rows.append(np.array(source_features_of(line.text, links)).T)
            given += model.log_odds(features_of(words_of(line.text), len(line.text), parallel, vocabulary))
            wrong += [line.wrong[start:end].mean() for start, end in spans]
            weight = base.MOSTLY_WRONG_WEIGHT if line.mostly_wrong else 1
            lengths += [weight * (end - start) for start, end in spans]
    return base.Examples(np.concatenate(rows), np.array(wrong), np.array(lengths) / sum(lengths)), np.array(
        given
    )


def train(samples: Sequence[Sample], model: LogisticModel) -> list[base.Weights]:
    """The weights for the links alone, and for what they add to `model`."""
    parts, given = zip(*(examples_of(sample, model) for sample in samples), strict=True)
    width, trained = SourceFeatures._fields.index("bias"), []
    for known in (0 * np.concatenate(given), np.concatenate(given)):
        order = base.fit_order(parts, width, known)
        x, y, weights = base.joined(parts)
        log_odds = x[:, :width] @ order + known
        top = log_odds >= np.quantile(log_odds, 1 - base.CALIBRATED_SHARE)
        bias = base.fit(base.Examples(x[top, width:], y[top], weights[top]), np.zeros(1), log_odds[top])
        trained.append(
            dict(zip(SourceFeatures._fields, np.append(order, bias).round(3).tolist(), strict=True))
        )
    return trained


def over_chance(
    sample: Sample, model: LogisticModel, by_links: SourceModel, has_reference: bool, has_source: bool
) -> list[float]:
    """The marks' precision over chance, for each share of the text that may be marked."""
    vocabulary, found = base.vocabulary_of(sample.file, has_reference), []
    for line, links in zip(*sample, strict=True):
        evidence = by_links.evidence(TokenizedText(line.text), links) if links and has_source else None
        found.append(candidates_of(line.segment(has_reference, 0), vocabulary, model, evidence))
    return [base.over_chance(base.marked_lines(sample.file, found, share)) for share in base.SHARES]


def print_table(folder: Path) -> None:
    samples = {name: load_sample(folder / f"{name}.jsonl") for name in base.SETS}
    figures = {}
    for fold in base.FOLDS:
        others = [name for name in base.SETS if name not in fold]
        model = LogisticModel(base.train([base.examples_of([samples[name].file], 0) for name in others]))
        by_links = SourceModel(*train([samples[name] for name in others], model))
        for name in fold:
            figures[name] = [over_chance(samples[name], model, by_links, *setup) for setup in SETUPS.values()]
    table = np.array([figures[name] for name in base.SETS])
    base.print_table(
        (f"{share}, {title}", "{:.1f}", table[:, setup, number : number + 1])
        for number, share in enumerate(base.SHARES)
        for setup, title in enumerate(SETUPS)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds " + ", ".join(f"{name}.jsonl" for name in base.SETS))
    parser.add_argument("--table", action="store_true", help="measure on left-out sets, and write nothing")
    arguments = parser.parse_args()
    if arguments.table:
        print_table(arguments.folder)
        return
    alone, beside = train(
        [load_sample(arguments.folder / f"{name}.jsonl") for name in base.SETS], shipped_model()
    )
    content = {"about": ABOUT, "credit": base.CREDIT, "alone": alone, "beside": beside}
    SOURCE_WEIGHTS_FILE.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
