"""The Language Server Protocol. No other package imports pygls."""
