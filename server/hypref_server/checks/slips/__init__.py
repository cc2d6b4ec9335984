"""The search behind `shifted`: which lines stand beside the wrong reference, and where they belong."""
