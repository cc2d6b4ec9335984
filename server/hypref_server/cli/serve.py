"""`hypref serve`."""

import os
import sys

import click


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
    # One stray print would break the connection, so standard output is taken away before any import.
    wire = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # So is standard input: on Windows, loading a library can hang while a thread waits on that.
    sys.stdin = os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    from hypref_server.lsp.serve import serve as run_server

    run_server(wire, client_process)
