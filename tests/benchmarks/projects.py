"""The checks on shipped projects, beside pofilter: `python -m tests.benchmarks.projects [PART...]`.

The parts are `warned`, `found` and `time`. `sample` prints findings to be read and labelled, and runs only
when it is named.
"""

import random
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from functools import cache
from importlib.util import find_spec
from itertools import chain, islice, zip_longest
from pathlib import Path

from hypref_server.analysis.inputs import Inputs, open_pair
from hypref_server.checks.registry import CHECKS
from hypref_server.codes import CODES
from hypref_server.formats.facts import base_language
from tests.benchmarks.draft_faults import FAULTS, Others
from tests.benchmarks.drafts import Unit, draft_findings
from tests.benchmarks.terminal import HYPREF, best_of
from tests.support.corpora import DATA

FOLDER = DATA / "localisation"
PO_PROJECTS = ("geany", "python-docs-fr")
SOURCE_LOCALES = ("en.json", "*.en.xlf", "en/*", "values/*")
PLANTED_SHARE = 0.02  # of a file's segments at a time, so that the rest still shows what is usual
POFILTER = [sys.executable, "-m", "translate.filters.pofilter", "--progress=none"]


@cache
def drafts(project):
    """For each file of a project, its translated segments and the findings on them, as a user gets them."""
    files = {}
    for path in sorted((FOLDER / project).rglob("*.*")):
        if path.suffix in (".po", ".xlf", ".xliff", ".json", ".xml") and not any(
            map(path.match, SOURCE_LOCALES)
        ):
            inputs = Inputs(str(path))
            _, evaluation = open_pair(inputs, CHECKS, needs="partner")
            evaluation.work.finish()
            rows = [
                (index, row.texts) for index, row in enumerate(evaluation.rows) if row and row.texts.source
            ]
            files[path] = [
                (Unit(texts.hypothesis, texts.source, texts.facts), evaluation.findings(index))
                for index, texts in rows
                if texts.hypothesis.strip() and texts.facts.state == "translated"
            ]
    return files


def projects():
    return sorted(folder.name for folder in FOLDER.iterdir() if folder.is_dir())


def marked_share(project, severities):
    segments = [findings for file in drafts(project).values() for _, findings in file]
    return sum(any(each.severity in severities for each in findings) for findings in segments) / len(segments)


def planted(project, fault):
    """Each faulty unit with the findings of its check, or of one that explains it, which it did not have."""
    code, plant = FAULTS[fault]
    codes = {code, *(name for name, each in CODES.items() if code in each.explains)}
    rng, files = random.Random(f"{project} {fault}"), drafts(project)
    for file in filter(None, files.values()):
        units = [unit for unit, _ in file]
        others = Others(units, translations_besides(project, base_language(units[0].facts.languages.target)))
        if base_language(units[0].facts.languages.target) == "en":
            continue
        clean = [
            index for index, (_, findings) in enumerate(file) if codes.isdisjoint(f.code for f in findings)
        ]
        tried = ((index, plant(units[index], rng, others)) for index in rng.sample(clean, len(clean)))
        faulty = dict(islice(filter(lambda each: each[1], tried), 1 + int(PLANTED_SHARE * len(units))))
        changed = [faulty.get(index, unit) for index, unit in enumerate(units)]
        found = draft_findings(changed, only=faulty, file_code=code)
        if code == "term":  # the other entries of the list may be unmet too
            found = [(at, each) for at, each in found if each.subject == (faulty[at].term or [""])[0]]
        for index, unit in faulty.items():
            yield unit, [finding for at, finding in found if at == index and finding.code in codes]


@cache
def translations_besides(project, language):
    by_source = defaultdict(list)
    for unit, _ in chain.from_iterable(drafts(project).values()):
        if base_language(unit.facts.languages.target) not in (language, "en"):
            by_source[unit.source].append(unit.text)
    return by_source


@cache
def pofilter_checker(language):
    from translate.filters.checks import CheckerConfig, StandardChecker

    return StandardChecker(CheckerConfig(targetlanguage=language, accelmarkers=["_"]))


def pofilter_failures(unit):
    from translate.storage.po import pounit

    entry = pounit(unit.source)
    entry.target = unit.text
    return set(pofilter_checker(base_language(unit.facts.languages.target)).run_filters(entry))


def print_warned():
    print("Translated segments that are marked, in percent (target for warnings: 0.5)")
    print(f"{'':18}{'segments':>10}{'warning':>10}{'above a hint':>14}{'pofilter':>10}")
    for project in projects():
        units = [unit for file in drafts(project).values() for unit, _ in file]
        shares = (
            marked_share(project, ("error", "warning")),
            marked_share(project, ("error", "warning", "information")),
            sum(map(bool, map(pofilter_failures, units))) / len(units),
        )
        cells = "".join(
            f"{100 * share:{width}.2f}" for share, width in zip(shares, (10, 14, 10), strict=True)
        )
        print(f"{project:18}{len(units):10}{cells}", flush=True)


def print_found():
    print("\nPlanted faults found, in percent (target: 90). For pofilter, any failure of a unit counts.")
    print(f"{'':38}{'code':16}{'planted':>8}{'found':>8}{'above a hint':>14}{'pofilter':>10}")
    for fault, (code, _) in FAULTS.items():
        counts = Counter()
        for unit, findings in chain.from_iterable(planted(project, fault) for project in projects()):
            counts.update(all=1, found=bool(findings), peer=bool(pofilter_failures(unit)))
            counts.update(shown=any(finding.severity != "hint" for finding in findings))
        found, shown, peer = (100 * counts[key] / counts["all"] for key in ("found", "shown", "peer"))
        print(f"{fault:38}{code:16}{counts['all']:8}{found:8.0f}{shown:14.0f}{peer:10.0f}", flush=True)


def print_time():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for project in PO_PROJECTS:
            shutil.copytree(FOLDER / project, folder / "projects" / project, copy_function=shutil.copyfile)
        (folder / "failures").mkdir()
        ours, peer = (
            [*HYPREF, "check", f"{name}/projects"],
            [*POFILTER, f"{name}/projects", f"{name}/failures"],
        )
        own, theirs = (usage.cpu for usage in best_of([ours, peer], folder))
    print(f"\nCPU time on the PO projects: {own:.1f} s, {own / theirs:.2f} of pofilter's (target: 1)")


def print_sample(count=100, seed=2027):
    """Draws findings above a hint from each code in turn, so that the rare ones are read too."""
    by_code, rng = defaultdict(list), random.Random(seed)
    for project in projects():
        for path, file in drafts(project).items():
            for unit, finding in ((unit, each) for unit, findings in file for each in findings):
                if finding.severity != "hint":
                    by_code[finding.code].append((path.relative_to(FOLDER), unit, finding))
    print({code: len(found) for code, found in by_code.items()})
    turns = zip_longest(*(rng.sample(found, len(found)) for found in by_code.values()))
    drawn = islice(filter(None, chain.from_iterable(turns)), count)
    for number, (path, unit, finding) in enumerate(sorted(drawn, key=lambda each: each[2].code), start=1):
        print(f"{number}. {path} [{finding.code}] {finding.message}\n   {unit.source!r}\n   {unit.text!r}")


PARTS = {"warned": print_warned, "found": print_found, "time": print_time, "sample": print_sample}

if __name__ == "__main__":
    if not FOLDER.exists():
        sys.exit("This needs the localisation projects; point HYPREF_TEST_DATA at the evaluation data.")
    if not find_spec("translate"):
        sys.exit("This needs pofilter: install the `bench` extra.")
    for part in sys.argv[1:] or ("warned", "found", "time"):
        PARTS[part]()
