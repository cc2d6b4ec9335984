"""Further files that metrics read, and which part of one goes with which segment."""
