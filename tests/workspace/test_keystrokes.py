"""The short cuts that keep a keystroke quick give the results of the plain way."""

import random
from collections import Counter

import pytest
from lsprotocol import types

from hypref_server.checks.base import SEVERITIES, Finding
from hypref_server.engine.segment_findings import FindingIndex
from hypref_server.files.disk import Disk
from hypref_server.files.document import Document, Place, Splice
from hypref_server.lsp.positions import Positions
from hypref_server.workspace.documents import Documents
from tests.support.lsp import area
from tests.support.sentences import sentences, text


async def first_answer(client, name):
    def answers():
        return [each for each in client.published(name) if each["version"] == client.versions[name]]

    await client.wait(answers)
    return answers()[0]["diagnostics"]


def on_line(diagnostics, line):
    return [each for each in diagnostics if each["range"]["start"]["line"] == line]


async def test_the_first_answer_has_the_line_that_was_typed_in_and_still_fits(serve):
    references = sentences(900)
    hypotheses = [f"x {line}" if index < 700 else line for index, line in enumerate(references)]
    settings = "thresholds.wer = { warning = 0.01 }"
    client = await serve({"hyp.txt": text(hypotheses), "ref.txt": text(references), "hypref.toml": settings})
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    for line in range(700, 780):
        client.type("hyp.txt", line, 0, "y ")
        answer = await first_answer(client, "hyp.txt")
        assert on_line(answer, line)
        assert 400 < len(answer) < 460
    assert on_line(answer, line) == on_line(await client.diagnostics("hyp.txt"), line)
    client.type("hyp.txt", line, 0, "", end=2)
    assert not on_line(await first_answer(client, "hyp.txt"), line)


async def test_a_slip_is_found_though_it_came_about_while_the_line_counts_differed(serve):
    lines = sentences(60)
    client = await serve({"hyp.txt": text(lines), "ref.txt": text(lines)})
    client.open("hyp.txt")
    assert not await client.diagnostics("hyp.txt")
    client.type("hyp.txt", 10, 0, "quite another line\n")
    assert not await client.diagnostics("hyp.txt", "shifted")
    client.change("hyp.txt", {"range": area(40, 0, 41, 0), "text": ""})
    [slip] = await client.diagnostics("hyp.txt", "shifted")
    assert slip["message"].startswith("Lines 12 to 40 have slipped down by 1 line")
    client.type("hyp.txt", 0, 0, "\n")
    await client.scores("hyp.txt")
    client.change("hyp.txt", {"range": area(0, 0, 1, 0), "text": ""})
    assert await client.diagnostics("hyp.txt", "shifted") == [slip]


def plain_selection(findings, view, limit):
    """For one finding on each segment, of which more than `limit` are not hints."""

    def turn(segment):
        distance = min(max(shown.start - segment, segment - shown[-1], 0) for shown in view)
        return distance > 0, distance > 40, SEVERITIES.index(findings[segment].severity), distance

    ranked = sorted((at for at, each in enumerate(findings) if each.rank), key=lambda at: -findings[at].rank)
    listed = sorted(set(range(len(findings))) - set(ranked[len(findings) // 10 :]))
    chosen = sorted(listed, key=turn)[:limit]
    left_out = Counter(findings[at].severity for at in set(listed) - set(chosen))
    return [(at, findings[at].severity) for at in sorted(chosen)], left_out


@pytest.mark.parametrize("seed", range(10))
def test_looking_only_near_the_view_chooses_as_sorting_everything_does(seed):
    rng, size = random.Random(seed), 2000
    index = FindingIndex(size)
    findings = [Finding("x", rng.choice(SEVERITIES), "", rank=rng.choice([0, 0, 1, 2])) for _ in range(size)]
    for segment, finding in enumerate(findings):
        index.put(segment, [finding])
    view = [range(start := rng.randrange(size - 60), start + length) for length in (1, 60)]
    limit = rng.choice([30, 200, 440])
    assert index.select(size, view, limit)[:2] == plain_selection(findings, view, limit)


@pytest.mark.parametrize(
    ("encoding", "codec", "size"),
    [("utf-8", "utf-8", 1), ("utf-16", "utf-16-le", 2), ("utf-32", "utf-32-le", 4)],
)
def test_columns_on_a_very_long_line(encoding, codec, size):
    rng = random.Random(0)
    line = "".join(rng.choices("a \x7f\x80é\u07ff\u0800港\uffff😀\ud800", k=20_000))
    document, positions = Document(line), Positions(encoding)
    for column in [0, len(line), *rng.sample(range(len(line)), 30)]:
        units = len(line[:column].encode(codec, "surrogatepass")) // size
        assert positions.position(document, Place(0, column)) == {"line": 0, "character": units}
        assert positions.place(document, types.Position(0, units)) == Place(0, column)


def test_a_large_file_is_read_again_only_if_its_bytes_have_changed(tmp_path):
    path, changes = tmp_path / "ref.txt", []
    documents = Documents(lambda document, splice: changes.append(splice))
    for last, expected in [("one", []), ("one", []), ("two", [Splice(100_000, 1, 1)])]:
        path.write_text("we sail at dawn\n" * 100_000 + last, "utf-8")
        assert documents.load(path, Disk(), None).lines[-1] == last
        assert changes == expected
