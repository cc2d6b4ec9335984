"""The targets of `tests.benchmarks.projects`, on the projects that are quick to check."""

import pytest

from tests.benchmarks.draft_faults import FAULTS
from tests.benchmarks.projects import marked_share, planted
from tests.support.corpora import data_path

PROJECTS = ["antennapod", "excalidraw", "mozilla-vpn"]


@pytest.mark.parametrize("project", PROJECTS)
def test_shipped_translations_are_left_mostly_unwarned(project):
    data_path(f"localisation/{project}")
    assert marked_share(project, ("error", "warning")) <= 0.005


def test_planted_faults_are_found():
    data_path("localisation")
    shares = {}
    for fault in FAULTS:
        outcomes = [bool(findings) for project in PROJECTS for _, findings in planted(project, fault)]
        shares[fault] = sum(outcomes) / len(outcomes)
    assert {fault: share for fault, share in shares.items() if share < 0.9} == {}
