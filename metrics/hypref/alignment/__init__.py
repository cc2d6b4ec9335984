"""Which word of the hypothesis goes with which word of the reference."""
