"""A transcript's errors by speaker and by confused pair."""

from collections import defaultdict
from collections.abc import Sequence

from hypref.text.excerpts import plural
from hypref_server.checks.base import FileFinding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.survey import Survey
from hypref_server.views.review_tree.findings import finding_row
from hypref_server.views.review_tree.rows import Listing, TreeRow, line_row, listing


def speaker_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Listing:
    """The speaker with the highest rate first, and then their costliest lines."""

    def edits(index: int) -> int:
        return row.edits if (row := evaluation.rows[index]) else 0

    if path:
        indexes = sorted(filter(edits, survey.speakers.get(path[0], ())), key=edits, reverse=True)
        return listing(
            indexes, lambda index: line_row(evaluation, index, plural(edits(index), "error")), limit
        )
    tallies = [
        (sum(map(edits, own)), sum(row.words for index in own if (row := evaluation.rows[index])), speaker)
        for speaker, own in survey.speakers.items()
    ]
    tallies.sort(key=lambda tally: -tally[0] / max(1, tally[1]))

    def speaker_row(tally: tuple[int, int, str]) -> TreeRow:
        errors, words, speaker = tally
        figures = f"WER {errors / max(1, words):.1%}, {errors} of {plural(words, 'word')}"
        return TreeRow(speaker, speaker, figures, children="collapsed" if errors else "none")

    return listing(tallies, speaker_row, limit)


def confusion_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Listing:
    pairs: dict[str, list[FileFinding]] = defaultdict(list)
    for found in survey.findings.get("substitution", ()):
        pairs[found[1].subject].append(found)
    if path:
        return listing(pairs[path[0]], lambda found: finding_row(evaluation, found), limit)
    ranked = sorted(pairs, key=lambda pair: -len(pairs[pair]))
    return listing(
        ranked, lambda pair: TreeRow(pair, pair, f"{len(pairs[pair]):,}", children="collapsed"), limit
    )
