"""The commands with a metric that reads the source, and `align`: all from made-up answers."""

import pytest

from tests.support.corpora import write_files, write_lines
from tests.support.known_answers import remember, remember_file, remember_line
from tests.support.made_up_answers import neighbours, scorer_for
from tests.support.sentences import text
from tests.support.terminal import run

GERMAN = neighbours(heute="today", fährt="leaves", die="the", fähre="ferry")
SOURCE, GOLD = "The ferry leaves today", "Heute legt die Fähre ab"
DRAFTS = {"a.txt": "Heute fährt die Fähre", "b.txt": "Die Fähre"}
# No name here says what its file is.
FILES = DRAFTS | {"english.txt": SOURCE, "german.txt": GOLD, "long.txt": "One\nTwo"}
LINKS = "0-2 1-3 2-1 3-0\n"


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path, FILES)
    coverage = scorer_for("coverage")
    for draft in DRAFTS.values():
        remember_line(coverage, GERMAN, draft, SOURCE)
        remember([coverage.metrics["coverage"].model.query(draft, SOURCE)], GERMAN)
        remember_line(scorer_for("comet"), lambda _: {"score": 0.625, "cut": False}, draft, SOURCE, GOLD)
    return tmp_path


@pytest.mark.parametrize("command", ["compare", "rank", "report"])
@pytest.mark.parametrize(
    ("flags", "figure"),
    [
        (["-m", "comet", "-r", "german.txt"], "0.6250"),
        (["-m", "coverage", "-r", "german.txt"], "66.7"),
        (["-m", "coverage"], "66.7"),
    ],
)
def test_several_systems_are_scored_with_the_source_that_is_named(folder, command, flags, figure):
    page = ["-o", "page.html"] * (command == "report")
    result = run(folder, command, *DRAFTS, "-s", "english.txt", *flags, *page)
    assert result.exit_code == 0, result.stderr
    assert figure in ((folder / "page.html").read_text("utf-8") if page else result.stdout)
    assert "Found no source" in run(folder, command, *DRAFTS, *flags, *page).stderr


@pytest.mark.parametrize("command", [["score", "a.txt"], ["compare", *DRAFTS], ["rank", *DRAFTS]])
def test_a_source_that_does_not_fit_is_refused_also_beside_a_reference(folder, command):
    result = run(folder, *command, "-r", "german.txt", "-s", "long.txt", "-m", "chrf,comet")
    assert result.exit_code == 2
    assert "long.txt has 2 lines and a.txt has 1, so the source is left out. COMET needs it." in result.stderr


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ("coverage.source = 'english.txt'", []),
        ("coverage.source = 'german.txt'", ["-s", "english.txt"]),
        ("imported.coverage = 'scores.txt'", ["-s", "english.txt"]),
    ],
)
def test_align_finds_its_source_and_its_model_whatever_the_settings(folder, settings, flags):
    write_files(folder, {"hypref.toml": settings, "scores.txt": "7"})
    assert run(folder, "align", "a.txt", *flags).stdout == LINKS


def test_align_prints_no_blank_lines_for_a_source_that_it_cannot_use(folder):
    for name, said in [("long.txt", "long.txt has 2"), ("lost.txt", "Cannot read")]:
        result = run(folder, "align", "a.txt", "--set", f"coverage.source={name}")
        assert (result.exit_code, result.stdout, said in result.stderr) == (2, "", True)
    assert "Found no source for standard input" in run(folder, "align", "-", stdin="Ja\n").stderr


def test_correlate_finds_the_answers_that_the_other_commands_have_cached(tmp_path):
    drafts, sources = ["Die Fähre fährt", "Die Möwe fährt", "Die Möwe ruft"], ["The ferry leaves"] * 3
    remember_file(scorer_for("coverage"), GERMAN, drafts, sources)
    write_lines(tmp_path, {"hyp.txt": drafts, "src.txt": sources, "ref.txt": drafts, "judged": "951"})
    result = run(tmp_path, "correlate", "judged", "hyp.txt", "-m", "coverage")
    assert result.exit_code == 0, result.stderr
    assert "1.000" in result.stdout


def test_a_line_is_held_against_the_sources_of_its_own_document_alone(tmp_path):
    draft, own, rival = "Die Fähre fährt heute.", "The ferry leaves now.", "The ferry leaves today."
    documents = {"1.txt": [own], "2.txt": [rival, own]}
    for name, sources in documents.items():
        remember_file(scorer_for("coverage"), GERMAN, [draft] * len(sources), sources)
        write_files(tmp_path, {f"de/{name}": f"{draft}\n" * len(sources), f"en/{name}": text(sources)})
    result = run(tmp_path, "check", "de", "-r", "de", "-s", "en", "-m", "coverage")
    found = [line.partition("[mismatch] ")[2] for line in result.stdout.splitlines() if "[mismatch]" in line]
    assert found == [f"This seems to translate the source 1 segment above: “{rival}”"]
