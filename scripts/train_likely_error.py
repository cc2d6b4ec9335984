"""Trains the model behind the `likely-error` marks, or measures it on sets that it was not trained on.

    python scripts/train_likely_error.py DATA/human            # writes the weights into the package
    python scripts/train_likely_error.py DATA/human --table    # prints tables for docs/reference/agreement.md

Each line of SET.jsonl has `system`, `seg_id`, `ref`, `hyp`, and the `spans` of `hyp` that a judge marked.
"""

import argparse
import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.segment import Segment
from hypref.text.words import MARKABLE_WORDS
from hypref_server.checks.base import Finding
from hypref_server.checks.error_spans.budget import MarkBudget
from hypref_server.checks.error_spans.candidates import Candidates
from hypref_server.checks.error_spans.features import (
    WEIGHTS_FILE,
    Features,
    LogisticModel,
    features_of,
    parallel_texts,
)
from hypref_server.checks.error_spans.marks import marks_of
from hypref_server.checks.error_spans.ranking import candidates_of
from hypref_server.checks.error_spans.vocabulary import Vocabulary, WordCounts, words_of
from hypref_server.checks.likely_error import PROPOSAL

Array = NDArray[np.float64]
Weights = dict[str, float]

# Sets that share text are left out together: the TED sets have the same talks, and WMT24's the same source.
FOLDS = (("mqm-ted21.en-de", "mqm-ted21.zh-en"), ("esa-wmt24.en-zh", "esa-wmt24.en-hi"))
SETS = [name for fold in FOLDS for name in fold]
ALL = 99  # peers
TRAINED_WITH = (0, 2, ALL)
SETUPS = {  # whether there is a reference, and how many peers
    "reference": (True, 0),
    "reference, two peers": (True, 2),
    "reference, all peers": (True, ALL),
    "all peers, no reference": (False, ALL),
}
SHARES = (0.05, 0.02)
PENALTY = 0.003  # L2; the features share a scale
MOSTLY_WRONG_WEIGHT = 0.3  # such a line says little about where in a line the errors are
CALIBRATED_SHARE = 0.05  # the confidence need only be right for words that may be marked
ABOUT = "Weights for the log-odds that a judge marks a word. Written by scripts/train_likely_error.py."
CREDIT = (
    "Trained on error spans marked by professional translators for the WMT21 TED MQM data "
    "(github.com/google/wmt-mqm-human-evaluation) and by the WMT24 Error Span Annotation annotators "
    "(github.com/wmt-conference/wmt24-news-systems)."
)


class Line(NamedTuple):
    text: str
    reference: str
    peers: tuple[str, ...]  # in an order of chance
    wrong: NDArray[np.bool_]  # for each character, whether the judge marked it

    def segment(self, has_reference: bool, peers: int) -> Segment:
        return Segment(self.text, [self.reference if has_reference else ""], peers=self.peers[:peers])

    @property
    def mostly_wrong(self) -> bool:
        return bool(2 * self.wrong.sum() > len(self.text))


File = list[Line]


class Examples(NamedTuple):
    inputs: Array
    wrong: Array  # the share of each word's characters
    weights: Array  # they add up to 1


def line_of(row: dict[str, Any], peers: Iterable[str]) -> Line:
    wrong = np.zeros(len(row["hyp"]), dtype=np.bool_)
    for span in row["spans"]:
        wrong[span["start"] : span["end"]] = True
    return Line(row["hyp"], row["ref"], tuple(peers), wrong)


def load_set(path: Path) -> list[File]:
    """The lines of a judged set, with each system's output as a file."""
    segments, files = defaultdict(list), defaultdict(list)
    for row in map(json.loads, path.read_bytes().splitlines()):
        segments[row["seg_id"]].append(row)
    rng = random.Random(0)
    for _, rows in sorted(segments.items()):
        for row in rows:
            peers = sorted((other["hyp"] for other in rows if other is not row), key=lambda _: rng.random())
            files[row["system"]].append(line_of(row, peers))
    return list(files.values())


def vocabulary_of(file: File, has_reference: bool) -> Vocabulary:
    counts = WordCounts()
    peers = chain.from_iterable(zip_longest(*(line.peers for line in file), fillvalue=""))
    counts.recount((line.reference for line in file) if has_reference else peers)
    return counts.vocabulary()


def examples_of(files: Sequence[File], peers: int) -> Examples:
    """The training examples of these files. A word weighs as much as it has characters."""
    rows, wrong, lengths = [], [], []
    for file in files:
        vocabulary = vocabulary_of(file, has_reference=True)
        for line in file:
            words, spans = words_of(line.text), MARKABLE_WORDS.spans(line.text)
            parallel = parallel_texts((line.reference,), line.peers[:peers])
            if words and parallel:
                rows.append(np.array(features_of(words, len(line.text), parallel, vocabulary)).T)
                wrong += [line.wrong[start:end].sum() / (end - start) for start, end in spans]
                weight = MOSTLY_WRONG_WEIGHT if line.mostly_wrong else 1
                lengths += [weight * (end - start) for start, end in spans]
    return Examples(np.concatenate(rows), np.array(wrong), np.array(lengths) / sum(lengths))


def fit(examples: Examples, penalties: Array, given: Array | float = 0.0) -> Array:
    """Logistic regression by Newton's method, with steps short enough not to overshoot.

    `given` is a part of the log-odds that is not up for fitting.
    """
    x, y, weights = examples
    found = np.zeros(x.shape[1])
    for _ in range(15):
        guess = 1 / (1 + np.exp(-x @ found - given))
        curvature = (x.T * (weights * guess * (1 - guess))) @ x + np.diag(penalties + 1e-9)
        step = np.linalg.solve(curvature, x.T @ (weights * (guess - y)) + penalties * found)
        found -= step / max(1, np.abs(x @ step).max() / 2)
    return found


def joined(parts: Sequence[Examples]) -> Examples:
    x, y, weights = map(np.concatenate, zip(*parts, strict=True))
    return Examples(x, y, weights / len(parts))


def fit_order(parts: Sequence[Examples], width: int, given: Array | float = 0.0) -> Array:
    """The weights of the first `width` features, which put the words in order.

    Some judges mark five times as much as others, which says nothing about words. So for the order, each part
    has a bias of its own, and its errors weigh as much as any other's.
    """
    levelled = [
        Examples(np.hstack([x[:, :width], np.tile(own, (len(y), 1))]), y, 0.1 * weights / (weights @ y))
        for (x, y, weights), own in zip(parts, np.eye(len(parts)), strict=True)
    ]
    return fit(joined(levelled), np.array([PENALTY] * width + [0.0] * len(parts)), given)[:width]


def train(parts: Sequence[Examples]) -> Weights:
    """Fits first the order of the words, then the confidence."""
    width = Features._fields.index("few_parallel_texts")
    order = fit_order(parts, width)
    x, y, weights = joined([likeliest(part, order) for part in parts])
    biases = fit(Examples(x[:, width:], y, weights), np.zeros(2), given=x[:, :width] @ order)
    return dict(zip(Features._fields, np.concatenate([order, biases]).round(3).tolist(), strict=True))


def likeliest(examples: Examples, order: Array) -> Examples:
    x, y, weights = examples
    ranked = np.argsort(-x[:, : len(order)] @ order, kind="stable")
    top = ranked[np.cumsum(weights[ranked]) <= CALIBRATED_SHARE]
    return Examples(x[top], y[top], weights[top])


def write_weights(weights: Weights, path: Path) -> None:
    content = {"about": ABOUT, "credit": CREDIT, "weights": weights}
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


Marked = list[tuple[Line, Sequence[Finding]]]


def marked_lines(file: File, found: Sequence[Candidates | None], share: float) -> Marked:
    budget = MarkBudget(len(file), share)
    for index, (line, candidates) in enumerate(zip(file, found, strict=True)):
        budget.put(index, len(line.text), candidates)
    budget.balance()
    return [
        (line, marks_of(PROPOSAL, candidates, line.text, budget.marked(index)))
        for index, (line, candidates) in enumerate(zip(file, found, strict=True))
    ]


def precision(marked: Marked) -> float:
    return float(
        np.concatenate([line.wrong[m.start : m.end] for line, marks in marked for m in marks]).mean()
    )


def chance(lines: Iterable[Line]) -> float:
    return float(np.concatenate([line.wrong for line in lines]).mean())


def over_chance(marked: Marked) -> float:
    return precision(marked) / chance(line for line, _ in marked)


def measure(
    files: Sequence[File], model: LogisticModel, has_reference: bool, peers: int
) -> Iterator[list[float]]:
    """For each share: precision over chance; that without the lines that are mostly wrong; the precision;
    and the marks' mean confidence."""
    found = []
    for file in files:
        vocabulary = vocabulary_of(file, has_reference)
        found.append([candidates_of(line.segment(has_reference, peers), vocabulary, model) for line in file])
    for share in SHARES:
        marked = [each for both in zip(files, found, strict=True) for each in marked_lines(*both, share)]
        partly_right = [(line, marks) for line, marks in marked if not line.mostly_wrong]
        confidence = fmean(mark.confidence or 0 for _, marks in marked for mark in marks)
        yield [over_chance(marked), over_chance(partly_right), precision(marked), confidence]


def print_tables(sets: dict[str, list[File]], examples: dict[str, list[Examples]]) -> None:
    models: dict[str, LogisticModel] = {}
    for fold in FOLDS:
        weights = train([part for name in SETS if name not in fold for part in examples[name]])
        models |= dict.fromkeys(fold, LogisticModel(weights))
    figures = {
        title: np.array([list(measure(sets[name], models[name], *setup)) for name in SETS])
        for title, setup in SETUPS.items()
    }
    print_table(
        (f"{share}, {title}", "{:.1f} ({:.1f})", by_set[:, number, :2])
        for number, share in enumerate(SHARES)
        for title, by_set in figures.items()
    )
    default = figures["reference, all peers"][:, -1]
    print_table(
        [
            ("chance", "{:.0%}", np.array([[chance(chain.from_iterable(sets[name]))] for name in SETS])),
            (f"precision at {SHARES[-1]}, all peers", "{:.0%}", default[:, 2:3]),
            ("those marks' mean confidence", "{:.0%}", default[:, 3:]),
        ]
    )


def print_table(rows: Iterable[tuple[str, str, Array]]) -> None:
    """Each row is a title, the form of a cell, and the figures for each set."""
    table = [["", *SETS, "mean"], ["---"] * (len(SETS) + 2)]
    table += [
        [title, *(form.format(*cell) for cell in (*own, own.mean(axis=0)))] for title, form, own in rows
    ]
    sys.stdout.write("".join(f"| {' | '.join(row)} |\n" for row in table) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds " + ", ".join(f"{name}.jsonl" for name in SETS))
    parser.add_argument("--table", action="store_true", help="measure on left-out sets, and write nothing")
    arguments = parser.parse_args()
    paths = {name: arguments.folder / f"{name}.jsonl" for name in SETS}
    if missing := [str(path) for path in paths.values() if not path.is_file()]:
        parser.error(f"missing: {', '.join(missing)}")
    sets = {name: load_set(path) for name, path in paths.items()}
    examples = {name: [examples_of(files, peers) for peers in TRAINED_WITH] for name, files in sets.items()}
    if arguments.table:
        print_tables(sets, examples)
    else:
        weights = train([part for parts in examples.values() for part in parts])
        write_weights(weights, WEIGHTS_FILE)


if __name__ == "__main__":
    main()
