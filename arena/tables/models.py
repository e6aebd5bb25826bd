"""A live table, its people and moves, and the job that runs its uploaded bots."""

from typing import NamedTuple

from django.conf import settings
from django.db import models
from django.utils import timezone

from tile_arena.arena.history.models import new_key
from tile_arena.arena.jobs.models import Job

NAME_LENGTH = 20
GUEST = "Guest"
"""Every person's name in the log, and so to bots."""


class Player(NamedTuple):
    """A person, unless it has a `level` or a `version`."""

    name: str
    character: str = ""
    level: str = ""
    """Of a house bot."""
    version: int | None = None
    """The id of an uploaded bot's version. With a `level` too, that house bot stands in for it."""
    number: int | None = None
    """That version's number."""

    @property
    def is_visitor(self) -> bool:
        return not self.level and self.version is None

    @property
    def needs_worker(self) -> bool:
        return not self.level and self.version is not None


class Pause(models.TextChoices):
    """What a table of several people waits for, besides moves."""

    NONE = ""
    CLAIMS = "claims"
    """The time to claim a tile, whether or not anybody can."""
    DEAL = "deal"
    """Everybody has yet to see the last hand's result, and the new deal."""


class LiveTable(models.Model):
    """An unrated match of one to four people, with bots in the other seats."""

    key = models.CharField(max_length=16, unique=True, default=new_key, help_text="In its address.")
    address = models.CharField(max_length=64, blank=True, help_text="A keyed hash, for limits.")
    game = models.CharField(max_length=20)
    game_version = models.PositiveIntegerField(help_text="Of the engine that opened it.")
    rules = models.JSONField()
    seed = models.CharField(max_length=32, help_text="Hexadecimal. Secret until the match ends.")
    seated = models.BooleanField(default=False, help_text="Whether the draw for seats is left out.")
    lineup = models.JSONField(help_text="Four players, in their order before the draw.")
    friends = models.BooleanField(default=False, help_text="Its address is an invitation.")
    started = models.BooleanField(default=True, help_text="Until then its lineup is all bots.")
    turn_seconds = models.PositiveSmallIntegerField(default=0, help_text="0 for no clock.")
    bank_seconds = models.PositiveSmallIntegerField(default=0, help_text="For each hand.")
    claim_seconds = models.FloatField(default=0)
    rematch = models.OneToOneField("self", models.SET_NULL, null=True, related_name="previous")

    revision = models.PositiveIntegerField(default=0, help_text="Of it and its people. Secret.")
    length = models.PositiveIntegerField(default=0, help_text="How many moves it has. Secret.")
    deals = models.PositiveIntegerField(default=0, help_text="How many its people have been shown.")
    pause = models.CharField(max_length=8, choices=Pause, default=Pause.NONE, blank=True)
    since = models.DateTimeField(default=timezone.now, help_text="When the present wait began.")
    awaits_bot = models.BooleanField(default=False, help_text="An uploaded bot is to move.")
    over = models.BooleanField(default=False)
    kept = models.BooleanField(default=False, help_text="Its match has gone into the records.")
    created_at = models.DateTimeField(auto_now_add=True)
    moved_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        db_table = "tables_table"

    def __str__(self) -> str:
        return f"table {self.pk}"

    @property
    def players(self) -> list[Player]:
        return [Player(**player) for player in self.lineup]

    @property
    def topic(self) -> str:
        """Of its news, which also comes for changes that only one seat may know of."""
        return f"table {self.key}"


class Person(models.Model):
    """Somebody's seat. It is the user's if it has one, and else the cookie's."""

    table = models.ForeignKey(LiveTable, models.CASCADE, related_name="people", db_index=False)
    place = models.PositiveSmallIntegerField(help_text="In the table's lineup.")
    visitor = models.CharField(max_length=64, db_index=True, help_text="A hash of their cookie.")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="table_seats"
    )
    name = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="Empty when alone.")

    turn = models.JSONField(default=dict, help_text="What they have done of their next move.")
    bank = models.FloatField(default=0, help_text="The seconds that are left for this hand.")
    holding = models.BooleanField(default=False, help_text="The table's pause goes on for them.")
    seen_at = models.DateTimeField(default=timezone.now, help_text="When they were last connected.")
    away = models.BooleanField(default=False, help_text="A bot plays until they are back.")
    left = models.BooleanField(default=False, help_text="A bot plays to the end.")
    phrase = models.CharField(max_length=16, blank=True, help_text="The last that they said.")
    said_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["table", "place"], name="place_at_table")]

    def __str__(self) -> str:
        return f"place {self.place} of table {self.table_id}"


class Move(models.Model):
    """One seat's answer. Those of seats that decide at once are played when all are there."""

    table = models.ForeignKey(LiveTable, models.CASCADE, related_name="moves", db_index=False)
    number = models.PositiveIntegerField(help_text="From 0.")
    seat = models.PositiveSmallIntegerField()
    answer = models.JSONField(help_text="As a bot would send it.")
    fault = models.BooleanField(default=False, help_text="It was played for a bot that failed to.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "number"], name="move_at_table")]

    def __str__(self) -> str:
        return f"move {self.number} of table {self.table_id}"


class SeatJob(Job):
    """Runs the uploaded bots of one table. It exists only while they are needed."""

    table = models.OneToOneField(LiveTable, models.CASCADE, related_name="job")
    seats = models.PositiveSmallIntegerField(help_text="How many bots it runs.")

    def __str__(self) -> str:
        return f"the seats of table {self.table_id}"
