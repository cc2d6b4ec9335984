"""Error rates, n-gram overlap and word order, with the reasons behind each number.

    >>> import hypref
    >>> scores = hypref.score(["the ferry leaves at noon"], ["the ferry leaves at ten"])
    >>> scores.corpus["wer"].score
    0.2

Only the names in `__all__` are public; the modules below this one are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hypref._public import *  # noqa: F403
    from hypref._public import __version__ as __version__
else:
    # The names are loaded on first use, so that a command that needs one metric does not wait for all.

    def __getattr__(name: str) -> object:
        if name in ("score", "explain"):  # a script that scores needs only its own metrics
            return getattr(import_module("hypref.api"), name)
        public = import_module("hypref._public")
        globals().update({key: getattr(public, key) for key in ("__all__", *public.__all__)})
        if name not in globals():
            raise AttributeError(f"module 'hypref' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))
