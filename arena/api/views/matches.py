"""Routes for finished matches."""

from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAdminUser, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from tile_arena.arena.api.http import validated
from tile_arena.arena.api.pagination import one_page, page_of, whole_list
from tile_arena.arena.api.serializers import matches as serializers
from tile_arena.arena.core.errors import Forbidden
from tile_arena.arena.matches.files import read_report
from tile_arena.arena.matches.models import Match, Seat
from tile_arena.arena.matches.selectors import find_matches, matches_in_full
from tile_arena.arena.matches.services import void_outside_competitions


class Matches(APIView):
    @extend_schema(
        operation_id="matches_list",
        parameters=[serializers.MatchPageSerializer],
        responses=page_of(serializers.MatchSerializer),
    )
    def get(self, request: Request) -> Response:
        """Finished matches, newest first."""
        query = validated(serializers.MatchPageSerializer, request.query_params)
        limit, oldest_first = query["limit"], query["order"] == "oldest"
        found = find_matches(
            serializers.match_filter(query),
            limit + 1,
            cursor=query.get("cursor"),
            oldest_first=oldest_first,
        )
        page, link = found[:limit], None
        if len(found) > limit:
            link = replace_query_param(request.build_absolute_uri(), "cursor", page[-1].pk)
        return one_page(serializers.MatchSerializer(page, many=True).data, link)


class OneMatch(generics.RetrieveAPIView[Match]):
    """A finished match."""

    queryset = matches_in_full()
    serializer_class = serializers.MatchSerializer


class Reports(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(
        operation_id="matches_reports_list", responses=page_of(serializers.SeatReportSerializer)
    )
    def get(self, request: Request, pk: int) -> Response:
        """For each seat that a bot of yours held: its stderr, move times and faults."""
        match = get_object_or_404(matches_in_full(), pk=pk)
        own = [seat for seat in match.seats.all() if seat.bot.owned_by(request.user)]
        if not own:
            raise Forbidden("None of your bots played in this match.")
        return whole_list([_report(seat) for seat in own], serializers.SeatReportSerializer)


def _report(seat: Seat) -> dict[str, Any]:
    return asdict(read_report(seat)) | {
        "expired": seat.report_expired,
        "seat": seat.seat,
        "bot": seat.bot.name,
        "version": seat.version.number,
        "remote": seat.bot.remote,
        "decisions": seat.decisions,
        "cpu_seconds": seat.cpu_seconds,
        "fault_count": seat.faults,
    }


class Void(APIView):
    permission_classes = [IsAdminUser]

    @extend_schema(request=None, responses=serializers.MatchSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """For staff: makes a ladder match count nowhere."""
        return self._set(pk, True)

    @extend_schema(responses={200: serializers.MatchSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        """For staff: makes it count again."""
        return self._set(pk, False)

    def _set(self, pk: int, void: bool) -> Response:
        void_outside_competitions(Match.objects.filter(pk=pk), void)
        match = get_object_or_404(matches_in_full(), pk=pk)
        return Response(serializers.MatchSerializer(match).data)


urlpatterns = [
    path("matches/", Matches.as_view(), name="matches"),
    path("matches/<int:pk>/", OneMatch.as_view(), name="match"),
    path("matches/<int:pk>/reports/", Reports.as_view(), name="reports"),
    path("matches/<int:pk>/void/", Void.as_view(), name="void-match"),
]
