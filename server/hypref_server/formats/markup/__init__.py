"""The formats with tags."""
