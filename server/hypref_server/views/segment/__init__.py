"""One segment, explained: its card, hover, differences, tree and quick fixes."""
