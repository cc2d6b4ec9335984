"""The states that a row of the table can be in, and be chosen by."""

from collections.abc import Iterator

from hypref_server.workspace.draft import Draft

STATES = {
    "unreviewed": "Not reviewed",
    "reviewed": "Reviewed",
    "outdated": "Changed since review",
    "annotated": "With open errors",
    "untranslated": "Untranslated",
    "needs-review": "Needs review",
    "signed-off": "Signed off",
    "locked": "Locked",
    "changed": "Changed",
    "new": "New",
}


def states_of(draft: Draft, index: int) -> Iterator[str]:
    """What the review, the file and the comparison with an earlier version say of a segment."""
    review, matching, revision = draft.review, draft.evaluation.matching, draft.session.changes
    yield "reviewed" if review.is_done(index) else "unreviewed"
    if review.is_changed(index):
        yield "outdated"
    errors = (each for each in review.on_segment(index) if not each.is_approval)
    if any(each.state == "open" for each in errors):
        yield "annotated"
    facts = matching.facts(index)
    if facts.state and facts.is_untranslated(draft.text(index), matching.source_text(index)):
        yield "untranslated"
    elif facts.state in ("needs-review", "signed-off", "locked"):
        yield facts.state
    if change := revision and revision.change_of(index):
        yield change.kind
