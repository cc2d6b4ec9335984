"""Tokenisers refuse half of a surrogate pair, which an editor can send."""


def without_surrogates(text: str) -> str:
    """Offsets stay as they are."""
    return text.encode(errors="replace").decode()
