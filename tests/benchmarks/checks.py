"""How many lines of good output the checks mark, and how many planted faults they find, and how soon.

python -m tests.benchmarks.checks [marked] [found] [speed]
"""

import random
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from hypref.segment import Segment
from hypref_server.checks.base import Context, ScoredSegment
from hypref_server.checks.registry import as_configured
from hypref_server.checks.slips.search import SlipSearch
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import open_sides
from hypref_server.files.document import Document
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings, build_settings
from hypref_server.steps import finish
from tests.benchmarks import faults
from tests.benchmarks.drafts import TEXT_CHECKS, plain_scorer
from tests.benchmarks.editor import write_pair
from tests.benchmarks.faults import Line
from tests.benchmarks.terminal import HYPREF, best_of
from tests.support.corpora import DATA, read_lines

GOOD_SYSTEMS = {
    "wmt22.en-de": ["JDExploreAcademy", "Online-B", "OpenNMT", "PROMT"],
    "wmt22.en-zh": ["DLUT", "HuaweiTSC", "LanguageX"],
    "wmt22.en-ja": ["KYB", "NAIST-NICT-TIT", "NT5"],
    "wmt22.ja-en": ["NT5"],
}
HELD_OUT = {"wmt23.en-he": ["GPT4-5shot"], "wmt24.en-hi": ["Claude-3.5"]}
SYSTEMS = GOOD_SYSTEMS | HELD_OUT
ORDER_FAULTS = ["shifted", "shifted far", "another order"]
FAULTS = [*faults.ON_A_LINE, "term", *ORDER_FAULTS]
SPEED_LINES = 13_000
SPEED_CASES = {
    "default metrics (target: 2.5)": [],
    "as JSON": ["--format", "json"],
    "BLEU alone": ["-m", "bleu"],
}


@cache
def load(corpus, system):
    folder = DATA / "mt" / corpus
    own, source = (read_lines(next(folder.glob(name))) for name in (f"hyp.{system}.*", "source.*"))
    references = zip(*map(read_lines, sorted(folder.glob("ref.*"))), strict=True)
    return [Line(*texts) for texts in zip(own, references, source, strict=True)]


def seen_with(line, references, source):
    return Line(line.hypothesis, line.references[:references], line.source if source else None)


def setups(corpus):
    """The number of references, and whether there is a source."""
    most = len(load(corpus, SYSTEMS[corpus][0])[0].references)
    return [(count, source) for count in sorted({1, most}) for source in (False, True)]


def evaluate(lines):
    columns = {"hyp": [line.hypothesis for line in lines]}
    references = {
        f"ref{n}": texts for n, texts in enumerate(zip(*(x.references for x in lines), strict=True))
    }
    source = {} if lines[0].source is None else {"src": [line.source for line in lines]}
    texts = columns | references | source
    pair = Pair(Path("hyp"), tuple(map(Path, references)), Path("src") if source else None, "lines")
    sides = open_sides(pair, Settings(), lambda path: Document("\n".join(texts[path.name]) + "\n"))
    evaluation = Evaluation(sides, Settings())
    evaluation.work.finish()
    return evaluation


def marked_shares(lines):
    """The shares of lines with a warning or worse, and with anything above a hint."""
    evaluation = evaluate(lines)
    found = [(index, finding) for index in range(len(lines)) for finding in evaluation.findings(index)]
    found += evaluation.file_findings(drafting=False)
    warned = {index for index, finding in found if finding.severity in ("error", "warning")}
    marked = {index for index, finding in found if finding.severity != "hint"}
    return len(warned) / len(lines), len(marked) / len(lines)


def text_findings(line, keys=None):
    """Of the checks that need no scores."""
    settings = build_settings(keys or {}, None).checks
    references = line.references or ("",)
    context = Context(plain_scorer(), settings, [f"ref{n}" for n in range(len(references))])
    scored = ScoredSegment(Segment(line.hypothesis, references), {}, context, line.source)
    return as_configured((finding for check in TEXT_CHECKS for finding in check(scored)), settings)


def trials(corpus, fault, references, source, count):
    """Each planted line, and whether its check has something to say that it did not say before."""
    rng = random.Random(f"{corpus} {fault}")
    lines = [line for system in SYSTEMS[corpus] for line in load(corpus, system)]
    code, plant = faults.ON_A_LINE.get(fault, ("term", faults.term))
    for line in rng.sample(lines, len(lines)):
        planted, keys = plant(line, rng), None
        if planted and fault == "term":
            planted, keys = planted[0], {"term": [planted[1]]}
        if planted:
            before, after = (
                {
                    f.message
                    for f in text_findings(seen_with(each, references, source), keys)
                    if f.code == code
                }
                for each in (line, planted)
            )
            yield planted, bool(after - before)
            if not (count := count - 1):
                return


def slip_trials(corpus, count):
    """Found means one slip, placed within a line of its start, in a stretch of 150 lines."""
    rng = random.Random(corpus)
    for _ in range(count):
        lines = load(corpus, rng.choice(SYSTEMS[corpus]))
        start = rng.randrange(len(lines) - 150)
        lines = lines[start : start + 150]
        planted, at = faults.shifted([line.hypothesis for line in lines], rng)
        search = SlipSearch(planted, [line.references[0] for line in lines], len(lines))
        finish(search.update())
        yield (at, search.slips), len(search.slips) == 1 and abs(search.slips[0].cause - at) <= 1


def order_trials(corpus, fault, count):
    """Found means one finding of the right kind, in a stretch of 150 lines."""
    rng = random.Random(corpus)
    for _ in range(count):
        lines = load(corpus, rng.choice(SYSTEMS[corpus]))
        start, at, by = rng.randrange(len(lines) - 150), rng.randrange(60), rng.randrange(4, 50)
        lines = lines[start : start + 150]
        own = [line.hypothesis for line in lines]
        orders = [rng.sample(own, 150), sorted(own, key=len), own[::-1], own[50:] + own[:50]]
        planted = rng.choice(orders) if fault == "another order" else own[:at] + own[at + by :] + [""] * by
        search = SlipSearch(planted, [line.references[0] for line in lines], 150)
        finish(search.update())
        found = [(slip.offset, not slip.examples and abs(slip.cause - at) <= 1) for slip in search.slips]
        yield search.slips, found == [(0, False) if fault == "another order" else (by, True)]


def share_found(corpus, fault, references, source, count):
    if fault in ORDER_FAULTS:
        made = slip_trials(corpus, count) if fault == "shifted" else order_trials(corpus, fault, count)
    else:
        made = trials(corpus, fault, references, source, count)
    outcomes = Counter(found for _, found in made)
    return outcomes[True] / outcomes.total()


def print_marked():
    print("Lines with a warning / with anything above a hint, in percent (targets: 2 / 15)")
    print(f"{'':30}{'1 ref':>14}{'1 ref, source':>16}{'2 refs':>14}{'2 refs, source':>16}")
    for corpus, systems in SYSTEMS.items():
        for system in systems:
            lines = load(corpus, system)
            shares = [marked_shares([seen_with(line, *setup) for line in lines]) for setup in setups(corpus)]
            cells = "".join(f"{100 * warned:8.1f} / {100 * marked:4.1f}" for warned, marked in shares)
            print(f"{corpus + ' ' + system:30}{cells}", flush=True)


def print_found():
    print("\nPlanted faults found, in percent of up to 500: reference / both / source alone (target: 90)")
    print(f"{'':18}" + "".join(f"{corpus:>16}" for corpus in SYSTEMS))
    for fault in FAULTS:
        given = [(1, False)] if fault in ORDER_FAULTS else [(1, False), (1, True), (0, True)]
        count = 200 if fault in ORDER_FAULTS else 500
        cells = ("/".join(f"{100 * share_found(c, fault, *g, count):.0f}" for g in given) for c in SYSTEMS)
        print(f"{fault:18}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


def print_speed():
    print(f"\n`check` and `score` on {SPEED_LINES:,} lines with reference and source")
    print(f"{'':30}{'by the clock':>30}{'CPU time, with one job':>30}")
    with tempfile.TemporaryDirectory() as name:
        path = write_pair(Path(name, "pair"), SPEED_LINES)
        for case, flags in SPEED_CASES.items():
            commands = [[*HYPREF, command, path, *flags] for command in ("check", "score")]
            check, score, alone = best_of([*commands, [*commands[0], "--jobs", "1"]], Path(name))
            pairs = (check.clock, score.clock), (alone.cpu, score.cpu)
            cells = [f"{ours:6.2f} s {base:6.2f} s {ours / base:6.2f} times" for ours, base in pairs]
            print(f"{case:30}", *cells, sep="", flush=True)


PARTS = {"marked": print_marked, "found": print_found, "speed": print_speed}

if __name__ == "__main__":
    if not (DATA / "mt").exists():
        sys.exit("This needs the WMT outputs; point HYPREF_TEST_DATA at their folder.")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
