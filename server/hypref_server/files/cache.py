"""Texts by key, kept on disk between runs within a size limit. Losing any of it does no harm."""

import hashlib
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

_DEFAULT_MEGABYTES = 512
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value TEXT NOT NULL, used INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS by_use ON entries (used);
"""
_READ_TIMEOUT, _WRITE_TIMEOUT = 0.02, 2.0  # seconds; the event loop reads
_DAY = 86_400


class Cache:
    """Texts by key, of which the least recently used go first. Several processes can share one file."""

    def __init__(self, path: Path, limit: int) -> None:
        self._path, self._limit = path, limit
        self._local = threading.local()  # a connection belongs to one thread
        self._touched: set[bytes] = set()

    def get(self, key: str) -> str | None:
        digest = _digest(key)
        with self._forgiving():
            query = "SELECT value, used FROM entries WHERE key = ?"
            if found := self._connection().execute(query, [digest]).fetchone():
                if found[1] < time.time() - _DAY:
                    self._touched.add(digest)
                return str(found[0])
        return None

    def put(self, entries: Mapping[str, str], wait: bool = True) -> None:
        now, touched = int(time.time()), self._touched
        self._touched = set()
        with self._forgiving():
            connection = self._connection()
            _wait_up_to(connection, _WRITE_TIMEOUT if wait else _READ_TIMEOUT)
            try:
                with connection:
                    uses = [(now, key) for key in list(touched)]
                    connection.executemany("UPDATE entries SET used = ? WHERE key = ?", uses)
                    rows = [(_digest(key), value, now) for key, value in entries.items()]
                    connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
                self._shrink(connection)
            finally:
                _wait_up_to(connection, _READ_TIMEOUT)

    def _shrink(self, connection: sqlite3.Connection) -> None:
        oldest_tenth = (
            "SELECT rowid FROM entries ORDER BY used, rowid LIMIT (SELECT 1 + count(*) / 10 FROM entries)"
        )
        while self._path.stat().st_size > self._limit:
            with connection:
                if not connection.execute(f"DELETE FROM entries WHERE rowid IN ({oldest_tenth})").rowcount:
                    return

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            connection = sqlite3.connect(self._path, timeout=_READ_TIMEOUT)
            try:
                connection.executescript(_SCHEMA)
            except sqlite3.Error:
                connection.close()
                raise
            self._local.connection = connection
        return connection

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """Treats a cache that is busy, full or read-only as empty, and begins a damaged one again."""
        try:
            yield
        except (sqlite3.OperationalError, OSError):
            pass
        except sqlite3.DatabaseError:
            if connection := getattr(self._local, "connection", None):
                connection.close()  # Windows deletes no file that is open
            self._local = threading.local()
            with suppress(OSError):
                self._path.unlink()


@cache
def shared_cache() -> Cache:
    folder = os.environ.get("HYPREF_CACHE") or platformdirs.user_cache_dir("hypref", appauthor=False)
    limit = _DEFAULT_MEGABYTES << 20
    with suppress(ValueError, OverflowError):
        limit = int(float(os.environ.get("HYPREF_CACHE_MB", "")) * (1 << 20))
    return Cache(Path(folder).expanduser().absolute() / "cache-1.sqlite", limit)


def _wait_up_to(connection: sqlite3.Connection, seconds: float) -> None:
    connection.execute(f"PRAGMA busy_timeout = {round(1000 * seconds)}")


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode("utf-8", "surrogatepass")).digest()[:16]
