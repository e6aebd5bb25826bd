"""The worker that plays trials and sets, with Celery or without."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Self

from django.conf import settings
from django.db import Error
from django.db.models import Q
from django.db.models.functions import Now

from tile_arena.arena.bots.models import Status, Trial
from tile_arena.arena.bots.trials import accept_verdict
from tile_arena.arena.core import disk
from tile_arena.arena.core.contract import Limits
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.jobs.broker import SETS, TRIALS
from tile_arena.arena.jobs.models import Job, Worker
from tile_arena.arena.matches import claiming
from tile_arena.arena.matches.files import require_own_store
from tile_arena.arena.matches.models import SEASON, MatchSet
from tile_arena.arena.matches.results import accept_result
from tile_arena.engine.game import SEATS
from tile_arena.workers.runner import cache
from tile_arena.workers.runner.claim_loop import ClaimLoop
from tile_arena.workers.runner.play_job import play_matches, play_trial
from tile_arena.workers.runner.supervisor import touch_health_file

logger = logging.getLogger(__name__)

_FIRST_SET_SECONDS = 30
"""After so long, the trial worker gives a first set up for another upload that is waiting."""
_WALL_FACTOR = 20
"""A match that takes this many times its bots' whole CPU budgets means that the worker hangs."""


class Claimer(ClaimLoop):
    """Plays one trial or set at a time, and keeps its `Worker` row up to date."""

    def __init__(self, name: str, *, trials_only: bool = False, sets: Q = lifecycle.EVERY) -> None:
        super().__init__(name, [Trial, MatchSet])
        self.trials_only = trials_only
        self._sets = sets & claiming.FIRST_SETS if trials_only else sets
        self._room = disk.FreeSpace.ENOUGH
        self._hung_at = self._began = self._ended = 0.0
        self._season_share = ""

    @property
    def sets(self) -> Q:
        """Those that it may claim, with the disk space that it last saw."""
        short = {disk.FreeSpace.LOW: Q(purpose=SEASON), disk.FreeSpace.FULL: Q(pk__in=[])}
        return self._sets & short.get(self._room, lifecycle.EVERY)

    def __enter__(self) -> Self:
        cache.trim()
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        with suppress(Error):
            Worker.objects.filter(name=self.name).delete()

    def work_once(self) -> bool:
        if not disk.home_has_space(disk.FreeSpace.ENOUGH):
            cache.trim()
        self._room = disk.free_space()
        job = self._claim_next()
        if job is None:
            return False
        interrupt = threading.Event()

        def play() -> Callable[[], bool]:
            self._persist(require_own_store)
            accept = self._play(job, interrupt)
            self._persist(require_own_store)
            return accept

        self._note_progress(job)
        self._run_job(job, interrupt, play)
        self._ended = time.monotonic()
        if isinstance(job, MatchSet):
            self._season_share = job.share if job.purpose == SEASON else ""
            claiming.charge_held_time(job, self._ended - self._began)
            if self._season_share:
                claiming.wake_scheduler_if_last(job)
        elif not self.trials_only and job.version.status == Status.ACTIVE:
            # The next tick queues its first set, which would wait behind any set taken now.
            self._rest(2 * settings.ARENA_TICK_SECONDS)
        return True

    def _claim_next(self) -> Trial | MatchSet | None:
        waiting, self._began = claiming.queues_with_work(), time.monotonic()
        if TRIALS in waiting and (trial := claiming.claim_trial(self.name, self._abilities)):
            self._season_share = ""
            return trial
        if SETS not in waiting:
            return None
        # A season's next round opens a tick or two after its last set, and keeps its turn so long.
        if self._began > self._ended + 2 * settings.ARENA_TICK_SECONDS + 3:
            self._season_share = ""
        match_set = claiming.claim_set(self.name, self._abilities, self.sets, self._season_share)
        if match_set and self._season_share and match_set.share == self._season_share:
            self._began = self._ended  # the season pays for the wait
        return match_set

    def _play(self, job: Trial | MatchSet, interrupt: threading.Event) -> Callable[[], bool]:
        """Returns the call that records the result."""
        if isinstance(job, Trial):
            return partial(accept_verdict, job, play_trial(job, interrupt))
        results = []
        for result in play_matches(job, interrupt):
            results.append(result)
            self._note_progress(job)
        return partial(accept_result, job, results)

    def _note_progress(self, job: Trial | MatchSet) -> None:
        limits = Limits(**job.limits) if isinstance(job, MatchSet) else Limits()
        budget = limits.match_seconds + limits.start_seconds * (limits.restarts + 1)
        self._hung_at = time.monotonic() + max(3600, _WALL_FACTOR * SEATS * budget)

    def _check_claim(self, job: Job, interrupt: threading.Event) -> None:
        if time.monotonic() > self._hung_at:
            logger.error("%s hangs in %s, and exits so as to be replaced", self.name, job)
            os._exit(1)
        super()._check_claim(job, interrupt)
        if not interrupt.is_set() and isinstance(job, MatchSet) and self._must_give_way(job):
            logger.info("%s hands back %s, which keeps shorter work waiting", self.name, job)
            interrupt.set()

    def _must_give_way(self, match_set: MatchSet) -> bool:
        held = time.monotonic() - self._began
        if held > match_set.expected_seconds:
            claiming.charge_held_time(match_set, held)
        if self.trials_only:
            return held > _FIRST_SET_SECONDS and claiming.short_job_is_waiting(
                self._abilities, self.sets
            )
        return claiming.must_yield_worker(match_set, self._abilities, self.sets)

    def _announce(self) -> None:
        fields = {
            "seen_at": Now(),
            "trials_only": self.trials_only,
            "abilities": sorted(self._abilities),
            "runtimes": [asdict(runtime) for runtime in self._runtimes],
            "sandbox_problem": self._sandbox_problem,
            "low_on_disk": self._room < disk.FreeSpace.ENOUGH,
        }
        if not Worker.objects.filter(name=self.name).update(**fields):
            Worker.objects.create(name=self.name, **fields)
        touch_health_file(settings.ARENA_HOME / "worker.alive")
