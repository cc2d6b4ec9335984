"""Finding each annotation's place in the draft as it is now."""
