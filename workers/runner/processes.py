"""The roles that `arena serve`, `worker` and `beat` run: workers and the scheduler."""

import os
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from django.conf import settings
from django.db import connections
from django.db.models import Q

from tile_arena.arena.core import news
from tile_arena.arena.core.max_limits import max_limits
from tile_arena.arena.jobs.broker import SETS, TRIALS
from tile_arena.arena.jobs.database import with_statement_timeout
from tile_arena.arena.jobs.lifecycle import EVERY
from tile_arena.arena.matches.claiming import SHARE_IS_DONE
from tile_arena.arena.matches.models import LADDER, Priority
from tile_arena.arena.operations import scheduler
from tile_arena.workers.runner import supervisor
from tile_arena.workers.runner.claim_loop import ClaimLoop
from tile_arena.workers.runner.claims import Claimer
from tile_arena.workers.runner.lobby import LobbyWorker
from tile_arena.workers.runner.review_worker import ReviewWorker
from tile_arena.workers.runner.supervisor import Role
from tile_arena.workers.runner.table_worker import TableWorker
from tile_arena.workers.sandbox.host import matches_that_fit, usable_cores

_NOT_THE_LADDERS_OWN = ~Q(purpose=LADDER) | Q(priority=Priority.DEMO)
_POLL_SECONDS_WITH_REDIS = 5.0
"""An idle worker looks this often even if no message comes, so work goes on without Redis."""
_SETS_NICENESS = 5
"""Sets take every core that they are left, so they give way to whatever a person waits for."""


def default_workers() -> int:
    """One for each core that this process may use, if the host's memory holds that many."""
    return min(usable_cores(), matches_that_fit(max_limits()))


def worker_roles(count: int, sets: Q = EVERY, lobby: bool = True) -> dict[str, Role]:
    """So many workers, and with them one each for trials, live tables, reviews and remote bots."""
    prefix = f"{socket.gethostname()[:60]}/{secrets.token_hex(3)}"
    roles: dict[str, Role] = {
        f"worker {n}": partial(_work, f"{prefix}/{n}", False, sets) for n in range(1, count + 1)
    }
    if count:
        roles["trial worker"] = partial(_work, f"{prefix}/trials", True, sets)
        roles["table worker"] = partial(_poll, TableWorker, f"{prefix}/tables")
        roles["review worker"] = partial(_poll, ReviewWorker, f"{prefix}/reviews", _SETS_NICENESS)
    if count and lobby:
        roles["lobby"] = partial(_poll, LobbyWorker, f"{prefix}/lobby")
    return roles


def scheduler_roles() -> dict[str, Role]:
    return {"scheduler": _tick_for_ever}


def run(roles: Mapping[str, Role]) -> None:
    """Until SIGTERM or Ctrl-C."""
    connections.close_all()
    supervisor.supervise(roles)


@contextmanager
def local_workers(count: int, ladder: bool = True) -> Iterator[None]:
    """Workers and a scheduler for the length of the block. Enter it before starting any thread.

    Without `ladder`, the ladders schedule nothing, and only the demo's sets on them are played.
    """

    def work() -> None:
        # These poll, and so need no Redis even in an arena that has one.
        settings.REDIS_URL = ""
        workers = worker_roles(count, EVERY if ladder else _NOT_THE_LADDERS_OWN, lobby=False)
        supervisor.supervise({**workers, "scheduler": partial(_tick_for_ever, ladder)})

    connections.close_all()
    pid = supervisor.spawn(work)
    try:
        yield
    finally:
        supervisor.end([pid], supervisor.STOP_SECONDS + 5)


def _work(name: str, trials_only: bool, sets: Q) -> None:
    if not trials_only:
        os.nice(_SETS_NICENESS)
    with _serving(Claimer(name, trials_only=trials_only, sets=sets)) as claimer:
        if settings.REDIS_URL:
            from tile_arena.workers.runner import celery

            celery.start_consumer(name, [TRIALS] if trials_only else [TRIALS, SETS], claimer.wake)
            claimer.poll(_POLL_SECONDS_WITH_REDIS)
        else:
            claimer.poll()


def _poll(make: Callable[[str], ClaimLoop], name: str, niceness: int = 0) -> None:
    os.nice(niceness)
    with _serving(make(name)) as worker:
        worker.poll()


@contextmanager
def _serving(worker: ClaimLoop) -> Iterator[ClaimLoop]:
    signal.signal(signal.SIGTERM, lambda *_: worker.stop())
    with with_statement_timeout(settings.ARENA_LEASE_SECONDS), worker:
        yield worker


def _tick_for_ever(ladder: bool = True) -> None:
    """A tick may be cut short at any point, so SIGTERM may simply end it."""
    woken = threading.Event()
    with news.subscribe(SHARE_IS_DONE, woken.set):
        while True:
            woken.clear()
            scheduler.tick(ladder, in_loop=True)
            supervisor.touch_health_file(settings.ARENA_HOME / "scheduler.alive")
            woken.wait(settings.ARENA_TICK_SECONDS)
