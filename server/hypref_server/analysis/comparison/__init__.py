"""A system against a baseline: how far apart they score, how sure that is, and why."""
