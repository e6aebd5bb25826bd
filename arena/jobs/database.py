"""Database helpers: outages, timeouts, giving up a connection, and text that is safe to store."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import InterfaceError, InternalError, OperationalError, connection

_LEAST_SECONDS, _MOST_SECONDS = 5, 24 * 3600
_READ_ONLY, _IDLE_TOO_LONG, _OPEN_TOO_LONG = "25006", "25P03", "25P04"
_OVER_A_LIMIT = "54"


def is_outage(error: BaseException) -> bool:
    """Whether the same call may well succeed later, on a new connection."""
    state = getattr(error.__cause__, "sqlstate", None) or ""
    if isinstance(error, InternalError):
        # psycopg files a server that has become a standby, and a session that it ended, here.
        # It gives no state if PgBouncer adds an error of its own to the server's.
        return state in (_READ_ONLY, _IDLE_TOO_LONG, _OPEN_TOO_LONG, "")
    away = isinstance(error, OperationalError | InterfaceError)
    return away and not state.startswith(_OVER_A_LIMIT)


def storable(text: str) -> str:
    """PostgreSQL takes neither NUL nor half of a surrogate pair, and a bot may print both."""
    return text.replace("\0", "").encode(errors="replace").decode()


def release_connection() -> None:
    """Call it before a long wait or computation. This thread's next query connects again.

    PostgreSQL allows few connections, and an arena may have thousands of workers.
    """
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


@contextmanager
def with_statement_timeout(seconds: float) -> Iterator[None]:
    """Within it, PostgreSQL cancels a statement of this thread's that takes so long, and takes its
    locks away if it is that long silent in a transaction or under `exclusive`.

    Keepalives cannot find a process that is paused, since its kernel still answers them.
    """
    database: Any = connection
    before = getattr(database, "timeout_ms", 0)
    database.timeout_ms = round(1000 * min(max(seconds, _LEAST_SECONDS), _MOST_SECONDS))
    try:
        yield
    finally:
        database.timeout_ms = before


def read_clock() -> tuple[datetime, timedelta]:
    """The database's time, and for how long it has been up. SQLite is always up.

    It asks on a new connection, so it fails whenever a worker could not renew a lease for want of
    one. This thread's own stays open, or the new one could take its place on a full server.
    """
    if connection.vendor != "postgresql":
        return datetime.now(UTC), timedelta.max
    with closing(connection.copy()) as new, new.cursor() as cursor:
        cursor.execute("SELECT now(), now() - pg_postmaster_start_time()")
        now, uptime = cursor.fetchone()
    return now, uptime
