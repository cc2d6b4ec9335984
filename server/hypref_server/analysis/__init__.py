"""Many pairs at once: comparing systems, correlating metrics with judges, and scoring in batches."""
