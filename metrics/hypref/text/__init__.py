"""From a string to tokens that know where they came from."""
