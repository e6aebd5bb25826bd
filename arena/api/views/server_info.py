"""Routes that describe the arena: its games, runtimes, state, and the API itself."""

from dataclasses import asdict
from functools import cache
from typing import Any

from django.shortcuts import redirect
from django.urls import path
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework import negotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tile_arena.arena.api.pagination import page_of, whole_list
from tile_arena.arena.api.serializers import server_info as serializers
from tile_arena.arena.core.contract import Limits
from tile_arena.arena.jobs import workers
from tile_arena.arena.matches import overview
from tile_arena.bots.house import house_bots
from tile_arena.engine.game import Game
from tile_arena.engine.games import all_games, arena_rules


class Games(APIView):
    @extend_schema(operation_id="games_list", responses=page_of(serializers.GameSerializer))
    def get(self, request: Request) -> Response:
        """The games, with their presets, options and log formats."""
        return whole_list([_game_info(game) for game in all_games()], serializers.GameSerializer)


def _game_info(game: Game) -> dict[str, object]:
    return {
        "name": game.name,
        "title": game.title,
        "version": game.version,
        "presets": list(game.rule_book.presets),
        "options": list(game.rule_book.options.values()),
        "rules": arena_rules(game).to_json(),
        "limits": asdict(Limits()),
        "protocols": game.protocols,
        "remote_protocols": game.remote_protocols,
        "formats": game.formats,
        "house_bots": list(house_bots(game)),
    }


class Runtimes(APIView):
    @extend_schema(operation_id="runtimes_list", responses=page_of(serializers.RuntimeSerializer))
    def get(self, request: Request) -> Response:
        """What bots can be written in: the runtimes of the workers that are running."""
        return whole_list(workers.runtimes(), serializers.RuntimeSerializer)


class Status(APIView):
    @extend_schema(responses=serializers.StatusSerializer)
    def get(self, request: Request) -> Response:
        """The workers and the queue."""
        return Response(serializers.StatusSerializer(overview.overview()).data)


class OpenApi(APIView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(_schema())


@cache
def _schema() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


class Docs(SpectacularSwaggerSplitView):
    """The split view keeps its script out of the page, for the content security policy."""

    url_name = "api:schema"
    content_negotiation_class = negotiation.DefaultContentNegotiation


urlpatterns = [
    path("", lambda request: redirect("api:docs")),
    path("games/", Games.as_view(), name="games"),
    path("runtimes/", Runtimes.as_view(), name="runtimes"),
    path("status/", Status.as_view(), name="status"),
    path("schema/", OpenApi.as_view(), name="schema"),
    path("docs/", Docs.as_view(), name="docs"),
]
