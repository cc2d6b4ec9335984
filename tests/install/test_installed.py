"""The installed program, in a folder where the user keeps scripts with unlucky names."""

import json
import shutil
from pathlib import Path

import pytest

import hypref
from tests.support.corpora import ROOT, read_lines, write_files
from tests.support.sentences import sentences, text

# Our own folders' names, and modules that Python loads early: some of them as it starts a process of a pool.
USERS_MODULES = ["metrics", "server", "tokenize", "random", "select", "signal"]
LEAVES_A_TRACE = "open(__file__ + '.ran', 'w').close()\nraise SystemExit('a script of the user was run')\n"


@pytest.fixture
def folder(tmp_path):
    """With the example, and a space and an accent in its name."""
    folder = shutil.copytree(ROOT / "examples", tmp_path / "my résultats")
    write_files(folder, {f"{name}.py": LEAVES_A_TRACE for name in USERS_MODULES})
    yield folder
    assert [path.stem for path in folder.glob("*.ran")] == []


def scores(installed, folder, *arguments):
    result = installed.run(folder, "hypref", "score", *arguments, "--format", "json")
    assert "Traceback" not in result.stderr
    return {name: each["score"] for name, each in json.loads(result.stdout)["corpus"].items()}


def test_the_demo_shows_a_correction(installed, folder):
    before, after = installed.run(folder, "hypref", "demo").stdout.split("\nAfter\n")
    assert "[reordering]" in before
    assert "[reordering]" not in after
    assert "WER 0" in after


def test_scores_that_need_a_table_are_those_of_the_checkout(installed, folder):
    """Pairing needs its vocabulary, METEOR its WordNet, and `learned` its weights."""
    metrics = ["wer", "bleu", "meteor", "learned"]
    texts = read_lines(folder / "hyp.en.txt"), read_lines(folder / "ref.en.txt")
    wanted = {name: each.score for name, each in hypref.score(*texts, metrics=metrics).corpus.items()}
    assert scores(installed, folder, "hyp.en.txt", "-m", ",".join(metrics)) == pytest.approx(wanted)


def test_it_runs_as_a_module_too(installed, folder):
    result = installed.run(folder, "python", "-m", "hypref_server", "score", "hyp.en.txt")
    assert "hyp.en.txt against ref.en.txt" in result.stdout


def test_meteor_knows_synonyms(installed, folder):
    write_files(folder, {"hyp.txt": "car\n", "ref.txt": "auto\n"})
    assert scores(installed, folder, "hyp.txt", "-m", "meteor")["meteor"] > 0


def test_likely_errors_are_marked(installed, folder):
    arguments = "check", "hyp.en.txt", "--set", "likely-error.share=0.2", "--format", "json"
    findings = json.loads(installed.run(folder, "hypref", *arguments).stdout)["findings"]
    assert "likely-error" in {finding["code"] for finding in findings}


def test_a_report_has_its_template_style_and_script(installed, folder):
    installed.run(folder, "hypref", "report", "hyp.en.txt", "-o", "report.html")
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "lighthouse" in page
    for name in ("row.css", "row.js"):
        assert read_lines(ROOT / "server/hypref_server/views/html_report/assets" / name)[0] in page


def test_two_jobs_score_a_large_pair(installed, folder):
    lines = sentences(10_000)
    write_files(folder / "large", {"hyp.txt": text(f"{line} more" for line in lines), "ref.txt": text(lines)})
    arguments = "score", "large/hyp.txt", "-m", "wer", "--jobs", "2", "--format", "json"
    result = installed.run(folder, "hypref", *arguments, PYTHONPROFILEIMPORTTIME="1")
    assert json.loads(result.stdout)["corpus"]["wer"]["score"] == pytest.approx(0.1)
    processes = result.stderr.count(" hypref_server.analysis.streaming.jobs\n")  # each lists what it imports
    assert processes == 3


def test_the_worker_for_models_starts(installed, folder, tmp_path):
    """Empty packages pass for the extra, so it gets as far as the first library that is really missing."""
    write_files(tmp_path / "extra", {f"{name}.py": "" for name in ("torch", "transformers", "PIL")})
    arguments = "score", "hyp.en.txt", "-m", "bertscore"
    result = installed.run(folder, "hypref", *arguments, status=2, PYTHONPATH=str(tmp_path / "extra"))
    assert "The process that ran" in result.stderr
    assert "No module named 'huggingface_hub'" in result.stderr


def test_the_library_is_the_installed_one_and_brings_no_torch(installed, tmp_path):
    code = "import hypref, importlib.util as u; print(hypref.__file__); print(u.find_spec('torch'))"
    place, torch = installed.run(tmp_path, "python", "-c", code).stdout.splitlines()
    assert Path(place).is_relative_to(installed.folder)
    assert torch == "None"


def test_a_metric_that_needs_torch_says_how_to_get_it(installed, folder):
    result = installed.run(folder, "hypref", "score", "hyp.en.txt", "-m", "bertscore", status=2)
    assert f"uv pip install --python {installed.folder}" in result.stderr
