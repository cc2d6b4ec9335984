import pytest

from hypref_server.files.disk import Disk
from hypref_server.pairing.finder import find_pair, pairs_using
from hypref_server.settings.loading import Overrides, load_settings
from tests.support.corpora import write_files

NO_OVERRIDES = Overrides("", {})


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


@pytest.mark.parametrize(
    "layout",
    [
        "hyp.txt = ref.txt < src.txt ! notes.txt ref.txt.bak ref.ids reference_notes.txt .ref.txt.swp",
        "HYP.TXT = Ref.txt",
        "hypothesis = reference < source",
        "test.hyp = test.ref < test.src ! dev.ref dev.src",
        "a.hyp = a.ref0 a.ref1 ! b.ref",
        "news.big.hyp = news.ref ! talks.ref",
        "draft.de = reference.de < source.en",
        "pred.txt = gold.txt",
        "hyp.out = ref.txt",
        "baseline_hyp.txt = ref.txt",
        "pred_big.txt = ref_0.txt ref_1.txt < src_0.txt",
        "hyp.txt = refA.txt refB.txt",
        "hyp1.en = ref.en < src.de ! hyp2.en",
        "out.cs = ref.cs ! ref.pl",
        "sys.pl = ref.pl",
        "hyp.Big-3.5.de.txt = ref.A.de.txt ref.stud.de.txt < source.en.txt ! ref.A.fr.txt hyp.small.de.txt",
        "hyp.Online-B.de.txt = ref.A.de.txt ref.B.de.txt",
        "hyp.my-ref-model.de.txt = ref.A.de.txt",
        "hyp.test-run.it.de.txt = ref.A.de.txt ref.B.de.txt",
        "hyp.dev.txt = ref.dev.txt < src.dev.txt ! ref.test.txt src.test.txt",
        "ted.sys1.eng = ted.ref.eng ! ted.ref.detok.eng",
        "ted.sys1.detok.eng = ted.ref.detok.eng ! ted.ref.eng",
        "test.hypo = test.target < test.source",
        "hyp/a.txt = ref/a.txt < src/a.txt ! ref/b.txt src/b.txt",
        "hyp/a.de = ref1/a.de ref2/a.de < src/a.en",
        "out/de/a.txt = ref/de/a.txt ! ref/fr/a.txt",
        "hyp/big/a.txt = ref/a.txt",
        "src/hyp.txt = src/ref.txt",
        "outputs/set.hyp.big.de = references/set.ref.refA.de references/set.ref.refB.de < sources/set.src.en",
        "notes.txt ! ref.txt",
        "ref.txt ! hyp.txt ref.B.txt",
        "hyp.de.txt ! ref.fr.txt",
        "hyp.dev.txt ! ref.test.txt",
        "hyp.scores ! ref.txt",
        "a.hyp ! b.ref",
        "hyp/a.txt ! ref/b.txt",
        "ref/hyp.txt",
        "first_hyp_run/hyp.txt ! my_ref_notes/ref.txt ref_manual/hyp.txt",
        "hyp_news/a.txt = ref_news/a.txt ! ref_talks/a.txt",
        "output.py ! reference.py",
        "out/main.js ! ref/main.js",
        "typhoon.txt ! preface.txt",
    ],
)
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
    check(tmp_path / "odd {folder} *", layout, {"hypref.toml": f"[[pair]]\n{rule}"})


def test_settings_are_found_upward_past_a_pyproject_of_other_tools(tmp_path):
    files = {
        "top/pyproject.toml": "[[tool.hypref.pair]]\nhypothesis = 'a/b/x.txt'\nreferences = ['../y.txt']",
        "top/a/pyproject.toml": "[tool.other\n",
    }
    assert pair_of(tmp_path, "top/a/b/x.txt", files).references == (tmp_path / "y.txt",)
