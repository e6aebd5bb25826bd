"""Seasons and brackets. A bracket on its own is a season with no league rounds."""

from functools import cached_property

from django.db import models
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from tile_arena.arena.accounts.models import User
from tile_arena.arena.bots.models import Bot, Version
from tile_arena.arena.competitions.season_settings import (
    NAME_LENGTH,
    SeasonSettings,
    parse_settings,
)
from tile_arena.arena.core.fields import MessageField
from tile_arena.arena.core.names import Named
from tile_arena.arena.matches.models import Match, MatchSet
from tile_arena.arena.notices.webhooks import URL_LENGTH
from tile_arena.engine.chance import derive
from tile_arena.engine.games import get_game
from tile_arena.engine.messages import Message, msg
from tile_arena.engine.options import Rules


class Phase(models.TextChoices):
    ENTERING = "entering"
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"


LIVE = (Phase.ENTERING, Phase.RUNNING)


class Season(Named):
    """Every change to a season, or to a row that hangs from it, is made with this row locked."""

    name = models.CharField(max_length=NAME_LENGTH)
    kind = models.CharField(max_length=10, help_text="season or bracket.")
    game = models.CharField(max_length=20)
    settings = models.JSONField(help_text="`SeasonSettings.to_json()`, which holds no secret.")
    rules = models.JSONField(help_text="In full, so that a changed preset does not reach it.")
    seed = models.CharField(max_length=32, help_text="Secret for ever; in hex.")
    join_code = models.CharField(max_length=40, blank=True, help_text="For its organiser alone.")
    webhook = models.CharField(
        max_length=URL_LENGTH, blank=True, default="", db_default="", help_text="Secret."
    )
    organiser = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="seasons"
    )
    previous = models.OneToOneField(
        "self", models.SET_NULL, null=True, blank=True, related_name="next"
    )
    phase = models.CharField(max_length=10, choices=Phase, default=Phase.ENTERING, db_index=True)
    paused = models.BooleanField(default=False)
    champion = models.ForeignKey(
        "Entrant", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    fitted_matches = models.PositiveIntegerField(
        default=0, help_text="Seats counted when expected places were last fitted."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    closes_at = models.DateTimeField(null=True, blank=True, help_text="The entry deadline.")
    starts_at = models.DateTimeField(null=True, blank=True, help_text="The timetable's origin.")
    due_at = models.DateTimeField(null=True, blank=True, help_text="Of a round that is waiting.")
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        permissions = [("organise", "Can organise seasons and brackets")]
        constraints = [
            models.UniqueConstraint(fields=["name_key", "namesake"], name="season_name"),
            models.CheckConstraint(
                condition=Q(phase__in=LIVE, ended_at=None, champion=None)
                | (~Q(phase__in=LIVE) & Q(ended_at__isnull=False, paused=False)),
                name="season_ends_whole",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def config(self) -> SeasonSettings:
        """Without its secrets."""
        return parse_settings(self.settings)

    @property
    def rule_set(self) -> Rules:
        return get_game(self.game).rule_book.load(self.rules)

    @property
    def state(self) -> str:
        """The phase, or `paused`."""
        return "paused" if self.paused else self.phase

    @property
    def entry_is_open(self) -> bool:
        in_time = self.closes_at is None or self.closes_at > timezone.now()
        return self.phase == Phase.ENTERING and in_time

    @property
    def is_being_corrected(self) -> bool:
        """Whether it is back in play after it had finished."""
        return self.phase == Phase.RUNNING and self.acts.filter(action=Action.FINISHED).exists()

    def find_next(self) -> "Season | None":
        """Asked afresh each time, since finishing this season may just have opened it."""
        return Season.objects.filter(previous=self).first()

    @property
    def active_entrants(self) -> QuerySet["Entrant"]:
        return self.entrants.filter(status=EntryStatus.ENTERED)

    @property
    def counted_rounds(self) -> QuerySet["Round"]:
        """In order, without those that were replayed or drawn again."""
        return self.rounds.filter(discarded=False).order_by("number")

    @property
    def tables(self) -> QuerySet["SeasonTable"]:
        """Of the rounds that count."""
        return SeasonTable.objects.filter(round__season=self, round__discarded=False)

    @property
    def table_sets(self) -> QuerySet["TableSet"]:
        """Of the rounds that count."""
        return TableSet.objects.filter(table__round__season=self, table__round__discarded=False)

    @property
    def slots(self) -> QuerySet["Slot"]:
        """Of the rounds that count."""
        return Slot.objects.filter(round__season=self, round__discarded=False).order_by("id")

    def derive_seed(self, label: str) -> int:
        return derive(int(self.seed, 16), label)


class EntryStatus(models.TextChoices):
    ENTERED = "entered"
    WITHDRAWN = "withdrawn"
    DISQUALIFIED = "disqualified"


class Entrant(models.Model):
    """A bot in a season, with its line of the table. After the end, only a correction moves it."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="entrants")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="entrants")
    version = models.ForeignKey(
        Version, models.PROTECT, null=True, blank=True, related_name="+", help_text="Once pinned."
    )
    status = models.CharField(max_length=12, choices=EntryStatus, default=EntryStatus.ENTERED)
    division = models.PositiveSmallIntegerField(null=True, blank=True, help_text="1 is the top.")
    entered_division = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="The one that it had, if any, before entry closed."
    )
    seed = models.PositiveSmallIntegerField(default=0, help_text="From 1, when entry has closed.")
    lot = models.PositiveSmallIntegerField(default=0, help_text="Lower wins the last tie-break.")
    rank = models.PositiveSmallIntegerField(null=True, blank=True, help_text="In its division.")
    move = models.SmallIntegerField(default=0, help_text="-1 to go up a division, 1 to go down.")
    figures = models.JSONField(default=dict, help_text="The rest of its line in the table.")
    tally = models.JSONField(default=dict, help_text="The sum of its slots' tallies that count.")
    entered_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["season", "bot"], name="bot_enters_once")]

    def __str__(self) -> str:
        return self.bot.name

    @property
    def plays(self) -> bool:
        return self.status == EntryStatus.ENTERED


class Round(models.Model):
    """A league round, or a stage of the knock-out. Stages are numbered on from the rounds."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="rounds")
    number = models.PositiveSmallIntegerField()
    attempt = models.PositiveSmallIntegerField(default=1, help_text="Each has deals of its own.")
    stage = models.CharField(max_length=20, blank=True, help_text="Empty in the league.")
    discarded = models.BooleanField(default=False, help_text="Replayed or drawn again.")
    opened_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["season", "number", "attempt"], name="round_attempt"),
            models.UniqueConstraint(
                fields=["season", "number"], condition=Q(discarded=False), name="round_counts_once"
            ),
        ]

    def __str__(self) -> str:
        name = msg("round {0}", self.number)
        return msg("{0} ({1})", name, Message(self.stage)) if self.stage else name


class SeasonTable(models.Model):
    """Up to four entrants who play each other in one round."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="tables")
    number = models.PositiveSmallIntegerField(help_text="From 1, across the round's divisions.")
    division = models.PositiveSmallIntegerField(null=True, blank=True, help_text="In the league.")
    extended = models.BooleanField(default=False, help_text="It was tied, and has extra deals.")
    replays = models.PositiveSmallIntegerField(
        default=0, db_default=0, help_text="How often it alone was played again."
    )

    class Meta:
        db_table = "competitions_table"
        constraints = [models.UniqueConstraint(fields=["round", "number"], name="table_in_round")]

    def __str__(self) -> str:
        return f"table {self.number}"


class Slot(models.Model):
    """An entrant's part in one round: at a table, or with none, sitting out."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="slots")
    table = models.ForeignKey(
        SeasonTable, models.CASCADE, null=True, blank=True, related_name="slots"
    )
    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="slots")
    tally = models.JSONField(default=dict, help_text="`Tally.to_json()`.")
    extra_tally = models.JSONField(default=dict, help_text="Of the extra deals.")
    seed = models.PositiveSmallIntegerField(null=True, blank=True, help_text="In the knock-out.")
    from_table = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Its table's number in the stage before."
    )
    finish = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Its place at a knock-out table, once the stage is over."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "entrant"], name="one_table_a_round")
        ]

    def __str__(self) -> str:
        return f"slot {self.pk}"


class TableSet(models.Model):
    """Some of a table's deals, all in one cyclic order."""

    table = models.ForeignKey(SeasonTable, models.CASCADE, related_name="links")
    set = models.OneToOneField(MatchSet, models.PROTECT, related_name="season_link")
    label = models.TextField(help_text="Which of the table's deals these are.")
    lineup = models.JSONField(help_text="Entrant ids by position; null where a house bot fills in.")
    chairs = models.JSONField(
        help_text="By position, the index of its slot among the table's, in the order of their ids."
    )
    extra = models.BooleanField(default=False)
    revision = models.PositiveIntegerField(default=0, help_text="The set's, when last counted.")
    lost = models.BooleanField(default=False, help_text="It was still parked at the season's end.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "label"], name="deals_queued_once")]
        indexes = [models.Index(fields=["revision"], name="uncounted_sets")]

    def __str__(self) -> str:
        return f"set {self.set_id}"


def uncounted_sets(season: int | OuterRef) -> QuerySet[TableSet]:
    """Of a season's rounds that count, the sets that are in no tally yet.

    The season is a subquery, since with a join the database would walk through all past rounds.
    """
    rounds = Round.objects.filter(tables=OuterRef("table"), discarded=False)
    links = TableSet.objects.filter(revision=0).alias(season=Subquery(rounds.values("season")))
    return links.filter(season=season)


class Action(models.TextChoices):
    CREATED = "created"
    CHANGED = "changed"
    ENTERED = "entered"
    STARTED = "started"
    PINNED = "pinned"
    DROPPED = "dropped"
    PAUSED = "paused"
    RESUMED = "resumed"
    CANCELLED = "cancelled"
    WITHDREW = "withdrew"
    DISQUALIFIED = "disqualified"
    VOIDED = "voided"
    REPLAYED = "replayed"
    RETRIED = "retried"
    PASSED_OVER = "passed_over"
    DISCARDED = "discarded"
    FINISHED = "finished"
    REOPENED = "reopened"
    CORRECTED = "corrected"


class Source(models.TextChoices):
    USER = "user"
    OPERATOR = "operator"
    """Somebody at the server's own command line."""
    SCHEDULER = "scheduler"


class Act(models.Model):
    """A line of the audit trail, which is public and is only ever added to."""

    season = models.ForeignKey(Season, models.CASCADE, related_name="acts")
    at = models.DateTimeField(auto_now_add=True)
    source = models.CharField(max_length=10, choices=Source)
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    action = models.CharField(max_length=12, choices=Action)
    subject = MessageField(
        blank=True, help_text="A bot, a match, a round or some keys.", default=str
    )
    reason = MessageField(default=str, blank=True)
    match = models.ForeignKey(
        Match, models.SET_NULL, null=True, blank=True, related_name="+", help_text="If voided."
    )

    def __str__(self) -> str:
        return f"{self.action} {self.subject}".strip()
