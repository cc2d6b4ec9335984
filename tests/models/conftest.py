"""These tests run real models, so they need `hypref[models]` and, the first time, a network."""

import pytest

from hypref_server.engine.model_worker.host import shared_host
from hypref_server.files.cache import shared_cache


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HYPREF_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr("tests.support.lsp.TIMEOUT", 300)  # a model may have to be downloaded first
    shared_cache.cache_clear()
    shared_host().retry()
