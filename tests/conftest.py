from contextlib import ExitStack

import pytest
from hypothesis import settings

from hypref_server.files.cache import shared_cache
from tests.support.corpora import write_files
from tests.support.lsp import Client

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _leave_the_users_cache_alone(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYPREF_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        shared_cache.cache_clear()
        yield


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
