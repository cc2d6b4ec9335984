"""A draft as a table that an editor draws: its rows, their order, and edits to its cells."""
