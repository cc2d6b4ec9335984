"""`shifted` in an editor, through edits."""

from tests.support.lsp import area
from tests.support.sentences import sentences, text

LINES = [f"so {line}" for line in sentences(40)]


def with_ids(lines):
    return text(f"utt-{number:03} {line}" for number, line in enumerate(lines))


async def test_another_order_is_marked_until_it_is_put_right(serve):
    client = await serve({"hyp.txt": text(LINES[::-1]), "ref.txt": text(LINES)})
    client.open("hyp.txt")
    [mark] = await client.diagnostics("hyp.txt", "shifted")
    assert mark["relatedInformation"][0]["location"]["range"]["start"]["line"] == 39
    client.change("hyp.txt", {"text": text(LINES)})
    assert await client.diagnostics("hyp.txt", "shifted") == []


async def test_a_far_slip_between_files_that_are_joined_by_id_follows_edits(serve):
    reference = text(reversed(with_ids(LINES).splitlines()))
    client = await serve({"hyp.text": with_ids(LINES), "ref.text": reference})
    client.open("hyp.text")
    assert await client.diagnostics("hyp.text", "shifted") == []
    for line in range(10, 22):
        client.change("hyp.text", {"range": area(line, 8, line, 999), "text": LINES[line + 5]})
    [mark] = await client.diagnostics("hyp.text", "shifted")
    assert "Lines 11 to 22 have slipped up by 5 lines: line 11 matches line 25 of ref.text" in mark["message"]
    client.type("hyp.text", 0, 4, "x")  # an id that the reference lacks
    assert [each["message"] for each in await client.diagnostics("hyp.text", "shifted")] == [mark["message"]]
