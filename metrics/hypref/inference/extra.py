"""Whether the packages that models need are installed, found without the seconds that importing takes."""

import json
import shlex
import sys
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec

from hypref.inference.queries import ModelError


class MissingExtraError(ModelError):
    """torch or transformers is not installed."""


def require_models_extra() -> None:
    if not all(map(find_spec, ("torch", "transformers", "PIL"))):
        raise MissingExtraError(f"Models need the extra hypref[models]. Install it with: {install_command()}")


def install_command() -> str:
    """The command that installs the models' packages by name, wherever hypref came from."""
    quote = json.dumps if sys.platform == "win32" else shlex.quote
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    pip = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return " ".join([pip, *map(quote, _requirements())])


def _requirements() -> list[str]:
    try:
        listed = distribution("hypref").requires or []
    except PackageNotFoundError:
        listed = []
    wanted = [
        line.partition(";")[0].strip() for line in listed if line.replace('"', "'").endswith("'models'")
    ]
    return wanted or ["torch", "transformers", "pillow"]
