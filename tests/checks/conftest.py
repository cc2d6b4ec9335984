import pytest

from hypref_server.formats.facts import Languages, SegmentFacts
from tests.benchmarks.checks import text_findings
from tests.benchmarks.drafts import Unit, draft_findings
from tests.benchmarks.faults import Line


@pytest.fixture
def shown():
    """Each finding as `code [the marked text] message`."""

    def show(hypothesis, *references, source=None, **keys):
        findings = text_findings(Line(hypothesis, references, source), keys)
        return [f"{f.code} [{hypothesis[f.start : f.end]}] {f.message}" for f in findings]

    return show


@pytest.fixture
def reviewed():
    """The findings above a hint on a catalogue from English, each as `code` or `code → the fixed text`."""

    def review(language, source, text, *others):
        facts = SegmentFacts("translated", Languages("en", language))
        units = [Unit(text, source, facts), *(Unit(text, source, facts) for source, text in others)]
        found = [each for index, each in draft_findings(units) if index == 0 and each.severity != "hint"]
        fixed = [
            fix and text[: fix.start] + fix.text + text[fix.end :] for fix in (f.correction for f in found)
        ]
        return [each.code + (f" → {fix}" if fix else "") for each, fix in zip(found, fixed, strict=True)]

    return review
