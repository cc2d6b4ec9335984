"""Ranking many systems: finding their outputs, sorting them into test sets, and scoring each set."""
