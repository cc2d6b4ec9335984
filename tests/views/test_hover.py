import base64
import html
import random
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.lsp import area
from tests.support.sentences import sentence

VS_CODE = {"options": {"html": True}}
PICTURES = {"capabilities": {"general": {"markdown": {"parser": "marked", "allowedTags": ["img"]}}}}
PLAIN = {"capabilities": {"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}}
FILES = {
    "hyp.txt": "At dawn we take a boat\n",
    "ref.txt": "We take the boat at dawn\n",
    "src.txt": "Wir fahren früh\n",
}


def picture(markdown):
    return ElementTree.fromstring(base64.b64decode(re.search(r"svg\+xml;base64,([^)]+)", markdown)[1]))


def picture_texts(markdown):
    texts = picture(markdown).iter("{http://www.w3.org/2000/svg}text")
    return [re.sub("[\u2068\u2069]", "", "".join(text.itertext())) for text in texts]


async def test_the_whole_hover_as_text(serve):
    client = await serve(FILES, **PLAIN)
    client.open("hyp.txt")
    hover = await client.at("textDocument/hover", "hyp.txt", 0, 4)
    assert hover["range"] == area(0, 3, 0, 7)
    assert hover["contents"]["value"].splitlines() == [
        "WER 100% · BLEU 10.7 · PET 0.31, 5/6 linked, 1 moved",
        "Source     Wir fahren früh",
        "Reference  We take the boat at dawn",
        "Diff       [-At dawn we-]{+We+} take [-a-]{+the+} boat {+at dawn+}",
        "Word       “dawn” WER: inserted · BLEU: matches only on its own · PET: moved,",
        "           after “boat” in the reference",
        "WER        2 substituted · 2 deleted · 2 inserted · reference of 6 words",
        "BLEU       1-gram 3/6 50% · 2-gram 0/5 → 10% smoothed · 3-gram 0/4 → 6%",
        "           smoothed · 4-gram 0/3 → 4% smoothed · BP 1.00",
        "PET        order 0.31, combined 0.54 · PEF order 0.31, combined 0.54",
        "           swapped −0.69",
        "           ├─ 4–5 At dawn  (moved)",
        "           └─ 1–3 we take · boat",
    ]


async def test_vs_code_gets_the_tree_as_a_picture_with_long_stretches_folded(serve):
    rest = sentence(1, words=26)
    client = await serve(
        {"hyp.txt": f"{rest} {rest} c d a b\n", "ref.txt": f"{rest} {rest} a b c d\n"}, **VS_CODE
    )
    client.open("hyp.txt")
    hover = await client.hover("hyp.txt", 0)
    folded, *others = picture_texts(hover)
    assert re.fullmatch("1–52 w1a .* … .* w1z", folded)
    assert others == ["55–56 c d", "53–54 a b", "swapped −0.02", "in order"]


async def test_any_line_gives_a_hover_that_fits(serve):
    rng = random.Random(2)
    references = [[f"word{index}" for index in range(size)] for size in [*range(2, 40), 300, 5000]]
    hypotheses = [rng.sample(words, len(words)) for words in references]
    references.append(references[-1])
    hypotheses.append(references[-1][::-1])
    files = {
        name: "\n".join(map(" ".join, lines))
        for name, lines in [("hyp.txt", hypotheses), ("ref.txt", references)]
    }
    client = await serve(files, **VS_CODE)
    client.open("hyp.txt")
    for line in range(len(references)):
        hover = await client.hover("hyp.txt", line, 7)
        assert len(hover) < 30_000
        assert int(picture(hover).get("width")) <= 720
        assert int(picture(hover).get("height")) <= 120


@pytest.mark.parametrize("editor", [VS_CODE, PICTURES, {}])
async def test_corpus_text_stays_text(serve, editor):
    awkward = "<unk> *b* &amp; [noise](x) www.a.b | ``` ![i](y) <img src=x> \\_"
    files = {"hyp.txt": f"z \x1b ]]> {awkward}\n", "ref.txt": f"{awkward} z\n", "src.txt": f"# {awkward}\n"}
    client = await serve(files, **editor)
    client.open("hyp.txt")
    hover = await client.hover("hyp.txt", 0, 9)
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(hover)
    assert html.unescape(re.sub("<[^>]+>", "", rendered)).count(awkward) >= 2
    assert not re.search(r'<(a|h1|unk|table)\b|<img src=(?!"data:image/svg)|\x1b', rendered)
    if editor:
        assert any("]]>" in text or "<unk>" in text for text in picture_texts(hover))


async def test_the_difference_names_wers_reference_and_the_others_follow(serve):
    client = await serve(
        {"hyp.de.txt": "a b c\n", "ref.A.de.txt": "x y z\n", "ref.B.de.txt": "a b d\n"}, **PLAIN
    )
    client.open("hyp.de.txt")
    lines = [" ".join(line.split()) for line in (await client.hover("hyp.de.txt", 0)).splitlines()]
    assert lines[1:3] == ["ref.B a b d", "Diff to ref.B a b [-c-]{+d+}"]
    assert lines[-1] == "ref.A x y z"


async def test_the_hover_follows_the_chosen_metrics(serve):
    client = await serve(FILES | {"hypref.toml": "metrics = ['bleu']"}, **PLAIN)
    client.open("hyp.txt")
    hover = await client.hover("hyp.txt", 0)
    assert "Diff" in hover
    assert not re.search("WER|PET|swapped", hover)
