"""The small model behind `likely-error`: words, their features, and the chance that a judge marks them."""
