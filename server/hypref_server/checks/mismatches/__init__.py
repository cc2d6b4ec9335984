"""Compares a translation's code with its source's, for the `placeholder` check: a module for each kind."""
