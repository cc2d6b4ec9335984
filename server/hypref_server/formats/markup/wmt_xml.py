"""WMT's XML, in use since 2021: each document with its source, references and systems' outputs."""

import re
from collections.abc import Iterator, Mapping, Sequence

from hypref.text.excerpts import plural
from hypref_server.errors import InputError
from hypref_server.formats.base import ID, Column, Field, Format, Parsed
from hypref_server.formats.markup.elements import Element, ElementReader
from hypref_server.formats.markup.syntax import root_name
from hypref_server.formats.markup.wmt_table import (
    SideSegment,
    missing_notices,
    names_in,
    tabulate,
    with_documents,
)
from hypref_server.formats.markup.xml_text import content_field, id_field
from hypref_server.formats.records import choose_system
from hypref_server.formats.segments import ReadOptions, Role, Traits

_ROLES: dict[str, Role] = {"src": "source", "ref": "reference", "hyp": "hypothesis"}
_NAMED_BY = {"ref": "translator", "hyp": "system"}
_SIDE_TAG = re.compile(r"<(?:\w+:)?(src|ref|hyp)[\s>]")


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    cells: list[SideSegment] = []
    in_suites, all_ids, documents = 0, [], {}
    for name, attributes, own in options.parsed_once(text, _documents(text)):
        documents[name], in_suite = attributes, "testsuite" in attributes
        all_ids += [None if in_suite else id for id in dict.fromkeys(cell.id.text for cell in own)]
        in_suites += in_suite
        cells += [] if in_suite else own
    system = _system(cells, role, options)
    rows, columns, repeats = tabulate(cells, system, editable=options.parses is None)
    notices = [f"Left out: {plural(in_suites, 'document')} of test suites."] if in_suites else []
    # As in WMT's own scoring. A file whose references are all withheld is still of use for its other sides.
    if any(map(_has_reference, rows)):
        kept = [row for row in rows if _has_reference(row) or row[ID].text in repeats]
        if len(kept) < len(rows):
            notices.append(f"Left out: {plural(len(rows) - len(kept), 'segment')} without a reference.")
        rows = kept
    else:
        columns = [column for column in columns if column[0] != "reference"]
        rows = [{column: row[column] for column in columns if column in row} for row in rows]
    notices += missing_notices(rows, system)
    submissions = _submissions(all_ids, {row[ID].text for row in rows})
    parsed = Parsed(rows, columns, notices=notices, system=system or None, submissions=submissions)
    return with_documents(parsed, rows, documents)


def _documents(text: str) -> Iterator[tuple[str, Mapping[str, str], list[SideSegment]]]:
    """Each document's name, its attributes, and the segments of all its sides."""
    for number, document in enumerate(ElementReader(text, "dataset", frozenset({"doc"})), 1):
        name = document.attributes.get("id") or str(number)
        yield name, document.attributes, list(_cells(text, document, name))


def _submissions(all_ids: Sequence[str | None], scored: set[str]) -> list[list[bool]]:
    """Which lines of a submission are scored. It may have those of the test suites (None) or not."""
    layouts = [id in scored for id in all_ids], [id in scored for id in all_ids if id]
    return [layout for layout in layouts if not all(layout)]


def _cells(text: str, document: Element, id: str) -> Iterator[SideSegment]:
    for side in document.children:
        if side.name not in _ROLES:
            continue
        column = (_ROLES[side.name], side.attributes.get(_NAMED_BY.get(side.name, ""), ""))
        for number, segment in enumerate(side.outermost(lambda element: element.name == "seg"), 1):
            own_id = id_field(text, segment, f"{id}#{segment.attributes.get('id') or number}")
            yield SideSegment(column, own_id, content_field(text, segment, needs_text=side.name == "ref"))


def _system(cells: Sequence[SideSegment], role: Role, options: ReadOptions) -> str | None:
    """The system to read; None where the file serves as a reference or source and has one."""
    if role != "hypothesis" and any(cell.column[0] == role and cell.text.text.strip() for cell in cells):
        return None
    if systems := names_in(cells, "hypothesis"):
        return choose_system(systems, options.system)
    tag = next(tag for tag, held in _ROLES.items() if held == role)
    raise InputError(f"It holds no {role}: no document outside a test suite has text in a <{tag}>.")


def _has_reference(row: dict[Column, Field]) -> bool:
    return any(column[0] == "reference" and field.text.strip() for column, field in row.items())


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    return root_name(head) == "dataset" and any(map(_SIDE_TAG.search, head))


def _holds(head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    return frozenset(_ROLES[tag] for line in head for tag in _SIDE_TAG.findall(line))


WMT_XML = Format(_parse, recognises=_recognises, holds=_holds, traits=Traits(in_plain_order=True))
