import pytest

from tests.benchmarks.checks import text_findings
from tests.benchmarks.faults import Line


@pytest.fixture
def shown():
    """Each finding as `code [the marked text] message`."""

    def show(hypothesis, *references, source=None, **keys):
        findings = text_findings(Line(hypothesis, references, source), keys)
        return [f"{f.code} [{hypothesis[f.start : f.end]}] {f.message}" for f in findings]

    return show
