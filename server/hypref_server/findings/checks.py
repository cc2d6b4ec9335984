"""The registry of checks on one segment. A new one is a module here and an entry in this list."""

from hypref_server.findings.model import Check
from hypref_server.findings.reordering import check_reordering
from hypref_server.findings.score import check_score

CHECKS: list[Check] = [check_score, check_reordering]
