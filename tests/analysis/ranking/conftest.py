import pytest

from tests.support.corpora import write_lines
from tests.support.experiment import DOMAINS, OUTPUTS, REFERENCE


@pytest.fixture
def folder(tmp_path):
    """Four systems, of which two cannot be told apart, with their reference and each segment's domain."""
    write_lines(tmp_path, {"ref.txt": REFERENCE, "domains.tsv": DOMAINS})
    write_lines(tmp_path, {f"hyp.{name}.txt": lines for name, lines in OUTPUTS.items()})
    return tmp_path
