"""Whatever the edits were, the settled results are those of a fresh scoring of the final texts."""

import random
import re

import pytest

from tests.support.corpora import write_files
from tests.support.lsp import position
from tests.support.terminal import run_json

WORDS = [
    "tide",
    "Boat",
    "boat,",
    "café",
    "😀",
    "a😀b",
    "港",
    "we",
    "sail",
    "at",
    "dawn.",
    "e\u0301",
    "&amp;",
    "north",
]
PIECES = [*WORDS, " ", " ", " ", "\n", "\n", "\r\n", "\r", "\u2028", "\x85", "\f", "\u00a0", "\ufeff"]
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
NAMES = ["hyp.txt", "ref.A.txt", "ref.B.txt", "src.txt"]
SEVERITIES = [None, "error", "warning", "information", "hint"]
SETTINGS = "tokenize = '13a'\nwer.tokenize = 'none'\nthresholds.wer = { warning = 0.7 }\n"


def protocol_position(text, offset, encoding):
    """By the specification's rules, on the whole text."""
    lines = re.split("\r\n|\r|\n", text[:offset])
    codec, size = CODECS[encoding]
    return position(len(lines) - 1, len(lines[-1].encode(codec)) // size)


def first_texts(rng):
    lines = [rng.choices(WORDS, k=rng.randint(0, 9)) for _ in range(rng.choice([0, 1, 6, 12, 101]))]
    end = rng.choice(["\n", "\n", "\r\n", "\r"])

    def vary(words):
        cut = rng.randint(0, len(words))
        return [rng.choice(WORDS) if rng.random() < 0.1 else word for word in words[cut:] + words[:cut]]

    return {name: "".join(" ".join(vary(words)) + end for words in lines) for name in NAMES}


def random_change(rng, text, encoding, gentle):
    """The change, and the text after it. A gentle one keeps the number of lines."""
    start = rng.choice([0, len(text), *(rng.randint(0, len(text)) for _ in range(6))])
    end = min(len(text), start + rng.choice([0, 0, 1, 5, 60]))
    new = "".join(rng.choices(WORDS if gentle else PIECES, k=rng.choice([0, 1, 1, 8])))
    start, end = (offset - (text[offset - 1 : offset + 1] == "\r\n") for offset in (start, end))
    if gentle:
        end = start + len(re.split("[\r\n]", text[start:end])[0])
    after = text[:start] + new + text[end:]
    if rng.random() < 0.05:
        return {"text": after}, after
    ends = {"start": protocol_position(text, start, encoding), "end": protocol_position(text, end, encoding)}
    return {"range": ends, "text": new}, after


def expected_diagnostics(folder, text, encoding):
    """What `hypref check` finds, placed by the protocol's rules."""
    line_end = "\n" if "\n" in text else "\r"
    starts = [int(text.startswith("\ufeff")), *(match.end() for match in re.finditer(line_end, text))]
    return sorted(
        (
            *protocol_position(text, starts[finding["line"] - 1] + finding["start"], encoding).values(),
            *protocol_position(text, starts[finding["end_line"] - 1] + finding["end"], encoding).values(),
            finding["code"],
            finding["severity"],
            finding["message"],
        )
        for finding in run_json(folder, "check", "hyp.txt")["findings"]
        if finding["code"] != "line-count"
    )


def shown(diagnostic):
    places = (*diagnostic["range"]["start"].values(), *diagnostic["range"]["end"].values())
    return (*places, diagnostic["code"], SEVERITIES[diagnostic["severity"]], diagnostic["message"])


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
