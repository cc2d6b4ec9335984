from contextlib import ExitStack

import pytest

from tests.support.corpora import write_files
from tests.support.lsp import Client


@pytest.fixture
def serve(tmp_path):
    """Writes files and starts a server beside them."""
    with ExitStack() as stack:

        def start(files, **client_options):
            write_files(tmp_path, files)
            client = Client(tmp_path, **client_options)
            stack.callback(client.stop)
            return client

        yield start
