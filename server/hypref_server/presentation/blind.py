"""What a blind review must not see."""

from hypref_server.codes import CODES
from hypref_server.findings.model import Finding


def shows_reference(finding: Finding) -> bool:
    """Whether it has to be kept from a blind review."""
    return finding.code in CODES and CODES[finding.code].compares
