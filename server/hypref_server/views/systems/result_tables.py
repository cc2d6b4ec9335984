"""A table of results, written for a terminal, as Markdown, or as LaTeX that needs no package."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import click

from hypref_server.views.columns import aligned, dim
from hypref_server.views.safe_text import printable


class ResultCell(NamedTuple):
    """A figure or a name. `aside` follows it in smaller type."""

    text: str
    is_best: bool = False
    aside: str = ""


class ResultTable(NamedTuple):
    """Rows of cells under a header. The first `labels` columns are flush left, and the others are figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[ResultCell]]
    labels: int
    plot: Sequence[str] = ()  # a heading and a line for each row, which only a terminal draws


def write_tables(
    tables: Sequence[ResultTable], notes: Sequence[str], small_print: Sequence[str], format: str
) -> str:
    """The tables with some sentences, and then the signatures, below them."""
    return "\n".join(_WRITERS[format](tables, notes, small_print))


def _text(tables: Sequence[ResultTable], notes: Sequence[str], small_print: Sequence[str]) -> Iterator[str]:
    for table in tables:
        yield printable(table.title)
        columns = list(map(_text_column, zip(*table.rows, strict=True)))
        rows = [list(map(printable, table.header)), *map(list, zip(*columns, strict=True))]
        rows = [[*row, line] for row, line in zip(rows, table.plot, strict=True)] if table.plot else rows
        yield from aligned(rows, right=range(table.labels, len(table.header)))
        yield ""
    yield from map(printable, notes)
    yield from map(dim, small_print)


def _text_column(cells: Sequence[ResultCell]) -> list[str]:
    """A column's cells, with their asides padded so that the figures stay in line."""
    asides = [f" ({cell.aside})" if cell.aside else "" for cell in cells]
    width = max(map(len, asides))
    texts = (click.style(printable(c.text), bold=True) if c.is_best else printable(c.text) for c in cells)
    return [text + aside.ljust(width) for text, aside in zip(texts, asides, strict=True)]


_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+-](?= )")


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", printable(text))


def _markdown(
    tables: Sequence[ResultTable], notes: Sequence[str], small_print: Sequence[str]
) -> Iterator[str]:
    def written(cell: ResultCell) -> str:
        text = _markdown_text(cell.text)
        return (f"**{text}**" if cell.is_best else text) + (f" ({cell.aside})" if cell.aside else "")

    for table in tables:
        rule = [":--" if column < table.labels else "--:" for column in range(len(table.header))]
        rows = [map(_markdown_text, table.header), rule, *(map(written, row) for row in table.rows)]
        yield from (_markdown_text(table.title), "", *(f"| {' | '.join(row)} |" for row in rows), "")
    yield from (f"{_markdown_text(note)}\n" for note in notes)
    yield from (f"    {printable(line)}" for line in small_print)


_LATEX_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`'"},  # or they would join `\\`, or the sign before them
    **{sign: f"${sign}$" for sign in "<>"},
    "|": r"$|$\allowbreak{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "…": r"\dots{}",
    "“": "``",
    "”": "''",
    "’": "'",
    **{
        letter: f"{{\\{name}}}"
        for letter, name in zip("ßøØæÆœŒłŁ", ["ss", "o", "O", "ae", "AE", "oe", "OE", "l", "L"], strict=True)
    },
}
_LATEX_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK = "αβγδεζηθικλμνξπρστυφχψω"
_LATEX_PIECE = re.compile(r"-(?=-)|[^\x00-\x7f]+|.")


def latex_text(text: str) -> str:
    """Any text as LaTeX that every engine compiles. pdfLaTeX shows the codes of letters that it lacks."""

    def written(piece: re.Match[str]) -> str:
        if piece[0] == "-" and piece.string.startswith("--", piece.start()):
            return "-{}"
        letters = list(map(_latex_letter, piece[0]))
        if None not in letters:
            return "".join(filter(None, letters))
        codes = " ".join(own or f"U+{ord(letter):04X}" for letter, own in zip(piece[0], letters, strict=True))
        return rf"{{\ifdefined\Umathchar {piece[0]}\else {codes}\fi}}"

    return _LATEX_PIECE.sub(written, unicodedata.normalize("NFC", printable(text)))


def _latex_letter(letter: str) -> str | None:
    if letter in _LATEX_SIGNS or letter.isascii():
        return _LATEX_SIGNS.get(letter, letter)
    if letter in _GREEK:
        return "$\\{}$".format(unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"))
    parts = unicodedata.normalize("NFD", letter)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _LATEX_ACCENTS:
        return f"\\{_LATEX_ACCENTS[parts[1]]}{{{parts[0]}}}"
    return None


def _latex(tables: Sequence[ResultTable], notes: Sequence[str], small_print: Sequence[str]) -> Iterator[str]:
    def written(cell: ResultCell) -> str:
        text = latex_text(cell.text)
        aside = rf" {{\scriptsize({latex_text(cell.aside)})}}" if cell.aside else ""
        return (rf"\textbf{{{text}}}" if cell.is_best else text) + aside

    def heading(text: str) -> str:
        """On two lines if it can be, since the headings are wider than the figures."""
        above, _, below = map(latex_text, text.rpartition(" "))
        return rf"\shortstack[r]{{\strut {above}\\{below}}}" if above else below

    def row(cells: Iterator[str]) -> str:
        return " & ".join(cells) + r" \\"

    for table in tables:
        columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
        yield from (
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
        )
        yield from (row(map(heading, table.header)), r"\hline")
        yield from (row(map(written, cells)) for cells in table.rows)
        yield from (r"\hline", r"\end{tabular}", rf"\caption{{{latex_text(table.title)}.}}")
        if table is tables[-1]:
            yield r"\smallskip\raggedright\footnotesize"
            yield from (rf"{latex_text(line)}\par" for line in (*notes, *small_print))
        yield r"\end{table}"
    yield from (f"% {printable(line)}" for line in small_print)  # as they are, to copy


_WRITERS: Mapping[str, Callable[[Sequence[ResultTable], Sequence[str], Sequence[str]], Iterator[str]]] = {
    "text": _text,
    "markdown": _markdown,
    "latex": _latex,
}
