"""The table worker, which seats uploaded bots at live tables. It takes no other kind of job.

It runs ARENA_TABLE_SEATS bots at most, as far as memory allows, with a thread for each table. News
wakes it for a job, and wakes each thread for its table's moves.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from django.conf import settings
from django.db import Error, connection
from django.db.models import Q

from tile_arena.arena.core import news
from tile_arena.arena.core.contract import Failure, Limits
from tile_arena.arena.core.errors import Refused
from tile_arena.arena.jobs import lifecycle, needs
from tile_arena.arena.jobs.database import is_outage, with_statement_timeout
from tile_arena.arena.tables import seat_jobs, services
from tile_arena.arena.tables.models import SeatJob
from tile_arena.workers.live.uploaded_bots import UploadedBots
from tile_arena.workers.runner import cache
from tile_arena.workers.runner.claim_loop import ClaimLoop
from tile_arena.workers.runner.memory import Reservation, longest_wait

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 5.0
"""News of a table wakes it sooner."""
_TURN_SECONDS = 15.0
"""When any job waits for room, a table that has had its bots this long makes way for it."""
_PATIENCE_SECONDS = 2.0
"""In which a worker that has room would have taken a waiting table."""


class _Held(NamedTuple):
    seats: int
    table: UploadedBots
    thread: threading.Thread


class TableWorker(ClaimLoop):
    def __init__(self, name: str) -> None:
        super().__init__(name, [SeatJob])
        self._held: list[_Held] = []
        self._waiting: tuple[int | None, float] = (None, 0.0)
        self._memory = Reservation(0)
        """For the next table to be taken."""

    def __exit__(self, *_: object) -> None:
        self.hand_back_tables()
        super().__exit__()

    def poll(self, seconds: float = _LOOK_SECONDS) -> None:
        with news.subscribe(seat_jobs.TOPIC, self._woken.set):
            super().poll(seconds)

    def hand_back_tables(self) -> None:
        self._memory.release()
        for held in self._held:
            held.table.stop.set()
        for held in self._held:
            held.thread.join()

    def work_once(self) -> bool:
        """Takes the waiting jobs that it has room for, in order, and waits for none of them."""
        self._held = [held for held in self._held if held.thread.is_alive()]
        try:
            self._take_waiting()
        except Error:
            self._memory.release()
            raise
        resting = any(held.table.asked_to_rest for held in self._held)
        if self._held and not resting and longest_wait() > _PATIENCE_SECONDS:
            self._rest_a_table()
        return False

    def _take_waiting(self) -> None:
        queued = lifecycle.claimable(SeatJob).order_by("priority", "id")
        waiting = [job for job in queued if not needs.missing(job.needs, self._abilities)]
        self._look_again_soon = bool(waiting or self._held)
        for job in waiting:
            if job.seats > self._room(self._held):
                self._make_room_for(job)
                break
            if (bots_mb := job.seats * Limits().memory_mb) != self._memory.bots_mb:
                self._memory.release()
                self._memory = Reservation(bots_mb)
            if not self._memory.try_acquire():
                return
            if claimed := lifecycle.claim(SeatJob, self.name, self._abilities, Q(pk=job.pk)):
                table, memory = UploadedBots(job.table_id), self._memory
                self._memory = Reservation(0)
                thread = threading.Thread(target=self._serve_table, args=(claimed, table, memory))
                self._held.append(_Held(claimed.seats, table, thread))
                thread.start()
        self._memory.release()

    def _room(self, staying: list[_Held]) -> int:
        return settings.ARENA_TABLE_SEATS - sum(held.seats for held in staying)

    def _make_room_for(self, job: SeatJob) -> None:
        now = time.monotonic()
        if self._waiting[0] != job.pk:
            self._waiting = job.pk, now
        staying = [held for held in self._held if not held.table.asked_to_rest]
        if now >= self._waiting[1] + _PATIENCE_SECONDS and job.seats > self._room(staying):
            self._rest_a_table()

    def _rest_a_table(self) -> None:
        """The one that has been still for longest, of those that have had their turn."""
        staying = [held.table for held in self._held if not held.table.asked_to_rest]
        if served := [t for t in staying if time.monotonic() >= t.began + _TURN_SECONDS]:
            min(served, key=lambda table: table.moved).asked_to_rest = True

    def _serve_table(self, job: SeatJob, table: UploadedBots, memory: Reservation) -> None:
        def play() -> Callable[[], bool]:
            playable = partial(cache.playable, stop=table.stop, before_build=memory.release)
            with suppress(Refused):  # the table has been closed, or cannot be replayed
                table.play(playable, partial(memory.held, table.stop))
            return partial(seat_jobs.release, job)

        try:
            with with_statement_timeout(settings.ARENA_LEASE_SECONDS):
                self._run_job(job, table.stop, play, partial(self._on_failure, job, table))
        except Error as error:
            # The lease runs out, and the job is queued again.
            logger.warning("%s lost %s: %s", self.name, job, error)
        finally:
            memory.release()
            connection.close()

    def _on_failure(self, job: SeatJob, table: UploadedBots, error: Exception) -> None:
        if table.stop.is_set() or is_outage(error):
            self._persist(partial(lifecycle.hand_back, job))
            return
        # Somebody is waiting, so there is no time for retries.
        trace = not isinstance(error, Failure)
        logger.error("%s could not play %s: %s", self.name, job, error, exc_info=trace)
        services.replace_with_house_bots(job.table_id, [table.starting] if table.starting else None)
