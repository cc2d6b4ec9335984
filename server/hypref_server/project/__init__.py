"""The settings, and which files go together."""
