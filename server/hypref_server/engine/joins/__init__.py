"""Which segment of a partner goes with which of the hypothesis, where position alone does not say."""
