"""The registry of formats. A new one is a module here and an entry in this table."""

from collections.abc import Callable

from hypref_server.files.document import Document
from hypref_server.formats.lines import PlainLines
from hypref_server.formats.segments import Segments

FORMATS: dict[str, Callable[[Document], Segments]] = {"lines": PlainLines}
DEFAULT_FORMAT = "lines"
