"""A settings file means, after a change from the editor, what it did before and that one change."""

import copy
import json
import tomllib

import pytest

from hypref_server.errors import InputError
from hypref_server.project.settings import writing
from hypref_server.project.settings.toml_text import TomlText
from tests.support.corpora import write_files
from tests.support.lsp import area

PYPROJECTS = {
    "split": '[tool.hypref]\nmetrics = ["cer"]\n\n[tool.mypy]\nx = true\n\n[tool.hypref.chrf]\nbeta = 1\n',
    "dotted": '[tool]\nhypref.metrics = ["cer"]\nmypy.strict = true\n',
    "dotted at the top": 'tool.hypref.metrics = ["cer"]  # why\ntool.mypy.x = true\n\n[project]\nx = "x"',
    "inline": '[tool]\nhypref = { metrics = ["cer"], chrf.beta = 1 }  # why\nmypy = { strict = true }\n',
    "only a subtable": "[tool.hypref.chrf]\nbeta = 1\n\n# why\n[tool.other]\nlimit = nan\n",
    "inline pairs": (
        '[tool.hypref]\npair = [\n  { hypothesis = "a.txt", references = "b.txt" },  # why\n]\n'
        'equivalent = [["ok", "okay"]]\nchecks = { likely_error = "off" }\n'
    ),
    "scattered pairs": (
        '[[tool.hypref.pair]]\nhypothesis = "a.txt"\nreferences = ["b.txt"]\n\n[tool.mypy]\nstrict = true\n\n'
        '[[tool.hypref.pair]]\n# why\nhypothesis = "out.txt"\nprofile = "transcript"\n\n'
        '[tool.hypref]\nchecks.likely-error = false\n"likely-error.share" = 0\n'
    ),
    "strings that look like tables": (
        "[tool.\"hypref\"]\nmetrics = ['cer']\n[tool.other]\n"
        'a = """\n[tool.hypref]\n\\""" # ]"""""\n'
        "b = '''\n[[x]] = ''''\n\"c=]\" = '\\' # why [\n"
    ),
}
SAVINGS = {"lf": lambda text: text, "crlf and a mark": lambda text: "\ufeff" + text.replace("\n", "\r\n")}


def read(path):
    return tomllib.loads(path.read_text("utf-8-sig"), parse_float=str)


@pytest.mark.parametrize("saved", SAVINGS)
@pytest.mark.parametrize("layout", PYPROJECTS)
def test_every_choice_is_written_and_nothing_else_changes(tmp_path, layout, saved):
    path, draft = tmp_path / "pyproject.toml", tmp_path / "out.txt"
    original = SAVINGS[saved](PYPROJECTS[layout])
    path.write_bytes(original.encode())
    before = read(path)
    assert writing.settings_file_for(draft) == path

    writing.record_pair(path, draft, [tmp_path / "gold.txt"], tmp_path / "de" / "in.txt")
    writing.record_baseline(path, draft, tmp_path / "old.txt")
    writing.record_system(path, draft, 'a "b"')
    writing.record_peers(path, draft, [tmp_path / name for name in "xyz"])
    writing.record_equivalent(path, "colour", "color")
    writing.record_equivalent(path, "grey", "gray")
    writing.record_equivalent(path, "color", "hue")
    writing.record_likely_share(path, 0.5)
    writing.apply_rename(path, tmp_path / "y", tmp_path / "w")
    writing.forget_choice(path, draft, "baseline")

    after = read(path)
    own, earlier = after["tool"].pop("hypref"), before["tool"].pop("hypref")
    assert after == before
    others = [pair for pair in earlier.get("pair", []) if pair["hypothesis"] != "out.txt"]
    entry = next((pair for pair in earlier.pop("pair", []) if pair not in others), {"hypothesis": "out.txt"})
    entry |= {"references": ["gold.txt"], "source": "de/in.txt", "system": 'a "b"', "peers": ["x", "w", "z"]}
    assert own.pop("pair") == [*others, entry]
    groups = [["colour", "color", "hue"], ["grey", "gray"]]
    assert own.pop("equivalent") == earlier.pop("equivalent", []) + groups
    assert (own.pop("likely-error.share", None) or own.pop("likely-error")["share"]) == "0.5"
    assert not own.pop("checks", None)
    assert own == {
        key: value for key, value in earlier.items() if key not in ("checks", "likely-error.share")
    }

    text = path.read_bytes().decode()
    assert text.count("# why") == original.count("# why")
    assert text.startswith("\ufeff") == original.startswith("\ufeff")
    assert text.count("\r\n") == (text.count("\n") if "\r" in original else 0)


@pytest.mark.parametrize("layout", ["split", "dotted"])
async def test_choosing_a_reference_adds_a_pair_at_the_end(serve, layout):
    client = await serve({"pyproject.toml": PYPROJECTS[layout], "out.txt": "a b\n", "gold.txt": "a c\n"})
    client.open("out.txt")
    await client.execute(
        "hypref.setReferences", uri=client.uri("out.txt"), references=[client.uri("gold.txt")]
    )
    added = '\n[[tool.hypref.pair]]\nhypothesis = "out.txt"\nreferences = ["gold.txt"]\n'
    assert (client.folder / "pyproject.toml").read_text("utf-8") == PYPROJECTS[layout] + added
    assert (await client.scores("out.txt"))["corpus"]["cer"]["score"] == pytest.approx(1 / 3)


def test_a_new_key_goes_above_the_first_table_and_its_comment(tmp_path):
    path = tmp_path / "hypref.toml"
    path.write_text("#:schema x.json\n# Smoothing\n[bleu]\nsmooth = 'floor'\n", "utf-8")
    writing.record_equivalent(path, "a", "b")
    assert path.read_text("utf-8") == (
        '#:schema x.json\nequivalent = [\n    ["a", "b"],\n]\n\n# Smoothing\n[bleu]\nsmooth = \'floor\'\n'
    )


def test_a_choice_that_is_forgotten_leaves_no_trace(tmp_path):
    path, text = tmp_path / "hypref.toml", "# Ours\nlowercase = true\n"
    path.write_text(text, "utf-8")
    writing.record_baseline(path, tmp_path / "hyp.txt", tmp_path / "~old.txt")
    assert read(path)["pair"] == [{"hypothesis": "hyp.txt", "baseline": "./~old.txt"}]
    writing.forget_choice(path, tmp_path / "hyp.txt", "baseline")
    assert path.read_text("utf-8") == text


@pytest.mark.parametrize(
    ("text", "reference", "message"),
    [
        ("", "ref*.txt", "would be a pattern"),
        ("", "ref.{lang}.txt", "would be a pattern"),
        ("", "ref\udce9.txt", "is left as it is"),
        ("metrics = [", "ref.txt", "is left as it is"),
        ("metrics = ['blue']", "ref.txt", "is left as it is"),
    ],
)
def test_what_would_not_mean_what_was_asked_is_not_saved(tmp_path, text, reference, message):
    write_files(tmp_path, {"hypref.toml": text})
    with pytest.raises(InputError, match=message):
        writing.record_pair(tmp_path / "hypref.toml", tmp_path / "hyp.txt", [tmp_path / reference], None)
    assert (tmp_path / "hypref.toml").read_text("utf-8") == text


@pytest.mark.parametrize(
    "text",
    [
        "[[p]]\na = 1\n[[p]]\na = 2\n",
        "[[p]]\nk.x = 1\na = 1\n[[p]]\na = 2\n",
        "[[p]]\nk = { x = 1 }\n[[p]]\na = 2\n",
        "[[p]]\na = 1\n[p.k]\nx = 1\n[[p]]\n[p.k]\nx = 2\n",
        "p = [{ a = 1, k.x = 1, b = 2 }, { a = 2 }]",
    ],
)
def test_a_table_within_one_of_several_entries(text):
    toml = TomlText(text)
    wanted = copy.deepcopy(toml.data)
    wanted["p"][0].setdefault("k", {})["y"] = "z"
    toml.set(("p", 0, "k", "y"), "z")
    assert tomllib.loads(toml.text) == wanted
    toml.delete(("p", 0))
    assert tomllib.loads(toml.text) == {"p": wanted["p"][1:]}


async def test_a_quick_fix_chooses_among_the_keys_that_could_be_the_output(serve):
    record = {"target": "we sail at dawn", "first_try": "we row at dawn", "second_try": "we row at dusk"}
    client = await serve({"hyp.jsonl": json.dumps(record) + "\n", "ref.txt": "we sail at dawn\n"})
    client.open("hyp.jsonl")
    await client.act("hyp.jsonl", area(0, 0, 0, 0), "Use “second_try” as the output")
    assert (await client.scores("hyp.jsonl"))["corpus"]["wer"]["score"] == 0.5
    assert read(client.folder / "hypref.toml")["pair"][0]["keys"] == {"hypothesis": "second_try"}
