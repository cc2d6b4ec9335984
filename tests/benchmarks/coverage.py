"""Word links and their findings: `python -m tests.benchmarks.coverage [MODEL]`. It takes an hour on one core.

`scripts/train_coverage.py` has set the weights and limits on other languages than these, but for Chinese. The
good lines are human translations, in seeded runs of ten. A wrong line is the translation of the next one.
"""

import sys
from collections import Counter
from statistics import fmean

from hypref.inference import running
from hypref.metrics.linking import LinkModel
from hypref.segment import Segment
from hypref.text.rules import TokenRules
from hypref_server.checks.coverage import check_coverage, source_links
from hypref_server.checks.link_evidence import Evidence, shipped_judge
from scripts import train_source_errors
from tests.support.corpora import DATA, read_lines
from tests.support.planted_faults import HELP, LEFT_OUT, LEFT_OUT_HELP, OTHER_LINES, trials


def alignment_error_rate(name, model):
    """Och and Ney's rate, against people's links: `1-2` is sure and `1p2` possible, from 1."""
    rules = TokenRules("none")
    linker, lines = LinkModel(rules, model, None), read_lines(DATA / f"alignments/{name}.src-tgt")
    queries = [linker.query(*line.split("|||")[::-1]) for line in lines]
    answered, right, total = Segment("", (), answers=running.answer_all(queries)), 0, 0
    for query, gold in zip(queries, read_lines(DATA / f"alignments/{name}.gold"), strict=True):
        links = linker.links(answered, query, *map(rules.placed_tokens, query.texts)).links
        found = {f"{word + 1}-{token + 1}" for token, word in links}
        sure = {each for each in gold.split() if "-" in each}
        right += len(found & sure) + len(found & set(gold.replace("p", "-").split()))
        total += len(found) + len(sure)
    return 1 - right / total


def is_mismatch_alone(line):
    """Whether a wrong line is found if the source that it translates is nowhere near."""
    judge = shipped_judge(line.context.scorer.metrics["coverage"].model.measured_as)
    return bool(links := source_links(line)) and judge.is_mismatch(Evidence(links, line.hypothesis))


def print_findings(languages, model):
    heads = "good lines marked | dropped clauses | added clauses | wrong lines | without nearby sources"
    print(f"\n| | {heads} |\n{'| --- ' * 6}|")
    table, false_alarms = [], Counter()
    for name, pairs in languages.items():
        lines = trials(pairs(), model)
        codes = {
            kind: [{each.code for each in check_coverage(line)} for line in lines[kind]] for kind in lines
        }
        false_alarms.update(code for own in codes["good"] for code in own)
        columns = [[bool(own) if kind == "good" else kind in own for own in codes[kind]] for kind in codes]
        columns.append(list(map(is_mismatch_alone, lines["mismatch"])))
        table.append(list(map(fmean, columns)))
        cells = (f"{fmean(column):.1%} of {len(column)}" for column in columns)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"| mean | {' | '.join(f'{fmean(column):.1%}' for column in zip(*table, strict=True))} |")
    print(f"\nOn good lines: {dict(false_alarms)}\n")


def main(model=None):
    if not (DATA / "alignments").is_dir():
        sys.exit("This needs translations and alignments; point HYPREF_TEST_DATA at the evaluation data.")
    for name in ("enfr", "zhen"):
        print(f"alignment error rate, {name}: {100 * alignment_error_rate(name, model):.1f}")
    has_help = (HELP / "C/gnome-help").is_dir()
    if not has_help:
        print("Eight languages are skipped: install gnome-user-docs, or point HYPREF_TEST_HELP at its help.")
    print_findings(LEFT_OUT | (LEFT_OUT_HELP if has_help else {}), model)
    print_findings(OTHER_LINES, model)
    if model is None:
        train_source_errors.print_table(DATA / "human")


if __name__ == "__main__":
    main(*sys.argv[1:])
