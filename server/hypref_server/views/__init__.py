"""Results as people read them, for any editor or terminal."""
