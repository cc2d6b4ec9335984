"""`hypref demo`: the real server, over standard input and output, on a copy of the example."""

import asyncio
import shutil
import tempfile
import textwrap
from pathlib import Path

import click

from hypref_server.lsp.demo_client import DemoEditor

_HYPOTHESIS = "hyp.en.txt"
_WRONG, _RIGHT = "until five soup and cakes", "soup and cake until five"


@click.command()
def demo() -> None:
    """Watch the real server follow a correction to an example.

    \b
    Example:
      hypref demo
    """
    # Windows cannot delete what a virus scanner still has open.
    with tempfile.TemporaryDirectory(prefix="hypref-demo-", ignore_cleanup_errors=True) as folder:
        shutil.copytree(_example_folder(), folder, dirs_exist_ok=True)
        Path(folder, "hypref.toml").touch()  # so that no settings from further up apply
        asyncio.run(_play(Path(folder, _HYPOTHESIS)))


def _example_folder() -> Path:
    """Where the example is: in the package once it is installed, else at the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / "examples" if (package / "examples").is_dir() else package.parents[1] / "examples"


async def _play(path: Path) -> None:
    lines = path.read_text(encoding="utf-8").splitlines()
    line = next(index for index, text in enumerate(lines) if _WRONG in text)
    column = lines[line].index(_WRONG)
    click.echo(
        f"Starting `hypref serve` and opening {path.name}, which has its reference and source beside it."
    )
    async with DemoEditor.open(path) as editor:
        await _show(editor, "Before", lines[line], line, column)
        click.secho(f"\nTyping “{_RIGHT}” over “{_WRONG}”, one key at a time …", fg="cyan")
        editor.type(line, column, column + len(_WRONG), _RIGHT)
        await _show(editor, "After", lines[line].replace(_WRONG, _RIGHT), line, column)


async def _show(editor: DemoEditor, title: str, text: str, line: int, column: int) -> None:
    hover = await editor.hover(line, column)
    click.secho(f"\n{title}", bold=True, underline=True)
    own = [f"[{code}] {message}" for number, code, message in editor.diagnostics if number == line]
    sections = {
        f"Line {line + 1}": text,
        f"Diagnostics on this line ({len(editor.diagnostics)} in the file)": "\n".join(own) or "none",
        "Hover": hover,
        "Status bar": " · ".join(editor.status),
    }
    for heading, body in sections.items():
        click.secho(heading, bold=True)
        click.echo(textwrap.indent(body, "  "))
