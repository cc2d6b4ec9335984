FILES = {
    "hyp.text": "ann-01 The ferry takes 40 minutes.\nann-02 Bring 25 coats\nann-03 we sale\n",
    "ref.text": "ann-01 the ferry takes forty minutes\nann-02 bring twenty five coats\nann-03 we sail\n",
}


async def counts(client, *node):
    return {row["label"]: row["description"] for row in await client.tree("hyp.text", *node)}


async def test_the_review_view_counts_the_errors_that_are_only_of_form(serve):
    client = await serve(FILES)
    client.open("hyp.text")
    await client.scores("hyp.text")
    assert (await counts(client))["Only form"] == "6 of 7 errors"
    assert await counts(client, "forms") == {"Case": "2", "Punctuation": "1", "Numbers": "3"}
    assert list(await counts(client, "forms", "numbers")) == ["2: 2 errors", "1: 1 error"]
    assert "form: case 1, punctuation 1, numbers 1" in " ".join(
        (await client.hover("hyp.text", 0, 8)).split()
    )

    client.type("hyp.text", 1, 7, "b", 8)
    await client.scores("hyp.text")
    assert (await counts(client))["Only form"] == "5 of 6 errors"


async def test_so_it_does_for_a_call_on_one_line(serve):
    hypothesis, reference = "The ferry takes 40 minutes. " * 300, "the ferry takes forty minutes " * 300
    client = await serve({"hyp.text": f"ann-01 {hypothesis}\n", "ref.text": f"ann-01 {reference}\n"})
    client.open("hyp.text")
    await client.scores("hyp.text")
    assert await counts(client, "forms") == {"Case": "300", "Punctuation": "300", "Numbers": "300"}
