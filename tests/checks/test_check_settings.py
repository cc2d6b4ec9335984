import pytest

from tests.support.corpora import write_files
from tests.support.terminal import run, run_json

FILES = {"hyp.txt": "Pier 31 is clo@@ sed.\n", "ref.txt": "Pier 30 is closed.\n"}


def severities(folder, settings, *flags):
    write_files(folder, FILES | {"hypref.toml": settings})
    return {f["code"]: f["severity"] for f in run_json(folder, "check", "hyp.txt", *flags)["findings"]}


def test_checks_are_turned_off_or_given_another_severity(tmp_path):
    assert severities(tmp_path, "") == {"score": "hint", "number": "information", "subword": "warning"}
    settings = "[checks]\nscore = false\nnumber = 'error'\nsubword = 'off'"
    assert severities(tmp_path, settings) == {"number": "error"}
    flags = ["--set", "checks.number=off", "--set", "checks.subword=true"]
    assert severities(tmp_path, settings, *flags) == {"subword": "warning"}


def test_a_threshold_outranks_the_level_of_score(tmp_path):
    settings = "checks.score = 'information'\nthresholds.wer.error = 0.1"
    assert severities(tmp_path, settings)["score"] == "error"


def test_pieces_are_expected_when_they_are_normalised_and_checks_need_no_metric(tmp_path):
    assert severities(tmp_path, "normalize = 'subwords'\nmetrics = 'bleu'").keys() == {"score", "number"}


def test_a_glossary_named_by_a_flag(tmp_path):
    write_files(tmp_path, {"terms.tsv": "Kai\tquay\n", "src.txt": "Kai 30 ist zu.\n"})
    assert severities(tmp_path, "", "--set", "terms=terms.tsv")["term"] == "warning"


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("checks.numbers=off", "did you mean 'checks.number'"),
        ("checks.number=warn", "did you mean 'warning'"),
        ("checks.line-count=off", "checks.line-count cannot be changed"),
        ("terms=nowhere.tsv", "nowhere.tsv: no such file"),
        ("terms.ferry=Fähre", "write a term here as [[term]]"),
        ("term.source=ferry", "needs `source` and `target`"),
    ],
)
def test_bad_settings(tmp_path, assignment, message):
    write_files(tmp_path, FILES)
    result = run(tmp_path, "check", "hyp.txt", "--set", assignment)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
