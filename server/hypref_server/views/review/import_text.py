"""What an import did with every row of its file, in words."""

from collections import Counter

from hypref.text.excerpts import first_few, plural
from hypref_server.annotations.anchoring.likeness import is_same_text
from hypref_server.annotations.exchange.importing import ImportResult
from hypref_server.annotations.exchange.incoming import IncomingFile, counted
from hypref_server.annotations.review import Review
from hypref_server.views.safe_text import printable

_NAMED_LINES = 10


def import_summary(review: Review, file: IncomingFile, imported: ImportResult) -> list[str]:
    kinds = Counter[str](review.sidecar.records[identity].kind for identity in imported.added)
    is_suggested = bool(file.rows) and all(row.record.kind == "suggestion" for row in file.rows)
    kind = "suggestion" if is_suggested else "annotation"
    present = imported.present + file.present
    lines = [f"Imported {plural(kinds[kind], kind)}{f'; {present} already there' if present else ''}."]
    if is_suggested and kinds[kind]:
        lines.append("They count for nothing until they are accepted in the editor.")
    if imported.rater:
        lines.append(f"Rater of those that name none: {printable(imported.rater)}.")
    others = {
        "Changed as in the spreadsheet": len(file.edits),
        "Deleted, since the spreadsheet lacks them": imported.deleted,
        "Scores of segments": kinds["score"],
        "Suggestions, which count for nothing until they are accepted": kinds["suggestion"]
        * (not is_suggested),
        "Dismissed findings": kinds["dismissal"],
        "Attention checks, which are no errors and are kept for the export": kinds["attention check"],
        "Rows without a judgement, which are kept for the export": kinds["metadata"],
        "Rows of other systems, which are left out": file.left_out,
    }
    return [*lines, *counted(others)]


def import_notices(review: Review, file: IncomingFile, imported: ImportResult) -> list[str]:
    records = (review.sidecar.records[identity] for identity in imported.added)
    added = [record for record in records if record.is_rating or record.kind == "suggestion"]
    texts = review.evaluation.sides.hypothesis.segments.texts
    found = [(record, spot) for record in added if (spot := review.spot(record))]
    edited = sum(not is_same_text(each.anchor.texts[0], texts[spot.first]) for each, spot in found)
    moot = sum(record.kind == "suggestion" and spot.fixed for record, spot in found)
    tally = {
        "Kept as orphans, since they match no segment of the draft": len(added) - len(found),
        "Made on a text that differs from the draft's, and followed as through an edit": edited,
        "Suggestions that are not shown, since their words have been changed": moot,
        "Judged otherwise in the sidecar, and left as they are there": imported.differing + file.conflicts,
        "No-errors withdrawn or left out, since their rater has marked an error there": imported.withdrawn,
    }
    return [*file.notices, *counted(tally), *_missing(review, file)]


def _missing(review: Review, file: IncomingFile) -> list[str]:
    missing = set(file.missing)
    kept = [each for each in review.placed() if each.id in missing]
    if not kept:
        return []
    lines = (str(each.start.line + 1) if each.start else "gone" for each in kept)
    where = f"{'line' if len(kept) == 1 else 'lines'} {first_few(lines, _NAMED_LINES)}"
    cause = "" if len(kept) <= file.deleted else " Some were made after its export."
    return [f"Kept, though the spreadsheet lacks them: {plural(len(kept), 'annotation')} ({where}).{cause}"]
