"""`hypref score` against the reference tools: `python -m tests.benchmarks.terminal [CASE...]`.

Each figure is the CPU time of a whole process, start-up included, and the least of a few runs that take
turns with the peer's. `jobs` and `million` go by the clock and need two idle cores; `million` takes minutes
and runs only when it is named. Needs a Unix.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from tests.support.corpora import DATA, ROOT, read_lines

HYPREF = [sys.executable, "-m", "hypref_server"]
SENTENCES = ("mt/wmt22.ja-en", "mt/wmt22.en-de")
ENGLISH = ("mt/wmt22.ja-en",)
PARAGRAPHS = ("mt/wmt24.en-hi",)
RUNS, ENOUGH_SECONDS = 5, 6


class Case(NamedTuple):
    metrics: str
    targets: dict[str, float]  # how many times as fast as each function of `peers`
    lines: int = 13_000
    folders: tuple[str, ...] = SENTENCES


CASES = {
    "bleu": Case("bleu", {"sacrebleu_bleu": 6, "bleuscore": 1}),
    "chrf": Case("chrf", {"sacrebleu_chrf": 12, "fastchrf": 1}),
    "ter": Case("ter", {"sacrebleu_ter": 8}, 2000),
    "ter-paragraphs": Case("ter", {"sacrebleu_ter": 30}, 300, PARAGRAPHS),
    "wer": Case("wer", {"jiwer": 1.5}),
    "rouge": Case("rouge1,rouge2,rougeL", {"rouge_score": 9}),
    "meteor": Case("meteor", {"nltk": 4}, folders=ENGLISH),
    "cider": Case("cider-d", {"pycocoevalcap": 4}),
    "pet": Case("pet,pef", {"sacrebleu_bleu": 1}),
}


class Usage(NamedTuple):
    cpu: float
    clock: float
    megabytes: float  # of the largest single process
    output: str


def measure(command, folder):
    """Everything runs from compiled bytecode, as an installed package does."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, megabytes, output)


def best_of(commands, folder):
    runs = [[] for _ in commands]
    for _ in range(RUNS):
        for command, own in zip(commands, runs, strict=True):
            if sum(usage.cpu for usage in own) < ENOUGH_SECONDS:
                own.append(measure(command, folder))
    return [min(own) for own in runs]


def real_pairs(folders):
    for folder in folders:
        references = read_lines(next((DATA / folder).glob("ref.A.*")))
        for system in sorted((DATA / folder).glob("hyp.*")):
            yield from zip(read_lines(system), references, strict=True)


def sample(folders, count):
    """Spread over all the systems, and repeated if there are too few."""
    pairs = list(real_pairs(folders))
    return islice(cycle(pairs[:: max(1, len(pairs) // count)]), count)


def write_pair(folder, pairs):
    """Each line begins with its number, so that no cache of lines can help."""
    paths = [folder / "system.txt", folder / "gold.txt"]
    with paths[0].open("w", encoding="utf-8") as ours, paths[1].open("w", encoding="utf-8") as theirs:
        for number, (hypothesis, reference) in enumerate(pairs):
            ours.write(f"{number} {hypothesis}\n")
            theirs.write(f"{number} {reference}\n")
    return paths


def score_command(paths, *options):
    return [*HYPREF, "score", paths[0], "-r", paths[1], "--format", "json", *options]


def verdict(met):
    return "met" if met else "MISSED"


def compare(name, folder):
    case = CASES[name]
    tools = [tool for tool in case.targets if tool.startswith("sacrebleu") or find_spec(tool)]
    for lines in (2, case.lines):  # the first pass only compiles
        paths = write_pair(folder, sample(case.folders, lines))
        commands = [score_command(paths, "-m", case.metrics)]
        commands += [[sys.executable, "-m", "tests.benchmarks.peers", tool, *paths] for tool in tools]
        ours, *others = best_of(commands, folder) if lines > 2 else [measure(c, folder) for c in commands]
    report = json.loads(ours.output)
    assert report["reading"]["hypothesis"]["format"] == "lines", "the peers are given other texts"
    score = next(iter(report["corpus"].values()))["score"]
    for tool, theirs in zip(tools, others, strict=True):
        ratio, target = theirs.cpu / ours.cpu, case.targets[tool]
        print(
            f"{name:15}{ours.cpu:6.2f} s  {tool:15}{theirs.cpu:6.2f} s  {ratio:5.2f} times, "
            f"target {target:<4}{verdict(ratio >= target):7} "
            f"scores {score:.4f} and {float(theirs.output):.4f}"
        )
    for tool in case.targets.keys() - tools:
        print(f"{name:15}{tool} is not installed; it comes with the extras `test` and `bench`")


def long_line(folder):
    sides = zip(*sample(SENTENCES, 2000), strict=True)
    paths = write_pair(folder, [[" ".join(" ".join(side).split()[:10_000]) for side in sides]])
    (usage,) = best_of([score_command(paths, "-m", "pet,pef")], folder)
    met = verdict(usage.cpu < 1)
    print(f"{'long-line':15}{usage.cpu:6.2f} s  PET and PEF of 10,000 words, target 1 s {met}")


def start_up(folder):
    paths = write_pair(folder, sample(SENTENCES, 1))
    floor = [sys.executable, "-c", "pass"]
    usage, line, python = best_of([[*HYPREF, "--help"], score_command(paths), floor], folder)
    print(
        f"{'help':15}{usage.cpu:6.2f} s  target 0.15 s {verdict(usage.cpu < 0.15)}; "
        f"scoring one line takes {line.cpu:.2f} s, and Python alone {python.cpu:.2f} s"
    )


def streaming(name, lines, folder):
    paths = write_pair(folder, sample(SENTENCES, lines))
    one, two = (measure(score_command(paths, "--jobs", jobs), folder) for jobs in "12")
    for label, usage in (("one job", one), ("two jobs", two)):
        print(
            f"{name:15}{usage.cpu:6.1f} s  {usage.clock:.1f} s by the clock with {label}; "
            f"the largest process has {usage.megabytes:.0f} MB, target 300 {verdict(usage.megabytes < 300)}"
        )
    ratio = one.clock / two.clock
    print(f"{name:15}two jobs are {ratio:.2f} times as fast as one, target 1.6 {verdict(ratio >= 1.6)}")
    if one.output != two.output:
        sys.exit("The results differ with the number of jobs.")


def main(names):
    others = {
        "long-line": long_line,
        "help": start_up,
        "jobs": partial(streaming, "jobs", 100_000),
        "million": partial(streaming, "million", 1_000_000),
    }
    if not DATA.is_dir():
        sys.exit("This needs the evaluation data; point HYPREF_TEST_DATA at its folder.")
    if unknown := set(names) - {*CASES, *others}:
        sys.exit(f"Unknown: {', '.join(sorted(unknown))}. Choose from {', '.join([*CASES, *others])}.")
    with tempfile.TemporaryDirectory() as folder:
        for name in names or [*CASES, "long-line", "help", "jobs"]:
            others[name](Path(folder)) if name in others else compare(name, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
