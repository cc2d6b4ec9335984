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
        "BLEU    1-gram 3/6 50% · 2-gram 0/5 → 10% smoothed · 3-gram 0/4 → 6% smoothed",
        "        · 4-gram 0/3 → 4% smoothed · BP 1.00",
        "Order   swapped −0.69",
        "        ├─ 4–5 At dawn  (moved)",
        "        └─ 1–3 we take · boat",
        "Diff    [-At dawn we-]{+We+} take [-a-]{+the+} boat {+at dawn+}",
        "Source  Wir fahren früh",
        "Word    “dawn” WER: inserted · BLEU: matches only on its own · PET: moved,",
        "        after “boat” in the reference",
        "WER     2 substituted · 2 deleted · 2 inserted · reference of 6 words · only",
        "        form: case 1",
        "PET     order 0.31, combined 0.54 · PEF order 0.31, combined 0.54",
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
    references = [[f"word{index}" for index in range(size)] for size in [5000, *range(2, 40), 300, 700]]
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
        if line == 0:  # only a passage is explained, and that has no words in common with the reference's
            assert ("Passage" in hover, "svg" in hover) == (True, False)
            continue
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
    assert " ".join(html.unescape(re.sub("<[^>]+>", "", rendered)).split()).count(awkward) >= 2
    assert not re.search(r'<(a|h1|unk|table)\b|<img src=(?!"data:image/svg)|\x1b', rendered)
    if editor:
        assert any("]]>" in text or "<unk>" in text for text in picture_texts(hover))


async def test_the_difference_names_wers_reference_and_the_others_follow(serve):
    client = await serve(
        {"hyp.de.txt": "a b c\n", "ref.A.de.txt": "x y z\n", "ref.B.de.txt": "a b d\n"}, **PLAIN
    )
    client.open("hyp.de.txt")
    lines = [" ".join(line.split()) for line in (await client.hover("hyp.de.txt", 0)).splitlines()]
    assert [line for line in lines if line.startswith(("Diff", "ref.B"))] == ["Diff to ref.B a b [-c-]{+d+}"]
    assert "Order in order: no linked word has moved" in lines
    assert lines[-1] == "ref.A x y z"


async def test_the_hover_follows_the_chosen_metrics(serve):
    client = await serve(FILES | {"hypref.toml": "metrics = ['bleu']"}, **PLAIN)
    client.open("hyp.txt")
    hover = await client.hover("hyp.txt", 0)
    assert "Diff" in hover
    assert not re.search("WER|PET|swapped", hover)


def rows(hover):
    """A plain hover's lines by their labels."""
    return dict(re.findall(r"^(\S+(?: \S+)*) {2,}(.*)", re.sub(r"\n +", " ", hover), re.MULTILINE))


@pytest.mark.parametrize("space", [" ", ""])
async def test_long_texts_are_cut_to_what_is_near_the_pointer(serve, space):
    def line(first, other):
        words = [f"w{n}" if space else chr(0x4E00 + n) for n in range(first, first + 300)]
        return [other if n % 5 == 0 else word for n, word in enumerate(words)]

    own, source = line(0, "mine" if space else "我"), line(1000, "its" if space else "它")
    texts = {"hyp.txt": own, "ref.txt": line(0, "theirs" if space else "他"), "src.txt": source}
    client = await serve({name: space.join(words) + "\n" for name, words in texts.items()}, **PLAIN)
    client.open("hyp.txt")
    for pointed, far in [(1, 151), (151, 299), (299, 1)]:
        shown = rows(await client.hover("hyp.txt", 0, len(space.join(own[:pointed]) + space)))
        for label, words in [("Diff", own), ("Source", source)]:
            found = re.findall(r"w\d+|\w", shown[label])
            assert (words[pointed] in found, words[far] in found) == (True, False)
            assert (shown[label][0] == "…", shown[label][-1] == "…") == (pointed > 1, pointed < 299)
            assert len(re.sub(r"\[-|-\]|\{\+|\+\}", "", shown[label])) <= (190 if space else 110)
    card = await client.at("hypref/card", "hyp.txt", 0, 0)
    assert [line["label"] for line in card["lines"][:3]] == ["Source", "Reference", "Diff"]


async def test_each_remark_names_its_reference(serve):
    files = {
        "hyp.txt": "on monday morning we met the new team\n",
        "ref.A.txt": "we met the new team on monday morning\n",
        "ref.B.txt": "on sunday evening they met a new crew\n",
    }
    client = await serve(files, **PLAIN)
    client.open("hyp.txt")
    hover = await client.hover("hyp.txt", 0, 4)
    assert re.match(r"WER \d+% against ref\.B · BLEU [\d.]+ · PET [\d.]+ against ref\.A, ", hover)
    shown = rows(hover)
    assert "WER (ref.B): substituted for “sunday”" in shown["Word"]
    assert shown["Word"].endswith("PET: moved, after “team” in ref.A")
    assert (shown["WER"][:14], shown["PET"][:14]) == ("against ref.B:", "against ref.A:")
    [mark] = await client.diagnostics("hyp.txt", "reordering")
    assert mark["relatedInformation"][0]["message"] == "“on monday morning” in ref.A"
    titles = [each["title"] for each in await client.actions("hyp.txt", area(0, 4, 0, 4)) if "edit" in each]
    assert titles[0].startswith("Move “on monday morning” to where ref.A has it")
    assert titles[1].startswith("Use ref.B's “sunday evening they”")


@pytest.mark.parametrize("settings", ["", "thresholds.wer = { warning = 0.5 }"])
async def test_vs_codes_box_has_each_score_once(serve, settings):
    client = await serve(FILES | {"hypref.toml": settings}, **VS_CODE)
    client.open("hyp.txt")
    [mark] = await client.diagnostics("hyp.txt", "score")
    on_mark, elsewhere = [(await client.hover("hyp.txt", 0, at)).replace("\\", "") for at in (0, 12)]
    assert (mark["message"] + on_mark).count("BLEU 10.7") == elsewhere.count("BLEU 10.7") == 1
    assert ("WER 100%" in mark["message"]) == bool(settings)  # a warning is listed among the problems too


async def test_a_hint_has_the_hover_of_its_line(serve):
    resolving = {"textDocument": {"inlayHint": {"resolveSupport": {"properties": ["tooltip"]}}}}
    record = '{"hypothesis": "At dawn we sail", "reference": "we sail at dawn"}\n'
    client = await serve({"run.jsonl": record}, capabilities=resolving, **VS_CODE)
    assert client.capabilities["inlayHintProvider"]["resolveProvider"]
    client.open("run.jsonl")
    [hint] = await client.hints("run.jsonl")
    resolved = await client.request("inlayHint/resolve", hint)
    assert resolved["label"] == hint["label"]
    assert resolved["tooltip"]["value"] == await client.hover("run.jsonl", 0, record.index('",'))
    del hint["data"]  # as with the extension's own hints
    assert await client.request("inlayHint/resolve", hint) == hint


async def test_a_blind_hover_without_a_source_is_its_headline(serve):
    client = await serve({"hyp.txt": "we sail\n", "ref.txt": "we row\n"}, options={"blind": True})
    client.open("hyp.txt")
    assert await client.hover("hyp.txt", 0) == "**Blind review**: the reference is hidden"


@pytest.mark.parametrize("space", [" ", ""])
async def test_a_long_line_is_explained_around_the_pointer(serve, space):
    """The draft lacks a long stretch before the pointer, so the reference is far ahead there."""
    words = [f"w{n}" if space else chr(0x4E00 + n) for n in range(8000)]
    wrong = "wrong" if space else "错"
    own = [*words[:1000], *words[3000:5000], wrong, *words[5001:]]
    client = await serve({"hyp.txt": space.join(own) + "\n", "ref.txt": space.join(words) + "\n"}, **PLAIN)
    client.open("hyp.txt")
    column = len(space.join(own[:3000]) + space)
    for start, comment in [(column, "near"), (0, "far")]:
        await client.annotate("hyp.txt", area(0, start, 0, start + 1), comment=comment)
    await client.scores("hyp.txt")
    hover = await client.hover("hyp.txt", 0, column)
    shown = rows(hover)
    assert hover.startswith("Whole line: WER 25% ")
    assert shown["Passage"].startswith("only the words around here: WER 2%")
    assert re.findall(r"\[-.*\+\}", shown["Diff"].replace(" ", "")) == [f"[-{wrong}-]{{+{words[5000]}+}}"]
    assert (wrong in shown["Word"], shown["Review"][-4:], "far" in hover) == (True, "near", False)
    for edge in (0, len(space.join(own))):
        assert rows(await client.hover("hyp.txt", 0, edge))["Diff"] == "none"
