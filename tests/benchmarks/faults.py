"""Plants one slight fault in a real line. Each function returns the faulty line, or None if it has no place.

Nothing here uses the checks' own readers, so a line that they misread still gets its fault.
"""

import re
from typing import NamedTuple

UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
PLACEHOLDERS = [
    "%s", "%d", "%1$s", "%(count)d", "{0}", "{name}", "{{user}}", "${total}", "#NAME#", "<br/>", "</b>",
    '<a href="/help">', '<x id="1"/>',
]  # fmt: skip


class Line(NamedTuple):
    hypothesis: str
    references: tuple[str, ...]
    source: str | None


def pieces(text, rng):
    """Words with their spaces; in scripts without spaces, one to three characters at a time."""
    if len(UNSPACED.findall(text)) > len(text.split()):
        return re.findall(f".{{1,{rng.choice([1, 2, 2, 3])}}}", text)
    return [f"{word} " for word in text.split()]


def insert(text, new, rng):
    parts = pieces(text, rng)
    at = rng.randint(0, len(parts))
    return "".join([*parts[:at], new, *parts[at:]]).strip()


def empty(line, rng):
    return line._replace(hypothesis=rng.choice(["", "", " ", "\t", "\u3000"]))


def truncated(line, rng):
    """To a third, by characters or by words; one time in four it still ends as it did."""
    text, parts = line.hypothesis, pieces(line.hypothesis, rng)
    if len(parts) < 6:
        return None
    cut = rng.choice([text[: len(text) // 3], "".join(parts[: round(len(parts) / 3)])]).rstrip()
    return line._replace(
        hypothesis=cut + (text[-1] if rng.random() < 0.25 and not text[-1].isalnum() else "")
    )


def repetition(line, rng):
    parts = pieces(line.hypothesis, rng)
    if len(parts) < 3:
        return None
    at = rng.randint(0, len(parts) - 3)
    return line._replace(hypothesis="".join(parts[:at] + parts[at : at + 3] * 4 + parts[at + 3 :]).strip())


def untranslated(line, rng):
    if len(pieces(line.source, rng)) < 4 or line.source in line.references:
        return None
    return line._replace(hypothesis=line.source)


def half_untranslated(line, rng):
    own, source = pieces(line.hypothesis, rng), pieces(line.source, rng)
    if len(source) < 16:
        return None
    return line._replace(
        hypothesis="".join([*own[: len(own) // 2], " ", *source[len(source) // 2 :]]).strip()
    )


def subword(line, rng):
    text = line.hypothesis
    places = [match.start() for match in re.finditer(r"(?<=\w)\w", text)]
    if not places:
        return None
    at, mark = rng.choice(places), rng.choice(["@@ ", "@@ ", "@@ ", " ##", " ▁", " Ġ", "</w> ", " <unk> "])
    return line._replace(hypothesis=text[:at] + mark + text[at:])


def number(line, rng):
    """Any run of digits outside a placeholder, whether or not the reference writes it in digits."""
    text = line.hypothesis
    found = list(re.finditer(r"\d+", re.sub(r"#\w+#|\[\w+\]", lambda match: " " * len(match[0]), text)))
    if not found:
        return None
    old = rng.choice(found)
    digits = str(int(old[0])).zfill(len(old[0]))
    at = rng.randrange(len(digits))
    other = str((int(digits[at]) + rng.randint(1, 9)) % 10)
    new = rng.choice(
        [digits[:at] + other + digits[at + 1 :], str(int(digits) + 1), digits + rng.choice("157")]
    )
    return line._replace(hypothesis=text[: old.start()] + new + text[old.end() :])


def placeholder(line, rng):
    """One that the line has is dropped; else the other sides get one, which the line lacks or damages."""
    if own := [match[0] for match in re.finditer(r"#[A-Za-z_]+\d*#", line.hypothesis)]:
        return line._replace(hypothesis=line.hypothesis.replace(rng.choice(own), "", 1))
    new = rng.choice(PLACEHOLDERS)
    left = rng.choice(["", "", f"{new[0]} {new[1:]} " if new[0] in "%#<" else f"{new[:2]} "])
    references = tuple(insert(reference, f"{new} ", rng) for reference in line.references)
    return Line(insert(line.hypothesis, left, rng), references, insert(line.source, f"{new} ", rng))


def term(line, rng):
    """Returns the line without a word that it shared with its references, and the entry that asks for it."""
    phrase = r"[\u30a1-\u30fc]{3,}|[\u3400-\u9fff]{2}|(?<!\S)[^\s\d!-@\u3000-\u9fff]{5,}(?![^\s.,])"
    shared = [
        word
        for word in re.findall(phrase, line.hypothesis)
        if line.hypothesis.count(word) == 1 and all(word in re.findall(phrase, r) for r in line.references)
    ]
    sources = re.findall(phrase, line.source)
    if not shared or not sources:
        return None
    target, other = rng.choice(shared), rng.choice(pieces(line.hypothesis, rng)).strip()
    faulty = line.hypothesis.replace(target, "" if target in other else other)
    return line._replace(hypothesis=faulty), {"source": rng.choice(sources), "target": target}


def shifted(lines, rng):
    """Returns the lines with one slip, and the index at which it starts. Their number stays the same."""
    by, at = rng.choice([1, 1, 2, 3]), rng.randrange(len(lines) - 40)
    end = min(len(lines), at + by + rng.choice([8, 15, 40, len(lines)]))
    kind = rng.choice(["lost", "blank", "joined", "broken"])
    head, run, tail = lines[:at], lines[at:end], lines[end:]
    if kind == "lost":
        run = run[by:] + [""] * by
    elif kind == "blank":
        run = [""] * by + run[:-by]
    elif kind == "joined":
        run = [f"{run[0]} {run[1]}", *run[2:], ""]
    else:
        middle = len(run[0]) // 2
        run = [run[0][:middle], run[0][middle:], *run[1:-2], f"{run[-2]} {run[-1]}"]
    return head + run + tail, at


ON_A_LINE = {
    "empty": ("empty", empty),
    "truncated": ("truncated", truncated),
    "repetition": ("repetition", repetition),
    "untranslated": ("untranslated", untranslated),
    "half untranslated": ("untranslated", half_untranslated),
    "subword": ("subword", subword),
    "number": ("number", number),
    "placeholder": ("placeholder", placeholder),
}
