"""Serializers for seasons. Those of responses only describe what the selectors return."""

from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers as s

from tile_arena.arena.api.serializers.fields import game_field, id_field, remote_field
from tile_arena.arena.competitions.export import SEPARATORS
from tile_arena.arena.competitions.models import Action, EntryStatus, Phase, Source
from tile_arena.arena.competitions.season_settings import KEYS, MAX_ENTRANTS
from tile_arena.arena.competitions.services.base import REASON_LENGTH
from tile_arena.arena.jobs.models import State

STATES = [*Phase.values, "paused"]
KINDS = KEYS["kind"].metadata["choices"]

_DESCRIPTION = {
    "type": "object",
    "properties": {name: {"description": key.metadata["help"]} for name, key in KEYS.items()},
}
DESCRIPTION_BODY = {"application/json": _DESCRIPTION, "application/toml": {"type": "string"}}


class SeasonQuerySerializer(s.Serializer[Any]):
    game = game_field(required=False)
    kind = s.ChoiceField(KINDS, required=False)
    state = s.ChoiceField(STATES, required=False)
    name = s.CharField(required=False, help_text="In any letter case.")


class RoundQuerySerializer(s.Serializer[Any]):
    number = s.IntegerField(required=False, min_value=1, max_value=9999)


class CsvQuerySerializer(s.Serializer[Any]):
    separator = s.ChoiceField(
        list(SEPARATORS),
        default="comma",
        help_text="semicolon also writes decimal commas, as Excel expects under Turkish settings.",
    )


class SeasonReasonSerializer(s.Serializer[Any]):
    reason = s.CharField(
        default="", allow_blank=True, max_length=REASON_LENGTH, help_text="It is made public."
    )


class SeasonBotSerializer(SeasonReasonSerializer):
    bot = id_field()


class SeasonVoidSerializer(SeasonReasonSerializer):
    match = id_field()


class SeasonReplaySerializer(SeasonReasonSerializer):
    round = s.IntegerField(min_value=1, max_value=9999)
    table = s.IntegerField(required=False, min_value=1, max_value=9999, help_text="Only this one.")


class SeasonReopenSerializer(SeasonReasonSerializer):
    deadline = s.CharField(
        required=False, allow_null=True, help_text="As in the settings. Unset: when play begins."
    )


class SeasonNextSerializer(s.Serializer[Any]):
    name = s.CharField(required=False, help_text="By default, this one's with the next number.")


class SeasonEntrySerializer(s.Serializer[Any]):
    bots = s.ListField(child=id_field(), min_length=1, max_length=MAX_ENTRANTS)
    join_code = s.CharField(default="", allow_blank=True, max_length=100)
    division = s.IntegerField(required=False, help_text="For the organiser alone.")


class OrganiserChangeSerializer(s.Serializer[Any]):
    user = s.CharField(max_length=150)
    allowed = s.BooleanField(default=True)


def _numbers() -> s.ListField:
    return s.ListField(child=s.FloatField())


class SeasonSummarySerializer(s.Serializer[Any]):
    id = s.IntegerField()
    name = s.CharField()
    kind = s.ChoiceField(KINDS)
    game = game_field()
    state = s.ChoiceField(STATES)
    organiser = s.CharField(allow_null=True)
    entrants = s.IntegerField()
    champion = s.CharField(allow_null=True)
    previous = s.IntegerField(allow_null=True)
    next = s.IntegerField(allow_null=True)
    created_at = s.DateTimeField()
    closes_at = s.DateTimeField(allow_null=True)
    starts_at = s.DateTimeField(allow_null=True)
    due_at = s.DateTimeField(allow_null=True, help_text="Of a round that waits for its time.")
    ended_at = s.DateTimeField(allow_null=True)
    description = s.DictField()
    rules = s.DictField()


class SeasonDetailSerializer(SeasonSummarySerializer):
    join_code = s.CharField(allow_null=True, help_text="Null for all but its organiser and staff.")
    cautions = s.ListField(child=s.CharField())
    progress = inline_serializer(
        "SeasonProgress",
        {
            name: s.CharField() if name == "stage" else s.IntegerField()
            for name in ("round", "rounds", "stage", "matches_played", "matches", "parked_sets")
        },
    )


class SeasonOutcomeSerializer(SeasonDetailSerializer):
    outcome = s.CharField(help_text="What happened, in words.")


class _NamedSerializer(s.Serializer[Any]):
    bot = s.CharField()
    bot_id = s.IntegerField()
    remote = remote_field()
    version = s.IntegerField(allow_null=True)
    status = s.ChoiceField(EntryStatus.values)


class SeasonEntrantSerializer(_NamedSerializer):
    owner = s.CharField(allow_null=True)
    division = s.IntegerField(allow_null=True)


class SeasonRowSerializer(SeasonEntrantSerializer):
    rank = s.IntegerField(help_text="In its division.")
    matches = s.IntegerField()
    points = s.FloatField()
    points_per_match = s.FloatField()
    places = _numbers()
    mean_place = s.FloatField(allow_null=True)
    game_points = s.FloatField()
    tie_break = s.CharField()
    expected_place = s.FloatField()
    interval = _numbers()
    provisional = s.BooleanField()
    against = s.CharField(
        allow_null=True, help_text="What expected place is against: normal or division."
    )
    zone = s.CharField(allow_null=True, help_text="promotion or relegation.")
    playoff = s.BooleanField()
    stage = s.CharField(help_text="The last knock-out stage that it reached, or empty.")
    champion = s.BooleanField()


class SeasonSeatSerializer(_NamedSerializer):
    matches = s.IntegerField()
    points = s.FloatField()
    extra_points = s.FloatField(allow_null=True)
    seed = s.IntegerField(allow_null=True)
    from_table = s.IntegerField(allow_null=True)
    finish = s.IntegerField(allow_null=True)
    through = s.BooleanField(required=False, help_text="In the bracket only.")


class SeasonSetSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    extra = s.BooleanField()
    state = s.ChoiceField(State.values)
    deals = s.IntegerField()
    commitment = s.CharField()
    shared_owner = s.BooleanField()


class SeasonTableSerializer(s.Serializer[Any]):
    number = s.IntegerField()
    division = s.IntegerField(allow_null=True)
    seats = SeasonSeatSerializer(many=True)
    sets = SeasonSetSerializer(many=True)


class SeasonRoundSerializer(s.Serializer[Any]):
    number = s.IntegerField()
    stage = s.CharField(help_text="Empty in the league.")
    attempt = s.IntegerField()
    opened_at = s.DateTimeField(allow_null=True)
    closed_at = s.DateTimeField(allow_null=True)
    hidden = s.BooleanField(
        help_text="Its tables show no seats, since a remote bot has yet to play."
    )
    tables = SeasonTableSerializer(many=True)
    resting = SeasonSeatSerializer(many=True)


class SeasonSeriesSerializer(SeasonEntrantSerializer):
    points = _numbers()


class SeasonRaceSerializer(s.Serializer[Any]):
    rounds = s.ListField(child=s.IntegerField())
    series = SeasonSeriesSerializer(many=True)


class SeasonActSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    at = s.DateTimeField()
    source = s.ChoiceField(Source.values)  # type: ignore[assignment]
    by = s.CharField(allow_null=True)
    action = s.ChoiceField(Action.values)
    subject = s.CharField()
    reason = s.CharField()


class SeasonPlannedRoundSerializer(s.Serializer[Any]):
    number = s.IntegerField()
    stage = s.CharField(help_text="Empty in the league.")
    starts_at = s.DateTimeField(allow_null=True, help_text="Null if it follows the one before.")
    tables = s.IntegerField()
    matches = s.IntegerField()
    worker_seconds = s.FloatField()


class SeasonPreviewSerializer(s.Serializer[Any]):
    time_zone = s.CharField()
    entrants = s.IntegerField()
    rounds = SeasonPlannedRoundSerializer(many=True)
    matches = s.IntegerField()
    worker_seconds = s.FloatField(help_text="An estimate, for one worker.")
    workers = s.IntegerField(help_text="Running now.")
    overruns = s.BooleanField(help_text="A round is likely to outlast `round_every`.")
