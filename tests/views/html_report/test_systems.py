"""The report on several systems: the ranking, its groups, any two compared, and all outputs of a line."""

import random
from functools import partial

import pytest

from hypref_server.analysis.inputs import Inputs
from hypref_server.cli import report_work
from hypref_server.views.html_report import page as page_module
from tests.support.corpora import write_lines
from tests.support.known_answers import remember_line
from tests.support.made_up_answers import neighbours, scorer_for
from tests.support.terminal import run, run_json
from tests.views.html_report.reading import lines, texts

WORDS = ["ferry", "harbour", "ticket", "noon", "island", "captain", "gull", "rope", "deck", "wave", "pier"]
NOISE = {"a": 0.5, "b": 0.05, "c": 0.3, "d": 0.7, "e": 0.32, "f": 0.15}
DISPUTED = 17


@pytest.fixture
def folder(tmp_path):
    """Six systems that replace a share of the words, and on one line all say something else."""
    chance = random.Random(1)
    reference = [chance.sample(WORDS, 8) for _ in range(40)]
    files = {"ref.txt": map(" ".join, reference), "domains.txt": ["news"] * 25 + ["speech"] * 15}
    for name, noise in NOISE.items():
        own = [" ".join("um" if chance.random() < noise else word for word in line) for line in reference]
        own[DISPUTED - 1] = " ".join(f"{name}{n}" for n in range(8))
        files[f"outputs/{name}.txt"] = own
    write_lines(tmp_path, {name: list(own) for name, own in files.items()})
    return tmp_path


def cells(page, table):
    rows = page.locator(f"{table}:visible tbody tr")
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))")


def test_it_opens_on_the_ranking_of_rank_with_its_groups(folder, open_report):
    arguments = "outputs", "-r", "ref.txt", "--by", "domains.txt"
    ranked, page = run_json(folder, "rank", *arguments), open_report(*arguments)

    def expected(system, metric):
        best, worst = system["corpus"][metric]["rank"]
        interval = "{:.1f} to {:.1f}".format(*system["corpus"][metric]["interval"])
        return [f"{best}–{worst}" if best < worst else str(best), system["name"], "", interval]

    assert [row[:4] for row in cells(page, ".ranking")] == [expected(s, "chrf") for s in ranked["systems"]]
    assert page.inner_text(".winner:visible").startswith("b has the best chrF")
    dots = [dot.bounding_box()["x"] for dot in page.locator(".ranking:visible circle").all()]
    assert (dots, len(dots)) == (sorted(set(dots), reverse=True), 6)

    page.locator(".ranking:visible").get_by_role("button", name="BLEU").click()
    by_bleu = sorted(ranked["systems"], key=lambda system: -system["corpus"]["bleu"]["score"])
    assert [row[:4] for row in cells(page, ".ranking")] == [expected(system, "bleu") for system in by_bleu]
    speech = {s["name"]: f"{s['corpus']['bleu']['score']:.1f}" for s in ranked["groups"]["speech"]["systems"]}
    assert {name: score for name, _, score in cells(page, ".by-group")} == speech
    page.locator(".by-group:visible").get_by_role("button", name="speech 15 lines").click()
    assert lines(page) == list(range(26, 41))


@pytest.mark.parametrize(("system", "baseline"), [("c", "e"), ("e", "c"), ("d", "b")])
def test_any_two_compare_as_in_the_terminal(folder, open_report, system, baseline):
    page = open_report("outputs", "-r", "ref.txt", "-m", "bleu")
    for name in (baseline, system):
        page.locator(".ranking").get_by_role("button", name=name, exact=True).click()
    files = f"outputs/{baseline}.txt", f"outputs/{system}.txt"
    compared = run_json(folder, "compare", *files, "-r", "ref.txt", "-m", "bleu")["systems"][1]
    bleu, shown = compared["corpus"]["bleu"], page.inner_text("#pair").replace("−", "-")
    assert f"{bleu['delta']:+.1f}\n{bleu['score']:.1f} against {bleu['baseline_score']:.1f}" in shown
    assert "95%: {:+.1f} to {:+.1f}".format(*bleu["delta_interval"]) in shown
    assert ("p < 0.001" if bleu["p_value"] < 0.001 else f"p = {bleu['p_value']:.3f}") in shown
    assert texts(page, "dd.output") == (folder / files[1]).read_text("utf-8").splitlines()
    lost = next(cause for cause in compared["causes"]["overall"] if cause["label"] == "Lines lost")
    page.get_by_role("button", name=f"Lines lost {lost['summary']}").click()
    assert lines(page)[:20] == lost["lines"]


def test_all_outputs_of_a_line_stand_together_the_most_disputed_first(folder, open_report):
    for name in "abc":
        path = folder / f"outputs/{name}.txt"
        path.write_text("the ferry is late\n" + path.read_text("utf-8").partition("\n")[2], "utf-8")
    page = open_report("outputs", "-r", "ref.txt")
    page.get_by_text("All outputs", exact=True).click()
    assert lines(page)[0] == DISPUTED
    assert len(texts(page, "#rows tr:first-child dd.version")) == 6

    page.get_by_text("These two", exact=True).click()
    page.get_by_role("button", name="All 6 outputs").first.click()
    assert lines(page) == [1]
    assert (texts(page, "dt.version bdi")[0], texts(page, "dd.version")[0]) == (
        "a, b, c",
        "the ferry is late",
    )
    page.go_back()
    assert len(lines(page)) == 40


@pytest.mark.parametrize("paths", [["outputs"], ["outputs/a.txt", "outputs/b.txt"]], ids=["many", "two"])
def test_each_count_is_that_of_the_lines_behind_it(folder, open_report, paths):
    page = open_report(*paths, "-r", "ref.txt", "--by", "domains.txt")
    counted = page.locator("#causes button:enabled").evaluate_all(
        """all => all.map(button => {
            button.click();
            return [button.lastChild.textContent, document.querySelectorAll("#rows tr").length];
        })"""
    )
    assert len(counted) > 5
    assert all(int(said) == shown for said, shown in counted)

    page.click("#focus")
    page.select_option("#group", "speech")
    for option in page.locator("#outcome option").all_text_contents()[1:]:
        page.select_option("#outcome", label=option)
        assert option.endswith(f"({len(lines(page))})")


def test_a_reload_keeps_the_view_also_of_a_packed_page(folder, open_report, monkeypatch):
    monkeypatch.setattr(page_module, "_LARGEST_PLAIN", 0)
    page = open_report("outputs", "-r", "ref.txt")
    assert "harbour" not in (folder / "report.html").read_text(encoding="utf-8")
    page.locator(".ranking:visible").get_by_role("button", name="WER").click()
    page.get_by_label("Baseline", exact=True).select_option("d")
    page.get_by_role("button", name="Lines won").click()
    page.fill("#search", "harbour")
    page.locator("#columns").get_by_role("button", name="BLEU").click()
    page.uncheck("#differences")
    page.evaluate(
        "new Promise(done => { addEventListener('scrollend', done); scrollBy(0, 200) }).then(() => 0)"
    )
    state = "[document.body.innerText, scrollY, search.value, differences.checked]"
    before = page.evaluate(state)
    page.reload()
    page.wait_for_selector("#count:not(:empty)")
    assert page.evaluate(state) == before

    page.evaluate("location.hash = 'system=gone&metric=gone&page=9&sort=gone&focus=gone'")
    page.wait_for_function("() => count.value == '1–40 of 40'")


def test_several_processes_write_the_same_page(folder, monkeypatch):
    arguments = "report", "outputs", "-r", "ref.txt", "--by", "domains.txt", "--exclude", "speech", "-o", "-"
    alone = run(folder, *arguments).stdout
    assert "25 segments" in alone
    monkeypatch.setattr(report_work, "_CHARACTERS_A_JOB", 1)
    monkeypatch.setattr(report_work, "cores", lambda: 2)
    shares, score = [], report_work._score
    monkeypatch.setattr(report_work, "_score", lambda *given: shares.append(list(given[1])) or score(*given))
    assert run(folder, *arguments).stdout == alone
    assert shares == [[0, 2, 4]]  # the other process's results were used


def test_a_file_that_changes_meanwhile_is_shown_as_it_was_read(folder, monkeypatch):
    monkeypatch.setattr(report_work, "_CHARACTERS_A_JOB", 1)
    monkeypatch.setattr(report_work, "cores", lambda: 2)
    inputs = Inputs("", (str(folder / "ref.txt"),))
    reopen = partial(report_work.open_reported, [str(folder / "outputs")], inputs, None)
    systems = reopen()
    write_lines(folder, {"outputs/b.txt": (folder / "ref.txt").read_text("utf-8").splitlines()})
    assert report_work.score_reported(systems, reopen)[1].outputs[DISPUTED - 1]["edits"] == 8


def test_a_report_is_of_one_test_set_and_says_what_it_leaves_out(folder):
    write_lines(folder, {"outputs/g.txt": ["ferry harbour"]})
    assert "g.txt is left out." in run(folder, "report", "outputs", "-r", "ref.txt", "-o", "-").stdout
    write_lines(
        folder,
        {f"sets/{n}/{name}.txt": [f"the {n} ferry"] for n in ("dev", "test") for name in ("hyp", "ref")},
    )
    result = run(folder, "report", "sets", "-o", "-")
    assert (result.exit_code, "A report is of one test set" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("flags", "title"), [([], "big, base, tiny"), (["--system", "big", "--system", "tiny"], "big, tiny")]
)
def test_a_tables_columns_are_its_systems_as_for_rank(tmp_path, flags, title):
    rows = [
        f"the {word} is here\tthe {word} is here\ta {word} is here\tthe {word} was here" for word in WORDS
    ]
    write_lines(tmp_path, {"all.tsv": ["reference\tbig\tbase\ttiny", *rows]})
    assert f">{title}</h1>" in run(tmp_path, "report", "all.tsv", *flags, "-o", "-").stdout


def test_the_labels_are_not_overwritten(folder):
    result = run(
        folder, "report", "outputs", "-r", "ref.txt", "--by", "domains.txt", "-o", "domains.txt", "--force"
    )
    assert (result.exit_code, "one of the report's inputs" in result.stderr) == (2, True)


@pytest.mark.parametrize("count", [2, 6])
def test_without_a_reference_no_line_is_won_by_edits_and_coverage_is_no_quality(tmp_path, open_report, count):
    source, drafts = " ".join(WORDS), {f"{n}.txt": [" ".join(WORDS[n:])] for n in range(count)}
    for (draft,) in drafts.values():
        remember_line(scorer_for("coverage"), neighbours(), draft, source)
    write_lines(tmp_path, drafts | {"english.txt": [source]})
    page = open_report(*drafts, "-s", "english.txt", "-m", "coverage")
    assert [each.strip() for each in texts(page, "#columns th")][2:] == ["Coverage"]
    shown = page.inner_text("body").lower()
    assert [each for each in ("edit", "won", "closest reference", "is better") if each in shown] == []
    assert "higher is more literal" in shown


@pytest.mark.parametrize("name", ["coverage", "directions"])
def test_imported_scores_have_their_own_direction_whatever_their_name(tmp_path, name):
    drafts = {"a.txt": ["we sail"], "b.txt": ["we row"]}
    write_lines(tmp_path, drafts | {"ref.txt": ["we sail"], "a.txt.scores": ["1"], "b.txt.scores": ["2"]})
    table = [f"[imported.{name}]", "file = '{file}.scores'", "higher-is-better = false"]
    write_lines(tmp_path, {"hypref.toml": table})
    run(tmp_path, "report", *drafts, "-r", "ref.txt", "-m", name, "-o", "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert ("Lower is better." in page, "literal" in page, "a model links" in page) == (True, False, False)
