"""sclite's alternatives in a reference: `{ going to / gonna }`, with `@` for no word. They may nest."""

import re
from dataclasses import dataclass

from hypref.alignment.distance_rows import BitRow, DistanceRows
from hypref.text.rules import TokenRules

_MARK = re.compile(r"[{}/]")
_NOTHING = re.compile(r"(?<!\S)@(?!\S)")

_Exits = list[tuple[BitRow, int]]  # for each choice of a group, its last row and its last piece


@dataclass
class _Piece:
    """The text between two marks."""

    start: int
    text: str
    words: list[str]
    before: str  # the mark before it; empty for the first piece


def resolve_alternatives(hypothesis: str, reference: str, rules: TokenRules) -> str:
    """`reference` with the choices that give the fewest word errors, the first of equals.

    Marks and other choices are overwritten by spaces, so offsets hold. Braces that do not pair up,
    or that hold no slash, are ordinary text.
    """
    marks = _marks(reference) if "{" in reference else []
    if not marks:
        return reference
    pieces = _pieces(reference, marks, rules)
    resolved = [" "] * len(reference)
    for piece in _best_path(rules.tokens(hypothesis), pieces):
        resolved[piece.start : piece.start + len(piece.text)] = piece.text
    return "".join(resolved)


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


def _pieces(reference: str, marks: list[int], rules: TokenRules) -> list[_Piece]:
    pieces = []
    depth = 0
    for mark, end in zip([-1, *marks], [*marks, len(reference)], strict=True):
        before = reference[mark] if mark >= 0 else ""
        depth += (before == "{") - (before == "}")
        text = reference[mark + 1 : end]
        text = _NOTHING.sub(" ", text) if depth else text
        pieces.append(_Piece(mark + 1, text, rules.tokens(text), before))
    return pieces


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
