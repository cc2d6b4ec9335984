"""The `learned` metric: its pieces of text, features and weights, and the reasons that it gives."""
