"""Feeds plain files to the scorer chunk by chunk, in flat memory and on all cores."""

# Scoring makes millions of small objects and no cycles, so Python's collector can run far less often.
ALLOCATIONS_A_COLLECTION = 200_000
