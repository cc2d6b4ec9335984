"""Word links and their findings: `python -m tests.benchmarks.coverage [MODEL]`. It takes some minutes.

The limits in `checks/coverage.py` are set on the languages of `TUNING`, and then measured on the others.
The good lines are human translations, in seeded runs of ten. A wrong line is the translation of the next one.
"""

import random
import re
import sys
from itertools import islice
from statistics import fmean

from hypref.metrics.linking import SMALL_MODEL
from hypref.text.rules import TokenRules
from hypref_server.checks import coverage
from hypref_server.checks.link_evidence import gaps, is_label, prose_words, strangeness
from scripts import train_source_errors
from tests.support.corpora import DATA, read_lines
from tests.support.linked_lines import linked_lines

WMT24 = "wmt24-checkout/txt"
TUNING = {
    "en-ja": ("mt/wmt22.en-ja/ref.A.ja.txt", "mt/wmt22.en-ja/source.en.txt"),
    "ja-en": ("mt/wmt22.ja-en/ref.A.en.txt", "mt/wmt22.ja-en/source.ja.txt"),
    "en-es": (f"{WMT24}/references/en-es.refA.txt", f"{WMT24}/sources/en-es.txt"),
    "en-is": (f"{WMT24}/references/en-is.refA.txt", f"{WMT24}/sources/en-es.txt"),
}
LEFT_OUT = {
    "en-de": ("mt/wmt22.en-de/ref.A.de.txt", "mt/wmt22.en-de/source.en.txt"),
    "en-zh": ("mt/wmt22.en-zh/ref.A.zh.txt", "mt/wmt22.en-zh/source.en.txt"),
    "en-he": ("mt/wmt23.en-he/ref.A.he.txt", "mt/wmt23.en-he/source.en.txt"),
    "en-hi": ("mt/wmt24.en-hi/ref.A.hi.txt", "mt/wmt24.en-hi/source.en.txt"),
}
UNKNOWN = "en-is", SMALL_MODEL  # that model was not trained on Icelandic
LINES, RUN = 200, 10
ALLOWED = {"omission": 0.0075, "addition": 0.00125, "mismatch": 0}  # shares of the good lines of `TUNING`


def alignment_error_rate(name, model):
    """Och and Ney's rate, against people's links: `1-2` is sure and `1p2` possible, from 1."""
    pairs = [line.split("|||")[::-1] for line in read_lines(DATA / f"alignments/{name}.src-tgt")]
    right = total = 0
    for scored, gold in zip(
        linked_lines(pairs, model), read_lines(DATA / f"alignments/{name}.gold"), strict=True
    ):
        segment, linker = scored.segment, scored.context.scorer.metrics["coverage"].model
        texts = segment.hypothesis, segment.source
        links = linker.links(
            segment, linker.query(*texts), *map(TokenRules("none").placed_tokens, texts)
        ).links
        found = {f"{word + 1}-{token + 1}" for token, word in links}
        sure = {each for each in gold.split() if "-" in each}
        right += len(found & sure) + len(found & set(gold.replace("p", "-").split()))
        total += len(found) + len(sure)
    return 1 - right / total


def good_lines(paths):
    pairs = list(zip(*(read_lines(DATA / path) for path in paths), strict=True))
    starts = list(range(1, len(pairs) - RUN, RUN))  # WMT24's first line is a canary
    random.Random(0).shuffle(starts)
    if paths in LEFT_OUT.values():  # their first runs were looked at before the evidence had its present form
        starts.reverse()
    return [pair for start in starts[: LINES // RUN] for pair in pairs[start : start + RUN]]


def without_a_clause(text):
    """The text less a stretch between commas that is 20 to 45% of it. None if it has no such stretch."""
    clauses = re.split(r"(?<=,)(?=\s)|(?<=[，、])", text)
    fitting = [at for at, clause in enumerate(clauses) if 0.2 <= len(clause) / len(text) <= 0.45]
    if not fitting:
        return None
    at = random.Random(text).choice(fitting)
    rest = "".join(clauses[:at] + clauses[at + 1 :]).strip()
    return rest[:-1] + re.search(r"[.!?。！？।]?$", text)[0] if at == len(clauses) - 1 else rest


def trials(paths, model):
    """A language's good lines, and for each code the lines that should have it."""
    good = good_lines(paths)
    dropped = [(shorter, source) for text, source in good if (shorter := without_a_clause(text))]
    neighbours = (good[at : at + 2] for at in range(len(good)) if (at + 1) % RUN)
    kinds = {
        "good": good,
        "omission": dropped,
        "addition": [pair[::-1] for pair in dropped],  # the same, read the other way
        "mismatch": [(text, source) for (_, source), (text, its_own) in neighbours if source != its_own],
    }
    scored = iter(linked_lines([pair for pairs in kinds.values() for pair in pairs], model))
    return {kind: [next(scored) for _ in pairs] for kind, pairs in kinds.items()}


def tuned_limits(good):
    """The limits at which such a share of these good lines is marked as `ALLOWED` says."""
    limits, evidence = coverage.limits_for(good[0]), {code: [] for code in ALLOWED}
    for scored in good:
        links = coverage.source_links(scored)
        own, source = prose_words(links, scored.hypothesis) if links else ((), ())
        if own and source and not is_label(own, source):
            evidence["mismatch"].append(strangeness(own, source, links.meaning.links, limits.doubts))
            for code, sides in (("omission", (source, own)), ("addition", (own, source))):
                evidence[code] += [gap.evidence for gap in islice(gaps(*sides, 0), 1)]
    cuts = {
        code: sorted(own, reverse=True)[round(ALLOWED[code] * len(good))] for code, own in evidence.items()
    }
    return limits._replace(**{code: round(cut, 3) for code, cut in cuts.items()})


def print_findings(title, languages):
    print(
        f"\n| {title} | good lines marked | dropped clauses | added clauses | wrong lines |\n{'| --- ' * 5}|"
    )
    table = []
    for name, kinds in languages.items():
        codes = {
            kind: [{each.code for each in coverage.check_coverage(line)} for line in lines]
            for kind, lines in kinds.items()
        }
        table.append(
            [fmean(bool(own) if kind == "good" else kind in own for own in codes[kind]) for kind in codes]
        )
        cells = (
            f"{share:.1%} of {len(lines)}" for share, lines in zip(table[-1], kinds.values(), strict=True)
        )
        print(f"| {name} | {' | '.join(cells)} |")
    print(f"| mean | {' | '.join(f'{fmean(column):.1%}' for column in zip(*table, strict=True))} |\n")


def main(model=None):
    if not (DATA / "alignments").is_dir():
        sys.exit("This needs translations and alignments; point HYPREF_TEST_DATA at the evaluation data.")
    for name in ("enfr", "zhen"):
        print(f"alignment error rate, {name}: {100 * alignment_error_rate(name, model):.1f}")
    tuning = {name: trials(paths, model) for name, paths in TUNING.items() if (name, model) != UNKNOWN}
    print(f"These languages set {tuned_limits([line for own in tuning.values() for line in own['good']])}")
    print_findings("set on", tuning)
    print_findings("left out", {name: trials(paths, model) for name, paths in LEFT_OUT.items()})
    if model is None:
        train_source_errors.print_table(DATA / "human")


if __name__ == "__main__":
    main(*sys.argv[1:])
