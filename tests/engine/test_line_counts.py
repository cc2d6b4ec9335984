import random

import pytest

from hypref_server.engine.joins.gap import Gap
from hypref_server.steps import finish
from tests.support.corpora import data_path, read_lines
from tests.support.lsp import area
from tests.support.sentences import sentences, text

LINES = sentences(8)


async def line_wers(client):
    return [line["scores"]["wer"]["score"] for line in (await client.scores("hyp.txt", lines=True))["lines"]]


async def test_a_stray_enter_gives_one_error_and_the_other_lines_keep_their_scores(serve):
    client = await serve(
        {
            "hyp.txt": text(LINES),
            "ref.A.txt": text(LINES),
            "ref.B.txt": text(LINES),
            "src.txt": text("abcdefgh"),
        }
    )
    client.open("hyp.txt")
    client.type("hyp.txt", 3, 0, "\n")
    [error] = await client.diagnostics("hyp.txt")
    assert (error["code"], error["severity"], error["range"]) == ("line-count", 1, area(3, 0, 3, 0))
    assert error["message"] == (
        "hyp.txt has 9 lines and ref.A.txt has 8. They part at line 4: that line of hyp.txt has no partner."
    )
    assert (await client.scores("hyp.txt"))["complete"] is False
    assert await line_wers(client) == [0, 0, 0, None, 0, 0, 0, 0, 0]
    assert "Source" in await client.hover("hyp.txt", 8)
    assert await client.at("textDocument/hover", "hyp.txt", 3, 0) is None

    client.change("hyp.txt", {"range": area(3, 0, 4, 0), "text": ""})
    assert await client.diagnostics("hyp.txt") == []
    assert client.status("hyp.txt")["complete"] is True


@pytest.mark.parametrize(("column", "new_line"), [(0, 3), (4, 4), (99, 4)])
async def test_the_error_is_on_the_new_line_though_the_words_cannot_tell(serve, column, new_line):
    client = await serve({"hyp.txt": text(["uno dos tres"] * 8), "ref.txt": text(LINES)})
    client.open("hyp.txt")

    async def blamed():
        [error] = await client.diagnostics("hyp.txt", "line-count")
        return error["range"]["start"]["line"]

    client.type("hyp.txt", 3, column, "\n")
    assert await blamed() == new_line
    client.type("hyp.txt", new_line, 0, "w3a w4a ")
    client.type("hyp.txt", 7, 0, "w6a ")
    assert await blamed() == new_line
    client.type("hyp.txt", new_line, 99, "\n")
    assert await blamed() == new_line


async def test_a_line_that_mends_a_slip_is_not_blamed(serve):
    lines = sentences(20)
    client = await serve(
        {"hyp.txt": text([*lines[:3], *lines[4:15], "x", *lines[15:]]), "ref.txt": text(lines)}
    )
    client.open("hyp.txt")
    client.type("hyp.txt", 3, 0, "\n")
    client.type("hyp.txt", 3, 0, lines[3])
    [error] = await client.diagnostics("hyp.txt", "line-count")
    assert error["range"] == area(15, 0, 15, 1)


def test_a_blank_line_too_many_is_found_among_lines_that_match_nothing():
    assert settled_gap([*"abc", "", *"defgh"], LINES).at == 3


async def test_missing_lines_are_found_in_a_file_that_is_opened_so(serve):
    client = await serve({"hyp.txt": text(LINES[:2] + LINES[5:]), "ref.txt": text(LINES)})
    client.open("hyp.txt")
    [error] = await client.diagnostics("hyp.txt")
    assert error["message"].endswith("They part at line 3: lines 3 to 5 of ref.txt have no partner.")
    assert await line_wers(client) == [0] * 5


@pytest.mark.parametrize("draft", [[], LINES[:3], [*LINES[:3], "w7a"]])
async def test_a_draft_that_stops_early_gets_a_gentle_note(serve, draft):
    client = await serve({"hyp.txt": text(draft), "ref.txt": text(LINES)})
    client.open("hyp.txt")
    [note] = await client.diagnostics("hyp.txt", "line-count")
    assert (note["severity"], note["message"]) == (
        3,
        f"Work in progress: {len(draft)} of the 8 lines of ref.txt.",
    )
    assert (await client.scores("hyp.txt"))["complete"] is False


def settled_gap(hypothesis, reference):
    gap = Gap(hypothesis, reference, (len(hypothesis), len(reference)), guess=0)
    finish(gap.search())
    return gap


def test_a_few_words_that_a_draft_shares_with_the_references_end_are_chance():
    draft = [*LINES[:2], "these words match nothing but w6a", "and these nothing but w7a"]
    assert settled_gap(draft, LINES).stops_early
    assert settled_gap([*LINES[:2], *LINES[6:]], LINES).at == 2


@pytest.mark.parametrize(
    ("test_set", "system", "lengths"),
    [("wmt22.ja-en", "KYB", range(120, 135)), ("wmt24.en-hi", "IKUN-C", range(160, 170))],
)
def test_the_start_of_a_real_output_stops_early(test_set, system, lengths):
    folder = data_path(f"mt/{test_set}")
    hypothesis, reference = (read_lines(next(folder.glob(name))) for name in (f"hyp.{system}.*", "ref.A.*"))
    assert [n for n in lengths if not settled_gap(hypothesis[:n], reference).stops_early] == []


async def test_a_source_of_another_length_is_left_out_and_the_scores_stand(serve):
    client = await serve({"hyp.txt": text(LINES), "ref.txt": text(LINES), "src.txt": "one\ntwo\n"})
    client.open("hyp.txt")
    assert [diagnostic["severity"] for diagnostic in await client.diagnostics("hyp.txt")] == [2]
    assert (await client.scores("hyp.txt"))["complete"] is True
    assert "Source" not in await client.hover("hyp.txt", 0)


async def test_an_editor_that_breaks_at_a_lone_cr_is_told_why_its_count_differs(serve):
    client = await serve(
        {"hyp.txt": "we sail\rat dawn\nthey row\n", "ref.txt": "we sail at dawn\nthey row\n"}
    )
    client.open("hyp.txt", "we sail\nat dawn\nthey row\n")
    [error] = await client.diagnostics("hyp.txt", "line-count")
    assert "line 1 of hyp.txt holds a lone carriage return" in error["message"]


@pytest.mark.parametrize(("editor", "last_line"), [("Neovim", 1), ("one that follows the specification", 2)])
async def test_a_lone_cr_is_a_space_and_edits_land_where_the_editor_means(serve, editor, last_line):
    client = await serve(
        {"hyp.txt": "we sail\rat dawn\nthey\n", "ref.txt": "we sail at dawn\nthey row\n"}, name=editor
    )
    client.open("hyp.txt")
    client.type("hyp.txt", last_line, 99, " row")
    assert await line_wers(client) == [0, 0]
    assert "lone carriage return (CR) inside line 1" in (await client.scores("hyp.txt"))["notices"][0]


def test_the_gap_is_the_one_with_the_most_overlap():
    rng = random.Random(0)
    for _ in range(300):
        longer, shorter = (
            [" ".join(rng.sample("abcdef", 3)) for _ in range(size)] for size in (9, rng.randint(0, 8))
        )

        def overlap(at, longer=longer, shorter=shorter):
            kept = longer[:at] + longer[at + 9 - len(shorter) :]
            return sum(
                len(set(one.split()) & set(other.split())) for one, other in zip(kept, shorter, strict=True)
            )

        gap = settled_gap(longer, shorter)
        assert overlap(gap.at) == max(map(overlap, range(len(shorter) + 1)))
