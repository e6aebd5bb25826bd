"""Routes that download logs: one, or any number as a stream."""

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from tile_arena.arena.api.http import FILE, download, validated
from tile_arena.arena.api.serializers import logs as serializers
from tile_arena.arena.api.serializers.matches import match_filter
from tile_arena.arena.core.errors import Refused
from tile_arena.arena.matches.files import logs_as_tar, read_log
from tile_arena.arena.matches.models import Match
from tile_arena.arena.matches.selectors import each_match
from tile_arena.engine.games import get_game
from tile_arena.engine.records import unpack


class Log(APIView):
    @extend_schema(
        parameters=[serializers.LogQuerySerializer],
        responses={(200, "application/gzip"): FILE, (200, "text/plain"): str},
    )
    def get(self, request: Request, pk: int) -> HttpResponse:
        """The match's log as a `.json.gz` file, or as text in another format."""
        query = validated(serializers.LogQuerySerializer, request.query_params)
        wanted = query.get("format", "").lower()
        match = get_object_or_404(Match.objects.select_related("set"), pk=pk)
        if not wanted:
            return download(read_log(match), f"{pk}.json.gz", "application/gzip")
        game = get_game(match.game)
        if wanted not in game.formats:
            raise Refused(f"The formats of {game.title} are {', '.join(game.formats)}.", "format")
        text = game.convert(unpack(read_log(match)), wanted)
        return download(text.encode(), f"{pk}.{wanted}.json", "text/plain; charset=utf-8")


class LogArchive(APIView):
    @extend_schema(
        parameters=[serializers.ArchiveQuerySerializer],
        responses={(200, "application/x-tar"): FILE},
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        """A tar of `ID.json.gz` for every match found, oldest first."""
        query = validated(serializers.ArchiveQuerySerializer, request.query_params)
        return StreamingHttpResponse(
            logs_as_tar(each_match(match_filter(query), query.get("after"))),
            content_type="application/x-tar",
            headers={"Content-Disposition": 'attachment; filename="logs.tar"'},
        )


urlpatterns = [
    path("matches/<int:pk>/log/", Log.as_view(), name="log"),
    path("logs/", LogArchive.as_view(), name="logs"),
]
