"""Reads a pair, scores and checks it, and keeps the results current through edits."""
