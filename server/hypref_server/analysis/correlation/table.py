"""A file of judgements as rows of named cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hypref.text.excerpts import plural, quote
from hypref_server.analysis.correlation import columns
from hypref_server.errors import InputError
from hypref_server.files.scores import has_decimal_commas, read_score
from hypref_server.formats.key_names import listed, plain


class JudgementRow(NamedTuple):
    """A row of a table of judgements: its line in the file, and its cells by column."""

    line: int
    cells: Mapping[str, Any]

    def label(self, column: str | None) -> str:
        """A cell as a name or an id. pandas writes 17.0 for 17 in a column that has a gap."""
        cell = self.cells.get(column) if column else None
        text = "" if cell is None else str(cell).strip()
        return text[:-2] if text.endswith((".0", ",0")) and text[:-2].isdigit() else text


class Wanted(NamedTuple):
    """What the user has said of the table's columns."""

    human: str | None = None
    lower_is_better: bool = False
    metrics: tuple[str, ...] = ()


class RowScores(NamedTuple):
    """Each row's human score, turned so that the higher is better, and the further metrics'."""

    human: list[float | None]
    columns: list[dict[str, float | None]]
    notices: list[str]


@dataclass(frozen=True)
class Table:
    """A table of judgements, whatever form its file has."""

    name: str  # of the file
    names: Sequence[str]
    rows: Sequence[JudgementRow]
    first_id: int | None = None  # the number of a file's first segment, if the user has said
    unfiltered: Sequence[JudgementRow] = ()  # the rows before `only` chose among them

    def error_at(self, row: JudgementRow, cause: str) -> InputError:
        return InputError(f"{self.name}, line {row.line}: {cause}")

    def column(self, name: str, flag: str) -> str:
        if found := columns.named(self.names, name):
            return found
        raise InputError(f'{self.name} has no column "{name}", as {flag} asks. It has {listed(self.names)}.')

    def labels(self, column: str | None) -> list[str]:
        return list(dict.fromkeys(row.label(column) for row in self.rows))

    def only(self, column: str, values: Sequence[str]) -> "Table":
        present = self.labels(column)
        if absent := [value for value in values if value not in present]:
            raise InputError(
                f"{self.name} has no row whose {column} is {listed(absent)}, only {listed(present)}."
            )
        rows = [row for row in self.rows if row.label(column) in values]
        return replace(self, rows=rows, unfiltered=self.unfiltered or self.rows)

    def numbers(self, column: str) -> list[float | None]:
        cells = [row.cells.get(column) for row in self.rows]
        decimal_commas, numbers = has_decimal_commas(cells), []
        for row, cell in zip(self.rows, cells, strict=True):
            try:
                numbers.append(read_score(cell, decimal_commas))
            except ValueError as error:
                raise self.error_at(row, f"the {column} {quote(str(cell))} {error}.") from error
        return numbers

    def further_numbers(self, wanted: Wanted) -> list[dict[str, float | None]]:
        numbers = {name: self.numbers(self.column(name, "-m")) for name in wanted.metrics}
        return [{name: own[index] for name, own in numbers.items()} for index in range(len(self.rows))]

    def human_column(self, wanted: Wanted) -> str:
        if wanted.human:
            return self.column(wanted.human, "--human")
        if found := self._human_columns(wanted):
            return found[0]
        raise InputError(
            f"{self.name} has no column of human scores, only {listed(self.names)}. Name one with --human."
        )

    def _human_columns(self, wanted: Wanted) -> list[str]:
        metrics = [columns.named(self.names, name) for name in wanted.metrics]
        found = (columns.find(self.names, [name], besides=metrics) for name in columns.HUMAN)
        # MLQE's `scores` lists each judge's, and its mean is in another column.
        return [name for name in found if name and not self.rows[0].label(name).startswith("[")]

    def scores(self, wanted: Wanted) -> RowScores:
        column = self.human_column(wanted)
        human = self.numbers(column)
        missing = [row.line for row, score in zip(self.rows, human, strict=True) if score is None]
        if len(missing) == len(human):
            raise InputError(f'{self.name} has no score in any row of "{column}".')
        notices = []
        if not wanted.human and len(self._human_columns(wanted)) > 1 and plain(column) != "humanscore":
            notices.append(f'The human scores are taken from "{column}". --human names another column.')
        if missing:
            notices.append(
                f"{self.name}: skipped {plural(len(missing), 'row')} without a score, "
                f"the first on line {missing[0]}."
            )
        if wanted.lower_is_better:
            human = [None if score is None else -score for score in human]
        return RowScores(human, self.further_numbers(wanted), notices)


def narrowed(table: Table, conditions: Sequence[str]) -> Table:
    """The rows that `--only` asks for, which must be of one language pair."""
    values: dict[str, list[str]] = {}
    for condition in conditions:
        name, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--only takes COLUMN=VALUE, such as lp=en-de, not {condition!r}.")
        values.setdefault(table.column(name.strip(), "--only"), []).append(value.strip())
    for column, own in values.items():
        table = table.only(column, own)
    languages = columns.find(table.names, columns.LANGUAGES)
    pairs = list(filter(None, table.labels(languages)))
    if len(pairs) > 1 and languages not in values:
        raise InputError(
            f"{table.name} holds the language pairs {listed(pairs)}, whose tokens and systems differ. "
            f"Choose one, as in --only {languages}={pairs[0]}."
        )
    return table
