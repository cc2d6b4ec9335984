from contextlib import AsyncExitStack

import pytest
from hypothesis import settings

from hypref_server.files.cache import shared_cache
from tests.support.corpora import write_files
from tests.support.platforms import move_state_folder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
settings.load_profile("seeded")


def pytest_sessionfinish(session, exitstatus):
    """Lets `.ci/run` tell failed tests from a run that broke off, which `make` reports alike."""
    if hasattr(session.config, "cache") and not hasattr(session.config, "workerinput"):
        session.config.cache.set("hypref/status", int(exitstatus))


@pytest.fixture(autouse=True, scope="session")
def _leave_the_users_cache_alone(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYPREF_CACHE", str(tmp_path_factory.mktemp("cache")))
        move_state_folder(patch, tmp_path_factory.mktemp("state"))
        shared_cache.cache_clear()
        yield


@pytest.fixture
async def serve(tmp_path, monkeypatch):
    """Writes files and starts a server beside them."""
    from tests.support.typed_client import TypedClient  # pygls takes a second to import

    # Containers often set this. Each server would then spend a quarter of its start on compiling our code.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    async with AsyncExitStack() as stack:

        async def start(files, client_class=TypedClient, **client_options):
            write_files(tmp_path, files)
            client = await client_class.start(tmp_path, **client_options)
            stack.push_async_callback(client.stop)
            return client

        yield start
