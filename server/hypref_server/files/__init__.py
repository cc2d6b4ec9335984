"""Text as it lies on disk or in an editor."""
