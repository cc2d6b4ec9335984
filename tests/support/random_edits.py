"""Random texts and edits to them, and the diagnostics that an editor should then be shown."""

import re

from hypref_server.files.document import Place
from hypref_server.lsp.diagnostics import gap_at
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

    def offsets(finding):
        first, last = starts[finding["line"] - 1], starts[finding["end_line"] - 1]
        if finding["code"] != "deletion":
            return first + finding["start"], last + finding["end"]
        line = text[first:].partition(line_end)[0].removesuffix("\r")  # an editor underlines the gap
        return [first + place.column for place in gap_at(Place(0, finding["start"]), line)]

    return sorted(
        (
            *(each for at in offsets(finding) for each in protocol_position(text, at, encoding).values()),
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
