import os
import sys

# `python -m` puts the current folder first, where a user's `tokenize.py` would pass for Python's own.
if sys.path[:1] == [os.getcwd()] and not sys.flags.safe_path:
    del sys.path[0]

from hypref_server.cli.main import main

main(prog_name="hypref")
