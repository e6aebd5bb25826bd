"""Serializers for standings, ladders and A/B tests."""

from typing import Any

from rest_framework import serializers as s

from tile_arena.arena.api.serializers.fields import game_field, id_field, remote_field
from tile_arena.arena.core.max_limits import LIMIT_RANGES
from tile_arena.arena.ratings import sequential
from tile_arena.arena.ratings.comparisons import MATCH_LIMIT
from tile_arena.arena.ratings.models import Comparison, Ladder


def _interval(**options: Any) -> s.ListField:
    return s.ListField(
        child=s.FloatField(), min_length=2, max_length=2, help_text="95%: low, high.", **options
    )


class FiniteField(s.FloatField):
    """NaN compares false with any bound, so it would pass them."""

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if value != value:
            self.fail("invalid")
        return value


class GameQuerySerializer(s.Serializer[Any]):
    game = game_field()


class StandingSerializer(s.Serializer[Any]):
    rank = s.IntegerField(allow_null=True, help_text="Null once it has left the ladder.")
    bot = s.CharField()
    version = s.IntegerField(help_text="Its number.")
    matches = s.IntegerField()
    expected_place = s.FloatField(help_text="Against three of the `normal` house bot.")
    interval = _interval()
    provisional = s.BooleanField(help_text="It has played few matches.")
    tied = s.BooleanField(help_text="Another version cannot be told from it.")
    best_rank = s.IntegerField(allow_null=True)
    worst_rank = s.IntegerField(allow_null=True)
    bot_id = s.IntegerField()
    version_id = s.IntegerField()
    owner = s.CharField(allow_null=True)
    house = s.BooleanField()
    remote = remote_field()


class StandingsSerializer(s.Serializer[Any]):
    next = s.URLField(allow_null=True)
    results = StandingSerializer(many=True)
    updated_at = s.DateTimeField(allow_null=True)


class HistoryPointSerializer(s.Serializer[Any]):
    at = s.DateTimeField()
    rank = s.IntegerField(allow_null=True)
    matches = s.IntegerField()
    expected_place = s.FloatField()
    interval = _interval()


class VersionNameSerializer(s.Serializer[Any]):
    bot = s.CharField(source="bot.name")
    version = s.IntegerField(source="number")
    bot_id = s.IntegerField()
    version_id = s.IntegerField(source="pk")


class HeadToHeadSerializer(s.Serializer[Any]):
    opponent = VersionNameSerializer()
    matches = s.IntegerField()
    above = s.IntegerField()
    level = s.IntegerField()
    below = s.IntegerField()
    share = s.FloatField(help_text="Above, with level as half, over matches.")


class FigureSerializer(s.Serializer[Any]):
    name = s.CharField()
    label = s.CharField()  # type: ignore[assignment]
    is_share = s.BooleanField()
    value = s.FloatField(allow_null=True)
    field = s.FloatField(allow_null=True, help_text="Over all the ranked versions.")


class StatisticsSerializer(s.Serializer[Any]):
    matches = s.IntegerField()
    places = FigureSerializer(many=True)
    figures = FigureSerializer(many=True)


class LadderSerializer(s.ModelSerializer[Ladder]):
    precision = FiniteField(min_value=0.01, max_value=1.5, required=False)
    updated_at = s.DateTimeField(source="fitted_at", read_only=True, allow_null=True)

    class Meta:
        model = Ladder
        read_only_fields = ["id", "game", "rules", "limits", "matches", "created_at"]
        fields = [*read_only_fields, "updated_at", "paused", "precision"]


class LadderLimitsSerializer(s.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            name: (s.IntegerField if isinstance(low, int) else FiniteField)(
                min_value=low, max_value=high, required=False
            )
            for name, (low, high) in LIMIT_RANGES.items()
        }

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and set(data) - set(LIMIT_RANGES):
            raise s.ValidationError([f"The limits are {', '.join(LIMIT_RANGES)}."])
        return super().to_internal_value(data)


class NewLadderSerializer(s.Serializer[Any]):
    game = game_field()
    preset = s.CharField(required=False, max_length=40)
    options = s.DictField(required=False)
    limits = LadderLimitsSerializer(required=False)


class NewComparisonSerializer(s.Serializer[Any]):
    new = id_field(help_text="The id of a version of yours.")
    old = id_field(required=False, help_text="A version's id; by default the one before `new`.")
    gap = FiniteField(
        min_value=sequential.GAP_RANGE[0],
        max_value=sequential.GAP_RANGE[1],
        default=sequential.SMALLEST_GAP,
    )
    max_matches = s.IntegerField(min_value=4, max_value=MATCH_LIMIT, default=sequential.MAX_MATCHES)


class ComparisonSerializer(s.ModelSerializer[Comparison]):
    new = VersionNameSerializer()
    old = VersionNameSerializer()
    mean_place = s.FloatField(allow_null=True, help_text="Null until a deal has been counted.")
    interval = _interval(allow_null=True)
    error_rate = s.SerializerMethodField()

    class Meta:
        model = Comparison
        fields = [
            *("id", "new", "old", "state", "verdict", "matches", "mean_place", "interval"),
            *("gap", "error_rate", "max_matches", "created_at", "finished_at"),
        ]

    def to_representation(self, comparison: Comparison) -> dict[str, Any]:
        fields = super().to_representation(comparison)
        return fields if comparison.matches else fields | {"mean_place": None, "interval": None}

    def get_error_rate(self, comparison: Comparison) -> float:
        return sequential.ERROR_RATE
