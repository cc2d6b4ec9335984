"""Files, editors and terminals. Its commands and protocol methods are public; its Python names are not."""

from typing import Any

__all__: list[str] = []

Json = dict[str, Any]  # an object, as the commands print it, the protocol sends it or a sidecar stores it
