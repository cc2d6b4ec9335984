"""A draft's review: annotations, changes since an earlier version, the scorecard, and their tree view."""
