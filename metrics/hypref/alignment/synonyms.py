"""English synonyms from WordNet 3.0. `scripts/build_wordnet_table.py` makes the table and describes it."""

from bisect import bisect_left
from functools import cache, lru_cache

# WordNet's regular inflections: an ending, and after `>` what stands for it in the base form.
_INFLECTIONS = {
    part: [rule.split(">") for rule in rules.split()]
    for part, rules in {
        "noun": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
        "verb": "s> ies>y es>e es> ed>e ed> ing>e ing>",
        "adj": "er> est> er>e est>e",
        "adv": "",
    }.items()
}


@lru_cache(maxsize=1 << 14)
def synonyms(word: str) -> tuple[str, ...]:
    """The base forms that share any sense with this lower-case word, its own among them."""
    found: set[str] = set()
    for part, inflections in _INFLECTIONS.items():
        bases = _look_up(f"{part}.exc", word) or [
            word.removesuffix(ending) + base for ending, base in inflections if word.endswith(ending)
        ]
        for form in (word, *bases):
            found.update(_look_up(part, form))
    return tuple(sorted(found))


def _look_up(section: str, word: str) -> list[str]:
    """A word's entry in a section of the table. Searching spares building a dictionary at start-up."""
    lines, key = _table(), f"{section} {word}\t"
    index = bisect_left(lines, key)
    return lines[index][len(key) :].split() if index < len(lines) and lines[index].startswith(key) else []


@cache
def _table() -> list[str]:
    import gzip
    from importlib.resources import files

    return gzip.decompress((files("hypref") / "data" / "wordnet.txt.gz").read_bytes()).decode().split("\n")
