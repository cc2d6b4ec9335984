"""The features and weights of the `learned` metric."""
