"""Edits that bring one span of a segment closer to its reference."""
