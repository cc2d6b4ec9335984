import pytest

from tests.support.corpora import write_lines
from tests.support.terminal import run, run_json


@pytest.fixture
def three_in_ten(tmp_path):
    write_lines(
        tmp_path,
        {
            "ref.txt": ["a b c d e f g h i j"],
            "hyp.txt": ["a b c d e f g x y z"],
            "same.txt": ["a b c d e f g h i j"],
        },
    )
    return tmp_path


@pytest.mark.parametrize(
    ("requirement", "status"),
    [
        ("wer<=0.3", 0), ("wer<0.3", 1), ("WER <= 30%", 0), ("wer<=29.99%", 1),
        ("bleu>=28", 0), ("bleu>=70", 1),
        ("bleu>28,wer<10%", 1), ("chrf>=20", 0), ("ter<5", 1), ("pet>0.5", 0),
        ("wer<=30", 2), ("bleu>=28%", 2), ("bleu=28", 2), ("bleu", 2), ("blue>=28", 2),
    ],
)  # fmt: skip
def test_require(three_in_ten, requirement, status):
    for source, stdin in (
        (["hyp.txt"], None),
        (["-", "-r", "ref.txt", "-m", "wer"], "a b c d e f g x y z\n"),
    ):
        result = run(three_in_ten, "score", *source, "--require", requirement, stdin=stdin)
        assert (result.exit_code, "WER 30.0%" in result.stdout) == (status, status < 2), result.stderr
        assert ("failed: " in result.stderr) == (status == 1)


def test_a_failure_says_why_with_enough_decimals(folder):
    score = run_json(folder, "score", "hyp.best.txt")["corpus"]["bleu"]["score"]
    requirement = f"bleu>={score + 0.0001:.6f}"
    (failure,) = run_json(folder, "score", "hyp.best.txt", "--require", requirement)["failures"]
    assert failure.endswith(f"and {requirement} is required.")
    assert float(failure.split()[2].rstrip(",")) == pytest.approx(score, abs=1e-3)


def test_an_undefined_score_meets_no_requirement(tmp_path):
    write_lines(tmp_path, {"ref.txt": [""], "hyp.txt": ["word"]})
    result = run(tmp_path, "score", "hyp.txt", "--require", "wer<1")
    assert (result.exit_code, "WER is undefined" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--fail-if-worse", 1), ("--fail-if-worse --tolerance 29.9", 1),
        ("--fail-if-worse --tolerance 30", 0),
        ("--fail-if-worse 30", 0), ("--fail-if-worse=wer=30%", 0), ("--fail-if-worse WER=29", 1),
        ("-m wer,bleu --fail-if-worse --tolerance wer=30", 1),
        ("-m wer,bleu --fail-if-worse 30,bleu=50", 0),
        ("--fail-if-worse 0,50", 2), ("-m bleu --fail-if-worse wer=30", 1),
        ("", 0), ("--tolerance 1", 2), ("--fail-if-worse --tolerance ter=1", 2), ("--fail-if-worse=-1", 2),
    ],
)  # fmt: skip
def test_fail_if_worse(three_in_ten, flags, status):
    result = run(three_in_ten, "compare", "-m", "wer", *flags.split(), "same.txt", "hyp.txt", "-r", "ref.txt")
    assert result.exit_code == status, result.stderr
    assert ("failed: hyp.txt is worse than same.txt by" in result.stderr) == (status == 1)


@pytest.mark.parametrize("system", ["hyp.txt", "same.txt"])
def test_an_equal_or_better_system_passes(three_in_ten, system):
    assert run(three_in_ten, "compare", "hyp.txt", system, "-r", "ref.txt", "--fail-if-worse").exit_code == 0


@pytest.mark.parametrize(
    "flags", ["-m wer BLEU chrf -b", "-m wer -b --metrics bleu chrf", "-b -m wer,bleu chrf"]
)
def test_metrics_can_be_listed_as_for_sacrebleu(three_in_ten, flags):
    expected = run(three_in_ten, "score", "hyp.txt", "-b", "-m", "wer,bleu,chrf").stdout
    assert len(expected.split()) == 3
    assert run(three_in_ten, "score", *flags.split(), "hyp.txt").stdout == expected


def test_bare_scores_and_decimals(three_in_ten):
    def printed(*arguments):
        return run(three_in_ten, *arguments, "-r", "ref.txt").stdout

    assert printed("score", "hyp.txt", "-m", "wer", "-b") == "30.0\n"
    assert printed("score", "hyp.txt", "-m", "wer,bleu", "-b", "-w", 2) == "30.00\n63.89\n"
    assert printed("score", "hyp.txt", "-m", "wer,bleu", "-b", "-w", 0, "--lines") == "30\t64\n"
    text = printed("score", "hyp.txt", "-m", "wer,pet", "-w", 4, "--lines")
    assert text.count("WER 30.0000%") == 2
    assert "PET 1.0000\n" in text
    assert (
        printed("compare", "same.txt", "hyp.txt", "-m", "wer", "-b", "-w", 2)
        == "same.txt\t0.00\nhyp.txt\t30.00\n"
    )
    assert printed("rank", "hyp.txt", "same.txt", "-m", "wer", "-b") == "same\t0.0\nhyp\t30.0\n"
    assert run(three_in_ten, "score", "hyp.txt", "-b", "--format", "json").exit_code == 2


def test_the_effort_since_an_earlier_version_can_be_required(three_in_ten):
    result = run(three_in_ten, "score", "same.txt", "--since", "hyp.txt", "-b", "--require", "hter<20")
    assert (result.exit_code, result.stdout) == (1, "30.0\n")
    assert "failed: HTER is 30.0, and hter<20 is required." in result.stderr
