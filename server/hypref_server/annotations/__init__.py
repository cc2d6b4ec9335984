"""A reviewer's annotations: stored beside the draft, placed in its text as it is now, and exchanged."""
