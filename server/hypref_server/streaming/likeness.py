"""Moved."""

from hypref_server.findings.likeness import measure_likeness as measure_likeness
