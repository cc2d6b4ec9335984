"""The benchmark's targets, on a sample that keeps the test quick."""

import pytest

from tests.benchmarks.checks import (
    FAULTS,
    GOOD_SYSTEMS,
    ORDER_FAULTS,
    load,
    marked_shares,
    seen_with,
    share_found,
)
from tests.support.corpora import data_path

# For each pair of languages, the system with the most marks.
MOST_MARKED = {"wmt22.en-de": "PROMT", "wmt22.en-zh": "DLUT", "wmt22.en-ja": "KYB", "wmt22.ja-en": "NT5"}


@pytest.mark.parametrize(("corpus", "system"), MOST_MARKED.items())
def test_good_output_is_left_mostly_unmarked(corpus, system):
    data_path(f"mt/{corpus}")
    warned, marked = marked_shares([seen_with(line, 1, source=False) for line in load(corpus, system)])
    assert warned <= 0.02
    assert marked <= 0.15


@pytest.mark.parametrize("source", [False, True])
@pytest.mark.parametrize("corpus", GOOD_SYSTEMS)
def test_planted_faults_are_found(corpus, source):
    data_path(f"mt/{corpus}")
    # Half a line left untranslated is beyond the target, and a slip is found without the source.
    faults = [
        fault for fault in FAULTS if fault != "half untranslated" and not (source and fault in ORDER_FAULTS)
    ]
    shares = {
        fault: share_found(corpus, fault, 1, source, 60 if fault in ORDER_FAULTS else 200) for fault in faults
    }
    assert {fault: share for fault, share in shares.items() if share < 0.9} == {}
