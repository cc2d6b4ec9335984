"""Scores a pair and keeps the results current through edits. It does no I/O."""
