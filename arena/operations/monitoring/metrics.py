"""Prometheus metrics. Only an arena with ARENA_METRICS_TOKEN imports this.

The state of play is read from the database at each scrape, so workers need no port. Requests are
counted in files under PROMETHEUS_MULTIPROC_DIR, so any web process answers for all of its host's.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import Error
from django.db.models import Count, Max, Min, Q, Sum
from django.db.models.functions import Now
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from tile_arena.arena.core.disk import disks
from tile_arena.arena.jobs.models import UNFINISHED, State, Worker, job_kinds
from tile_arena.arena.matches.models import Match, Seat
from tile_arena.arena.operations.monitoring.readiness import service_status
from tile_arena.arena.ratings.models import Ladder
from tile_arena.engine.games import FOLDERS

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
RECENT = timedelta(minutes=5)

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_own = CollectorRegistry()
_requests = Counter(
    "arena_http_requests", "Requests answered.", ["view", "method", "status"], registry=_own
)
_seconds = Histogram(
    "arena_http_request_seconds",
    "Time until a request's answer began.",
    ["view"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=_own,
)


def count_request(view: str, method: str | None, status: int, seconds: float) -> None:
    """No label holds a caller's own text, so their number is bounded."""
    with suppress(OSError):  # a full disk must not cost the answer
        # The counts are in mapped files, where a write with no room kills the process.
        folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
        if folder and shutil.disk_usage(folder).free < 1 << 20:
            return
        _requests.labels(view, method if method in _METHODS else "other", status).inc()
        _seconds.labels(view).observe(seconds)


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_ArenaCollector())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_own)
    return generate_latest(registry)


class _ArenaCollector(Collector):
    """Each query reads only unfinished or recent rows, through an index."""

    def collect(self) -> Iterator[Metric]:
        up = service_status()
        yield _gauge("up", "Whether a service answers.", "service", up)
        yield from _disks()
        if up["database"]:
            with suppress(Error):
                yield from [*_jobs(), *_workers(), *_results()]


def _gauge(name: str, help: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"arena_{name}", help, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _disks() -> Iterator[Metric]:
    found = disks()
    yield _gauge("disk_free_bytes", "On this host.", "holds", {d.holds: d.free for d in found})
    help = "With less free, the ladders pause."
    yield _gauge("disk_reserve_bytes", help, "holds", {d.holds: d.reserve for d in found})


def _jobs() -> Iterator[Metric]:
    jobs = GaugeMetricFamily("arena_jobs", "Unfinished jobs.", labels=["kind", "state"])
    failures, lapsed, oldest = {}, {}, {}
    for model in job_kinds():
        kind = str(model._meta.verbose_name)
        found = model._default_manager.filter(state__in=UNFINISHED).aggregate(
            **{state.value: Count("pk", filter=Q(state=state)) for state in UNFINISHED},
            failed=Sum("failures", default=0),
            lapsed=Count("pk", filter=Q(state=State.RUNNING, lease_until__lt=Now())),
            oldest=Min("created_at", filter=Q(state=State.QUEUED, held=False)),
            now=Max(Now()),
        )
        for state in UNFINISHED:
            jobs.add_metric([kind, state.value], found[state.value])
        failures[kind], lapsed[kind] = found["failed"], found["lapsed"]
        oldest[kind] = _age(found["oldest"], found["now"])
    yield jobs
    yield _gauge("job_failures", "Failed attempts of unfinished jobs.", "kind", failures)
    yield _gauge("lapsed_leases", "Jobs that the scheduler has yet to take back.", "kind", lapsed)
    yield _gauge("oldest_queued_seconds", "The age of the oldest waiting job.", "kind", oldest)


def _workers() -> Iterator[Metric]:
    alive = Worker.objects.alive().aggregate(
        sets=Count("pk", filter=Q(trials_only=False)),
        trials=Count("pk", filter=Q(trials_only=True)),
        bare=Count("pk", filter=~Q(sandbox_problem="")),
        low=Count("pk", filter=Q(low_on_disk=True)),
    )
    bare, low = alive.pop("bare"), alive.pop("low")
    yield _gauge("workers", "Live workers.", "takes", alive)
    yield GaugeMetricFamily("arena_workers_without_sandbox", "They play house bots only.", bare)
    yield GaugeMetricFamily("arena_workers_low_on_disk", "They play no ladder sets.", low)


def _results() -> Iterator[Metric]:
    none = dict.fromkeys(FOLDERS, 0.0)
    recent = Match.objects.filter(finished_at__gte=Now() - RECENT)
    # Not grouped by game, for which SQLite would read every match in that order.
    played = recent.aggregate(**{game: Count("pk", filter=Q(game=game)) for game in FOLDERS})
    yield _gauge("recent_matches", "Finished in the last five minutes.", "game", played)
    seats = Seat.objects.filter(faults__gt=0, match__in=recent).order_by()
    faults = dict(seats.values_list("match__game").annotate(Sum("faults")))
    yield _gauge("recent_faults", "Bots' faults in those matches.", "game", none | faults)
    stale = Ladder.objects.filter(current=True, stale=True).annotate(now=Now())
    ages = {game: _age(at, now) for game, at, now in stale.values_list("game", "fitted_at", "now")}
    help = "The age of standings that lack a counted result."
    yield _gauge("stale_standings_seconds", help, "game", none | ages)


def _age(then: datetime | None, now: datetime) -> float:
    return max(0.0, (now - then).total_seconds()) if then else 0.0
