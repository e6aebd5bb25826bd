"""The claim loop of every worker: polling, leases, database outages and hand-back on a stop."""

import _thread
import errno
import logging
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from django.conf import settings
from django.db import Error, connection

from tile_arena.arena.core.contract import Failure, RuntimeInfo, Stopped
from tile_arena.arena.core.logging import log_context
from tile_arena.arena.jobs import lifecycle, needs
from tile_arena.arena.jobs.database import is_outage, release_connection, with_statement_timeout
from tile_arena.arena.jobs.models import Job
from tile_arena.workers.sandbox.host import require_sandbox
from tile_arena.workers.sandbox.runtimes import describe_runtimes, runtime_names

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.2
_BUSY_POLL_SECONDS = 0.5
_BEAT_SECONDS = 7.5
_HOST_TROUBLE = (
    *(errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO),
    # A mounted store whose server is away
    *(errno.ESTALE, errno.ETIMEDOUT, errno.ENOTCONN, errno.EHOSTDOWN, errno.EHOSTUNREACH),
)


class ClaimLoop(ABC):
    """Claims jobs of the given kinds. While it is open, a thread renews their leases.

    Neither thread keeps a connection to the database while it waits.
    """

    def __init__(self, name: str, kinds: Sequence[type[Job]]) -> None:
        self.name = name
        self.stopping = False
        self._kinds = kinds
        self._claims: dict[threading.Event, Job] = {}
        """The jobs in hand, each by the event that interrupts it."""
        self._look_again_soon = False
        """For `work_once` to set while it waits for something of which no news will come."""
        self._abilities: set[str] = set()
        self._runtimes: list[RuntimeInfo] = []
        self._sandbox_problem = ""
        self._drained, self._woken = threading.Event(), threading.Event()
        self._closed = threading.Event()
        self._heartbeat = threading.Thread(target=self._beat_until_closed, daemon=True)

    @abstractmethod
    def work_once(self) -> bool:
        """Claims what it can, and gives it to `_run_job`. True if it should look again at once."""

    def __enter__(self) -> Self:
        self._look_at_host()
        self._persist(self._announce)
        # A name is used again only by the process that replaces a dead one.
        for kind in self._kinds:
            self._persist(
                partial(lifecycle.release_worker_jobs, kind, self.name, f"{self.name} died")
            )
        self._heartbeat.start()
        logger.info("%s is process %d", self.name, os.getpid())
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._heartbeat.join(5)

    def stop(self) -> None:
        """Has the jobs in hand given back, and no other taken. Safe in a signal handler."""
        self.stopping = True
        # Setting an event takes a lock that the interrupted code may be holding.
        for event in (self._woken, *self._claims):
            _thread.start_new_thread(event.set, ())

    def poll(self, seconds: float = _POLL_SECONDS) -> None:
        """Looks for work every `seconds`, and whenever it is woken, until it is stopped."""
        while not self.stopping:
            self._woken.clear()
            self.drain()
            release_connection()
            self._drained.set()
            self._woken.wait(_BUSY_POLL_SECONDS if self._look_again_soon else seconds)

    def wake(self) -> None:
        """Has `poll` look at once, and waits until it runs out of work, so that the caller leaves
        further messages to workers that are free.
        """
        self._drained.clear()
        self._woken.set()
        self._drained.wait()

    def drain(self) -> None:
        """Claims jobs until there is none for this worker."""
        after_outage = False
        while not self.stopping:
            try:
                # A claim may have been made whose answer was lost.
                if after_outage and not self._claims:
                    for kind in self._kinds:
                        lifecycle.hand_back_all(kind, self.name)
                after_outage = False
                if not self.work_once():
                    return
            except Error as error:
                if not is_outage(error):
                    raise
                logger.warning("%s cannot use the database: %s", self.name, error)
                connection.close()
                after_outage = True
                self._rest(1)

    def _run_job(
        self,
        job: Job,
        interrupt: threading.Event,
        play: Callable[[], Callable[[], bool]],
        on_failure: Callable[[Exception], None] | None = None,
    ) -> None:
        """Holds the lease during `play`, which returns the call that records the result."""
        self._claims[interrupt] = job
        with log_context(job=job.pk, kind=job._meta.verbose_name, worker=self.name):
            try:
                self._check_running()
                record = play()
                # The signal may have reached the bots too, and that must not become their fault.
                self._check_running()
                held = self._persist(record)
            except Exception as error:
                if is_outage(error):
                    connection.close()
                if isinstance(error, Stopped) or self.stopping:
                    self._persist(partial(lifecycle.hand_back, job))
                elif on_failure:
                    on_failure(error)
                else:
                    self._try_again_later(job, error)
            else:
                logger.info("%s %s %s", self.name, "finished" if held else "no longer held", job)
            finally:
                del self._claims[interrupt]

    def _try_again_later(self, job: Job, error: Exception) -> None:
        if _is_host_trouble(error):
            logger.error("%s hands back %s and will try again: %s", self.name, job, error)
            self._persist(partial(lifecycle.hand_back, job))
            self._rest(settings.ARENA_LEASE_SECONDS / 3)
            return
        if not isinstance(error, Failure):
            logger.exception("%s could not play %s", self.name, job)
        self._persist(partial(lifecycle.fail, job, f"{type(error).__name__}: {error}"))

    def _persist(self, write: Callable[[], object]) -> object:
        """Waits out a database that is restarting. Each write is fenced, so repeats are safe."""
        deadline = time.monotonic() + 10 * settings.ARENA_LEASE_SECONDS
        while True:
            last_try = self.stopping or time.monotonic() > deadline
            try:
                return write()
            except Error as error:
                connection.close()
                if last_try or not is_outage(error):
                    raise
                self._rest(1)

    def _check_running(self) -> None:
        if self.stopping:
            raise Stopped

    def _rest(self, seconds: float) -> None:
        release_connection()
        end = time.monotonic() + seconds
        while not self.stopping and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, _POLL_SECONDS))

    def _beat_until_closed(self) -> None:
        with with_statement_timeout(settings.ARENA_LEASE_SECONDS):
            pause = usual = min(_BEAT_SECONDS, settings.ARENA_LEASE_SECONDS / 4)
            while not self._closed.wait(pause):
                try:
                    for interrupt, job in self._claims.copy().items():
                        self._check_claim(job, interrupt)
                    self._look_at_host()
                    self._announce()
                    release_connection()
                    pause = usual
                except Exception as error:
                    logger.warning("%s missed a heartbeat: %s", self.name, error)
                    connection.close()
                    pause = usual / 3
            connection.close()

    def _check_claim(self, job: Job, interrupt: threading.Event) -> None:
        if not lifecycle.renew(job):
            interrupt.set()

    def _announce(self) -> None:  # noqa: B027
        """Tells the arena of this worker, at its start and on each heartbeat."""

    def _look_at_host(self) -> None:
        """Notices a runtime or a sandbox that the operator adds while the worker runs."""
        if runtime_names() == [runtime.name for runtime in self._runtimes]:
            return
        try:
            require_sandbox()
            self._sandbox_problem, self._runtimes = "", describe_runtimes()
        except Failure as error:
            self._sandbox_problem, self._runtimes = str(error), []
        names = [runtime.name for runtime in self._runtimes]
        self._abilities = needs.abilities(not self._sandbox_problem, names)


def _is_host_trouble(error: BaseException | None) -> bool:
    """Whether any job would have failed here just now, so that this one is not to be blamed."""
    while error is not None:
        if is_outage(error) or (isinstance(error, OSError) and error.errno in _HOST_TROUBLE):
            return True
        error = error.__cause__ or error.__context__
    return False
