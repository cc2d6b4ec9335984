import os
from pathlib import Path

import pytest

from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.project.pairing.finder import find_pair, pairs_using
from hypref_server.project.settings.loading import Overrides, load_settings
from tests.support.corpora import data_path, read_lines, write_files
from tests.support.platforms import WINDOWS, symlink
from tests.support.sentences import sentences, text
from tests.support.terminal import run_json

NO_OVERRIDES = Overrides("", {})
LAYOUTS = read_lines(Path(__file__).with_name("layouts.txt"))
NEWS, TALKS = sentences(24)[:12], sentences(24)[12:]


def pair_of(folder, name, files):
    write_files(folder, files)
    path = folder / name
    return find_pair(path, load_settings(path.parent, Disk(), NO_OVERRIDES), Disk())


def check(folder, layout, contents=None):
    """`hypothesis = references < source ! other files`. Each partner must find its way back too."""
    paired, _, others = layout.partition("!")
    paired, _, source = paired.partition("<")
    hypothesis, _, references = paired.partition("=")
    names = f"{hypothesis} {references} {source} {others}".split()
    pair = pair_of(folder, hypothesis.strip(), dict.fromkeys(names, "we sail at dawn\n") | (contents or {}))
    if not references.split():
        assert pair is None
        return
    assert pair.references == tuple(folder / name for name in references.split())
    assert pair.source == (folder / source.strip() if source else None)
    for partner in filter(None, (*pair.references, pair.source)):
        assert pair in pairs_using(partner, Disk(), NO_OVERRIDES)


@pytest.mark.parametrize("layout", [line for line in LAYOUTS if line and not line.startswith("#")])
def test_names(tmp_path, layout):
    check(tmp_path, layout)


@pytest.mark.parametrize(
    ("layout", "code"),
    [
        ("Output.cs ! Reference.cs", "using System;\n\nclass Output\n{\n    int size;\n}\n"),
        ("sys.pl ! ref.pl", "#!/usr/bin/perl\nuse strict;\nprint 1;\n"),
    ],
)
def test_real_code_is_left_alone(tmp_path, layout, code):
    check(tmp_path, layout, dict.fromkeys(layout.replace("!", "").split(), code))


def test_the_text_tells_a_second_reference_from_another_test_set(tmp_path):
    check(tmp_path / "a", "hyp1.txt = ref1.txt ref2.txt", {"ref2.txt": "at dawn we leave\n"})
    check(tmp_path / "b", "hyp1.txt = ref1.txt ! ref2.txt", {"ref2.txt": "prices rose again\n"})


@pytest.mark.parametrize("system", ["Online-B", "B", "A"])
@pytest.mark.parametrize("damaged", [NEWS[1:], NEWS[8:], ["", "stray", *NEWS], []])
def test_a_reference_that_has_lost_or_gained_lines_is_kept(tmp_path, system, damaged):
    texts = {"ref.A.txt": text(damaged), "ref.B.txt": text(NEWS)}
    check(tmp_path, f"hyp.{system}.txt = ref.A.txt ref.B.txt", texts)


@pytest.mark.parametrize(
    ("hypothesis", "one", "other"),
    [("hyp.txt", "ref.news.txt", "ref.talks.txt"), ("hyp_3.txt", "ref_1.txt", "ref_2.txt")],
)
def test_labelled_references_with_different_texts_tie(tmp_path, hypothesis, one, other):
    pair = pair_of(tmp_path, hypothesis, {hypothesis: text(NEWS), one: text(NEWS), other: text(TALKS)})
    assert pair.candidates == ((tmp_path / one,), (tmp_path / other,))


@pytest.mark.parametrize(
    "layout",
    [
        "hyp.gemma-2-9b-it.txt = ref.de.txt ! ref.it.txt",
        "hyp.big-de.txt = ref.de.txt ! ref.fr.txt",
        "hyp.big-de.txt ! ref.fr.txt",
        "hyp.talks.txt ! ref.news.txt",
        "hyp.txt ! gold-rush.txt",
        "hyp.txt = ref.txt ! ref.news.txt",
    ],
)
def test_where_a_name_is_in_doubt_another_text_is_passed_over(tmp_path, layout):
    check(tmp_path, layout, {layout.split()[-1]: text(TALKS)})


def test_every_system_of_the_real_test_sets_has_all_its_references():
    hypotheses = list(data_path("mt").glob("*/hyp.*"))
    assert hypotheses
    for path in hypotheses:
        pair = pair_of(path.parent, path.name, {})
        assert pair.references == tuple(sorted(path.parent.glob("ref.*")))
        assert pair.source == next(path.parent.glob("source.*"))


@pytest.mark.parametrize("test_set", ["wmt22.en-de", "wmt22.en-zh", "wmt23.en-he"])
def test_real_references_are_told_from_another_part_of_the_test_set(tmp_path, test_set):
    first, second = (read_lines(path) for path in sorted(data_path(f"mt/{test_set}").glob("ref.*")))
    texts = {"ref.anna.txt": text(first), "ref.ben.txt": text(second[3:]), "ref.late.txt": text(first[900:])}
    check(tmp_path, "hyp.anna.txt = ref.anna.txt ref.ben.txt ! ref.late.txt", texts)


def test_spaces_brackets_and_links(tmp_path):
    folder = tmp_path / "run (2) [final]"
    write_files(tmp_path, {"store/a": "we sail\n", f"{folder.name}/my hyp (big).txt": "we sail\n"})
    symlink(folder / "my ref [A].txt", tmp_path / "store/a")
    symlink(folder / "my ref [B].txt", tmp_path / "store/lost")
    symlink(folder / "circle", "circle")
    symlink(tmp_path / "link", folder)
    pair = pair_of(tmp_path / "link", "my hyp (big).txt", {})
    assert pair.references == (tmp_path / "link/my ref [A].txt", tmp_path / "link/my ref [B].txt")


@pytest.mark.parametrize(
    "layout",
    [
        "hyp_7.txt = ref_7.txt",
        "hyp_250.txt = ref_250.txt",
        "doc31.hyp = doc31.ref",
        "hyp_999.txt",
        "hyp.de = ref.de",
    ],
)
def test_a_crowded_folder(tmp_path, layout):
    shapes = ["hyp_{}.txt", "ref_{}.txt", "doc{}.hyp", "doc{}.ref"]
    check(tmp_path, layout, {shape.format(number): "we sail" for shape in shapes for number in range(300)})


def test_a_remembered_listing_follows_the_folder(tmp_path):
    write_files(tmp_path, {"hyp.txt": "a"})
    os.utime(tmp_path, (0, 0))
    assert pair_of(tmp_path, "hyp.txt", {}) is None
    assert pair_of(tmp_path, "hyp.txt", {"ref.txt": "a"}).references == (tmp_path / "ref.txt",)


def test_a_pattern_without_a_match_is_missing_under_the_name_that_was_tried(tmp_path):
    rule = "[[pair]]\nhypothesis = 'out/{name}.de'\nreferences = ['ref/{name}.*.fr']"
    pair = pair_of(tmp_path, "out/a.de", {"hypref.toml": rule, "ref/a.1.de": "", "ref/b.1.de": ""})
    assert pair.references == (tmp_path / "ref/a.*.fr",)
    with pytest.raises(InputError, match=r"line 3: unknown placeholder .* did you mean '\{name\}'"):
        pair_of(tmp_path, "out/a.de", {"hypref.toml": rule.replace("ref/{name}", "ref/{nmae}")})


def test_equal_candidates_are_not_guessed_between(tmp_path):
    pair = pair_of(tmp_path, "hyp.txt", dict.fromkeys(["hyp.txt", "ref.dev.txt", "ref.test.txt"], ""))
    assert (pair.references, pair.candidates) == (
        (),
        ((tmp_path / "ref.dev.txt",), (tmp_path / "ref.test.txt",)),
    )


@pytest.mark.parametrize(
    ("rule", "layout"),
    [
        ("hypothesis = 'run/{name}.de'\nreferences = ['human/{name}.de']\nsource = 'in/{name}.en'",
         "run/a.de = human/a.de < in/a.en ! human/b.de"),
        ("hypothesis = '{system}/{set}.de'\nreferences = ['human/{set}.*.de']",
         "big/a.de = human/a.1.de human/a.2.de ! human/b.1.de"),
        ("hypothesis = '{name}.txt'\nreferences = 'human.txt'", "hyp.txt = human.txt ! ref.txt"),
        ("hypothesis = '{name}.txt'\nreferences = 'human.txt'", "human.txt"),
        ("hypothesis = '{name}.de'\nreferences = 'human.txt'", "deep/a.de ! human.txt"),
        ("hypothesis = './x/../a[1].de'\nreferences = 'b(1).de'", "a[1].de = b(1).de"),
    ],
)  # fmt: skip
def test_rules(tmp_path, rule, layout):
    check(
        tmp_path / ("odd {folder} [a]" if WINDOWS else "odd {folder} *"),
        layout,
        {"hypref.toml": f"[[pair]]\n{rule}"},
    )


def test_a_pyproject_may_spell_our_table_in_any_way(tmp_path):
    pair = "{ hypothesis = 'x.txt', references = ['y.txt'] }"
    files = {"pyproject.toml": f"tool = {{ hypref = {{ pair = [{pair}] }} }}", "x.txt": "a", "y.txt": "a"}
    assert pair_of(tmp_path, "x.txt", files).references == (tmp_path / "y.txt",)


def test_settings_are_found_upward_past_a_pyproject_of_other_tools(tmp_path):
    files = {
        "top/pyproject.toml": "[[tool.hypref.pair]]\nhypothesis = 'a/b/x.txt'\nreferences = ['../y.txt']",
        "top/a/pyproject.toml": "[tool.other\n",
    }
    assert pair_of(tmp_path, "top/a/b/x.txt", files).references == (tmp_path / "y.txt",)


SENTENCES = "source,target\nWait 5 more minutes,Noch 5 Minuten warten\n"
NAMES = "source,target\nNew York,San Jose\n"
AS_REFERENCE = "[[pair]]\nhypothesis = 'run.txt'\nreferences = ['texts.csv']"


@pytest.mark.parametrize(
    ("name", "table", "settings", "is_draft"),
    [
        ("texts.csv", SENTENCES, "", True),
        ("texts.csv", "Ferry texts\nID;Source;Target\n1;Sorry.;\n", "", True),
        ("texts.csv", SENTENCES.strip(), "", True),
        ("texts.csv", SENTENCES + "too,many,cells\nNow,Jetzt\n", "", True),
        ("draft.csv", NAMES, "", True),
        ("reference/intro.csv", SENTENCES, "", True),
        ("source_target.csv", SENTENCES, "", True),
        ("edges.csv", NAMES, "", False),
        ("ref.csv", SENTENCES, "", False),
        ("src.csv", SENTENCES, "", False),
        (".texts.csv", SENTENCES, "", False),
        ("texts.csv", SENTENCES, "terms = 'texts.csv'", False),
        ("texts.csv", SENTENCES, AS_REFERENCE, False),
    ],
)
def test_a_table_of_sources_and_targets_is_a_draft_unless_it_seems_to_be_other_data(
    tmp_path, name, table, settings, is_draft
):
    pair = pair_of(tmp_path, name, {name: table, "run.txt": "Warten", "hypref.toml": settings})
    assert bool(pair) == is_draft


@pytest.mark.parametrize("name", ["texts.tsv", "draft.de.tsv", "hyp.tsv"])
async def test_the_editor_checks_a_table_of_sources_and_targets_as_the_terminal_does(serve, name):
    table = "source\ttarget\nWait 5 more minutes\tNoch 6 Minuten warten\n"
    client = await serve({name: table, "src.txt": "It is not 6 o'clock\n"})
    client.open(name)
    assert await client.request("hypref/pairing", {"uri": client.uri(name)})
    found = [each["message"] for each in run_json(client.folder, "check", name)["findings"]]
    assert [each["message"] for each in await client.diagnostics(name)] == found
    assert any("“5”" in each for each in found)
