"""Several systems side by side: comparisons, rankings, and the metrics' agreement with judges."""
