import pytest
from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest

from hypref.significance import bootstrap
from tests.support.corpora import data_path, read_lines, write_lines
from tests.support.terminal import run, run_json


def test_intervals_and_p_values_equal_sacrebleus(tmp_path, monkeypatch):
    folder = data_path("mt/wmt22.en-de")
    names = ["hyp.Online-B", "hyp.JDExploreAcademy", "hyp.PROMT", "ref.A", "ref.B"]
    texts = [read_lines(folder / f"{name}.de.txt")[:301] for name in names]
    write_lines(tmp_path, {f"{name}.txt": lines for name, lines in zip("abcxy", texts, strict=True)})
    monkeypatch.delenv("SACREBLEU_SEED", raising=False)
    systems = list(zip("abc", texts, strict=False))
    _, expected = PairedTest(systems, {"BLEU": BLEU(references=texts[3:])}, None, "bs", n_samples=1000)()
    # The draws must not depend on how many are made at once.
    monkeypatch.setattr(bootstrap, "_CELLS_AT_ONCE", 301 * 7)

    report = run_json(
        tmp_path, "compare", "a.txt", "b.txt", "c.txt", "-r", "x.txt", "-r", "y.txt", "-m", "bleu"
    )

    found = [system["corpus"]["bleu"] for system in report["systems"]]
    assert any(0.01 < own["p_value"] < 0.9 for own in found[1:]), "the floor of p alone would prove little"
    for own, theirs in zip(found, expected["BLEU"], strict=True):
        low, high = own["interval"]
        assert own["score"] == pytest.approx(theirs.score)
        assert (high - low) / 2 == pytest.approx(theirs.ci, abs=1e-3)
        assert own["p_value"] == pytest.approx(theirs.p_value)
        assert own["delta"] == pytest.approx(theirs.score - expected["BLEU"][0].score)


@pytest.fixture
def folder(tmp_path):
    reference = [f"the ferry number {n} leaves the harbour at noon" for n in range(40)]
    worse = [line.replace("harbour at", "port by") if n % 3 else line for n, line in enumerate(reference)]
    write_lines(tmp_path, {"ref.txt": reference, "good.txt": reference, "worse.txt": worse})
    return tmp_path


def test_identical_systems_are_not_significantly_different(folder):
    arguments = ["compare", "worse.txt", "worse.txt", "-r", "ref.txt"]
    for found in run_json(folder, *arguments)["systems"][1]["corpus"].values():
        assert (found["delta"], found["p_value"], found["delta_interval"]) == (0, 1, [0, 0])
    assert "has the same text as the baseline" in run(folder, *arguments).stdout


def test_the_seed_alone_decides_the_draws(folder):
    def intervals(*flags):
        report = run_json(
            folder, "compare", "good.txt", "worse.txt", "-r", "ref.txt", "--resamples", 40, *flags
        )
        return report["systems"][1]["corpus"]["bleu"]["interval"]

    assert intervals() == intervals() == intervals("--seed", 12345)
    assert len({tuple(intervals("--seed", seed)) for seed in range(4)}) > 1


def test_a_system_scores_the_same_whatever_it_is_listed_with(folder):
    alone = run_json(folder, "compare", "good.txt", "worse.txt", "-r", "ref.txt")
    third = run_json(folder, "compare", "good.txt", "good.txt", "worse.txt", "-r", "ref.txt")
    assert third["systems"][2] == alone["systems"][1]


def test_a_few_differing_lines_win_nothing(tmp_path):
    write_lines(
        tmp_path,
        {
            "ref.txt": ["the ferry leaves at noon"],
            "old.txt": ["a boat goes"],
            "new.txt": ["the ferry leaves"],
        },
    )
    text = run(tmp_path, "compare", "old.txt", "new.txt", "-r", "ref.txt").stdout
    assert "differs from the baseline in 1 line, too few to test" in text
    assert "significantly" not in text


@pytest.mark.parametrize("lines", [[], ["", ""]])
def test_undefined_scores_are_null(tmp_path, lines):
    write_lines(tmp_path, {"ref.txt": lines, "old.txt": lines, "new.txt": ["word"] * len(lines)})
    arguments = ["compare", "old.txt", "new.txt", "-r", "ref.txt"]
    wer = run_json(tmp_path, *arguments)["systems"][1]["corpus"]["wer"]
    assert [wer[key] for key in ("score", "delta", "interval", "p_value")] == [None] * 4
    assert run(tmp_path, *arguments).exit_code == 0
