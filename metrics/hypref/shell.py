"""Commands that a message asks the user to type."""

import re
import shlex
import sys
from importlib.util import find_spec


def shell_word(text: str) -> str:
    """A text as one argument. Windows's cmd knows only double quotes, which no name there can hold."""
    if sys.platform != "win32":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w:./\\-]+", text) else f'"{text}"'


def pip_command() -> str:
    """How to install a package into this very Python, which need not be the one on the user's path."""
    python = shell_word(sys.executable)
    return f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
