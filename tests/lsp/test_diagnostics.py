from tests.support.lsp import area, sent
from tests.support.sentences import move_to_front, sentences, text
from tests.support.terminal import run_json


def lines_of(diagnostics):
    return sorted(diagnostic["range"]["start"]["line"] for diagnostic in diagnostics)


async def test_a_score_hint_stands_on_the_first_word_of_each_line_that_differs(serve):
    client = await serve(
        {
            "hypref.toml": "checks.empty = false",
            "hyp.txt": "we sail at dawn\n  they row at noon\n\n",
            "ref.txt": "we sail at dawn\nthey row at dusk\nhi\n",
        }
    )
    client.open("hyp.txt")
    assert await client.diagnostics("hyp.txt") == [
        {
            "range": area(1, 2, 1, 6),
            "severity": 4,
            "code": "score",
            "source": "hypref",
            "message": "WER 25% · BLEU 59.5 (75/67/50/50, BP 1.00) · PET 1.00, 3/4 linked",
        },
        {
            "range": area(2, 0, 2, 0),
            "severity": 4,
            "code": "score",
            "source": "hypref",
            "message": "WER 100% · BLEU 0.0 (–/–/–/–, BP 0.00) · PET –, 0/1 linked",
        },
    ]


async def test_each_edit_is_answered_with_its_version_even_if_nothing_changes(serve):
    client = await serve({"hyp.txt": "a b\n", "ref.txt": "a b\n"})
    for name in ("hyp.txt", "ref.txt"):
        client.open(name)
        client.type(name, 0, 3, " ")
        await client.wait(lambda name=name: 2 in [params["version"] for params in client.published(name)])
        assert client.published(name)[-1]["diagnostics"] == []
    client.close("hyp.txt")
    await client.wait(lambda: "version" not in client.published("hyp.txt")[-1])


async def test_thresholds_raise_a_line_in_each_metrics_own_direction(serve):
    settings = "[thresholds]\nwer = { information = 0.25, warning = 0.4 }\nbleu = { error = 5 }\n"
    client = await serve(
        {"hypref.toml": settings, "hyp.txt": "a b c x\na b x x\nw x y z\n", "ref.txt": "a b c d\n" * 3}
    )
    client.open("hyp.txt")
    diagnostics = await client.diagnostics("hyp.txt")
    assert [diagnostic["severity"] for diagnostic in diagnostics] == [4, 2, 1]
    assert diagnostics[1]["message"].endswith("(WER over 0.4)")


async def test_reordering_marks_the_smaller_side_and_links_to_the_reference(serve):
    client = await serve(
        {"hyp.txt": "😀 At dawn we take the boat\n", "ref.txt": "😀 We take the boat at dawn\n"}
    )
    client.open("hyp.txt")
    [mark] = await client.diagnostics("hyp.txt", "reordering")
    assert (mark["range"], mark["severity"]) == (area(0, 3, 0, 10), 3)
    assert mark["message"] == "The reference has “at dawn” later, after “the boat”."
    assert mark["relatedInformation"][0]["location"] == {
        "uri": client.uri("ref.txt"),
        "range": area(0, 20, 0, 27),
    }

    client.open("ref.txt")
    client.type("ref.txt", 0, 0, "\n")
    [mark] = await client.diagnostics("hyp.txt", "reordering")
    assert mark["relatedInformation"][0]["location"]["range"] == area(1, 20, 1, 27)


async def test_reordering_leaves_small_moves_alone_and_marks_a_line_once(serve):
    pairs = [
        ("today we take the boat", "we take the boat today"),
        ("today , we take the boat", "we take the boat today ,"),
        ("the x x x x of we take my boat", "we take my boat the y y y y of"),
        ("c d a b x i j k e f g h", "a b c d x e f g h i j k"),
    ]
    client = await serve(
        {"hyp.txt": text(hypothesis for hypothesis, _ in pairs), "ref.txt": text(ref for _, ref in pairs)}
    )
    client.open("hyp.txt")
    assert [mark["range"] for mark in await client.diagnostics("hyp.txt", "reordering")] == [
        area(3, 10, 3, 15)
    ]


async def test_a_long_file_gets_only_the_largest_moves_on_a_tenth_of_its_lines(serve, tmp_path):
    references = sentences(120)
    largest = range(5, 120, 10)
    hypotheses = [move_to_front(line, 4 if index in largest else 2) for index, line in enumerate(references)]
    client = await serve({"hyp.txt": text(hypotheses), "ref.txt": text(references)})
    client.open("hyp.txt")
    assert lines_of(await client.diagnostics("hyp.txt", "reordering")) == list(largest)
    findings = run_json(tmp_path, "check", "hyp.txt")["findings"]
    assert [finding["line"] - 1 for finding in findings if finding["code"] == "reordering"] == list(largest)
    assert "swapped" in await client.hover("hyp.txt", 1)

    client.type("hyp.txt", 5, 0, references[5], end=99)
    assert lines_of(await client.diagnostics("hyp.txt", "reordering")) == [0, *largest[1:]]


async def test_fewer_than_500_are_published_around_the_view_then_by_severity_and_nearness(serve):
    references = sentences(3000)
    hypotheses = [
        f"x {line}" if index % 3 else f"u v w x y z {line}" for index, line in enumerate(references)
    ]
    hypotheses[2999] = "nothing right"
    settings = "thresholds.wer = { warning = 0.5, error = 0.9 }\nchecks.truncated = false"
    client = await serve({"hyp.txt": text(hypotheses), "ref.txt": text(references), "hypref.toml": settings})
    client.open("hyp.txt")

    async def check(view):
        diagnostics = await client.diagnostics("hyp.txt")
        assert 400 < len(diagnostics) < 500
        hints, warnings, errors = (
            lines_of(d for d in diagnostics if d["severity"] == level) for level in (4, 2, 1)
        )
        assert set(view) <= {*hints, *warnings}
        assert all(
            line < 50 or view.start - 50 < line < view.stop + 50 for line in hints
        )  # the cursor is on 0
        assert errors == [2999]
        assert {view.start - 270, view.start + 270} <= set(warnings)
        [rest] = [diagnostic for diagnostic in diagnostics if diagnostic["code"] == "left-out"]
        assert rest["message"].startswith(f"{3000 - (len(diagnostics) - 1)} more findings")

    await client.hints("hyp.txt", 900, 960)
    await check(range(900, 960))
    client.scroll("hyp.txt", 2100, 2140)
    await client.hints("hyp.txt", 900, 960)
    await check(range(2100, 2140))


async def test_the_screen_is_scored_first_and_the_rest_with_progress(serve):
    references = sentences(12_000, words=20)
    files = {"hyp.txt": text(f"x {line}" for line in references), "ref.txt": text(references)}
    client = await serve(files, capabilities={"window": {"workDoneProgress": True}})
    client.open("hyp.txt")
    client.scroll("hyp.txt", 11_900, 11_930)
    await client.wait(
        lambda: any(11_930 in lines_of(params["diagnostics"]) for params in client.published("hyp.txt"))
    )
    await client.wait(lambda: client.status("hyp.txt"))
    assert client.status("hyp.txt")["pending"] == ["wer", "bleu", "pet", "pef"]

    scores = await client.scores("hyp.txt")
    assert (scores["pending"], scores["corpus"]["wer"]["insertions"]) == ([], 12_000)
    assert client.status("hyp.txt") == scores | {"uri": client.uri("hyp.txt")}

    def kinds():
        return [params["value"]["kind"] for params in sent(client, "$/progress")]

    await client.wait(lambda: "end" in kinds())
    assert kinds()[0] == "begin"
