"""The rows of the review view, for an editor to draw as a tree."""
