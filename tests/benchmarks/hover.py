"""How often VS Code's hover shows the scores, BLEU's parts and the tree of a reordered line unscrolled.

A model of the hover's height runs over every reordered line of WMT22's English-German and English-Chinese
systems, with the pointer on the word that has the most diagnostics above our text. `--real N` checks the
model on N random lines of each in real VS Code, and needs HYPREF_TEST_VSIX.
"""

import argparse
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import expect
from rich.console import Console
from rich.text import Text

from hypref_server.lsp.diagnostics import as_shown
from hypref_server.views.segment.order_tree import tree_svg
from hypref_server.workspace.workspace import Workspace
from tests.support.corpora import data_path
from tests.support.hover_box import measure_hover
from tests.support.vscode import vscode

TEST_SETS = "wmt22.en-de", "wmt22.en-zh"

# Measured in VS Code 1.114 with default settings, a window of 1280 by 800, and DejaVu, which is a wide font.
BOX, ROW, PADDING = 250, 19, 4  # px
DIAGNOSTIC_CELLS, OWN_CELLS = 84, 99  # in a row


class Hover(NamedTuple):
    """A reordered line's hover at its worst place. `depth` is how far down the tree ends, in px."""

    line: int
    column: int
    diagnostics: int  # that start there, and must have arrived before it is measured
    depth: int
    is_marked: bool  # with a `reordering` diagnostic


def rows(text, cells):
    return len(Text(text).wrap(Console(width=cells), cells))


def diagnostic_height(finding, sides):
    finding = as_shown(finding, sides.reference_labels(), above_hover=True)
    height = 2 * PADDING + ROW * rows(f"{finding.message} hypref({finding.code})", DIAGNOSTIC_CELLS)
    if related := finding.related:
        link = f"{sides.references[related.reference].path.name}(1000, 10): {related.message}"
        height += 2 * PADDING + ROW * rows(link, DIAGNOSTIC_CELLS)
    return height + 1


def own_height(card):
    texts = ["".join(span.text for span in card.headline)]
    texts += [f"{line.label} {''.join(span.text for span in line.spans)}" for line in card.lines]
    picture = int(re.search(r'height="(\d+)"', tree_svg(card.tree))[1])
    return PADDING + ROW * sum(rows(text, OWN_CELLS) for text in texts) + picture


def modelled_hovers(path):
    workspace = Workspace(report=print)
    workspace.open(path, path.as_uri(), 1, path.read_text(encoding="utf-8"))
    draft = workspace.draft(path)
    evaluation = draft.evaluation
    for work in draft.session.work():
        work.finish()
    for index, row in enumerate(evaluation.rows):
        if not evaluation.maker.line_scores(row)["pet"].moved:
            continue
        findings = evaluation.findings(index)
        heights = {finding: diagnostic_height(finding, evaluation.sides) for finding in findings}
        above, column = max(
            (sum(height for each, height in heights.items() if each.start <= at <= each.end), at)
            for at in {0, *(finding.start for finding in findings)}
        )
        depth = above + own_height(draft.hover(index, column, below_diagnostics=True))
        diagnostics = sum(each.start == column for each in findings)
        yield Hover(
            index, column, diagnostics, depth, any(finding.code == "reordering" for finding in findings)
        )


def share(hovers):
    return f"{statistics.mean(hover.depth <= BOX for hover in hovers):.1%} of {len(hovers)}"


def check_in_vscode(samples, scratch):
    """`samples` has hovers for each file."""
    for folder in {path.parent for path in samples}:
        shutil.copytree(folder, scratch / "work" / folder.name)
    settings = {"hypref.server.path": sys.executable}
    with vscode(scratch, os.environ["HYPREF_TEST_VSIX"], scratch / "work", settings) as window:
        for path, hovers in samples.items():
            window.open_scored(f"{path.parent.name}/{path.name}")
            expect(window.scores.locator(".codicon-loading")).to_have_count(0, timeout=300_000)
            errors, fitting = [], 0
            for hover in hovers:
                window.go(hover.line + 1, hover.column + 1)
                depth, is_whole, _ = measure_hover(window, hover.diagnostics)
                errors.append(round(depth - hover.depth))
                fitting += is_whole
            print(
                f"{path.name} in VS Code: {fitting} of {len(hovers)}; px more than modelled: {sorted(errors)}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", type=int, metavar="N", help="only the first N of each test set")
    parser.add_argument("--real", type=int, default=0, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, samples = random.Random(arguments.seed), {}
    for name in TEST_SETS:
        paths = sorted(data_path(f"mt/{name}").glob("hyp.*"))[: arguments.systems]
        found = {path: list(modelled_hovers(path)) for path in paths}
        hovers = [hover for each in found.values() for hover in each]
        marked = [hover for hover in hovers if hover.is_marked]
        print(f"{name}: {share(hovers)} reordered lines fit; of those with a diagnostic, {share(marked)}")
        path = rng.choice(paths)
        samples[path] = rng.sample(found[path], arguments.real)
    if arguments.real:
        with tempfile.TemporaryDirectory() as scratch:
            check_in_vscode(samples, Path(scratch))


if __name__ == "__main__":
    main()
