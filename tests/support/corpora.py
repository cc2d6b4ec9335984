"""Real system outputs, read in place from a folder that is not part of the repository."""

import os
import time
from pathlib import Path

from tests.support.programs import skip_or_fail
from tests.support.sentences import text

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("HYPREF_TEST_DATA", ROOT.parent / "shared" / "data"))


def data_path(name):
    if not (DATA / name).exists():
        skip_or_fail(f"needs {name} from the evaluation data; point HYPREF_TEST_DATA at its folder")
    return DATA / name


def read_lines(path):
    return path.read_bytes().decode().removesuffix("\n").split("\n")


def write_files(folder, files):
    """`files` maps relative names to text or bytes."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def write_lines(folder, files):
    """Writes files that are given as relative names and lists of lines."""
    write_files(folder, {name: text(lines) for name, lines in files.items()})


def write_finished(folder, files):
    """Writes files of lines that look as if nothing had touched them for a minute."""
    write_lines(folder, files)
    for name in files:
        os.utime(folder / name, (time.time() - 60,) * 2)
