"""`hypref rank` and `report` against sacreBLEU's `--paired-bs` with BLEU and chrF.

python -m tests.benchmarks.ranking [paragraphs] [sentences]

A figure is the CPU time of a whole process, with its children. sacreBLEU tests each system against the
first, and hypref tests all pairs. `report` has its default metrics and all its checks, and uses several
cores, so it is timed by the clock as well. The paragraphs are WMT24's 23 English-Spanish systems.
"""

import json
import random
import re
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.terminal import HYPREF, measure, verdict
from tests.support.corpora import DATA, read_lines, write_lines

TARGET = 5
CHECKOUT = DATA / "wmt24-checkout" / "txt"
SENTENCES = DATA / "mt" / "wmt22.en-de"
SYSTEMS = 25
METRICS = ("bleu", "chrf")


def differences(report, table, systems):
    """How far each score and p-value is from that in sacreBLEU's table, which has six and four decimals."""
    scores = {system["hypothesis"]: system["corpus"] for system in report["systems"]}
    p_values = {(frozenset((p["better"], p["worse"])), p["metric"]): p["p_value"] for p in report["pairs"]}
    baseline, *others = map(str, systems)
    own_scores = [scores[system][metric]["score"] for system in (baseline, *others) for metric in METRICS]
    own_p_values = [
        p_values[frozenset((baseline, system)), metric] for system in others for metric in METRICS
    ]
    return (
        [abs(ours - float(theirs)) for ours, theirs in zip(own, re.findall(pattern, table), strict=True)]
        for own, pattern in ((own_scores, r"([\d.]+) \([\d.]+ ±"), (own_p_values, r"\(p = ([\d.]+)\)"))
    )


def paired_bootstrap(reference, systems, folder):
    command = [sys.executable, "-m", "sacrebleu", reference, "-i", *systems, "-m", *METRICS, "--paired-bs"]
    return measure([*command, "--format", "text", "--width", "6", "--no-color", "--quiet"], folder)


def measure_report(systems, arguments, theirs, folder):
    page = measure([*HYPREF, "report", *arguments, "-o", "-"], folder)
    lines = [line for path in systems for line in enumerate(read_lines(path))]
    cpu, clock = page.cpu / theirs.cpu, page.clock / theirs.clock
    print(
        f"report, {len(systems)} systems of {len(lines) // len(systems):,} lines, "
        f"{len(set(lines)) / len(lines):.0%} distinct, {len(page.output.encode()) / 1e6:.1f} MB: "
        f"{page.cpu:.1f} s of CPU, {cpu:.2f} of sacreBLEU's; {page.clock:.1f} s by the clock, {clock:.2f}; "
        f"target 1 {verdict(max(cpu, clock) <= 1)}"
    )


def paragraphs(folder):
    outputs = CHECKOUT / "system-outputs" / "en-es"
    # A baseline from the middle of the field has p-values above the least possible.
    systems = sorted(outputs.iterdir(), key=lambda path: (path.stem != "GPT-4", path))
    ours = measure([*HYPREF, "rank", "-m", ",".join(METRICS), "--format", "json", outputs], folder)
    theirs = paired_bootstrap(CHECKOUT / "references" / "en-es.refA.txt", systems, folder)
    report, ratio = json.loads(ours.output), theirs.cpu / ours.cpu
    scores, p_values = differences(report, theirs.output, systems)
    print(
        f"rank, {len(systems)} systems and {len(report['pairs'])} tests: {ours.cpu:.2f} s; "
        f"sacreBLEU, {len(p_values)} tests: {theirs.cpu:.2f} s; "
        f"{ratio:.1f} times as fast, target {TARGET} {verdict(ratio >= TARGET)}\n"
        f"The largest difference is {max(scores):.1g} in a score, and {max(p_values):.1g} in a p-value."
    )
    measure_report(systems, [outputs], theirs, folder)


def spliced(translations, rng):
    """A sentence made of several translations of it: each quarter is from one that is drawn anew."""
    parts = (rng.choice(translations).split() for _ in range(4))
    return " ".join(
        word
        for at, words in enumerate(parts)
        for word in words[len(words) * at // 4 : len(words) * (at + 1) // 4]
    )


def sentences(folder):
    """The data has four WMT22 systems, so 25 are spliced from those and the second reference."""
    rng, paths = random.Random(0), [*sorted(SENTENCES.glob("hyp.*")), SENTENCES / "ref.B.de.txt"]
    lines = list(zip(*map(read_lines, paths), strict=True))
    outputs = {f"system-{at}.txt": [spliced(line, rng) for line in lines] for at in range(SYSTEMS)}
    write_lines(folder / "outputs", outputs)
    systems, reference = [folder / "outputs" / name for name in outputs], SENTENCES / "ref.A.de.txt"
    arguments = [folder / "outputs", "-r", reference, "-s", SENTENCES / "source.en.txt"]
    measure_report(systems, arguments, paired_bootstrap(reference, systems, folder), folder)


def main():
    cases = {"paragraphs": paragraphs, "sentences": sentences}
    if not CHECKOUT.is_dir():
        sys.exit("This needs the evaluation data; point HYPREF_TEST_DATA at its folder.")
    with tempfile.TemporaryDirectory() as name:
        compiling = [
            *HYPREF,
            "report",
            min(SENTENCES.glob("hyp.*")),
            "-r",
            SENTENCES / "ref.A.de.txt",
            "-o",
            "-",
        ]
        for command in (compiling, [sys.executable, "-m", "sacrebleu", "--version"]):
            measure(command, Path(name))
        for case in sys.argv[1:] or cases:
            cases[case](Path(name))


if __name__ == "__main__":
    main()
