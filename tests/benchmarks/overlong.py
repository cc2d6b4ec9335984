"""What `overlong` finds in WMT24's outputs, and what those lines cost a system.

python -m tests.benchmarks.overlong [sample]
"""

import random
import sys

import hypref
from tests.benchmarks.checks import text_findings
from tests.benchmarks.faults import Line
from tests.benchmarks.ranking import CHECKOUT
from tests.support.corpora import read_lines

SUSPECT = 1.2  # times the reference's length; a shorter line can only be a refusal, which says "translat"


def systems():
    for path in sorted(CHECKOUT.glob("system-outputs/*/*.txt")):
        pair = path.parent.name
        files = path, CHECKOUT / "references" / f"{pair}.refA.txt", CHECKOUT / "sources" / f"{pair}.txt"
        rows = zip(*map(read_lines, files), strict=True)
        yield f"{pair} {path.stem}", [Line(own, (reference,), source) for own, reference, source in rows]


def codes(line):
    """The codes of a line's warnings. To save time, only of one that `overlong` could mark."""
    if len(line.hypothesis) < SUSPECT * len(line.references[0]) and "translat" not in line.hypothesis:
        return set()
    return {finding.code for finding in text_findings(line) if finding.severity in ("error", "warning")}


def is_double(line):
    own, reference = len(line.hypothesis), len(line.references[0])
    return own >= max(2 * reference, reference + 50)


def bleu(lines):
    texts, references, _ = zip(*lines, strict=True)
    return hypref.score(texts, references, "bleu").corpus["bleu"].score


def main():
    if not CHECKOUT.is_dir():
        sys.exit("This needs the evaluation data; point HYPREF_TEST_DATA at its folder.")
    marked, doubles, total = [], [], 0
    for name, lines in systems():
        found = list(map(codes, lines))
        own = [line for line, each in zip(lines, found, strict=True) if "overlong" in each]
        doubles += [bool(each) for line, each in zip(lines, found, strict=True) if is_double(line)]
        marked, total = marked + own, total + len(lines)
        if len(own) >= 10:
            rest = [line for line in lines if line not in own]
            print(f"{name}: {len(own)} lines; BLEU {bleu(lines):.1f}, and {bleu(rest):.1f} without them")
    print(f"{len(marked)} of {total} lines are overlong.")
    print(f"Of {len(doubles)} lines that are twice the reference's length, {sum(doubles)} have a warning.")
    for line in random.Random(0).sample(marked, 50) if sys.argv[1:] == ["sample"] else ():
        print(f"\n{line.references[0][:200]}\n{line.hypothesis[:200]} … {line.hypothesis[200:][-120:]}")


if __name__ == "__main__":
    main()
