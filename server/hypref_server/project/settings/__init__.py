"""`hypref.toml`, and what overrides it."""
