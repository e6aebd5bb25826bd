"""A finished match of a live table, its seats, and the jobs that work on logs for people."""

import secrets
from dataclasses import dataclass

from django.db import models
from django.db.models import Q

from tile_arena.arena.accounts.models import User
from tile_arena.arena.core.fields import MessageField
from tile_arena.arena.jobs.models import Job


@dataclass(frozen=True)
class Holder:
    """Whoever holds a seat at a table, a match or a review: an account, or else a browser."""

    user: int | None
    visitor: str
    """A hash of the browser's cookie."""
    address: str = ""
    """A keyed hash, for limits."""

    @property
    def owns(self) -> Q:
        browser = Q(visitor=self.visitor) if self.visitor else Q(pk__in=[])
        return browser | Q(user=self.user) if self.user else browser

    @property
    def fields(self) -> dict[str, object]:
        """An account's rows name no browser, so that signing out hides them."""
        visitor = "" if self.user else self.visitor
        return {"user_id": self.user, "visitor": visitor, "address": self.address}


class Held(models.Model):
    """The columns of a `Holder`."""

    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    visitor = models.CharField(max_length=64, blank=True, db_index=True)
    address = models.CharField(max_length=64, blank=True, db_index=True)

    class Meta:
        abstract = True


class PlayedMatch(models.Model):
    """Kept for as long as somebody holds one of its seats."""

    key = models.CharField(max_length=16, unique=True, help_text="That of its table.")
    game = models.CharField(max_length=20)
    partners = models.BooleanField(help_text="Whether opposite seats shared a result.")
    hands = models.PositiveIntegerField()
    log = models.BinaryField(help_text="Gzipped, and without names, which are in its seats.")
    finished_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"played match {self.pk}"


class Kind(models.TextChoices):
    HOUSE = "house"
    UPLOADED = "uploaded"
    PERSON = "person"


class PlayedSeat(Held):
    match = models.ForeignKey(PlayedMatch, models.CASCADE, related_name="seats", db_index=False)
    seat = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=8, choices=Kind)
    name = models.CharField(max_length=200, blank=True, help_text="For a house bot, its level.")
    number = models.PositiveIntegerField(null=True, help_text="Of an uploaded bot's version.")
    character = models.CharField(max_length=20, blank=True)
    place = models.PositiveSmallIntegerField()
    score = models.BigIntegerField()
    tallies = models.JSONField()
    stand_ins = models.JSONField(default=list, help_text="Which of its moves a bot made, from 0.")
    counts = models.BooleanField(default=True, help_text="In its holder's statistics.")
    luck = models.FloatField(null=True, help_text="In places. Null until it is worked out.")

    class Meta:
        ordering = ["match_id", "seat"]
        constraints = [models.UniqueConstraint(fields=["match", "seat"], name="played_seat")]

    def __str__(self) -> str:
        return f"seat {self.seat} of played match {self.match_id}"


class LuckJob(Job):
    """Works out a match's luck, and is then deleted."""

    match = models.OneToOneField(PlayedMatch, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"the luck of played match {self.match_id}"


def new_key() -> str:
    return secrets.token_hex(8)


class Review(Job, Held):
    """A house bot's opinion of one seat's decisions, in a played match or in a visitor's file."""

    key = models.CharField(max_length=16, unique=True, default=new_key, help_text="In its address.")
    match = models.ForeignKey(PlayedMatch, models.CASCADE, null=True, related_name="reviews")
    file = models.BinaryField(default=b"", help_text="The record, gzipped, if it has no match.")
    file_name = models.CharField(max_length=100, blank=True)
    seat = models.PositiveSmallIntegerField()
    answers = models.BinaryField(default=b"", help_text="Gzipped: a move and `meta` a decision.")
    problem = MessageField(default=str, help_text="Why it is done and has no answers.")

    def __str__(self) -> str:
        return f"review {self.pk}"
