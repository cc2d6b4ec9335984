"""How scores are put into words."""

from collections.abc import Sequence


def signed_change(before: float | None, now: float | None, scale: float, digits: Sequence[int]) -> str:
    """To the first number of `digits` at which it shows."""
    change = 0.0 if before is None or now is None else (now - before) * scale
    for shown in digits:
        if round(change, shown):
            return f"{change:+.{shown}f}".replace("-", "−")
    return ""
