"""`hypref/watchSystems` and `hypref/systems`, with the real process behind them."""

from tests.support.corpora import write_finished
from tests.support.lsp import sent

REFERENCE = [f"the ferry number {n} leaves at noon" for n in range(12)]


async def test_the_list_follows_the_disk_and_the_settings_only_while_it_is_watched(tmp_path, serve):
    def variant(word):
        return [line.replace("ferry", word) for line in REFERENCE]

    files = {"dev/ref.txt": REFERENCE, "dev/hyp.a.txt": variant("big boat"), "test/ref.txt": variant("ship")}
    write_finished(tmp_path, files | {"test/hyp.a.txt": REFERENCE, "test/hyp.c.txt": REFERENCE})
    client = await serve({})

    async def listed(condition):
        client.notifications.clear()
        await client.wait(
            lambda: any(not own["busy"] and condition(own) for own in sent(client, "hypref/systems"))
        )
        sets = (each for own in sent(client, "hypref/systems") for each in own["testSets"])
        return {each["name"]: each["systems"] for each in sets if isinstance(each, dict)}

    client.notify("hypref/watchSystems", {"folders": [client.uri("")]})
    sets = await listed(lambda own: len(own["testSets"]) == 2)
    assert [row["uri"] for row in sets["dev"]] == [client.uri("dev/hyp.a.txt")]

    write_finished(tmp_path, {"dev/hyp.b.txt": variant("boat")})
    sets = await listed(lambda own: "rank 2" in str(own))
    assert {name: [(row["name"], row["rank"]) for row in rows] for name, rows in sets.items()} == {
        "dev": [("b", [1, 1]), ("a", [2, 2])]  # the other test set is not sent again
    }

    client.notify("hypref/watchSystems", {"folders": []})
    client.notify("workspace/didChangeConfiguration", {"settings": {"hypref": {"metrics": ["wer"]}}})
    (tmp_path / "dev/hyp.a.txt").unlink()
    client.notify("hypref/watchSystems", {"folders": [client.uri("dev")]})
    sets = await listed(lambda own: "by WER" in str(own))
    assert [row["corpus"] for row in sets["ref"]] == [{"wer": 1 / 7}]
