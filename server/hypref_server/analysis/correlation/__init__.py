"""How well each metric agrees with people's judgements of the same outputs."""
