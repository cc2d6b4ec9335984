"""Lines that are made to fall between the rules of tokenisers, with many repeats and near matches."""

PIECES = [
    *["the", "The", "ferry", "ferry.", "ferries,", "a", "a", "b", "b", "c", "noon!", "why?", "isn't", "it’s"],
    *[
        "3.5",
        "5.",
        "1,000,",
        ".5",
        "a..5",
        "7-8",
        "t-shirt",
        "route66",
        "platform12b",
        "abcde123",
        "...",
        "-",
    ],
    *["&amp;", "&quot;x", "<skipped>", "<n>", "<t>", "(so)", "50%", "re@@", "▁x", "{ a / b }", "%", "$5"],
    *["İstanbul", "ΟΔΟΣ", "ΟΔΟΣ.", "Straße", "über", "u\u0308ber", "ǅ", "①", "x²", "किताब", "שלום", "😀"],
    *[
        "渡轮中午开",
        "フェリー",
        "。",
        "ไทย",
        "\u00a0",
        "\u2028",
        "\x85",
        "\x0c",
        "\x1c",
        "\t",
        "\ufeff",
        "\u200b",
    ],
]


def odd_line(rng, pieces=PIECES):
    words = rng.choices(pieces, k=rng.choice([0, 1, 2, 5, 9, 20]))
    return "".join(word + rng.choice([" ", " ", " ", " ", "", "  "]) for word in words)


def odd_columns(rng, count, references):
    """The hypotheses, and references that are partly made of the same words."""

    def variant(line):
        words = line.split(" ")
        cut = rng.randrange(len(words))
        kept = [word for word in words[cut:] + words[:cut] if rng.random() < 0.85]
        return rng.choice([line, odd_line(rng), " ".join(kept), " ".join(kept) + odd_line(rng)])

    hypotheses = [odd_line(rng, rng.choice([PIECES, PIECES[:10]])) for _ in range(count)]
    return [hypotheses, *(list(map(variant, hypotheses)) for _ in range(references))]
