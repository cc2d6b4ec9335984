import pytest

from hypref_server.files.disk import Disk
from hypref_server.project.settings.loading import Overrides, load_settings
from tests.support.corpora import write_files
from tests.support.terminal import run, run_json

FILES = {"hyp.txt": "a storm came\nwe row home\n", "ref.txt": "the wind dropped\nwe row home\n"}
LIMIT = "[thresholds]\nchrf = { error = 40 }\n"


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        (LIMIT, []),
        (f"metrics = ['wer']\n{LIMIT}", []),
        (f"profile = 'transcript'\n{LIMIT}", []),
        (LIMIT, ["-m", "wer"]),
        ("", ["--set", "thresholds.chrf.error=40"]),
    ],
)
def test_a_threshold_turns_its_metric_on(tmp_path, settings, flags):
    write_files(tmp_path, FILES | {"hypref.toml": settings})
    checked = run(tmp_path, "check", "hyp.txt", *flags)
    assert (checked.exit_code, "chrF under 40" in checked.stdout) == (1, True)
    assert {"wer", "chrf"} <= run_json(tmp_path, "score", "hyp.txt", *flags)["corpus"].keys()


async def test_it_does_so_in_the_editor(serve):
    client = await serve(FILES | {"hypref.toml": LIMIT})
    client.open("hyp.txt")
    assert [each["severity"] for each in await client.diagnostics("hyp.txt", "score")] == [1]


def test_a_limit_on_an_imported_score_holds_for_a_line_that_equals_its_reference(tmp_path):
    settings = "imported.qe = 'qe.txt'\nthresholds.qe.error = 0.5"
    write_files(tmp_path, FILES | {"qe.txt": "0.9\n0.1\n", "hypref.toml": settings})
    assert "hyp.txt:2:1" in run(tmp_path, "check", "hyp.txt", "-m", "wer").stdout


def test_an_untrusted_folder_cannot_run_a_model_by_a_threshold(tmp_path):
    write_files(tmp_path, {"hypref.toml": "thresholds.bertscore.warning = 0.5"})
    settings = load_settings(tmp_path, Disk(), Overrides("editor", {"metrics": ["wer"]}, trusts_files=False))
    assert "not trusted" in settings.model_refusal


@pytest.mark.parametrize(
    ("settings", "metrics"),
    [("equivalent = [['ok', 'okay']]", "wer wer-norm"), ("lowercase = true", "wer wer-norm wer-raw")],
)
def test_a_transcript_keeps_its_normalised_rate(tmp_path, settings, metrics):
    write_files(tmp_path, FILES | {"hypref.toml": f"profile = 'transcript'\n{settings}"})
    assert list(run_json(tmp_path, "score", "hyp.txt")["corpus"]) == metrics.split()
