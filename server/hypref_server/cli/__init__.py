"""The `hypref` command."""
