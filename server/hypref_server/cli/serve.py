"""`hypref serve`."""

import os
import sys

import click

from hypref_server.files.pipes import take_standard_streams


@click.command()
@click.option("--stdio", is_flag=True, help="Accepted because editors pass it; there is no other transport.")
@click.option(
    "--clientProcessId", "client_process", type=click.IntRange(0, 2**31 - 1), metavar="PID",
    help="End when this process does.",
)  # fmt: skip
def serve(stdio: bool, client_process: int | None) -> None:
    """Run the language server on standard input and output.

    \b
    Example:
      hypref serve --stdio
    """
    incoming, outgoing = take_standard_streams()  # before any import: one stray print breaks the connection
    sys.stdin = os.fdopen(incoming, encoding="utf-8")

    from hypref_server.lsp.serve import serve as run_server

    run_server(os.fdopen(outgoing, "wb"), client_process)
