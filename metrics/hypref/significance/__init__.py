"""How sure a difference between systems is, and how well metrics agree with judges. Numbers only."""
