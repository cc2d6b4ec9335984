"""Builds METEOR's table of synonyms, and the licence beside it, from WordNet 3.0's database files.

    python scripts/build_wordnet_table.py /usr/share/wordnet     # Debian's wordnet-base

The table is sorted lines of a key, a tab, and words with spaces between them:

    noun car        the lower-case single words in all the noun synsets of "car"
    noun.exc geese  the base forms of an irregular noun
"""

import argparse
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
DATA = Path(__file__).resolve().parents[1] / "metrics" / "hypref" / "data"


def read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def synsets(path: Path) -> Iterator[list[str]]:
    for line in read_lines(path):
        if not line.startswith(" "):  # those lines are the licence
            fields = line.split()
            names = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            yield [re.sub(r"\(\w+\)$", "", name) for name in names]  # "(a)" marks an adjective's position


def synonyms(path: Path) -> dict[str, set[str]]:
    """Each word's synonyms. METEOR compares single words in lower case, so phrases and names never match."""
    found = defaultdict(set)
    for names in synsets(path):
        if words := [name for name in names if "_" not in name and name == name.lower()]:
            for name in names:
                found[name.lower()].update(words)
    return found


def base_forms(path: Path) -> dict[str, set[str]]:
    """The base forms of each irregular word. Of two lines for one word the later counts, as in nltk."""
    return {word: set(bases) for word, *bases in map(str.split, read_lines(path))}


def table(wordnet: Path) -> str:
    lines = []
    for part in PARTS_OF_SPEECH:
        sections = {
            part: synonyms(wordnet / f"data.{part}"),
            f"{part}.exc": base_forms(wordnet / f"{part}.exc"),
        }
        for section, entries in sections.items():
            lines += [f"{section} {word}\t{' '.join(sorted(words))}" for word, words in entries.items()]
    return "\n".join(sorted(lines))


def licence(wordnet: Path) -> str:
    """WordNet's licence, which heads each data file on numbered lines."""
    header = [line for line in read_lines(wordnet / "data.adv") if line.startswith(" ")]
    return "".join(line.strip().partition(" ")[2] + "\n" for line in header)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build METEOR's table of synonyms.")
    parser.add_argument("wordnet", type=Path, help="the folder that holds data.noun and noun.exc")
    wordnet = parser.parse_args().wordnet
    if not (wordnet / "data.adv").is_file() or "WordNet 3.0" not in licence(wordnet):
        parser.error(f"{wordnet} does not hold the database files of WordNet 3.0")
    (DATA / "wordnet.txt.gz").write_bytes(gzip.compress(table(wordnet).encode(), mtime=0))
    (DATA / "WORDNET-LICENSE.txt").write_text(licence(wordnet), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
