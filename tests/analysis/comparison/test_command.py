import shlex
import subprocess

import pytest

from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.systems import open_systems
from hypref_server.annotations.review import read_review
from tests.support.corpora import write_files
from tests.support.platforms import native, posix_only
from tests.support.programs import HYPREF
from tests.support.terminal import run, run_json

REFERENCE = "".join(f"the ferry number {n} leaves the harbour at noon\n" for n in range(30))
GOOD = REFERENCE.replace("number 7 ", "no. 7 ")
WORSE = REFERENCE.replace("harbour", "port", 20)


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path, {"ref.txt": REFERENCE, "hyp.good.txt": GOOD, "hyp.worse.txt": WORSE})
    return tmp_path


def test_json_has_the_figures_of_score(folder):
    report = run_json(folder, "compare", "hyp.good.txt", "hyp.worse.txt")
    assert [report[key] for key in ("references", "segments", "seed", "resamples")] == [
        ["ref.txt"],
        30,
        12345,
        1000,
    ]
    baseline, system = report["systems"]
    assert (baseline["hypothesis"], system["hypothesis"]) == ("hyp.good.txt", "hyp.worse.txt")
    scored = run_json(folder, "score", "hyp.worse.txt")["corpus"]
    assert list(system["corpus"]) == list(scored)
    for name, found in system["corpus"].items():
        assert found["score"] == scored[name].get("combined", scored[name]["score"])
        assert found["signature"] == scored[name]["signature"]
        assert found["delta"] == found["score"] - baseline["corpus"][name]["score"]
        assert found["interval"][0] < found["score"] < found["interval"][1]
        assert found["delta_interval"][0] < found["delta"] < found["delta_interval"][1]
        assert (baseline["corpus"][name]["delta"], baseline["corpus"][name]["p_value"]) == (0, None)
    assert system["corpus"]["pet"]["label"] == "PET combined"
    assert system["causes"]["confusions"] == [
        {
            "label": "“harbour” → “port”",
            "summary": "20 times, baseline 0",
            "baseline": 0,
            "system": 20,
            "line_count": 20,
            "lines": list(range(1, 21)),
        }
    ]


def test_text_says_who_wins_and_why(folder):
    text = run(folder, "compare", "hyp.good.txt", "hyp.worse.txt", "-m", "wer,bleu").stdout
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert "hyp.worse.txt is significantly worse by WER and BLEU." in rows
    assert any(row.startswith("hyp.worse.txt 7.4% ") and row.endswith(" +7.0 <0.001 worse") for row in rows)
    assert "Ref → system “harbour” → “port” 20 times, baseline 0 1, 2, 3" in rows
    assert "is significantly better" in run(folder, "compare", "hyp.worse.txt", "hyp.good.txt").stdout


def test_a_difference_that_chance_explains_is_not_significant(folder):
    other = REFERENCE.replace("harbour", "port").replace("port", "harbour", 11)
    write_files(folder, {"hyp.other.txt": other})
    text = run(folder, "compare", "hyp.worse.txt", "hyp.other.txt").stdout
    assert "hyp.other.txt is not significantly different from the baseline." in text


def test_a_baseline_that_pairs_with_nothing_takes_the_others_references(folder, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "monday.bak"
    elsewhere.write_text(GOOD, "utf-8")
    expected = run_json(folder, "compare", "hyp.good.txt", "hyp.worse.txt")["systems"][1]
    assert run_json(folder, "compare", elsewhere, "hyp.worse.txt")["systems"][1] == expected
    piped = run(folder, "compare", "-", "hyp.worse.txt", stdin=GOOD)
    assert "standard input" in piped.stdout
    assert "significantly worse" in piped.stdout


@posix_only("process substitution")
def test_pipes_are_read_once(folder):
    command = f"{shlex.join(HYPREF)} compare <(cat hyp.good.txt) <(cat hyp.worse.txt) -r - -s <(cat ref.txt)"
    done = subprocess.run(
        ["bash", "-c", command], cwd=folder, input=REFERENCE, capture_output=True, encoding="utf-8"
    )
    assert "significantly worse" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hyp.good.txt", "missing.txt"], "Cannot read missing.txt"),
        (["hyp.good.txt", "hyp.worse.txt", "-s", "missing.txt"], "Cannot read missing.txt"),
        (["-", "-", "-r", "ref.txt"], "Only one file can come from standard input"),
        (["hyp.good.txt", "other/hyp.txt"], "hyp.good.txt with ref.txt; other/hyp.txt with other/ref.txt"),
        (["hyp.good.txt"], "Missing argument"),
        (["hyp.good.txt", "hyp.worse.txt", "--resamples", "1"], "--resamples"),
    ],
)
def test_bad_input_is_refused(folder, arguments, message):
    write_files(folder, {"other/hyp.txt": GOOD, "other/ref.txt": WORSE})
    result = run(folder, "compare", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert native(message) in result.stderr


def test_unequal_files_are_refused_as_score_refuses_them(folder):
    write_files(folder, {"hyp.short.txt": GOOD.partition("\n")[2]})
    result = run(folder, "compare", "hyp.good.txt", "hyp.short.txt")
    assert (result.exit_code, result.stderr) == (2, run(folder, "score", "hyp.short.txt").stderr)


def test_blank_lines_at_the_end_change_no_score(folder):
    expected = run_json(folder, "compare", "hyp.good.txt", "hyp.worse.txt")["systems"][1]["corpus"]
    write_files(folder, {"ref.txt": REFERENCE + "\n\n", "hyp.worse.txt": WORSE + "\n\n"})
    found = run_json(folder, "compare", "hyp.good.txt", "hyp.worse.txt")["systems"][1]["corpus"]
    assert [own["delta"] for own in found.values()] == [own["delta"] for own in expected.values()]


def test_a_dismissed_finding_is_not_counted(folder):
    def counts():
        causes = run_json(folder, "compare", "hyp.good.txt", "hyp.worse.txt")["systems"][1]["causes"]
        return {cause["label"]: cause["lines"] for cause in causes["findings"]}

    write_files(folder, {"hyp.worse.txt": "\n\n" + WORSE.split("\n", 2)[2]})
    assert counts()["Empty"] == [1, 2]
    (evaluation,) = open_systems([Inputs(str(folder / "hyp.worse.txt"))])
    evaluation.work.finish()
    review = read_review(evaluation)
    review.dismiss(0, next(f for f in evaluation.findings(0) if f.code == "empty"))
    assert counts()["Empty"] == [2]
