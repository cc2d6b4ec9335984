"""Importing and exporting annotations."""
