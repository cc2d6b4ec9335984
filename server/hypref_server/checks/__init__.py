"""What there is to say about a segment or a file, as plain data."""
