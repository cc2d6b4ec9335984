"""A draft set against its earlier self: finding that version, matching its segments, and what has changed."""
