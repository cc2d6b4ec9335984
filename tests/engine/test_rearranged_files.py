"""After a paste or a rerun, the editor reads and joins the files as the terminal would."""

import pytest

from tests.formats.test_everyday_files import GOLD, OUTPUT, ROWS, SHUFFLED, lines, records

PLAIN_GOLD = {"ref.txt": lines(GOLD.__getitem__)}
KEYED_GOLD = {"ref.jsonl": records(lambda n: {"qid": f"q{n}", "ref": GOLD[n]})}


def batch(order):
    return records(lambda n: {"custom_id": f"request-{n}", "pred": OUTPUT[n]}, order)


def answers(order):
    return records(lambda n: {"qid": f"q{n}", "pred": OUTPUT[n]}, order)


def trn(texts, order):
    return lines(lambda n: f"{texts[n]} (spk-{n})", order)


@pytest.mark.parametrize(
    ("name", "before", "after", "gold"),
    [
        ("hyp.jsonl", batch(ROWS), batch(SHUFFLED), PLAIN_GOLD),
        ("hyp.jsonl", batch(SHUFFLED[:-1]), batch(SHUFFLED), PLAIN_GOLD),
        ("hyp.jsonl", records(lambda n: {"pred": OUTPUT[n]}), answers(SHUFFLED), KEYED_GOLD),
        ("hyp.txt", lines(OUTPUT.__getitem__), trn(OUTPUT, SHUFFLED), {"ref.txt": trn(GOLD, ROWS)}),
    ],
    ids=["shuffled", "completed", "given keys", "given ids"],
)
async def test_new_text_is_joined_anew(serve, name, before, after, gold):
    client = await serve({name: before, **gold, "hypref.toml": 'metrics = ["wer"]\n'})
    client.open(name)
    await client.scores(name)
    client.change(name, {"text": after})
    assert (await client.scores(name))["corpus"]["wer"]["errors"] == len(ROWS)
