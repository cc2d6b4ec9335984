"""Reads a message by its own syntax, into words on one side and code on the other."""
