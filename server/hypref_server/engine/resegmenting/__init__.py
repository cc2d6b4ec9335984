"""An output that is cut otherwise than its reference, shown to the engine in the reference's segments."""
