"""The scheduler's periodic tasks. Ticks may run in several processes, or be interrupted."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection

from tile_arena.arena.bots.models import Trial
from tile_arena.arena.competitions.services import progress
from tile_arena.arena.core.locks import exclusive
from tile_arena.arena.core.logging import log_context
from tile_arena.arena.jobs import database, lifecycle, needs
from tile_arena.arena.jobs.broker import fill_queue
from tile_arena.arena.jobs.models import State, Worker, job_kinds
from tile_arena.arena.matches.challenges import cut_off_overdue_user_sets
from tile_arena.arena.matches.claiming import queues_with_work
from tile_arena.arena.matches.models import MatchSet, SchedulerHeartbeat
from tile_arena.arena.notices import delivery
from tile_arena.arena.notices.services import is_set_up
from tile_arena.arena.operations import housekeeping
from tile_arena.arena.ratings import services as ratings
from tile_arena.arena.tables import services as tables
from tile_arena.arena.tables.models import SeatJob

logger = logging.getLogger(__name__)

_STEP_LEASES = 10
"""A scheduler that is silent for so many leases in the middle of a step loses its locks."""

_CHORES = ("leases", "outdated", "challenges", "tables")
"""The steps that seldom find anything to do, and can wait for a few ticks."""


@dataclass
class _Memory:
    """What this process keeps about a database from tick to tick."""

    outage_at: float = -math.inf
    """When it last found that workers could not have renewed their leases."""
    heartbeat_due: float = 0.0
    """Not at each tick, so that a quiet one writes nothing."""
    chores_due: float = 0.0
    """Late enough for a worker to have tried its heartbeat again since the last look at leases."""
    leases_seen_at: datetime | None = None
    """The database's time at its last look at the leases."""


_memories: dict[object, _Memory] = {}


def _memory() -> _Memory:
    return _memories.setdefault(connection.settings_dict["NAME"], _Memory())


def tick(ladder: bool = True, *, notices: bool = True, in_loop: bool = False) -> None:
    """Runs each step that no other process is running. One that fails does not stop the rest.

    Sending `notices` starts threads, so a process that may yet fork goes without. `in_loop`
    leaves the chores out until they are due.
    """
    steps: dict[str, Callable[[], object]] = {
        "heartbeat": _renew_heartbeat,
        "leases": _release_expired_leases,
        "outdated": _update_queued_needs,
        "challenges": cut_off_overdue_user_sets,
        "tables": tables.clean_up,
        "competitions": progress.tick,
        "ratings": ratings.tick,
        "wake": _notify_workers,
        "notices": delivery.start_sending,
        "housekeeping": housekeeping.clean_up_if_due,
    }
    if time.monotonic() < _memory().heartbeat_due:
        del steps["heartbeat"]
    if in_loop and time.monotonic() < _memory().chores_due:
        steps = {name: step for name, step in steps.items() if name not in _CHORES}
    if not ladder:
        del steps["ratings"]
    if not (notices and is_set_up()):
        del steps["notices"]
    if not housekeeping.is_due():
        del steps["housekeeping"]
    with database.with_statement_timeout(_STEP_LEASES * settings.ARENA_LEASE_SECONDS):
        if not _database_answers():
            return
        for name, step in steps.items():
            with log_context(step=name):
                if not _run(name, step):
                    return
    if "leases" in steps:
        _memory().chores_due = time.monotonic() + min(5, settings.ARENA_LEASE_SECONDS / 6)


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Exception as error:
        if _failed("first", error):
            _memory().outage_at = time.monotonic()
            return False
    return True


def _run(name: str, step: Callable[[], object]) -> bool:
    """False if the database cannot be reached, for which each step would wait in its turn."""
    reached = False
    try:
        with exclusive(f"tick {name}") as alone:
            reached = True
            if alone:
                step()
    except Exception as error:
        outage = _failed(name, error)
        if not reached or (outage and name in ("heartbeat", "leases")):
            _memory().outage_at = time.monotonic()
    return reached


def _failed(step: str, error: Exception) -> bool:
    """Logs it, drops the connection, and says whether it was an outage."""
    outage = database.is_outage(error)
    logger.error("The scheduler's %s step failed: %s", step, error, exc_info=not outage)
    if not connection.in_atomic_block:
        connection.close()
    return outage


def _renew_heartbeat() -> None:
    SchedulerHeartbeat.renew()
    _memory().heartbeat_due = time.monotonic() + settings.ARENA_LEASE_SECONDS / 5


def _release_expired_leases() -> None:
    """Nobody can renew during an outage, so after one everybody gets one more lease.

    An outage may also pass unseen, as when the database stalls or this process is new. So only a
    lease that had run out at the look before is taken back: its worker has had time to renew since.
    """
    memory, (now, uptime) = _memory(), database.read_clock()
    before, memory.leases_seen_at = memory.leases_seen_at, now
    steady_for = min(time.monotonic() - memory.outage_at, uptime.total_seconds())
    if before and steady_for >= settings.ARENA_LEASE_SECONDS:
        for kind in job_kinds():
            lifecycle.release_expired(kind, before)


def _update_queued_needs() -> None:
    # After an upgrade no worker has the old engine, and nothing of these has been played yet.
    for kind in (Trial, MatchSet, SeatJob):
        queued = kind.objects.filter(state=State.QUEUED)
        for old in set(queued.values_list("needs", flat=True).distinct()):
            if (new := needs.with_current_engine(old)) != old:
                queued.filter(needs=old).update(needs=new)


def _notify_workers() -> None:
    # One message for every worker, since the first to answer may lack the runtime that is needed.
    for queue in queues_with_work():
        fill_queue(queue, max(1, Worker.objects.alive().count()))
