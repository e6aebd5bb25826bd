"""Routes for standings, ladders, a version's record, and A/B tests."""

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tile_arena.arena.api.authentication import current_user
from tile_arena.arena.api.http import validated
from tile_arena.arena.api.pagination import page_of, whole_list
from tile_arena.arena.api.serializers import ratings as serializers
from tile_arena.arena.bots.models import PASSED, Version
from tile_arena.arena.core.contract import Limits
from tile_arena.arena.core.errors import Forbidden, Missing, Refused
from tile_arena.arena.ratings import comparisons, ladders, selectors
from tile_arena.arena.ratings.models import Comparison, Ladder
from tile_arena.engine.games import FOLDERS, arena_rules, get_game


def _version(pk: int) -> Version:
    version = Version.objects.filter(pk=pk, status__in=PASSED).select_related("bot").first()
    if version is None:
        raise Missing(f"There is no version {pk} that has passed its trial.")
    return version


def _require_staff(request: Request) -> None:
    if not current_user(request).is_staff:
        raise Forbidden("Only staff may change a ladder.")


class Standings(APIView):
    @extend_schema(
        operation_id="standings",
        parameters=[serializers.GameQuerySerializer],
        responses=serializers.StandingsSerializer,
    )
    def get(self, request: Request) -> Response:
        """A game's ladder, best first: every active version that has finished a set."""
        game = validated(serializers.GameQuerySerializer, request.query_params)["game"]
        found = selectors.columns_of(selectors.standings(game))
        response = whole_list([selectors.row_of(columns) for columns in found])
        response.data["updated_at"] = found[0].at if found else None
        return response


class Ladders(APIView):
    @extend_schema(operation_id="ladders_list", responses=page_of(serializers.LadderSerializer))
    def get(self, request: Request) -> Response:
        """Each game's ladder, with its rules and clock."""
        found = [ladders.current_ladder(game) for game in FOLDERS]
        return whole_list(found, serializers.LadderSerializer)

    @extend_schema(
        request=serializers.NewLadderSerializer, responses={201: serializers.LadderSerializer}
    )
    def post(self, request: Request) -> Response:
        """Staff: start a game's ladder afresh under other rules or limits."""
        _require_staff(request)
        given = validated(serializers.NewLadderSerializer, request.data)
        rules = arena_rules(get_game(given["game"]), given.get("preset"), given.get("options"))
        ladder = ladders.open_ladder(given["game"], rules, Limits(**given.get("limits", {})))
        return Response(serializers.LadderSerializer(ladder).data, status=201)


class OneLadder(APIView):
    @extend_schema(request=serializers.LadderSerializer, responses=serializers.LadderSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Staff: pause or resume a ladder, or set how tight its intervals must get."""
        _require_staff(request)
        ladder = Ladder.objects.filter(pk=pk, current=True)
        change = serializers.LadderSerializer(data=request.data, partial=True)
        change.is_valid(raise_exception=True)
        ladder.update(**change.validated_data)
        if (found := ladder.first()) is None:
            raise Missing(f"There is no current ladder {pk}.")
        return Response(serializers.LadderSerializer(found).data)


class VersionStanding(APIView):
    @extend_schema(responses=serializers.StandingSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A version's row of the standings; if it has left the ladder, the last that it had."""
        version = _version(pk)
        found = selectors.columns_of(version.standings.filter(ladder__current=True))
        if not found:
            raise Missing(f"{version} has no ladder result yet.")
        return Response(selectors.row_of(found[0]))


class History(APIView):
    @extend_schema(responses=page_of(serializers.HistoryPointSerializer))
    def get(self, request: Request, pk: int) -> Response:
        """A version's rating as it stood over time, oldest first."""
        points = selectors.history(_version(pk))
        return whole_list(points, serializers.HistoryPointSerializer)


class HeadToHead(APIView):
    @extend_schema(responses=page_of(serializers.HeadToHeadSerializer))
    def get(self, request: Request, pk: int) -> Response:
        """A version's ladder record against the opponents whom it has met most."""
        records = selectors.head_to_head(_version(pk))
        return whole_list(records, serializers.HeadToHeadSerializer)


class Statistics(APIView):
    @extend_schema(responses=serializers.StatisticsSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """How a version plays on the ladder, beside the field."""
        return Response(serializers.StatisticsSerializer(selectors.statistics(_version(pk))).data)


class OwnComparisons(generics.GenericAPIView[Comparison]):
    permission_classes = [IsAuthenticated]
    serializer_class = serializers.ComparisonSerializer
    queryset = Comparison.objects.none()

    def get_queryset(self) -> QuerySet[Comparison]:
        return selectors.comparisons_of(current_user(self.request))


class Comparisons(OwnComparisons, generics.ListAPIView[Comparison]):
    """Your A/B tests, newest first."""

    @extend_schema(
        request=serializers.NewComparisonSerializer,
        responses={201: serializers.ComparisonSerializer},
    )
    def post(self, request: Request) -> Response:
        """Start an A/B test: one of `new` against three of `old`, until the answer is known."""
        given = validated(serializers.NewComparisonSerializer, request.data)
        for field in ("new", "old"):
            if field in given:
                try:
                    given[field] = _version(given[field])
                except Missing as error:
                    raise Refused(str(error), field) from None
        comparison = comparisons.start_comparison(current_user(request), **given)
        return Response(self.get_serializer(comparison).data, status=201)


class OneComparison(OwnComparisons, generics.RetrieveAPIView[Comparison]):
    """One of your A/B tests, with its figures so far."""


class CancelComparison(OwnComparisons):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Stop one of your A/B tests."""
        comparison = self.get_object()
        comparisons.cancel_comparison(comparison)
        return Response(self.get_serializer(comparison).data)


urlpatterns = [
    path("standings/", Standings.as_view(), name="standings"),
    path("ladders/", Ladders.as_view(), name="ladders"),
    path("ladders/<int:pk>/", OneLadder.as_view(), name="ladder"),
    path("versions/<int:pk>/standing/", VersionStanding.as_view(), name="version-standing"),
    path("versions/<int:pk>/history/", History.as_view(), name="version-history"),
    path("versions/<int:pk>/head-to-head/", HeadToHead.as_view(), name="version-head-to-head"),
    path("versions/<int:pk>/statistics/", Statistics.as_view(), name="version-statistics"),
    path("comparisons/", Comparisons.as_view(), name="comparisons"),
    path("comparisons/<int:pk>/", OneComparison.as_view(), name="comparison"),
    path("comparisons/<int:pk>/cancel/", CancelComparison.as_view(), name="comparison-cancel"),
]
