"""The base model of every job, and the workers that claim jobs."""

from datetime import timedelta
from functools import cached_property

from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models.functions import Now


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    PARKED = "parked"
    """It failed too often, and waits for somebody to retry or cancel it."""
    CANCELLED = "cancelled"


PENDING = (State.QUEUED, State.RUNNING)
UNFINISHED = (*PENDING, State.PARKED)


class Job(models.Model):
    """Only `arena.jobs.lifecycle` changes these fields."""

    id = models.BigAutoField(primary_key=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    priority = models.SmallIntegerField(default=0, help_text="Lower goes first; then older.")
    needs = models.TextField(blank=True, help_text="What a worker must have, parted by spaces.")
    held = models.BooleanField(default=False, help_text="No worker claims it while this is set.")
    token = models.PositiveIntegerField(default=0, help_text="Goes up with each claim.")
    lease_until = models.DateTimeField(null=True, blank=True)
    retry_at = models.DateTimeField(null=True, blank=True)
    worker = models.CharField(max_length=120, blank=True)
    failures = models.PositiveSmallIntegerField(default=0)
    last_failure = models.TextField(blank=True, help_text="For staff: it may name paths.")
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["state", "priority", "id"], name="%(class)s_queue")]

    @cached_property
    def stored(self) -> dict[int, dict[str, str]]:
        """The files that this process has stored for the job; see `outputs`."""
        return {}


def job_kinds() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gte=Now() - timedelta(seconds=settings.ARENA_LEASE_SECONDS))

    def playing_sets(self) -> "WorkerQuerySet":
        """Its count is how many sets the arena can play at once."""
        return self.alive().filter(trials_only=False)


class Worker(models.Model):
    """A process that plays one job at a time, as it last described itself."""

    name = models.CharField(max_length=120, unique=True)
    trials_only = models.BooleanField(default=False)
    abilities = models.JSONField(default=list, help_text="See `arena.jobs.needs`.")
    runtimes = models.JSONField(default=list, help_text="Each one's name, version and packages.")
    sandbox_problem = models.TextField(blank=True, help_text="Why it has none, and the cure.")
    low_on_disk = models.BooleanField(default=False, db_default=False)
    started_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    class Meta:
        app_label = "matches"  # which holds its table and migrations: `jobs` is not a Django app

    def __str__(self) -> str:
        return self.name


class LobbyQuerySet(models.QuerySet["Lobby"]):
    def alive(self) -> "LobbyQuerySet":
        return self.filter(alive_until__gt=Now())


class Lobby(models.Model):
    """The one row that says which worker holds the remote bots; see `arena.jobs.lobby`."""

    name = models.CharField(max_length=120)
    host = models.CharField(max_length=255)
    port = models.PositiveIntegerField(default=0)
    key = models.CharField(max_length=64, help_text="A link must show it. Each lobby has its own.")
    abilities = models.JSONField(default=list, help_text="See `arena.jobs.needs`.")
    alive_until = models.DateTimeField()

    objects = LobbyQuerySet.as_manager()

    class Meta:
        app_label = "matches"

    def __str__(self) -> str:
        return self.name
