"""sclite's alternatives: `{ going to / gonna }`, which may nest, `@` for no word, and optional `(words)`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hypref.alignment.distance_rows import BitRow, DistanceRows
from hypref.alignment.lattice import Arc, Lattice, cheapest_paths
from hypref.text.rules import TokenRules

# A space that stands for an optional word which the other side lacks. WER counts it as a correct word.
FORGIVEN = "\u2000"

_MARK = re.compile(r"[{}/]")
_NOTHING = re.compile(r"(?<!\S)@(?!\S)")
_OPTIONAL = re.compile(r"(?<!\S)\(([^\s()]+)\)(?!\S)")

_Exits = list[tuple[BitRow, int]]  # for each choice of a group, its last row and its last piece


@dataclass
class _Piece:
    """The text between two marks. An optional word is read as a choice between it and nothing."""

    start: int
    text: str
    words: list[str]
    before: str  # the mark before it; empty for the first piece


@dataclass(frozen=True)
class Resolver:
    """Chooses among alternatives. Marks and other choices are overwritten by spaces, so offsets hold.

    Braces that do not pair up, or that hold no slash, are ordinary text.
    """

    rules: TokenRules
    optional_words: bool = False
    sclite_costs: bool = False  # if not, the choices give the fewest word errors, the first of equals

    def resolve(self, hypothesis: str, references: Sequence[str]) -> tuple[str, ...]:
        """The hypothesis and its references. Its own choices are those that suit the first that has words."""
        first = next(filter(str.strip, references), "")
        resolved, fitting = self._together(hypothesis, first)
        others = (fitting if text == first else self._together(resolved, text)[1] for text in references)
        return resolved, *others

    def _together(self, hypothesis: str, reference: str) -> tuple[str, str]:
        texts = hypothesis, reference
        if not any(sign in text for text in texts for sign in "{@" + "(" * self.optional_words):
            return texts
        said, wanted = (list(self._pieces(text)) for text in texts)
        has_choices = len(said) > 1, len(wanted) > 1
        needs_lattice = all(has_choices) or (any(has_choices) and self.sclite_costs)
        paths = self._by_lattice(said, wanted) if needs_lattice else None
        if paths is None:  # exact if one side has no choices
            own = _best_path(_words(wanted), said) if has_choices[0] else said
            paths = own, _best_path(_words(own), wanted) if has_choices[1] else wanted
        return _written(paths[0], len(hypothesis)), _written(paths[1], len(reference))

    def _pieces(self, text: str) -> Iterator[_Piece]:
        marks = _marks(text)
        for mark, end in zip([-1, *marks], [*marks, len(text)], strict=True):
            start, before = mark + 1, text[mark] if mark >= 0 else ""
            own = _NOTHING.sub(" ", text[start:end])
            parts = _OPTIONAL.split(own) if self.optional_words else [own]
            for plain, word in zip(parts[::2], [*parts[1::2], ""], strict=True):
                yield _Piece(start, plain, self.rules.tokens(plain), before)
                start += len(plain) + 1
                if word:
                    tokens = self.rules.tokens(word)
                    yield _Piece(start, word, tokens, "{")
                    yield _Piece(start, FORGIVEN * min(len(tokens), len(word)), [], "/")
                    start, before = start + len(word) + 1, "}"

    def _by_lattice(
        self, said: list[_Piece], wanted: list[_Piece]
    ) -> tuple[list[_Piece], list[_Piece]] | None:
        # In thousandths, since sclite charges one for `@`, to prefer words among equals.
        gap, substitution, forgiven = (3000, 4000, 2000) if self.sclite_costs else (1000, 1000, 1)
        (own, own_pieces), (other, other_pieces) = (_lattice(each, gap, forgiven) for each in (said, wanted))
        paths = cheapest_paths(own, other, substitution)
        return paths and ([own_pieces[at] for at in paths[0]], [other_pieces[at] for at in paths[1]])


def _words(pieces: Iterable[_Piece]) -> list[str]:
    return [word for piece in sorted(pieces, key=lambda piece: piece.start) for word in piece.words]


def _written(pieces: Iterable[_Piece], length: int) -> str:
    resolved = [" "] * length
    for piece in {id(piece): piece for piece in pieces}.values():  # a lattice gives one for each word
        resolved[piece.start : piece.start + len(piece.text)] = piece.text
    return "".join(resolved)


def _lattice(pieces: Sequence[_Piece], gap: int, forgiven: int) -> tuple[Lattice, list[_Piece]]:
    """The pieces' words as a lattice, and the piece of each arc."""
    arcs, owners = [Arc(None, 0, ())], [pieces[0]]
    ends = [0]
    groups: list[tuple[list[int], list[int]]] = []  # those that are open: what leads in, and what leads out
    for piece, following in zip(pieces, [*(piece.before for piece in pieces[1:]), ""], strict=True):
        if piece.before == "{":
            groups.append((ends, []))
        elif piece.before:
            groups[-1][1].extend(ends)
            ends = groups[-1][0] if piece.before == "/" else groups.pop()[1]
        steps: list[tuple[str | None, int]] = [(word, gap) for word in piece.words]
        is_whole_choice = piece.before in ("{", "/") and following != "{"
        if not steps and (is_whole_choice or piece.text.strip()):
            steps = [(None, forgiven if FORGIVEN in piece.text else int(is_whole_choice))]
        for word, skip in steps:
            arcs.append(Arc(word, skip, ends))
            owners.append(piece)
            ends = [len(arcs) - 1]
    return Lattice(arcs, ends), owners


def _marks(reference: str) -> list[int]:
    marks: list[int] = []
    unclosed: list[tuple[int, list[int]]] = []
    for match in _MARK.finditer(reference):
        if match[0] == "{":
            unclosed.append((match.start(), []))
        elif unclosed and match[0] == "/":
            unclosed[-1][1].append(match.start())
        elif unclosed:
            opening, slashes = unclosed.pop()
            # In `{ and/or / both }` only the slash that stands alone divides.
            alone = [at for at in slashes if reference[at - 1].isspace() and reference[at + 1].isspace()]
            if slashes:
                marks += [opening, *(alone or slashes), match.start()]
    return sorted(marks)


def _best_path(hypothesis: list[str], pieces: list[_Piece]) -> list[_Piece]:
    """The choices with the fewest errors, settled from the end back.

    A choice is judged by its own row plus that of what is settled after it.
    """
    forwards, backwards = DistanceRows(hypothesis), DistanceRows(hypothesis[::-1])
    exits, openings = _rows_of_choices(forwards, pieces)
    path = []
    settled = backwards.start
    index = len(pieces) - 1
    while index >= 0:
        piece = pieces[index]
        path.append(piece)
        settled = backwards.after(settled, reversed(piece.words))
        if piece.before == "}":
            rest = backwards.cells(settled)[::-1]
            _, index = min((int((forwards.cells(row) + rest).min()), last) for row, last in exits[index])
        else:
            index = openings.get(index, index) - 1
    return path


def _rows_of_choices(rows: DistanceRows, pieces: list[_Piece]) -> tuple[dict[int, _Exits], dict[int, int]]:
    """For each piece after a `}`, that group's exits; for each after a `/`, the group's first piece."""
    exits, openings = {}, {}
    groups: list[tuple[int, BitRow, _Exits]] = []  # those that are open: first piece, entry and exits
    row = rows.start
    for index, piece in enumerate(pieces):
        if piece.before == "{":
            groups.append((index, row, []))
        elif piece.before:
            opening, entry, own = groups[-1]
            own.append((row, index - 1))
            if piece.before == "/":
                openings[index], row = opening, entry
            else:
                exits[index] = groups.pop()[2]
                row = rows.lowest(last_row for last_row, _ in own)
        row = rows.after(row, piece.words)
    return exits, openings
