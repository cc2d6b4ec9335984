"""Trains the model behind the `likely-error` marks, or measures it on sets that it was not trained on.

    python scripts/train_likely_error.py DATA/human            # writes the weights into the package
    python scripts/train_likely_error.py DATA/human --table    # prints the table of docs/likely-errors.md

Each line of SET.jsonl has `system`, `seg_id`, `ref`, `hyp`, and the `spans` of `hyp` that a judge marked.
"""

import argparse
import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.segment import Segment
from hypref_server.engine.mark_budget import MarkBudget
from hypref_server.findings.model import Finding
from hypref_server.findings.suspects import model as shipped
from hypref_server.findings.suspects.candidates import Candidates
from hypref_server.findings.suspects.features import features_of
from hypref_server.findings.suspects.marks import marks_of
from hypref_server.findings.suspects.model import NAMES, WEIGHTS_FILE, Model, blend, inputs
from hypref_server.findings.suspects.ranking import candidates_of
from hypref_server.findings.suspects.witnesses import witnesses_of
from hypref_server.findings.suspects.words import placed_words

Array = NDArray[np.float64]
Weights = dict[str, list[float]]

# Sets that share text are left out together: the TED sets have the same talks, and WMT24's the same source.
FOLDS = (("mqm-ted21.en-de", "mqm-ted21.zh-en"), ("esa-wmt24.en-zh", "esa-wmt24.en-hi"))
SETS = [name for fold in FOLDS for name in fold]
ALL = 99  # peers
TRAINED_WITH = (0, 2, ALL)
SETUPS = {  # whether there is a reference, and how many peers
    "the reference": (True, 0),
    "and two peers": (True, 2),
    "and all peers": (True, ALL),
    "all peers alone": (False, ALL),
}
SHARES = (0.05, 0.02)
PENALTY = 0.003  # L2; the features share a scale
CLEAN_STRIDE = 4  # one in so many unmarked words stands for the rest
CALIBRATED_SHARE = 0.1  # the confidence need only be right for words that may be marked
ABOUT = (
    "Log-odds that a judge marks a word. Each feature has a weight for one text to compare with, and one "
    "for very many. Written by scripts/train_likely_error.py."
)
CREDIT = (
    "Trained on error spans marked by professional translators for the WMT21 TED MQM data "
    "(github.com/google/wmt-mqm-human-evaluation) and by the WMT24 Error Span Annotation annotators "
    "(github.com/wmt-conference/wmt24-news-systems)."
)


class Line(NamedTuple):
    system: str
    text: str
    reference: str
    peers: tuple[str, ...]  # in an order of chance
    wrong: NDArray[np.bool_]  # for each character, whether the judge marked it

    def segment(self, has_reference: bool, peers: int) -> Segment:
        return Segment(self.text, [self.reference if has_reference else ""], peers=self.peers[:peers])


class Examples(NamedTuple):
    inputs: Array
    wrong: Array  # the share of each word's characters
    weights: Array  # they add up to 1


def load_set(path: Path) -> list[Line]:
    segments = defaultdict(list)
    for row in map(json.loads, path.read_bytes().splitlines()):
        segments[row["seg_id"]].append(row)
    lines, rng = [], random.Random(0)
    for _, rows in sorted(segments.items()):
        for row in rows:
            wrong = np.zeros(len(row["hyp"]), dtype=np.bool_)
            for span in row["spans"]:
                wrong[span["start"] : span["end"]] = True
            peers = sorted((other["hyp"] for other in rows if other is not row), key=lambda _: rng.random())
            lines.append(Line(row["system"], row["hyp"], row["ref"], tuple(peers), wrong))
    return lines


def examples_of(lines: Sequence[Line], peers: int) -> Examples:
    """A word weighs as much as it has characters."""
    rows, wrong, lengths = [], [], []
    for line in lines:
        words, spans = placed_words(line.text)
        witnesses = witnesses_of((line.reference,), line.peers[:peers])
        if words and witnesses:
            own = inputs(features_of(words, len(line.text), witnesses)).T
            rows.append((own[:, :, None] * blend(witnesses)).reshape(len(words), -1))
            wrong += [line.wrong[start:end].sum() / (end - start) for start, end in spans]
            lengths += [end - start for start, end in spans]
    shares = np.array(wrong)
    kept = (shares > 0) | (np.arange(len(shares)) % CLEAN_STRIDE == 0)
    weights = (np.where(shares > 0, 1, CLEAN_STRIDE) * lengths)[kept]
    return Examples(np.concatenate(rows)[kept], shares[kept], weights / weights.sum())


def fit(examples: Examples, penalties: Array) -> Array:
    """Logistic regression by Newton's method, with steps short enough not to overshoot."""
    x, y, weights = examples
    found = np.zeros(x.shape[1])
    for _ in range(25):
        chance = 1 / (1 + np.exp(-x @ found))
        curvature = (x.T * (weights * chance * (1 - chance))) @ x + np.diag(penalties + 1e-9)
        step = np.linalg.solve(curvature, x.T @ (weights * (chance - y)) + penalties * found)
        found -= step / max(1, np.abs(x @ step).max() / 2)
    return found


def joined(parts: Sequence[Examples]) -> Examples:
    x, y, weights = map(np.concatenate, zip(*parts, strict=True))
    return Examples(x, y, weights / len(parts))


def train(parts: Sequence[Examples]) -> Weights:
    """First the order of the words, then the confidence.

    Some judges mark five times as much as others, which says nothing about words. So for the order, each part
    has a bias of its own, and its errors weigh as much as any other's.
    """
    width = 2 * (len(NAMES) - 1)
    levelled = [
        Examples(np.hstack([x[:, :width], np.tile(own, (len(y), 1))]), y, 0.1 * weights / (weights @ y))
        for (x, y, weights), own in zip(parts, np.eye(len(parts)), strict=True)
    ]
    order = fit(joined(levelled), np.array([PENALTY] * width + [0.0] * len(parts)))[:width]
    slope, *bias = fit(joined([most_suspect(part, order) for part in parts]), np.zeros(3))
    weights = np.concatenate([slope * order, bias]).reshape(-1, 2).round(3)
    return dict(zip(NAMES, weights.tolist(), strict=True))


def most_suspect(examples: Examples, order: Array) -> Examples:
    """With their scores and the two biases as inputs."""
    x, y, weights = examples
    scores = x[:, : len(order)] @ order
    ranked = np.argsort(-scores, kind="stable")
    top = ranked[np.cumsum(weights[ranked]) <= CALIBRATED_SHARE]
    return Examples(np.column_stack([scores, x[:, len(order) :]])[top], y[top], weights[top])


def write_weights(weights: Weights, path: Path) -> None:
    rows = ",\n".join(f"    {json.dumps(name)}: {json.dumps(pair)}" for name, pair in weights.items())
    head = f'  "about": {json.dumps(ABOUT)},\n  "credit": {json.dumps(CREDIT)},\n'
    path.write_text(f'{{\n{head}  "weights": {{\n{rows}\n  }}\n}}\n', encoding="utf-8")


Marked = tuple[Line, list[Finding]]


def marked_lines(lines: Sequence[Line], found: Sequence[Candidates | None], share: float) -> Iterator[Marked]:
    """Each system's output is a file, with a budget of its own."""
    files = defaultdict(list)
    for line, candidates in zip(lines, found, strict=True):
        files[line.system].append((line, candidates))
    for file in files.values():
        budget = MarkBudget(len(file), share)
        for index, (line, candidates) in enumerate(file):
            budget.put(index, len(line.text), candidates)
        budget.balance()
        for index, (line, candidates) in enumerate(file):
            bearer = Finding("likely-error", "information", "", candidates=candidates)
            yield line, marks_of(bearer, line.text, budget.marked(index))


def precision(marked: Sequence[Marked]) -> float:
    return np.concatenate([line.wrong[m.start : m.end] for line, marks in marked for m in marks]).mean()


def over_chance(marked: Sequence[Marked]) -> float:
    return precision(marked) / np.concatenate([line.wrong for line, _ in marked]).mean()


def measure(lines: Sequence[Line], model: Model, setup: tuple[bool, int]) -> Iterator[list[float]]:
    """For each share: precision over chance; that without the lines that are mostly wrong; the marks' mean
    confidence; and how many of them are right about their worst word."""
    found = [candidates_of(line.segment(*setup), model) for line in lines]
    for share in SHARES:
        marked = list(marked_lines(lines, found, share))
        partly_right = [(line, marks) for line, marks in marked if 2 * line.wrong.sum() <= len(line.text)]
        spans = [(line, mark) for line, marks in marked for mark in marks]
        right = [line.wrong[m.start : m.end].mean() for line, m in spans]
        confidence = np.mean([mark.confidence for _, mark in spans])
        yield [over_chance(marked), over_chance(partly_right), confidence, np.mean(right)]


def print_table(sets: dict[str, list[Line]], examples: dict[str, list[Examples]]) -> None:
    models = {}
    for fold in FOLDS:
        weights = train([part for name in SETS if name not in fold for part in examples[name]])
        models |= dict.fromkeys(fold, Model(weights))
    figures = {
        title: np.array([list(measure(sets[name], models[name], setup)) for name in SETS])
        for title, setup in SETUPS.items()
    }
    for columns, form in ((slice(0, 2), "{:.1f} ({:.1f})"), (slice(2, 4), "{:.2f} / {:.2f}")):
        rows = [["share", "compared with", *SETS, "mean"], ["---"] * (len(SETS) + 3)]
        for number, share in enumerate(SHARES):
            for title, by_set in figures.items():
                own = by_set[:, number, columns]
                rows.append([str(share), title, *(form.format(*cell) for cell in (*own, own.mean(axis=0)))])
        sys.stdout.write("".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds " + ", ".join(f"{name}.jsonl" for name in SETS))
    parser.add_argument("--table", action="store_true", help="measure on left-out sets, and write nothing")
    arguments = parser.parse_args()
    paths = {name: arguments.folder / f"{name}.jsonl" for name in SETS}
    if missing := [str(path) for path in paths.values() if not path.is_file()]:
        parser.error(f"missing: {', '.join(missing)}")
    sets = {name: load_set(path) for name, path in paths.items()}
    examples = {name: [examples_of(lines, peers) for peers in TRAINED_WITH] for name, lines in sets.items()}
    if arguments.table:
        print_table(sets, examples)
    else:
        weights = train([part for parts in examples.values() for part in parts])
        write_weights(weights, Path(shipped.__file__).with_name(WEIGHTS_FILE))


if __name__ == "__main__":
    main()
