"""Whatever the edits were, the settled results are those of a fresh scoring of the final texts."""

import random

import pytest

from tests.support.corpora import write_files
from tests.support.random_edits import CODECS, NAMES, expected_diagnostics, first_texts, random_change, shown
from tests.support.terminal import run_json

SETTINGS = "tokenize = '13a'\nwer.tokenize = 'none'\nthresholds.wer = { warning = 0.7 }\n"


@pytest.mark.parametrize("encoding", CODECS)
async def test_results_equal_a_fresh_scoring(serve, tmp_path, encoding):
    client = await serve(
        {"hypref.toml": SETTINGS}, capabilities={"general": {"positionEncodings": [encoding]}}
    )
    assert client.capabilities["positionEncoding"] == encoding
    completes = []
    for seed in range(40):
        rng = random.Random(f"{encoding} {seed}")
        texts = first_texts(rng)
        hypothesis, fresh = f"{seed}/hyp.txt", tmp_path / f"{seed}-fresh"
        write_files(tmp_path / str(seed), texts)
        for name in rng.sample(NAMES, len(NAMES)):
            client.open(f"{seed}/{name}")
        for _ in range(25):
            name, changes = rng.choice([*NAMES, "hyp.txt"]), []
            for _ in range(rng.choice([1, 1, 3])):
                change, texts[name] = random_change(rng, texts[name], encoding, gentle=seed % 2)
                changes.append(change)
            client.change(f"{seed}/{name}", *changes)
            if rng.random() < 0.4:  # sometimes the server catches up, sometimes edits pile on
                await rng.choice([client.scores, client.hints])(hypothesis)

        write_files(fresh, texts)
        client.open(f"{fresh.name}/hyp.txt")
        live, reopened = (
            await client.scores(hypothesis, lines=True),
            await client.scores(f"{fresh.name}/hyp.txt", lines=True),
        )
        keys = ["segments", "complete", "corpus", "lines", "notices"]
        assert [live[key] for key in keys] == [reopened[key] for key in keys], seed
        if live["complete"]:
            terminal = run_json(fresh, "score", "hyp.txt", "--lines")
            assert [live[key] for key in keys] == [terminal[key] for key in keys], seed
        completes.append(live["complete"])

        diagnostics = sorted(map(shown, await client.diagnostics(hypothesis)))
        assert diagnostics == sorted(map(shown, await client.diagnostics(f"{fresh.name}/hyp.txt"))), seed
        on_lines = [diagnostic for diagnostic in diagnostics if "line-count" not in diagnostic]
        assert on_lines == expected_diagnostics(fresh, texts["hyp.txt"], encoding), seed
        for name in [*(f"{seed}/{name}" for name in NAMES), f"{fresh.name}/hyp.txt"]:
            client.close(name)
    assert 5 <= sum(completes) <= 35
