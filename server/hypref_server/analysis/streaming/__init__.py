"""Feeds plain files to the scorer chunk by chunk, in flat memory and on all cores."""
