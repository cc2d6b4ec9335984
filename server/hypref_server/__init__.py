"""Files, editors and terminals. Its commands and protocol methods are public; its Python names are not."""

__all__: list[str] = []
