import pytest

from tests.support.corpora import write_files
from tests.support.terminal import run, run_json


def lines(items):
    return "".join(f"{'' if item is None else item}\n" for item in items)


def write_systems(folder, **scores):
    count = len(next(iter(scores.values())))
    files = {"ref.txt": lines(f"gull {n} flies over the quay" for n in range(count))}
    for name, own in scores.items():
        files[f"{name}.txt"] = lines(f"gull {n} flies {name * len(name)} the quay" for n in range(count))
        files[f"{name}.qe"] = lines(own)
    write_files(folder, files | {"hypref.toml": "imported.qe = '{stem}.qe'\nmetrics = ['wer']"})
    return [*(f"{name}.txt" for name in scores), "-r", "ref.txt"]


def figures(folder, arguments, metric="qe"):
    return [system["corpus"][metric] for system in run_json(folder, "compare", *arguments)["systems"]]


HARD, EASY = [0.1 + n / 100 for n in range(15)], [0.8 + n / 100 for n in range(15)]


def test_a_system_does_not_win_by_lacking_scores_for_the_hard_lines(tmp_path):
    arguments = write_systems(tmp_path, a=HARD + EASY, b=[None] * 15 + EASY)
    old, new = figures(tmp_path, arguments)
    assert (old["score"], new["score"], new["baseline_score"]) == pytest.approx([0.87] * 3)
    assert (new["delta"], new["p_value"], new["segments"]) == (0, 1, 15)
    assert figures(tmp_path, arguments, "wer")[1]["segments"] == 30
    text = run(tmp_path, "compare", *arguments).stdout
    assert "on 15 of 30 segments" in text
    assert "better" not in text
    assert "on 15 of 30 segments" in run(tmp_path, "report", *arguments, "-o", "-").stdout


def test_each_system_meets_the_baseline_on_the_segments_that_those_two_share(tmp_path):
    raised = [score + 0.05 for score in HARD]
    arguments = write_systems(tmp_path, a=HARD + EASY, b=raised + [None] * 15, c=[None] * 30)
    _, partial, absent = figures(tmp_path, arguments)
    assert (partial["delta"], partial["baseline_score"]) == pytest.approx((0.05, 0.17))
    assert partial["p_value"] < 0.05
    assert (absent["segments"], absent["delta"], absent["p_value"]) == (0, None, None)


def test_the_causes_compare_the_same_lines_too(tmp_path):
    arguments = write_systems(tmp_path, a=HARD + EASY, b=[None] * 15 + EASY)
    write_files(tmp_path, {"b.txt": lines(["no"] * 30)})
    causes = run_json(tmp_path, "compare", *arguments)["systems"][1]["causes"]
    assert "Metrics disagree" not in str(causes)
    assert causes["length"][0]["summary"].endswith("qe 0.870")


@pytest.mark.parametrize(("count", "shared"), [(1, 1), (9, 9), (30, 3)])
def test_too_few_segments_give_no_p_value_and_no_interval(tmp_path, count, shared):
    arguments = write_systems(tmp_path, a=[0.2] * count, b=[0.9] * shared + [None] * (count - shared))
    old, new = figures(tmp_path, arguments)
    assert new["delta"] == pytest.approx(0.7)
    assert [old["interval"], new["interval"], new["delta_interval"], new["p_value"]] == [None] * 4
    for shown in (run(tmp_path, "compare", *arguments), run(tmp_path, "report", *arguments, "-o", "-")):
        assert "too few lines" in shown.stdout
        assert "0.001" not in shown.stdout
        assert "0.900 to" not in shown.stdout


def test_a_few_differences_in_a_long_file_are_not_tested_either(tmp_path):
    arguments = write_systems(tmp_path, a=[0] * 40, b=[1] * 6 + [0] * 34)
    new = figures(tmp_path, arguments)[1]
    assert (new["differing"], new["p_value"], new["delta_interval"]) == (6, None, None)
    assert new["interval"]


def test_one_file_of_scores_does_not_make_two_systems_equal(tmp_path):
    arguments = write_systems(tmp_path, a=HARD, b=EASY)
    assert figures(tmp_path, [*arguments, "--set", "imported.qe=a.qe"])[1]["delta"] is None


def test_a_stale_score_is_not_the_edited_lines(tmp_path):
    arguments = write_systems(tmp_path, a=HARD, b=EASY)
    assert figures(tmp_path, arguments)[1]["segments"] == 15
    write_files(tmp_path, {"b.txt": (tmp_path / "b.txt").read_text("utf-8").replace("gull 3", "tern 3")})
    assert figures(tmp_path, arguments)[1]["segments"] == 14


def test_a_comparison_says_how_the_files_were_read(tmp_path):
    arguments = write_systems(tmp_path, a=HARD, b=EASY)
    (said,) = run_json(tmp_path, "compare", *arguments)["systems"][1]["reading"]["summary"]
    assert run(tmp_path, "compare", *arguments).stdout.count(said) == 1
    assert run(tmp_path, "report", *arguments, "-o", "-").stdout.count(said) == 1
