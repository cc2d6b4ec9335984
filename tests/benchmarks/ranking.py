"""`hypref rank` against sacreBLEU's `--paired-bs`: `python -m tests.benchmarks.ranking`.

Both get WMT24's English-Spanish systems, with BLEU and chrF. A figure is the CPU time of a whole process.
sacreBLEU tests each system against the first, and hypref tests all pairs. `hypref report`, with its default
metrics and all its checks, is timed by the clock as well, since it uses several cores.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.terminal import HYPREF, measure, verdict
from tests.support.corpora import DATA

TARGET = 5
CHECKOUT = DATA / "wmt24-checkout" / "txt"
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


def main():
    if not CHECKOUT.is_dir():
        sys.exit("This needs the evaluation data; point HYPREF_TEST_DATA at its folder.")
    outputs = CHECKOUT / "system-outputs" / "en-es"
    # A baseline from the middle of the field has p-values above the least possible.
    systems = sorted(outputs.iterdir(), key=lambda path: (path.stem != "GPT-4", path))
    peer = [sys.executable, "-m", "sacrebleu", CHECKOUT / "references" / "en-es.refA.txt", "-i", *systems]
    peer += ["-m", *METRICS, "--paired-bs", "--format", "text", "--width", "6", "--no-color", "--quiet"]
    own = [*HYPREF, "rank", "-m", ",".join(METRICS), "--format", "json"]
    with tempfile.TemporaryDirectory() as name:
        for compiling in ([*own, systems[0]], [*peer[:3], "--version"]):
            measure(compiling, Path(name))
        ours, theirs = measure([*own, outputs], Path(name)), measure(peer, Path(name))
        page = measure([*HYPREF, "report", outputs, "-o", "-"], Path(name))
    report, ratio = json.loads(ours.output), theirs.cpu / ours.cpu
    scores, p_values = differences(report, theirs.output, systems)
    print(
        f"rank, {len(systems)} systems and {len(report['pairs'])} tests: {ours.cpu:.2f} s; "
        f"sacreBLEU, {len(p_values)} tests: {theirs.cpu:.2f} s; "
        f"{ratio:.1f} times as fast, target {TARGET} {verdict(ratio >= TARGET)}\n"
        f"The largest difference is {max(scores):.1g} in a score, and {max(p_values):.1g} in a p-value."
    )
    print(
        f"report, {len(page.output.encode()) / 1e6:.1f} MB: {page.cpu:.1f} s of CPU, {page.clock:.1f} s "
        f"by the clock; {page.clock / theirs.clock:.2f} of sacreBLEU's time"
    )


if __name__ == "__main__":
    main()
