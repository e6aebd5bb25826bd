"""A job's life: queued, running under a lease and a fencing token, then done exactly once.

Every time here is the database's, so the clocks of hosts need not agree.
"""

import logging
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now

from tile_arena.arena.core.logging import log_context
from tile_arena.arena.jobs.database import storable
from tile_arena.arena.jobs.models import UNFINISHED, Job, State
from tile_arena.arena.jobs.needs import missing

logger = logging.getLogger(__name__)

J = TypeVar("J", bound=Job)

EVERY = Q()


def claimable(kind: type[J]) -> QuerySet[J]:
    due = Q(retry_at=None) | Q(retry_at__lte=Now())
    return kind._default_manager.filter(due, state=State.QUEUED, held=False)


def claim(kind: type[J], worker: str, abilities: Collection[str], only: Q = EVERY) -> J | None:
    """Takes the first job whose needs are all among `abilities`."""
    jobs = claimable(kind).filter(only).order_by("priority", "id")
    # Looking before locking keeps an idle worker from taking SQLite's one write lock.
    while (needs := jobs.values_list("needs", flat=True).first()) is not None:
        if not missing(needs, abilities):
            with transaction.atomic():
                job = jobs.filter(needs=needs).select_for_update(skip_locked=True).first()
                if job is not None:
                    job.state, job.token, job.worker = State.RUNNING, job.token + 1, worker
                    kind._default_manager.filter(pk=job.pk).update(
                        state=job.state,
                        token=job.token,
                        worker=worker,
                        started_at=Now(),
                        lease_until=_after(settings.ARENA_LEASE_SECONDS),
                    )
                    return job
        jobs = jobs.exclude(needs=needs)
    return None


def renew(job: Job) -> bool:
    """False once the job has been cancelled or given to another worker."""
    return bool(_ours(job).update(lease_until=_after(settings.ARENA_LEASE_SECONDS)))


def finish(job: Job, **fields: Any) -> bool:
    """True for one caller ever. Call it first in the transaction that writes the result."""
    return bool(_ours(job).update(state=State.DONE, lease_until=None, finished_at=Now(), **fields))


def hand_back(job: Job) -> None:
    """Returns a job unfinished, and holds nothing against it."""
    _ours(job).update(state=State.QUEUED, lease_until=None)


def hand_back_all(kind: type[Job], worker: str) -> None:
    """For a worker that has no job in hand, but may have made a claim whose answer was lost."""
    held = kind._default_manager.filter(state=State.RUNNING, worker=worker)
    held.update(state=State.QUEUED, lease_until=None)


def fail(job: Job, cause: str) -> None:
    """Queues the job again after a pause that grows, or parks it after too many failures."""
    _fail(_ours(job), job, cause, pause=settings.ARENA_LEASE_SECONDS / 15 * 4**job.failures)


def release_expired(kind: type[Job], before: datetime) -> int:
    """Takes back the jobs whose leases ran out before that time, and have not been renewed."""
    expired = kind._default_manager.filter(state=State.RUNNING, lease_until__lt=before)
    if not expired.exists():
        return 0
    # A worker that froze in its commit still holds its row, and must not hold up the others.
    with transaction.atomic():
        jobs = list(expired.select_for_update(skip_locked=True, no_key=True))
        return sum(_fail(_ours(job), job, f"{job.worker} went silent", pause=0) for job in jobs)


def release_worker_jobs(kind: type[Job], worker: str, cause: str) -> None:
    """Takes back the jobs of a worker known to be dead, without waiting for their leases."""
    for job in kind._default_manager.filter(state=State.RUNNING, worker=worker):
        _fail(_ours(job), job, cause, pause=0)


def cancel(jobs: QuerySet[J]) -> int:
    """Ends those that are unfinished. A worker that is playing one stops at its next renewal."""
    unfinished = jobs.filter(state__in=UNFINISHED)
    return unfinished.update(state=State.CANCELLED, lease_until=None, finished_at=Now())


def hold(jobs: QuerySet[J], held: bool = True) -> int:
    """Keeps workers from claiming these, or lets them again. One that is running plays on."""
    return jobs.filter(state__in=UNFINISHED).update(held=held)


def raise_priority(jobs: QuerySet[J], priority: int) -> int:
    return jobs.filter(priority__gt=priority).update(priority=priority)


def retry(jobs: QuerySet[J]) -> int:
    """Queues the parked ones afresh."""
    return jobs.filter(state=State.PARKED).update(state=State.QUEUED, failures=0, retry_at=None)


def _ours(job: J) -> QuerySet[J]:
    return type(job)._default_manager.filter(pk=job.pk, token=job.token, state=State.RUNNING)


def _after(seconds: float) -> Any:
    return Now() + timedelta(seconds=seconds)


def _fail(row: QuerySet[Job], job: Job, cause: str, pause: float) -> int:
    state = State.PARKED if job.failures + 1 >= settings.ARENA_MAX_ATTEMPTS else State.QUEUED
    cause = storable(cause[-2000:])
    changed = row.update(
        state=state,
        failures=F("failures") + 1,
        last_failure=cause,
        lease_until=None,
        retry_at=_after(min(pause, 600)) if pause else None,
    )
    if changed:
        with log_context(job=job.pk, kind=job._meta.verbose_name):
            logger.warning("%s failed and is %s: %s", job, state, cause)
    return changed
